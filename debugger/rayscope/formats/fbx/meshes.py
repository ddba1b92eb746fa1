"""The meshes of an FBX file: one part for each node that holds one."""

from contextlib import suppress

import numpy as np

from rayscope.errors import InputError
from rayscope.formats.fbx.document import Object
from rayscope.formats.fbx.nodes import Nodes, clusters
from rayscope.formats.model_file import read_parts
from rayscope.geometry.polygons import triangulated
from rayscope.geometry.transforms import Floats, Indices
from rayscope.rig.bind_pose import with_bind_pose
from rayscope.rig.skin import MOST_TRIANGLES, Part, Weights

_CORNERS = b"PolygonVertexIndex"


def _polygons(geometry: Object) -> tuple[Indices, Indices]:
    """All their corners in a row, and how many each has. Its last corner is stored with the bits flipped."""
    corners = geometry.fields.whole_numbers(_CORNERS)
    return np.where(corners < 0, ~corners, corners), np.diff(np.flatnonzero(corners < 0), prepend=-1)


def _triangles(geometry: Object) -> int:
    if (corners := geometry.fields.count(_CORNERS)) > 3 * MOST_TRIANGLES:
        return corners
    return int(np.maximum(_polygons(geometry)[1] - 2, 0).sum())


def _vertices(geometry: Object) -> Floats:
    """With its blend shapes as the file has them set."""
    vertices = geometry.fields.numbers(b"Vertices", 3).copy()
    for deformer in geometry.linked("Deformer", "BlendShape"):
        for channel in deformer.linked("Deformer", "BlendShapeChannel"):
            share = channel.properties.number("DeformPercent", channel.fields.value(b"DeformPercent", 0.0))
            for shape in channel.linked("Geometry", "Shape")[-1:] if share else ():
                moved, offsets = shape.fields.whole_numbers(b"Indexes"), shape.fields.numbers(b"Vertices", 3)
                if len(moved) != len(offsets) or ((moved < 0) | (moved >= len(vertices))).any():
                    raise InputError("a blend shape names a vertex that does not exist")
                vertices[moved] += offsets * (share / 100)
    return vertices


def _matrix(cluster: Object, name: bytes) -> Floats:
    columns = cluster.fields.numbers(name, 4)
    if len(columns) != 4:
        raise InputError(f"a bone of its skin has no {name.decode()} matrix")
    return np.vstack([columns.T[:3], (0, 0, 0, 1)])


def _has_dual_quaternions(skin: Object) -> bool:
    kind = skin.fields.value(b"SkinningType", b"")
    return kind == b"DualQuaternion" or bool(skin.fields.numbers(b"BlendWeights").any())


class Meshes:
    def __init__(self, nodes: Nodes) -> None:
        self._nodes, self._tree = nodes, nodes.tree
        skins = []
        for geometry in dict.fromkeys(nodes.geometries.values()):
            # A fault is told when the mesh is read.
            with suppress(InputError):
                if found := clusters(geometry):
                    # `TransformLink` is where the bone stood in the world when it was bound.
                    binds = np.array([_matrix(cluster, b"TransformLink") for cluster, _ in found])
                    joints = self._tree.placed(nodes.numbers[bone] for _, bone in found)
                    skins.append((joints, np.linalg.pinv(binds)))
        self.skeleton = with_bind_pose(self._tree.skeleton(), skins)

    def parts(self, warnings: list[str]) -> list[Part]:
        geometries = self._nodes.geometries
        skins = {skin for each in set(geometries.values()) for skin in each.linked("Deformer", "Skin")}
        with suppress(InputError):
            if any(map(_has_dual_quaternions, skins)):
                warnings.append("its skin blends dual quaternions, and is bent by plain weights instead")
        return read_parts(self._tree, lambda node: _triangles(geometries[node]), self._part, warnings)

    def _part(self, node: int) -> Part:
        """Its first joint is its own node, which moves the vertices that no bone does."""
        geometry = self._nodes.geometries[node]
        vertices, (corners, sizes) = _vertices(geometry), _polygons(geometry)
        if corners.max() >= len(vertices):
            raise InputError("a polygon names a vertex that does not exist")
        joints, to_joints = [node], [np.eye(4)]
        pulled, amounts = [np.empty(0, np.intp)], [np.empty(0)]
        for cluster, bone in clusters(geometry):
            joints.append(self._nodes.numbers[bone])
            to_joints.append(_matrix(cluster, b"Transform"))
            pulled.append(cluster.fields.whole_numbers(b"Indexes"))
            amounts.append(cluster.fields.numbers(b"Weights")[:, 0])
            if len(pulled[-1]) != len(amounts[-1]):
                raise InputError("a bone of its skin does not have one weight for each vertex")
        pulling = np.repeat(np.arange(len(joints)), [len(each) for each in pulled])
        return Part(
            name=self._tree.names[node],
            vertices=vertices,
            faces=triangulated(vertices, corners, sizes),
            weights=Weights(np.concatenate(pulled), pulling, np.concatenate(amounts)),
            skeleton=self.skeleton,
            joints=self._tree.placed(joints),
            inverse_binds=np.array(to_joints) @ self._nodes.geometric[node],
            shown=self._nodes.models[node].properties.number("Visibility", 1) > 0,
        )
