"""Edits of the zones. The scene keeps only how they differ from the files'."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from rayscope.errors import InputError
from rayscope.geometry.shapes import Shape
from rayscope.hits.fit import fit_zones
from rayscope.hits.mirror import mirrored
from rayscope.hits.zone import Zone
from rayscope.scene.editing import with_rig
from rayscope.scene.model import Scene
from rayscope.scene.resolve import Setup
from rayscope.scene.rig_tables import ZoneSettings
from rayscope.values import rounded

_VALUES = tuple(key for key in ZoneSettings.__struct_fields__ if key not in ("index", "zone_set", "deleted"))
_SPELLED_OUT = ("bone", "type", "shape", "offset", "multiplier")
"""A new zone is written with these even at their defaults, to be edited by hand."""
SIZED_BY: dict[str, set[Shape]] = {
    "radius": {"cylinder", "capsule", "sphere"},
    "height": {"cylinder", "capsule"},
    "size": {"box"},
}
"""The shapes that each of these values means something to."""

Edited = tuple[Scene, list[int]]
"""A scene, and the indices of the zones that the edit made."""


def with_zones(setup: Setup, zones: Iterable[Zone]) -> Scene:
    """The scene in which these are all the zones of the chosen set."""
    zone_set = setup.zone_set
    key = zone_set.key(setup.zone_sets)
    wanted = {zone.index: zone for zone in zones}
    in_files = {zone.index: zone for zone in zone_set.zones}
    entries = []
    for index in sorted(wanted.keys() | in_files.keys()):
        if index not in wanted:
            entries.append(ZoneSettings(index=index, zone_set=key, deleted=True))
            continue
        base, always = (in_files[index], ()) if index in in_files else (Zone(index=index), _SPELLED_OUT)
        values = {name: getattr(wanted[index], name) for name in _VALUES}
        changed = {
            name: value for name, value in values.items() if name in always or value != getattr(base, name)
        }
        if changed:
            entries.append(ZoneSettings(index=index, zone_set=key, **changed))
    own = zone_set.entries(setup.settings, setup.zone_sets)
    others = [entry for entry in setup.settings.zones if entry not in own]
    return with_rig(setup.scene, zones=(*others, *entries))


def with_replaced(setup: Setup, zones: Iterable[Zone]) -> Scene:
    """These zones in place of those with their indices, or added."""
    return with_zones(setup, [*setup.character.zones, *zones])


def with_value(setup: Setup, zones: Sequence[Zone], key: str, value: Any) -> Scene:
    if key == "shape":
        return with_replaced(
            setup, (_reshaped(zone, value, setup.character.squared_radius) for zone in zones)
        )
    meant = [zone for zone in zones if key not in SIZED_BY or zone.shape in SIZED_BY[key]]
    return with_replaced(setup, (replace(zone, **{key: value}) for zone in meant))


def _reshaped(zone: Zone, shape: Shape, squared_radius: bool) -> Zone:
    """Another shape of about the same size."""
    length, width, depth = replace(zone, scale=1.0).solid_size(squared_radius)
    if shape == zone.shape:
        return zone
    if "box" not in (shape, zone.shape):
        return replace(zone, shape=shape, height=zone.height or (0 if shape == "sphere" else rounded(width)))
    if shape == "box":
        reach = length if zone.shape == "cylinder" else length + width
        return replace(zone, shape=shape, size=(rounded(reach), rounded(width), rounded(depth)))
    radius = (width + depth) / 2
    height = max(length - radius, 0) if shape == "capsule" else length
    stored = radius**2 if zone.stores_squared(squared_radius) else radius
    return replace(zone, shape=shape, radius=rounded(stored), height=rounded(height))


def without(setup: Setup, zones: Sequence[Zone]) -> Scene:
    return with_zones(setup, (zone for zone in setup.character.zones if zone not in zones))


def _next_index(setup: Setup) -> int:
    return setup.zone_set.next_index([zone.index for zone in setup.character.zones])


def _appended(setup: Setup, zones: Sequence[Zone]) -> Edited:
    added = [replace(zone, index=index) for index, zone in enumerate(zones, _next_index(setup))]
    return with_replaced(setup, added), [zone.index for zone in added]


def _starters(setup: Setup, first_index: int = 0) -> tuple[Zone, ...]:
    return fit_zones(setup.character.rig, setup.zone_set.kind, first_index, setup.character.squared_radius)


def with_new_zone(setup: Setup, bone: str | None) -> Edited:
    """A starter zone on that bone, or else on the first that has no zone."""
    character, starters = setup.character, _starters(setup)
    rig = character.rig
    worn = {
        anchor.bone
        for zone in character.worn
        if not zone.bounds and (anchor := character.anchors.get(zone.bone))
    }
    if bone is None:
        return _appended(setup, [next((z for z in starters if rig.bone(z.bone) not in worn), starters[0])])
    smallest = min(starters, key=lambda zone: max(zone.solid_size(character.squared_radius)))
    plain = replace(smallest, bone=bone, type="none", multiplier=1.0, offset=(0, 0, 0), rotation=(0, 0, 0))
    return _appended(setup, [next((z for z in starters if rig.bone(z.bone) == rig.bone(bone)), plain)])


def with_duplicates(setup: Setup, zones: Sequence[Zone]) -> Edited:
    return _appended(setup, zones)


def with_fitted(setup: Setup) -> Scene:
    """Starter zones in place of all but the bounds."""
    bounds = [zone for zone in setup.character.zones if zone.bounds]
    return with_zones(setup, [*bounds, *_starters(setup, setup.zone_set.next_index([]))])


def with_mirrored(setup: Setup, zones: Sequence[Zone]) -> Edited:
    """Each zone copied onto its twin bone, over the zone that is there."""
    character = setup.character
    twins: list[Zone] = []
    known = {zone.index for zone in character.zones}
    free = _next_index(setup)
    for zone in zones:
        twin = mirrored(character, zone)
        if twin.index not in known:
            twin, free = replace(twin, index=free), free + 1
        elif any(twin.index == other.index for other in zones):
            raise InputError(f"{zone.label} and its twin are both selected: select only the side to copy")
        twins.append(twin)
    return with_replaced(setup, twins), [twin.index for twin in twins]
