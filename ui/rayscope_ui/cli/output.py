"""What commands print: JSON or tables on standard output, warnings and progress on standard error."""

import json
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import click

from rayscope.progress import Progress, unwatched
from rayscope.values import figure, figures

FOUND_SOMETHING = 1
"""The exit status of a command that looked for faults and found some."""


def print_json(report: Mapping[str, Any]) -> None:
    click.echo(json.dumps(report, allow_nan=False))


def printable(text: str) -> str:
    """Users' text with its escape codes and line ends spelled out, so that it cannot steer the terminal."""
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)


def print_line(text: str = "", *, bold: bool = False, err: bool = False) -> None:
    click.secho(printable(text), bold=bold or None, err=err)


def print_warnings(warnings: Iterable[str]) -> None:
    for warning in warnings:
        print_line(f"Warning: {warning}", err=True)


def cell_text(value: object) -> str:
    if value is None:
        return "–"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return figure(value, 6)
    if isinstance(value, list | tuple):
        return figures(value, 6)
    return str(value)


def print_table(headers: Sequence[str] | None, rows: Iterable[Sequence[object]], title: str = "") -> None:
    """Cells are plain text, never markup. Without headers, the rows are names and values."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    cells = list(rows)
    if title:
        click.secho(title, bold=True)
    if not cells:
        return
    table = Table(box=box.SIMPLE_HEAD if headers else None, show_header=bool(headers), show_edge=False)
    for column, header in enumerate(headers or [""] * len(cells[0])):
        numeric = headers and all(isinstance(row[column], int | float | None) for row in cells)
        table.add_column(Text(header), justify="right" if numeric else "left", overflow="fold")
    for row in cells:
        table.add_row(*(Text(cell_text(value)) for value in row))
    # A pipe or a CI log has no width to wrap at.
    Console(width=None if sys.stdout.isatty() else 240).print(table)
    click.echo()


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """A `Progress` that draws a bar when standard error is a terminal."""
    if not sys.stderr.isatty():
        yield unwatched
        return
    from rich.console import Console
    from rich.progress import Progress as Bar

    with Bar(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(label, total=1)
        yield lambda share: bar.update(task, completed=share)
