"""A hitbox's numbers, the zone that they describe, and the hit groups."""

from abc import ABC
from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Any, ClassVar

import numpy as np

from rayscope.errors import InputError
from rayscope.formats.asset import ZoneSet
from rayscope.games.file_format import FileFormat, Settings, settled, typed_values
from rayscope.geometry.shapes import BOX, CAPSULE, SPHERE, Shape
from rayscope.geometry.transforms import angles_matrix, floats, matrix_angles, rotation_between, vec3
from rayscope.hits.zone import ZERO, Limits, Multipliers, Zone, ZoneFormat, ZoneType
from rayscope.rig.names import side_of
from rayscope.values import Vec3, figure, parse_number, parse_vector

_GROUPS: dict[int, tuple[str, ZoneType]] = {
    0: ("generic", "none"),
    1: ("head", "head"),
    2: ("chest", "torso"),
    3: ("stomach", "torso"),
    4: ("left arm", "arm"),
    5: ("right arm", "arm"),
    6: ("left leg", "leg"),
    7: ("right leg", "leg"),
    8: ("neck", "head"),
    10: ("armour", "none"),
}
_MULTIPLIERS: dict[str, Multipliers] = {
    "counter-strike": {"1": 4.0, "3": 1.25, "6": 0.75, "7": 0.75},
    "half-life": {"1": 2.0},
    "half-life-skill": {"1": 3.0},
}
"""Half-Life's code has a head pay 2, which its skill settings raise to 3."""
_PLAIN_BOXES = Limits((BOX,), turns=False)
_NEAREST_TYPES: dict[ZoneType, ZoneType] = {"hand": "arm", "foot": "leg"}
_FIRST_GROUPS: dict[ZoneType, int] = {"head": 1, "torso": 2, "arm": 4, "leg": 6}
"""For a limb, the left one's. The right one's is the next."""
_SAME_TURN = 1e-9
NO_RADIUS = -1.0


@dataclass(frozen=True, kw_only=True)
class Hbox:
    group: int
    bone: str
    min: Vec3
    max: Vec3
    angles: Vec3 = ZERO
    """They turn both points about the bone's origin."""
    radius: float = NO_RADIUS
    name: str = ""

    @property
    def numbers(self) -> tuple[float, ...]:
        """In the order in which they are written."""
        return (*self.min, *self.max, *self.angles, self.radius)

    @property
    def is_plain(self) -> bool:
        """An unturned box, which is all that GoldSrc has."""
        return self.radius <= 0 and not any(self.angles)

    def zone(self, index: int, form: ZoneFormat) -> Zone:
        turn = angles_matrix(self.angles)
        half = (floats(self.max) - floats(self.min)) / 2
        zone = Zone(
            index=index,
            format=form,
            bone=self.bone,
            type=form.type_of(self.group),
            group=self.group,
            offset=vec3(turn @ (floats(self.min) + half)),
            name=self.name,
        )
        if self.radius <= 0:
            return replace(zone, shape=BOX.name, size=vec3(np.abs(half)), rotation=self.angles)
        height = float(np.linalg.norm(half))
        rotation = matrix_angles(turn @ rotation_between((1, 0, 0), half)) if height else self.angles
        return replace(zone, shape=CAPSULE.name, radius=self.radius, height=height, rotation=rotation)


class HitboxFormat(FileFormat, ABC):
    """What the hitboxes of a script and of a compiled model have in common."""

    noun = "hitbox"
    shapes: ClassVar[tuple[Shape, ...]] = (CAPSULE, BOX)
    compilers: ClassVar = {
        "goldsrc": _PLAIN_BOXES,
        "source": _PLAIN_BOXES,
        "csgo": Limits(shapes, turns=True),
    }
    groups: ClassVar = {group: name for group, (name, _) in _GROUPS.items()}
    multiplier_tables = _MULTIPLIERS

    def type_of(self, group: int) -> ZoneType:
        return _GROUPS.get(group, _GROUPS[0])[1]

    def group_for(self, zone: Zone, *, by_side: bool = False) -> int:
        zone_type = _NEAREST_TYPES.get(zone.type, zone.type)
        limb, side = zone_type in ("arm", "leg"), side_of(zone.bone)
        if (
            zone.group is not None
            and self.type_of(zone.group) == zone_type
            and not (by_side and limb and side)
        ):
            return zone.group
        return _FIRST_GROUPS.get(zone_type, 0) + (limb and side == "right")

    def lost(self, zone: Zone, box: Hbox, zone_set: ZoneSet) -> Iterator[str]:
        """What saving the zone as this box leaves behind."""
        saved = box.zone(zone.index, self)
        if zone.solid is not saved.solid and not (zone.solid is SPHERE and saved.solid is CAPSULE):
            yield f"a hitbox cannot be a {zone.shape}, so it is saved as the nearest {saved.shape}"
        if zone.type != saved.type:
            yield f"no hit group means {zone.type}, so it is saved as {saved.type}"
        if zone.multiplier != zone_set.multiplier(saved):
            yield f"the game sets multipliers, so ×{figure(zone.multiplier)} stays in the scene"
        if zone.strength is not None:
            yield "a hitbox has no impact strength, so that stays in the scene"


def nearest_hbox(zone: Zone, group: int, old: Hbox | None = None, squared_radius: bool = False) -> Hbox:
    """A round shape becomes a capsule of its length. What the zone leaves open is as in `old`."""
    size = floats(zone.unscaled_size(squared_radius)) * zone.scale
    old_angles = old.angles if old else ZERO
    turn = angles_matrix(zone.rotation)
    if not zone.solid.is_round or not size[1]:
        angles = old_angles if np.allclose(turn, angles_matrix(old_angles), 0, _SAME_TURN) else zone.rotation
        radius = old.radius if old and old.radius <= 0 else NO_RADIUS
        half = np.where(floats(old.max) < floats(old.min), -size, size) if old and old.radius <= 0 else size
    else:
        angles, radius = old_angles, float(size[1])
        height = (
            size[0] if zone.solid is CAPSULE else CAPSULE.size_within(zone.solid.half_extents(vec3(size)))[0]
        )
        half = angles_matrix(angles).T @ turn[:, 0] * height
    centre = angles_matrix(angles).T @ floats(zone.offset)
    numbers = {"min": vec3(centre - half), "max": vec3(centre + half), "angles": angles, "radius": radius}
    rounded = {key: settled(value, getattr(old, key, None)) for key, value in numbers.items()}
    return Hbox(group=group, bone=zone.bone, name=zone.name, **rounded)


def _group(text: str) -> int:
    if (group := parse_number(text)) < 0 or group % 1:
        raise InputError(f"it must be a whole number from 0, not {group:g}")
    return int(group)


def _radius(text: str) -> float:
    if (radius := parse_number(text)) < 0 and radius != NO_RADIUS:
        raise InputError(f"it must be above 0 for a capsule, or 0 or -1 for a box, not {radius:g}")
    return radius


def _name(text: str) -> str:
    return text.strip().strip("\"'“”")


_vector = partial(parse_vector, size=3)
_PARSERS: dict[str, Any] = {"min": _vector, "max": _vector, "radius": _radius, "group": _group, "bone": _name}
_PARSERS |= {"angles": _vector, "name": _name}


def typed_hbox(old: Hbox, settings: Settings) -> Hbox:
    def hint(key: str) -> str | None:
        if key.lower() == "multiplier":
            return "a hitbox holds no multiplier: the game sets it, so it lives in the scene"
        listed = f"a hitbox has no {key}; its keys are {', '.join(_PARSERS)}"
        return listed if key.lower() in {each.name for each in fields(Zone)} else None

    box = replace(old, **typed_values(settings, {key: (key, parse) for key, parse in _PARSERS.items()}, hint))
    if not box.bone:
        raise InputError("a hitbox needs a bone")
    return box
