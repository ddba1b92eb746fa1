"""The `rayscope` program. Each command's module loads only when it runs, to start quickly."""

import importlib
import io
import sys
from pathlib import Path
from typing import Any

import click

from rayscope.errors import InputError, nearest

COMMANDS = (
    *("open", "predict", "rally", "analyze", "verify"),
    *("pose", "trace", "headshot", "edit", "fit", "volley", "coverage", "audit"),
    *("render", "check"),
)


class BadInput(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"rayscope_ui.cli.{cmd_name}").command
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        first = args[0] if args else ""
        if first not in (*COMMANDS, "--help", "-h", "--version"):
            meant = nearest(first, COMMANDS, count=1, cutoff=0.7)
            if meant and not Path(first).suffix:
                raise BadInput(f'there is no command "{first}"; did you mean "{meant[0]}"?')
            args = ["open", *args]
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise BadInput(str(error)) from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="rayscope")
def main() -> None:
    """A visual debugger for ray-cast Pong and hitpoint zones.

    `rayscope [FILE]...` opens the window. The other commands need no display.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A Windows pipe or a C locale has no ² or →.
        sys.stdout.reconfigure(errors="replace")
