"""Finding the sections and frames of an `.smd` file without reading what they hold."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from string import ascii_lowercase, ascii_uppercase

from rayscope.errors import InputError
from rayscope.formats.text import TextFile
from rayscope.formats.words import whole_number_at

_COMMENT = re.compile(r"[#;]|//")
_LINE = re.compile(r"[^\s#;/][^\r\n]*|/(?!/)[^\r\n]*|(?P<comment>[#;/][^\r\n]*)")
_FOLDED = bytes.maketrans(f"{ascii_uppercase}\r".encode(), f"{ascii_lowercase}\n".encode())
_ALONE = rb"\n[^\S\n]*+%b[^\S\n]*+(?://|[#;]|(?=\n))"
_TIME = re.compile(_ALONE % rb"time[^\S\n]++([^\s/#;]++)")


def without_comment(line: str) -> str:
    comment = _COMMENT.search(line)
    return line[: comment.start()] if comment else line


@dataclass(frozen=True, eq=False)
class Section:
    """The text between a section's name and its `end`, or else the end of the file. It compares as that."""

    source: TextFile
    start: int
    stop: int
    is_closed: bool

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.stop]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Section) and self.text == other.text

    def __hash__(self) -> int:
        return hash(self.text)

    def lines(self) -> Iterator[re.Match[str]]:
        """Those that are neither blank nor comments, without their indentation."""
        found = _LINE.finditer(self.source.text, self.start, self.stop)
        return (line for line in found if not line["comment"])


class Outline:
    """Gives the sections one after another."""

    def __init__(self, source: TextFile) -> None:
        self._source = source
        # One byte a letter. With a line end in front, a match starts at its line's offset in the text.
        self._folded = b"\n" + source.text.encode("ascii", "replace").translate(_FOLDED) + b"\n"
        self._at = 0

    def _line(self, word: str) -> int | None:
        """Moves past the next line that holds only this word, and gives its offset."""
        found = re.compile(_ALONE % word.encode()).search(self._folded, self._at)
        if found:
            self._at = self._folded.index(b"\n", found.end())
        return found and found.start()

    def optional(self, name: str) -> Section | None:
        if self._line(name) is None:
            return None
        start, end = self._at - 1, self._line("end")
        return Section(self._source, start, len(self._source.text) if end is None else end, end is not None)

    def required(self, name: str) -> Section:
        section = self.optional(name)
        if section is None:
            raise InputError(f'it has no "{name}" section: it is cut short, or not an SMD file')
        if not section.is_closed:
            raise self._source.error(f'"{name}" has no "end": the file is cut short', section.stop - 1)
        return section

    def times(self, section: Section) -> list[tuple[int, int]]:
        """The number and the offset of each `time` line."""
        return [
            (whole_number_at(self._source, self._word(line), line.start()), line.start())
            for line in _TIME.finditer(self._folded, section.start, section.stop + 1)
        ]

    def _word(self, line: re.Match[bytes]) -> str:
        return self._source.text[line.start(1) - 1 : line.end(1) - 1]
