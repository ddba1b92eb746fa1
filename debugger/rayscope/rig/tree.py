"""A skeleton's bones as a tree with lengths, and which of them are twins."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, product

import numpy as np

from rayscope.geometry.transforms import Floats, without_scale
from rayscope.rig.names import is_detail, part_of, side_of, unsided
from rayscope.rig.skeleton import Skeleton, depth_levels

ALIKE = 0.15
"""The share by which the lengths of twins may differ, where no name says that they are twins."""
_SAME_PLACE = 1e-3
"""Of the length of a chain."""
_FEWEST_STEPS = 3
"""Of chains that end differently: so many must agree for them to be twins."""
_MOST_COMPARED = 48
"""Siblings that are compared each with each. The longest go first."""


class Tree:
    """In the reference pose and the skeleton's own space."""

    def __init__(self, skeleton: Skeleton) -> None:
        self.names, self.parents = skeleton.bones, skeleton.bone_parents
        world = skeleton.in_world(skeleton.rest)[: len(self.names)]
        self.positions: Floats = world[:, :3, 3]
        self.rotations = without_scale(world[:, :3, :3])
        self.tips: dict[int, Floats] = {
            bone: world[bone, :3] @ (*point, 1.0) for bone, point in skeleton.tips
        }
        self.order: list[int] = np.concatenate(depth_levels(self.parents)).tolist()
        """Parents before their children."""
        self.named_parts = [part_of(name) for name in self.names]
        self.named_sides = [side_of(name) for name in self.names]
        self.children: dict[int, list[int]] = {bone: [] for bone in (-1, *self.order)}
        for bone in self.order:
            self.children[self.parents[bone]].append(bone)

        self.leads_to_part = [part is not None for part in self.named_parts]
        for bone in reversed(self.order):
            self.leads_to_part[bone] |= any(self.leads_to_part[child] for child in self.children[bone])
        self.helper = [is_detail(name) for name in self.names]
        """Its name says that it is no part of the body, though parts may hang from it."""
        held = [1] * (len(self.names) + 1)
        for bone in reversed(self.order):
            held[self.parents[bone]] += held[bone]
        # Where no name tells of a part, the body is what most bones hang from, even if that is a dummy.
        has_names = any(self.leads_to_part)
        bears_body = self.leads_to_part if has_names else [2 * count > len(self.names) for count in held]
        self.detail = [False] * len(self.names)
        """It is a helper or hangs from one, and no part hangs from it."""
        for bone in self.order:
            under = self.parents[bone] >= 0 and self.detail[self.parents[bone]]
            self.detail[bone] = under or (self.helper[bone] and not bears_body[bone])
        self.reach = [0.0] * len(self.names)
        """The longest way down from each bone, details aside."""
        for bone in reversed(self.order):
            ways = [self.distance(bone, child) + self.reach[child] for child in self.limbs_from(bone)]
            self.reach[bone] = max(ways, default=self.tip_length(bone))

    def distance(self, first: int, second: int) -> float:
        return float(np.linalg.norm(self.positions[first] - self.positions[second]))

    def tip_length(self, bone: int) -> float:
        return float(np.linalg.norm(self.tips[bone] - self.positions[bone])) if bone in self.tips else 0.0

    def limbs_from(self, bone: int) -> list[int]:
        """Its children but the details."""
        return [child for child in self.children[bone] if not self.detail[child]]

    def lineage(self, bone: int) -> Iterator[int]:
        """The bone and its ancestors, up to a root."""
        while bone >= 0:
            yield bone
            bone = self.parents[bone]

    def chain(self, bone: int) -> list[int]:
        """The main line down from a bone: towards named parts, and otherwise the longest way."""
        line = [bone]
        while below := self.limbs_from(line[-1]):
            line.append(max(below, key=self._importance))
        return line

    def steps_below(self, bone: int) -> list[float]:
        """The lengths along its chain. Bones that start at one place are one joint."""
        lengths = (self.distance(*step) for step in pairwise(self.chain(bone)))
        return [length for length in lengths if length > _SAME_PLACE * self.reach[bone]]

    def is_stub(self, bone: int) -> bool:
        """Its only child starts where it does."""
        below = self.limbs_from(bone)
        return len(below) == 1 and self.distance(bone, below[0]) < _SAME_PLACE * self.reach[bone]

    def _importance(self, bone: int) -> tuple[bool, bool, float]:
        """A bone that only smooths the wrist is named like the hand beside it, but carries no fingers."""
        leads, length = self.leads_to_part[bone], self.distance(self.parents[bone], bone) + self.reach[bone]
        return leads, leads and bool(self.children[bone]), length


def find_twins(tree: Tree) -> list[int | None]:
    """Each bone's twin. The children of twins pair up, so numbers in names need not match."""
    twins: list[int | None] = [None] * len(tree.names)

    def pair_up(firsts: Sequence[int], seconds: Sequence[int], under_twins: bool) -> None:
        by_name = {(unsided(tree.names[bone]), tree.named_sides[bone]): bone for bone in reversed(seconds)}
        for bone in firsts:
            side = tree.named_sides[bone]
            other = by_name.get((unsided(tree.names[bone]), "right" if side == "left" else "left"))
            if side and other is not None and twins[bone] is None and twins[other] is None:
                twins[bone], twins[other] = other, bone
        left_over = (
            sorted((bone for bone in bones if twins[bone] is None), key=lambda bone: -tree.reach[bone])
            for bones in (firsts, seconds)
        )
        pairs = product(*(bones[:_MOST_COMPARED] for bones in left_over))
        costs = ((_unlikeness(tree, first, second, under_twins), first, second) for first, second in pairs)
        taken = set[int]()
        for _, *pair in sorted(each for each in costs if each[0] < np.inf):
            if taken.isdisjoint(pair):
                taken.update(pair)
                first, second = _level(tree, *pair)
                twins[first], twins[second] = second, first

    for bone in (-1, *tree.order):
        twin = twins[bone] if bone >= 0 else None
        if twin is None:
            pair_up(tree.children[bone], tree.children[bone], under_twins=False)
        elif bone < twin:
            pair_up(tree.children[bone], tree.children[twin], under_twins=True)
    # Twins by name may hang from bones that are not twins.
    alone = {
        (unsided(tree.names[bone]), tree.named_sides[bone]): bone
        for bone in tree.order
        if twins[bone] is None
    }
    for (stem, side), bone in alone.items():
        if side == "left" and (other := alone.get((stem, "right"))) is not None:
            twins[bone], twins[other] = other, bone
    return twins


def _unlikeness(tree: Tree, first: int, second: int, under_twins: bool) -> float:
    """Infinite for bones that cannot be twins."""
    sides = {tree.named_sides[first], tree.named_sides[second]}
    if (
        first == second
        or sides not in ({None}, {"left", "right"})
        or tree.detail[first] != tree.detail[second]
    ):
        return np.inf
    one, other = (
        np.array(
            [tree.distance(tree.parents[bone], bone) if tree.parents[bone] >= 0 else 0, tree.reach[bone]]
        )
        for bone in (first, second)
    )
    difference = float(np.abs(one - other).sum() / (max(one.sum(), other.sum()) or 1.0))
    same_stem = len({re.sub(r"\d", "", unsided(tree.names[bone])) for bone in (first, second)}) == 1
    # Some exporters end every name with the node's own number.
    same_name = len({unsided(re.sub(r"_\d+$", "", tree.names[bone])) for bone in (first, second)}) == 1
    if under_twins or None not in sides:
        return difference + (not same_stem) + (not same_name) if same_stem or difference < ALIKE else np.inf
    on_centre = {tree.named_parts[first], tree.named_parts[second]} & {
        "pelvis",
        "spine",
        "chest",
        "neck",
        "head",
        "tail",
    }
    return np.inf if on_centre or not tree.reach[first] else _unlike_build(tree, first, second, difference)


def _unlike_build(tree: Tree, first: int, second: int, in_length: float) -> float:
    """Joint by joint, since a tail may be as long as a leg. One of two long chains may lack its last."""
    short, long = sorted((tree.steps_below(bone) for bone in (first, second)), key=len)
    in_joints = float(np.abs(np.subtract(short, long[: len(short)])).sum()) / (sum(short) or 1.0)
    if len(short) == len(long):
        return in_length + in_joints if in_length < ALIKE else np.inf
    is_cut_short = len(long) - 1 == len(short) >= _FEWEST_STEPS and in_joints < ALIKE / 3
    return 3 * in_joints if is_cut_short else np.inf


def _level(tree: Tree, first: int, second: int) -> tuple[int, int]:
    """Where only one of two nameless chains starts with a bone of no length, the twin is the next."""
    stubs = [tree.is_stub(bone) and not tree.named_sides[bone] for bone in (first, second)]
    if stubs[0] == stubs[1] or len(tree.chain(first)) == len(tree.chain(second)):
        return first, second
    return tree.chain(first)[stubs[0]], tree.chain(second)[stubs[1]]
