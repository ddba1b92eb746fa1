"""The diagnosis of a log, as `analyze` prints it."""

import textwrap
from collections.abc import Collection
from pathlib import Path

from rayscope.errors import InputError
from rayscope.formats.logs.fields import FieldError
from rayscope.pong.diagnosis.results import Analysis, LogAnalysis, LogFinding
from rayscope.pong.recording import Ends
from rayscope.values import counted, figure, figures
from rayscope_ui.cli.output import print_line, print_table

LISTED_FINDINGS = 50


def print_analysis(analysis: Analysis, told: Collection[LogFinding] = ()) -> None:
    """Findings that were `told` as they happened are counted, and not printed again."""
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
    causes: set[str] = set()
    findings = tuple(each for each in findings if each not in told)
    for finding in findings[:LISTED_FINDINGS]:
        recording = analysis.logs[finding.log].recording
        print_line()
        print_finding(finding, recording.path, causes, several_balls=len(recording.starts) > 1)
    if len(findings) > LISTED_FINDINGS:
        print_line()
        print_line(f"… and {len(findings) - LISTED_FINDINGS:,} more, which --json lists.")


def print_finding(
    finding: LogFinding, path: Path, causes: set[str], *, several_balls: bool, err: bool = False
) -> None:
    """Its usual cause is left out if it is among `causes`, and added to them."""
    whose = f", ball {finding.ball + 1}" * several_balls
    print_line(f"{path}:{finding.line}: {finding.kind} at {finding.time:.2f} s{whose}", bold=True, err=err)
    _print_paragraph(finding.message, err=err)
    if finding.cause not in causes:
        _print_paragraph(f"Usual cause: {finding.cause}", err=err)
        causes.add(finding.cause)


def _print_paragraph(text: str, indent: str = "  ", *, err: bool = False) -> None:
    for line in textwrap.wrap(text, 100, initial_indent=indent, subsequent_indent="  "):
        print_line(line, err=err)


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


def with_hint(error: InputError) -> InputError:
    if isinstance(error, FieldError) and error.available and "position" in error.cause:
        return InputError(f"{error.cause}; name the ball's fields with --x and --y", error.path)
    return error
