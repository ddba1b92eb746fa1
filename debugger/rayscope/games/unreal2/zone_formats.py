"""The arrays of zones in a class: what their values mean, and how they are written back."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any, ClassVar, NamedTuple

import numpy as np

from rayscope.formats.asset import Asset, ZoneSet
from rayscope.formats.patch import Patch, require_unchanged
from rayscope.games.file_format import FileFormat, SavePlan, Settings, about, settled, typed_values
from rayscope.games.unreal2.lineage import Lineage
from rayscope.games.unreal2.pawn import RULES, Pawn, pawn_of
from rayscope.games.unreal2.uc_fields import (
    ACTOR_PROPERTIES,
    AREAS,
    ARRAYS,
    HITPOINTS,
    VEHICLE_POINTS,
    Property,
    ZoneArray,
)
from rayscope.games.unreal2.uc_writer import ClassEditor, spelled
from rayscope.geometry.shapes import CYLINDER, SPHERE, Shape
from rayscope.geometry.solids import Solids
from rayscope.geometry.transforms import angles_matrix
from rayscope.hits.character import Character
from rayscope.hits.zone import ZERO, Placement, Zone, ZoneType
from rayscope.values import Vec3, figure, figures


def _in_bone(character: Character, scale: float = 1.0) -> Vec3:
    """The factors of an offset in a bone's space, which ActorX mirrors in Y against the engine."""
    return scale, -scale if character.rig.skeleton.mirrored_y else scale, scale


class ArrayFormat(FileFormat):
    array: ClassVar[ZoneArray]
    shapes: ClassVar[tuple[Shape, ...]] = (CYLINDER,)
    turns = by_position = False
    holds_actor = True
    precedence = 0

    def zones(self, lineage: Lineage) -> tuple[Zone, ...]:
        defaults = {"shape": self.shapes[0].name, **self.array.defaults}
        entries = lineage.zone_fields(self.array).items()
        return tuple(Zone(index=index, format=self, **defaults | fields) for index, fields in entries)

    def type_name(self, zone_type: ZoneType) -> str:
        return self.array.properties["type"].enum.get(zone_type, zone_type)

    def plan_save(
        self, asset: Asset, zone_set: ZoneSet, character: Character, actor: Mapping[str, Any]
    ) -> SavePlan:
        lineage = Lineage(asset.path, asset.encoding)
        require_unchanged(asset.sources, lineage.sources)
        editor, entries = ClassEditor(lineage), lineage.zone_fields(self.array)
        olds, unsaved = {zone.index: zone for zone in zone_set.zones}, []
        for zone in character.zones:
            old = olds.pop(zone.index, None)
            held = self._held(zone, character.squared_radius)
            values = self._values(held, old, entries.get(zone.index, {}))
            unsaved += [
                about(zone, each) for each in (*self._typed(values, zone, old, zone_set), *self._lost(zone))
            ]
            editor.set_zone(self.array, zone.index, values)
        for zone in olds.values():
            if not zone.switched_off:
                editor.set_zone(self.array, zone.index, self.array.off)
        known = Pawn(**asset.actor)
        for field, wanted in actor.items():
            value = settled(wanted, getattr(known, field))
            if value == getattr(known, field):
                continue
            if field not in ACTOR_PROPERTIES:
                unsaved.append(f"No property holds the {field}, so that stays in the scene.")
            elif field == "health" and value % 1:
                unsaved.append(
                    f"Health is a whole number in a .uc file, so {figure(value)} stays in the scene."
                )
            else:
                editor.set_actor(field, value)
        return SavePlan(editor.patches(), tuple(unsaved))

    def _held(self, zone: Zone, squared_radius: bool) -> Zone:
        """As the array's own shape, unturned, and reaching as far as the zone does."""
        shape = self.shapes[0]
        if zone.solid is shape and not any(zone.rotation):
            return zone
        solid = Solids.of(zone.solid, ZERO, angles_matrix(zone.rotation), zone.unscaled_size(squared_radius))
        length, width, depth = np.diagonal(solid.farthest(np.eye(3))[0]).tolist()
        size = shape.size(math.sqrt(width * depth), length, ZERO)
        return replace(
            zone if zone.solid is shape else zone.sized(shape, size, squared_radius), rotation=ZERO
        )

    def _values(self, zone: Zone, old: Zone | None, written: Mapping[str, Any]) -> dict[str, Any]:
        """Those that have to be set. `written` is what the entry holds, which even a new zone may have."""
        values = {}
        for field in self.array.properties:
            value, was = getattr(zone, field), getattr(old, field, None)
            # The game takes a strength of 0 for none.
            value = settled(0.0 if value is None and written.get(field) else value, was)
            if value != was and (value != "" or field in written):
                values[field] = value
        return values

    def _typed(self, values: dict[str, Any], zone: Zone, old: Zone | None, zone_set: ZoneSet) -> list[str]:
        """Puts the type among `values` into the array's terms, or takes it out and says so."""
        if zone.type in self.types or not values.pop("type", None):
            return []
        return [f"a {self.noun} cannot be of the type {zone.type}, so that stays in the scene"]

    def _lost(self, zone: Zone) -> Iterator[str]:
        held, properties = self.shapes[0], self.array.properties
        if zone.solid is not held:
            yield f"a .uc file cannot hold a {zone.shape} here, so it is saved as the nearest {held.name}"
        elif any(zone.rotation):
            yield f"a .uc file holds no rotation, so {figures(zone.rotation)} stays in the scene"
        if zone.name:
            yield "a .uc file holds no names, so this one stays in the scene"
        if "multiplier" not in properties and zone.multiplier != 1:
            yield f"the {self.noun} has no multiplier, so ×{figure(zone.multiplier)} stays in the scene"
        if "strength" not in properties and zone.strength is not None:
            yield f"the {self.noun} has no impact strength, so that stays in the scene"

    def edit(self, asset: Asset, zone_set: ZoneSet, index: int, settings: Settings) -> tuple[Patch, ...]:
        def hint(key: str) -> str | None:
            if key.lower() == "type":
                return "an area's class gives its type: set class=Package.Name"
            return (
                f"{key} belongs to the class: leave out --zone" if _has_key(ACTOR_PROPERTIES, key) else None
            )

        editor = ClassEditor(Lineage(asset.path, asset.encoding))
        editor.set_zone(self.array, index, typed_values(settings, _keys(self.array.properties), hint))
        return editor.patches()

    def edit_actor(self, asset: Asset, settings: Settings) -> tuple[Patch, ...]:
        def hint(key: str) -> str | None:
            is_zone_key = any(_has_key(array.properties, key) for array in ARRAYS)
            return f"{key} belongs to a zone: name one with --zone" if is_zone_key else None

        editor = ClassEditor(Lineage(asset.path, asset.encoding))
        for field, value in typed_values(settings, _keys(ACTOR_PROPERTIES), hint).items():
            editor.set_actor(field, value)
        return editor.patches()

    def line(self, zone: Zone, squared_radius: bool) -> str:
        """The zone as an entry of this array."""
        own = replace(zone, format=self).sized(zone.solid, zone.unscaled_size(squared_radius), squared_radius)
        held = self._held(own, squared_radius)
        texts = []
        for field, value in self._values(held, None, {}).items():
            known = self.array.properties[field]
            if known.form == "class":
                value = (
                    zone.record.name
                    if isinstance(zone.record, AreaClass)
                    else f"{'Head' if value == 'head' else 'Body'}Collision"
                )
            if known.form != "vector":
                texts.append(f"{known.name}={spelled(known, value)}")
            elif parts := [
                f"{axis}={spelled(known, part)}" for axis, part in zip("XYZ", value, strict=True) if part
            ]:
                texts.append(f"{known.name}=({','.join(parts)})")
        return f"{self.array.name}({zone.index})=({','.join(texts)})"


def _keys(properties: Mapping[str, Property]) -> dict[str, tuple[str, Callable[[str], Any]]]:
    """Rayscope's names, and the file's own."""
    own = {
        "class" if known.form == "class" else field: (field, known.typed)
        for field, known in properties.items()
    }
    return own | {known.name: (field, known.typed) for field, known in properties.items()}


def _has_key(properties: Mapping[str, Property], key: str) -> bool:
    return key.lower() in map(str.lower, _keys(properties))


class Hitpoints(ArrayFormat):
    array, noun, rule = HITPOINTS, "hitpoint", "sum"
    first_index = 1
    may_be_squared = True
    rests_on = "a guess at the game's native trace"

    def is_bounds(self, zone: Zone) -> bool:
        return zone.index == 0 and zone.type == "none" and not zone.multiplier

    def placement(self, zone: Zone, character: Character) -> Placement:
        # The stand-in's pelvis has its X up, where the game's own has its Z.
        along_z = (
            zone.bounds and RULES[pawn_of(character).rules].bounds_along_z and not character.rig.stand_in
        )
        return Placement(scale=zone.scale, offset_factors=_in_bone(character), along_z=along_z)


class AreaClass(NamedTuple):
    name: str
    strength: float | None
    """Its own default, if its source could be found."""


class Areas(ArrayFormat):
    array, noun, rule = AREAS, "area", "energy"
    types = ("head", "torso")
    upright = True
    behind_collision = False
    precedence = 2

    def zones(self, lineage: Lineage) -> tuple[Zone, ...]:
        """The game spawns no area whose class is None, and takes a strength of 0 for none."""
        zones = (zone for zone in super().zones(lineage) if zone.type != "none")
        named = [(zone, lineage.area_class(zone.index) or "") for zone in zones]
        classes = {
            name: AreaClass(name, lineage.impact_strength(name)) for name in {name for _, name in named}
        }
        return tuple(
            replace(zone, strength=zone.strength or None, record=classes[name]) for zone, name in named
        )

    def placement(self, zone: Zone, character: Character) -> Placement:
        scale = (zone.scale or 1.0) * character.rig.scale
        factors = _in_bone(character, scale) if zone.bone else (scale, scale, scale)
        return Placement(scale=scale, offset_factors=factors, along_z=True)

    def strength(self, zone: Zone, character: Character) -> float:
        """The game scales only a strength that the entry sets."""
        if not zone.strength and isinstance(zone.record, AreaClass) and zone.record.strength is not None:
            return zone.record.strength
        return super().strength(zone, character) * character.rig.scale

    def _typed(self, values: dict[str, Any], zone: Zone, old: Zone | None, zone_set: ZoneSet) -> list[str]:
        if not values.pop("type", None):
            return []
        alike = (each.record for each in zone_set.zones if each.type == zone.type)
        if name := next((record.name for record in alike if isinstance(record, AreaClass)), ""):
            values["type"] = name
            return []
        if not old:
            values.clear()
        what = "its type" if old else "it"
        return [f"no area here has a {zone.type} class to copy, so {what} stays in the scene"]


class VehiclePoints(ArrayFormat):
    """Red Orchestra's `IsPointShot`."""

    array, noun, rule = VEHICLE_POINTS, "vehicle hitpoint", "sum"
    shapes = (SPHERE,)
    types = ("none", "driver", "engine", "ammo")
    covers_body = behind_collision = False
    also_edits: ClassVar[tuple[str, ...]] = ("height",)
    rests_on = "hitpoints alone, without the hull and its armour"

    def placement(self, zone: Zone, character: Character) -> Placement:
        return Placement(scale=zone.scale, offset_on_actor=True, lead=(zone.height * zone.scale, 0.0, 0.0))


class DarkestHourPoints(VehiclePoints):
    """`DHVehicle.IsPointShot` has no `PointHeight` or `PointScale`, and turns the offset with the bone."""

    also_edits = ()

    def placement(self, zone: Zone, character: Character) -> Placement:
        return Placement(offset_factors=_in_bone(character))


HITPOINT_FORMAT, AREA_FORMAT = Hitpoints(), Areas()
VEHICLE_FORMAT, DARKEST_HOUR_FORMAT = VehiclePoints(), DarkestHourPoints()


def uc_line(zone: Zone, squared_radius: bool = False) -> str:
    """An entry of its own array, or else of `Hitpoints`."""
    return (zone.format if isinstance(zone.format, ArrayFormat) else HITPOINT_FORMAT).line(
        zone, squared_radius
    )
