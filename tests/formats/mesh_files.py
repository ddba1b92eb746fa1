"""Small files with meshes, written for these tests."""

import struct

import numpy as np
import pytest

from rayscope.rig.clip import Playing
from rayscope.rig.skin import BoundSkin
from tests.formats.rig_texts import SMD, psk, section, turning_gltf

SMD_MESH = (
    SMD
    + """\
triangles
01 - 2 sided skin.bmp
0 1 0 10 0 0 1 0 0
1 6 0 10 0 0 1 0 0
0 6 1 10 0 0 1 0 0 1 1 0.25
end.bmp
0 6 1 10 1 0 0 1 1 1 1 0.25
1 6 0 10 1 0 0 1 1
0 6 0 12 1 0 0 1 1 2 1 0.5 1 0.5
end
"""
)
CORNERS = [[0, 5, 0], [2, 5, 0], [4, 5, 0], [2, 6, 0]]


def near(rows):
    return pytest.approx(np.array(rows, float), abs=1e-4)


def posed(file, time=None, skeleton=None):
    """(triangles, 3, 3) of every part, in the first clip or at rest."""
    skeleton = skeleton or file.skeleton
    bound = BoundSkin(file.skin, skeleton, [True] * len(file.skin.parts))
    local = skeleton.rest if time is None else Playing(file.clips[0], skeleton).local(time)
    return bound.pose(skeleton.in_world(local))[bound.faces]


def stored(model, shape, values, kind="<f4", **extra):
    component = {"u1": 5121, "<i2": 5122, "<u2": 5123, "<f4": 5126}[kind]
    view = model.view(values, kind)
    return model.accessor(shape, len(values), bufferView=view, componentType=component, **extra)


def skinned_gltf(**primitive):
    """Two triangles round the hip, which turns a quarter about Z. The mesh's own node is far away."""
    model = turning_gltf()
    inverse_binds = [[0.5, 0, 0, 0, 0, 0.5, 0, 0, 0, 0, 0.5, 0, x, -2.5, 0, 1] for x in (0, -1)]
    model.tree["skins"][0]["inverseBindMatrices"] = stored(model, "MAT4", inverse_binds)
    model.tree["nodes"][3]["translation"] = [100, 0, 0]
    attributes = {
        "POSITION": stored(model, "VEC3", CORNERS),
        "JOINTS_0": stored(model, "VEC4", [[0, 1, 0, 0]] * 4, "u1"),
        "WEIGHTS_0": stored(model, "VEC4", [[255, 0, 0, 0]] + [[0, 255, 0, 0]] * 3, "u1", normalized=True),
    }
    indices = stored(model, "SCALAR", [0, 1, 3, 1, 2, 3], "<u2")
    model.tree["meshes"] = [{"primitives": [{"attributes": attributes, "indices": indices} | primitive]}]
    return model


def psk_mesh(wide=False, bone=2):
    """One triangle on the chain of `psk`, its last point on the last bone. A fourth point is unused."""
    points = np.array([[9, 9, 9], [1, 0, 0], [1, 1, 0], [3, 1, 0]], "<f4")
    face = struct.pack("<3I6x" if wide else "<3H6x", 0, 1, 2)
    return (
        psk()
        + section(b"PNTS0000", [point.tobytes() for point in points])
        + section(b"VTXW0000", [struct.pack("<2H12x", point, 0xCCCC) for point in (1, 2, 3)])
        + section(b"FACE3200" if wide else b"FACE0000", [face])
        + section(b"RAWWEIGHTS", [struct.pack("<f2i", 1, *pull) for pull in ((1, 0), (2, 1), (3, bone))])
    )
