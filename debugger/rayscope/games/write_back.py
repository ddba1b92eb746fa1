"""Saving zones and class values into the game's own files, and copying a zone as a line of one."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rayscope.formats.asset import Asset
from rayscope.formats.patch import Patch, require_unchanged
from rayscope.formats.spelling import DECIMALS
from rayscope.games.unreal2.uc import Lineage, zones_of
from rayscope.games.unreal2.uc_fields import ACTOR_PROPERTIES, ARRAY_NAMES, ZONE_PROPERTIES
from rayscope.games.unreal2.uc_writer import ClassEditor, spelled
from rayscope.games.valve.hbox import Hbox, nearest_hbox
from rayscope.games.valve.qc import Contents
from rayscope.games.valve.qc_writer import HitboxEditor, hbox_text
from rayscope.geometry.transforms import angles_matrix, floats
from rayscope.hits.actor import Actor
from rayscope.hits.zone import ZERO, Zone, ZoneKind
from rayscope.values import figure, figures

_UNCHANGED = 0.5 * 10**-DECIMALS


@dataclass(frozen=True)
class SavePlan:
    patches: tuple[Patch, ...] = ()
    """One for each file that changes."""
    unsaved: tuple[str, ...] = ()
    """Sentences on what the format cannot hold, and so stays in the scene."""


def plan_save(
    file: Asset,
    zones: Sequence[Zone],
    actor: Mapping[str, Any],
    *,
    kind: ZoneKind,
    hitbox_set: str | None = None,
    squared_radius: bool = False,
) -> SavePlan:
    """What makes `file` hold `zones`, which are all that it should have of that kind, and `actor`.

    Nothing is written. Removing a `$hbox` renumbers those after it, and new ones go last.
    """
    known = Actor(**file.actor)
    wanted = {field: _settled(value, getattr(known, field)) for field, value in actor.items()}
    changed = {field: value for field, value in wanted.items() if value != getattr(known, field)}
    suffix = file.path.suffix.lower()
    if suffix == ".uc":
        return _plan_class(file, zones, changed, kind, squared_radius)
    unsaved = tuple(f"A {suffix} file holds no {ACTOR_PROPERTIES[field].name}." for field in changed)
    if suffix not in (".qc", ".qci") or kind != "hitbox":
        return SavePlan((), (*_foreign_zones(file, zones), *unsaved))
    plan = _plan_hitboxes(file, zones, hitbox_set, squared_radius)
    return replace(plan, unsaved=plan.unsaved + unsaved)


def _settled(value: Any, old: Any) -> Any:
    """Numbers are rounded, and those that differ from the file's only by rounding stay the file's."""
    if isinstance(value, tuple | list):
        return tuple(_settled(part, was) for part, was in zip(value, old or ZERO, strict=True))
    if isinstance(value, bool) or not isinstance(value, int | float):
        return value
    return old if old is not None and abs(value - old) < _UNCHANGED else round(value, DECIMALS) + 0.0


def _foreign_zones(file: Asset, zones: Sequence[Zone]) -> list[str]:
    return [f"{file.path.name} cannot hold these zones."] if zones else []


def _about(zone: Zone, sentence: str) -> str:
    return f"Zone {zone.index} ({zone.label}): {sentence}."


def _plan_hitboxes(file: Asset, zones: Sequence[Zone], set_name: str | None, squared: bool) -> SavePlan:
    contents = Contents(file.path)
    require_unchanged(file.sources, contents.sources)
    editor = HitboxEditor(contents, set_name)
    wanted = {zone.index: zone for zone in sorted(zones, key=lambda zone: zone.index) if zone.bone}
    olds = dict(enumerate(line.value for line in editor.lines))
    boxes = {index: _rounded_hbox(zone, olds.get(index), squared) for index, zone in wanted.items()}
    for index in olds:
        if index in boxes:
            editor.change(index, boxes[index])
        else:
            editor.remove(index)
    if added := {index: box for index, box in boxes.items() if index not in olds}:
        editor.add(added)
    unsaved = [
        _about(zone, each) for zone in wanted.values() for each in _beyond_hbox(zone, boxes[zone.index])
    ]
    return SavePlan(editor.patches(), tuple(unsaved))


def _rounded_hbox(zone: Zone, old: Hbox | None, squared_radius: bool) -> Hbox:
    box = nearest_hbox(zone, old, squared_radius)
    numbers = ("min", "max", "angles", "radius")
    return replace(box, **{key: _settled(getattr(box, key), getattr(old, key, None)) for key in numbers})


def _beyond_hbox(zone: Zone, box: Hbox) -> Iterator[str]:
    saved = box.zone(zone.index)
    if zone.shape == "cylinder":
        yield "a $hbox cannot be a cylinder, so it is saved as the nearest capsule"
    if zone.type != saved.type:
        yield f"no hit group means {zone.type}, so it is saved as {saved.type}"
    if zone.multiplier != saved.multiplier:
        yield f"the game sets multipliers, so ×{figure(zone.multiplier)} stays in the scene"
    if zone.strength is not None:
        yield "a $hbox has no impact strength, so that stays in the scene"


def _plan_class(
    file: Asset, zones: Sequence[Zone], actor: Mapping[str, Any], kind: ZoneKind, squared: bool
) -> SavePlan:
    lineage = Lineage(file.path)
    require_unchanged(file.sources, lineage.sources)
    editor = ClassEditor(lineage)
    if kind in ARRAY_NAMES:
        unsaved = _set_zones(editor, lineage, zones, kind, squared)
    else:
        unsaved = _foreign_zones(file, zones)
    for field, value in actor.items():
        if field == "health" and value % 1:
            unsaved.append(f"Health is a whole number in a .uc file, so {figure(value)} stays in the scene.")
        else:
            editor.set_actor(field, value)
    return SavePlan(editor.patches(), tuple(unsaved))


def _set_zones(
    editor: ClassEditor, lineage: Lineage, zones: Sequence[Zone], kind: ZoneKind, squared: bool
) -> list[str]:
    entries = lineage.zone_fields(kind)
    olds = {zone.index: zone for zone in zones_of(kind, entries)}
    classes = {
        zone.type: name
        for zone in olds.values()
        if kind == "area" and (name := editor.area_class(zone.index))
    }
    unsaved = []
    for zone in sorted(zones, key=lambda zone: zone.index):
        old = olds.pop(zone.index, None)
        cylinder = zone if zone.shape == "cylinder" else _nearest_cylinder(zone, squared)
        values = _class_values(cylinder, kind, old, entries.get(zone.index, {}))
        if kind == "area" and values.pop("type", None):
            if zone.type not in classes:
                what = "its type stays" if old else "it stays"
                unsaved.append(
                    _about(zone, f"no area here has a {zone.type} class to copy, so {what} in the scene")
                )
                if not old:
                    continue
            else:
                values["type"] = classes[zone.type]
        editor.set_zone(kind, zone.index, values)
        unsaved += [_about(zone, each) for each in _beyond_class(zone, kind)]
    for zone in olds.values():
        if not zone.switched_off:
            editor.set_zone(kind, zone.index, {"type": "None"} if kind == "area" else {"bone": ""})
    return unsaved


def _class_values(zone: Zone, kind: ZoneKind, old: Zone | None, written: Mapping[str, Any]) -> dict[str, Any]:
    """Those that have to be set. `written` is what the entry holds, which even a new zone may have."""
    values = {}
    for field in ZONE_PROPERTIES[kind]:
        value, was = getattr(zone, field), getattr(old, field, None)
        if value is None and field in written:
            value = zone.impact_strength
        value = _settled(value, was)
        if value != was and (value != "" or field in written):
            values[field] = value
    return values


def _beyond_class(zone: Zone, kind: ZoneKind) -> Iterator[str]:
    if zone.shape != "cylinder":
        yield f"a .uc file cannot hold a {zone.shape}, so it is saved as the nearest cylinder"
    elif any(zone.rotation):
        yield f"a .uc file holds no rotation, so {figures(zone.rotation)} stays in the scene"
    if zone.name:
        yield "a .uc file holds no names, so this one stays in the scene"
    if kind == "area" and zone.multiplier != 1:
        yield f"an area has no multiplier, so ×{figure(zone.multiplier)} stays in the scene"
    if kind == "hitpoint" and zone.strength is not None:
        yield "a hitpoint has no impact strength, so that stays in the scene"


def _nearest_cylinder(zone: Zone, squared_radius: bool) -> Zone:
    """Along the bone's X, and reaching as far as the zone does."""
    size = floats(replace(zone, scale=1.0).solid_size(squared_radius))
    turn = np.abs(angles_matrix(zone.rotation))
    if zone.shape == "box":
        reach = turn @ size
    else:
        across = np.sqrt(np.maximum(1 - turn[:, 0] ** 2, 0)) if zone.shape == "cylinder" else 1
        reach = turn[:, 0] * size[0] + across * size[1]
    radius = reach[1] * reach[2] if squared_radius and zone.kind != "area" else math.sqrt(reach[1] * reach[2])
    return replace(zone, shape="cylinder", radius=float(radius), height=float(reach[0]), rotation=ZERO)


def uc_line(zone: Zone, squared_radius: bool = False) -> str:
    """A `Hitpoints` entry, or for an area a `BallisticCollision` one with a class name to replace."""
    kind: ZoneKind = "area" if zone.kind == "area" else "hitpoint"
    values = _class_values(_nearest_cylinder(zone, squared_radius), kind, None, {})
    if kind == "area":
        values["type"] = "HeadCollision" if zone.type == "head" else "BodyCollision"
    texts = []
    for field, value in values.items():
        known = ZONE_PROPERTIES[kind][field]
        if known.form != "vector":
            texts.append(f"{known.name}={spelled(known.form, value)}")
        elif parts := [
            f"{axis}={spelled('number', part)}" for axis, part in zip("XYZ", value, strict=True) if part
        ]:
            texts.append(f"{known.name}=({','.join(parts)})")
    return f"{ARRAY_NAMES[kind]}({zone.index})=({','.join(texts)})"


def hbox_line(zone: Zone, squared_radius: bool = False) -> str:
    return hbox_text(_rounded_hbox(zone, None, squared_radius))
