"""`KEY=VALUE` as a person types it, made into a patch of a `.uc` or `.qc` file."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from rayscope.errors import InputError, suggestion
from rayscope.formats.patch import Patch
from rayscope.formats.words import quoted
from rayscope.games.unreal2.uc import Lineage
from rayscope.games.unreal2.uc_fields import (
    ACTOR_PROPERTIES,
    ZONE_PROPERTIES,
    Form,
    Property,
    meaning,
    unquoted,
)
from rayscope.games.unreal2.uc_writer import ClassEditor
from rayscope.games.valve.hbox import NO_RADIUS
from rayscope.games.valve.qc import Contents
from rayscope.games.valve.qc_writer import HitboxEditor
from rayscope.hits.zone import ZoneKind
from rayscope.values import parse_number, parse_vector

Settings = Iterable[tuple[str, str]]

_HBOX_FORMS: dict[str, Form] = {
    "min": "vector",
    "max": "vector",
    "radius": "number",
    "group": "number",
    "bone": "name",
    "angles": "vector",
    "name": "name",
}


def _parsed(form: Form, text: str) -> Any:
    if form == "vector":
        return parse_vector(text, 3)
    if form in ("number", "size"):
        return parse_number(text)
    return unquoted(text.strip()) if form in ("name", "class") else meaning(form, text)


def _values(
    settings: Settings, keys: Mapping[str, tuple[str, Form]], hint: Callable[[str], str | None]
) -> dict[str, Any]:
    """By field. `keys` gives each key's field and form, and `hint` knows those that belong elsewhere."""
    folded = {key.lower(): target for key, target in keys.items()}
    values = {}
    for key, text in settings:
        if key.lower() not in folded:
            advice = suggestion(key[:40], keys) or f"; the keys are {', '.join(keys)}"
            raise InputError(hint(key) or f"there is no key {quoted(key)}{advice}")
        field, form = folded[key.lower()]
        try:
            values[field] = _parsed(form, text)
        except InputError as error:
            raise InputError(f"{key}: {error.cause}") from None
    return values


def _keys(properties: Mapping[str, Property]) -> dict[str, tuple[str, Form]]:
    """The file's own names, and Rayscope's."""
    keys = {known.name: (field, known.form) for field, known in properties.items()}
    return {"class" if form == "class" else field: (field, form) for field, form in keys.values()} | keys


def _has_key(properties: Mapping[str, Property], key: str) -> bool:
    return key.lower() in map(str.lower, _keys(properties))


def edit_class_values(path: Path, settings: Settings) -> tuple[Patch, ...]:
    def hint(key: str) -> str | None:
        is_zone_key = any(_has_key(properties, key) for properties in ZONE_PROPERTIES.values())
        return f"{key} belongs to a zone: name one with --zone" if is_zone_key else None

    editor = ClassEditor(Lineage(path))
    keys = _keys(ACTOR_PROPERTIES)
    for field, value in _values(settings, keys, hint).items():
        editor.set_actor(field, value)
    return editor.patches()


def edit_class_zone(path: Path, kind: ZoneKind, index: int, settings: Settings) -> tuple[Patch, ...]:
    def hint(key: str) -> str | None:
        if kind == "area" and key.lower() == "type":
            return "an area's class gives its type: set class=Package.Name"
        return f"{key} belongs to the class: leave out --zone" if _has_key(ACTOR_PROPERTIES, key) else None

    editor = ClassEditor(Lineage(path))
    editor.set_zone(kind, index, _values(settings, _keys(ZONE_PROPERTIES[kind]), hint))
    return editor.patches()


def edit_hitbox(path: Path, set_name: str | None, index: int, settings: Settings) -> tuple[Patch, ...]:
    def hint(key: str) -> str | None:
        if key.lower() == "multiplier":
            return "a $hbox holds no multiplier: the game sets it, so it lives in the scene"
        listed = f"a $hbox has no {key}; its keys are {', '.join(_HBOX_FORMS)}"
        return listed if _has_key(ZONE_PROPERTIES["hitpoint"], key) else None

    values = _values(settings, {key: (key, form) for key, form in _HBOX_FORMS.items()}, hint)
    if "group" in values:
        if values["group"] < 0 or values["group"] % 1:
            raise InputError(f"group must be a whole number from 0, not {values['group']:g}")
        values["group"] = int(values["group"])
    if (radius := values.get("radius", 0)) < 0 and radius != NO_RADIUS:
        raise InputError(f"radius must be above 0 for a capsule, or 0 or -1 for a box, not {radius:g}")
    if values.get("bone") == "":
        raise InputError("a $hbox needs a bone")
    editor = HitboxEditor(Contents(path), set_name)
    editor.change(index, replace(editor.lines[index].value, **values))
    return editor.patches()
