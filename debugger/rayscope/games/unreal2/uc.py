"""UnrealScript classes: their zones and their own values, and which game's rules hold for them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rayscope.errors import located, nearest
from rayscope.formats.asset import Asset, ZoneSet
from rayscope.formats.words import quoted
from rayscope.games.unreal2.lineage import Lineage
from rayscope.games.unreal2.pawn import RulesName
from rayscope.games.unreal2.uc_fields import ACTOR_PROPERTIES, ARRAYS, AXES, UNREAD
from rayscope.games.unreal2.uc_syntax import ClassText
from rayscope.games.unreal2.zone_formats import (
    AREA_FORMAT,
    DARKEST_HOUR_FORMAT,
    HITPOINT_FORMAT,
    VEHICLE_FORMAT,
    ArrayFormat,
)
from rayscope.values import figure

_MOST_FIELDS_CHECKED = 50
_RULES_BY_ANCESTOR: dict[str, RulesName] = {
    **dict.fromkeys(("ropawn", "dhpawn"), "red-orchestra"),
    **dict.fromkeys(("kfpawn", "kfhumanpawn"), "killing-floor-player"),
    **dict.fromkeys(("vehicle", "rovehicle", "rowheeledvehicle", "rotreadcraft"), "vehicle"),
}
_DARKEST_HOUR_VEHICLES = {"dhvehicle", "dharmoredvehicle"}
_DEFAULTS: dict[str, dict[str, Any]] = {
    "Pawn": {"head_radius": 9.0, "head_height": 6.0, "collision_radius": 34.0, "collision_height": 78.0},
    "KFMonster": {"head_bone": "head", "head_radius": 7.0, "head_height": 2.0, "head_scale": 1.1}
    | {"head_health": 25.0, "collision_radius": 26.0, "collision_height": 44.0},
}
"""What the head check needs of the two classes that are most often missing."""


def _passed_over(found: ClassText) -> Iterator[str]:
    """Warnings about what looks like ours and is not read."""
    source = found.source
    for name, at in found.unread.items():
        yield located(UNREAD[name], source.path, source.line_at(at))
    for array in ARRAYS:
        names = {known.key: known.name for known in array.properties.values()}
        unknown = {
            str(key[2]): span
            for key, span in (found.values | found.structs).items()
            if key[0] == array.key and len(key) == 3 and key[2] not in names
        }
        for name, span in list(unknown.items())[:_MOST_FIELDS_CHECKED]:
            if meant := nearest(name[:40], names.values(), count=1, cutoff=0.85):
                cause = f'the field {quoted(name)} is not read; did you mean "{meant[0]}"?'
                yield located(cause, source.path, source.line_at(span.start))
    vectors = {
        known.key: known.name
        for properties in (ACTOR_PROPERTIES, *(array.properties for array in ARRAYS))
        for known in properties.values()
        if known.form == "vector"
    }
    strays = [key for key in found.values if key[1:] and key[-2] in vectors and key[-1] not in AXES]
    for key in strays[:_MOST_FIELDS_CHECKED]:
        cause = f"{vectors[str(key[-2])]} has X, Y and Z, so {quoted(str(key[-1]).upper())} is not read"
        yield located(cause, source.path, source.line_at(found.values[key].start))


def _unscaled(lineage: Lineage, form: ArrayFormat) -> Iterator[str]:
    entries = lineage.zone_fields(form.array).items()
    if indices := [str(index) for index, fields in entries if fields.get("bone") and "scale" not in fields]:
        yield f"{form.array.name}({', '.join(indices)}): no PointScale. The engine reads 0; 1 is used"


def _actor(lineage: Lineage, is_vehicle: bool, warnings: list[str]) -> dict[str, Any]:
    actor = lineage.fields((), ACTOR_PROPERTIES)
    for field in ("health", "draw_scale"):
        if actor.get(field) == 0:
            del actor[field]
            warnings.append(f"{ACTOR_PROPERTIES[field].name} is 0, so its default is used")
    if (stretch := lineage.draw_scale_3d()) != (1, 1, 1):
        warnings.append(f"DrawScale3D ({', '.join(map(figure, stretch))}) is not applied to the skeleton")
    known = (_RULES_BY_ANCESTOR.get(name) for name in lineage.names)
    if rules := "vehicle" if is_vehicle else next(filter(None, known), None):
        return actor | {"rules": rules}
    source = "KFMonster" if lineage.names[-1] == "kfmonster" else "Pawn"
    unset = {field: value for field, value in _DEFAULTS[source].items() if field not in actor}
    if (actor | unset).get("head_bone") and unset and lineage.is_cut_short:
        texts = {field: value if isinstance(value, str) else figure(value) for field, value in unset.items()}
        listed = ", ".join(f"{ACTOR_PROPERTIES[field].name}={text}" for field, text in texts.items())
        warnings.append(f"its parents are not all here, so the head check uses {source}'s defaults: {listed}")
        return actor | unset
    if actor.get("head_bone") and not actor.get("head_radius"):
        warnings.append("HeadRadius is 0, so no shot is a head shot")
    return actor


def read_uc(path: Path, encoding: str | None = None) -> Asset:
    lineage = Lineage(path, encoding)
    points = DARKEST_HOUR_FORMAT if _DARKEST_HOUR_VEHICLES & {*lineage.names} else VEHICLE_FORMAT
    formats = {"vehicle": points, "hitpoints": HITPOINT_FORMAT, "areas": AREA_FORMAT}
    sets = [ZoneSet(name, form, form.zones(lineage)) for name, form in formats.items()]
    own = [
        warning
        for form in {HITPOINT_FORMAT, points} - {DARKEST_HOUR_FORMAT}
        for warning in _unscaled(lineage, form)
    ]
    actor = _actor(lineage, bool(sets[0].zones), own)
    passed_over = [warning for each in lineage.classes for warning in _passed_over(each)]
    return Asset(
        path=path,
        zone_sets=tuple(each for each in sets if each.zones) or (sets[actor.get("rules") != "vehicle"],),
        actor=actor,
        warnings=(*lineage.warnings, *passed_over, *(located(warning, path) for warning in own)),
        sources=lineage.sources,
    )
