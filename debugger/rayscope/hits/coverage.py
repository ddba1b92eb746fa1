"""A whole body as one direction sees it: a square of parallel rays, one for each pixel."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rayscope.errors import InputError
from rayscope.geometry.ray import Ray
from rayscope.geometry.solids import Solids
from rayscope.geometry.transforms import Floats, perpendiculars
from rayscope.hits.character import Body
from rayscope.hits.crossings import TIE, Crossings, Flags
from rayscope.hits.options import TraceOptions
from rayscope.hits.rules import DamageRule
from rayscope.hits.targets import Targets, targets
from rayscope.rig.rig import Rig

DEFAULT_SIZE = 512
MOST_SIZE = 4096
MARGIN = 1.02
"""The square's side over the silhouette's, so that no zone touches the edge."""
_BAND_VALUES = 1 << 18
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

    def crossings(self, solids: Solids) -> Iterator[tuple[tuple[slice, slice], Crossings]]:
        """Band by band: its rows and columns, and what their lines cross, measured from the square."""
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
        height = max(_BAND_VALUES // per_row, 1)
        # Bands span only the columns that hold a solid, since a body is far from square.
        columns = slice(int(starts[:, 0].min(initial=size)), int(stops[:, 0].max(initial=0)))
        for top in range(0, size * (columns.start < columns.stop), height):
            bottom, width = min(top + height, size), columns.stop - columns.start
            pixels = np.arange((bottom - top) * width).reshape(-1, width)
            found, counts = [(np.empty(0, np.intp), ticks[:0], ticks[:0])], np.zeros(len(solids), np.intp)
            for row, ((left, above), (end, below)) in rectangles:
                above, below = max(above, top), min(below, bottom)
                if above < below and left < end:
                    right, down, heading, centre, measures = frames[row]
                    origins = (down[:, None] * ticks[above:below] + centre[:, None])[..., None]
                    origins = origins + right[:, None, None] * ticks[left:end]
                    near, far = solids.shapes[row].span(origins, heading, measures)
                    hit = near <= far
                    rays = pixels[above - top : below - top, left - columns.start : end - columns.start][hit]
                    found.append((rays, near[hit], far[hit]))
                    counts[row] = len(rays)
            rays, entries, exits = map(np.concatenate, zip(*found, strict=True))
            found.clear()
            rows = np.repeat(np.arange(len(solids)), counts)
            tie = _SINGLE_TIE * self.side if single else TIE
            yield (slice(top, bottom), columns), Crossings(pixels.size, rows, rays, entries, exits, tie)


def _extents(solids: Solids, axes: Floats) -> Floats:
    """(2, n, 3): the least and the greatest of each solid along each axis."""
    extremes = solids.farthest(np.concatenate([-axes, axes])).reshape(-1, 2, 3, 3)
    return np.asarray(np.einsum("nsaw,aw->sna", extremes, axes))


@dataclass(frozen=True, eq=False)
class Coverage:
    """The maps are (size, size) and read-only."""

    grid: Grid
    rule: DamageRule
    first: NDArray[np.int16]
    """The row in `rule.zones` of the zone that the ray meets first, or -1."""
    damage: NDArray[np.float32]
    overlap: Flags
    """The ray pays in more than one zone."""

    @cached_property
    def areas(self) -> Floats:
        """(zones,) in file units²: where each is met first."""
        pixels = np.zeros(len(self.rule.zones))
        for band in np.array_split(self.first, 1 + self.first.size // _BAND_VALUES):
            pixels += np.bincount(band[band >= 0], minlength=len(pixels))
        return pixels * self.grid.step**2

    @property
    def silhouette(self) -> float:
        """The area of all zones together."""
        return float(self.areas.sum())

    @property
    def shares(self) -> Floats:
        """(zones,) of the silhouette, 0 to 1."""
        return self.areas / (self.silhouette or 1.0)

    @property
    def overlap_area(self) -> float:
        return int(np.count_nonzero(self.overlap)) * self.grid.step**2

    @property
    def mean_damage(self) -> float:
        """Of a shot that lands anywhere on the silhouette."""
        return float(self.damage.sum(dtype=np.float64)) * self.grid.step**2 / (self.silhouette or 1.0)

    @cached_property
    def shots_to_kill(self) -> NDArray[np.int64]:
        """The map of them. 0: never."""
        hit, shots = self.first >= 0, np.zeros(self.first.shape, np.int64)
        # As complex numbers, the pairs of a row and a damage can be told apart in one sort.
        pairs, places = np.unique(self.first[hit] + 1j * self.damage[hit], return_inverse=True)
        counts = [self.rule.shots_to_kill(float(f"{each.imag:.7g}"), int(each.real)) for each in pairs]
        shots[hit] = np.array([min(count or 0, 1 << 62) for count in counts], np.int64)[places]
        return shots


def coverage(
    body: Body,
    direction: ArrayLike,
    options: TraceOptions,
    size: int = DEFAULT_SIZE,
    up: ArrayLike | None = None,
) -> Coverage:
    """The map over a square fitted to the zones."""
    aim = targets(body, options)
    return coverage_on(Grid.round(view_axes(body.character.rig, direction, up), aim.solids, size), aim)


def coverage_on(grid: Grid, aim: Targets) -> Coverage:
    size = grid.size
    first = np.full((size, size), -1, np.int16)
    damage, overlap = np.zeros((size, size), np.float32), np.zeros((size, size), bool)
    for band, crossed in grid.crossings(aim.solids):
        hits = aim.rule.admitted(crossed)
        paid = aim.rule.paid(hits).astype(np.float32)
        totals, paying = np.zeros(hits.count, np.float32), np.zeros(hits.count, np.int16)
        np.add.at(totals, hits.rays, paid)
        np.add.at(paying, hits.rays, (paid != 0).astype(np.int16))
        for whole, part in ((first, hits.first_rows), (damage, totals), (overlap, paying > 1)):
            whole[band] = part.reshape(whole[band].shape)
    for array in (first, damage, overlap):
        array.flags.writeable = False
    return Coverage(grid, aim.rule, first, damage, overlap)
