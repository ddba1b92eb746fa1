"""`rayscope verify`"""

import json
import math
from pathlib import Path

import click
import tomlkit

from rayscope.formats.files import make_folder
from rayscope.pong.verify import Failure, Verification, verify
from rayscope.pong.verify_process import TIMEOUT
from rayscope.values import counted, figures
from rayscope_ui.cli.options import FILE, NUMBER, json_option
from rayscope_ui.cli.output import FOUND_SOMETHING, print_json, print_line, print_table, write_output


@click.command("verify", context_settings={"allow_interspersed_args": False})
@click.argument("program", nargs=-1, type=click.UNPROCESSED, metavar="-- COMMAND...")
@click.option(
    "--scenes", type=FILE, metavar="DIR", help="Write the simplest failure of each cause as a scene."
)
@click.option(
    "--timeout", type=NUMBER, default=TIMEOUT, help=f"Seconds for all cases.  [default: {TIMEOUT:g}]"
)
@json_option
def command(program: tuple[str, ...], scenes: Path | None, timeout: float, as_json: bool) -> None:
    """Test your own implementation of the fold, in any language.

    \b
    COMMAND reads a line for each case, until its input ends:
      {"field":[400,300],"radius":0,"position":[x,y],"direction":[x,y],"speed":s,"time":t}
    For each it prints where the ball is shown:
      {"x":…,"y":…}
    Exits with 1 when an answer is wrong.
    """
    result = verify(program, timeout=timeout)
    written = _write_scenes(result, scenes) if scenes else []
    if as_json:
        print_json(result.report() | ({"scenes": [str(path) for path in written]} if scenes else {}))
    else:
        _print(result, written)
    if result.groups:
        raise SystemExit(FOUND_SOMETHING)


def _print(result: Verification, scenes: list[Path]) -> None:
    for index, group in enumerate(result.groups):
        simplest = group.failures[0]
        rows = [
            ("simplest", json.dumps(simplest.case.report(), separators=(",", ":"))),
            ("expected", figures(simplest.expected, 6)),
            ("got", figures(simplest.got, 6)),
            ("advice", group.cause.advice),
            *([("scene", str(scenes[index]))] if scenes else []),
        ]
        print_table(None, rows, title=f"{group.cause.title}: {counted(len(group.failures), 'case')}")
    print_line(f"{len(result.cases) - len(result.failures)} of {len(result.cases)} cases right")
    if result.groups and not scenes:
        print_line("Add --scenes DIR to get these as scenes that open in the window.")


def _write_scenes(result: Verification, folder: Path) -> list[Path]:
    make_folder(folder)
    paths = [folder / f"verify-{group.cause.name}.toml" for group in result.groups]
    for path, group in zip(paths, result.groups, strict=True):
        write_output(path, _scene(group.failures[0]).encode())
    return paths


def _scene(failure: Failure) -> str:
    drawable = all(map(math.isfinite, failure.got))
    pong = failure.case.report() | ({"got": list(failure.got)} if drawable else {})
    return f"# {failure.cause.title}. {failure.cause.advice}\n" + tomlkit.dumps({"version": 1, "pong": pong})
