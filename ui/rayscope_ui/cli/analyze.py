"""`rayscope analyze`"""

from pathlib import Path
from typing import Any

import click
from msgspec.structs import replace

from rayscope.errors import InputError
from rayscope.formats.logs.fields import FieldError
from rayscope.pong.diagnosis.results import Analysis, Ends, LogAnalysis
from rayscope.pong.recording import LogOptions
from rayscope.scene.log_analysis import analyze_logs
from rayscope.values import counted, figure
from rayscope_ui.cli.options import FILE, NUMBER, SIZE, json_option
from rayscope_ui.cli.output import FOUND_SOMETHING, print_json, print_table, print_warnings, progress_bar

LISTED_FINDINGS = 50


@click.command("analyze")
@click.argument("log", type=FILE)
@click.argument("client_log", type=FILE, required=False)
@click.option("--x", metavar="FIELD", help="The field with the ball's x.")
@click.option("--y", metavar="FIELD", help="The field with the ball's y, or its z in a 3D game.")
@click.option("--t", metavar="FIELD", help='The field with the time, or "" to take 60 rows a second.')
@click.option("--time-unit", type=click.Choice(["s", "ms"], case_sensitive=False), help="The time's unit.")
@click.option("--field", type=SIZE, help="Width and height.")
@click.option("--radius", type=NUMBER, help="The ball's radius, with --field.")
@json_option
def command(log: Path, client_log: Path | None, as_json: bool, **given: Any) -> None:
    """Where a game's ball leaves the ideal path, and why.

    LOG is CSV, JSON, JSON Lines, socket.io frames, a HAR, console output, or a scene with a [log]
    table. With CLIENT_LOG, LOG is the server's. What no option gives is worked out from the log.
    Exits with 1 when there are findings.
    """
    paths, options = _logs_of(log) if log.suffix.lower() == ".toml" else ([log], LogOptions())
    if client_log:
        paths = [*paths[:1], client_log]
    given = {name: value for name, value in given.items() if value is not None}
    options = replace(options, **given)
    with progress_bar("Analysing") as progress:
        try:
            analysis = analyze_logs(paths, options, progress)
        except FieldError as error:
            hint = "; name the ball's fields with --x and --y" * bool(error.available and not options.x)
            raise InputError(error.cause + hint, error.path) from None
    print_warnings(analysis.warnings)
    if as_json:
        print_json(analysis.report())
    else:
        _print(analysis)
    if analysis.findings:
        raise SystemExit(FOUND_SOMETHING)


def _logs_of(scene: Path) -> tuple[list[Path], LogOptions]:
    from rayscope.scene.reading import read_scene

    settings = read_scene(scene).log
    if settings is None or not settings.files:
        raise InputError("this scene has no [log] table with files", scene)
    return settings.paths(scene.parent), settings


def _print(analysis: Analysis) -> None:
    for log in analysis.logs:
        print_table(None, _summary(log), title=str(log.recording.path))
    if analysis.clock_offset is not None:
        click.echo(f"Clock offset, client minus server: {figure(analysis.clock_offset, 4)} s\n")
    findings = analysis.findings
    click.secho(counted(len(findings), "finding") if findings else "No findings", bold=True)
    causes = set()
    for finding in findings[:LISTED_FINDINGS]:
        path = analysis.logs[finding.log].recording.path
        click.echo(f"\n{path}:{finding.line}: {click.style(finding.kind, bold=True)} at {finding.time:.2f} s")
        _print_paragraph(finding.message)
        if finding.cause not in causes:
            _print_paragraph(f"Usual cause: {finding.cause}")
            causes.add(finding.cause)
    if len(findings) > LISTED_FINDINGS:
        click.echo(f"\n… and {len(findings) - LISTED_FINDINGS:,} more, which --json lists.")


def _print_paragraph(text: str) -> None:
    click.echo(click.wrap_text(text, 100, "  ", "  "))


def _summary(log: LogAnalysis) -> list[tuple[str, str]]:
    recording, court = log.recording, log.court
    samples = counted(len(recording.lines), "sample" if recording.velocity is None else "trajectory message")
    axes = recording.fields.axes
    return [
        ("read", f"{samples} over {figure(float(log.time[-1]), 4)} s, as {recording.form}"),
        ("fields", str(recording.fields)),
        ("walls", _ends(axes[not court.swapped], court.limits)),
        ("paddles", _ends(axes[court.swapped], court.paddles)),
        ("wall rule", click.wrap_text(court.rule_note, 88)),
    ]


def _ends(axis: str, ends: Ends) -> str:
    known = [figure(end, 4) for end in ends if end is not None]
    return (
        f"{axis} = {' and '.join(known)}{'; the other is unknown' * (len(known) == 1)}"
        if known
        else "unknown"
    )
