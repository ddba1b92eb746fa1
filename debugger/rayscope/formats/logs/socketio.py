"""socket.io frames: the event `42["name",{…}]` or the ack `43[{…}]`, with any namespace and number."""

import re

from rayscope.formats.lines import Lines
from rayscope.formats.logs.columns import Columns
from rayscope.formats.logs.line_forms import Numbered, line_columns
from rayscope.formats.logs.records import BROKEN, Record, array_record, decode_json
from rayscope.progress import Progress

EVENT = re.compile(r'(?<![\w.])4[23](?:/[^,\s]{0,200},)?\d{0,20}(?=\[\s*(?:["{]|\d+\s*,))')
_BETWEEN_PACKETS = re.compile(r"\x1e|(?<=[\]}])\d+:(?=\d)")
"""Long polling joins packets with a record separator or, before version 3, puts its length before each."""


def event_record(frame: str) -> Record:
    """The numbers of an event or an ack. Other packets, and one cut short, have none."""
    if not (match := EVENT.search(frame)):
        return {}
    try:
        return array_record(decode_json(frame, match.end())[0])
    except (ValueError, RecursionError):
        return BROKEN


def packets(payload: str) -> list[str]:
    return _BETWEEN_PACKETS.split(payload)


def read_socketio(lines: Lines, progress: Progress) -> Columns:
    def messages(numbered: Numbered) -> Numbered:
        return ((line, packet) for line, text in numbered for packet in packets(text))

    return line_columns("socket.io frames", lines, event_record, progress, messages)
