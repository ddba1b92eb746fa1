"""Which rays cross which zones, however that was found. Every damage rule works on these."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from rayscope.geometry.transforms import Floats, Indices
from rayscope.hits.zone import MOST_ZONES

Flags = NDArray[np.bool_]

TIE = 1e-9
_ROW_BITS = (MOST_ZONES - 1).bit_length()


@dataclass(frozen=True, eq=False)
class Crossings:
    """k crossings among `count` rays, in any order. Each array is (k,)."""

    count: int
    rows: Indices
    """The zone's place among the targets."""
    rays: Indices
    entries: Floats
    exits: Floats
    tie: float = TIE
    """Entries closer than this are a tie, which the lower row wins."""

    def only(self, kept: Flags | Indices) -> Self:
        return type(self)(
            self.count, self.rows[kept], self.rays[kept], self.entries[kept], self.exits[kept], self.tie
        )

    @cached_property
    def nearest(self) -> Floats:
        """(count,) each ray's least entry, or infinity."""
        nearest = np.full(self.count, np.inf, self.entries.dtype)
        np.minimum.at(nearest, self.rays, self.entries)
        return nearest

    @cached_property
    def _depths(self) -> Floats:
        return self.entries - self.nearest.take(self.rays)

    @cached_property
    def first_rows(self) -> NDArray[np.int16]:
        """(count,) the row that each ray enters first, or -1."""
        # Without a sign, -1 is the largest number, so any row replaces it.
        first = np.full(self.count, -1, np.int16)
        rows = self.rows.astype(np.uint16) | (self._depths >= self.tie) * np.uint16(0xFFFF)
        np.minimum.at(first.view(np.uint16), self.rays, rows)
        return first

    @cached_property
    def is_first(self) -> Flags:
        return np.equal(self.rows, self.first_rows.take(self.rays))

    @cached_property
    def order(self) -> Indices:
        """Sorts them by ray, and each ray's from the nearest."""
        # One whole number for each sorts several times quicker than three keys do.
        depth_bits = 62 - _ROW_BITS - self.count.bit_length()
        step = max(self.tie, float(self._depths.max(initial=0)) / ((1 << depth_bits) - 1))
        steps = (self._depths.astype(np.float64) / step).astype(np.int64)
        return np.argsort(((self.rays << depth_bits) + steps << _ROW_BITS) + self.rows)
