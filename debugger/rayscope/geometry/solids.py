"""Shapes placed in the world, tested in batches of one shape each."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from rayscope.geometry.ray import Ray
from rayscope.geometry.shapes import CLOSEST, SPAN, Shape, Span, bounding_radius, farthest
from rayscope.geometry.transforms import Floats

Indices = NDArray[np.intp]

_SEARCH_POINTS = np.linspace(0, 1, 65)
_SEARCH_ROUNDS = 6
"""Each round keeps 2 of 64 steps, so the search ends within 1e-9 of the solid's size."""


@dataclass(frozen=True, eq=False)
class Solids:
    shapes: tuple[Shape, ...]
    centres: Floats
    """(n, 3)"""
    axes: Floats
    """(n, 3, 3): each solid's own X, Y and Z as columns."""
    sizes: Floats
    """(n, 3), as `shapes.py` defines them."""

    def __len__(self) -> int:
        return len(self.shapes)

    def take(self, rows: Sequence[int] | Indices) -> Self:
        picked = np.asarray(rows, dtype=np.intp)
        shapes = tuple(self.shapes[row] for row in picked)
        return type(self)(shapes, self.centres[picked], self.axes[picked], self.sizes[picked])

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(
            tuple(shape for part in parts for shape in part.shapes),
            np.concatenate([part.centres for part in parts]),
            np.concatenate([part.axes for part in parts]),
            np.concatenate([part.sizes for part in parts]),
        )

    @cached_property
    def batches(self) -> list[tuple[Shape, Indices, Floats]]:
        """For each shape present: its rows, and their sizes as (3, rows, 1)."""
        names = np.array(self.shapes)
        rows = {shape: np.flatnonzero(names == shape) for shape in dict.fromkeys(self.shapes)}
        return [(shape, picked, self.sizes[picked].T[..., None]) for shape, picked in rows.items()]

    @cached_property
    def radii(self) -> Floats:
        """(n,) of the bounding spheres."""
        radii = np.empty(len(self))
        for shape, rows, size in self.batches:
            radii[rows] = bounding_radius(shape, size)[:, 0]
        return radii

    def _turned_in(self, rows: Indices, vectors: Floats) -> Floats:
        """(m, 3) or (rows, m, 3) in the world → (3, rows, m) along each solid's axes."""
        return (vectors @ self.axes[rows]).transpose(2, 0, 1)

    def _placed(self, rows: Indices, local: Floats) -> Floats:
        """(3, rows, m) in each solid's space → (rows, m, 3) in the world."""
        return local.transpose(1, 2, 0) @ self.axes[rows].swapaxes(1, 2) + self.centres[rows, None]

    def spans(self, origins: Floats, directions: Floats, length: float | Floats = np.inf) -> Span:
        """Entry and exit, each (n, m), of (m, 3) rays with unit directions. A miss is NaN.

        Starting inside gives entry 0, and ending inside caps the exit.
        """
        near, far = np.empty((2, len(self), max(len(origins), len(directions))))
        for shape, rows, size in self.batches:
            local_origins = self._turned_in(rows, origins - self.centres[rows, None])
            near[rows], far[rows] = SPAN[shape](local_origins, self._turned_in(rows, directions), size)
        return within_ray(near, far, length)

    def closest(self, points: Floats) -> Floats:
        """(m, 3) or (n, m, 3) points → (n, m, 3): each solid's closest point to each."""
        relative = points - self.centres[:, None]
        closest = np.empty(relative.shape)
        for shape, rows, size in self.batches:
            local = CLOSEST[shape](self._turned_in(rows, relative[rows]), size)
            closest[rows] = self._placed(rows, np.array(local))
        return closest

    def distances(self, points: Floats) -> Floats:
        """(m, 3) or (n, m, 3) points → (n, m): how far outside each solid each is, and 0 inside."""
        distances: Floats = np.linalg.norm(self.closest(points) - points, axis=-1)
        return distances

    def farthest(self, directions: Floats) -> Floats:
        """(m, 3) unit directions → (n, m, 3): each solid's extreme point along each."""
        points = np.empty((len(self), len(directions), 3))
        for shape, rows, size in self.batches:
            points[rows] = self._placed(
                rows, np.array(farthest(shape, self._turned_in(rows, directions), size))
            )
        return points

    def approach(self, ray: Ray) -> tuple[Floats, Floats]:
        """Where the ray passes closest to each solid: (n, 3) points on the ray, and on the solid."""
        # The distance to a convex solid is convex along a line, so narrowing in on the least finds it.
        middle = ray.nearest(self.centres)
        low, high = np.maximum(middle - self.radii, 0.0), np.minimum(middle + self.radii, ray.length)
        for _ in range(_SEARCH_ROUNDS):
            step = (high - low) * _SEARCH_POINTS[1]
            tried = ray.at(low[:, None] + (high - low)[:, None] * _SEARCH_POINTS)
            middle = low + self.distances(tried).argmin(axis=1) * step
            low, high = np.maximum(middle - step, low), np.minimum(middle + step, high)
        on_ray = ray.at(middle)
        return on_ray, self.closest(on_ray[:, None])[:, 0]


def within_ray(near: Floats, far: Floats, length: float | Floats = np.inf) -> Span:
    """An endless line's spans, cut to the part from 0 to `length`."""
    entry, leave = np.maximum(near, 0.0), np.minimum(far, length)
    crossed = entry <= leave
    return np.where(crossed, entry, np.nan), np.where(crossed, leave, np.nan)
