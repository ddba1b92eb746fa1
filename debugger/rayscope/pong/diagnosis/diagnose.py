"""The diagnosis of one log: measure it, infer the field, and report what that leaves unexplained."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rayscope.errors import located
from rayscope.pong.diagnosis.declared import declared_ends, tile_of
from rayscope.pong.diagnosis.flight_faults import (
    find_endless,
    find_phantom_bounces,
    find_teleports,
    find_time_reversals,
)
from rayscope.pong.diagnosis.incidents import MOST_INCIDENTS, Incident, finding, merge
from rayscope.pong.diagnosis.layout import CLUSTER_STEPS, Layout, find_layouts
from rayscope.pong.diagnosis.messages import diagnose_messages
from rayscope.pong.diagnosis.motion import Motion, measure
from rayscope.pong.diagnosis.overlay import build_overlay
from rayscope.pong.diagnosis.results import Court, Finding, LogAnalysis, Overlay
from rayscope.pong.diagnosis.speed import find_speed_changes
from rayscope.pong.diagnosis.stuck import find_stuck
from rayscope.pong.diagnosis.tunnelling import find_tunnelling
from rayscope.pong.diagnosis.wall_rule import Walls, find_walls
from rayscope.pong.recording import Floats, LogOptions, Recording
from rayscope.progress import Progress, part_of, unwatched
from rayscope.values import figure

_CHECKS = (find_stuck, find_tunnelling, find_teleports, find_phantom_bounces, find_speed_changes)


class _Reading(NamedTuple):
    """The log, on one assumption of where the paddles are."""

    layout: Layout
    walls: Walls
    incidents: list[Incident]
    warnings: list[str]


def diagnose(recording: Recording, options: LogOptions, progress: Progress = unwatched) -> LogAnalysis:
    if recording.velocity is not None:
        return diagnose_messages(recording, recording.velocity, options, progress)
    motion = measure(recording)
    if motion is None:
        return _at_rest(recording)
    progress(0.2)
    readings = [_read(layout, options, part_of(progress, 0.4, 0.7)) for layout in find_layouts(motion)]
    layout, walls, incidents, warnings = min(readings, key=lambda reading: len(reading.incidents))
    tile = tile_of(layout.limits, layout.across, motion.step)
    axis = layout.across_name if {*layout.limits, *layout.paddles} != {None} else None
    court = Court(axis, layout.swapped, layout.limits, layout.paddles, walls.rule, walls.note, tile)
    overlay = build_overlay(layout, court, incidents, part_of(progress, 0.7, 1))
    time = _steady_time(recording.time, motion.tick)
    findings = sorted((_finding(motion, incident, time) for incident in incidents), key=lambda f: f.sample)
    placed = tuple(located(warning, recording.path) for warning in warnings)
    return LogAnalysis(
        recording, time, recording.x, recording.y, recording.lines, court, overlay, tuple(findings), placed
    )


def _read(layout: Layout, options: LogOptions, progress: Progress) -> _Reading:
    walls = find_walls(layout)
    layout, warnings = _with_declared(replace(layout, limits=walls.limits), options)
    evidence = list(find_time_reversals(layout.motion))
    for done, check in enumerate(_CHECKS):
        progress(done / len(_CHECKS))
        found = list(check(layout))
        if len(found) >= MOST_INCIDENTS:
            warnings.append(f"only the first {MOST_INCIDENTS:,} signs of {found[-1].kind} are reported")
        evidence += found
    incidents = merge(evidence)
    # A ball that is stuck on a wall, or has left through one, reaches no paddle either.
    lost = [incident for incident in incidents if incident.kind in ("stuck", "tunnelling")]
    incidents += [
        flight for flight in find_endless(layout) if not any(s.first <= flight.first <= s.last for s in lost)
    ]
    return _Reading(layout, walls, incidents, warnings)


def _finding(motion: Motion, incident: Incident, time: Floats) -> Finding:
    first = int(motion.first[incident.first]) + incident.held
    last = int(motion.first[incident.last] + motion.held[incident.last]) - 1
    return finding(
        incident.kind, (first, last), motion.recording.lines, time, incident.message, incident.cause
    )


def _with_declared(layout: Layout, options: LogOptions) -> tuple[Layout, list[str]]:
    """The user's field gives the limits, except where the log plainly turns elsewhere."""
    declared = declared_ends(options, layout.motion.points, not layout.swapped)
    if declared is None:
        return layout, []
    limits, warnings = list(declared), []
    turns, step = layout.across_turns, layout.motion.step
    for end, (given, seen) in enumerate(zip(declared, layout.limits, strict=True)):
        if seen is None or abs(seen - given) <= (step if options.radius is not None else step / 2):
            continue
        repeatedly = np.count_nonzero(np.abs(turns.value - seen) <= CLUSTER_STEPS * step) > 1
        if repeatedly or abs(seen - given) < 0.1 * (declared[1] - declared[0]):
            limits[end] = seen
            warnings.append(
                f"the ball turns at {layout.across_name} = {figure(seen, 4)}, not at {figure(given, 4)} "
                "as the field and radius say, so the log's own limit is used"
            )
    return replace(layout, limits=(limits[0], limits[1])), warnings


def _steady_time(time: Floats, tick: float) -> Floats:
    """From 0, and never back: a clock that was set back runs on, and a swapped row waits."""
    steady: Floats = time - time[0]
    intervals = np.diff(steady, prepend=0)
    if intervals.min() < 0:
        set_back = np.flatnonzero(intervals < 0)
        if len(set_back) > len(time) // 100 + 1:
            intervals[np.abs(intervals) > 10 * tick] = tick / 2
        else:
            intervals[intervals < -10 * tick] = tick
        steady = np.maximum.accumulate(np.cumsum(intervals))
    return steady


def _at_rest(recording: Recording) -> LogAnalysis:
    x, y = recording.x, recording.y
    court = Court(
        None, False, (None, None), (None, None), None, "The ball never moves.", tile_of((None, None), y, 1)
    )
    overlay = Overlay(np.array([[0, len(x)]]), y, x, y, y, np.zeros(len(x)))
    warning = located(f"the ball never moves; are these its fields: {recording.fields}?", recording.path)
    return LogAnalysis(
        recording, _steady_time(recording.time, 0), x, y, recording.lines, court, overlay, (), (warning,)
    )
