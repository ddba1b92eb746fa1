"""Shots to kill for one weapon against each part of a body, over its whole silhouette."""

from collections.abc import Iterator

import numpy as np
from msgspec import Struct

from rayscope.hits.coverage import Coverage
from rayscope.hits.crossings import Flags


class ShotsShare(Struct, frozen=True):
    count: int | None
    """None: no number of such shots kills."""
    share: float


def part_mask(result: Coverage, zone_type: str) -> Flags:
    """The pixels whose nearest zone is of this type."""
    return np.array([zone.type == zone_type for zone in result.rule.zones] + [False])[result.first]


def parts(result: Coverage) -> Iterator[tuple[str, float, list[ShotsShare]]]:
    """Each type of zone that shows, with its area and how that divides by rising shots to kill."""
    present = {zone.type for zone in result.rule.zones}
    order = dict.fromkeys([*result.rule.character.format.types[1:], *sorted(present)])
    for zone_type in (each for each in order if each in present):
        shots = result.shots_to_kill[part_mask(result, zone_type)]
        counts, pixels = np.unique(shots, return_counts=True)
        found = sorted(zip(counts.tolist(), pixels.tolist(), strict=True), key=lambda pair: not pair[0])
        if found:
            shares = [ShotsShare(count or None, number / len(shots)) for count, number in found]
            yield zone_type, len(shots) * result.grid.step**2, shares
