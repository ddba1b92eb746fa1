"""socket.io frames, one a line: `42["event",{…}]`, with an optional `/namespace,` and ack number."""

import re
from collections.abc import Iterator

from rayscope.formats.lines import Lines
from rayscope.formats.logs.columns import Columns
from rayscope.formats.logs.records import BROKEN, Record, columns_of, decode_json, flatten
from rayscope.progress import Progress

EVENT = re.compile(r'(?<![\w.])42(?:/[^,\s]{0,200},)?\d{0,20}(?=\[\s*")')


def event_record(frame: str) -> Record:
    """The numbers of an event packet. Other packets, and one cut short, have none."""
    if not (match := EVENT.search(frame)):
        return {}
    try:
        (event, *arguments), _ = decode_json(frame, match.end())
    except (ValueError, RecursionError):
        return BROKEN
    if len(arguments) > 1 and not any(isinstance(argument, dict) for argument in arguments):
        return flatten({event: arguments})
    record: Record = {}
    for argument in arguments:
        record |= flatten(argument, event) if isinstance(argument, dict) else flatten({event: argument})
    return record


def read_socketio(lines: Lines, progress: Progress) -> Columns:
    def records(progress: Progress) -> Iterator[tuple[int, Record]]:
        return ((line, event_record(text)) for line, text in lines.numbered(1, progress))

    return columns_of("socket.io frames", records, lambda _: lines, progress)
