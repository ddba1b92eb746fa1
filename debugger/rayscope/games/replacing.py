"""Which added zones stand in for deleted ones, as they do after a fit."""

from collections.abc import Sequence

from rayscope.formats.asset import ZoneSet
from rayscope.hits.zone import Zone


def replacements(zone_set: ZoneSet, zones: Sequence[Zone]) -> dict[int, int]:
    """The index of each added zone → that of a zone of the files on the same bone, which `zones` lack."""
    wanted, in_files = {zone.index for zone in zones}, {zone.index for zone in zone_set.zones}
    deleted: dict[str, list[int]] = {}
    for zone in reversed(zone_set.zones):
        if zone.index not in wanted:
            deleted.setdefault(zone.bone.casefold(), []).append(zone.index)
    return {
        zone.index: free.pop()
        for zone in zones
        if zone.index not in in_files and (free := deleted.get(zone.bone.casefold()))
    }
