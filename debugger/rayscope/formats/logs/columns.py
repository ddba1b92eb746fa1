"""What the reader of every form gives: named numeric fields, of which a few are then read in full."""

import math
import re
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from rayscope.formats.lines import Lines
from rayscope.pong.recording import Floats, Indices, Source
from rayscope.progress import Progress
from rayscope.values import read_decimal

PREVIEW_ROWS = 1000

NOT_FINITE = r"(?i:[-+]?(?:nan(?:\(ind\))?|inf(?:inity)?|null|none|nil|undefined)(?!\w))"
"""How games write a value that is no finite number. It is read as infinity, since NaN is a field left out."""
_NOT_FINITE = re.compile(NOT_FINITE)
CLOCK = re.compile(r"(?:(\d{4}-\d\d-\d\d)[T ])?(\d\d?):(\d\d):(\d\d(?:[.,]\d+)?)Z?")
_LOCAL_DATE = re.compile(r"^\w{1,9}[-/. ]\w{1,9}(?:[-/. ]|, )\d{1,4},? (?=\d\d?:)")
"""As a spreadsheet rewrites it. Day and month may be either way round, so only the time of day is read."""


@dataclass(frozen=True)
class Columns:
    form: str
    preview: Mapping[str, Floats]
    """Each numeric field in the first rows, with NaN where a row lacks it."""
    read: Callable[[Sequence[str], int, Progress], tuple[Indices, Floats]]
    """Each row's line (n,), and the named fields (n, k). A row counts if it has any of the first few."""
    row: Callable[[int], Mapping[str, float | str]]
    """Every field at a line."""
    source: Callable[[Indices], Source]
    """The text to show, given the lines that hold a ball."""
    warnings: tuple[str, ...] = ()
    one_kind_of_row: bool = False
    """Every row should hold a ball, as in a table."""
    unnamed: bool = False
    over: Callable[[Lines], "Columns"] | None = None
    """The same reading of other lines of the log. None for a form that cannot be read in pieces."""


def clock_seconds(text: str) -> float:
    """Seconds of `12:30:01.250` or `2025-03-01T12:30:01.250Z`; NaN for any other text."""
    if not (match := CLOCK.match(text) or CLOCK.match(_LOCAL_DATE.sub("", text))):
        return math.nan
    day, hours, minutes, seconds = match.groups()
    try:
        midnight = datetime.fromisoformat(day).replace(tzinfo=UTC).timestamp() if day else 0
    except ValueError:
        return math.nan
    return midnight + int(hours) * 3600 + int(minutes) * 60 + read_decimal(seconds)


def text_value(text: str, *, is_id: bool = False) -> float:
    """What a field's text stands for: a number, a time of day, or a number made from an id. Else NaN."""
    if _NOT_FINITE.fullmatch(text):
        return math.inf
    try:
        return read_decimal(text)
    except ValueError:
        return zlib.crc32(text.encode(errors="replace")) if is_id and text else clock_seconds(text)
