"""What commands put out: JSON or tables on standard output, warnings on standard error, and `-o` files."""

import json
import os
import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from rayscope.errors import InputError
from rayscope.progress import Progress, unwatched
from rayscope.values import figure, figures
from rayscope_ui.printable import printable, printable_lines

FOUND_SOMETHING = 1
"""The exit status of a command that looked for faults and found some."""

_DATA_SUFFIXES = (".toml", ".png", ".csv", ".tsv", ".json", ".jsonl", ".har", ".log")


def print_json(report: Mapping[str, Any]) -> None:
    click.echo(json.dumps(report, allow_nan=False))


def print_line(text: str = "", *, bold: bool = False, err: bool = False) -> None:
    click.secho(printable(text), bold=bold or None, err=err)


def print_lines(text: str) -> None:
    """Text whose line ends and tabs are its layout, such as a diff."""
    click.echo(printable_lines(text).removesuffix("\n"))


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
        print_line(title, bold=True)
    if not cells:
        return
    table = Table(box=box.SIMPLE_HEAD if headers else None, show_header=bool(headers), show_edge=False)
    for column, header in enumerate(headers or [""] * len(cells[0])):
        numeric = headers and all(isinstance(row[column], int | float | None) for row in cells)
        table.add_column(Text(printable(header)), justify="right" if numeric else "left", overflow="fold")
    for row in cells:
        table.add_row(*(Text(printable(cell_text(value))) for value in row))
    # A pipe or a CI log has no width to wrap at.
    console = Console(width=None if sys.stdout.isatty() else 240)
    with console.capture() as drawn:
        console.print(table)
    click.echo(drawn.get(), color=True)


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """A `Progress` that draws a bar when standard error is a terminal."""
    if not sys.stderr.isatty():
        yield unwatched
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress as Bar

    with Bar(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(escape(printable(label)), total=1)
        yield lambda share: bar.update(task, completed=share)


def require_replaceable(path: Path, inputs: Iterable[Path] = (), suffix: str = "") -> None:
    """Refuses a file that is one of the command's `inputs`, or plainly of another kind than `suffix`.

    `suffix` says what the command writes, for a `path` whose own name may end in anything.
    """
    from rayscope.formats.files import same_file
    from rayscope.games.registry import RIG_SUFFIXES

    if any(same_file(path, source) for source in inputs):
        raise InputError("the command reads this file, so it is not written over; name another", path)
    old, new = Path(os.path.realpath(path)).suffix.lower(), (suffix or path.suffix).lower()
    if old != new and old in (*_DATA_SUFFIXES, *RIG_SUFFIXES) and os.path.lexists(path):
        raise InputError(f"this {old} file is not replaced with a {new} file; name another", path)


def write_output(path: Path, data: bytes, inputs: Iterable[Path] = (), suffix: str = "") -> None:
    """Writes a command's `-o` file, if `require_replaceable` allows, and says what was there before."""
    from rayscope.formats.files import make_folder, replace_file

    require_replaceable(path, inputs, suffix)
    make_folder(path.parent)
    old = path.stat() if os.path.isfile(path) else None  # noqa: PTH113 (it never raises)
    replace_file(path, data)
    if old:
        changed = time.strftime("%Y-%m-%d %H:%M", time.localtime(old.st_mtime))
        print_warnings([f"replaced the existing {path} ({old.st_size:,} bytes, last changed {changed})"])
