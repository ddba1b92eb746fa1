"""A whole body as one direction sees it: the zone and the damage at each pixel."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rayscope.geometry.transforms import Floats
from rayscope.hits.character import Body
from rayscope.hits.crossings import Flags
from rayscope.hits.grid import BAND_VALUES, DEFAULT_SIZE, Band, Grid, view_axes
from rayscope.hits.options import TraceOptions
from rayscope.hits.rules import DamageRule
from rayscope.hits.targets import Targets, targets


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
        for band in np.array_split(self.first, 1 + self.first.size // BAND_VALUES):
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
    fill = _paint if aim.rule.pays_alone else _scatter
    for band in grid.bands(aim.solids):
        fill(band, aim.rule, first[band.place], damage[band.place], overlap[band.place])
    for array in (first, damage, overlap):
        array.flags.writeable = False
    return Coverage(grid, aim.rule, first, damage, overlap)


def _scatter(
    band: Band, rule: DamageRule, first: NDArray[np.int16], damage: NDArray[np.float32], overlap: Flags
) -> None:
    """Under any rule."""
    hits = rule.admitted(band.crossings())
    paid = rule.paid(hits).astype(np.float32)
    totals, paying = np.zeros(hits.count, np.float32), np.zeros(hits.count, np.int16)
    np.add.at(totals, hits.rays, paid)
    np.add.at(paying, hits.rays, (paid != 0).astype(np.int16))
    for whole, part in ((first, hits.first_rows), (damage, totals), (overlap, paying > 1)):
        whole[:] = part.reshape(band.shape)


def _paint(
    band: Band, rule: DamageRule, first: NDArray[np.int16], damage: NDArray[np.float32], overlap: Flags
) -> None:
    """The same maps with a z-buffer, which lists no crossings and so takes two thirds of the time."""
    nearest, paying = np.full(band.shape, np.inf, band.precision), np.zeros(band.shape, np.int16)
    alone = rule.alone.astype(np.float32)
    for row, place, near, far in band.patches:
        hit = near <= far
        nearer = hit & (near + band.tie < nearest[place])
        np.copyto(nearest[place], near, where=nearer)
        np.copyto(first[place], row, where=nearer)
        if rule.hides:
            np.copyto(damage[place], alone[row], where=nearer)
        elif alone[row]:
            damage[place] += hit * alone[row]
            paying[place] += hit
    np.greater(paying, 1, out=overlap)
