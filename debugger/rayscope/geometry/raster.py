"""A z-buffer: which triangle is nearest at each pixel, and how deep.

Corners are snapped to a grid and only exactly rounded arithmetic follows, so every machine gives the same
pixels. Two triangles that share an edge leave no gap, and no pixel belongs to both.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from rayscope.geometry.transforms import Floats, Indices, floats

_GRID = 16
"""Corners snap to this part of a pixel."""
_FARTHEST = 1e15
"""Pixels. Corners are held within it, so that no product overflows."""
_TRIANGLE_BITS = 24
_DEPTH_STEPS = 1 << 37
_LEAST_RANGE = 1e-12
_EMPTY = np.iinfo(np.int64).max
_SPANS_AT_ONCE = 1 << 13
_PIXELS_AT_ONCE = 1 << 15
"""These bound the memory at any zoom, and keep the arrays in the processor's cache."""

_Keys = NDArray[np.int64]
"""The depth in whole steps, above the bits of the triangle's number: the least is the nearest."""


@dataclass(frozen=True, eq=False)
class Raster:
    """Each array is (height, width)."""

    _keys: _Keys
    _nearest: float
    _step: float

    @cached_property
    def covered(self) -> NDArray[np.bool_]:
        return np.less(self._keys, _EMPTY)

    @cached_property
    def triangles(self) -> Indices:
        """The nearest one's row in the faces, or -1."""
        found = np.full(self._keys.shape, -1)
        np.bitwise_and(self._keys, (1 << _TRIANGLE_BITS) - 1, out=found, where=self.covered)
        return found

    @cached_property
    def depth(self) -> Floats:
        """Infinite where there is no triangle."""
        # The triangle's bits add less than one step.
        found = np.full(self._keys.shape, np.inf)
        np.multiply(self._keys, self._step / (1 << _TRIANGLE_BITS), out=found, where=self.covered)
        found += self._nearest
        return found


def rasterise(points: Floats, faces: Indices, width: int, height: int) -> Raster:
    """`points` are (vertices, 3): x and y in pixels, and a depth that grows away from the viewer.

    The pixel in row r and column c is tested at its centre, (c + ½, r + ½). Triangles are two-sided.
    """
    keys = np.full(height * width, _EMPTY)
    x, y, depth = np.clip(np.nan_to_num(points.T), -_FARTHEST, _FARTHEST, order="C")
    # From here on, the pixels' centres lie at whole numbers.
    x, y = np.rint(x * _GRID) / _GRID - 0.5, np.rint(y * _GRID) / _GRID - 0.5
    nearest, farthest = (float(depth.min()), float(depth.max())) if len(depth) else (0.0, 0.0)
    step = max(farthest - nearest, _LEAST_RANGE) / _DEPTH_STEPS
    depth = (depth - nearest) / step

    corners = np.ascontiguousarray(faces.T)
    top, rows = _extent(y, corners, height)
    numbers = np.flatnonzero((rows > 0) & (_extent(x, corners, width)[1] > 0))
    for batch in _batches(rows[numbers], _SPANS_AT_ONCE):
        chosen = numbers[batch]
        downwards = _by_height(corners.take(chosen, axis=1), y)
        spans = _spans(x[downwards], y[downwards], depth[downwards], top[chosen], rows[chosen], chosen, width)
        _fill(keys, *spans)
    return Raster(keys.reshape(height, width), nearest, step)


def _extent(places: Floats, corners: Indices, size: int) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Along one axis, the first pixel of the image that each triangle reaches, and how many it does."""
    first, second, third = np.clip(np.ceil(places), 0, size).astype(np.int32).take(corners)
    least = np.minimum(np.minimum(first, second), third)
    return least, np.maximum(np.maximum(first, second), third) - least


def _batches(sizes: NDArray[np.integer], most: int) -> Iterator[slice]:
    """Runs of items whose sizes add up to about `most`."""
    ends = np.cumsum(sizes)
    cuts = np.searchsorted(ends, np.arange(most, ends[-1] if len(ends) else 0, most)).tolist()
    return (slice(start, stop) for start, stop in pairwise([0, *cuts, len(sizes)]) if stop > start)


def _by_height(corners: Indices, y: Floats) -> Indices:
    """(3, triangles) with the top corner first and the bottom one last."""
    a, b, c = corners
    a, b = np.where(y[a] > y[b], (b, a), (a, b))
    b, c = np.where(y[b] > y[c], (c, b), (b, c))
    a, b = np.where(y[a] > y[b], (b, a), (a, b))
    return np.array([a, b, c])


def _counting(firsts: NDArray[np.integer], counts: NDArray[np.integer]) -> Indices:
    """Runs that count up from each first, one after another."""
    runs = np.repeat(firsts - (np.cumsum(counts) - counts), counts).astype(np.intp, copy=False)
    runs += np.arange(len(runs))
    return runs


def _spans(
    x: Floats,
    y: Floats,
    depth: Floats,
    top: NDArray[np.int32],
    rows: NDArray[np.int32],
    numbers: Indices,
    width: int,
) -> tuple[Indices, Indices, _Keys, _Keys]:
    """For each row of each triangle: its first pixel, its length, the key there and its rise per pixel."""
    dx, dy, dz = x[1:] - x[0], y[1:] - y[0], depth[1:] - depth[0]
    area = dx[0] * dy[1] - dx[1] * dy[0]
    area[area == 0] = np.inf
    rise_x, rise_y = (dz[0] * dy[1] - dz[1] * dy[0]) / area, (dz[1] * dx[0] - dz[0] * dx[1]) / area

    row = _counting(top, rows)
    table = np.array([*x, *y, depth[0], rise_x, rise_y])
    x0, x1, x2, y0, y1, y2, depth0, rise_x, rise_y = np.repeat(table, rows, axis=1)
    level = row.astype(np.float64)
    upper = level < y1
    long = _crossing(x0, y0, x2, y2, level)
    end_x, end_y = floats(np.where(upper, x0, x2)), floats(np.where(upper, y0, y2))
    short = _crossing(end_x, end_y, x1, y1, level)
    left, right = np.clip(np.minimum(long, short), 0, width), np.clip(np.maximum(long, short), 0, width)

    start = np.clip(np.rint(depth0 + rise_x * (left - x0) + rise_y * (level - y0)), 0, _DEPTH_STEPS)
    rise = np.clip(np.rint(rise_x), -_DEPTH_STEPS, _DEPTH_STEPS)
    return (
        row * width + left.astype(np.intp),
        (right - left).astype(np.intp),
        start.astype(np.int64) << _TRIANGLE_BITS | np.repeat(numbers, rows),
        rise.astype(np.int64) << _TRIANGLE_BITS,
    )


def _crossing(x0: Floats, y0: Floats, x1: Floats, y1: Floats, level: Floats) -> Floats:
    """The first pixel at or right of where an edge crosses a row, the same from either end of the edge."""
    return np.ceil((x0 * (y1 - level) + x1 * (level - y0)) / (y1 - y0))


def _fill(keys: _Keys, firsts: Indices, lengths: Indices, starts: _Keys, rises: _Keys) -> None:
    # Carried back to pixel 0 these may overflow, but whole numbers wrap round and come back exactly.
    at_zero = starts - rises * firsts
    for batch in _batches(lengths, _PIXELS_AT_ONCE):
        pixels = _counting(firsts[batch], lengths[batch])
        found = np.repeat(rises[batch], lengths[batch])
        found *= pixels
        found += np.repeat(at_zero[batch], lengths[batch])
        np.minimum.at(keys, pixels, found)
