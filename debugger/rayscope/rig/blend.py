"""A clip that mixes a row or a grid of animations by one or two parameters, as an aim or a walk does."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from rayscope.errors import InputError
from rayscope.geometry.transforms import Floats, matrix_quaternion, slerp
from rayscope.rig.clip import Clip
from rayscope.rig.keyframes import Frame, frame_matrices

Grid = tuple[tuple[Clip, ...], ...]
"""Rows of clips with the same nodes. The first parameter runs along a row, and the second down them."""


class Parameter(NamedTuple):
    name: str
    start: float
    end: float

    def clamped(self, value: float) -> float:
        return min(max(value, min(self.start, self.end)), max(self.start, self.end))

    def share(self, value: float) -> float:
        return (value - self.start) / (self.end - self.start or 1.0)


@dataclass(frozen=True, eq=False, kw_only=True)
class Blend(Clip):
    grid: Grid
    parameters: tuple[Parameter, ...]
    values: tuple[float, ...]


def blend(name: str, grid: Grid, parameters: Sequence[Parameter]) -> Blend:
    """With every parameter at 0, or as near as its range allows. It lasts as long as its first clip."""
    first = grid[0][0]
    if any(clip.nodes != first.nodes for row in grid for clip in row):
        raise InputError(f'the animations that "{name}" blends have different bones')
    unmixed = Blend(
        name, first.rate, first.duration, first.nodes, first.sample, first.source,
        grid=grid, parameters=tuple(parameters), values=(),
    )  # fmt: skip
    return _mixed(unmixed, tuple(each.clamped(0.0) for each in parameters))


def blended(clip: Clip, values: Sequence[float] | None) -> Clip:
    """The clip with its first parameters at these values. One that is no blend has none to set."""
    if not isinstance(clip, Blend) or not values:
        return clip
    wanted = (*values, *clip.values[len(values) :])
    clamped = tuple(each.clamped(value) for each, value in zip(clip.parameters, wanted, strict=False))
    return clip if clamped == clip.values else _mixed(clip, clamped)


def blend_values(clip: Clip | None) -> tuple[float, ...] | None:
    return clip.values if isinstance(clip, Blend) else None


@lru_cache(maxsize=64)
def _mixed(clip: Blend, values: tuple[float, ...]) -> Blend:
    """Kept, since clips are told apart by identity."""
    across, down, *_ = (*map(Parameter.share, clip.parameters, values), 0.0)
    return replace(clip, values=values, sample=partial(_sample, clip.grid, across, down, clip.duration))


def _sample(grid: Grid, across: float, down: float, duration: float, time: float) -> Floats:
    def frame(clip: Clip) -> Frame:
        local = clip.sample(clip.duration * time / (duration or 1.0))
        return local[:, :3, 3], matrix_quaternion(local[:, :3, :3])

    rows, row_share = _neighbours(len(grid), down)
    columns, column_share = _neighbours(len(grid[0]), across)
    in_rows = [_between([frame(clip) for clip in row[columns]], column_share) for row in grid[rows]]
    return frame_matrices(_between(in_rows, row_share))


def _neighbours(count: int, share: float) -> tuple[slice, float]:
    """The one or two of `count` evenly spread items that lie round a share of the way, and where between."""
    place, rest = divmod(share * (count - 1), 1)
    return slice(int(place), int(place) + 1 + bool(rest)), rest


def _between(frames: list[Frame], share: float) -> Frame:
    (start, turn), (end, end_turn) = frames[0], frames[-1]
    return np.add(start, (end - start) * share), slerp(turn, end_turn, share)
