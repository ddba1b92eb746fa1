"""The UnrealScript properties that Rayscope knows, and what their text means."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from rayscope.errors import InputError, suggestion
from rayscope.formats.words import number, quoted
from rayscope.hits.zone import ZoneType
from rayscope.values import parse_number, parse_vector

Form = Literal["number", "size", "vector", "name", "flag", "type", "class"]
"""A size is a number that is never negative. A class stands for a zone type, and None for no area."""

AXES = ("x", "y", "z")
_FLAGS = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False}


def unquoted(written: str) -> str:
    """The name within `"name"`, `'name'` or `Class'name'`."""
    if written.endswith("'"):
        return written[:-1].partition("'")[2]
    return written.strip('"“”')


@dataclass(frozen=True)
class Property:
    name: str
    form: Form
    enum: Mapping[ZoneType, str] = field(default_factory=dict)
    """For a type: the game's names, in its order."""

    @property
    def key(self) -> str:
        return self.name.lower()

    def meaning(self, written: str) -> Any:
        """The value of one piece of a file's text. For a vector, that is one of its components."""
        bare = unquoted(written).strip()
        if self.form == "name":
            return "" if bare.lower() == "none" else bare
        if self.form == "class":
            if bare.lower() == "none":
                return "none"
            return "head" if "head" in bare.rpartition(".")[2].lower() else "torso"
        if self.form == "flag":
            if bare.lower() not in _FLAGS:
                raise InputError(f"{quoted(bare)} is neither True nor False")
            return _FLAGS[bare.lower()]
        if self.form == "type":
            return self._zone_type(bare)
        value = number(bare)
        if self.form == "size" and value < 0:
            raise InputError(f"it must be 0 or more, not {value:g}")
        return value

    def typed(self, text: str) -> Any:
        """The whole value, as a person types it. A class stays its name."""
        if self.form == "vector":
            return parse_vector(text, 3)
        if self.form in ("number", "size"):
            return parse_number(text)
        return unquoted(text.strip()) if self.form in ("name", "class") else self.meaning(text)

    def _zone_type(self, written: str) -> ZoneType:
        word = written.rpartition(".")[2].lower()
        for position, (zone_type, name) in enumerate(self.enum.items()):
            if word in (zone_type, name.lower(), str(position)):  # Decompilers write the number.
                return zone_type
        names = list(self.enum.values())
        prefix = names[0].partition("_")[0].lower() + "_"
        hint = suggestion(prefix + word.removeprefix(prefix)[:40], names) or f"; those are {', '.join(names)}"
        raise InputError(f"{quoted(written)} is not a hitpoint type{hint}")


@dataclass(frozen=True)
class ZoneArray:
    name: str
    properties: Mapping[str, Property]
    """By the field of `Zone` that each sets, in the order in which the engine writes them."""
    defaults: Mapping[str, Any]
    """Where a field that is left out differs from the default of `Zone`."""
    off: Mapping[str, Any]
    """What switches an entry off."""

    @property
    def key(self) -> str:
        return self.name.lower()


def _points(name: str, types: Mapping[ZoneType, str]) -> ZoneArray:
    properties = {
        "radius": Property("PointRadius", "size"),
        "height": Property("PointHeight", "size" if "head" in types else "number"),
        "scale": Property("PointScale", "size"),
        "bone": Property("PointBone", "name"),
        "offset": Property("PointOffset", "vector"),
        "multiplier": Property("DamageMultiplier", "number"),
        "type": Property("HitPointType", "type", types),
    }
    return ZoneArray(name, properties, {"multiplier": 0.0}, {"bone": ""})


_BODY_TYPES: tuple[ZoneType, ...] = ("none", "head", "torso", "arm", "leg", "hand", "foot")
HITPOINTS = _points("Hitpoints", {each: f"PHP_{each.title()}" for each in _BODY_TYPES})
VEHICLE_POINTS = _points(
    "VehHitpoints",
    {"none": "HP_Normal", "driver": "HP_Driver", "engine": "HP_Engine", "ammo": "HP_AmmoStore"},
)
AREAS = ZoneArray(
    "BallisticCollision",
    {
        "type": Property("AreaClass", "class"),
        "radius": Property("AreaRadius", "size"),
        "height": Property("AreaHeight", "size"),
        "scale": Property("AreaSizeScale", "size"),
        "bone": Property("AreaBone", "name"),
        "offset": Property("AreaOffset", "vector"),
        "strength": Property("AreaImpactStrength", "size"),
    },
    {"type": "torso"},
    {"type": "None"},
)
ARRAYS = (HITPOINTS, VEHICLE_POINTS, AREAS)

ACTOR_PROPERTIES = {
    "health": Property("Health", "size"),
    "health_max": Property("HealthMax", "size"),
    "draw_scale": Property("DrawScale", "size"),
    "pre_pivot": Property("PrePivot", "vector"),
    "head_bone": Property("HeadBone", "name"),
    "head_point": Property("HeadHitPointName", "name"),
    "head_radius": Property("HeadRadius", "size"),
    "head_height": Property("HeadHeight", "number"),
    "head_scale": Property("HeadScale", "size"),
    "head_health": Property("HeadHealth", "size"),
    "online_offset": Property("OnlineHeadshotOffset", "vector"),
    "online_scale": Property("OnlineHeadshotScale", "size"),
    "collision_radius": Property("CollisionRadius", "size"),
    "collision_height": Property("CollisionHeight", "size"),
    "extended_collision": Property("bUseExtendedCollision", "flag"),
    "extended_offset": Property("ColOffset", "vector"),
    "extended_radius": Property("ColRadius", "size"),
    "extended_height": Property("ColHeight", "size"),
}
"""By the field of `Pawn` that each sets."""

DRAW_SCALE_3D = Property("DrawScale3D", "vector")
IMPACT_STRENGTH = Property("ImpactStrength", "size")
"""Of an area's class."""
DAMAGE_PROPERTIES = {"damage": Property("Damage", "size"), "most": Property("DamageMax", "size")}
"""Of a projectile, and of a fire mode that hits at once."""

UNREAD = {
    "hitzones": "HitZones are not read: Unreal 3 keeps their shapes in the physics asset, not in the class",
    "newvehhitpoints": "NewVehHitpoints, the points of the gun and its optics, are not read",
}
"""Properties that would change a verdict, with the warning for each."""
