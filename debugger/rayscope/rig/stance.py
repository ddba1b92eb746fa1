"""Which way a skeleton stands and faces, judged from its reference pose."""

from dataclasses import replace
from functools import lru_cache
from typing import get_args

import numpy as np

from rayscope.geometry.transforms import Floats, floats, normalised, perpendiculars
from rayscope.rig.names import part_of, side_of
from rayscope.rig.skeleton import Axis, Skeleton, axis_vector

_AXES: tuple[Axis, ...] = get_args(Axis)
PLAINLY_ALONG = 0.93
"""The cosine within which feet to head lies along an axis. An animal on all fours is outside it."""


def _mean_position(skeleton: Skeleton, chosen: list[bool]) -> Floats | None:
    positions = skeleton.in_world(skeleton.rest)[: len(chosen), :3, 3]
    return positions[chosen].mean(axis=0) if any(chosen) else None


@lru_cache(maxsize=8)
def standing_axis(skeleton: Skeleton) -> Axis:
    """The format's up axis, unless the body plainly stands along another."""
    parts = [part_of(name) for name in skeleton.bones]
    top = _mean_position(skeleton, [part in ("head", "neck") for part in parts])
    bottom = _mean_position(skeleton, [part in ("foot", "toe", "calf") for part in parts])
    if top is None or bottom is None or "tail" in parts:
        return skeleton.up
    legs = _mean_position(skeleton, [part in ("thigh", "calf") for part in parts])
    feet = _mean_position(skeleton, [part == "foot" for part in parts])
    if (
        legs is not None
        and feet is not None
        and normalised(legs - feet) @ axis_vector(skeleton.up) > PLAINLY_ALONG
    ):
        # It stands on its legs, however low it holds its head.
        return skeleton.up
    rise = normalised(top - bottom)
    return next((axis for axis in _AXES if rise @ axis_vector(axis) > PLAINLY_ALONG), skeleton.up)


def facing(skeleton: Skeleton, up: Floats) -> Floats | None:
    """The level axis that the body faces most nearly, if its bones' names tell left from right."""
    sides = [side_of(name) if part_of(name) else None for name in skeleton.bones]
    left = _mean_position(skeleton, [side == "left" for side in sides])
    right = _mean_position(skeleton, [side == "right" for side in sides])
    forward = np.zeros(3) if left is None or right is None else np.cross(left - right, up)
    axis = int(np.abs(forward).argmax())
    sign = np.sign(forward[axis]) * (-1 if skeleton.left_handed else 1)
    return floats(np.eye(3)[axis] * sign + 0.0) if sign else None


def usual_facing(up: Floats, front: Axis | None = None) -> Floats:
    """For a body that does not tell: its game's `front` if that is level, or else Z where Y is up, or X."""
    if front and not axis_vector(front) @ up:
        return axis_vector(front)
    return np.array([0.0, 0, 1]) if up[1] else perpendiculars(up, (0, -1, 0))[0] * up.sum()


@lru_cache(maxsize=8)
def neutral(skeleton: Skeleton) -> Skeleton:
    """Standing in its bind pose. A file's reference pose may be any, such as the middle of a jump."""
    return skeleton if skeleton.bind is None else replace(skeleton, rest=skeleton.bind, bind=None)
