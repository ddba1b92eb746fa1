"""A browser's HAR. It holds cookies and tokens, so only websocket frames with a ball leave this file."""

import base64
import re
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from rayscope.errors import InputError
from rayscope.formats.logs.columns import Columns
from rayscope.formats.logs.json_lines import json_record
from rayscope.formats.logs.names import is_ball_position
from rayscope.formats.logs.records import Excerpts, Numbering, Record, columns_of, decode_json, flatten
from rayscope.formats.logs.socketio import event_record, packets
from rayscope.pong.recording import Indices
from rayscope.progress import Progress
from rayscope.values import counted

HAR = re.compile(r'\s*\{\s*"log"\s*:\s*\{\s*"(version|creator|browser|pages|entries|comment)"')
_FRAMES = re.compile(r'"_webSocketMessages"\s*:\s*\[\s*')
_RESPONSE = re.compile(r'"text"\s*:\s*(?="\d)')
_COMMA = re.compile(r"\s*,?\s*")


class _Frame(NamedTuple):
    line: int
    data: str
    time: Any
    sent: bool
    packed: bool = False
    """It is binary, and holds no JSON."""


def read_har(text: str, path: Path, progress: Progress) -> Columns:
    numbering, polled = Numbering(text), Numbering(text)
    frames = max(list(_frames(text, numbering, progress)), list(_polled(text, polled)), key=len)
    if not frames:
        raise InputError(
            "this HAR has no websocket frames; open the Network tab before the page connects", path
        )

    def records(progress: Progress) -> Iterator[tuple[int, Record]]:
        for index, frame in enumerate(frames):
            if index % 1000 == 0:
                progress(index / len(frames))
            yield frame.line, _record(frame)

    def row(line: int) -> Record:
        at = bisect_left(frames, line, key=lambda frame: frame.line)
        return _record(frames[at]) if at < len(frames) and frames[at].line == line else {}

    def source(lines: Indices) -> Excerpts:
        # The other frames are left out as well: a handshake may carry a token.
        with_ball = set(lines.tolist())
        shown = [frame for frame in frames if frame.line in with_ball]
        return Excerpts([frame.line for frame in shown], [frame.data for frame in shown])

    columns = columns_of("HAR", records, row, source, progress, numbering.warnings)
    packed = sum(frame.packed for frame in frames)
    if packed and not any(map(is_ball_position, columns.preview)):
        cause = (
            f"{counted(packed, 'websocket frame')} of packed binary data cannot be read; log the ball where "
            "the game decodes it, as with console.log(JSON.stringify({t: Date.now(), x: ball.x, y: ball.y}))"
        )
        raise InputError(cause, path)
    return columns


def _record(frame: _Frame) -> Record:
    record = json_record(frame.data) or event_record(frame.data)
    if frame.sent:
        record = {f"sent.{name}": value for name, value in record.items()}
    return record | (flatten({"websocket.time": frame.time}) if frame.time else {})


def _json_in(binary: str) -> str:
    """The JSON in a binary frame's base64, after any few bytes of header. Empty if there is none."""
    with suppress(ValueError):
        data = base64.b64decode(binary)
        if start := re.search(rb'(4[23]\d*)?(\{\s*"|\[\s*["{\d])', data[:16]):
            return data[start.start() :].decode()
    return ""


def _polled(text: str, numbering: Numbering) -> Iterator[_Frame]:
    """The packets of socket.io's long polling, which are the bodies of responses."""
    for start in _RESPONSE.finditer(text):
        with suppress(ValueError):
            for packet in packets(decode_json(text, start.end())[0]):
                yield _Frame(numbering.at(start.end()), packet, None, False)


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
                data = _json_in(frame["data"]) if frame.get("opcode") == 2 else frame["data"]
                yield _Frame(
                    line,
                    data,
                    frame.get("time"),
                    frame.get("type") == "send",
                    bool(frame["data"]) > bool(data),
                )
            if end >> 17 != offset >> 17:
                progress(end / len(text))
            offset = comma.end() if (comma := _COMMA.match(text, end)) else end
