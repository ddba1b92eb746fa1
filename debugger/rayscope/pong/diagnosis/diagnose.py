"""The diagnosis of one log: each stage in turn, and then the checks."""

from dataclasses import replace
from importlib import import_module
from itertools import islice

import numpy as np

from rayscope.errors import located
from rayscope.findings import Unchecked
from rayscope.pong.diagnosis.arena import MANY_STRAYS, find_arena
from rayscope.pong.diagnosis.contacts import find_contacts
from rayscope.pong.diagnosis.game import Game, Incident, amount
from rayscope.pong.diagnosis.kinds import KINDS
from rayscope.pong.diagnosis.messages import play_out
from rayscope.pong.diagnosis.results import LogAnalysis, LogFinding
from rayscope.pong.diagnosis.track import Track, measure
from rayscope.pong.recording import LogOptions, Recording
from rayscope.progress import Progress, unwatched

MOST_INCIDENTS = 1000
"""That one check reports."""
SAME_MOMENT = 4
"""Steps within which two signs are of one incident."""

_CHECKS = {kind: import_module(f"{__package__}.checks.{kind}") for kind in KINDS if kind != "desync"}


def diagnose(recording: Recording, options: LogOptions, progress: Progress = unwatched) -> LogAnalysis:
    samples, messages = recording, None
    if recording.heading is not None:
        samples, messages, options = play_out(recording, recording.heading, options)
    track = measure(samples)
    progress(0.3)
    contacts = find_contacts(track)
    progress(0.6)
    game = Game(
        options, contacts.flights.track, contacts.flights, contacts, find_arena(contacts, options), messages
    )
    misfit = _misfit(game)
    warnings = [*(samples.warnings if messages else ()), *([misfit] if misfit else _remarks(game))]
    signs: list[tuple[str, Incident]] = []
    checked, unchecked = [], []
    for done, (kind, module) in enumerate(_CHECKS.items()):
        progress(0.8 + 0.2 * done / len(_CHECKS))
        if (verdicts := module.check(game)) is None:
            continue
        if misfit and getattr(module, "NEEDS_MODEL", True):
            verdicts = [Unchecked(kind, misfit)]
        found = list(islice(verdicts, MOST_INCIDENTS))
        signs += [(kind, each) for each in found if isinstance(each, Incident)]
        if kind not in options.ignore:
            doubts = [each for each in found if isinstance(each, Unchecked)]
            checked += [kind] * (not doubts)
            unchecked += doubts
            if len(found) == MOST_INCIDENTS:
                warnings.append(f"only the first {MOST_INCIDENTS:,} signs of {kind} are reported")
    # An ignored kind still explains what follows from it.
    findings = [
        finding_of(game.track, kind, incident, _CHECKS[kind].CAUSE)
        for kind, incident in _merged(game, signs)
        if kind not in options.ignore
    ]
    placed = tuple(located(warning, recording.path) for warning in warnings)
    ordered = tuple(sorted(findings, key=lambda finding: finding.line))
    return LogAnalysis(recording, game, not misfit, ordered, tuple(checked), tuple(unchecked), placed)


def _misfit(game: Game) -> str | None:
    """Why the ball's motion fits no model, if it does not."""
    track, contacts = game.track, game.contacts
    if len(track.length) == 0:
        return f"the ball never moves; are these its fields: {track.recording.fields}?"
    if track.cut.all() or (len(track.length) < 4 and not game.messages):
        return "the log is too short to show a flight"
    if track.noise > max(track.quantum, track.step / 2):
        scatter = f"positions scatter by {amount(track.noise)}, in steps of {amount(track.step)}"
        return f"the motion fits no model: {scatter}"
    if track.step > track.extent / 4 and len(track.length) > 20 and not game.messages:
        return "the motion fits no model: the rows are too far apart to show a flight; log every tick"
    if len(game.strays) > max(2 * MANY_STRAYS, 0.6 * len(contacts.first)):
        return f"the motion fits no model: the velocity changes {len(game.strays):,} times in open flight"
    struck = (contacts.flipped.any(axis=0) & contacts.change.gained())[game.strays]
    if struck.sum() > max(MANY_STRAYS, len(contacts.first) / 8):
        return "the motion fits no model: things that are not in the log hit the ball; log their x and y"
    return None


def _remarks(game: Game) -> list[str]:
    """What the log takes for its rules, though it may be a steady fault."""
    remarks = list(game.arena.warnings)
    if game.flights.motion == "curving":
        remarks.append("the flights curve in a way that fits no model, so only a sharp break can be found")
    if game.contacts.snapshot > 1:
        remarks.append(
            f"positions are interpolated between snapshots, over about {game.contacts.snapshot} rows, which "
            "cuts the bounces short; log the snapshots to check those exactly"
        )
    for walls in game.arena.walls if not game.options.wall_rule else ():
        if walls.keeps != (1, 1):
            away, along = (f"{share:.0%}" for share in walls.keeps)
            remarks.append(
                f"a bounce off the walls on {game.letter(walls.axis)} keeps {away} of the speed away from "
                f"them and {along} along them, which is taken as meant; if it is not, declare the wall rule"
            )
    return remarks


def _merged(game: Game, signs: list[tuple[str, Incident]]) -> list[tuple[str, Incident]]:
    """One incident is one finding, of the first kind among those that begin with it."""
    clusters: list[list[tuple[str, Incident]]] = []
    began, reach, starts = -1, -1, np.searchsorted(game.track.sample, game.track.recording.starts)
    for kind, incident in sorted(signs, key=lambda sign: sign[1].first):
        # No fault of the ball's sets the clock back.
        if incident.first > (min(reach, began + SAME_MOMENT) if kind == "time_reversal" else reach):
            began = incident.first
            clusters.append([])
        clusters[-1].append((kind, incident))
        next_ball = starts[starts > incident.last].min(initial=len(game.track.sample))
        reach = max(reach, min(incident.last + SAME_MOMENT, next_ball - 1))
    found = []
    for cluster in clusters:
        early = [sign for sign in cluster if sign[1].first <= cluster[0][1].first + SAME_MOMENT]
        kind, chief = min(early, key=lambda sign: KINDS.index(sign[0]))
        found.append((kind, replace(chief, last=max(incident.last for _, incident in cluster))))
    return found


def finding_of(track: Track, kind: str, incident: Incident, cause: str) -> LogFinding:
    """`cause` is the kind's usual one."""
    recording = track.recording
    first = int(track.sample[incident.first]) + incident.held
    last = int(track.sample[incident.last] + track.held[incident.last]) - 1
    ball = int(np.searchsorted(recording.starts, first, side="right")) - 1
    own = recording.balls[ball]
    last = min(last, own.stop - 1)
    line, last_line = incident.lines or (int(recording.lines[first]), int(recording.lines[last]))
    return LogFinding(
        kind=kind,
        message=incident.message,
        cause=incident.cause or cause,
        line=line,
        last_line=last_line,
        time=float(track.time[first]),
        ball=ball,
        sample=first - own.start,
        last_sample=last - own.start,
    )
