"""A hierarchy of named bones in its reference pose."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np

from rayscope.errors import InputError
from rayscope.geometry.transforms import Floats, Indices
from rayscope.values import LARGEST, Vec3

Axis = Literal["x", "y", "z", "-x", "-y", "-z"]

MOST_BONES = 4096
MOST_DEPTH = 512


def axis_vector(axis: Axis) -> Floats:
    vector = np.zeros(3)
    vector["xyz".index(axis[-1])] = -1 if axis.startswith("-") else 1
    return vector


def name_keys(names: Iterable[str]) -> list[tuple[str, int]]:
    """What bones are matched by: the name in any case and, as names may repeat, which repeat it is."""
    seen: Counter[str] = Counter()
    keys = []
    for name in map(str.casefold, names):
        keys.append((name, seen[name]))
        seen[name] += 1
    return keys


def depth_levels(parents: Sequence[int]) -> list[Indices]:
    """The nodes at each depth, roots first. A parent may come after its child."""
    children: dict[int, list[int]] = {}
    for node, parent in enumerate(parents):
        children.setdefault(parent, []).append(node)
    levels: list[Indices] = []
    level = children.get(-1, [])
    while level:
        if len(levels) == MOST_DEPTH:
            raise InputError(f"bones nest more than {MOST_DEPTH} deep, which is the limit")
        levels.append(np.array(level))
        level = [child for node in level for child in children.get(node, [])]
    if sum(map(len, levels)) != len(parents):
        raise InputError("a bone's parent is missing, or the bone is its own ancestor")
    return levels


@dataclass(frozen=True, eq=False)
class Skeleton:
    """Its errors name no file: a reader adds that."""

    names: tuple[str, ...]
    """Of every node: the bones in file order, then the carriers."""
    parents: tuple[int, ...]
    """-1 for a root."""
    rest: Floats
    """(nodes, 4, 4): the reference pose, each node in its parent's space."""
    up: Axis = "z"
    """The format's convention. A rig may stand along another axis."""
    carriers: int = 0
    """How many of the last nodes are no bones: they only carry bones or rigid meshes."""
    tips: tuple[tuple[int, Vec3], ...] = ()
    """A bone and a point in its space, drawn as its end but no bone itself."""
    mirrored_y: bool = False
    """The file is mirrored in Y against Unreal Engine, so `.uc` offsets have their Y negated."""
    left_handed: bool = False
    """The coordinates are Unreal Engine's own, with +Y to the right of one who faces +X."""
    bind: Floats | None = None
    """(nodes, 4, 4) like `rest`: the pose that the mesh was modelled in, when that is another."""

    def __post_init__(self) -> None:
        if not self.bones:
            raise InputError("it has no bones")
        if len(self.names) > MOST_BONES:
            raise InputError(f"{len(self.names):,} bones are over the limit of {MOST_BONES:,}")
        with np.errstate(all="ignore"):
            if not (np.abs(self.in_world(self.rest)) <= LARGEST).all():
                raise InputError(f"a bone's position is not a number within ±{LARGEST:g}")

    @cached_property
    def bones(self) -> tuple[str, ...]:
        return self.names[: len(self.names) - self.carriers]

    @cached_property
    def nearest_bones(self) -> Indices:
        """(nodes,): a bone itself, and for a carrier its nearest ancestor that is a bone, or -1."""
        found = np.arange(len(self.names))
        found[len(self.bones) :] = -1
        for nodes, parents in self.levels:
            found[nodes] = np.where(found[nodes] < 0, found[parents], nodes)
        return found

    @cached_property
    def bone_parents(self) -> tuple[int, ...]:
        """Each bone's nearest ancestor that is a bone, or -1."""
        parents = self.parents[: len(self.bones)]
        return tuple(int(self.nearest_bones[parent]) if parent >= 0 else -1 for parent in parents)

    @cached_property
    def nodes_by_key(self) -> dict[tuple[str, int], int]:
        return {key: node for node, key in enumerate(name_keys(self.names))}

    @cached_property
    def levels(self) -> list[tuple[Indices, Indices]]:
        """Below the roots, the nodes at each depth with their parents."""
        parents = np.array(self.parents)
        return [(level, parents[level]) for level in depth_levels(self.parents)[1:]]

    def find(self, name: str) -> int | None:
        """The first bone of that name, in any letter case."""
        node = self.nodes_by_key.get((name.casefold(), 0))
        return node if node is not None and node < len(self.bones) else None

    def renamed(self, rename: Callable[[str], str]) -> Self:
        return replace(self, names=tuple(map(rename, self.names)))

    def in_world(self, local: Floats) -> Floats:
        """(..., nodes, 4, 4) in the parents' spaces → in the skeleton's space."""
        world = local.copy()
        for nodes, parents in self.levels:
            world[..., nodes, :, :] = world[..., parents, :, :] @ local[..., nodes, :, :]
        return world
