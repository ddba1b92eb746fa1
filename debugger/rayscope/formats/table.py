"""Delimited tables as people save them: any usual separator, quotes, decimal commas, titles, gaps.

table = read_table(path, is_header=lambda names: "origin" in names)
damage = table.column("damage", "dmg")
for row in table.rows():
    table.number(row, damage), row.cells[0], row.line
"""

import csv
import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rayscope.errors import InputError
from rayscope.formats.lines import Lines
from rayscope.formats.text import read_text
from rayscope.progress import Progress, unwatched
from rayscope.values import ambiguity, read_decimal

SEPARATORS = "\t;|, "
"""In order of preference: commas and spaces also turn up inside the cells of other tables."""
HEADER_WITHIN = 50
"""Rows that may stand above the header."""
SAMPLED_ROWS = 400

_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[;,\t]*\r*\n', re.I)
_NUMERIC = re.compile(r"[+-]?[\d.,' ]*\d[\d.,]*(e[+-]?\d+)?", re.I)
_EITHER_WAY = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = {
    ".": re.compile(r"[+-]?[1-9]\d{0,2}([,' ])\d{3}(\1\d{3})*(\.\d*)?"),
    ",": re.compile(r"[+-]?[1-9]\d{0,2}([.' ])\d{3}(\1\d{3})*(,\d*)?"),
}
"""By decimal mark: a number whose thousands are grouped."""
_COMMENT = re.compile(r"#(?!\d|N/A|[A-Z/0]+[!?])")
"""Neither `#12` nor a spreadsheet's `#DIV/0!` is one."""
_TYPESET = str.maketrans({"−": "-", "\xa0": " ", "\u202f": " ", "’": "'", "．": ".", "－": "-"})

HeaderTest = Callable[[Sequence[str]], bool]


class Row(NamedTuple):
    line: int
    cells: list[str]
    """Stripped of spaces. `Table.rows` gives one for each column."""


def name_key(name: str) -> str:
    """What is left of a name without case, spaces and punctuation: `Origin X` and `origin_x` are one."""
    return re.sub(r"[\W_]+", "", name.casefold())


@dataclass(frozen=True)
class Table:
    path: Path
    lines: Lines
    separator: str
    header: tuple[str, ...]
    """As written. A table of bare numbers gets `column 1`, `column 2`…"""
    header_line: int | None
    first_line: int
    """Where the rows start."""
    decimal_mark: str | None
    """None when the cells do not tell."""

    def column(self, *names: str) -> int | None:
        """The column of the first of `names` that the header has, compared by `name_key`."""
        for name in names:
            found = [index for index, cell in enumerate(self.header) if name_key(cell) == name_key(name)]
            if len(found) > 1:
                raise InputError(f'{len(found)} columns are named "{name}"', self.path, self.header_line)
            if found:
                return found[0]
        return None

    def rows(self, progress: Progress = unwatched) -> Iterator[Row]:
        """The rows below the header, without empty ones, `#` comments and repeats of the header."""
        return self._fitted(self.lines.numbered(self.first_line, progress))

    def number(self, row: Row, column: int) -> float:
        """A cell as a finite number, or an InputError that names its line and column."""
        number = self.number_or_nan(row, column)
        if not math.isfinite(number):
            cell = row.cells[column]
            cause = f'is "{cell}", not a number' if cell else "is empty"
            raise InputError(f"{self.header[column]} {cause}", self.path, row.line)
        return number

    def number_or_nan(self, row: Row, column: int) -> float:
        """NaN for a cell that holds no number. One that reads in two ways is still an InputError."""
        cell = row.cells[column]
        if not cell.isascii():
            cell = cell.translate(_TYPESET)
        mark = self.decimal_mark
        if mark is None and "," in cell and (cause := ambiguity(cell)):
            raise InputError(f"{self.header[column]} {cause}", self.path, row.line)
        if grouped := _GROUPED[mark or _decimal_mark_of(cell) or "."].fullmatch(cell):
            cell = cell.replace(grouped[1], "")
        try:
            return read_decimal(cell)
        except ValueError:
            return math.nan

    def numbers(
        self,
        columns: Sequence[int],
        progress: Progress = unwatched,
        from_text: Callable[[str, int], float] = lambda _cell, _column: math.nan,
    ) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
        """Each row's line (n,), and its numbers (n, len(columns)); fast where the rows are regular.

        `from_text` is given each cell that holds no number, or says NaN, with its column.
        """
        lines, values = [np.empty(0, np.intp)], [np.empty((0, len(columns)))]
        for first, block in self._whole_rows(progress):
            try:
                block_lines, block_values = self._regular_numbers(first, block, columns)
            except ValueError:
                rows = list(self._fitted(enumerate(block.split("\n"), first)))
                block_lines = np.array([row.line for row in rows], np.intp)
                cells = [[self.number_or_nan(row, column) for column in columns] for row in rows]
                block_values = np.array(cells, float).reshape(-1, len(columns))
                for row, column in np.argwhere(np.isnan(block_values)).tolist():
                    block_values[row, column] = from_text(rows[row].cells[columns[column]], columns[column])
            lines.append(block_lines)
            values.append(block_values)
        return np.concatenate(lines), np.concatenate(values)

    def _whole_rows(self, progress: Progress) -> Iterator[tuple[int, str]]:
        """Blocks of lines, joined where a quoted cell runs from one into the next."""
        blocks = self.lines.blocks(self.first_line, progress)
        for first, block in blocks:
            following = next(blocks, None) if '"' in block and block.count('"') % 2 else None
            yield first, f"{block}\n{following[1]}" if following else block

    def _regular_numbers(
        self, first: int, block: str, columns: Sequence[int]
    ) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
        """Raises ValueError unless every line is empty or a full row with plain numbers in `columns`."""
        if self.decimal_mark == ",":
            # A point would group thousands here, which is left to the careful reader.
            block = block.replace(".", "?")
            if self.separator != ",":
                block = block.replace(",", ".")
        texts = block.split("\n")
        lines = np.arange(first, first + len(texts))
        if "" in texts:
            lines = lines[np.fromiter(map(bool, texts), bool, len(texts))]
        spaced = self.separator == " "
        full = spaced or block.count(self.separator) == len(lines) * (len(self.header) - 1)
        if not block.strip() or "#" in block or not full:
            raise ValueError("irregular rows")
        delimiter = None if spaced else self.separator
        values = np.loadtxt(texts, float, None, delimiter, usecols=columns, quotechar='"', ndmin=2)
        if len(values) != len(lines) or np.isnan(values).any():
            raise ValueError("a row spans lines, or a cell says NaN")
        return lines, values

    def _fitted(self, lines: Iterable[tuple[int, str]]) -> Iterator[Row]:
        width, header = len(self.header), list(self.header)
        for line, cells in _split(lines, self.separator, self.path):
            if cells == header or _COMMENT.match(cells[0]):
                continue
            if any(cells[width:]):
                hint = "; a decimal comma needs quotes or another separator" if self.separator == "," else ""
                raise InputError(f"{len(cells)} cells under a header of {width}{hint}", self.path, line)
            yield Row(line, cells[:width] + [""] * (width - len(cells)))


def read_table(path: Path, is_header: HeaderTest | None = None) -> Table:
    """`is_header` is given a row's cells as `name_key`s. It tells the header from titles above it."""
    test = is_header and (lambda cells: is_header([name_key(cell) for cell in cells]))
    table = find_table(Lines(read_text(path).text), path, test)
    if table is None:
        raise InputError("there is no table here: no header with commas, semicolons or tabs", path)
    return table


def find_table(lines: Lines, path: Path, is_header: HeaderTest | None = None) -> Table | None:
    """The table in a text, if any. Here `is_header` is given the cells as written."""
    declared = _SEPARATOR_LINE.match(lines.text)
    top = list(islice((pair for pair in lines.numbered(2 if declared else 1) if pair[1]), SAMPLED_ROWS))
    best: tuple[tuple[bool, bool], Table] | None = None
    for separator in declared[1] if declared else SEPARATORS:
        rows = list(_split(top, separator, path))
        split = [row for row in rows if len(row.cells) > 1]
        if not split:
            continue
        # The header is the fullest row without a number; titles and units have fewer cells, or come later.
        worded = [
            (bool(is_header and is_header(row.cells)), sum(map(bool, row.cells)), -row.line, row)
            for row in split[:HEADER_WITHIN]
            if not any(_NUMERIC.fullmatch(cell) for cell in row.cells)
        ]
        known, filled, _, header = max(worded, default=(False, 0, 0, split[0]))
        named = known or (filled > 1 and 2 * filled >= len(split[len(split) // 2].cells) - 1)
        below = [row for row in rows if row.line > header.line]
        if 2 * sum(len(row.cells) > 1 for row in below) < len(below):
            continue
        mark = _decimal_mark([row.cells for row in below], separator)
        if named:
            table = Table(path, lines, separator, tuple(header.cells), header.line, header.line + 1, mark)
        else:
            names = tuple(f"column {index + 1}" for index in range(max(len(row.cells) for row in split)))
            table = Table(path, lines, separator, names, None, split[0].line, mark)
        rank = known, named and separator != " " and bool(below)
        if best is None or rank > best[0]:
            best = rank, table
    return best[1] if best else None


def _split(lines: Iterable[tuple[int, str]], separator: str, path: Path) -> Iterator[Row]:
    """The rows that are not empty, each with the line on which it starts."""
    pending: list[int] = []

    def texts() -> Iterator[str]:
        for number, text in lines:
            pending.append(number)
            yield (text.strip() if separator == " " else text) + "\n"

    try:
        for cells in csv.reader(texts(), delimiter=separator, skipinitialspace=True):
            if any(stripped := [cell.strip() for cell in cells]):
                yield Row(pending[0], stripped)
            pending.clear()
    except csv.Error as error:
        raise InputError(
            f"this row cannot be read ({error}); is a quote left open?", path, pending[0]
        ) from None


def _decimal_mark_of(cell: str) -> str | None:
    """The decimal mark that one cell proves: `1,234` proves none."""
    if not _NUMERIC.fullmatch(cell) or _EITHER_WAY.fullmatch(cell):
        return None
    for mark, other in (".,", ",."):
        if (other in cell and _GROUPED[mark].fullmatch(cell)) or (
            cell.count(mark) == 1 and other not in cell
        ):
            return mark
    return None


def _decimal_mark(rows: Sequence[Sequence[str]], separator: str) -> str | None:
    numbers = [cell.translate(_TYPESET) for row in rows for cell in row]
    marks = {_decimal_mark_of(number) for number in numbers} - {None}
    # Spreadsheets separate with semicolons because the comma is their decimal mark.
    if not marks and separator == ";" and any("," in n and _EITHER_WAY.fullmatch(n) for n in numbers):
        return ","
    if not marks and separator != "," and any(map(_points_group, zip_longest(*rows, fillvalue=""))):
        return ","
    return marks.pop() if len(marks) == 1 else None


def _points_group(column: Sequence[str]) -> bool:
    """Whether it runs like 998, 999, 1.000: many whole numbers, and a point wherever they get longer."""
    digits = [len(cell.lstrip("+-")) for cell in column if cell.lstrip("+-").isdigit()]
    pointed = any("." in cell and _EITHER_WAY.fullmatch(cell) for cell in column)
    return pointed and digits.count(3) >= 10 and max(digits) == 3
