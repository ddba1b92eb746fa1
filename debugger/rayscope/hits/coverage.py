"""A whole body as one direction sees it: a square of parallel rays, one for each pixel."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rayscope.errors import InputError
from rayscope.geometry.ray import Ray
from rayscope.geometry.shapes import SPAN, Shape
from rayscope.geometry.transforms import Floats, perpendiculars
from rayscope.hits.barrage import TIE, Flags
from rayscope.hits.character import Body
from rayscope.hits.damage import Tariff, shots_to_kill
from rayscope.hits.options import TraceOptions
from rayscope.hits.zone import MOST_ZONES

DEFAULT_SIZE = 512
MOST_SIZE = 4096
MARGIN = 1.02
"""The square's side over the silhouette's, so that no zone touches the edge."""
_BAND_VALUES = 1 << 21
"""Entries that are held at once, which bounds the memory beyond the map's own."""
_SINGLE_TIE = 1e-6
"""Of the square's side: entries closer than this are a tie in single precision."""
_SINGLE_REACH = 1e9
"""Within this, single precision holds the squares of distances."""
_ROW_BITS = MOST_ZONES.bit_length()
_DEPTH_STEPS = 2.0**40
"""At most, in the zones' depth, so that a step's number and a zone's row fit in one whole number."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Coverage:
    """The maps are (size, size) and read-only. Row 0 is on top, and column 0 on the left."""

    body: Body
    tariff: Tariff
    health: float
    direction: Floats
    centre: Floats
    """Of the square, in the world. The square cuts through the middle of the zones."""
    right: Floats
    up: Floats
    side: float
    first: NDArray[np.int16]
    """The row in `body.zones` of the zone that the ray meets first, or -1."""
    damage: NDArray[np.float32]
    overlap: Flags
    """The ray pays in more than one zone."""

    @property
    def size(self) -> int:
        return len(self.first)

    @property
    def pixel_area(self) -> float:
        return (self.side / self.size) ** 2

    @cached_property
    def areas(self) -> Floats:
        """(zones,) in file units²: where each of `body.zones` is met first."""
        pixels = np.zeros(len(self.body.zones))
        for band in np.array_split(self.first, 1 + self.first.size // _BAND_VALUES):
            pixels += np.bincount(band[band >= 0], minlength=len(pixels))
        return pixels * self.pixel_area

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
        return int(np.count_nonzero(self.overlap)) * self.pixel_area

    @property
    def mean_damage(self) -> float:
        """Of a shot that lands anywhere on the silhouette."""
        return float(self.damage.sum(dtype=np.float64)) * self.pixel_area / (self.silhouette or 1.0)

    def report(self) -> dict[str, Any]:
        """The JSON of `coverage`."""
        zones = zip(
            self.body.zones,
            self.areas.tolist(),
            self.shares.tolist(),
            self.tariff.alone.tolist(),
            strict=True,
        )
        return {
            "zones": [
                {
                    "index": zone.index,
                    "bone": zone.bone,
                    "type": zone.type,
                    "area": area,
                    "share": share,
                    "damage": damage,
                    "shots_to_kill": shots_to_kill(self.health, damage),
                }
                for zone, area, share, damage in zones
            ],
            "silhouette": self.silhouette,
            "overlap_area": self.overlap_area,
            "mean_damage": self.mean_damage,
            "size": self.size,
            "side": self.side,
            **{name: getattr(self, name).tolist() for name in ("centre", "direction", "right", "up")},
        }


class _Patch(NamedTuple):
    """One zone's entries within its rectangle of the map, NaN for a miss."""

    row: int
    top: int
    left: int
    entries: Floats

    @property
    def place(self) -> tuple[slice, slice]:
        height, width = self.entries.shape
        return slice(self.top, self.top + height), slice(self.left, self.left + width)


def coverage(
    body: Body,
    direction: ArrayLike,
    options: TraceOptions,
    size: int = DEFAULT_SIZE,
    up: ArrayLike | None = None,
) -> Coverage:
    """The map over a square fitted to the zones. Its right is direction × up; `up` defaults to the rig's."""
    if not 1 <= size <= MOST_SIZE:
        raise InputError(f"size must be 1 to {MOST_SIZE}, not {size}")
    heading = Ray.of((0, 0, 0), direction).direction
    right, upward = perpendiculars(heading, body.character.rig.up_vector if up is None else up)
    if up is None and body.character.rig.skeleton.left_handed:
        right = -right
    solids, tariff = options.solids(body), options.tariff(body)
    view = np.array([right, -upward, heading])
    extremes = solids.farthest(np.concatenate([-view, view])).reshape(-1, 2, 3, 3)
    lows, highs = np.einsum("nsaw,aw->sna", extremes, view)
    low, high = (lows.min(axis=0), highs.max(axis=0)) if len(solids) else np.zeros((2, 3))
    middle, side = (low + high) / 2, float((high - low)[:2].max()) * MARGIN or 1.0
    centre, step = middle @ view, side / size
    # Each zone's rectangle, as (left, top) and (right, bottom): its pixels are all that it is tested on.
    starts = np.floor((lows - middle)[:, :2] / step + size / 2).clip(0, size).astype(int)
    stops = np.ceil((highs - middle)[:, :2] / step + size / 2).clip(0, size).astype(int)
    extent = max(side, float(high[2] - low[2]))
    # Single precision is twice as quick, and far finer than a pixel. Only `energy` pays by the order of ties.
    single = tariff.rule != "energy" and side > 1 / _SINGLE_REACH and extent < _SINGLE_REACH
    precision: Any = np.float32 if single else np.float64
    tie = _SINGLE_TIE * side if single else max(TIE, extent / _DEPTH_STEPS)
    ticks = ((np.arange(size) + 0.5 - size / 2) * step).astype(precision)

    # In each solid's own space: the square's right, down, direction and centre, and then the solid's size.
    from_solids = (centre - solids.centres)[:, None]
    frames = np.concatenate(
        [view @ solids.axes, from_solids @ solids.axes, solids.sizes[:, None]], axis=1, dtype=precision
    )

    first = np.full((size, size), -1, np.int16)
    damage, overlap = np.zeros((size, size), np.float32), np.zeros((size, size), bool)
    band_height = max(_BAND_VALUES // (size + int((stops - starts)[:, 0].sum())), 1)
    for top in range(0, size, band_height):
        band = slice(top, top + band_height)
        patches = []
        for row, ((left, above), (end, below)) in enumerate(
            zip(starts.tolist(), stops.tolist(), strict=True)
        ):
            above, below = max(above, top), min(below, top + band_height)
            if above < below and left < end:
                entries = _entries(solids.shapes[row], frames[row], ticks[left:end], ticks[above:below])
                patches.append(_Patch(row, above - top, left, entries))
        _paint(patches, tariff, tie, first[band], damage[band], overlap[band])
    for array in (first, damage, overlap):
        array.flags.writeable = False
    return Coverage(
        body=body,
        tariff=tariff,
        health=options.health_of(body.character),
        direction=heading,
        centre=centre,
        right=right,
        up=upward,
        side=side,
        first=first,
        damage=damage,
        overlap=overlap,
    )


def _entries(shape: Shape, frame: Floats, across: Floats, down: Floats) -> Floats:
    """(down, across): where each pixel's line enters one solid, measured from the square."""
    origins = frame[1, :, None] * down
    origins += frame[3, :, None]
    return SPAN[shape](origins[..., None] + frame[0, :, None, None] * across, frame[2], frame[4])[0]


def _paint(
    patches: list[_Patch],
    tariff: Tariff,
    tie: float,
    first: NDArray[np.int16],
    damage: NDArray[np.float32],
    overlap: Flags,
) -> None:
    """Fill one band of the maps."""
    if not patches:
        return
    nearest = np.full(first.shape, np.inf, patches[0].entries.dtype)
    paying = np.zeros(first.shape, np.int16)
    if tariff.rule == "highest":
        damage[:] = np.nan
    for patch, alone in zip(patches, tariff.alone[[patch.row for patch in patches]].tolist(), strict=True):
        place = patch.place
        so_far = nearest[place]
        nearer = patch.entries + tie < so_far
        np.fmin(so_far, patch.entries, out=so_far)
        np.copyto(first[place], patch.row, where=nearer)
        if tariff.rule in ("first", "energy"):
            np.copyto(damage[place], alone, where=nearer)
        if tariff.rule == "highest":
            np.fmax(damage[place], alone, out=damage[place], where=~np.isnan(patch.entries))
        elif tariff.rule == "energy" or (tariff.rule == "sum" and alone):
            hit = ~np.isnan(patch.entries)
            np.add(paying[place], hit, out=paying[place])
            if tariff.rule == "sum":
                np.add(damage[place], hit * np.float32(alone), out=damage[place])
    np.greater(paying, 1, out=overlap)
    if tariff.rule == "highest":
        damage[first < 0] = 0
    elif tariff.rule == "energy":
        _spend(patches, tariff, tie, paying, damage, overlap)


def _spend(
    patches: list[_Patch],
    tariff: Tariff,
    tie: float,
    crossed: NDArray[np.int16],
    damage: NDArray[np.float32],
    overlap: Flags,
) -> None:
    """The `energy` rule on the pixels that cross several zones, which `overlap` holds so far.

    Each pixel gets a run of one list for its hits. The pixels are ordered by how many zones they have
    `crossed`, so that the runs of one length form a table, whose rows sort quickly.
    """
    pixels = np.flatnonzero(overlap)
    pixels = pixels[np.argsort(crossed.flat[pixels], kind="stable")]
    counts = crossed.flat[pixels]
    starts = counts.cumsum() - counts
    free = np.zeros(crossed.shape, np.int32)
    free.flat[pixels] = starts
    hits = np.empty(counts.sum(), np.int64)
    for patch in patches:
        chosen = overlap[patch.place] & ~np.isnan(patch.entries)
        depths = np.rint(patch.entries[chosen] * (1 / tie)).astype(np.int64)
        hits[free[patch.place][chosen]] = (depths << _ROW_BITS) + patch.row
        free[patch.place] += chosen
    most_paying = tariff.most_paying
    for count, place, amount in zip(*np.unique(counts, return_index=True, return_counts=True), strict=True):
        table = hits[starts[place] :][: count * amount].reshape(amount, count)
        table.sort(axis=1)
        paid = tariff.paid_in_turn(np.bitwise_and(table[:, :most_paying].T, (1 << _ROW_BITS) - 1, order="C"))
        damage.flat[pixels[place : place + amount]] = paid.sum(axis=0)
        overlap.flat[pixels[place : place + amount]] = np.count_nonzero(paid, axis=0) > 1
