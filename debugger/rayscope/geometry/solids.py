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
_CULL_MARGIN = 1e-5
"""Of the squared radius round all the solids: well above the rounding of a cull in float32."""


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

    @cached_property
    def enclosure(self) -> tuple[Floats, float]:
        """The centre and radius of a sphere round them all."""
        if not len(self):
            return np.zeros(3), 0.0
        reach = self.radii[:, None]
        centre = ((self.centres - reach).min(axis=0) + (self.centres + reach).max(axis=0)) / 2
        return centre, float((np.linalg.norm(self.centres - centre, axis=1) + self.radii).max())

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

    def meetings(
        self, origins: Floats, directions: Floats, lengths: Floats
    ) -> tuple[Indices, Indices, Floats, Floats]:
        """The hits among `spans`, as (k,) arrays of the solid's row, the ray, the entry and the exit.

        It tests only the pairs that a bounding sphere lets through, so it suits many rays.
        """
        starts, headings = np.ascontiguousarray(origins.T), np.ascontiguousarray(directions.T)
        candidates, near_enough = self._culled(starts, headings)
        found = [(candidates[:0], candidates[:0], lengths[:0], lengths[:0])]
        for shape, rows, size in self.batches:
            passed = near_enough[rows]
            counts = np.array([np.count_nonzero(each) for each in passed])
            rays = candidates[
                np.flatnonzero(passed) - np.repeat(np.arange(len(rows)) * len(candidates), counts)
            ]
            start, heading = starts.take(rays, axis=1), headings.take(rays, axis=1)
            for row, count, end in zip(rows.tolist(), counts.tolist(), counts.cumsum().tolist(), strict=True):
                if count:
                    own, turn_in = slice(end - count, end), self.axes[row].T
                    start[:, own] = turn_in @ (start[:, own] - self.centres[row, :, None])
                    heading[:, own] = turn_in @ heading[:, own]
            near, far = SPAN[shape](start, heading, np.repeat(size[..., 0], counts, axis=1))
            entry, leave = np.maximum(near, 0.0), np.minimum(far, lengths[rays])
            hit = np.flatnonzero(entry <= leave)
            found.append((np.repeat(rows, counts)[hit], rays[hit], entry[hit], leave[hit]))
        hit_rows, hit_rays, entries, exits = map(np.concatenate, zip(*found, strict=True))
        return hit_rows, hit_rays, entries, exits

    def _culled(self, starts: Floats, headings: Floats) -> tuple[Indices, NDArray[np.bool_]]:
        """(3, m) lines → the c that meet the enclosure, and (n, c) which bounding spheres they may meet."""
        middle, reach = self.enclosure
        unit = 1 / (reach or 1.0)
        # Measured from each line's nearest point to the middle, all numbers are small enough for float32.
        nearest = (starts - middle[:, None]) * unit
        nearest -= np.einsum("im,im->m", nearest, headings) * headings
        off_squared = np.einsum("im,im->m", nearest, nearest)
        candidates = np.flatnonzero(off_squared <= 1 + _CULL_MARGIN)
        lines = np.vstack([nearest, off_squared, headings], dtype=np.float32).take(candidates, axis=1)
        centres = (self.centres - middle) * unit
        # |c − p|² − (c·d)² ≤ r², with the terms that depend on the line on the left.
        left = np.column_stack([-2 * centres, np.ones(len(self))]).astype(np.float32) @ lines[:4]
        along = centres.astype(np.float32) @ lines[4:]
        left -= np.square(along, out=along)
        right = (self.radii * unit) ** 2 - np.sum(centres**2, axis=1) + _CULL_MARGIN
        return candidates, left <= right.astype(np.float32)[:, None]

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
