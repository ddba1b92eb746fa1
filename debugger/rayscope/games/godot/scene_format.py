"""What a Godot scene means by its zones, and the ways to change them."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

from rayscope.errors import InputError, choices, place_of
from rayscope.formats.asset import Asset, ZoneSet
from rayscope.formats.files import digest, read_bytes
from rayscope.formats.patch import Patch, require_unchanged
from rayscope.formats.words import quoted
from rayscope.games.file_format import FileFormat, SavePlan, Settings, typed_values
from rayscope.games.godot.homes import collider, homes
from rayscope.games.godot.shapes import SHAPE_CLASSES
from rayscope.games.godot.writer import ZoneWriter
from rayscope.games.godot.zones import Colliders, SceneZones
from rayscope.geometry.shapes import Shape
from rayscope.geometry.transforms import Floats, floats
from rayscope.hits.character import Character
from rayscope.hits.zone import Multipliers, Zone
from rayscope.values import parse_number, parse_vector, require_not_negative

_vector = partial(parse_vector, size=3)


def _measure(key: str, text: str) -> Floats:
    value = floats(_vector(text) if key == "size" else [parse_number(text)])
    require_not_negative("it", *value.tolist())
    return value


def _one_of(known: tuple[str, ...], noun: str, text: str) -> str:
    name = text.strip().strip("\"'“”")
    if (place := place_of(name, known)) is None:
        raise InputError(f"there is no {noun} {quoted(name)}{choices(name, known, f'{noun}s')}")
    return known[place]


class SceneFormat(FileFormat):
    """Its zones are in metres in the world, whatever the scale of their nodes."""

    noun = "collision shape"
    precedence = 3
    shapes: ClassVar[tuple[Shape, ...]] = tuple(each.solid for each in SHAPE_CLASSES)
    multiplier_tables: ClassVar[Mapping[str, Multipliers]] = {"flat": {}}
    rests_on = "the scene as it is saved, without what its scripts do"
    is_tagged: ClassVar[bool] = False

    def plan_save(
        self, asset: Asset, zone_set: ZoneSet, character: Character, actor: Mapping[str, Any]
    ) -> SavePlan:
        assert isinstance(zone_set, SceneZones)
        require_unchanged(asset.sources, {path: digest(read_bytes(path)) for path in asset.sources})
        return ZoneWriter(zone_set, self.is_tagged).plan([zone for zone in character.zones if zone.bone])

    def saved_indices(self, zone_set: ZoneSet, zones: Iterable[Zone]) -> dict[int, int]:
        assert isinstance(zone_set, SceneZones)
        return {home.zone.index: place for place, home in enumerate(homes(zone_set, zones))}

    def edit(self, asset: Asset, zone_set: ZoneSet, index: int, settings: Settings) -> tuple[Patch, ...]:
        """A radius, height or size is the shape resource's own. An offset or rotation is the zone's."""
        assert isinstance(zone_set, SceneZones)
        zone = zone_set.stored[index]
        old, bones = collider(zone), zone_set.colliders.mounts.skeleton.bones
        parsers: dict[str, Any] = {key: partial(_measure, key) for key in old.measures}
        parsers |= {"offset": _vector, "rotation": _vector, "bone": partial(_one_of, bones, "bone")}
        if self.is_tagged:
            parsers |= {"type": partial(_one_of, self.types, "type"), "multiplier": parse_number}

        def hint(key: str) -> str | None:
            if key.lower() in ("type", "multiplier"):
                return f"this file holds no {key.lower()}, so it lives in Rayscope's scene"
            is_measure = key.lower() in ("radius", "height", "size")
            return (
                f"a {old.kind.name} has no {key}; its keys are {', '.join(parsers)}" if is_measure else None
            )

        values = typed_values(settings, {key: (key, parse) for key, parse in parsers.items()}, hint)
        if typed := {key: values.pop(key) for key in list(values) if key in old.measures}:
            size = old.kind.size(old.kind.after_setting(old.measures, typed), old.scales)
            zone = zone.sized(zone.solid, size, squared_radius=False)
        zones = [replace(zone, **values) if each.index == index else each for each in zone_set.stored]
        return ZoneWriter(zone_set, self.is_tagged).plan(zones).patches


class TaggedSceneFormat(SceneFormat):
    """With types and multipliers as metadata."""

    multiplier_tables: ClassVar[Mapping[str, Multipliers]] = {"metadata": {}}
    is_tagged = True


_PLAIN_SCENE, _TAGGED_SCENE = SceneFormat(), TaggedSceneFormat()


def format_of(colliders: Colliders) -> SceneFormat:
    return _TAGGED_SCENE if colliders.is_tagged else _PLAIN_SCENE
