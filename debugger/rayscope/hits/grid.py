"""A square of parallel rays, one for each pixel, and where they meet solids."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from rayscope.errors import InputError
from rayscope.geometry.ray import Ray
from rayscope.geometry.solids import Solids
from rayscope.geometry.transforms import Floats, perpendiculars
from rayscope.hits.crossings import TIE, Crossings
from rayscope.rig.rig import Rig

DEFAULT_SIZE = 512
MOST_SIZE = 4096
MARGIN = 1.02
"""The square's side over the silhouette's, so that no zone touches the edge."""
BAND_VALUES = 1 << 19
"""Pixels and entries that are held at once, which bounds the memory beyond the map's own."""
_SINGLE_TIE = 1e-6
"""Of the square's side: entries closer than this are a tie in single precision."""
_SINGLE_REACH = 1e9
"""Within this, single precision holds the squares of distances."""


def view_axes(rig: Rig, direction: ArrayLike, up: ArrayLike | None = None) -> Floats:
    """Rows: a picture's right, its down, and the unit direction. Given `up`, right is direction × up."""
    heading = Ray.of((0, 0, 0), direction).direction
    right, upward = perpendiculars(heading, rig.up_vector if up is None else up)
    return np.array([-right if up is None and rig.skeleton.left_handed else right, -upward, heading])


class Patch(NamedTuple):
    """One solid's rectangle within a band. A line misses the solid unless `near <= far`."""

    row: int
    place: tuple[slice, slice]
    near: Floats
    far: Floats


@dataclass(frozen=True, eq=False)
class Band:
    """Some rows of a grid, and where their lines meet each solid, measured from the square."""

    place: tuple[slice, slice]
    patches: Iterator[Patch]
    """Each is cast as it is taken, while the one before may still be in the cache."""
    precision: Any
    tie: float

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(part.stop - part.start for part in self.place)

    def crossings(self) -> Crossings:
        pixels = np.arange(math.prod(self.shape)).reshape(self.shape)
        found = [(*np.empty((2, 0), np.intp), *np.empty((2, 0), self.precision))]
        for row, place, near, far in self.patches:
            rays = pixels[place][hit := near <= far]
            found.append((np.full(len(rays), row), rays, near[hit], far[hit]))
        rows, rays, entries, exits = map(np.concatenate, zip(*found, strict=True))
        return Crossings(pixels.size, rows, rays, entries, exits, self.tie)


@dataclass(frozen=True, eq=False)
class Grid:
    """A square of size × size parallel rays. Row 0 is on top, and column 0 on the left."""

    axes: Floats
    """As `view_axes` gives them."""
    centre: Floats
    side: float
    size: int

    @classmethod
    def round(cls, axes: Floats, solids: Solids, size: int, points: Floats | None = None) -> Self:
        """It cuts through the middle of the solids and of the (n, 3) points, and just holds them."""
        if not 1 <= size <= MOST_SIZE:
            raise InputError(f"size must be 1 to {MOST_SIZE}, not {size}")
        along = np.concatenate([*_extents(solids, axes), *([] if points is None else [points @ axes.T])])
        low, high = (along.min(axis=0), along.max(axis=0)) if len(along) else np.zeros((2, 3))
        return cls(axes, (low + high) / 2 @ axes, float((high - low)[:2].max()) * MARGIN or 1.0, size)

    @property
    def step(self) -> float:
        return self.side / self.size

    def bands(self, solids: Solids) -> Iterator[Band]:
        size, (lows, highs) = self.size, _extents(solids, self.axes) - self.axes @ self.centre
        # Each solid's rectangle, as (left, top) and (right, bottom): its pixels are all that it is tested on.
        starts = np.floor(lows[:, :2] / self.step + size / 2).clip(0, size).astype(int)
        stops = np.ceil(highs[:, :2] / self.step + size / 2).clip(0, size).astype(int)
        # Single precision is twice as quick, and far finer than a pixel.
        single = self.side > 1 / _SINGLE_REACH and np.abs([lows, highs]).max(initial=0) < _SINGLE_REACH
        precision: Any = np.float32 if single else np.float64
        ticks = ((np.arange(size) + 0.5 - size / 2) * self.step).astype(precision)
        # In each solid's own space: the square's right, down, direction and centre, and the solid's size.
        from_solids = (self.centre - solids.centres)[:, None] @ solids.axes
        frames = np.concatenate(
            [self.axes @ solids.axes, from_solids, solids.sizes[:, None]], 1, dtype=precision
        )
        rectangles = list(enumerate(zip(starts.tolist(), stops.tolist(), strict=True)))
        per_row = size + int((stops - starts).prod(axis=1).sum()) // size
        height = max(BAND_VALUES // per_row, 1)
        # Bands span only the columns that hold a solid, since a body is far from square.
        columns = slice(int(starts[:, 0].min(initial=size)), int(stops[:, 0].max(initial=0)))
        tie = _SINGLE_TIE * self.side if single else TIE

        def patches(top: int, bottom: int) -> Iterator[Patch]:
            for row, ((left, above), (end, below)) in rectangles:
                above, below = max(above, top), min(below, bottom)
                if above < below and left < end:
                    right, down, heading, centre, measures = frames[row]
                    origins = (down[:, None] * ticks[above:below] + centre[:, None])[..., None]
                    origins = origins + right[:, None, None] * ticks[left:end]
                    place = slice(above - top, below - top), slice(left - columns.start, end - columns.start)
                    yield Patch(row, place, *solids.shapes[row].span(origins, heading, measures))

        for top in range(0, size * (columns.start < columns.stop), height):
            bottom = min(top + height, size)
            yield Band((slice(top, bottom), columns), patches(top, bottom), precision, tie)


def _extents(solids: Solids, axes: Floats) -> Floats:
    """(2, n, 3): the least and the greatest of each solid along each axis."""
    extremes = solids.farthest(np.concatenate([-axes, axes])).reshape(-1, 2, 3, 3)
    return np.asarray(np.einsum("nsaw,aw->sna", extremes, axes))
