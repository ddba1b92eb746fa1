"""What every shape can do, in its own space: centred on the origin, with its axis along X.

Points, directions and sizes are (x, y, z) triples of separate arrays, so each method broadcasts over
zones, over rays or over both. A size is three half measures, which each shape defines.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar, NamedTuple

import numpy as np

from rayscope.geometry.transforms import Floats
from rayscope.values import Vec3

Triple = tuple[Floats, Floats, Floats] | Floats
Span = tuple[Floats, Floats]
"""The (near, far) at which an endless line with a unit direction enters and leaves a solid.

From a start inside, near is negative. For a miss, near ≤ far is false: one is NaN, or they are the wrong
way round. For a touch they are equal, but for rounding.
"""


class Outline(NamedTuple):
    """What shows of a shape within its silhouette."""

    faces: Sequence[Floats] = ()
    """The (n, 3) corners of each flat face that is turned to the viewer."""
    seams: Sequence[Floats] = ()
    """(n, 3) lines on its curved surface."""


class Shape(ABC):
    name: ClassVar[str]
    dimensions: ClassVar[tuple[str, ...]]
    """Which of a zone's `radius`, `height` and `size` measure it."""

    @property
    def is_round(self) -> bool:
        """It is the same all round its X, and the second and third parts of its size are its radius."""
        return "radius" in self.dimensions

    def size(self, radius: float, height: float, half_edges: Vec3) -> Vec3:
        return (
            (height if "height" in self.dimensions else 0.0, radius, radius) if self.is_round else half_edges
        )

    def half_extents(self, size: Vec3) -> Vec3:
        """How far it reaches along its own axes."""
        return size

    def size_within(self, half_extents: Vec3) -> Vec3:
        """The size at which it reaches about this far."""
        length, width, depth = half_extents
        return self.size((width + depth) / 2, length, half_extents)

    @abstractmethod
    def span(self, origin: Triple, direction: Triple, size: Triple) -> Span: ...

    @abstractmethod
    def closest(self, point: Triple, size: Triple) -> Triple:
        """Its point that is closest to a given one, which is that one itself when it is inside."""

    @abstractmethod
    def farthest(self, direction: Triple, size: Triple) -> Triple:
        """Its point that lies farthest along a unit direction."""

    @abstractmethod
    def bounding_radius(self, size: Triple) -> Floats: ...

    @abstractmethod
    def outline(self, size: Floats, sight: Floats) -> Outline:
        """For one who looks along `sight`."""


def arc(x: float, radius: float, angles: Floats) -> Floats:
    """(n, 3) points round the X axis, at these angles from Y."""
    return np.column_stack([np.full(len(angles), x), radius * np.cos(angles), radius * np.sin(angles)])


def near_half(sight: Floats) -> Floats:
    """The angles of the half of a circle round X that is turned to the viewer."""
    return math.atan2(-sight[2], -sight[1]) + np.linspace(-math.pi / 2, math.pi / 2, 17)


def shrink(distance: Floats, radius: Floats) -> Floats:
    """What brings a point at this distance within the radius."""
    return radius / np.maximum(distance, np.maximum(radius, np.finfo(float).tiny))
