"""The scene's changes to the files' zones. Each names its zone in a way that outlives its place in a file."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

from rayscope.errors import InputError
from rayscope.formats.asset import ZoneSet
from rayscope.games.file_format import FileFormat
from rayscope.hits.zone import MOST_ZONES, Zone
from rayscope.scene.rig_tables import ZoneSettings

_NOT_VALUES = ("index", "zone_set", "was", "added", "deleted")
_VALUES = tuple(key for key in ZoneSettings.__struct_fields__ if key not in _NOT_VALUES)
_SPELLED_OUT = ("bone", "type", "shape", "offset", "multiplier")
"""A new zone is written with these even at their defaults, to be edited by hand."""
_MOST_LISTED = 4


def _digest(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:6]


def _geometry(zone: Zone) -> str:
    numbers = (zone.radius, zone.height, *zone.size, *zone.offset, *zone.rotation)
    return _digest(zone.shape, zone.name, [round(number, 4) + 0.0 for number in numbers])


@dataclass(frozen=True)
class _Identities:
    """What a scene's `was` says of each zone of the files.

    Where indices stay put, that is its bone. Where they are places in a list, it is also a mark of the zone's
    own values, which finds it wherever it moves, and one of its neighbours on the bone, which finds it when
    it alone was changed.
    """

    zones: tuple[Zone, ...]
    by_position: bool

    @cached_property
    def written(self) -> dict[int, str]:
        if not self.by_position:
            return {zone.index: zone.bone for zone in self.zones}
        by_bone: dict[str, list[Zone]] = defaultdict(list)
        for zone in self.zones:
            by_bone[zone.bone.casefold()].append(zone)
        written = {}
        for zones in by_bone.values():
            shapes = [_geometry(zone) for zone in zones]
            copies, seen = Counter(shapes), Counter[str]()
            total = sum(int(shape, 16) for shape in shapes)
            for rank, (zone, shape) in enumerate(zip(zones, shapes, strict=True)):
                seen[shape] += 1
                own = _digest(shape, seen[shape], copies[shape])
                written[zone.index] = f"{zone.bone} #{own}-{_digest(rank, zone.type, total - int(shape, 16))}"
        return written

    @cached_property
    def _by_mark(self) -> dict[tuple[str, int, str], int]:
        return {key: index for index, was in self.written.items() for key in _marks(was)}

    def find(self, entry: ZoneSettings) -> int | None:
        """The index that the entry's zone has now."""
        was = entry.was or ""
        if not self.by_position:
            now = self.written.get(entry.index or 0)
            bones = was.casefold(), (was if entry.bone is None else entry.bone).casefold()
            return entry.index if now is not None and now.casefold() in bones else None
        # What was deleted may since have been replaced by another zone between the same neighbours.
        found = (self._by_mark.get(key) for key in _marks(was)[: 1 if entry.deleted else 2])
        return next((index for index in found if index is not None), None)


def _marks(was: str) -> list[tuple[str, int, str]]:
    bone, _, marks = was.rpartition(" #")
    return [(bone.casefold(), place, mark) for place, mark in enumerate(marks.split("-"))]


@lru_cache(maxsize=4)
def _identities(zones: tuple[Zone, ...], by_position: bool) -> _Identities:
    return _Identities(zones, by_position)


def _identities_of(zone_set: ZoneSet) -> _Identities:
    return _identities(
        zone_set.zones, isinstance(zone_set.format, FileFormat) and zone_set.format.by_position
    )


@dataclass(frozen=True)
class Overridden:
    zones: tuple[Zone, ...]
    strays: tuple[ZoneSettings, ...]
    """The changes whose zones the files no longer have. They are kept, and applied to nothing."""
    warnings: tuple[str, ...]


def next_index(zone_set: ZoneSet, taken: Iterable[int]) -> int:
    return max([zone_set.format.first_index - 1, *taken, *(zone.index for zone in zone_set.zones)]) + 1


def _with_values(zone_set: ZoneSet, zone: Zone, values: Mapping[str, Any]) -> Zone:
    """A hit group brings its type and its multiplier, unless the values have their own."""
    form = zone_set.format
    if "group" in values and form.groups:
        zone = replace(zone, group=values["group"], type=form.type_of(values["group"]))
        zone = replace(zone, multiplier=zone_set.multiplier(zone))
    zone = replace(zone, **values)
    return replace(zone, group=form.group_for(zone))


def overridden(zone_set: ZoneSet, entries: Sequence[ZoneSettings]) -> Overridden:
    in_files, identities = {zone.index: zone for zone in zone_set.zones}, _identities_of(zone_set)
    zones, strays, warnings, by_number = dict(in_files), [], [], []
    free = next_index(zone_set, (entry.index for entry in entries if entry.index is not None))
    changes = Counter[int]()
    for entry in entries:
        values, index = entry.given(*_NOT_VALUES), entry.index
        if entry.was is not None:
            index = identities.find(entry)
        elif index is None or (entry.added and index in in_files):
            if index is not None:
                warnings.append(
                    f"the files now have a zone {index}, so the one that the scene adds is {free}"
                )
            index, free = free, free + 1
        elif index in in_files and identities.by_position:
            by_number.append(f"{index} ({in_files[index].label})")
        if index is None or (index not in zones and entry.bone is None):
            # A deletion whose zone is gone has been carried out.
            strays += [] if entry.deleted else [entry]
        elif entry.deleted:
            zones.pop(index, None)
        else:
            zones[index] = _with_values(
                zone_set, zones.get(index) or Zone(index=index, format=zone_set.format), values
            )
            changes[index] += 1
    if len(zones) > MOST_ZONES:
        raise InputError(f"{len(zones):,} zones are over the limit of {MOST_ZONES:,}")
    for entry in strays:
        whose = f' on "{entry.was.rpartition(" #")[0] or entry.was}"' if entry.was else ""
        warnings.append(
            f"the scene changes zone {entry.index}{whose}, which the files lack, so that is not applied"
        )
    for index, count in changes.items():
        if count > 1:
            warnings.append(f"the scene has {count} entries for zone {index}, and the later values win")
    if by_number:
        listed = ", ".join(by_number[:_MOST_LISTED]) + ", …" * bool(by_number[_MOST_LISTED:])
        warnings.append(
            f"the scene names zones by their place in the file alone, which now gives {listed}. If these are "
            "the right ones, change any zone in the window and save, and they stay tied to them"
        )
    return Overridden(tuple(zone for _, zone in sorted(zones.items())), tuple(strays), tuple(warnings))


def entries_for(zone_set: ZoneSet, key: str | None, zones: Iterable[Zone]) -> list[ZoneSettings]:
    """What makes these all the zones of the set, which the scene calls by `key`."""
    wanted, in_files = {zone.index: zone for zone in zones}, {zone.index: zone for zone in zone_set.zones}
    written, entries = _identities_of(zone_set).written, []
    for index in sorted(wanted.keys() | in_files.keys()):
        zone, was = wanted.get(index), written.get(index)
        if zone is None:
            entries.append(ZoneSettings(index=index, zone_set=key, was=was, deleted=True))
            continue
        base = in_files.get(index) or Zone(index=index, format=zone_set.format)
        values: dict[str, Any] = {} if zone.group == base.group else {"group": zone.group}
        base = _with_values(zone_set, base, values) if values else base
        always = (
            () if index in in_files else [name for name in _SPELLED_OUT if name != "multiplier" or not values]
        )
        values |= {
            name: getattr(zone, name)
            for name in _VALUES
            if name in always or getattr(zone, name) != getattr(base, name)
        }
        if values:
            added = was is None and isinstance(zone_set.format, FileFormat)
            entries.append(ZoneSettings(index=index, zone_set=key, was=was, added=added, **values))
    return entries
