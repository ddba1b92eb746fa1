"""A browser's HAR. It holds cookies and tokens, so only websocket frames with a ball leave this file."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from rayscope.errors import InputError
from rayscope.formats.logs.columns import Columns
from rayscope.formats.logs.json_lines import json_record
from rayscope.formats.logs.records import Excerpts, Numbering, Record, columns_of, decode_json, flatten
from rayscope.formats.logs.socketio import event_record
from rayscope.pong.recording import Indices
from rayscope.progress import Progress

HAR = re.compile(r'\s*\{\s*"log"\s*:\s*\{\s*"(version|creator|browser|pages|entries|comment)"')
_FRAMES = re.compile(r'"_webSocketMessages"\s*:\s*\[\s*')
_COMMA = re.compile(r"\s*,?\s*")


class _Frame(NamedTuple):
    line: int
    data: str
    time: Any
    sent: bool


def read_har(text: str, path: Path, progress: Progress) -> Columns:
    numbering = Numbering(text)
    frames = list(_frames(text, numbering, progress))
    if not frames:
        raise InputError(
            "this HAR has no websocket frames; open the Network tab before the page connects", path
        )

    def records(progress: Progress) -> Iterator[tuple[int, Record]]:
        for index, frame in enumerate(frames):
            if index % 1000 == 0:
                progress(index / len(frames))
            record = json_record(frame.data) or event_record(frame.data)
            if frame.sent:
                record = {f"sent.{name}": value for name, value in record.items()}
            yield frame.line, record | flatten({"websocket.time": frame.time})

    def source(lines: Indices) -> Excerpts:
        # The other frames are left out as well: a handshake may carry a token.
        with_ball = set(lines.tolist())
        shown = [frame for frame in frames if frame.line in with_ball]
        return Excerpts([frame.line for frame in shown], [frame.data for frame in shown])

    return columns_of("HAR", records, source, progress, numbering.warnings)


def _frames(text: str, numbering: Numbering, progress: Progress) -> Iterator[_Frame]:
    offset = 0
    while start := _FRAMES.search(text, offset):
        offset = start.end()
        while text.startswith("{", offset):
            try:
                frame, end = decode_json(text, offset)
            except (ValueError, RecursionError):
                return
            if isinstance(frame.get("data"), str):
                line = numbering.at(max(text.find('"data"', offset, end), offset))
                yield _Frame(line, frame["data"], frame.get("time"), frame.get("type") == "send")
            if end >> 17 != offset >> 17:
                progress(end / len(text))
            offset = comma.end() if (comma := _COMMA.match(text, end)) else end
