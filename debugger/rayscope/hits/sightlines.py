"""Many rays, each against the same solids in a pose of its own."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from rayscope.geometry.ray import Ray
from rayscope.geometry.shapes.shape import Shape
from rayscope.geometry.shapes.spans import TOUCH
from rayscope.geometry.solids import Solids
from rayscope.geometry.transforms import Floats, Indices, floats
from rayscope.hits.crossings import Crossings

_SEARCH_PRECISION = 1e-7
"""Of a solid's size: how nearly the closest approach is placed along a ray."""
_SEARCH_POINTS = 1 << 12
"""Up to this many points cost hardly more than one, so few rays take fewer and wider steps."""


@dataclass(frozen=True, eq=False)
class Sightlines:
    """m rays in the spaces of n solids. The methods take any solids that lie in those places."""

    centres: Floats
    """(n, m, 3) in the world."""
    axes: Floats
    """(n, m, 3, 3)"""
    starts: Floats
    headings: Floats
    """Both (3, n, m)."""
    lengths: Floats
    """(m,)"""

    @classmethod
    def of(cls, posed: Sequence[Solids], poses: Indices, rays: Sequence[Ray]) -> Self:
        """`poses` gives each ray's place in `posed`."""
        centres = np.array([each.centres for each in posed])[poses].swapaxes(0, 1)
        axes = np.array([each.axes for each in posed])[poses].swapaxes(0, 1)
        origins, directions = floats([ray.origin for ray in rays]), floats([ray.direction for ray in rays])
        starts = np.einsum("nmw,nmwl->lnm", origins - centres, axes, order="C")
        headings = np.einsum("mw,nmwl->lnm", directions, axes, order="C")
        return cls(centres, axes, starts, headings, floats([ray.length for ray in rays]))

    def crossings(self, solids: Solids) -> Crossings:
        near, far = np.empty((2, *self.starts.shape[1:]))
        for shape, rows, size in solids.batches:
            near[rows], far[rows] = shape.span(self.starts[:, rows], self.headings[:, rows], size)
        entries, exits = np.maximum(near, 0.0), np.minimum(far, self.lengths)
        hit = entries <= exits + TOUCH * solids.sizes[:, 2:]
        rows, rays = np.nonzero(hit)
        return Crossings(len(self.lengths), rows, rays, entries[hit], np.maximum(entries, exits)[hit])

    @cached_property
    def feet(self) -> Floats:
        """(n, m): how far along each ray its nearest point to each centre is, ends included."""
        return floats(np.clip(-(self.starts * self.headings).sum(axis=0), 0.0, self.lengths))

    @property
    def distances_squared(self) -> Floats:
        """(n, m) from those points to the centres."""
        return floats(((self.starts + self.headings * self.feet) ** 2).sum(axis=0))

    def approach(self, solids: Solids) -> tuple[Floats, Floats]:
        """Where each ray passes closest to each solid: (n, m) along the ray, and (n, m, 3) on the solid."""
        along, closest = np.empty(self.feet.shape), np.empty(self.starts.shape)
        for shape, rows, size in solids.batches:
            reach, start, heading = solids.radii[rows, None], self.starts[:, rows], self.headings[:, rows]
            ends = np.clip([self.feet[rows] - reach, self.feet[rows] + reach], 0.0, self.lengths)
            along[rows] = _nearest_along(shape, size, start, heading, *ends)
            closest[:, rows] = shape.closest(start + heading * along[rows], size)
        return along, np.einsum("lnm,nmwl->nmw", closest, self.axes) + self.centres


def _nearest_along(
    shape: Shape, size: Floats, start: Floats, heading: Floats, low: Floats, high: Floats
) -> Floats:
    """The distance to a convex solid is convex along a line, so its slope changes sign once."""
    parts = min(max(_SEARCH_POINTS // low.size, 2), 64)
    steps, width = np.arange(1, parts)[:, None, None], high - low
    for _ in range(math.ceil(math.log(_SEARCH_PRECISION, 1 / parts))):
        width = width / parts
        along = low + steps * width
        point = [start[axis] + heading[axis] * along for axis in range(3)]
        closest = shape.closest((point[0], point[1], point[2]), size)
        slope = sum((point[axis] - closest[axis]) * heading[axis] for axis in range(3))
        low = low + width * np.count_nonzero(slope < 0, axis=0)
    return low + width / 2
