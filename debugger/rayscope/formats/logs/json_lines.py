"""JSON Lines: one message a line, among any others."""

import re

from rayscope.formats.lines import Lines
from rayscope.formats.logs.columns import Columns
from rayscope.formats.logs.line_forms import line_columns
from rayscope.formats.logs.records import BROKEN, Record, array_record, decode_json, flatten
from rayscope.progress import Progress

JSON_LINE = re.compile(r'^[ \t]*(\{[ \t]*"|\[[ \t]*(["{]|(null|\d+)[ \t]*,[ \t]*["{\[n]))', re.M)
"""An object, or an array frame. A console's `[12.5] …` is neither."""


def json_record(text: str) -> Record:
    """The numbers of a JSON object or an array frame. Other text, or one cut short, has none."""
    text = text.lstrip()
    if not (text.startswith("{") or JSON_LINE.match(text)):
        return {}
    try:
        message = decode_json(text)[0]
        return array_record(message) if type(message) is list else flatten(message)
    except (ValueError, RecursionError):
        return BROKEN


def read_json_lines(lines: Lines, progress: Progress) -> Columns:
    return line_columns("JSON Lines", lines, json_record, progress)
