"""`rayscope analyze`"""

import textwrap
from pathlib import Path
from typing import Any, get_args

import click
from msgspec.structs import replace

from rayscope.errors import InputError
from rayscope.formats.logs.fields import FieldError
from rayscope.pong.diagnosis.results import Analysis, LogAnalysis
from rayscope.pong.recording import Anchor, Axis, Ends, TimeUnit, WallRule
from rayscope.scene.log import LogSettings
from rayscope.scene.log_analysis import analyze_logs, judged, logs_of, with_accepted, with_pinned
from rayscope.values import counted, figure, figures, parse_vector
from rayscope_ui.cli.options import FILE, NUMBER, SIZE, VEC2, encoding_option, json_option
from rayscope_ui.cli.output import (
    FOUND_SOMETHING,
    print_json,
    print_line,
    print_table,
    print_warnings,
    progress_bar,
)

LISTED_FINDINGS = 50


def _one_of(words: Any) -> click.Choice[str]:
    return click.Choice(get_args(words), case_sensitive=False)


def _box(text: str) -> tuple[float, ...]:
    """Click makes a usage error of an InputError, which is a ValueError."""
    try:
        return parse_vector(text, 4)
    except InputError:
        raise InputError(f'"{text}" is not two corners, such as 80,385,520,455') from None


@click.command("analyze")
@click.argument("log", type=FILE)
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
@json_option
def command(log: Path, client_log: Path | None, accept: bool, pin: bool, as_json: bool, **given: Any) -> None:
    """Where a game's ball leaves the ideal path, and why.

    LOG is CSV, JSON, JSON Lines, socket.io frames, a HAR, console output, or a scene with a [log]
    table. With CLIENT_LOG, LOG is the server's. What no option declares is worked out from the log.
    Exits with 1 when there are findings.
    """
    paths, settings = logs_of([log, client_log] if client_log else [log])
    given = {
        name: value
        for name, value in given.items()
        if value is not None and value is not False and value != ()
    }
    if (accept or pin) and (not settings.files or client_log):
        raise InputError("--accept and --pin write to a scene, so give just a scene with a [log] table", log)
    settings = replace(settings, **given)
    with progress_bar("Analysing") as progress:
        try:
            analysis = analyze_logs(paths, settings, progress)
        except FieldError as error:
            hint = "; name the ball's fields with --x and --y" * (
                bool(error.available) and "position" in error.cause
            )
            raise InputError(error.cause + hint, error.path) from None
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
        _print(analysis)
    if not analysis.passed:
        raise SystemExit(FOUND_SOMETHING)


def _save(path: Path, settings: LogSettings) -> None:
    """With the options that were given, since the result rests on them."""
    from rayscope.scene.opening import open_scene
    from rayscope.scene.writing import write_scene

    opened = open_scene(path)
    write_scene(replace(opened.scene, log=settings), path, opened.text)
    print_line(f"Updated [log] in {path}", err=True)


def _print(analysis: Analysis) -> None:
    for log in analysis.logs:
        print_table(None, _summary(log), title=str(log.recording.path))
    if analysis.clock_offset is not None:
        print_line(f"Clock offset, client minus server: {figure(analysis.clock_offset, 4)} s")
        print_line()
    _print_paragraph(f"Checked: {', '.join(analysis.checked) or 'nothing in full'}.", "")
    reasons: dict[str, list[str]] = {}
    for each in analysis.unchecked:
        reasons.setdefault(each.why, []).append(each.kind)
    if reasons:
        print_line("Not checked, or only in part:")
    for why, kinds in reasons.items():
        _print_paragraph(f"{', '.join(kinds)}: {why}.")
    print_line()
    findings = analysis.findings
    verdict = counted(len(findings), "finding") if findings else "No findings"
    verdict += f", and {len(analysis.accepted):,} accepted" * bool(analysis.accepted)
    verdict += ", but a strict run fails on what is warned of or not checked" * (
        not findings and not analysis.passed
    )
    print_line(verdict, bold=True)
    causes = set()
    for finding in findings[:LISTED_FINDINGS]:
        recording = analysis.logs[finding.log].recording
        whose = f", ball {finding.ball + 1}" * (len(recording.starts) > 1)
        print_line()
        print_line(
            f"{recording.path}:{finding.line}: {finding.kind} at {finding.time:.2f} s{whose}", bold=True
        )
        _print_paragraph(finding.message)
        if finding.cause not in causes:
            _print_paragraph(f"Usual cause: {finding.cause}")
            causes.add(finding.cause)
    if len(findings) > LISTED_FINDINGS:
        print_line()
        print_line(f"… and {len(findings) - LISTED_FINDINGS:,} more, which --json lists.")


def _print_paragraph(text: str, indent: str = "  ") -> None:
    for line in textwrap.wrap(text, 100, initial_indent=indent, subsequent_indent="  "):
        print_line(line)


def _summary(log: LogAnalysis) -> list[tuple[str, str]]:
    recording, game = log.recording, log.game
    samples = counted(len(recording.lines), "trajectory message" if game.messages else "sample")
    samples += f" of {len(recording.starts)} balls" * (len(recording.starts) > 1)
    rows = [
        ("read", f"{samples} over {figure(float(game.track.time.max()), 4)} s, as {recording.form}"),
        ("fields", str(recording.fields)),
    ]
    if not log.fits:
        return rows
    motion = game.flights.motion
    rows.append(
        ("motion", motion if motion == "straight" else f"{motion}: {figures(log.acceleration, 3)} a second²")
    )
    rows += [("walls", _ends(game.letter(walls.axis), walls.limits)) for walls in game.arena.walls]
    rows.append(("paddles", _ends(game.letter(game.arena.along), log.paddles)))
    for paddle in game.arena.paddles:
        if paddle and paddle.edges:
            low, high = (figure(edge, 3) for edge in paddle.edges)
            verb = "covers" if game.options.paddle_size else "has returned the ball at"
            rows.append(("", f"{paddle.thing.name} {verb} offsets from {low} to {high}"))
    rows += [("obstacles", figures(box, 4)) for box in game.arena.obstacles]
    note = textwrap.wrap(log.wall_rule[1], 88)
    return rows + [("" if at else "wall rule", line) for at, line in enumerate(note)]


def _ends(axis: str, ends: Ends) -> str:
    known = [figure(end, 4) for end in ends if end is not None]
    return (
        f"{axis} = {' and '.join(known)}{'; the other is unknown' * (len(known) == 1)}"
        if known
        else "unknown"
    )
