"""`rayscope [FILE…]`"""

import sys
from pathlib import Path

import click

from rayscope_ui.cli.live_options import listen_options, source_of
from rayscope_ui.cli.options import FILE
from rayscope_ui.qt_setup import require_qt


@click.command("open")
@click.argument("files", nargs=-1, type=FILE, metavar="[FILE]...")
@listen_options
def command(files: tuple[Path, ...], listen: int | None, allow_origin: tuple[str, ...]) -> None:
    """Open the window on scenes, rigs or logs, or on a sample.

    The word "open" may be left out. To watch a running game, pipe its log into `rayscope -`, or have it
    send the lines to `rayscope --listen PORT`.
    """
    paths, game = source_of(files, listen, allow_origin)
    require_qt()
    from rayscope_ui.shell.application import run

    sys.exit(run(paths, game))
