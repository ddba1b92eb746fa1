"""Shapes placed in the world, tested in batches of one shape each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rayscope.geometry.shapes.shape import Shape, Span
from rayscope.geometry.shapes.spans import TOUCH
from rayscope.geometry.transforms import Floats, Indices, floats

_IN_CACHE = 1 << 14
"""Rays in one call of a kernel, so that its arrays stay in the processor's cache."""
_FEW_PAIRS = 1 << 12
"""Solids × rays, up to which a cull costs more than it saves."""
_ONE_THREAD = 1 << 18
"""Multiplications in a matrix product. BLAS gives a larger one to threads, which stall on a busy machine."""
_FLOAT32_REACH = 64
"""In radii round all the solids: the coordinates that float32 holds well enough for a cull."""
_CULL_MARGIN = 2e-4
"""Of the squared radius round all the solids: well above the rounding of a cull in float32."""


@dataclass(frozen=True, eq=False)
class Solids:
    shapes: tuple[Shape, ...]
    centres: Floats
    """(n, 3)"""
    axes: Floats
    """(n, 3, 3): each solid's own X, Y and Z as columns."""
    sizes: Floats
    """(n, 3), as each shape defines them."""

    def __len__(self) -> int:
        return len(self.shapes)

    @classmethod
    def of(cls, shape: Shape, centres: ArrayLike, axes: Floats, sizes: ArrayLike) -> Self:
        """Any number of one shape, all turned alike."""
        places = floats(centres).reshape(-1, 3)
        turns = np.tile(axes, (len(places), 1, 1))
        return cls((shape,) * len(places), places, turns, floats(sizes).reshape(-1, 3))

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
        shapes = np.array(self.shapes, object)
        rows = {shape: np.flatnonzero(shapes == shape) for shape in dict.fromkeys(self.shapes)}
        return [(shape, picked, self.sizes[picked].T[..., None]) for shape, picked in rows.items()]

    @cached_property
    def radii(self) -> Floats:
        """(n,) of the bounding spheres."""
        radii = np.empty(len(self))
        for shape, rows, size in self.batches:
            radii[rows] = shape.bounding_radius(size)[:, 0]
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
            near[rows], far[rows] = shape.span(local_origins, self._turned_in(rows, directions), size)
        entries, exits = np.maximum(near, 0.0), np.minimum(far, length)
        entries[~(entries <= exits + TOUCH * self.sizes[:, 2:])] = np.nan
        return entries, np.maximum(entries, exits)

    def meetings(
        self, origins: Floats, directions: Floats, lengths: Floats
    ) -> tuple[Indices, Indices, Floats, Floats]:
        """The hits among `spans`, as (k,) arrays of the solid's row, the ray, the entry and the exit.

        Of many rays, it tests only the pairs that a bounding sphere lets through.
        """
        if len(self) * len(origins) <= _FEW_PAIRS:
            entries, exits = self.spans(origins, directions, lengths)
            hit_rows, hit_rays = np.nonzero(entries <= exits)
            return hit_rows, hit_rays, entries[hit_rows, hit_rays], exits[hit_rows, hit_rays]
        near_enough = self._culled(origins, directions)
        found = [(np.empty(0, np.intp), np.empty(0, np.intp), np.empty(0), np.empty(0))]
        for shape, rows, _ in self.batches:
            for group in _groups(rows.tolist(), near_enough):
                rays = np.concatenate([picked for _, picked in group])
                pair_rows = np.repeat([row for row, _ in group], [len(picked) for _, picked in group])
                starts, headings = origins.take(rays, axis=0).T, directions.take(rays, axis=0).T
                start, heading, size = np.empty((3, 3, len(rays)))
                own = slice(0)
                for row, picked in group:
                    own, turn_in = slice(own.stop, own.stop + len(picked)), self.axes[row].T
                    np.matmul(turn_in, starts[:, own], out=start[:, own])
                    np.matmul(turn_in, headings[:, own], out=heading[:, own])
                    start[:, own] -= (turn_in @ self.centres[row])[:, None]
                    size[:, own] = self.sizes[row, :, None]
                near, far = shape.span(start, heading, size)
                entry, leave = np.maximum(near, 0.0), np.minimum(far, lengths[rays])
                hit = np.flatnonzero(entry <= leave + TOUCH * size[2])
                found.append((pair_rows[hit], rays[hit], entry[hit], leave[hit]))
        hit_rows, hit_rays, entries, exits = map(np.concatenate, zip(*found, strict=True))
        return hit_rows, hit_rays, entries, np.maximum(entries, exits)

    def _culled(self, origins: Floats, directions: Floats) -> NDArray[np.bool_]:
        """(m, 3) lines → (n, m): which bounding spheres they may meet."""
        middle, reach = self.enclosure
        weights = self._cull_weights
        step = max(_ONE_THREAD // max(weights.size, 1), 1)
        near_enough = np.empty((len(self), len(origins)), bool)
        terms = np.ones((11, min(len(origins), _IN_CACHE)), np.float32)
        for first in range(0, len(origins), _IN_CACHE):
            part = slice(first, first + _IN_CACHE)
            near_zero = (
                max(origins[part].max(), -origins[part].min(), *np.abs(middle)) < _FLOAT32_REACH * reach
            )
            precision: type[np.floating[Any]] = np.float32 if near_zero else np.float64
            nearest, headings = (each[part].T.astype(precision, order="C") for each in (origins, directions))
            # From each line's nearest point to the middle, all that matters is small enough for float32.
            nearest -= middle.astype(precision)[:, None]
            nearest -= np.einsum("im,im->m", nearest, headings) * headings
            nearest *= 1 / (reach or 1.0)
            line, headings = terms[:, : nearest.shape[1]], headings.astype(np.float32, copy=False)
            line[:3] = nearest if near_zero else nearest.clip(-2, 2)
            np.einsum("im,im->m", line[:3], line[:3], out=line[3])
            np.square(headings, out=line[4:7])
            np.multiply(headings[0], headings[1:], out=line[7:9])
            np.multiply(headings[1], headings[2], out=line[9])
            for start in range(0, line.shape[1], step):
                block = slice(start, start + step)
                np.less_equal(weights @ line[:, block], 0, out=near_enough[:, part][:, block])
        return near_enough

    @cached_property
    def _cull_weights(self) -> NDArray[np.float32]:
        """(n, 11). A line through p along d meets a sphere at c where |c − p|² − (c·d)² − r² ≤ 0.

        Multiplied out, that is a weighted sum of p, p², the products of d's parts, and 1.
        """
        middle, reach = self.enclosure
        centres, radii = (self.centres - middle) / (reach or 1.0), self.radii / (reach or 1.0)
        x, y, z = centres.T
        constant = x * x + y * y + z * z - radii**2 - _CULL_MARGIN
        weights = [
            -2 * centres,
            np.ones(len(self)),
            -(centres**2),
            -2 * x * y,
            -2 * x * z,
            -2 * y * z,
            constant,
        ]
        return np.column_stack(weights).astype(np.float32)

    def closest(self, points: Floats) -> Floats:
        """(m, 3) or (n, m, 3) points → (n, m, 3): each solid's closest point to each."""
        relative = points - self.centres[:, None]
        closest = np.empty(relative.shape)
        for shape, rows, size in self.batches:
            local = shape.closest(self._turned_in(rows, relative[rows]), size)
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
                rows, np.array(shape.farthest(self._turned_in(rows, directions), size))
            )
        return points


def _groups(rows: list[int], chosen: NDArray[np.bool_]) -> Iterator[list[tuple[int, Indices]]]:
    """Each row with its chosen columns, gathered into groups that are worth one call of a kernel."""
    group, count = [], 0
    for row in rows:
        if len(columns := chosen[row].nonzero()[0]):
            group.append((row, columns))
            count += len(columns)
        if count >= _IN_CACHE:
            yield group
            group, count = [], 0
    if group:
        yield group
