"""Edits of the zones. The scene keeps only how they differ from the files'."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import mode
from typing import TYPE_CHECKING, Any

from rayscope.errors import InputError
from rayscope.geometry.shapes import SHAPES, Shape
from rayscope.geometry.transforms import vec3
from rayscope.hits.fit import fit_zones
from rayscope.hits.fit.builds import usual_multiplier
from rayscope.hits.fit.limited import limited
from rayscope.hits.fit.options import FitOptions
from rayscope.hits.mirror import mirrored
from rayscope.hits.zone import ZERO, Zone
from rayscope.hits.zone_types import PART_TYPES, new_group, sided_group
from rayscope.scene.editing import with_rig
from rayscope.scene.model import Scene
from rayscope.scene.overrides import entries_for, next_index
from rayscope.scene.resolve import Setup
from rayscope.scene.zone_sets import entries_of, set_key
from rayscope.values import rounded

if TYPE_CHECKING:
    from rayscope.hits.fit.fitting import Fit

_MEASURES = {key for shape in SHAPES.values() for key in shape.dimensions}

Edited = tuple[Scene, list[int]]
"""A scene, and the indices of the zones that the edit made."""


def with_zones(setup: Setup, zones: Iterable[Zone]) -> Scene:
    """The scene in which these are all the zones of the chosen set."""
    zone_set, sets = setup.zone_set, setup.zone_sets
    replaced = set(map(id, entries_of(zone_set, sets, setup.settings)))
    others = [entry for entry in setup.settings.zones if id(entry) not in replaced or entry in setup.strays]
    return with_rig(setup.scene, zones=(*others, *entries_for(zone_set, set_key(zone_set, sets), zones)))


def with_replaced(setup: Setup, zones: Iterable[Zone]) -> Scene:
    """These zones in place of those with their indices, or added."""
    return with_zones(setup, [*setup.character.zones, *zones])


def applies_to(zone: Zone, key: str) -> bool:
    """Whether this value means anything to the zone."""
    if key == "group":
        return bool(zone.format.groups)
    return key not in _MEASURES or key in (*zone.solid.dimensions, *zone.format.also_edits)


def with_value(setup: Setup, zones: Sequence[Zone], key: str, value: Any) -> Scene:
    return with_replaced(
        setup, (_changed(setup, zone, key, value) for zone in zones if applies_to(zone, key))
    )


def _changed(setup: Setup, zone: Zone, key: str, value: Any) -> Zone:
    """Its type and hit group follow each other, and a multiplier that was the game's stays the game's."""
    if key == "shape":
        return _reshaped(zone, SHAPES[value], setup.character.squared_radius)
    form, new = zone.format, replace(zone, **{key: value})
    if key == "group":
        new = replace(new, type=form.type_of(value))
    elif key in ("type", "bone"):
        new = replace(new, group=sided_group(setup.character, new))
    follows = key != "multiplier" and zone.multiplier == setup.zone_set.multiplier(zone)
    return replace(new, multiplier=setup.zone_set.multiplier(new)) if follows else new


def type_multiplier(setup: Setup, zones: Sequence[Zone]) -> float:
    """What zones of the first one's type pay: as most others do, or else as the game or a fit says."""
    like = zones[0]
    others = [
        zone.multiplier for zone in setup.character.hittable if zone.type == like.type and zone not in zones
    ]
    if others:
        return mode(others)
    if setup.zone_set.multipliers:
        return setup.zone_set.multiplier(like)
    part = next((part for part, zone_type in PART_TYPES.items() if zone_type == like.type != "none"), None)
    return usual_multiplier(part, like.format)


def _reshaped(zone: Zone, shape: Shape, squared_radius: bool) -> Zone:
    """Another shape that reaches about as far."""
    if shape is zone.solid:
        return zone
    size = shape.size_within(zone.solid.half_extents(zone.unscaled_size(squared_radius)))
    new = zone.sized(shape, vec3([rounded(part) for part in size]), squared_radius)
    return replace(new, radius=rounded(new.radius))


def without(setup: Setup, zones: Sequence[Zone]) -> Scene:
    return with_zones(setup, (zone for zone in setup.character.zones if zone not in zones))


def _next_index(setup: Setup) -> int:
    return next_index(setup.zone_set, (zone.index for zone in setup.character.zones))


def _appended(setup: Setup, zones: Sequence[Zone]) -> Edited:
    added = [replace(zone, index=index) for index, zone in enumerate(zones, _next_index(setup))]
    return with_replaced(setup, added), [zone.index for zone in added]


def adopted(setup: Setup, zone: Zone) -> Zone:
    """A new zone with the hit group and the multiplier that its game would give it."""
    grouped = replace(zone, group=new_group(setup.character, zone))
    return replace(grouped, multiplier=setup.zone_set.multiplier(grouped))


def with_new_zone(setup: Setup, bone: str | None) -> Edited:
    """A starter zone on that bone, or else on the first that has no zone."""
    character, rig = setup.character, setup.character.rig
    if character.zones and (character.misfit or not character.format.covers_body):
        # There is no body to measure, so it starts as a copy.
        like = character.zones[-1]
        return _appended(setup, [replace(like, bone=bone or like.bone, offset=ZERO)])
    starters = [adopted(setup, zone) for zone in limited(character, fit_zones(character, 0), FitOptions())]
    worn = {
        anchor.bone
        for zone in character.worn
        if not zone.bounds and (anchor := character.anchors.get(zone.bone))
    }
    if bone is None:
        return _appended(setup, [next((z for z in starters if rig.bone(z.bone) not in worn), starters[0])])
    smallest = min(starters, key=lambda zone: max(character.size(zone)))
    plain = adopted(
        setup, replace(smallest, bone=bone, type="none", multiplier=1.0, offset=ZERO, rotation=ZERO)
    )
    return _appended(setup, [next((z for z in starters if rig.bone(z.bone) == rig.bone(bone)), plain)])


def with_duplicates(setup: Setup, zones: Sequence[Zone]) -> Edited:
    return _appended(setup, zones)


def with_fitted(setup: Setup, fitted: "Fit | None" = None) -> Scene:
    """A whole fit takes the place of all zones but the bounds. Without one given, the usual one is made."""
    from rayscope.hits.fit.fitting import fit

    fitted = fitted or fit(setup.character, FitOptions())
    if not fitted.is_whole:
        return with_replaced(setup, fitted.zones)
    bounds = [zone for zone in setup.character.zones if zone.bounds]
    numbered = enumerate(fitted.zones, next_index(setup.zone_set, []))
    return with_zones(setup, [*bounds, *(adopted(setup, replace(zone, index=at)) for at, zone in numbered)])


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
