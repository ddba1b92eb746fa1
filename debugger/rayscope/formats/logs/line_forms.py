"""The forms that have a message on each line.

A game writes nearly all of its lines with one statement, so they differ only in their numbers. One such
line is parsed with care, to learn which number is which field, and a pattern then reads all that are like it.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress, islice
from operator import itemgetter

import numpy as np

from rayscope.formats.lines import Lines
from rayscope.formats.logs.columns import CLOCK, Columns, clock_seconds
from rayscope.formats.logs.records import Record, columns_of, gathered
from rayscope.pong.recording import Floats, Indices
from rayscope.progress import Progress

Numbered = Iterable[tuple[int, str]]
Parse = Callable[[str], Record]

_TIME_OF_DAY = r"(?:\d{4}-\d\d-\d\d[T ])?\d\d?:\d\d:\d\d(?:[.,]\d+)?"
_VALUE = re.compile(rf"({_TIME_OF_DAY}|-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?)", re.A)
_LONGEST_LINE = 2000


@dataclass(frozen=True)
class _Template:
    pattern: re.Pattern[str]
    """Matches every line. Its groups are the fields of a line that is like the model, or else empty."""
    fields: Sequence[tuple[int, Callable[[str], float]]]
    """For each group: its place among the wanted fields, and how its text is read."""

    def read(self, block: str, width: int) -> tuple[list[bool], Floats]:
        """Which lines are like the model, and their fields."""
        rows = self.pattern.findall(block)
        alike = list(map(bool, map(itemgetter(0), rows)))
        rows = rows if all(alike) else list(compress(rows, alike))
        values = np.full((len(rows), width), np.nan)
        try:
            for group, (place, number) in enumerate(self.fields):
                values[:, place] = np.fromiter(map(number, map(itemgetter(group), rows)), float, len(rows))
        except ValueError:
            return [False] * len(alike), values[:0]
        return alike, values


def line_columns(
    form: str, lines: Lines, parse: Parse, progress: Progress, messages: Callable[[Numbered], Numbered] = iter
) -> Columns:
    """`messages` splits or joins lines, where a line is not always one message."""

    def parsed(numbered: Numbered) -> Iterator[tuple[int, Record]]:
        return ((line, parse(text)) for line, text in messages(numbered))

    def row(lines: Lines, line: int) -> Record:
        return next((record for at, record in parsed(islice(lines.numbered(line), 200)) if at == line), {})

    def read(lines: Lines, wanted: Sequence[str], keys: int, progress: Progress) -> tuple[Indices, Floats]:
        top = [(line, text) for line, text in islice(lines.numbered(), 300) if len(text) < _LONGEST_LINE]
        whole = [text for _, text in set(messages(top)).intersection(top)]
        template = _template(whole, parse, wanted)
        if template is None:
            return gathered(parsed(lines.numbered(1, progress)), wanted, keys)
        parts = []

        def other_lines() -> Numbered:
            for first, block in lines.blocks(1, progress):
                alike, values = template.read(block, len(wanted))
                parts.append((first + np.flatnonzero(alike), values))
                if len(values) < len(alike):
                    yield from compress(enumerate(block.split("\n"), first), (not same for same in alike))

        parts.append(gathered(parsed(other_lines()), wanted, keys))
        numbers, values = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
        order = np.argsort(numbers, kind="stable")
        return numbers[order], values[order]

    def over(lines: Lines) -> Columns:
        return replace(columns, read=partial(read, lines), row=partial(row, lines), over=over)

    columns = columns_of(
        form,
        lambda progress: parsed(lines.numbered(1, progress)),
        partial(row, lines),
        lambda _: lines,
        progress,
    )
    return over(lines)


def _template(texts: list[str], parse: Parse, wanted: Sequence[str]) -> _Template | None:
    """Of the commonest kind of line with a ball. None unless each field is simply one of its numbers."""
    kinds = {_VALUE.sub("0", text): text for text in sorted(texts)}
    counts = Counter(_VALUE.sub("0", text) for text in texts)
    with_ball = (kinds[kind] for kind, _ in counts.most_common(8) if wanted[0] in parse(kinds[kind]))
    if (model := next(with_ball, None)) is None:
        return None
    record, pieces = parse(model), _VALUE.split(model)
    pattern, fields = [re.escape(piece) for piece in pieces], []
    for at in range(1, len(pieces), 2):
        is_clock = bool(CLOCK.match(pieces[at]))
        number, mark = (
            (clock_seconds, "1999-01-02 03:04:05.6")
            if is_clock
            else (float, "987654" + ".3" * ("." in pieces[at]))
        )
        marked = parse("".join([*pieces[:at], mark, *pieces[at + 1 :]]))
        # A number that is part of a name, or of the frame, must stay as it is.
        if marked.keys() >= record.keys():
            own = [place for place, name in enumerate(wanted) if marked.get(name) == number(mark)]
            if sum(marked.get(name) != record.get(name) for name in wanted) > len(own):
                # It is only part of a field, as are the digits after a decimal comma.
                return None
            value = _TIME_OF_DAY if is_clock else r"[-\d][-+.\deE]*"
            pattern[at] = "(" * len(own) + f"(?:{value})" + ")" * len(own)
            fields += [(place, number) for place in own]
    if len(fields) < 2 or len(fields) != sum(name in record for name in wanted):
        return None
    return _Template(re.compile(f"^(?:{''.join(pattern)}$|.*)", re.M | re.A), fields)
