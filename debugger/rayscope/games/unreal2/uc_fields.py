"""The UnrealScript properties that Rayscope knows, and what their text means."""

from dataclasses import dataclass
from typing import Any, Literal, get_args

from rayscope.errors import InputError, suggestion
from rayscope.formats.words import number, quoted
from rayscope.hits.actor import PROPERTY_NAMES
from rayscope.hits.zone import ZoneKind, ZoneType

Form = Literal["number", "size", "vector", "name", "flag", "type", "class"]
"""A size is a number that is never negative. A class stands for a zone type, and None for no area."""

ZONE_TYPES: tuple[ZoneType, ...] = get_args(ZoneType)
AXES = ("x", "y", "z")


@dataclass(frozen=True)
class Property:
    name: str
    form: Form

    @property
    def key(self) -> str:
        return self.name.lower()


ARRAY_NAMES: dict[ZoneKind, str] = {"hitpoint": "Hitpoints", "area": "BallisticCollision"}

ZONE_PROPERTIES: dict[ZoneKind, dict[str, Property]] = {
    "hitpoint": {
        "radius": Property("PointRadius", "size"),
        "height": Property("PointHeight", "size"),
        "scale": Property("PointScale", "size"),
        "bone": Property("PointBone", "name"),
        "offset": Property("PointOffset", "vector"),
        "multiplier": Property("DamageMultiplier", "number"),
        "type": Property("HitPointType", "type"),
    },
    "area": {
        "type": Property("AreaClass", "class"),
        "radius": Property("AreaRadius", "size"),
        "height": Property("AreaHeight", "size"),
        "scale": Property("AreaSizeScale", "size"),
        "bone": Property("AreaBone", "name"),
        "offset": Property("AreaOffset", "vector"),
        "strength": Property("AreaImpactStrength", "size"),
    },
}
"""By the field of `Zone` that each sets, in the order in which the engine writes them."""

ZONE_DEFAULTS: dict[ZoneKind, dict[str, Any]] = {"hitpoint": {"multiplier": 0.0}, "area": {"type": "torso"}}
"""Where a field that is left out differs from the default of `Zone`."""

_ACTOR_FORMS: dict[str, Form] = {
    "head_bone": "name",
    "head_height": "number",
    "online_offset": "vector",
    "extended_collision": "flag",
    "extended_offset": "vector",
}
ACTOR_PROPERTIES = {
    field: Property(name, _ACTOR_FORMS.get(field, "size")) for field, name in PROPERTY_NAMES.items()
}
"""By the field of `Actor` that each sets."""

_FLAGS = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False}


def unquoted(written: str) -> str:
    """The name within `"name"`, `'name'` or `Class'name'`."""
    if written.endswith("'"):
        return written[:-1].partition("'")[2]
    return written.strip('"“”')


def type_name(zone_type: ZoneType) -> str:
    return f"PHP_{zone_type.title()}"


def meaning(form: Form, written: str) -> Any:
    """The value of one piece of text. For a vector, that is one of its components."""
    bare = unquoted(written).strip()
    if form == "name":
        return "" if bare.lower() == "none" else bare
    if form == "class":
        if bare.lower() == "none":
            return "none"
        return "head" if "head" in bare.rpartition(".")[2].lower() else "torso"
    if form == "flag":
        if bare.lower() not in _FLAGS:
            raise InputError(f"{quoted(bare)} is neither True nor False")
        return _FLAGS[bare.lower()]
    if form == "type":
        return _zone_type(bare)
    value = number(bare)
    if form == "size" and value < 0:
        raise InputError(f"it must be 0 or more, not {value:g}")
    return value


def _zone_type(written: str) -> ZoneType:
    word = written.rpartition(".")[2].lower().removeprefix("php_")
    for position, zone_type in enumerate(ZONE_TYPES):
        if word in (zone_type, str(position)):  # Decompilers write the number.
            return zone_type
    names = [type_name(zone_type) for zone_type in ZONE_TYPES]
    hint = suggestion(f"php_{word[:40]}", names) or f"; those are {', '.join(names)}"
    raise InputError(f"{quoted(written)} is not a hitpoint type{hint}")
