"""The sets of zones that files offer, and which of them a scene means."""

from collections.abc import Sequence
from dataclasses import replace

from rayscope.errors import InputError, choices, place_of
from rayscope.formats.asset import Asset, ZoneSet
from rayscope.games.file_format import FileFormat
from rayscope.scene.rig_tables import RigSettings, ZoneSettings

_FIRST = "hitpoints"
"""The first set answers to this too, unless that would name another kind of zone."""


def zone_sets(files: Sequence[Asset]) -> tuple[ZoneSet, ...]:
    """Of files that offer the same set, the last one's is taken. With no zones, one empty set."""
    offered = [each for file in files for each in file.zone_sets]
    filled = sorted((each for each in offered if each.zones), key=_precedence)
    return tuple({each.name: each for each in filled}.values()) or (
        offered[-1] if offered else ZoneSet(_FIRST),
    )


def _precedence(zone_set: ZoneSet) -> int:
    return zone_set.format.precedence if isinstance(zone_set.format, FileFormat) else 0


def file_of(zone_set: ZoneSet, files: Sequence[Asset]) -> Asset | None:
    return next((file for file in files if zone_set in file.zone_sets), None)


def named_set(sets: Sequence[ZoneSet], name: str | None) -> ZoneSet | None:
    """Without a name, the first."""
    place = place_of(name, [each.name for each in sets]) if name else 0
    if place is not None:
        return sets[place]
    return sets[0] if name and name.casefold() == _FIRST and not sets[0].format.upright else None


def chosen_set(sets: Sequence[ZoneSet], name: str | None) -> ZoneSet:
    if found := named_set(sets, name):
        return found
    raise InputError(f'these files have no zones "{name}", only {", ".join(each.name for each in sets)}')


def set_key(zone_set: ZoneSet, sets: Sequence[ZoneSet]) -> str | None:
    """What the scene calls it: the first set goes unnamed."""
    return None if zone_set.name == sets[0].name else zone_set.name


def entries_of(zone_set: ZoneSet, sets: Sequence[ZoneSet], settings: RigSettings) -> list[ZoneSettings]:
    """The scene's zones that belong to it."""
    owners = ((entry, named_set(sets, entry.zone_set)) for entry in settings.zones)
    return [entry for entry, owner in owners if owner and owner.name == zone_set.name]


def with_multipliers(zone_set: ZoneSet, chosen: str | dict[str, float] | None) -> tuple[ZoneSet, str]:
    """The set under a game's table or the scene's own, with the table's name. Without tables, as it is."""
    tables = zone_set.format.multiplier_tables
    if not tables:
        return zone_set, ""
    if isinstance(chosen, dict):
        keys = [*zone_set.format.types, *map(str, zone_set.format.groups)]
        for key in chosen:
            if key not in keys and not (key.isdigit() and zone_set.format.groups):
                raise InputError(
                    f'"{key}" is no type of zone and no hit group{choices(key, keys, "known ones")}'
                )
        name, table = "the scene's own", chosen
    elif (place := place_of(chosen, list(tables)) if chosen else 0) is None:
        raise InputError(
            f'there are no multipliers "{chosen}"{choices(chosen or "", list(tables), "tables")}'
        )
    else:
        name, table = [(name, dict(each)) for name, each in tables.items()][place]
    priced = replace(zone_set, multipliers=table)
    return replace(
        priced, zones=tuple(replace(z, multiplier=priced.multiplier(z)) for z in zone_set.zones)
    ), name
