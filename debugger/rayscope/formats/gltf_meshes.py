"""The meshes of a glTF 2 file: one part for each node that holds one."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np
from msgspec import Struct

from rayscope.errors import InputError
from rayscope.formats.gltf_document import Document, Number, Skin, Unavailable, checked, item
from rayscope.formats.model_file import NodeTree, read_parts
from rayscope.geometry.transforms import Floats, Indices, floats
from rayscope.rig.bind_pose import with_bind_pose
from rayscope.rig.skin import Part, Weights

_TRIANGLES, _STRIP, _FAN = 4, 5, 6
_MOST_VERTICES = 1 << 24
"""Accessors are decoded to single precision, which holds no larger index exactly."""
_COST_OF_A_PRIMITIVE = 100
"""In numbers decoded: however small it is, each takes time."""


class _Primitive(Struct):
    attributes: dict[str, int]
    indices: int | None = None
    mode: int = _TRIANGLES
    targets: list[dict[str, Any]] = []
    extensions: dict[str, Any] = {}


class _Mesh(Struct):
    primitives: list[_Primitive]
    name: str | None = None
    weights: list[Number] = []


def _faces(corners: Indices, mode: int) -> Indices:
    if mode == _TRIANGLES:
        return corners[: len(corners) // 3 * 3].reshape(-1, 3)
    firsts = corners[:-2] if mode == _STRIP else np.full_like(corners[:-2], corners[0])
    faces = np.column_stack([firsts, corners[1:-1], corners[2:]])
    # Strips are joined by triangles that repeat a corner.
    return faces.compress((faces != np.roll(faces, 1, axis=1)).all(axis=1), axis=0)


class Meshes:
    def __init__(self, document: Document, tree: NodeTree) -> None:
        self._document, self._root, self._tree = document, document.root, tree
        self._meshes: dict[int, _Mesh] = {}
        skins = []
        for skin in self._root.skins:
            # A fault is told when a mesh needs the skin.
            with suppress(InputError):
                if skin.inverse_bind_matrices is not None:
                    skins.append(self._joints(skin))
        self.skeleton = with_bind_pose(tree.skeleton(), skins)

    def parts(self, warnings: list[str]) -> list[Part]:
        nodes = [self._root.nodes[node] for node in self._tree.meshes]
        if any("EXT_mesh_gpu_instancing" in (node.extensions or {}) for node in nodes):
            warnings.append("a mesh is drawn once, and not at each place that EXT_mesh_gpu_instancing lists")
        return read_parts(self._tree, self._triangles, self._part, warnings)

    def _joints(self, skin: Skin) -> tuple[Indices, Floats]:
        """Its nodes in the skeleton, and their inverse binds."""
        self._document.spend(16 * len(skin.joints), "a skin")
        matrices = np.tile(np.eye(4), (len(skin.joints), 1, 1))
        if skin.inverse_bind_matrices is not None:
            stored = self._document.numbers(skin.inverse_bind_matrices, "MAT4")[: len(matrices)]
            if len(stored) < len(matrices):
                raise InputError(f"a skin has {len(stored):,} inverse binds for {len(matrices):,} joints")
            matrices[:, :3] = stored.reshape(-1, 4, 4).transpose(0, 2, 1)[:, :3]
        return self._tree.placed(skin.joints), matrices

    def _mesh(self, node: int) -> _Mesh:
        """With only the primitives that are surfaces: points and lines stop no shot."""
        index = self._root.nodes[node].mesh or 0
        if index not in self._meshes:
            mesh = checked(item(self._root.meshes, index, "mesh"), _Mesh)
            mesh.primitives = [
                each
                for each in mesh.primitives
                if _TRIANGLES <= each.mode <= _FAN and "POSITION" in each.attributes and self._count(each)
            ]
            self._meshes[index] = mesh
        return self._meshes[index]

    def _count(self, primitive: _Primitive) -> int:
        index = primitive.attributes["POSITION"] if primitive.indices is None else primitive.indices
        corners = item(self._root.accessors, index, "accessor").count
        return corners // 3 if primitive.mode == _TRIANGLES else max(corners - 2, 0)

    def _triangles(self, node: int) -> int:
        return sum(map(self._count, self._mesh(node).primitives))

    def _part(self, index: int) -> Part:
        node, mesh = self._root.nodes[index], self._mesh(index)
        is_skinned = node.skin is not None and any("JOINTS_0" in each.attributes for each in mesh.primitives)
        joints, inverse_binds = (
            self._joints(item(self._root.skins, node.skin or 0, "skin"))
            if is_skinned
            else (self._tree.placed([index]), np.eye(4)[None])
        )
        vertices, faces, pulls, first = [], [], [], 0
        for primitive in mesh.primitives:
            self._document.spend(_COST_OF_A_PRIMITIVE, "a mesh")
            points, used, own_faces = self._surface(primitive, node.weights or mesh.weights)
            for each in self._weights(primitive, used) if is_skinned else ():
                pulls.append((each.vertices + first, each.joints, each.amounts))
            vertices.append(points)
            faces.append(own_faces + first)
            first += len(points)
        return Part(
            name=node.name or mesh.name or self._tree.names[index],
            vertices=np.concatenate(vertices),
            faces=np.concatenate(faces),
            weights=Weights(*map(np.concatenate, zip(*pulls, strict=True))) if pulls else Weights.table([]),
            skeleton=self.skeleton,
            joints=joints,
            inverse_binds=inverse_binds,
            shown=self._in_scene(index),
        )

    def _surface(self, primitive: _Primitive, morphs: list[float]) -> tuple[Floats, Indices, Indices]:
        """The vertices that it uses, their rows in its accessors, which others may share, and its faces."""
        positions = primitive.attributes["POSITION"]
        stored = item(self._root.accessors, positions, "accessor")
        if "KHR_draco_mesh_compression" in primitive.extensions and stored.buffer_view is None:
            raise Unavailable("the file is compressed with Draco; export it without compression")
        if primitive.indices is None:
            corners = np.arange(stored.count)
        else:
            corners = self._document.numbers(primitive.indices, "SCALAR")[:, 0].astype(np.intp)
        used, faces = np.unique(_faces(corners, primitive.mode), return_inverse=True)
        points = self._rows(positions, "VEC3", used)
        for target, weight in zip(primitive.targets, morphs, strict=False):
            if weight and "POSITION" in target:
                self._document.spend(len(used) + _COST_OF_A_PRIMITIVE, "a morph target")
                points += weight * self._rows(checked(target["POSITION"], int), "VEC3", used)
        return points, used, faces.reshape(-1, 3)

    def _rows(self, accessor: int, shape: str, used: Indices) -> Floats:
        values = self._document.numbers(accessor, shape)
        if len(used) and not 0 <= used[0] <= used[-1] < min(len(values), _MOST_VERTICES):
            raise InputError(f"a triangle names a vertex that accessor {accessor} does not hold")
        return floats(values[used])

    def _weights(self, primitive: _Primitive, used: Indices) -> Iterator[Weights]:
        """Four to a vertex in each set."""
        for number in count():
            joints, amounts = (primitive.attributes.get(f"{name}_{number}") for name in ("JOINTS", "WEIGHTS"))
            if joints is None or amounts is None:
                return
            self._document.spend(4 * len(used) + _COST_OF_A_PRIMITIVE, "a mesh")
            yield Weights.table(self._rows(joints, "VEC4", used), self._rows(amounts, "VEC4", used))

    @cached_property
    def _scene(self) -> set[int]:
        scenes, chosen = self._root.scenes, self._root.scene
        return set(scenes[chosen].nodes) if len(scenes) > max(chosen, 1) and chosen >= 0 else set()

    def _in_scene(self, node: int) -> bool:
        """Of several scenes, a viewer shows one."""
        while node >= 0 and node not in self._scene:
            node = self._tree.parents[node]
        return node >= 0 or not self._scene
