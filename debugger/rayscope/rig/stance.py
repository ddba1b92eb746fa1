"""Which way a skeleton stands and faces, judged from its reference pose."""

from typing import get_args

import numpy as np

from rayscope.geometry.transforms import Floats, normalised, perpendiculars
from rayscope.rig.names import part_of, side_of
from rayscope.rig.skeleton import Axis, Skeleton, axis_vector

_AXES: tuple[Axis, ...] = get_args(Axis)
PLAINLY_ALONG = 0.93
"""The cosine within which feet to head lies along an axis. An animal on all fours is outside it."""


def _mean_position(skeleton: Skeleton, chosen: list[bool]) -> Floats | None:
    positions = skeleton.in_world(skeleton.rest)[: len(chosen), :3, 3]
    return positions[chosen].mean(axis=0) if any(chosen) else None


def standing_axis(skeleton: Skeleton) -> Axis:
    """The format's up axis, unless the body plainly stands along another."""
    parts = [part_of(name) for name in skeleton.bones]
    top = _mean_position(skeleton, [part in ("head", "neck") for part in parts])
    bottom = _mean_position(skeleton, [part in ("foot", "toe", "calf") for part in parts])
    if top is None or bottom is None or "tail" in parts:
        return skeleton.up
    rise = normalised(top - bottom)
    return next((axis for axis in _AXES if rise @ axis_vector(axis) > PLAINLY_ALONG), skeleton.up)


def facing(skeleton: Skeleton, up: Floats) -> Floats:
    """The level axis that the body faces most nearly: found from where its left and right are."""
    sides = [side_of(name) if part_of(name) else None for name in skeleton.bones]
    left = _mean_position(skeleton, [side == "left" for side in sides])
    right = _mean_position(skeleton, [side == "right" for side in sides])
    forward = np.zeros(3) if left is None or right is None else np.cross(left - right, up)
    if not forward.any():
        return np.array([0.0, 0, 1]) if up[1] else perpendiculars(up, (0, -1, 0))[0] * up.sum()
    axis = int(np.abs(forward).argmax())
    return normalised(np.eye(3)[axis] * forward[axis] * (-1 if skeleton.left_handed else 1))
