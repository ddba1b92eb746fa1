"""Changes to a file's bytes: made, shown, and applied."""

import codecs
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from rayscope.errors import InputError
from rayscope.formats.diff import unified_diff
from rayscope.formats.files import digest, read_bytes, replace_file
from rayscope.formats.text import TextFile
from rayscope.values import Vec3

Stored = float | bool | str | Vec3 | None
"""A value as its file stores it. None: it is not there."""

_LINE_END = re.compile(r"\r\n|\r|\n")
_BYTE_ORDER_MARK = "\ufeff"
_UNMARKED = {
    "utf-8-sig": ["utf-8"],
    "utf-16": ["utf-16-le", "utf-16-be"],
    "utf-32": ["utf-32-le", "utf-32-be"],
}


@dataclass(frozen=True)
class Change:
    key: str
    old: Stored
    new: Stored
    zone: int | None = None
    """None for a value of the class."""


class Edit(NamedTuple):
    """Replaces the text from `start` to `end`."""

    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Patch:
    path: Path
    before: bytes
    after: bytes
    changes: tuple[Change, ...]
    encoding: str
    listing: Callable[[bytes], list[str]] | None = None
    """For a binary file: the values that may change, as lines to read."""
    section: Callable[[int], str] | None = None
    """For a file whose lines do not tell: what the line of that number belongs to."""

    def _lines(self, data: bytes) -> list[str]:
        if self.listing:
            return self.listing(data)
        lines = _LINE_END.split(data.decode(self.encoding).removeprefix(_BYTE_ORDER_MARK))
        return lines if lines[-1] else lines[:-1]

    def diff(self) -> str:
        """A unified diff to read, whatever the file's encoding and line ends."""
        return unified_diff(str(self.path), self._lines(self.before), self._lines(self.after), self.section)


def _exact_encoding(source: TextFile) -> tuple[str, bytes]:
    """The encoding with its byte order, and the mark before the text. Plain ASCII counts as UTF-8."""
    plain = source.text.isascii() and len(source.text) == len(source.data)
    name = codecs.lookup((source.named_encoding or "utf-8") if plain else source.encoding).name
    for encoding in _UNMARKED.get(name, [name]):
        body = source.text.encode(encoding)
        for mark in (b"", _BYTE_ORDER_MARK.encode(encoding, "ignore")):
            if mark + body == source.data:
                return encoding, mark
    raise InputError("it cannot be edited without changing its encoding; save it as UTF-8", source.path)


def make_patch(source: TextFile, edits: Iterable[Edit], changes: Iterable[Change]) -> Patch:
    """Edits at one place apply in the order given."""
    pieces, at = [], 0
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        if edit.start < at:
            raise source.error("this line is read twice, so one of its zones cannot change alone", edit.start)
        pieces += [source.text[at : edit.start], edit.text]
        at = edit.end
    encoding, mark = _exact_encoding(source)
    try:
        after = mark + "".join([*pieces, source.text[at:]]).encode(encoding)
    except UnicodeEncodeError as error:
        cause = f"its encoding, {encoding}, has no letter {error.object[error.start]!r}"
        cause += "" if source.named_encoding else "; name the right encoding, or save it as UTF-8"
        raise InputError(cause, source.path) from None
    return Patch(source.path, source.data, after, tuple(changes), encoding)


def require_unchanged(read: Mapping[Path, str], now: Mapping[Path, str]) -> None:
    """Both give the digests of files."""
    for path, current in now.items():
        if read.get(path) != current:
            raise InputError("it changed on disk since it was read, so nothing was saved; reload it", path)


def apply_patches(patches: Sequence[Patch]) -> None:
    """Each file is replaced whole. If one cannot be, those before it are put back."""
    for patch in patches:
        require_unchanged({patch.path: digest(patch.before)}, {patch.path: digest(read_bytes(patch.path))})
    for done, patch in enumerate(patches):
        try:
            replace_file(patch.path, patch.after)
        except InputError:
            for written in patches[:done]:
                replace_file(written.path, written.before)
            raise
