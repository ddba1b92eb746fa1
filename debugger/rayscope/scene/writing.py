"""Saving a scene. The user's comments and layout stay, and only changed values are rewritten."""

import os
import re
from collections.abc import MutableMapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import tomlkit
from msgspec import NODEFAULT, Struct, structs
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import AoT, InlineTable

from rayscope.errors import InputError
from rayscope.formats.files import replace_file
from rayscope.scene.model import Scene
from rayscope.scene.reading import checked, parse_scene

_INLINE = {"expect", "camera"}
_COMMENT = re.compile(r"(?:^|\s)(#.*)", re.M)
_FIRST = ("version", "name", "origin", "direction")
_LAUNCH = {"field", "position", "direction", "speed"}
"""A new `[pong]` has these even at their defaults, since a reader looks for them."""


def moved(scene: Scene, folder: Path, new_folder: Path) -> Scene:
    """The scene with its paths made relative to another folder. A path to a link stays one."""
    return scene.with_files(lambda name: _route(folder / name, new_folder).as_posix())


def _route(file: Path, start: Path) -> Path:
    """The way that climbs least: by the folders' names as they are given, or by where they really are."""
    real = _in_real_folder(file)
    routes = []
    for end, origin in ((file, start), (real, os.path.realpath(start))):
        # On Windows, no relative path leads to another drive.
        with suppress(ValueError):
            routes.append(Path(os.path.relpath(end, origin)))
    # Out of a linked folder, `..` leads to the parent of the real one.
    sound = [route for route in routes if _in_real_folder(start / route) == real]
    return min(sound, key=lambda route: route.parts.count(".."), default=file.absolute())


def _in_real_folder(file: Path) -> Path:
    return Path(os.path.realpath(file.parent), file.name)


def scene_text(scene: Scene, previous: str = "") -> str:
    """The scene as TOML, written over the text that it was read from."""
    line_end = "\r\n" if "\r\n" in previous else "\n"
    previous = previous.replace("\r\n", "\n")
    try:
        text = _written_over(scene, previous)
        intact = parse_scene(text, Path()) == checked(scene)
    except (InputError, TOMLKitError):
        intact = False
    if not intact:
        # tomlkit misplaces a table that is added among dotted keys. The comments move to the top.
        text = _written_over(scene, "".join(f"{comment}\n" for comment in _COMMENT.findall(previous)))
    return text.strip("\n").replace("\n", line_end) + line_end


def _written_over(scene: Scene, previous: str) -> str:
    document = tomlkit.parse(previous)
    _update(document, scene, {"version"})
    return tomlkit.dumps(document)


def write_scene(scene: Scene, path: Path, previous: str = "") -> str:
    text = scene_text(scene, previous)
    replace_file(path, text.encode())
    return text


def _plain(value: Any) -> Any:
    """As TOML holds it: lists, and whole numbers without a point."""
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if value is None:
        return "null"
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 1e15 else value


def _inline(value: Any) -> Any:
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update({key: _inline(item) for key, item in value.items()})
        return table
    if isinstance(value, list):
        array = tomlkit.array()
        array.extend(map(_inline, value))
        return array
    return value


def _update(table: MutableMapping[str, Any], struct: Struct, always: set[str]) -> None:
    order = {name: place for place, name in enumerate(_FIRST)}
    for field in sorted(structs.fields(struct), key=lambda field: order.get(field.name, len(order))):
        key, value = field.name, getattr(struct, field.name)
        default = field.default if field.default_factory is NODEFAULT else field.default_factory()
        if value is None or (value == default and key not in always and not _holds(table, key, value)):
            table.pop(key, None)
        elif isinstance(value, Struct):
            _update_child(table, key, value)
        elif isinstance(value, tuple) and value and isinstance(value[0], Struct):
            _update_list(table, key, value)
        else:
            if isinstance(value, dict) and key not in table:
                table[key] = _new_table(table, key)
            _put(table, key, _plain(value))


def _put(holder: Any, key: str | int, value: Any) -> None:
    """Reaches into tables and lists, so that their unchanged parts keep their spelling."""
    old = holder[key] if isinstance(key, int) or key in holder else None
    if isinstance(old, dict) and isinstance(value, dict):
        for name in [name for name in old if name not in value]:
            del old[name]
        for name, item in value.items():
            _put(old, name, item)
    elif isinstance(old, list) and isinstance(value, list) and len(old) == len(value):
        for place, item in enumerate(value):
            _put(old, place, item)
    elif old != value or isinstance(old, bool) != isinstance(value, bool):
        holder[key] = _inline(value)


def _holds(table: MutableMapping[str, Any], key: str, value: Any) -> bool:
    return key in table and bool(table[key] == _plain(value))


def _new_table(parent: MutableMapping[str, Any], key: str) -> MutableMapping[str, Any]:
    return tomlkit.inline_table() if key in _INLINE or isinstance(parent, InlineTable) else tomlkit.table()


def _update_child(table: MutableMapping[str, Any], key: str, value: Struct) -> None:
    child = table[key] if key in table else _new_table(table, key)
    _update(child, value, _LAUNCH if key == "pong" and key not in table else set())
    if key not in table:
        table[key] = child


def _update_list(table: MutableMapping[str, Any], key: str, values: tuple[Struct, ...]) -> None:
    """Each entry takes over the old one that it is most like, so its comments follow it."""
    old = table.get(key)
    inline = isinstance(table, InlineTable) or (old is not None and not isinstance(old, AoT))
    spare = list(old or [])
    wanted = [_plain({k: v for k, v in structs.asdict(value).items() if v is not None}) for value in values]
    entries: list[Any] = [None] * len(values)
    for same in (_is_unchanged, _is_same_one):
        for place, keys in enumerate(wanted):
            if entries[place] is None:
                found = next((at for at, entry in enumerate(spare) if same(entry, keys)), None)
                entries[place] = None if found is None else spare.pop(found)
    for place, value in enumerate(values):
        if entries[place] is None:
            entries[place] = tomlkit.inline_table() if inline else tomlkit.table()
        _update(entries[place], value, set())
    if (
        old is not None
        and len(old) == len(entries)
        and all(a is b for a, b in zip(old, entries, strict=True))
    ):
        return
    container = tomlkit.array() if inline else tomlkit.aot()
    for entry in entries:
        container.append(entry)
    table[key] = container


def _is_unchanged(entry: Any, keys: dict[str, Any]) -> bool:
    return all(keys.get(key) == value for key, value in entry.items())


def _is_same_one(entry: Any, keys: dict[str, Any]) -> bool:
    if "index" in entry and "index" in keys:
        return bool(entry["index"] == keys["index"])
    return any(key in entry and entry[key] == keys.get(key) for key in ("name", "bone", "origin"))
