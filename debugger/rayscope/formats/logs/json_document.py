"""A JSON document with a list of messages somewhere in it, or indented messages one after another."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rayscope.errors import InputError
from rayscope.formats.lines import Lines
from rayscope.formats.logs.columns import Columns
from rayscope.formats.logs.records import (
    LONGEST_LIST,
    Excerpts,
    Numbering,
    Record,
    columns_of,
    decode_json,
    flatten,
)
from rayscope.pong.recording import Indices, Source
from rayscope.progress import Progress

LARGEST_MESSAGE = 1 << 17
"""Characters. A larger object is taken to hold the messages, and is never decoded in one piece."""
MOST_UNREADABLE = 1000


def read_json_document(lines: Lines, path: Path, progress: Progress) -> Columns:
    text = lines.text
    numbering = Numbering(text)

    spans: dict[int, slice] = {}

    def records(progress: Progress) -> Iterator[tuple[int, Record]]:
        numbers = Numbering(text)
        for start, end, message in _messages(text, path, progress):
            line = numbers.at(start)
            spans[line] = slice(start, end)
            yield line, flatten(message)

    def row(line: int) -> Record:
        return flatten(decode_json(text[spans[line]])[0]) if line in spans else {}

    def source(_: Indices) -> Source:
        if numbering.counts_messages:
            return Excerpts(list(spans), [text[span] for span in spans.values()])
        return lines

    return columns_of("JSON", records, row, source, progress, numbering.warnings)


def _messages(text: str, path: Path, progress: Progress) -> Iterator[tuple[int, int, Any]]:
    """Start, end and value of each outermost object that is not a mere wrapper, or cut short."""
    base, window, unreadable = 0, "", 0
    start = first = text.find("{")
    while start >= 0:
        if not window or start - base > LARGEST_MESSAGE:
            progress(start / len(text))
            base, window = start, text[start : start + 2 * LARGEST_MESSAGE]
        end = start + 1
        try:
            message, length = decode_json(window, start - base)
        except (ValueError, RecursionError):
            unreadable += 1
            if unreadable > MOST_UNREADABLE:
                line = text.count("\n", 0, start) + 1
                raise InputError("this is not JSON, or is nested too deeply", path, line) from None
        else:
            alone = start == first and text.find("{", base + length) < 0
            if not alone and not any(
                type(v) is list and len(v) > LONGEST_LIST and type(v[0]) is dict for v in message.values()
            ):
                end = base + length
                yield start, end, message
        start = text.find("{", end)
