"""A text's lines, in blocks, so that a million of them need no list and any one is quick to find."""

from bisect import bisect_right
from collections.abc import Iterator

from rayscope.progress import Progress, unwatched

BLOCK_CHARACTERS = 1 << 17
"""Small enough that a call on one block never keeps a window waiting."""
LONGEST_SHOWN = 2000


class Lines:
    """Lines end at LF and count from 1. In a text without any LF, they end at CR."""

    def __init__(self, text: str, first: int = 1) -> None:
        """`first` is the first line's number, for a text that is the tail of a longer one."""
        self.text = text = text if "\n" in text else text.replace("\r", "\n")
        self._offsets = [0]
        self._numbers = [first]
        while (start := self._offsets[-1]) < len(text):
            stop = text.find("\n", start + BLOCK_CHARACTERS) + 1 or len(text)
            self._offsets.append(stop)
            self._numbers.append(self._numbers[-1] + text.count("\n", start, stop))

    @property
    def unfinished(self) -> int | None:
        """The number of the last line if it has no line end, as in a file that is being written."""
        return None if self.text.endswith(("\n", "\r")) else self._numbers[-1]

    def blocks(self, first: int = 1, progress: Progress = unwatched) -> Iterator[tuple[int, str]]:
        """From line `first` on: each block's first line number, and its text without CRs or the last LF."""
        count = len(self._offsets) - 1
        for index in range(max(bisect_right(self._numbers, first, hi=count) - 1, 0), count):
            progress(index / count)
            number = self._numbers[index]
            block = self.text[self._offsets[index] : self._offsets[index + 1]]
            block = block.replace("\r", "").removesuffix("\n")
            if number >= first:
                yield number, block
            elif rest := block.split("\n", first - number)[first - number :]:
                yield first, rest[0]

    def numbered(self, first: int = 1, progress: Progress = unwatched) -> Iterator[tuple[int, str]]:
        for number, block in self.blocks(first, progress):
            yield from enumerate(block.split("\n"), number)

    def around(self, line: int, context: int = 5) -> list[tuple[int, str]]:
        shown = []
        for number, text in self.numbered(max(line - context, 1)):
            if number > line + context:
                break
            shown.append((number, text[:LONGEST_SHOWN]))
        return shown
