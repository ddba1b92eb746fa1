"""Reading a scene, with errors that name the line and the key."""

import math
import os
import re
import sys
import tomllib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import inspect

from rayscope.errors import InputError, suggestion
from rayscope.formats.files import MEGABYTE
from rayscope.formats.lookup import Finder
from rayscope.formats.text import read_text
from rayscope.scene.keys import KeyPath, dotted, line_of
from rayscope.scene.model import VERSION, Scene
from rayscope.values import LARGEST, require_finite

SCENE_LIMIT = 8 * MEGABYTE
MOST_NESTING = 32

SomeTable = TypeVar("SomeTable", bound=msgspec.Struct)

_BACKSLASH = "in double quotes a backslash starts an escape, so write a path with /"
_WORDING = {"`array` of length 2": "two numbers", "`array` of length 3": "three numbers"}
_WORDING |= {"`object`": "a table", "`array`": "a list", "`str`": "text", "`float`": "a number"}
_WORDING |= {"`int`": "a whole number", "`bool`": "true or false"}


def read_scene(path: Path) -> Scene:
    return scene_text_and_folder(path)[0]


def scene_text_and_folder(path: Path) -> tuple[Scene, str, Path]:
    """Its files are spelled as the disk has them, since a scene from Windows may differ in letter case."""
    text, finder = read_text(path, SCENE_LIMIT).text, Finder()
    scene = parse_scene(text, path)
    folder = scene_folder(path, scene.files)

    def spelled(name: str) -> str:
        found = finder.file(folder, name)
        if found is None or os.path.isfile(folder / name):  # noqa: PTH113 (it never raises)
            return name
        return (found if Path(name).is_absolute() else found.relative_to(folder)).as_posix()

    return scene.with_files(spelled), text, folder


def scene_folder(path: Path, files: Sequence[str] = ()) -> Path:
    """Where a scene's paths start: for a link, at the real scene, unless all `files` lie by the link."""
    if not os.path.islink(path):  # noqa: PTH114 (it never raises)
        return path.parent
    found = [Finder().file(path.parent, name) for name in files if not Path(name).is_absolute()]
    return path.parent if found and all(found) else Path(os.path.realpath(path)).parent


def parse_scene(text: str, path: Path) -> Scene:
    def error(cause: str, keys: KeyPath) -> InputError:
        return InputError(cause, path, line_of(text, keys))

    try:
        data = tomllib.loads(text)
    except RecursionError:
        raise InputError(f"values nest more than {MOST_NESTING} deep, which is the limit", path) from None
    except ValueError as fault:
        if path.suffix.lower() not in (".toml", ""):
            raise InputError("this is not a scene; those end in .toml", path) from None
        place = re.fullmatch(r"(.*) \(at line (\d+), column \d+\)", str(fault), re.S)
        cause, line = (place[1], int(place[2])) if place else (str(fault), text.count("\n") + 1)
        advice = f"; {_BACKSLASH}" if "\\" in text.split("\n")[line - 1] else ""
        raise InputError(f"this is not valid TOML: {cause}{advice}", path, line) from None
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
    for keys, name in scene.file_keys():
        if re.search(r"[\b\t\n\f\r]", name):
            raise error(f"{dotted(keys)} holds a control character: {_BACKSLASH}", keys)
    return scene.with_files(lambda name: name.replace("\\", "/"))


def converted(values: object, table: type[SomeTable]) -> SomeTable:
    """Python values as a table, under the same rules as a file's."""
    data = msgspec.to_builtins(values, enc_hook=_builtin)
    if problem := _unusable(data, []):
        raise InputError(problem[0])
    try:
        return msgspec.convert(data, table)
    except msgspec.ValidationError as fault:
        raise InputError(_explained(str(fault), data, table)[0]) from None


def _builtin(value: Any) -> Any:
    """numpy's values and a game's own vectors as lists and numbers. Anything else fails as text."""
    if hasattr(value, "tolist"):
        return value.tolist()
    return list(value) if isinstance(value, Iterable) else repr(value)


def checked(scene: Scene) -> Scene:
    """An edited scene, once it is sure that it would open again after saving."""
    scene = converted(scene, Scene)
    if scene.pong:
        scene.pong.flight()
    return scene


def _unusable(value: Any, keys: KeyPath) -> tuple[str, KeyPath] | None:
    """The first number, text or nesting that is past a limit."""
    if len(keys) > MOST_NESTING:
        return f"values nest more than {MOST_NESTING} deep, which is the limit", keys
    if isinstance(value, dict | list | tuple):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        return next(filter(None, (_unusable(item, [*keys, key]) for key, item in items)), None)
    if isinstance(value, str) and "\0" in value:
        return f"{dotted(keys)} holds a NUL character", keys
    try:
        if isinstance(value, int | float) and not abs(value) <= LARGEST:
            # TOML's whole numbers may be too long for a float.
            require_finite(dotted(keys), math.inf if abs(value) > sys.float_info.max else value)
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
        return f'unknown key "{dotted([*keys, unknown[1]])}"{hint}', [*keys, unknown[1]]
    if missing := re.fullmatch(r"Object missing required field `(.*)`", cause):
        return f'{dotted(keys)} needs "{missing[1]}"', keys
    if isinstance(expected, inspect.LiteralType):
        for key in keys:
            data = data[key]
        return f'{dotted(keys)} is "{data}", but must be one of {", ".join(map(str, expected.values))}', keys
    cause = cause.replace(" | null", "")
    cause = cause.replace("`float` > 0.0", "a number above 0").replace(" >= 0.0", " of 0 or more")
    for jargon, plain in _WORDING.items():
        cause = cause.replace(jargon, plain)
    return ": ".join(filter(None, (dotted(keys), cause[:1].lower() + cause[1:]))), keys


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
