"""What the forms that are a stream of messages share: each message becomes a flat record of numbers."""

import json
import math
from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Any

import numpy as np

from rayscope.formats.lines import LONGEST_SHOWN
from rayscope.formats.logs.columns import PREVIEW_ROWS, Columns, text_value
from rayscope.formats.logs.names import is_ball_id, is_ball_position, owner_of, words
from rayscope.pong.recording import Floats, Indices, Source
from rayscope.progress import Progress

Record = dict[str, float]
Records = Callable[[Progress], Iterator[tuple[int, Record]]]
"""Goes through a file from its start, and gives each message's line and numbers."""

BROKEN: Record = {}
"""Stands for a message that cannot be decoded, so that it is counted among the skipped rows."""

BALL_WITHIN = 100_000
"""Messages that may come before the first ball."""
DEEPEST = 12
LONGEST_LIST = 16
MOST_FIELDS = 500
_KIND_KEYS = frozenset({"type", "event", "kind", "name", "object", "entity", "msgtype"})

# Whole numbers are read as floats, which no length of digits overflows.
decode_json = json.JSONDecoder(parse_int=float).raw_decode


def flatten(message: Any, event: str = "") -> Record:
    """The numbers of a decoded message, by paths such as `data.ball.pos[0]`.

    Messages such as `{"type": "paddle", "x": 4}` tell by their kind whose `x` it is, and get `paddle.x`.
    """
    record: Record = {}
    _gather(message, "", record, DEEPEST)
    if isinstance(message, dict):
        kinds = (value for key, value in message.items() if type(value) is str and key.lower() in _KIND_KEYS)
        event = " ".join((event, *kinds))
    # A `paddleHit` that starts a flight is about the ball all the same.
    if (owner := _owner_named(event)) and not _starts_flight(tuple(record)):
        return {f"{owner}.{name}" if _is_bare(name) else name: value for name, value in record.items()}
    return record


@lru_cache(maxsize=256)
def _owner_named(event: str) -> str | None:
    return owner_of(words(event))


@lru_cache(maxsize=256)
def _starts_flight(names: tuple[str, ...]) -> bool:
    return any({"direction", "dir", "velocity"} & set(words(name)) for name in names)


@lru_cache(maxsize=4096)
def _is_bare(name: str) -> bool:
    return is_ball_position(name) and owner_of(words(name)) is None


def _gather(value: Any, path: str, record: Record, depth: int) -> None:
    if type(value) is dict and depth:
        prefix = f"{path}." if path else ""
        for key, item in value.items():
            _gather(item, prefix + key, record, depth - 1)
    elif type(value) is list and depth:
        for index, item in enumerate(value[:LONGEST_LIST]):
            _gather(item, f"{path}[{index}]", record, depth - 1)
    elif type(value) is float or value is None:
        record[path] = value if value is not None and value == value else math.inf
    elif type(value) is str and value.startswith(("{", "[")) and depth:
        with suppress(ValueError):
            _gather(decode_json(value)[0], path, record, depth - 1)
    elif type(value) is str and not math.isnan(number := text_value(value, is_id=is_ball_id(path))):
        record[path] = number


def array_record(items: list[Any]) -> Record:
    """The numbers of a frame such as `["state", {…}]`, `[3, {…}]` or `["ball", 305, 205]`."""
    items = [_unquoted(item) for item in items]
    event = " ".join(item for item in items if type(item) is str)
    if not any(type(item) is dict for item in items):
        values = [item for item in items if type(item) is not str]
        return flatten({event: values[0] if len(values) == 1 else values})
    record: Record = {}
    for item in items:
        record |= flatten(item, event) if type(item) is dict else flatten({event: item}) if item else {}
    return record


def _unquoted(item: Any) -> Any:
    """The object that a string holds, if it holds one."""
    with suppress(ValueError):
        return decode_json(item)[0] if type(item) is str and item.startswith("{") else item
    return item


def gathered(
    records: Iterable[tuple[int, Record]], wanted: Sequence[str], keys: int
) -> tuple[Indices, Floats]:
    """As `Columns.read` gives them."""
    lines, values, needed = array("q"), array("d"), set(wanted[:keys])
    for line, record in records:
        if not needed.isdisjoint(record) or record is BROKEN:
            lines.append(line)
            values.extend([record.get(name, math.nan) for name in wanted])
    return np.array(lines, np.intp), np.array(values).reshape(-1, len(wanted))


def columns_of(
    form: str,
    records: Records,
    row: Callable[[int], Record],
    source: Callable[[Indices], Source],
    progress: Progress,
    warnings: tuple[str, ...] = (),
) -> Columns:
    first: list[Record] = []
    balls = 0
    for _, record in islice(records(progress), BALL_WITHIN):
        has_ball = any(map(is_ball_position, record))
        balls += has_ball
        if has_ball or len(first) < PREVIEW_ROWS:
            first.append(record)
        if balls == PREVIEW_ROWS:
            break
    # The latest records go first, so that a long greeting cannot crowd out the ball.
    names = islice(dict.fromkeys(name for record in reversed(first) for name in record), MOST_FIELDS)
    preview = {name: np.array([record.get(name, math.nan) for record in first]) for name in names}
    preview = {name: v for name, v in preview.items() if np.isfinite(v).any() or is_ball_position(name)}

    def read(wanted: Sequence[str], keys: int, progress: Progress) -> tuple[Indices, Floats]:
        return gathered(records(progress), wanted, keys)

    return Columns(form, preview, read, row, source, warnings)


@dataclass(frozen=True)
class Excerpts:
    """A `Source` that holds single messages, not the file's own lines."""

    numbers: Sequence[int]
    texts: Sequence[str]

    def around(self, line: int, context: int = 5) -> list[tuple[int, str]]:
        middle = bisect_left(self.numbers, line)
        shown = range(max(middle - context, 0), min(middle + context + 1, len(self.numbers)))
        return [(self.numbers[index], self.texts[index][:LONGEST_SHOWN]) for index in shown]


class Numbering:
    """Gives the messages of one JSON text their lines. Where all is on one line, it counts them instead."""

    def __init__(self, text: str) -> None:
        self._text = text
        self.counts_messages = not 0 <= text.find("\n") < len(text) - 2
        self._offset = 0
        self._line = 0 if self.counts_messages else 1

    def at(self, offset: int) -> int:
        """Call it once for each message, in order."""
        self._line += 1 if self.counts_messages else self._text.count("\n", self._offset, offset)
        self._offset = offset
        return self._line

    @property
    def warnings(self) -> tuple[str, ...]:
        return ("the file is a single line, so line numbers count its messages",) * self.counts_messages
