"""`rayscope trace --shots`"""

import json
import sys
from pathlib import Path

import click
import msgspec

from rayscope.hits.logged import LoggedShots
from rayscope.hits.reports import logged_reports, logged_summary
from rayscope.reports import plain
from rayscope.scene.resolve import Setup
from rayscope.scene.shot_log import compare_log
from rayscope_ui.cli.output import FOUND_SOMETHING, print_line, print_table, print_warnings, progress_bar
from rayscope_ui.cli.rig_options import print_basis

MOST_LISTED = 50


def trace_log(setup: Setup, path: Path, as_json: bool) -> None:
    with progress_bar("Tracing") as progress:
        result = compare_log(setup, path, (setup.clip, setup.time), progress)
    print_warnings(result.warnings)
    if as_json:
        _print_json(result)
    else:
        _print_tables(result)
        print_basis(setup)
    if result.disagreeing:
        click.get_current_context().exit(FOUND_SOMETHING)


def _print_json(result: LoggedShots) -> None:
    """Row by row, since the full traces of a long log would not fit in memory."""
    sys.stdout.write(json.dumps(plain(logged_summary(result))).removesuffix("}") + ', "shots": [')
    for place, row in enumerate(logged_reports(result)):
        sys.stdout.write((", " if place else "") + msgspec.json.encode(row).decode())
    sys.stdout.write("]}\n")


def _print_tables(result: LoggedShots) -> None:
    short = len(result.rows) <= MOST_LISTED or not result.judged
    rows = [row for row in result.rows if short or row.agrees is False]
    print_table(
        ("line", "the game", "our trace", "agrees"),
        ((row.shot.line, row.shot.said or None, row.found, row.agrees) for row in rows[:MOST_LISTED]),
    )
    if len(rows) > MOST_LISTED:
        print_line(f"… and {len(rows) - MOST_LISTED:,} more, which --json lists.")
    if result.judged:
        print_table(
            ("setting", "agreeing", ""),
            (
                (each.label, each.agreeing, "in use" if each == result.current else "")
                for each in result.settings
            ),
        )
    print_line(result.verdict)
