"""A finding with its evidence, and what findings rest on, for someone who has none of the files."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from rayscope.errors import InputError
from rayscope.findings import Finding, Unchecked
from rayscope.pong.diagnosis.results import Analysis, LogAnalysis, LogFinding
from rayscope.pong.recording import Ends
from rayscope.scene.sharing.privacy import without_folders
from rayscope.scene.sharing.rows import rows_between
from rayscope.values import counted, figure, figures

Found = TypeVar("Found", bound=Finding)
Facts = Sequence[tuple[str, str]]
"""Names and values."""

ROWS_AROUND = 4
"""Of evidence, on either side of a finding's first."""
_RULE_NOTE = "Bounces"


@dataclass(frozen=True)
class Evidence:
    title: str
    headers: Sequence[str]
    rows: Sequence[Sequence[str]]
    marked: Sequence[int] = ()
    """The rows that are at fault."""


@dataclass(frozen=True, kw_only=True)
class Brief:
    title: str
    place: str
    message: str
    cause: str
    cause_title: str = "Usual cause"
    facts: Facts = ()
    evidence: Sequence[Evidence] = ()


def numbered(findings: Sequence[Found], number: int) -> Found:
    """Counted from 1, as a report lists them."""
    if not 1 <= number <= len(findings):
        raise InputError(
            f"there is no finding {number}: these files give {counted(len(findings), 'finding')}"
        )
    return findings[number - 1]


def kind_title(kind: str) -> str:
    return kind.replace("_", " ").capitalize()


def not_checked(unchecked: Iterable[Unchecked]) -> Facts:
    """The kinds, for each reason."""
    kinds: dict[str, list[str]] = {}
    for each in unchecked:
        kinds.setdefault(each.why, []).append(each.kind.replace("_", " "))
    return [(", ".join(dict.fromkeys(names)), why) for why, names in kinds.items()]


def doubts(unchecked: Iterable[Unchecked], warnings: Iterable[str]) -> Facts:
    return [
        *(("Not checked in full", f"{kinds}: {why}") for kinds, why in not_checked(unchecked)),
        *(("Warning", warning) for warning in warnings),
    ]


def log_warnings(analysis: Analysis) -> list[str]:
    paths = [log.recording.path for log in analysis.logs]
    return [without_folders(warning, paths) for warning in analysis.warnings]


def log_basis(analysis: Analysis) -> Facts:
    """What its findings rest on, and what was not checked."""
    roles = ("Server: ", "Client: ") if analysis.logs[1:] else ("",)
    understood = [
        (role + name.lower() if role else name, value)
        for role, log in zip(roles, analysis.logs, strict=True)
        for name, value in arena_facts(log)
        if name != _RULE_NOTE
    ]
    return [*understood, *doubts(analysis.unchecked, log_warnings(analysis))]


def log_brief(analysis: Analysis, finding: LogFinding) -> Brief:
    log = analysis.logs[finding.log]
    recording = log.recording
    lines = f"line {finding.line:,}"
    if finding.last_line > finding.line:
        lines = f"lines {finding.line:,} to {finding.last_line:,}"
    whose = f", ball {finding.ball + 1}" * (len(recording.starts) > 1)
    evidence = [_evidence(log, finding.ball, finding.line, finding.last_line)]
    if finding.kind == "desync" and analysis.comparison:
        server = analysis.logs[0].game.track
        own = server.recording.balls[0]
        at = int(np.searchsorted(server.time[own], finding.time + analysis.comparison.shift + 1e-4)) - 1
        line = int(server.recording.lines[max(at, 0)])
        evidence.append(_evidence(analysis.logs[0], 0, line, line))
    return Brief(
        title=kind_title(finding.kind),
        place=f"{recording.path.name}, {lines}, at {finding.time:.2f} s{whose}",
        message=finding.message,
        cause=finding.cause,
        evidence=evidence,
    )


def _evidence(log: LogAnalysis, ball: int, line: int, last_line: int) -> Evidence:
    recording = log.recording
    lines = recording.lines[recording.balls[ball]]
    at = int(np.searchsorted(lines, line))
    first, last = lines[np.clip([at - ROWS_AROUND, at + ROWS_AROUND], 0, len(lines) - 1)].tolist()
    rows = rows_between(recording, min(first, line), max(last, line + ROWS_AROUND), ball)
    shown = np.flatnonzero(rows.lines < line)[-ROWS_AROUND:].tolist()
    shown += np.flatnonzero(rows.lines >= line)[: ROWS_AROUND + 1].tolist()
    texts = rows.texts(decimals=4)
    return Evidence(
        recording.path.name,
        ("line", *rows.names),
        [(str(rows.lines[row]), *texts[row]) for row in shown],
        [place for place, row in enumerate(shown) if line <= rows.lines[row] <= last_line],
    )


def arena_facts(log: LogAnalysis) -> Facts:
    """The log and its game, as they were understood."""
    recording, game = log.recording, log.game
    options, arena = game.options, game.arena
    samples = counted(len(recording.lines), "trajectory message" if game.messages else "sample")
    samples += f" of {len(recording.starts)} balls" * (len(recording.starts) > 1)
    facts = [
        ("Read", f"{samples} over {figure(float(np.ptp(game.track.time)), 4)} s, as {recording.form}"),
        ("Fields", str(recording.fields)),
    ]
    if recording.elapsed:
        facts.append(("Left out", f"the first {figure(recording.elapsed, 4)} s of this running game"))
    if not log.fits:
        return [*facts, ("Motion", "fits no model, so the arena is not known")]

    def ends(axis: int, values: Ends, declared: object) -> str:
        known = [figure(end, 4) for end in values if end is not None]
        source = " (declared)" if declared else " (from the log)"
        source += "; the other is unknown" * (len(known) == 1)
        return f"{game.letter(axis)} = {' and '.join(known)}{source}" if known else "unknown"

    motion, (rule, note) = game.flights.motion, log.wall_rule
    pace = "" if motion == "straight" else f": {figures(log.acceleration, 3)} a second²"
    # Trajectory messages are played out between limits that the options then hold, declared or not.
    declared = options.limits and not (game.messages and game.track.recording.warnings)
    facts.append(("Motion", motion + pace))
    facts += [
        ("Walls", ends(walls.axis, walls.limits, declared and not place))
        for place, walls in enumerate(arena.walls)
    ]
    facts += [("Wall rule", (rule or "unknown") + " (declared)" * bool(options.wall_rule))]
    facts += [(_RULE_NOTE, note), ("Paddles", ends(arena.along, log.paddles, options.paddles))]
    for paddle in arena.paddles:
        if paddle and paddle.edges:
            low, high = (figure(edge, 3) for edge in paddle.edges)
            verb = "covers" if options.paddle_size else "has returned the ball at"
            facts.append(("Reach", f"{paddle.thing.name} {verb} offsets from {low} to {high}"))
    facts += [("Obstacles", figures(box, 4)) for box in arena.obstacles]
    return facts + [("Ignored", ", ".join(options.ignore))] * bool(options.ignore)
