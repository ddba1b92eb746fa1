"""`rayscope trace --shots`"""

import json
from pathlib import Path

import click

from rayscope.hits.logged import Comparison
from rayscope.scene.resolve import Setup
from rayscope.scene.shot_log import compare_log
from rayscope_ui.cli.output import FOUND_SOMETHING, print_table, print_warnings, progress_bar

MOST_LISTED = 50


def trace_log(setup: Setup, path: Path, as_json: bool) -> None:
    with progress_bar("Tracing") as progress:
        result = compare_log(setup, path, (setup.clip, setup.time), progress)
    print_warnings(result.warnings)
    if as_json:
        _print_json(result)
    else:
        _print_tables(result)
    if result.disagreeing:
        click.get_current_context().exit(FOUND_SOMETHING)


def _print_json(result: Comparison) -> None:
    """Row by row, since the full traces of a long log would not fit in memory."""
    click.echo(json.dumps(result.summary()).removesuffix("}") + ', "shots": [', nl=False)
    for place, row in enumerate(result.rows):
        click.echo((", " if place else "") + json.dumps(result.row_report(row), allow_nan=False), nl=False)
    click.echo("]}")


def _print_tables(result: Comparison) -> None:
    short = len(result.rows) <= MOST_LISTED or not result.judged
    rows = [row for row in result.rows if short or row.agrees is False]
    print_table(
        ("line", "the game", "our trace", "agrees"),
        ((row.shot.line, row.shot.said or None, row.found, row.agrees) for row in rows[:MOST_LISTED]),
    )
    if len(rows) > MOST_LISTED:
        click.echo(f"… and {len(rows) - MOST_LISTED:,} more, which --json lists.\n")
    if result.judged:
        print_table(
            ("setting", "agreeing", ""),
            (
                (each.label, each.agreeing, "in use" if each == result.current else "")
                for each in result.settings
            ),
        )
    click.echo(result.verdict)
