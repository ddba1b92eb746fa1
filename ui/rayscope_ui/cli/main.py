"""The `rayscope` program. Each command's module loads only when it runs, to start quickly."""

import errno
import importlib
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import click

from rayscope.errors import InputError, nearest
from rayscope_ui.printable import printable, printable_error

COMMANDS = (
    *("open", "predict", "rally", "analyze", "verify"),
    *("pose", "trace", "headshot", "edit", "fit", "volley", "coverage", "audit"),
    *("match", "balance", "compare", "export", "report", "render", "check"),
)
CLOSED_PIPE = 141
"""The exit status that a shell gives any program whose reader has left."""

_WRITE_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.EBADF)


class BadInput(click.ClickException):
    exit_code = 2


def _prepare_streams() -> None:
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:
            setattr(sys, name, io.StringIO())
        elif isinstance(stream, io.TextIOWrapper):
            # Windows gives a pipe its old code page, which has no ≥ and few of users' names.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")


@contextmanager
def _messages_made_safe() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise BadInput(printable_error(error)) from None
    except click.ClickException as error:
        error.message = printable(error.message)  # type: ignore[misc]
        raise


@contextmanager
def _output_watched() -> Iterator[None]:
    """Ends the program when what it prints has nowhere to go."""
    try:
        yield
    except OSError as error:
        # Windows calls a closed pipe an invalid argument.
        closed = error.errno == errno.EPIPE or (error.errno == errno.EINVAL and sys.platform == "win32")
        if error.filename or not (closed or error.errno in _WRITE_FAULTS):
            raise
        if not closed:
            with suppress(OSError):
                BadInput(f"the output cannot be written: {error.strerror}").show()
        # Python would try the unwritten rest again as it exits, and complain.
        for stream in (sys.stdout, sys.stderr):
            with suppress(OSError):
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        sys.exit(CLOSED_PIPE if closed else BadInput.exit_code)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"rayscope_ui.cli.{cmd_name}").command
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _messages_made_safe(), _output_watched():
            first = args[0] if args else ""
            if first not in (*COMMANDS, "--help", "-h", "--version"):
                meant = nearest(first, COMMANDS, count=1, cutoff=0.7)
                if meant and not Path(first).suffix:
                    raise InputError(f'there is no command "{first}"; did you mean "{meant[0]}"?')
                args = ["open", *args]
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _messages_made_safe(), _output_watched():
            return super().invoke(ctx)

    def main(self, *arguments: Any, **named: Any) -> Any:
        _prepare_streams()
        # Here for the error message itself. Further in, it comes before click's own way with a closed pipe.
        with _output_watched():
            return super().main(*arguments, **named)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="rayscope")
def main() -> None:
    """A visual debugger for ray-cast Pong and hitpoint zones.

    `rayscope [FILE]...` opens the window. The other commands need no display.
    """
