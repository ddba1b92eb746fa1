"""What each bone is to the body: from its name and, where names fail, from the skeleton's build."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise, takewhile

import numpy as np
from numpy.typing import NDArray

from rayscope.geometry.transforms import Floats
from rayscope.rig.names import Part, Side
from rayscope.rig.skeleton import Skeleton, axis_vector
from rayscope.rig.stance import facing, neutral, standing_axis, usual_facing
from rayscope.rig.tree import Tree, find_twins

ARM: tuple[Part, ...] = ("clavicle", "upper_arm", "forearm", "hand")
LEG: tuple[Part, ...] = ("pelvis", "thigh", "calf", "foot", "toe")
"""A leg starts with a side of the pelvis, in rigs that have one."""
TRUNK: tuple[Part, ...] = ("pelvis", "spine", "chest")

SHORTEST_LIMB = 0.15
"""Of the skeleton's extent. A shorter chain without a telling name is an ear or a pouch."""
ON_FLOOR = 0.1
"""Of the skeleton's extent, above its lowest joint."""
_HEAD_ALLOWANCE = 1.1
"""A body's height over the way along its bones from ankle to head joint."""
_HEAD_AHEAD = 0.15
"""Of the skeleton's extent: a head so far out from the trunk is carried in front of it."""

Limb = tuple[tuple[Part, ...], list[int]]
"""`ARM` or `LEG`, and the chain of bones."""


@dataclass(frozen=True, eq=False)
class Anatomy:
    """Each tuple has an item for every bone."""

    tree: Tree
    parts: tuple[Part | None, ...]
    """None for all that is not the body proper."""
    sides: tuple[Side | None, ...]
    twins: tuple[int | None, ...]
    holders: tuple[int, ...]
    """The nearest ancestor that has a part, or -1."""
    size: float
    """About the height of the body when it stands upright, in the skeleton's units, whatever its pose."""
    tells_front: bool
    """Its names or its build say which way it faces. Otherwise `sides` is a guess."""


@lru_cache(maxsize=8)
def anatomy(skeleton: Skeleton) -> Anatomy:
    skeleton = neutral(skeleton)
    tree = Tree(skeleton)
    twins = find_twins(tree)
    up = axis_vector(standing_axis(skeleton))
    points = np.array([*(tree.positions[b] for b in tree.order if not tree.detail[b]), *tree.tips.values()])
    extent = float(np.ptp(points, axis=0).max()) if len(points) else 0.0
    sided = [False] * len(twins)
    for bone in tree.order:
        parent = tree.parents[bone]
        sided[bone] = (
            bool(tree.named_sides[bone]) or twins[bone] is not None or (parent >= 0 and sided[parent])
        )
    limbs = _limbs(tree, twins, sided, up, extent)
    found = _trunk_parts(tree, limbs, sided, up, extent)
    mirrored: dict[int | None, list[int]] = {}
    for family, chain in limbs:
        # Of several palms or toes that are about as long, twins follow the same one.
        opposite = mirrored.get(chain[0], [])
        found |= _limb_parts(tree, family, opposite if len(opposite) == len(chain) else chain)
        mirrored[twins[chain[0]]] = [twin for bone in chain if (twin := twins[bone]) is not None]
    found |= dict.fromkeys(_loose_feet(tree, limbs, found), "foot")
    if not found:
        # Neither names nor twins: a snake, a turret. All of it is body.
        found = {bone: "spine" for bone in tree.order if not tree.detail[bone]}
    holders = [-1] * len(twins)
    for bone in tree.order:
        if (parent := tree.parents[bone]) >= 0:
            holders[bone] = parent if parent in found else holders[parent]
    parts = tuple(found.get(bone) for bone in range(len(twins)))
    forward = facing(skeleton, up) if any(tree.named_sides) else _forward(tree, found, up, extent)
    leftward = np.cross(up, usual_facing(up) if forward is None else forward)
    sides = _sides(tree, twins, -leftward if skeleton.left_handed else leftward)
    size = _size(tree, found, holders) or extent or 1.0
    return Anatomy(tree, parts, sides, tuple(twins), tuple(holders), size, tells_front=forward is not None)


def major_bones(skeleton: Skeleton) -> NDArray[np.bool_]:
    """(bones,) the body proper: no fingers, face, helpers or weapons, nor a root that lies on the floor."""
    major = np.array([part is not None for part in anatomy(skeleton).parts])
    return major if major.any() else ~major


def _limbs(tree: Tree, twins: list[int | None], sided: list[bool], up: Floats, extent: float) -> list[Limb]:
    roots = [
        bone
        for bone in tree.order
        if sided[bone]
        and not tree.detail[bone]
        and not any(
            sided[above] or tree.named_parts[above] == "head" for above in tree.lineage(tree.parents[bone])
        )
    ]
    limbs: list[Limb] = []
    unnamed: list[list[int]] = []
    for root in sorted(roots, key=lambda bone: -tree.reach[bone]):
        chain = [bone for bone in tree.chain(root) if not tree.helper[bone]]
        named = {tree.named_parts[bone] for bone in chain}
        long = tree.reach[root] >= SHORTEST_LIMB * extent
        family = LEG if named & set(LEG[1:]) else ARM if named & set(ARM) else None
        taken = any(
            kind is family and tree.named_sides[other[0]] == tree.named_sides[root] for kind, other in limbs
        )
        if family and (long or not taken or tree.parents[root] < 0 or named >= set(family[1:3])):
            limbs.append((family, chain))
        elif long and chain:
            unnamed.append(chain)
    if unnamed:
        # Legs reach the floor. Where all limbs do, those nearer the root are the hind ones.
        floor = min(tree.positions[chain[-1]] @ up for chain in [*unnamed, *(chain for _, chain in limbs)])
        standing = [chain for chain in unnamed if tree.positions[chain[-1]] @ up <= floor + ON_FLOOR * extent]
        depths = {chain[0]: len(list(tree.lineage(chain[0]))) for chain in standing}
        depths |= {twin: depth for root, depth in depths.items() if (twin := twins[root]) is not None}
        hind = min(depths.values(), default=0)
        limbs += [(LEG if depths.get(chain[0]) == hind else ARM, chain) for chain in unnamed]
    return limbs


def _limb_parts(tree: Tree, family: tuple[Part, ...], chain: list[int]) -> dict[int, Part]:
    named = [tree.named_parts[bone] for bone in chain]
    base, upper, lower, end = family[:4]
    lengths = [*(tree.distance(*pair) for pair in pairwise(chain)), tree.tip_length(chain[-1])]
    if upper in named and lower in named[named.index(upper) :]:
        start = named.index(upper)
        middle = named.index(lower, start)
        stop = named.index(end, middle) if end in named[middle:] else len(named) - named[::-1].index(lower)
    elif end in named[2:]:
        stop = named.index(end, 2)
        start, middle = stop - 2, stop - 1
    elif len(chain) > 1 and end not in named:
        # The upper and the lower limb are the two long bones in a row.
        start = int(np.argmax([first * second for first, second in pairwise(lengths)]))
        middle, stop = start + 1, start + 2
    else:
        return {bone: part or upper for bone, part in zip(chain, named, strict=True)}
    parts = [*[base] * start, *[upper] * (middle - start), *[lower] * (stop - middle), *family[3:]]
    return dict(zip(chain, parts, strict=False))


def _loose_feet(tree: Tree, limbs: list[Limb], found: dict[int, Part]) -> list[int]:
    """Where a leg ends at the calf, its foot hangs from the root, so that it can be planted."""
    footless = {
        tree.named_sides[chain[0]]
        for family, chain in limbs
        if family is LEG and "foot" not in map(found.get, chain)
    }
    return [
        bone
        for bone in tree.order
        if tree.named_parts[bone] == "foot"
        and tree.named_sides[bone] in footless
        and not any(found.get(above) in LEG[1:] for above in tree.lineage(bone))
    ]


def _trunk_parts(
    tree: Tree, limbs: list[Limb], sided: list[bool], up: Floats, extent: float
) -> dict[int, Part]:
    central = [bone for bone in tree.order if not sided[bone] and not tree.detail[bone]]

    def attachments(family: tuple[Part, ...]) -> list[int]:
        lines = (tree.lineage(chain[0]) for kind, chain in limbs if kind is family)
        return [bone for line in lines if (bone := next((b for b in line if not sided[b]), -1)) >= 0]

    hips, shoulders = attachments(LEG), attachments(ARM)
    heads = [bone for bone in central if tree.named_parts[bone] == "head"]
    # A control that steers the head has its name too, but hangs from no neck.
    on_neck = (bone for bone in heads if tree.named_parts[tree.parents[bone]] == "neck")
    head = next(on_neck, heads[0] if heads else None)
    if head is None and (shoulders or hips):
        head = _unnamed_head(tree, (shoulders or hips)[0], hips, sided, up)
    named = [bone for bone in central if tree.named_parts[bone] in TRUNK and tree.limbs_from(bone)]
    lines = [
        list(tree.lineage(bone)) for bone in {*hips, *shoulders, *named, *([] if head is None else [head])}
    ]
    shared = set.intersection(*map(set, lines)) if lines else set()
    fork = next((bone for bone in lines[0] if bone in shared), None) if lines else None
    on_lines = {bone for line in lines for bone in line}
    floor = min((tree.positions[chain[-1]] @ up for family, chain in limbs if family is LEG), default=-np.inf)
    above_head = set() if head is None else set(tree.lineage(head))
    found: dict[int, Part] = {}
    for bone in central:
        part, parent = tree.named_parts[bone], tree.parents[bone]
        if bone == head:
            found[bone] = "head"
        elif part == "tail" or (part in TRUNK and not limbs and not tree.children[parent][1:]):
            found[bone] = part or "tail"
        elif bone not in on_lines or tree.helper[bone]:
            continue
        elif part in (*TRUNK, "neck"):
            found[bone] = part or "spine"
        elif bone in shared and (bone != fork or tree.positions[bone] @ up <= floor + ON_FLOOR * extent):
            continue
        elif bone in above_head and set(tree.lineage(parent)) & set(shoulders) and bone not in shoulders:
            found[bone] = "neck"
        else:
            found[bone] = "pelvis" if bone in hips else "chest" if bone in shoulders else "spine"
    for bone in central:
        long = tree.reach[bone] >= SHORTEST_LIMB * extent and len(tree.chain(bone)) > 1
        if long and bone not in on_lines and bone not in found and found.get(tree.parents[bone]) == "pelvis":
            found |= dict.fromkeys(tree.chain(bone), "tail")
    return found


def _unnamed_head(tree: Tree, start: int, hips: list[int], sided: list[bool], up: Floats) -> int | None:
    """Along the highest chain that leaves the shoulders: where a face branches off, or else near its end.

    The neck may leave the back before the shoulders do, but what leaves the hips is a tail.
    """
    back = list(tree.lineage(start))
    necks: list[int] = []
    for fork in [start, *takewhile(lambda bone: bone not in hips, back[1:] if start not in hips else [])]:
        branches = (bone for bone in tree.limbs_from(fork) if not sided[bone] and bone not in back)
        necks = necks or [bone for bone in branches if tree.named_parts[bone] != "tail"]
    if not necks:
        return None
    chain = max(map(tree.chain, necks), key=lambda line: float(tree.positions[line[-1]] @ up))
    chain = [bone for bone in chain if not sided[bone]]
    ends_in_marker = len(chain) > 2 and chain[-1] not in tree.tips and tree.named_parts[chain[-1]] is None
    return next((bone for bone in chain if len(tree.children[bone]) > 2), chain[-1 - ends_in_marker])


def _forward(tree: Tree, parts: dict[int, Part], up: Floats, extent: float) -> Floats | None:
    """By its build: a beast carries its head in front, and toes point forward."""
    head, trunk = ([bone for bone in parts if parts[bone] in kinds] for kinds in (("head",), TRUNK))
    if head and trunk:
        ahead: Floats = tree.positions[head[0]] - tree.positions[trunk].mean(axis=0)
        if np.linalg.norm(np.cross(up, ahead)) > _HEAD_AHEAD * extent:
            return ahead
    toes = [bone for bone, part in parts.items() if part == "toe"]
    steps = tree.positions[toes] - tree.positions[[tree.parents[toe] for toe in toes]]
    return steps.sum(axis=0) if toes else None


def _sides(tree: Tree, twins: list[int | None], leftward: Floats) -> tuple[Side | None, ...]:
    sides = list(tree.named_sides)
    for bone in tree.order:
        parent, twin = tree.parents[bone], twins[bone]
        sides[bone] = sides[bone] or (sides[parent] if parent >= 0 else None)
        if sides[bone] is None and twin is not None:
            apart = tree.positions[tree.chain(bone)].mean(axis=0) - tree.positions[tree.chain(twin)].mean(
                axis=0
            )
            sides[bone], sides[twin] = ("left", "right") if apart @ leftward > 0 else ("right", "left")
    return tuple(sides)


def _size(tree: Tree, parts: dict[int, Part], holders: list[int]) -> float:
    """The way along the bones from a foot to the head or, without them, the longest way there is."""

    def ways_up(bone: int) -> dict[int, float]:
        ways = {bone: 0.0}
        while (holder := holders[bone]) >= 0:
            ways[holder], bone = ways[bone] + tree.distance(bone, holder), holder
        return ways

    first = {part: bone for bone, part in reversed(parts.items())}
    if "head" in first and "foot" in first:
        down, up = ways_up(first["head"]), ways_up(first["foot"])
        if joined := [down[bone] + up[bone] for bone in down if bone in up]:
            return min(joined) * _HEAD_ALLOWANCE
    longest = 0.0
    for bone in parts:
        ways = sorted(tree.distance(bone, child) + tree.reach[child] for child in tree.limbs_from(bone))
        longest = max(longest, tree.reach[bone], sum(ways[-2:]))
    return longest
