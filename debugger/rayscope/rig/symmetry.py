"""How a bone's own space maps to its twin's. Rigs differ in which axes they flip."""

import math
from itertools import permutations, product

import numpy as np

from rayscope.geometry.transforms import Floats, normalised, rotation_between
from rayscope.rig.anatomy import Anatomy

SYMMETRIC = 0.01
"""Of the body's size: how far from mirror images the joints of twin limbs may be, to count as such."""
SQUARE = math.radians(3)
"""A map within this of a plain swap of axes is that swap."""
ALONG_BONE = math.radians(15)
"""How far a swap of axes may turn a bone from its twin and still be the rig's convention."""

SWAPS: Floats = np.array(
    [
        np.eye(3)[list(order)] * signs
        for order in permutations(range(3))
        for signs in product((1, -1), repeat=3)
    ]
)
"""(48, 3, 3): every way to reorder and flip axes."""


def nearest_swap(axes: Floats, among: Floats = SWAPS) -> Floats:
    """Of those that mirror if these axes do, and not otherwise."""
    swaps = among[np.linalg.det(among) * np.linalg.det(axes) > 0]
    return np.asarray(swaps[np.einsum("sij,ij->s", swaps, axes).argmax()])


def twin_map(body: Anatomy, bone: int) -> Floats:
    """(3, 3): a vector in the bone's space → its mirror image, in the space of the bone's twin."""
    pairs = [(each, twin) for each in body.tree.lineage(bone) if (twin := body.twins[each]) is not None][::-1]
    positions = body.tree.positions
    # Where a limb leaves the trunk, it is mirrored whatever the limb's own pose.
    apart = [pair for pair in pairs if body.tree.distance(*pair) > SYMMETRIC * body.size] or pairs
    first, second = positions[list(apart[0])]
    normal = normalised(first - second if (first != second).any() else (1, 0, 0))
    reflection = np.eye(3) - 2 * np.outer(normal, normal)
    limb = [(each, twin) for each in body.tree.chain(pairs[0][0]) if (twin := body.twins[each]) is not None]
    joints = (
        positions[np.array([*pairs, *(pair for pair in limb if body.parts[pair[0]])])] - (first + second) / 2
    )
    symmetric = bool(np.abs(joints[:, 0] @ reflection - joints[:, 1]).max() <= SYMMETRIC * body.size)
    found = _pair_map(body, *pairs[0], reflection, symmetric, None)
    for pair in pairs[1:]:
        found = _pair_map(body, *pair, reflection, symmetric, found)
    return found


def _pair_map(
    body: Anatomy, bone: int, twin: int, reflection: Floats, symmetric: bool, parents: Floats | None
) -> Floats:
    tree = body.tree
    ends = [
        (tree.positions[child], tree.positions[other])
        for child in sorted(
            tree.children[bone], key=lambda each: (not body.parts[each], -tree.distance(bone, each))
        )
        if (other := body.twins[child]) is not None and tree.distance(bone, child) > SYMMETRIC * body.size
    ]
    if bone in tree.tips and twin in tree.tips and tree.tip_length(bone):
        ends.append((tree.tips[bone], tree.tips[twin]))
    posed: Floats = tree.rotations[twin].T @ reflection @ tree.rotations[bone]
    swaps = SWAPS[np.linalg.det(SWAPS) * np.linalg.det(posed) > 0]
    if ends:
        # The way to the next joint, in the bone's own space, is the same in every pose.
        own = normalised((ends[0][0] - tree.positions[bone]) @ tree.rotations[bone])
        twins = normalised((ends[0][1] - tree.positions[twin]) @ tree.rotations[twin])
        swaps = swaps[swaps @ own @ twins > math.cos(ALONG_BONE)]
        if not symmetric:
            posed = rotation_between(posed @ own, twins) @ posed
    if not len(swaps):
        return posed
    # The trace of one rotation against another is 1 + 2 cos of the angle between them.
    cosines = (np.einsum("sij,ij->s", swaps, posed) - 1) / 2
    if symmetric:
        return np.asarray(swaps[cosines.argmax()]) if cosines.max() > math.cos(SQUARE) else posed
    # The pose hides the twist about the bone, so the parent's convention goes on unless it is far off.
    if parents is not None:
        cosines += np.all(swaps == parents, axis=(1, 2))
    return np.asarray(swaps[cosines.argmax()])
