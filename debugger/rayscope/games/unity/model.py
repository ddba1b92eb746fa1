"""An FBX file as Unity imports it: its nodes in Unity's coordinates, and their ids."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

import numpy as np
import xxhash

from rayscope.errors import InputError
from rayscope.formats.fbx import open_fbx
from rayscope.formats.files import digest
from rayscope.games.unity.documents import (
    ANIMATOR,
    GAME_OBJECT,
    MESH_FILTER,
    MESH_RENDERER,
    SKINNED_RENDERER,
    TRANSFORM,
    parse,
    read_yaml,
)
from rayscope.games.unity.project import meta_of
from rayscope.geometry.transforms import Floats, Indices, affine, floats, without_scale
from rayscope.rig.skeleton import depth_levels
from rayscope.rig.skin import Part
from rayscope.values import LARGEST

_MESH = 43
_CLASS_NAMES = {
    GAME_OBJECT: "GameObject",
    TRANSFORM: "Transform",
    MESH_RENDERER: "MeshRenderer",
    MESH_FILTER: "MeshFilter",
    SKINNED_RENDERER: "SkinnedMeshRenderer",
    ANIMATOR: "Animator",
    _MESH: "Mesh",
}
_IDS_OF_A_CLASS = 100_000
"""In the oldest tables, an id is its class's number times this, and a count."""
_ROOT = "//RootNode"
_HUMANOID = "3"


def split(matrices: Floats) -> tuple[Floats, Floats, Floats]:
    """(n, 4, 4) → positions, turns and scales. A mirror goes into the scale along X."""
    linear = matrices[:, :3, :3]
    scales = np.linalg.norm(linear, axis=1)
    scales[np.linalg.det(linear) < 0, 0] *= -1
    return matrices[:, :3, 3], without_scale(linear / np.where(scales == 0, 1, scales)[:, None]), scales


def _hashed(kind: int, key: str) -> int:
    return int.from_bytes(xxhash.xxh64_digest(f"Type:{_CLASS_NAMES[kind]}->{key}0".encode()), signed=True)


def _numbered(names: Iterable[tuple[int, str]]) -> Iterator[str]:
    """Each is a group and a name. A name that repeats in its group gets a number, from 1."""
    seen = Counter[tuple[int, str]]()
    for key in names:
        yield f"{key[1]} {seen[key]}" if seen[key] else key[1]
        seen[key] += 1


class Model:
    """Its nodes are those of the file and, unless the file's one top node serves, a root after them."""

    def __init__(self, path: Path, guid: str, encoding: str | None) -> None:
        meta = read_yaml(meta_of(path), encoding)
        self.path, self.guid = path, guid
        self.importer = parse(meta, 0, len(meta.text))["ModelImporter"]
        self._settings = settings = self.importer["meshes"]
        self.file = file = open_fbx(path, encoding)
        self.sources = {**file.asset.sources, meta.path: digest(meta.data)}
        self.is_humanoid = self.importer["animationType"].text == _HUMANOID
        self.warnings = file.asset.warnings if file.has_bones else ()

        tree = file.tree
        tops = [node for node, parent in enumerate(tree.parents) if parent < 0]
        rigged = set(tree.bones if file.has_bones else ())
        keeps_top = tops[1:] or tops[0] in rigged or settings["preserveHierarchy"].number(0)
        self.root = len(tree.names) if keeps_top else tops[0]
        self.parents, self.own_names = [*tree.parents], [*tree.names]
        if keeps_top:
            self.parents = [*(self.root if each < 0 else each for each in tree.parents), -1]
            self.own_names.append("")
        self.tops = [node for node, parent in enumerate(self.parents) if parent == self.root]
        self._order: list[int] = np.concatenate(depth_levels(self.parents)).tolist()
        meshes = set(tree.meshes)
        for node in self._order:
            rigged |= {node} if self.parents[node] in rigged and node not in meshes else set()
        self.bones = rigged
        """With the empties that hang from them."""

        scale = settings["globalScale"].number(1) * (tree.unit if settings["useFileScale"].number(0) else 1)
        if not 1 / LARGEST < scale < LARGEST:
            raise settings["globalScale"].error("the scale factor must be above 0")
        # Unity mirrors X, and turns only the top nodes to its axes. Baked, it mirrors Z and turns them all.
        is_baked = settings["bakeAxisConversion"].number(0)
        mirror = np.diag([1.0, 1, -1] if is_baked else [-1.0, 1, 1]) * scale
        world = affine((0, 0, 0), mirror @ file.axes)
        # It also moves each node's origin to its pivot.
        self._to_file = affine(file.pivots, np.linalg.inv(world[:3, :3] if is_baked else mirror))
        self.from_file: Floats = floats(np.linalg.inv(self._to_file))
        """(nodes, 4, 4): from each node's space in the file to its space in Unity."""
        self._from_parents = np.concatenate([self.from_file, world[None]])[list(tree.parents)]
        imported = self.imported(tree.local, np.arange(len(tree.names)))
        self.local = np.concatenate([imported, np.eye(4)[None]])[: len(self.parents)]

    def imported(self, local: Floats, nodes: Indices) -> Floats:
        """(n, 4, 4) of these nodes in their parents' spaces, from the file's terms to Unity's."""
        return self._from_parents[nodes] @ local @ self._to_file[nodes]

    @cached_property
    def placed(self) -> Indices:
        """The node at each place of the file's skeleton."""
        return np.array(list(self.file.tree.places))

    @cached_property
    def parts(self) -> dict[int, Part]:
        """By node."""
        skin = self.file.asset.skin
        return {int(self.placed[part.joints[0]]): part for part in (skin.parts if skin else ())}

    @cached_property
    def _by_path(self) -> bool:
        """Since 2019.3, ids come from an object's whole path, and before that from its name."""
        return self._settings["fileIdsGeneration"].text == "2"

    @cached_property
    def names(self) -> list[str]:
        """Unity numbers a name that repeats among siblings or, where ids come from names, anywhere."""
        own = zip(self.parents, self.own_names, strict=True)
        names = list(_numbered((parent * self._by_path, name) for parent, name in own))
        names[self.root] = self.path.stem
        return names

    @cached_property
    def _paths(self) -> list[str]:
        paths = [f"{_ROOT}/root"] * len(self.parents)
        for node in self._order[1:]:
            paths[node] = f"{paths[self.parents[node]]}/{self.names[node]}"
        return paths

    @cached_property
    def _table(self) -> dict[tuple[int, str], int]:
        """The ids that the `.meta` file keeps from an earlier import, by class and name."""
        listed = [("", *each) for each in self.importer["fileIDToRecycleName"].fields.items()] + [
            (kind, file_id.text, row["second"])
            for row in self.importer["internalIDToNameTable"].entries
            for kind, file_id in row["first"].fields.items()
        ]
        try:
            return {
                (int(kind or int(file_id) // _IDS_OF_A_CLASS), name.text): int(file_id)
                for kind, file_id, name in listed
            }
        except ValueError:
            raise InputError("its table of file ids holds something else", meta_of(self.path)) from None

    def file_id(self, kind: int, node: int) -> int:
        name = _ROOT if node == self.root else self.names[node]
        path = self._paths[node] + ("" if kind == GAME_OBJECT else f"/{_CLASS_NAMES[kind]}")
        return self._table.get((kind, name)) or _hashed(kind, path if self._by_path else name)

    @cached_property
    def mesh_ids(self) -> dict[int, int]:
        """By node."""
        names = _numbered((0, self.file.tree.names[node]) for node in self.parts)
        return {
            node: self._table.get((_MESH, name)) or _hashed(_MESH, name)
            for node, name in zip(self.parts, names, strict=True)
        }

    @cached_property
    def meshes(self) -> dict[int, int]:
        """A mesh's id → its node."""
        return {mesh_id: node for node, mesh_id in self.mesh_ids.items()}
