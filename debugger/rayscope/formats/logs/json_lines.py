"""JSON Lines: one message a line, among any others."""

from collections.abc import Iterator

from rayscope.formats.lines import Lines
from rayscope.formats.logs.columns import Columns
from rayscope.formats.logs.records import BROKEN, Record, columns_of, decode_json, flatten
from rayscope.progress import Progress


def json_record(text: str) -> Record:
    """The numbers of a JSON object. Other text, or an object cut short, has none."""
    text = text.lstrip()
    try:
        return flatten(decode_json(text)[0]) if text.startswith("{") else {}
    except (ValueError, RecursionError):
        return BROKEN


def read_json_lines(lines: Lines, progress: Progress) -> Columns:
    def records(progress: Progress) -> Iterator[tuple[int, Record]]:
        return ((line, json_record(text)) for line, text in lines.numbered(1, progress))

    return columns_of("JSON Lines", records, lambda _: lines, progress)
