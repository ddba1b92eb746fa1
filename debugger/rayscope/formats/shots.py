"""A game's log of its shots: a table with a ray on each row and, optionally, what the game made of it."""

import math
import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from rayscope.errors import InputError
from rayscope.formats.files import MEGABYTE
from rayscope.formats.lines import Lines
from rayscope.formats.table import Row, Table, find_table, name_key, read_table
from rayscope.formats.text import decode
from rayscope.geometry.ray import Ray
from rayscope.geometry.transforms import Floats, floats, normalised
from rayscope.hits.logged import MISS, LoggedShot
from rayscope.values import LARGEST, parse_vector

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
_MISSES = {"miss", "missed", "none", "nothing", "nohit", "-1"}
_UNSAID = {"", "-", "–", "?", "n/a", "na", "nan", "null"}
_UNIT = re.compile(r"\s*[(\[](?![xyz][)\]]).*[)\]]$", re.I)
_PEEKED_BYTES = MEGABYTE // 32


def is_shot_log(path: Path) -> bool:
    """Whether the top of the file has a header with a ray's columns. A ball's log has no third dimension."""
    try:
        with path.open("rb") as stream:
            top = stream.read(_PEEKED_BYTES)
        if len(top) == _PEEKED_BYTES:
            # End at a line, so that no character is cut in two. In UTF-16 a zero follows the line feed.
            end = top.rfind(b"\n") + 1 or len(top)
            top = top[: end + (end % 2 and top[end : end + 1] == b"\0")]
        table = find_table(Lines(decode(top, path).text), path, _has_ray)
    except (OSError, InputError):
        return False
    return table is not None and _has_ray(table.header)


def read_shots(path: Path) -> tuple[LoggedShot, ...]:
    table = read_table(path, _has_ray)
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
    if not 0 < len(rows) <= MOST_SHOTS:
        raise InputError(
            f"it has more than {MOST_SHOTS:,} shots, which is the limit" if rows else "it has no shots", path
        )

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
    zone, damage, clip = column(*_ZONE), column(*_DAMAGE), column("clip", "animation", "anim", "sequence")
    frame, time = (
        column("frame", "animframe", "frameindex"),
        column("time", "t", "seconds", "animtime", "times"),
    )
    length = column("length", "range", "maxdistance")
    if time is not None and re.search(r"\b(ms|msec|milli\w+)\b", table.header[time], re.I):
        raise InputError(f"{table.header[time]} must be in seconds into the clip", path, table.header_line)
    return tuple(
        LoggedShot(
            row.line,
            Ray(start, heading, _length(table, row, length) or reach),
            _frame(table, row, frame),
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


def _length(table: Table, row: Row, column: int | None) -> float | None:
    length = _number(table, row, column)
    if length is not None and length <= 0:
        raise InputError(f"the length must be above 0, not {length:g}", table.path, row.line)
    return length


def _frame(table: Table, row: Row, column: int | None) -> int | None:
    frame = _number(table, row, column)
    if frame is not None and (frame < 0 or not frame.is_integer()):
        raise InputError(f"the frame must be a whole number from 0, not {frame:g}", table.path, row.line)
    return None if frame is None else int(frame)


def _zone(cell: str) -> int | str | None:
    if cell.casefold() in _UNSAID:
        return None
    # A spreadsheet may write 3 as 3.0.
    whole = re.fullmatch(r"(-?\d{1,9})([.,]0*)?", cell.replace("−", "-"))
    if (whole[1] if whole else name_key(cell)) in _MISSES:
        return MISS
    return int(whole[1]) if whole else cell
