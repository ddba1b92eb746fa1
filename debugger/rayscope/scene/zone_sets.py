"""The sets of zones that files offer, and the scene's changes to the chosen one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from rayscope.errors import InputError, place_of
from rayscope.formats.asset import Asset
from rayscope.hits.zone import MOST_ZONES, Zone, ZoneKind
from rayscope.scene.rig_tables import RigSettings, ZoneSettings


@dataclass(frozen=True, eq=False)
class ZoneSet:
    name: str
    kind: ZoneKind
    zones: tuple[Zone, ...] = ()
    """As the file has them."""
    file: Asset | None = None
    """Where changes can be saved."""

    def key(self, sets: Sequence["ZoneSet"]) -> str | None:
        """What the scene calls it: the first set goes unnamed."""
        return None if self is sets[0] else self.name

    def entries(self, settings: RigSettings, sets: Sequence["ZoneSet"]) -> list[ZoneSettings]:
        """The scene's zones that belong to it."""
        owners = (named_set(sets, entry.zone_set or None) for entry in settings.zones)
        return [
            entry
            for entry, owner in zip(settings.zones, owners, strict=True)
            if owner and owner.name == self.name
        ]

    def next_index(self, taken: Sequence[int]) -> int:
        # Hitpoints(0) is kept for the bounds.
        lowest = 0 if self.kind == "hitpoint" else -1
        return max([lowest, *taken, *(zone.index for zone in self.zones)]) + 1


def zone_sets(files: Sequence[Asset]) -> tuple[ZoneSet, ...]:
    """Hitpoints before areas. Of files that offer the same set, the last one's is taken."""
    offered = [
        *(ZoneSet("hitpoints", "hitpoint", file.hitpoints, file) for file in files),
        *(ZoneSet(name, "hitbox", zones, file) for file in files for name, zones in file.hitbox_sets.items()),
        *(ZoneSet("areas", "area", file.areas, file) for file in files),
    ]
    if found := {each.name: each for each in offered if each.zones}:
        return tuple(found.values())
    for file in reversed(files):
        if file.path.suffix.lower() == ".uc":
            return (ZoneSet("hitpoints", "hitpoint", file=file),)
        if file.path.suffix.lower() in (".qc", ".qci"):
            return (ZoneSet("default", "hitbox", file=file),)
    return (ZoneSet("hitpoints", "scene"),)


def named_set(sets: Sequence[ZoneSet], name: str | None) -> ZoneSet | None:
    """Without a name, the first. A `.qc`'s first set answers to `hitpoints` too."""
    place = 0 if name is None else place_of(name, [each.name for each in sets])
    if place is not None:
        return sets[place]
    return sets[0] if name and name.casefold() == "hitpoints" and sets[0].kind == "hitbox" else None


def chosen_set(sets: Sequence[ZoneSet], name: str | None) -> ZoneSet:
    if found := named_set(sets, name):
        return found
    raise InputError(f'these files have no zones "{name}", only {", ".join(each.name for each in sets)}')


def overridden(zone_set: ZoneSet, entries: Sequence[ZoneSettings]) -> tuple[Zone, ...]:
    zones = {zone.index: zone for zone in zone_set.zones}
    unnumbered = zone_set.next_index([entry.index for entry in entries if entry.index is not None])
    for entry in entries:
        values = entry.given("index", "zone_set", "deleted")
        index = entry.index
        if index is None:
            index, unnumbered = unnumbered, unnumbered + 1
        if entry.deleted:
            zones.pop(index, None)
        elif index in zones:
            zones[index] = replace(zones[index], **values)
        elif entry.bone is not None:
            zones[index] = Zone(index=index, kind=zone_set.kind, **values)
    if len(zones) > MOST_ZONES:
        raise InputError(f"{len(zones):,} zones are over the limit of {MOST_ZONES:,}")
    return tuple(zone for _, zone in sorted(zones.items()))
