"""Reading a scene, with errors that name the line and the key."""

import re
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import inspect

from rayscope.errors import InputError, suggestion
from rayscope.formats.files import MEGABYTE
from rayscope.formats.text import read_text
from rayscope.scene.model import VERSION, Scene
from rayscope.values import require_finite

SCENE_LIMIT = 8 * MEGABYTE
MOST_NESTING = 32

SomeTable = TypeVar("SomeTable", bound=msgspec.Struct)
KeyPath = Sequence[str | int]

_HEADER = re.compile(r"\s*(\[\[?)([\w.\s]+)\]")
_WORDING = {"`object`": "a table", "`array`": "a list", "`str`": "text", "`float`": "a number"}
_WORDING |= {"`int`": "a whole number", "`bool`": "true or false"}


def read_scene(path: Path) -> Scene:
    return parse_scene(read_text(path, SCENE_LIMIT).text, path)


def parse_scene(text: str, path: Path) -> Scene:
    def error(cause: str, keys: KeyPath) -> InputError:
        return InputError(cause, path, _line_of(text, keys))

    try:
        data = tomllib.loads(text)
    except RecursionError:
        raise InputError(f"values nest more than {MOST_NESTING} deep, which is the limit", path) from None
    except ValueError as fault:
        place = re.fullmatch(r"(.*) \(at line (\d+), column \d+\)", str(fault), re.S)
        cause, line = (place[1], int(place[2])) if place else (str(fault), text.count("\n") + 1)
        raise InputError(f"this is not valid TOML: {cause}", path, line) from None
    if not data:
        raise InputError("the scene is empty", path)
    version = data.get("version", VERSION)
    if isinstance(version, int) and not 1 <= version <= VERSION:
        raise error(f"version {version} is not one that this Rayscope reads (1 to {VERSION})", ["version"])
    if problem := _unusable(data, []):
        raise error(*problem)
    try:
        scene = msgspec.convert(data, Scene)
    except msgspec.ValidationError as fault:
        raise error(*_explained(str(fault), data, Scene)) from None
    try:
        if scene.pong:
            scene.pong.flight()
    except InputError as fault:
        raise error(fault.cause, ["pong", fault.cause.split()[0]]) from None
    return scene.with_files(lambda name: name.replace("\\", "/"))


def converted(values: object, table: type[SomeTable]) -> SomeTable:
    """Python values as a table, under the same rules as a file's."""
    data = msgspec.to_builtins(values, enc_hook=lambda value: value.tolist())
    if problem := _unusable(data, []):
        raise InputError(problem[0])
    try:
        return msgspec.convert(data, table)
    except msgspec.ValidationError as fault:
        raise InputError(_explained(str(fault), data, table)[0]) from None


def checked(scene: Scene) -> Scene:
    """An edited scene, once it is sure that it would open again after saving."""
    scene = converted(scene, Scene)
    if scene.pong:
        scene.pong.flight()
    return scene


def _dotted(keys: KeyPath) -> str:
    return "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in keys).lstrip(".")


def _unusable(value: Any, keys: KeyPath) -> tuple[str, KeyPath] | None:
    """The first number that is not finite, or nesting past the limit."""
    if len(keys) > MOST_NESTING:
        return f"values nest more than {MOST_NESTING} deep, which is the limit", keys
    if isinstance(value, dict | list | tuple):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        return next(filter(None, (_unusable(item, [*keys, key]) for key, item in items)), None)
    if isinstance(value, str) and "\0" in value:
        return f"{_dotted(keys)} holds a NUL character", keys
    try:
        if isinstance(value, float) or (isinstance(value, int) and value.bit_length() > 63):
            require_finite(_dotted(keys), float(value) if abs(value) < 1e300 else float("inf"))
    except InputError as fault:
        return fault.cause, keys
    return None


def _explained(message: str, data: Any, table: type) -> tuple[str, KeyPath]:
    """msgspec's message in the scene's words, and the keys that lead to the fault."""
    cause, _, where = message.partition(" - at `$")
    keys: list[str | int] = [name or int(place) for name, place in re.findall(r"\.(\w+)|\[(\d+)\]", where)]
    expected = _type_at(table, keys)
    if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", cause, re.S):
        known = [field.name for field in expected.fields] if isinstance(expected, inspect.StructType) else []
        hint = suggestion(unknown[1], known) or f"; the keys here are {', '.join(known)}"
        return f'unknown key "{_dotted([*keys, unknown[1]])}"{hint}', [*keys, unknown[1]]
    if missing := re.fullmatch(r"Object missing required field `(.*)`", cause):
        return f'{_dotted(keys)} needs "{missing[1]}"', keys
    if isinstance(expected, inspect.LiteralType):
        for key in keys:
            data = data[key]
        return f'{_dotted(keys)} is "{data}", but must be one of {", ".join(map(str, expected.values))}', keys
    cause = cause.replace(" | null", "")
    cause = cause.replace("`float` > 0.0", "a number above 0").replace(" >= 0.0", " of 0 or more")
    for jargon, plain in _WORDING.items():
        cause = cause.replace(jargon, plain)
    return ": ".join(filter(None, (_dotted(keys), cause[:1].lower() + cause[1:]))), keys


def _type_at(table: type, keys: KeyPath) -> inspect.Type | None:
    found: Any = inspect.type_info(table)
    for key in keys:
        if isinstance(found, inspect.StructType):
            found = next((field.type for field in found.fields if field.name == key), None)
        else:
            found = getattr(found, "item_type", None)
        if isinstance(found, inspect.UnionType):
            found = next(each for each in found.types if not isinstance(each, inspect.NoneType))
    return found if isinstance(found, inspect.Type) else None


def _line_of(text: str, keys: KeyPath) -> int | None:
    """The line that sets as much of `keys` as any line does. tomllib keeps no positions."""
    table: list[str | int] = []
    entries: dict[str, int] = {}
    best, depth = None, 0
    for number, line in enumerate(text.split("\n"), 1):
        if header := _HEADER.match(line):
            names = [name.strip() for name in header[2].split(".")]
            if header[1] == "[[":
                entries[".".join(names)] = entries.get(".".join(names), -1) + 1
            table = []
            for count, name in enumerate(names, 1):
                entry = entries.get(".".join(names[:count]))
                table += [name] if entry is None else [name, entry]
            here = table
        elif "=" in line and not line.lstrip().startswith("#"):
            here = [*table, *(name.strip(" \t\"'") for name in line.partition("=")[0].split("."))]
        else:
            continue
        shared = min(len(here), len(keys))
        if shared > depth and here[:shared] == list(keys[:shared]):
            best, depth = number, shared
    return best
