"""`rayscope analyze`"""

from pathlib import Path
from typing import Any, get_args

import click
from msgspec.structs import replace

from rayscope.errors import InputError
from rayscope.formats.logs.fields import FieldError
from rayscope.pong.recording import Anchor, Axis, TimeUnit, WallRule
from rayscope.scene.log import LogSettings
from rayscope.scene.log_analysis import analyze_logs, judged, logs_of, with_accepted, with_pinned
from rayscope.values import parse_vector
from rayscope_ui.cli.analysis_text import print_analysis, with_hint
from rayscope_ui.cli.live_options import listen_options, source_of
from rayscope_ui.cli.options import FILE, NUMBER, SIZE, VEC2, encoding_option, json_option
from rayscope_ui.cli.output import (
    FOUND_SOMETHING,
    print_json,
    print_line,
    print_warnings,
    progress_bar,
)


def _one_of(words: Any) -> click.Choice[str]:
    return click.Choice(get_args(words), case_sensitive=False)


def _box(text: str) -> tuple[float, ...]:
    """Click makes a usage error of an InputError, which is a ValueError."""
    try:
        return parse_vector(text, 4)
    except InputError:
        raise InputError(f'"{text}" is not two corners, such as 80,385,520,455') from None


@click.command("analyze")
@click.argument("log", type=FILE, required=False)
@click.argument("client_log", type=FILE, required=False)
@click.option("--x", metavar="FIELD", help="The field with the ball's x.")
@click.option("--y", metavar="FIELD", help="The field with the ball's y, or its z in a 3D game.")
@click.option("--t", metavar="FIELD", help='The field with the time, or "" to take 60 rows a second.')
@click.option("--time-unit", type=_one_of(TimeUnit), help="The time's unit.")
@encoding_option
@click.option("--field", type=SIZE, help="Width and height.")
@click.option("--radius", type=NUMBER, help="The ball's radius, with --field or --paddle-size.")
@click.option("--walls", type=_one_of(Axis), help="The axis on which the walls turn the ball.")
@click.option("--limits", type=VEC2, metavar="LOW,HIGH", help="Where the logged point turns at the walls.")
@click.option("--wall-rule", type=_one_of(WallRule), help="How it turns there, keeping all its speed.")
@click.option("--paddles", type=VEC2, metavar="LOW,HIGH", help="Where it turns at the paddles.")
@click.option("--paddle-size", type=NUMBER, help="A paddle's length.")
@click.option("--paddle-anchor", type=_one_of(Anchor), help="Its logged point. The top is the lesser edge.")
@click.option(
    "--obstacles",
    type=_box,
    multiple=True,
    metavar="X0,Y0,X1,Y1",
    help="A region, such as bricks, in which the ball may bounce off anything. Repeatable.",
)
@click.option("--speed", type=NUMBER, help="The ball's speed, in units a second.")
@click.option("--prediction", metavar="FIELD", help="The field with where the game's bot expects the ball.")
@click.option("--ignore", multiple=True, metavar="KIND", help="A kind of finding to leave out. Repeatable.")
@click.option("--strict", is_flag=True, help="Fail also on warnings, and on checks that could not run.")
@click.option("--accept", is_flag=True, help="Remember these findings in the scene, as accepted.")
@click.option("--pin", is_flag=True, help="Write this result into the scene, as what `check` expects.")
@listen_options
@click.option("--once", is_flag=True, help="With --listen: end when the game has disconnected.")
@click.option("--fail-fast", is_flag=True, help="Of a running game: exit with 1 at the first finding.")
@click.option("--record", type=FILE, metavar="FILE", help="Of a running game: save its log here at the end.")
@json_option
def command(
    log: Path | None,
    client_log: Path | None,
    listen: int | None,
    allow_origin: tuple[str, ...],
    once: bool,
    fail_fast: bool,
    record: Path | None,
    accept: bool,
    pin: bool,
    as_json: bool,
    **given: Any,
) -> None:
    """Where a game's ball leaves the ideal path, and why.

    LOG is CSV, JSON, JSON Lines, socket.io frames, a HAR, console output, or a scene with a [log]
    table. With CLIENT_LOG, LOG is the server's. What no option declares is worked out from the log.
    Exits with 1 when there are findings.

    A running game is read from a pipe when LOG is -, or from a WebSocket with --listen. Findings are
    printed as they happen, until it ends or Ctrl+C. A scene beside either declares the game.
    """
    files, source = source_of([path for path in (log, client_log) if path], listen, allow_origin)
    given = {
        name: value
        for name, value in given.items()
        if value is not None and value is not False and value != ()
    }
    if once and listen is None:
        raise click.UsageError("--once needs --listen")
    if source:
        if accept or pin:
            raise click.UsageError("--accept and --pin need a saved log; make one with --record")
        from rayscope_ui.cli.analyze_live import watch_game

        settings = replace(_declared(files), **given)
        watch_game(source, settings, record, files, once=once, fail_fast=fail_fast, as_json=as_json)
        return
    if log is None:
        raise click.UsageError("Missing argument 'LOG'. Give a file, - for a pipe, or --listen PORT.")
    if record:
        raise click.UsageError("--record is for a running game: give - or --listen PORT")
    paths, settings = logs_of(files)
    if (accept or pin) and (not settings.files or client_log):
        raise InputError("--accept and --pin write to a scene, so give just a scene with a [log] table", log)
    settings = replace(settings, **given)
    with progress_bar("Analysing") as progress:
        try:
            analysis = analyze_logs(paths, settings, progress)
        except FieldError as error:
            raise with_hint(error) from None
    if accept:
        settings = with_accepted(settings, analysis.findings)
        analysis = judged(analysis, settings)
    if pin:
        settings = with_pinned(settings, analysis)
    if accept or pin:
        _save(log, settings)
    print_warnings(analysis.warnings)
    if as_json:
        print_json(analysis.report())
    else:
        print_analysis(analysis)
    if not analysis.passed:
        raise SystemExit(FOUND_SOMETHING)


def _declared(files: list[Path]) -> LogSettings:
    """The [log] table of the scene that is given beside a running game."""
    if not files:
        return LogSettings()
    if files[1:] or files[0].suffix.lower() != ".toml":
        raise InputError("beside a running game, only a scene can be given, to declare the game", files[-1])
    from rayscope.scene.reading import read_scene

    # Its accepted findings are lines of another match.
    return replace(read_scene(files[0]).log or LogSettings(), accepted=())


def _save(path: Path, settings: LogSettings) -> None:
    """With the options that were given, since the result rests on them."""
    from rayscope.scene.opening import open_scene
    from rayscope.scene.writing import write_scene

    opened = open_scene(path)
    write_scene(replace(opened.scene, log=settings), path, opened.text)
    print_line(f"Updated [log] in {path}", err=True)
