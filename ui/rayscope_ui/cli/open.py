"""`rayscope [FILE…]`"""

import sys
from pathlib import Path

import click

from rayscope_ui.cli.options import FILE
from rayscope_ui.qt_setup import require_qt


@click.command("open")
@click.argument("files", nargs=-1, type=FILE, metavar="[FILE]...")
def command(files: tuple[Path, ...]) -> None:
    """Open the window on scenes, rigs or logs, or on a sample.

    The word "open" may be left out.
    """
    require_qt()
    from rayscope_ui.shell.application import run

    sys.exit(run(files))
