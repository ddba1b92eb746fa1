"""The pose that a mesh was modelled in, found from its inverse binds."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from rayscope.geometry.transforms import Floats, Indices, floats
from rayscope.rig.skeleton import Skeleton
from rayscope.values import LARGEST

_SAME = 2e-3
"""Of a unit axis, and of the skeleton's size: files round their matrices."""
_SAME_SCALE = 0.01
_UPRIGHT = 1 + 2 * np.cos(np.radians(60))
"""The trace of the largest turn that is a bone's lean, and not another choice of axes."""
_WORST_CONDITION = 1e9


def with_bind_pose(skeleton: Skeleton, skins: Iterable[tuple[Indices, Floats]]) -> Skeleton:
    """Each skin is (joints,) nodes and their (joints, 4, 4) inverse binds. The largest has the last word."""
    rest = skeleton.in_world(skeleton.rest)
    world, known = rest.copy(), np.zeros(len(rest), dtype=bool)
    for joints, inverse_binds in sorted(skins, key=lambda skin: -len(skin[0])):
        sound = _invertible(inverse_binds) & _invertible(rest[joints])
        joints, inverse_binds = joints[sound], inverse_binds[sound]
        new = ~known[joints]
        if not new.any():
            continue
        binds, placements = np.linalg.inv(inverse_binds), world[joints] @ inverse_binds
        if not new.all():
            placement = placements[new.argmin()]
        elif _alike(placements[0] @ binds, rest[joints], rest):
            placement = placements[0]
        else:
            placement = _upright(placements, rest[len(skeleton.bones) :])
        world[joints[new]] = placement @ binds[new]
        known[joints] = True
    local = skeleton.rest.copy()
    local[known] = world[known]
    for nodes, parents in skeleton.levels:
        bound = known[nodes]
        world[nodes[~bound]] = world[parents[~bound]] @ local[nodes[~bound]]
        local[nodes[bound]] = np.linalg.pinv(world[parents[bound]]) @ world[nodes[bound]]
    if _alike(world, rest, rest) or not (np.abs([world, local]) <= LARGEST).all():
        return skeleton
    return replace(skeleton, bind=local)


def _invertible(matrices: Floats) -> NDArray[np.bool_]:
    sizes = np.linalg.svd(matrices[:, :3, :3], compute_uv=False)
    return np.asarray(sizes[:, 2] > np.maximum(sizes[:, 0] / _WORST_CONDITION, 1 / LARGEST))


def _alike(first: Floats, second: Floats, skeleton: Floats) -> bool:
    """Of (nodes, 4, 4) in the world, measured against the whole skeleton's."""
    error = np.abs(first - second)[:, :3]
    size = np.ptp(skeleton[:, :3, 3], axis=0).max()
    scales = np.abs(second[:, :3, :3]).max(axis=(1, 2), keepdims=True)
    return bool((error[..., :3] <= _SAME * scales).all() and error[..., 3].max() <= _SAME * size)


def _upright(placements: Floats, carriers: Floats) -> Floats:
    """Where the mesh stands in the skeleton's space.

    Each of the placements leaves one bone where the file has it, and even the most typical may be in
    mid-jump. Exporters model in the world's space or in a carrier's, so the nearest of those is better, if
    one has about the same axes and the same scale.
    """
    axes = placements[:, :3, :3]
    typical = placements[np.abs(axes - np.median(axes, axis=0)).sum(axis=(1, 2)).argmin()]
    spaces = np.concatenate([np.eye(4)[None], carriers])
    errors = np.linalg.pinv(typical) @ spaces
    turns = errors[:, :3, :3]
    fits = np.abs(np.linalg.svd(turns, compute_uv=False) - 1).max(axis=1) < _SAME_SCALE
    fits &= np.trace(turns, axis1=1, axis2=2) > _UPRIGHT
    distances = np.where(fits, np.linalg.norm(errors[:, :3, 3], axis=1), np.inf)
    return floats(spaces[distances.argmin()] if fits.any() else typical)
