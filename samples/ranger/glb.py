"""Writing the ranger as binary glTF."""

import json
import math
import struct
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ranger.bones import BONES, local
from ranger.figure import COLOURS, Part
from ranger.loft import Piece
from ranger.motion import CLIPS
from rayscope.geometry.transforms import Floats, floats, matrix_quaternion

_COMPONENTS = {"u1": 5121, "<u2": 5123, "<u4": 5125, "<f4": 5126}
_SHAPES = {1: "SCALAR", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
_FRAMES_A_KEY = 2

_Json = dict[str, Any]


def _rounded(values: ArrayLike) -> Floats:
    """Machines differ in the last bits of a sine, and the file must not."""
    return np.round(floats(values) + 1e-9 / math.pi, 5) + 0.0


def _quaternions(turns: Floats) -> Floats:
    """Of (keys, 3, 3), each on the same side as the first, so that every player turns the short way."""
    found = matrix_quaternion(np.round(turns, 9))
    return _rounded(found * np.where(found @ found[0] < 0, -1, 1)[:, None])


class _Buffer:
    def __init__(self) -> None:
        self.data = b""
        self.views: list[_Json] = []
        self.accessors: list[_Json] = []

    def add(self, values: ArrayLike, kind: str = "<f4", bounded: bool = False, **more: Any) -> int:
        rows = _rounded(values).astype(kind)
        rows = rows.reshape(len(rows), -1)
        self.views.append({"buffer": 0, "byteOffset": len(self.data), "byteLength": rows.nbytes})
        self.data += rows.tobytes() + bytes(-rows.nbytes % 4)
        if bounded:
            more |= {"min": rows.min(axis=0).tolist(), "max": rows.max(axis=0).tolist()}
        shape = {"componentType": _COMPONENTS[kind], "type": _SHAPES[rows.shape[1]], "count": len(rows)}
        self.accessors.append({"bufferView": len(self.views) - 1, **shape, **more})
        return len(self.accessors) - 1


def _primitive(buffer: _Buffer, pieces: list[Piece], is_skinned: bool) -> _Json:
    firsts = np.cumsum([0, *(len(piece.vertices) for piece in pieces)])
    faces = np.concatenate([piece.faces + first for piece, first in zip(pieces, firsts, strict=False)])
    attributes = {"POSITION": buffer.add(np.concatenate([piece.vertices for piece in pieces]), bounded=True)}
    if is_skinned:
        # Rounding the running total keeps each vertex's sum at exactly 255.
        totals = np.rint(_rounded(np.concatenate([piece.weights for piece in pieces]).cumsum(axis=1)) * 255)
        weights = np.diff(totals, axis=1, prepend=0)
        joints = np.argsort(-weights, axis=1, kind="stable")[:, :4]
        weights = np.take_along_axis(weights, joints, axis=1)
        attributes["JOINTS_0"] = buffer.add(joints * (weights > 0), "u1")
        attributes["WEIGHTS_0"] = buffer.add(weights, "u1", normalized=True)
    indices = buffer.add(faces.ravel(), "<u2" if firsts[-1] < 0xFFFF else "<u4")
    return {"attributes": attributes, "indices": indices, "material": list(COLOURS).index(pieces[0].colour)}


def _mesh(buffer: _Buffer, part: Part) -> _Json:
    groups = ([piece for piece in part.pieces if piece.colour == colour] for colour in COLOURS)
    return {
        "name": part.name,
        "primitives": [_primitive(buffer, each, not part.held_by) for each in groups if each],
    }


def _animation(buffer: _Buffer, name: str) -> _Json:
    frames, stance_at = CLIPS[name]
    keys = np.arange(0, frames + 1, _FRAMES_A_KEY)
    stances = [stance_at(2 * math.pi * key / frames) for key in keys]
    tracks = {("Hips", "translation"): local("Hips")[:3, 3] + [stance.hips for stance in stances]}
    for bone in stances[0].turns:
        tracks[bone, "rotation"] = _quaternions(np.array([stance.local_turn(bone) for stance in stances]))
    times = buffer.add(np.ceil(keys * 1e5 / 30) / 1e5, bounded=True)
    return {
        "name": name,
        "samplers": [{"input": times, "output": buffer.add(values)} for values in tracks.values()],
        "channels": [
            {"sampler": place, "target": {"node": list(BONES).index(bone), "path": path}}
            for place, (bone, path) in enumerate(tracks)
        ],
    }


def glb(parts: list[Part]) -> bytes:
    buffer = _Buffer()
    nodes: list[_Json] = [
        {
            "name": name,
            "translation": _rounded(local(name)[:3, 3]).tolist(),
            "rotation": _quaternions(local(name)[None, :3, :3])[0].tolist(),
        }
        for name in BONES
    ]
    nodes += [
        {"name": part.name, "mesh": place} | ({} if part.held_by else {"skin": 0})
        for place, part in enumerate(parts)
    ]
    parents = [*(bone.parent for bone in BONES.values()), *(part.held_by for part in parts)]
    for node, parent in enumerate(parents):
        if parent:
            nodes[list(BONES).index(parent)].setdefault("children", []).append(node)
    inverse_binds = buffer.add([np.linalg.inv(bone.world).T for bone in BONES.values()])
    tree = {
        "asset": {"version": "2.0", "generator": "Rayscope's make_ranger.py"},
        "scene": 0,
        "scenes": [{"nodes": [node for node, parent in enumerate(parents) if not parent]}],
        "nodes": nodes,
        "skins": [{"joints": list(range(len(BONES))), "inverseBindMatrices": inverse_binds}],
        "meshes": [_mesh(buffer, part) for part in parts],
        "materials": [
            {"name": name, "pbrMetallicRoughness": {"baseColorFactor": [*colour, 1], "metallicFactor": 0}}
            for name, colour in COLOURS.items()
        ],
        "animations": [_animation(buffer, name) for name in CLIPS],
        "accessors": buffer.accessors,
        "bufferViews": buffer.views,
        "buffers": [{"byteLength": len(buffer.data)}],
    }
    text = json.dumps(tree, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(buffer.data), b"BIN")
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks) + len(buffer.data)) + chunks + buffer.data
