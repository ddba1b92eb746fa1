"""What glTF and FBX files share: a tree of nodes, of which some are bones and some hold meshes."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import numpy as np

from rayscope.errors import InputError, located
from rayscope.formats.asset import Asset, Authority
from rayscope.formats.words import quoted
from rayscope.geometry.transforms import Floats, Indices
from rayscope.rig.clip import Clip
from rayscope.rig.names import part_of, unsided
from rayscope.rig.skeleton import MOST_BONES, Axis, Skeleton
from rayscope.rig.skin import Part, Skin, require_drawable
from rayscope.values import counted

MOST_NODES = 65_536
_MOST_WARNINGS = 5
_Result = TypeVar("_Result")
_OF_A_HAND = re.compile(r"(?:hand|fist|palm|finger|thumb|index|middle|ring|pinky|mesh|geo|\d)+")


@dataclass(frozen=True, eq=False, kw_only=True)
class NodeTree:
    """Every node of a file in the file's order, meshes and empties included."""

    names: tuple[str, ...]
    parents: tuple[int, ...]
    """-1 for a node at the top."""
    local: Floats
    """(nodes, 4, 4), each in its parent's space and in the file's own axes and unit."""
    bones: tuple[int, ...]
    meshes: tuple[int, ...]
    """The nodes that hold a mesh."""
    up: Axis
    unit: float
    """Metres in one unit of the file."""

    @cached_property
    def places(self) -> dict[int, int]:
        """The place of each node that the skeleton holds: bones, then meshes, each with their ancestors."""
        places = self._with_ancestors(self.bones, {})
        if not 0 < len(places) <= MOST_BONES:
            raise InputError(f"it has {len(places):,} bones, and a skeleton needs 1 to {MOST_BONES:,}")
        with_meshes = self._with_ancestors(self.meshes, places)
        return with_meshes if len(with_meshes) <= MOST_BONES else places

    def _with_ancestors(self, nodes: Sequence[int], known: dict[int, int]) -> dict[int, int]:
        places = {node: place for place, node in enumerate(dict.fromkeys([*known, *nodes]))}
        for node in nodes:
            while (node := self.parents[node]) >= 0 and node not in places:
                places[node] = len(places)
        return places

    def skeleton(self) -> Skeleton:
        return Skeleton(
            tuple(self.names[node] for node in self.places),
            tuple(self.places.get(self.parents[node], -1) for node in self.places),
            self.local[list(self.places)],
            up=self.up,
            carriers=len(self.places) - len(self.bones),
        )

    def placed(self, nodes: Iterable[int]) -> Indices:
        try:
            return np.array([self.places[node] for node in nodes], dtype=np.intp)
        except KeyError:
            raise InputError(f"its bones and meshes are more than {MOST_BONES:,} nodes, the limit") from None


@dataclass(frozen=True, eq=False, kw_only=True)
class MeasuredAsset(Asset):
    """Of a file that states its unit."""

    unit: float
    """Metres in one unit of the file."""


@dataclass(frozen=True, eq=False)
class ModelFile:
    asset: Asset
    tree: NodeTree

    @classmethod
    def of(
        cls,
        tree: NodeTree,
        skeleton: Skeleton,
        parts: Sequence[Part],
        clips: Sequence[Clip],
        warnings: Iterable[str],
        sources: dict[Path, str],
    ) -> "ModelFile":
        """The first of the sources is the file itself."""
        path = next(iter(sources))
        is_animation = bool(clips) and not tree.meshes
        causes = list(dict.fromkeys(warnings))
        if len(causes) > _MOST_WARNINGS + 1:
            causes[_MOST_WARNINGS:] = [f"there are {len(causes) - _MOST_WARNINGS:,} more warnings"]
        asset = MeasuredAsset(
            path=path,
            unit=tree.unit,
            skeleton=skeleton,
            skin=Skin.of(_as_first_shown(parts)),
            authority=Authority.ANIMATION if is_animation else Authority.MESH,
            clips=tuple(clips),
            is_animation=is_animation,
            warnings=tuple(located(cause, path) for cause in causes),
            sources=sources,
        )
        return cls(asset, tree)


def read_parts(
    tree: NodeTree, triangles: Callable[[int], int], part: Callable[[int], Part], warnings: list[str]
) -> list[Part]:
    """The part of each node that holds a mesh. A damaged one is left out, and past a limit all are."""
    faults: dict[str, list[str]] = {}

    def attempt(work: Callable[[int], _Result], node: int) -> _Result | None:
        try:
            return work(node)
        except InputError as error:
            faults.setdefault(error.cause, []).append(tree.names[node])
            return None

    try:
        require_drawable(0, len(tree.meshes))
        counts: dict[int, int] = {}
        total = 0
        for node in tree.meshes:
            counts[node] = attempt(triangles, node) or 0
            require_drawable(total := total + counts[node])
    except InputError as error:
        warnings.append(f"the mesh is left out: {error.cause}")
        return []
    parts = [found for node in tree.meshes if counts[node] and (found := attempt(part, node))]
    warnings += [f"the mesh of {first_of(names)} is left out: {cause}" for cause, names in faults.items()]
    return parts


def first_of(names: Sequence[str]) -> str:
    """For a warning that is the same for several."""
    return quoted(names[0]) + (f" and {counted(len(names) - 1, 'other')}" if names[1:] else "")


def _as_first_shown(parts: Sequence[Part]) -> list[Part]:
    """What a hand holds is not the character, and neither is scenery beside it, which no bone moves."""
    holders = {part: node for part in parts if (node := _sole_holder(part)) is not None}
    scenery = {part for part, node in holders.items() if part.skeleton.nearest_bones[node] < 0}
    hidden = {part for part, node in holders.items() if _is_in_a_hand(part.skeleton, node)}
    hidden |= scenery if len(scenery) < len(parts) else set()
    return [replace(part, shown=False) if part in hidden else part for part in parts]


def _sole_holder(part: Part) -> int | None:
    """The node that a rigid part hangs from."""
    joints = part.weights.joints if len(part.weights.joints) else np.zeros(1, np.intp)
    return None if (joints != joints[0]).any() else int(part.joints[joints[0]])


def _is_in_a_hand(skeleton: Skeleton, node: int) -> bool:
    """A robot's own hands and fingers hang from its hand bones too, but their names tell."""
    if _OF_A_HAND.fullmatch(unsided(skeleton.names[node])):
        return False
    while (node := skeleton.parents[node]) >= 0:
        if part_of(skeleton.names[node]) == "hand" or unsided(skeleton.names[node]) == "fist":
            return True
    return False
