"""The recording of one pipe, file or connection: its latest lines, within a limit."""

import threading
import time
from bisect import bisect_right
from collections import deque
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from rayscope.formats.files import MEGABYTE
from rayscope.formats.lines import LONGEST_SHOWN, Lines

MOST_LINES = 500_000
MOST_CHARACTERS = 32 * MEGABYTE
PATIENCE = 2.0
"""Seconds for which a flood is held back while nobody reads. After that, unread lines are dropped."""
_BLOCK_CHARACTERS = 1 << 14

Role = Literal["server", "client"]


class _Block(NamedTuple):
    first: int
    stop: int
    text: str


@dataclass(frozen=True, eq=False)
class Excerpt:
    """What a stream held at one instant. Lines keep the numbers that they arrived with."""

    blocks: tuple[_Block, ...]

    @property
    def first(self) -> int:
        return self.blocks[0].first if self.blocks else 1

    @property
    def last(self) -> int:
        return self.blocks[-1].stop - 1 if self.blocks else 0

    def _place(self, line: int) -> int:
        return max(bisect_right(self.blocks, line, key=lambda block: block.first) - 1, 0)

    def reach(self, first: int, characters: int) -> int:
        """The last line of about that much text from `first`."""
        for block in self.blocks[self._place(first) :]:
            if (characters := characters - len(block.text)) <= 0:
                return block.stop - 1
        return self.last

    def text(self, first: int, last: int) -> str:
        """Of the lines from `first` to `last` that are still held, each with its line end."""
        parts = []
        for block in self.blocks[self._place(first) : self._place(last) + 1]:
            if first <= block.first and block.stop - 1 <= last:
                parts.append(block.text)
            else:
                own = slice(max(first - block.first, 0), max(last + 1 - block.first, 0))
                parts += [f"{line}\n" for line in block.text.split("\n")[:-1][own]]
        return "".join(parts)

    def lines(self, first: int, last: int, header: str = "", *, unfinished: bool = False) -> Lines:
        """With a table's `header` above them, where they start below it."""
        above = header.count("\n")
        first = max(first, self.first, above + 1)
        text = header + self.text(first, last)
        return Lines(text[:-1] if unfinished else text, first - above)

    def around(self, line: int, context: int = 5) -> list[tuple[int, str]]:
        return self.lines(line - context, line + context).around(line, context)


class Stream:
    """One thread adds lines, and another reads them."""

    def __init__(self, name: str, role: Role | None = None) -> None:
        self.name, self.role = name, role
        self.header = ""
        """The lines above a table's rows. They are never dropped."""
        self.closed = False
        self.ends_unfinished = False
        """The last line came without a line end, so it may be cut short."""
        self.count = 0
        """Of all the lines that have arrived."""
        self.heard_at = time.monotonic()
        self._blocks: deque[_Block] = deque()
        self._characters = 0
        self._read_to, self._read_at = 0, time.monotonic()
        self._lock = threading.Lock()

    @property
    def path(self) -> Path:
        """Stands for a file in messages."""
        return Path(self.name)

    @property
    def dropped(self) -> int:
        with self._lock:
            return max(self._blocks[0].first - 1 - self.header.count("\n"), 0) if self._blocks else 0

    @property
    def is_flooded(self) -> bool:
        """Half of the lines held are unread, and the reader is at work: the source should wait for it."""
        with self._lock:
            held = self.count + 1 - self._blocks[0].first if self._blocks else 0
            is_large = 2 * held > MOST_LINES or 2 * self._characters > MOST_CHARACTERS
        behind = is_large and 2 * (self.count - self._read_to) > held
        return behind and time.monotonic() - self._read_at < PATIENCE

    def add(self, text: str) -> None:
        """Whole lines, each with its line end."""
        with self._lock:
            blocks, first = self._blocks, self.count + 1
            self._characters += len(text)
            self.count += text.count("\n")
            self.heard_at = time.monotonic()
            if blocks and len(blocks[-1].text) < _BLOCK_CHARACTERS:
                first, _, before = blocks.pop()
                text = before + text
            blocks.append(_Block(first, self.count + 1, text))
            while len(blocks) > 1 and (
                self._characters > MOST_CHARACTERS or self.count - blocks[0].first >= MOST_LINES
            ):
                self._characters -= len(blocks.popleft().text)

    def close(self, unfinished: str = "") -> None:
        if unfinished and not self.closed:
            self.ends_unfinished = True
            self.add(unfinished + "\n")
        self.closed = True

    def excerpt(self) -> Excerpt:
        with self._lock:
            return Excerpt(tuple(self._blocks))

    def mark_read(self, line: int) -> None:
        self._read_to, self._read_at = line, time.monotonic()

    def comment_out(self, line: int) -> None:
        """For a line that would make a whole table unreadable. A quote could join it to the next."""
        with self._lock:
            place = bisect_right(self._blocks, line, key=lambda block: block.first) - 1
            if place >= 0 and line < (block := self._blocks[place]).stop:
                lines = block.text.split("\n")
                lines[line - block.first] = "# " + lines[line - block.first][:LONGEST_SHOWN].replace('"', "'")
                self._blocks[place] = block._replace(text="\n".join(lines))
                self._characters += len(self._blocks[place].text) - len(block.text)

    def whole(self) -> Lines:
        """All that is held, as an ordinary log."""
        excerpt = self.excerpt()
        return excerpt.lines(excerpt.first, excerpt.last, self.header, unfinished=self.ends_unfinished)
