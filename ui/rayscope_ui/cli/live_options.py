"""How `open` and `analyze` are told of a running game."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import click

PIPE = Path("-")


class Source(NamedTuple):
    port: int | None = None
    """None for standard input."""
    origins: tuple[str, ...] = ()


def listen_options(command: Callable[..., Any]) -> Callable[..., Any]:
    listen = click.option(
        "--listen",
        type=click.IntRange(0, 65535),
        metavar="PORT",
        help="Take a running game's lines from a WebSocket on 127.0.0.1. 0 takes any free port.",
    )
    allow = click.option(
        "--allow-origin",
        multiple=True,
        metavar="ORIGIN",
        help="Let a page that is not on localhost connect, such as https://example.com. Repeatable.",
    )
    return listen(allow(command))


def source_of(
    files: Sequence[Path], port: int | None, origins: tuple[str, ...]
) -> tuple[list[Path], Source | None]:
    """The real files, and the running game if there is one."""
    if origins and port is None:
        raise click.UsageError("--allow-origin needs --listen")
    if PIPE not in files:
        return list(files), None if port is None else Source(port, origins)
    if port is not None:
        raise click.UsageError("give - or --listen, not both")
    if sys.stdin is None or sys.stdin.isatty():
        raise click.UsageError("- reads a pipe, as in: my_game | rayscope -")
    return [path for path in files if path != PIPE], Source()
