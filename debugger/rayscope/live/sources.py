"""A pipe and a growing file, each read on a thread so that the game never waits for the window."""

import codecs
import os
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

from rayscope.errors import InputError, located
from rayscope.formats.files import require_file
from rayscope.live.inbox import Inbox
from rayscope.live.stream import MOST_CHARACTERS, Role, Stream

_READ_BYTES = 1 << 16
_WAIT = 0.02


class _LineWriter:
    """Turns bytes, cut anywhere, into a stream's whole lines."""

    def __init__(self, inbox: Inbox, stream: Stream, encoding: str | None) -> None:
        self._inbox, self.stream, self._encoding = inbox, stream, encoding
        self._decoder: codecs.IncrementalDecoder | None = None
        self._unfinished: list[str] = []
        self._length = 0

    def write(self, data: bytes) -> None:
        if self._decoder is None:
            wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
            name = "utf-16" if wide else self._encoding or "utf-8-sig"
            self._decoder = codecs.getincrementaldecoder(name)("replace")
        finished, end, rest = self._decoder.decode(data).rpartition("\n")
        if end:
            self.stream.add("".join([*self._unfinished, finished, end]))
            self._unfinished, self._length = [], 0
        self._length += len(rest)
        if self._length <= MOST_CHARACTERS:
            self._unfinished.append(rest)
        else:
            cause = f"a line was cut at {MOST_CHARACTERS:,} characters"
            self._inbox.note("long line", located(cause, self.stream.path, self.stream.count + 1))
        while self.stream.is_flooded and not self._inbox.stopped.wait(_WAIT):
            pass

    def close(self) -> None:
        self.stream.close("".join(self._unfinished))


def _require_encoding(encoding: str | None) -> None:
    try:
        b"\0\0\0\0".decode(encoding or "utf-8", "replace")
    except (LookupError, ValueError):
        raise InputError(f'"{encoding}" is not a known encoding, such as utf-8, cp1252 or cp932') from None


def read_pipe(inbox: Inbox, descriptor: int, encoding: str | None = None) -> None:
    """Until the game closes it. Once the inbox is stopped, what the game writes is thrown away."""
    _require_encoding(encoding)
    writer = _LineWriter(inbox, inbox.open("stdin"), encoding)

    def drain() -> None:
        try:
            # Python's own buffered stdin holds a lock, for which the interpreter would wait at exit.
            while data := os.read(descriptor, _READ_BYTES):
                if not inbox.stopped.is_set():
                    writer.write(data)
        except OSError as error:
            inbox.note("pipe", f"standard input cannot be read: {error.strerror}")
        finally:
            writer.close()

    def close_when_stopped() -> None:
        inbox.stopped.wait()
        writer.stream.close()

    threading.Thread(target=close_when_stopped, name="rayscope pipe", daemon=True).start()
    threading.Thread(target=drain, name="rayscope pipe", daemon=True).start()


def follow_files(inbox: Inbox, paths: Sequence[Path], encoding: str | None = None) -> None:
    """One log, or a server's and a client's, from the start. A file that is begun anew is a new stream."""
    _require_encoding(encoding)
    for path in paths:
        require_file(path)
    for path, role in zip(paths, get_args(Role), strict=False):
        _follow_file(inbox, path, role, encoding)


def _follow_file(inbox: Inbox, path: Path, role: Role, encoding: str | None) -> None:
    def begin() -> _LineWriter:
        return _LineWriter(inbox, inbox.open(path.name, role), encoding)

    def follow(writer: _LineWriter) -> None:
        offset, latest = 0, b""
        while not inbox.stopped.is_set():
            try:
                # It is opened each time, since Windows lets no game replace a file that is open.
                with path.open("rb") as file:
                    file.seek(offset - len(latest))
                    is_same, data = file.read(len(latest)) == latest, file.read(_READ_BYTES)
            except OSError:
                is_same, data = True, b""
            if not is_same:
                writer.close()
                writer, offset, latest = begin(), 0, b""
            elif data:
                writer.write(data)
                offset, latest = offset + len(data), (latest + data)[-256:]
            else:
                inbox.stopped.wait(_WAIT)
        writer.close()

    threading.Thread(target=follow, args=(begin(),), name="rayscope file", daemon=True).start()
