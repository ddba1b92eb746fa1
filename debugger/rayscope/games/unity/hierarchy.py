"""A prefab's tree of objects, and which of them are its bones."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import count

import numpy as np

from rayscope.errors import InputError
from rayscope.formats.model_file import NodeTree
from rayscope.games.unity.documents import (
    MESH_FILTER,
    RECT_TRANSFORM,
    RIGIDBODY,
    SKINNED_RENDERER,
    Link,
)
from rayscope.games.unity.model import Model
from rayscope.games.unity.objects import COLLIDERS, POSITION, ROTATION, SCALE, TRANSFORMS, Object, Prefab
from rayscope.geometry.transforms import affine, floats, quaternion_matrix
from rayscope.rig.names import part_of
from rayscope.rig.skeleton import depth_levels
from rayscope.values import LARGEST

_A_HOLDER = re.compile(r"collider|hit.?box|hurt.?box", re.I)


class Hierarchy:
    """Each list has an item for every node. A parent comes before its children."""

    def __init__(self, prefab: Prefab) -> None:
        self.prefab = prefab
        self.transforms: list[Object] = []
        self.holders: list[Object] = []
        """Their game objects."""
        self.parents: list[int] = []
        self.nodes: dict[Object | None, int] = {}
        """By transform, by game object and by component."""
        self.unplaced: list[Object] = []
        """Components that hang from something that cannot be found."""
        self._walk()
        self.components: list[list[Object]] = [[] for _ in self.parents]
        for each in prefab.objects:
            if (
                each.kind not in TRANSFORMS
                and (node := self.nodes.get(each.linked("m_GameObject"))) is not None
            ):
                self.nodes[each] = node
                self.components[node].append(each)
        self.branches = set(self.parents)
        """The nodes that have children."""
        # A prefab that is saved inactive is switched on when it is used.
        self.active: list[bool] = []
        for holder, parent in zip(self.holders, self.parents, strict=True):
            self.active.append(parent < 0 or (holder.is_enabled and self.active[parent]))

        rows = floats(
            [[each.number(path) for path in POSITION + ROTATION + SCALE] for each in self.transforms]
        )
        self.positions, self.scales = rows[:, :3], rows[:, 7:]
        turns = quaternion_matrix(rows[:, 3:7])
        self.local = affine(self.positions, turns, self.scales)
        self.world = self.local.copy()
        self.axes = turns * np.where(self.scales < 0, -1, 1)[:, None]
        """(nodes, 3, 3): as Unity turns each node in the world, which no parent's uneven scale shears."""
        with np.errstate(all="ignore"):
            for level in depth_levels(self.parents)[1:]:
                above = np.array(self.parents)[level]
                self.world[level] = self.world[above] @ self.local[level]
                self.axes[level] = self.axes[above] @ self.axes[level]
        if not (np.abs(self.world) <= LARGEST).all():
            raise InputError(f"an object's position or scale is not within ±{LARGEST:g}")

        self.models: dict[Model, None] = {}
        """Those that it has its bones from."""
        rigged = self._rigged()
        tops: list[int] = []
        """The topmost of those that each node is or hangs from, or -1."""
        for node, parent in enumerate(self.parents):
            top = tops[parent] if parent >= 0 else -1
            tops.append(node if top < 0 and node in rigged else top)
        body = self._one_body(tops)
        self.rigged = {node for node in rigged if tops[node] in body}
        """The bones of its skins and models."""
        self.copied = [node for node, top in enumerate(tops) if top >= 0 and top not in body]
        """The nodes of a second copy of the skeleton."""
        bones = sorted(self.rigged.union(self._joints(tops)))
        self.mounts: list[int] = []
        """The nearest bone, from the node itself upwards."""
        chosen = set(bones)
        for node, parent in enumerate(self.parents):
            self.mounts.append(node if node in chosen else self.mounts[parent])
        self.tree = NodeTree(
            names=self._distinct_names([*sorted(self.rigged), *bones]),
            parents=tuple(self.parents),
            local=self.local,
            bones=tuple(bones),
            meshes=tuple(self._skinned_or_drawn()),
            up="y",
            unit=1.0,
        )
        self.skeleton = replace(self.tree.skeleton(), left_handed=True)

    def _walk(self) -> None:
        everything = dict.fromkeys(self.prefab.by_id.values())
        children: dict[Object | Link, list[Object]] = {}
        for each in everything:
            if each.kind in TRANSFORMS:
                children.setdefault(each.links.get("m_Father", Link(0)), []).append(each)
        found: set[Object | None] = set()
        waiting = [(each, -1, False) for each in reversed(children.get(Link(0), []))]
        while waiting:
            transform, parent, is_removed = waiting.pop()
            if (holder := transform.linked("m_GameObject")) is None:
                continue
            found.add(holder)
            if not (is_removed := is_removed or holder.is_removed):
                self.nodes[transform] = self.nodes[holder] = len(self.parents)
                self.transforms.append(transform)
                self.holders.append(holder)
                self.parents.append(parent)
            node = self.nodes.get(transform, -1)
            waiting += [(each, node, is_removed) for each in reversed(children.get(transform, []))]
        if not self.parents:
            raise next(iter(self.prefab.missing.values()), InputError("it has no object at its root"))
        self.unplaced = [
            each
            for each in self.prefab.objects
            if each.kind in COLLIDERS and each.linked("m_GameObject") not in found
        ]

    def of_kind(self, *kinds: int) -> list[Object]:
        """The components that have a place, in the file's order."""
        return [each for each in self.prefab.objects if each.kind in kinds and each in self.nodes]

    def has(self, node: int, *kinds: int) -> bool:
        return any(each.kind in kinds for each in self.components[node])

    def is_on(self, component: Object) -> bool:
        return component.is_enabled and self.active[self.nodes[component]]

    def _rigged(self) -> set[int]:
        """An unpacked prefab lists only the bones that hold vertices, so its model names the others."""
        rigged: set[int] = set()
        for renderer in self.of_kind(SKINNED_RENDERER):
            rigged |= {self.nodes[bone] for bone in renderer.bones if bone in self.nodes}
            if isinstance(mesh := renderer.links.get("m_Mesh"), Link) and mesh.guid:
                # A fault is told when the mesh is read.
                with suppress(InputError):
                    self.models[self.prefab.model(mesh.guid)] = None
        named = {model.names[bone] for model in self.models for bone in model.bones}
        for node, holder in enumerate(self.holders):
            if holder.origin and holder.origin[1] in holder.origin[0].bones:
                self.models[holder.origin[0]] = None
                rigged.add(node)
            elif holder.name in named:
                rigged.add(node)
        return rigged

    def _one_body(self, tops: list[int]) -> set[int]:
        """An active ragdoll has two copies of its skeleton. The one with the physics is the body."""
        physical = {top for node, top in enumerate(tops) if self.has(node, RIGIDBODY, *COLLIDERS)} - {-1}
        kept, names = set(physical), {self.holders[top].name for top in physical}
        for top in sorted({*tops} - {-1}):
            if self.holders[top].name not in names:
                kept.add(top)
                names.add(self.holders[top].name)
        return kept

    def _joints(self, tops: list[int]) -> Iterator[int]:
        """The other bones. No collider decides this, so a scene's zones keep their bones through any save."""
        for node, parent in enumerate(self.parents):
            name = self.holders[node].name
            is_part = node in self.branches or (part_of(name) and not _A_HOLDER.search(name))
            if (
                parent < 0
                or (self.has(node, RIGIDBODY) and tops[node] < 0)
                or (is_part and not self.rigged and self.transforms[node].kind != RECT_TRANSFORM)
            ):
                yield node

    def _skinned_or_drawn(self) -> Iterator[int]:
        for renderer in self.of_kind(SKINNED_RENDERER, MESH_FILTER):
            yield from (self.nodes[each] for each in (renderer, *renderer.bones) if each in self.nodes)

    def _distinct_names(self, first: list[int]) -> tuple[str, ...]:
        """A zone names its bone, so a name that repeats is numbered. The `first` keep theirs."""
        names, taken = [""] * len(self.parents), set()
        numbers: dict[str, count[int]] = {}
        for node in dict.fromkeys([*first, *range(len(names))]):
            name = own = self.holders[node].name or "GameObject"
            while name.casefold() in taken:
                name = f"{own} ({next(numbers.setdefault(own.casefold(), count(2)))})"
            names[node] = name
            taken.add(name.casefold())
        return tuple(names)
