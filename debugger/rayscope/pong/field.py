"""The field, and the fold that turns a straight line back into a bouncing path."""

import math
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from rayscope.errors import InputError
from rayscope.values import Vec2, require_not_negative, require_positive

Heights = TypeVar("Heights", float, NDArray[np.float64])

ON_WALL = 1e-12
"""Relative rounding within which a point counts as on a wall, and so not past it."""


def fold(y: Heights, low: float, high: float) -> Heights:
    """Where an unfolded height is shown between two walls. Python's `%` is floored, as this needs."""
    span = high - low
    within_pair = (y - low) % (2 * span)
    return high - abs(within_pair - span)


@dataclass(frozen=True)
class Field:
    width: float = 400.0
    height: float = 300.0
    radius: float = 0.0
    """The ball's. Its centre turns this far from each wall and paddle axis."""

    def __post_init__(self) -> None:
        require_positive("field", self.width, self.height)
        require_not_negative("radius", self.radius)
        if 2 * self.radius >= min(self.width, self.height):
            raise InputError(
                f"radius {self.radius:g} leaves no room in a {self.width:g}x{self.height:g} field"
            )

    @property
    def span(self) -> float:
        """The height of one tile: how far the centre travels from wall to wall."""
        return self.height - 2 * self.radius

    def fold(self, y: Heights) -> Heights:
        return fold(y, self.radius, self.height - self.radius)

    def inside(self, point: Vec2) -> Vec2:
        """The nearest place where the ball's centre can be."""
        x, y = point
        return (
            min(max(x, self.radius), self.width - self.radius),
            min(max(y, self.radius), self.height - self.radius),
        )

    def tile(self, y: float) -> int:
        return math.floor(self._in_tiles(y))

    def walls_between(self, y0: float, y1: float) -> range:
        """The walls strictly between two unfolded heights. Wall k lies at `radius + k * span`."""
        low, high = sorted((self._in_tiles(y0), self._in_tiles(y1)))
        return range(math.floor(low) + 1, math.ceil(high))

    def _in_tiles(self, y: float) -> float:
        tiles = (y - self.radius) / self.span
        whole = round(tiles)
        return whole if math.isclose(tiles, whole, rel_tol=ON_WALL, abs_tol=ON_WALL) else tiles
