"""A game's log of its shots: a ray on each line and, optionally, its pose and what the game made of it.

The lines are a table's rows or JSON objects, under the same names.
"""

import json
import math
import re
import sys
from collections.abc import Callable, Sequence
from itertools import islice, takewhile
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from rayscope.errors import InputError
from rayscope.formats.files import MEGABYTE
from rayscope.formats.lines import Lines
from rayscope.formats.table import Row, Table, find_table, name_key
from rayscope.formats.text import decode, read_text
from rayscope.geometry.ray import Ray
from rayscope.geometry.transforms import Floats, floats, normalised
from rayscope.hits.logged import MISS, LoggedShot
from rayscope.rig.captured import BonePoses
from rayscope.values import LARGEST, counted, parse_vector

MOST_SHOTS = 1_000_000

_START = (
    *("origin", "start", "tracestart", "starttrace", "rayorigin", "from"),
    *("src", "source", "muzzle", "eye", "o", "s"),
)
_ORIGIN = (*_START, "position", "pos", "location", "loc")
_DIRECTION = ("direction", "dir", "raydirection", "raydir", "ray", "aim", "forward", "d")
_END = ("end", "traceend", "endtrace", "to", "dst", "e")
_TARGET = ("target", "hitlocation", "hitloc", "hitpos", "impact")
"""A point that the shot goes through. Unlike an end, it does not limit the ray."""
_ZONE = (
    *("zone", "zoneindex", "hitzone", "hitpoint", "hitpointindex", "hitbox", "bone", "hitbone", "bonename"),
    *("type", "hittype", "hitpointtype", "part", "bodypart"),
)
_DAMAGE = ("damage", "dmg", "damagedealt", "totaldamage")
_CLIP = ("clip", "animation", "anim", "sequence")
_FRAME = ("frame", "animframe", "frameindex")
_TIME = ("time", "t", "seconds", "animtime", "times")
_LENGTH = ("length", "range", "maxdistance")
_MISSES = {"miss", "missed", "none", "nothing", "nohit", "-1"}
_UNSAID = {"", "-", "–", "?", "n/a", "na", "nan", "null"}
_UNIT = re.compile(r"\s*[(\[](?![xyz][)\]]).*[)\]]$", re.I)
_NAMES_A_START = re.compile(rf'"({"|".join(name for name in _START if len(name) > 1)})"', re.I)
_PEEKED_BYTES = MEGABYTE // 4
_PEEKED_LINES = 400

Value = TypeVar("Value")


def is_shot_log(path: Path) -> bool:
    """Whether the top of the file names a ray's fields. A ball's log has no third dimension."""
    try:
        with path.open("rb") as stream:
            top = stream.read(_PEEKED_BYTES)
        if len(top) == _PEEKED_BYTES:
            # End at a line, so that no character is cut in two. In UTF-16 a zero follows the line feed.
            end = top.rfind(b"\n") + 1 or len(top)
            top = top[: end + (end % 2 and top[end : end + 1] == b"\0")]
        return holds_shots(Lines(decode(top, path).text))
    except (OSError, InputError):
        return False


def holds_shots(lines: Lines) -> bool:
    return _has_messages(lines) or bool(shots_header(lines))


def _has_messages(lines: Lines) -> bool:
    return any(_message(text) for _, text in islice(lines.numbered(), _PEEKED_LINES))


def shots_header(lines: Lines) -> str:
    """The lines down to the header of a table of shots, if this is one."""
    try:
        table = None if _has_messages(lines) else find_table(lines, Path(), _has_ray)
    except InputError:
        return ""
    if table is None or not _has_ray(table.header):
        return ""
    return "".join(
        f"{text}\n" for _, text in takewhile(lambda at: at[0] < table.first_line, lines.numbered())
    )


def read_shots(path: Path) -> tuple[LoggedShot, ...]:
    shots = parse_shots(Lines(read_text(path).text), path)
    if not 0 < len(shots) <= MOST_SHOTS:
        cause = f"it has more than {MOST_SHOTS:,} shots, which is the limit" if shots else "it has no shots"
        raise InputError(cause, path)
    return shots


def parse_shots(lines: Lines, path: Path) -> tuple[LoggedShot, ...]:
    """At most one more than `MOST_SHOTS`. Lines of JSON may stand among any others."""
    if not _has_messages(lines):
        if (table := find_table(lines, path, _has_ray)) is None:
            raise InputError("there is no table here: no header with commas, semicolons or tabs", path)
        return _shots_of_table(table, path)
    return json_shots(lines, path)


def json_shots(lines: Lines, path: Path) -> tuple[LoggedShot, ...]:
    shots: list[LoggedShot] = []
    for line, text in lines.numbered():
        try:
            if message := _message(text):
                shots.append(_shot_of_message(message, line))
            elif text.startswith("{") and _NAMES_A_START.search(text) and line != lines.unfinished:
                json.loads(text)
        except InputError as error:
            raise InputError(error.cause, path, line) from None
        except (ValueError, RecursionError):
            raise InputError("this shot is not valid JSON", path, line) from None
        if len(shots) > MOST_SHOTS:
            break
    return tuple(shots)


def _shots_of_table(table: Table, path: Path) -> tuple[LoggedShot, ...]:
    keys = _keys(table.header)
    origin = _vector_columns(keys, _ORIGIN)
    direction, end, target = (_vector_columns(keys, names) for names in (_DIRECTION, _END, _TARGET))
    if not origin or not (direction or end or target):
        wanted = (
            "direction_x, direction_y and direction_z, or end_x…"
            if origin
            else "origin_x, origin_y and origin_z"
        )
        cause = f"a log of shots needs the columns {wanted}; this has {', '.join(table.header[:12])}"
        raise InputError(cause, path, table.header_line)
    rows = list(islice(table.rows(), MOST_SHOTS + 1))
    if not rows:
        return ()

    def column(*names: str) -> int | None:
        return next((keys.index(name) for name in names if name in keys), None)

    for used in (*origin, *(direction or end or target), column(*_ZONE), column(*_DAMAGE), column("frame")):
        if used is not None and keys.count(keys[used]) > 1:
            raise InputError(f'more than one column is named "{table.header[used]}"', path, table.header_line)
    origins = _vectors(table, rows, origin)
    headings = _vectors(table, rows, direction or end or target) - (0 if direction else origins)
    spans = np.linalg.norm(headings, axis=1)
    if not spans.all():
        cause = "the direction is zero" if direction else "the shot ends where it starts"
        raise InputError(cause, path, rows[int(spans.argmin())].line)
    reaches = spans.tolist() if end and not direction else [math.inf] * len(rows)
    zone, damage, clip, frame, time, length = (
        column(*names) for names in (_ZONE, _DAMAGE, _CLIP, _FRAME, _TIME, _LENGTH)
    )
    if time is not None and re.search(r"\b(ms|msec|milli\w+)\b", table.header[time], re.I):
        raise InputError(f"{table.header[time]} must be in seconds into the clip", path, table.header_line)
    return tuple(
        LoggedShot(
            row.line,
            Ray(start, heading, _checked(_length, table, row, length) or reach),
            _checked(_frame, table, row, frame),
            _number(table, row, time),
            None if zone is None else _zone(row.cells[zone]),
            _number(table, row, damage),
            None if clip is None else row.cells[clip] or None,
        )
        for row, start, heading, reach in zip(rows, origins, normalised(headings), reaches, strict=True)
    )


def _keys(header: Sequence[str]) -> list[str]:
    return [name_key(_UNIT.sub("", name)) for name in header]


def _has_ray(header: Sequence[str]) -> bool:
    """A position and a direction may as well be a ball's, unless a zone or a damage stands beside them."""
    keys = _keys(header)
    starts = _ORIGIN if {*_ZONE, *_DAMAGE} & {*keys} - {"type"} else _START
    return bool(_vector_columns(keys, starts) and _vector_columns(keys, (*_DIRECTION, *_END, *_TARGET)))


def _vector_columns(keys: list[str], names: Sequence[str]) -> list[int]:
    """Three columns, or one that holds whole vectors, or none."""
    for name in names:
        for parts in ([name + axis for axis in "xyz"], [axis + name for axis in "xyz"]):
            if all(part in keys for part in parts):
                return [keys.index(part) for part in parts]
    return next(([keys.index(name)] for name in names if name in keys and len(name) > 1), [])


def _vectors(table: Table, rows: list[Row], columns: list[int]) -> Floats:
    """(rows, 3)"""
    if len(columns) == 1:
        return floats([_whole_vector(table, row, columns[0]) for row in rows])
    _, values = table.numbers(columns)
    if len(values) != len(rows) or not (np.abs(values) <= LARGEST).all():
        # Cell by cell is slower, but says where the fault is.
        return floats([[_bounded(table, row, column) for column in columns] for row in rows])
    return values


def _whole_vector(table: Table, row: Row, column: int) -> tuple[float, ...]:
    try:
        return parse_vector(row.cells[column], 3)
    except InputError as error:
        raise InputError(f"{table.header[column]}: {error.cause}", table.path, row.line) from None


def _bounded(table: Table, row: Row, column: int) -> float:
    number = table.number(row, column)
    if abs(number) > LARGEST:
        raise InputError(f"{table.header[column]} must be within ±{LARGEST:g}", table.path, row.line)
    return number


def _number(table: Table, row: Row, column: int | None) -> float | None:
    return None if column is None or row.cells[column].casefold() in _UNSAID else _bounded(table, row, column)


def _checked(check: Callable[[float | None], Value], table: Table, row: Row, column: int | None) -> Value:
    number = _number(table, row, column)
    try:
        return check(number)
    except InputError as error:
        raise InputError(error.cause, table.path, row.line) from None


def _length(length: float | None) -> float | None:
    if length is not None and length <= 0:
        raise InputError(f"the length must be above 0, not {length:g}")
    return length


def _frame(frame: float | None) -> int | None:
    if frame is not None and (frame < 0 or not frame.is_integer()):
        raise InputError(f"the frame must be a whole number from 0, not {frame:g}")
    return None if frame is None else int(frame)


def _zone(cell: str) -> int | str | None:
    if cell.casefold() in _UNSAID:
        return None
    # A spreadsheet may write 3 as 3.0.
    whole = re.fullmatch(r"(-?\d{1,9})([.,]0*)?", cell.replace("−", "-"))
    if (whole[1] if whole else name_key(cell)) in _MISSES:
        return MISS
    return int(whole[1]) if whole else cell


def _message(text: str) -> dict[str, Any] | None:
    """A line's JSON object by `name_key`, if it is a shot."""
    if not text.lstrip().startswith("{"):
        return None
    try:
        message = {name_key(key): value for key, value in json.loads(text, parse_int=float).items()}
    except (ValueError, RecursionError):
        return None
    # A Pong game may send an origin and a direction too, in two dimensions.
    is_flat = any(isinstance(message.get(name), list | dict) and len(message[name]) == 2 for name in _ORIGIN)
    vectors = [key for key, value in message.items() if type(value) is not float or key[-1:] in "xyz"]
    return message if not is_flat and _has_ray([*vectors, *message.keys() & {*_ZONE, *_DAMAGE}]) else None


def _shot_of_message(message: dict[str, Any], line: int) -> LoggedShot:
    keys, values = list(message), list(message.values())

    def vector(names: Sequence[str]) -> Floats | None:
        if not (at := _vector_columns(keys, names)):
            return None
        return _numbers([values[each] for each in at] if at[1:] else values[at[0]], "xyz", keys[at[0]])

    def named(names: Sequence[str]) -> str | None:
        return next((name for name in names if name in message), None)

    def number(names: Sequence[str]) -> float | None:
        name = named(names)
        return (
            None if name is None or message[name] is None else float(_numbers([message[name]], "x", name)[0])
        )

    origin, direction, end = vector(_ORIGIN), vector(_DIRECTION), vector(_END)
    through = next(each for each in (direction, end, vector(_TARGET)) if each is not None)
    assert origin is not None
    heading = direction if direction is not None else through - origin
    if not (span := float(np.linalg.norm(heading))):
        raise InputError("the shot ends where it starts" if direction is None else "the direction is zero")
    reach = _length(number(_LENGTH)) or (span if direction is None and end is not None else math.inf)
    # In a message, `type` says what kind it is.
    hit, clip = named([name for name in _ZONE if name != "type"]), message.get(named(_CLIP) or "")
    zone = None if hit is None else _zone(str(message[hit]) if message[hit] not in (None, "") else MISS)
    ray, time = Ray(origin, heading / span, reach), number(("animtime", *_TIME))
    bones = _bones(message["bones"]) if message.get("bones") else None
    return LoggedShot(
        line, ray, _frame(number(_FRAME)), time, zone, number(_DAMAGE), clip and str(clip), bones
    )


def _numbers(value: Any, letters: str, name: str) -> Floats:
    """From a list, an object with those letters, or text such as `(1, 2, 3)`."""
    if isinstance(value, str) and len(letters) > 1:
        value = list(parse_vector(value, len(letters)))
    elif isinstance(value, dict):
        value = [value.get(letter, value.get(letter.upper())) for letter in letters]
    is_list = isinstance(value, list) and len(value) == len(letters)
    if not (is_list and all(type(part) is float and abs(part) <= LARGEST for part in value)):
        raise InputError(f"{name} must be {counted(len(letters), 'number')} within ±{LARGEST:g}")
    return floats(value)


def _bones(bones: Any) -> BonePoses:
    if not isinstance(bones, dict):
        raise InputError("bones must be an object, with each bone's transform under its name")
    rows = []
    for name, own in bones.items():
        parts = (own[:3], own[3:]) if isinstance(own, list) else (None, None)
        position, rotation = (own.get("position"), own.get("rotation")) if isinstance(own, dict) else parts
        rows.append(
            np.append(
                _numbers(position, "xyz", f'the position of "{name}"'),
                _numbers(rotation, "xyzw", f'the rotation of "{name}", a quaternion,'),
            )
        )
    return BonePoses(tuple(map(sys.intern, bones)), floats(rows)[:, :3], floats(rows)[:, 3:])
