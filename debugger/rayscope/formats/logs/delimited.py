"""CSV and TSV logs."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from rayscope.formats.lines import Lines
from rayscope.formats.logs.columns import PREVIEW_ROWS, Columns, text_value
from rayscope.formats.logs.names import is_ball_id, is_ball_position
from rayscope.formats.table import Row, Table, find_table
from rayscope.pong.recording import Floats, Indices
from rayscope.progress import Progress


def read_delimited(lines: Lines, path: Path) -> Columns | None:
    table = find_table(lines, path, _names_a_ball)
    if table is None:
        return None
    column_of: dict[str, int] = {}
    for index, cell in enumerate(table.header):
        name = cell.lstrip("# ") or f"column {index + 1}"
        column_of[f"{name} (column {index + 1})" if name in column_of else name] = index
    rows = list(islice(table.rows(), PREVIEW_ROWS))
    if not table.header_line and all(math.isnan(text_value(cell)) for row in rows[:50] for cell in row.cells):
        return None
    preview = {
        name: np.array([_glance(table, row, index) for row in rows]) for name, index in column_of.items()
    }
    # A ball that is not in play yet leaves its columns empty.
    numeric = {n: values for n, values in preview.items() if np.isfinite(values).any() or is_ball_position(n)}

    def from_text(cell: str, column: int) -> float:
        return text_value(cell, is_id=is_ball_id(table.header[column]))

    def read(table: Table, wanted: Sequence[str], _keys: int, progress: Progress) -> tuple[Indices, Floats]:
        return table.numbers([column_of[name] for name in wanted], progress, from_text)

    def row(table: Table, line: int) -> dict[str, str]:
        found = next(replace(table, first_line=max(line, table.first_line)).rows(), None)
        return dict(zip(column_of, found.cells, strict=True)) if found and found.line == line else {}

    form = "TSV" if table.separator == "\t" else "CSV"
    unnamed = not table.header_line

    def over(lines: Lines) -> Columns:
        own = replace(table, lines=lines)
        reading = partial(read, own), partial(row, own), lambda _: lines
        return Columns(form, numeric, *reading, one_kind_of_row=True, unnamed=unnamed, over=over)

    return over(lines)


def _names_a_ball(cells: Sequence[str]) -> bool:
    return sum(is_ball_position(cell) and not {"=", ":"} & set(cell) for cell in cells) >= 2


def _glance(table: Table, row: Row, column: int) -> float:
    """Roughly a cell's number. Whether it is ambiguous matters only once its column is taken."""
    number = text_value(row.cells[column], is_id=is_ball_id(table.header[column]))
    return table.number_or_nan(row, column) if math.isnan(number) else number
