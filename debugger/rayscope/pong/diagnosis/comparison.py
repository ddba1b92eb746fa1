"""A client's log against the server's: the offset between their clocks, and where they part."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from rayscope.errors import located
from rayscope.pong.diagnosis.incidents import MOST_INCIDENTS, amount, finding, place
from rayscope.pong.diagnosis.motion import JUMP, typical
from rayscope.pong.diagnosis.results import Analysis, Comparison, Finding, LogAnalysis
from rayscope.pong.diagnosis.runs import groups, runs
from rayscope.pong.recording import ROWS_PER_SECOND, Floats, Indices
from rayscope.progress import Progress

APART_STEPS = 1.5
"""The balls have parted when they are this many steps apart, beside jitter, for `APART_SAMPLES` rows."""
APART_SAMPLES = 4
JITTER_MARGIN = 3.0
"""Times the usual distance between the balls while they agree."""
REJOINED_SECONDS = 1.0
"""Balls that agree for less than this, as when their paths cross, are still apart."""
SAME_INCIDENT_SECONDS = 0.25
AGREEING_PROBES = 4
_PROBES = 40
_CANDIDATES = 12


@dataclass(frozen=True, eq=False)
class _Path:
    """A log's distinct points."""

    time: Floats
    x: Floats
    y: Floats
    step: float
    tick: float


def compare(server: LogAnalysis, client: LogAnalysis, progress: Progress) -> Analysis:
    own = tuple(replace(found, log=1) for found in client.findings)
    reference, other = _path(server), _path(client)
    shift = _shift(reference, other, progress)
    comparison, desyncs = None, []
    if shift is None:
        message = "The two balls never follow the same path, whatever the offset between the clocks."
        cause = "The logs are of different matches, or in different coordinates."
        desyncs = [finding("desync", (0, len(client.x) - 1), client.lines, client.time, message, cause)]
    else:
        offset = float(client.recording.time[0] - server.recording.time[0]) - shift
        comparison = Comparison(offset, shift, _distance(server, client.time + shift, client.x, client.y))
        desyncs = list(_desyncs(server, client, comparison, reference.step))
        # What the server's ball does too, or what the client's does while astray, is no further incident.
        own = tuple(
            found
            for found in own
            if not _among(found, server.findings, shift) and not _during(found, desyncs, client.time)
        )
    own = tuple(sorted((*own, *(replace(found, log=1) for found in desyncs)), key=lambda found: found.sample))
    warnings = tuple(
        located("it has no time, so the clock offset only counts rows", log.recording.path)
        for log in (server, client)
        if log.recording.fields.t is None
    )
    client = replace(client, findings=own, warnings=client.warnings + warnings)
    return Analysis((server, client), server.findings + own, comparison)


def _among(found: Finding, others: tuple[Finding, ...], shift: float) -> bool:
    return any(
        o.kind == found.kind and abs(o.time - found.time - shift) <= SAME_INCIDENT_SECONDS for o in others
    )


def _during(found: Finding, desyncs: list[Finding], time: Floats) -> bool:
    return found.kind != "time_reversal" and any(
        desync.time - SAME_INCIDENT_SECONDS <= found.time <= time[desync.last_sample] + SAME_INCIDENT_SECONDS
        for desync in desyncs
    )


def _path(log: LogAnalysis) -> _Path:
    moved = np.append(True, (np.diff(log.x) != 0) | (np.diff(log.y) != 0))
    time, x, y = log.time[moved], log.x[moved], log.y[moved]
    if len(time) < 2:
        return _Path(time, x, y, 1.0, 1 / ROWS_PER_SECOND)
    return _Path(
        time, x, y, typical(np.hypot(np.diff(x), np.diff(y))), typical(np.diff(time)) or 1 / ROWS_PER_SECOND
    )


def _distance(server: LogAnalysis | _Path, time: Floats, x: Floats, y: Floats) -> Floats:
    there = (np.interp(time, server.time, axis, left=np.nan, right=np.nan) for axis in (server.x, server.y))
    distance: Floats = np.hypot(*(axis - own for axis, own in zip(there, (x, y), strict=True)))
    return distance


def _shift(server: _Path, client: _Path, progress: Progress) -> float | None:
    """What to add to the client's time so that the most positions agree."""
    count = len(client.time) - 1
    if count < 2 or len(server.time) < 3:
        return None
    # Half of the probes are early, because the balls may soon part for good.
    spread = np.linspace(0, count - 1, _PROBES), np.geomspace(1, count, _PROBES) - 1
    probes = np.unique(np.concatenate(spread).astype(np.intp))
    votes = []
    for probe in probes.tolist():
        progress(probe / count)
        votes.append(_passings(server, client, probe) - client.time[probe])
    shifts = np.sort(np.concatenate(votes))
    width = 2 * max(server.tick, min(client.tick, 2 * server.tick))
    stops = np.searchsorted(shifts, shifts + width, side="right")
    support = stops - np.arange(len(shifts))
    sampled = slice(None, None, count // 5000 + 1)
    candidates: list[tuple[int, float, float]] = []
    while len(candidates) < _CANDIDATES and support.max(initial=0) >= min(AGREEING_PROBES, len(probes)):
        start = int(np.argmax(support))
        shift = float(np.median(shifts[start : stops[start]]))
        support[np.abs(shifts - shift) <= 2 * width] = 0
        distance = _distance(server, client.time[sampled] + shift, client.x[sampled], client.y[sampled])
        candidates.append((int(np.count_nonzero(distance <= APART_STEPS * server.step)), -abs(shift), shift))
    return max(candidates)[2] if candidates else None


def _passings(server: _Path, client: _Path, probe: int) -> Floats:
    """The server's times at which its ball passes one of the client's points, in the same direction."""
    x, y = client.x[probe], client.y[probe]
    near: Indices = np.flatnonzero(np.abs(server.x[:-1] - x) <= JUMP * server.step)
    dx, dy = server.x[near + 1] - server.x[near], server.y[near + 1] - server.y[near]
    to_x, to_y = x - server.x[near], y - server.y[near]
    length = np.maximum(np.hypot(dx, dy), 1e-12)
    share, aside = (to_x * dx + to_y * dy) / length**2, np.abs(to_x * dy - to_y * dx) / length
    heading = client.x[probe + 1] - x, client.y[probe + 1] - y
    aligned = heading[0] * dx + heading[1] * dy > 0.9 * length * np.hypot(*heading)
    passes = (
        aligned
        & (share >= -1e-6)
        & (share < 1 - 1e-6)
        & (aside <= server.step / 3)
        & (length < JUMP * server.step)
    )
    near = near[passes]
    times: Floats = server.time[near] + share[passes] * (server.time[near + 1] - server.time[near])
    return times


def _desyncs(
    server: LogAnalysis, client: LogAnalysis, comparison: Comparison, step: float
) -> Iterator[Finding]:
    distance, time = np.nan_to_num(comparison.distance), client.time
    close = comparison.distance[comparison.distance <= APART_STEPS * step]
    jitter = JITTER_MARGIN * typical(close) if len(close) else 0.0
    starts, stops = runs(distance > APART_STEPS * step + jitter)
    # Between two of the server's rows its ball is not known, least of all across a serve.
    lasting = (stops - starts >= APART_SAMPLES) & (
        time[stops - 1] - time[starts] > 2 * typical(np.diff(server.time))
    )
    starts, stops = starts[lasting], stops[lasting]
    agreeing = np.flatnonzero(distance <= jitter + 0.1 * step)
    apart = np.append(0, np.cumsum(time[starts[1:]] - time[stops[:-1]] > REJOINED_SECONDS))[: len(starts)]
    for first, end in list(zip(*groups(apart, 0), strict=True))[:MOST_INCIDENTS]:
        plain, last = int(starts[first]), int(stops[end - 1]) - 1
        earlier = int(np.searchsorted(agreeing, plain))
        parted = int(agreeing[earlier - 1]) + 1 if earlier else 0
        if first:
            parted = max(parted, int(stops[first - 1]))
        there = (
            np.interp(time[plain] + comparison.shift, server.time, axis) for axis in (server.x, server.y)
        )
        line = server.lines[server.sample_at_time(time[parted] + comparison.shift + 1e-4)]
        rejoined = last + 1 < len(time) and not np.isnan(comparison.distance[last + 1])
        message = (
            f"The client's ball leaves the server's here (the server's line {line:,}). At line "
            f"{client.lines[plain]:,} it is at {place((client.x[plain], client.y[plain]))} and the "
            f"server's at {place(there)}. They get {amount(distance[plain : last + 1].max())} apart, and "
            + (f"agree again at line {client.lines[last + 1]:,}." if rejoined else "never agree again.")
        )
        rules = server.court.wall_rule, client.court.wall_rule
        differ = all(rules) and rules[0] != rules[1]
        cause = f"The server's wall rule is {rules[0]}, and the client's is {rules[1]}." if differ else ""
        yield finding("desync", (parted, last), client.lines, time, message, cause)
