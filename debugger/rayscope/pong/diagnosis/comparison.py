"""A client's log against the server's: the offset between their clocks, and where they part."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from msgspec import structs

from rayscope.errors import located
from rayscope.pong.diagnosis.arrays import TINY, norm, runs, typical
from rayscope.pong.diagnosis.contacts import UNSEEN_TICKS
from rayscope.pong.diagnosis.diagnose import MOST_INCIDENTS, finding_of
from rayscope.pong.diagnosis.game import Incident, amount, place
from rayscope.pong.diagnosis.results import Analysis, Comparison, LogAnalysis, LogFinding
from rayscope.pong.recording import Floats
from rayscope.progress import Progress

CAUSE = "A lost message, or another wall rule on the client."
_INTERPOLATED = (
    "The client interpolates between snapshots, and so cuts the corner of each bounce. Fold the last "
    "snapshot's flight instead, or send a snapshot at each bounce."
)

APART_STEPS = 1.5
"""The balls have parted when they are this many steps apart, beside jitter, for `APART_SAMPLES` rows."""
APART_SAMPLES = 4
SAME_INCIDENT_SECONDS = 0.25


@dataclass(frozen=True, eq=False)
class _Path:
    """A log's first ball, in the plane of its first two axes."""

    time: Floats
    points: Floats
    step: float
    tick: float

    @classmethod
    def of(cls, log: LogAnalysis, *, distinct: bool) -> "_Path":
        track = log.game.track
        own = np.arange(track.recording.balls[0].stop)
        own = track.sample[track.sample < len(own)] if distinct else own
        return cls(track.time[own], track.recording.position[:2, own], track.step, track.tick)

    def at(self, time: Floats) -> Floats:
        return np.array([np.interp(time, self.time, axis, left=np.nan, right=np.nan) for axis in self.points])


def compare(server: LogAnalysis, client: LogAnalysis, progress: Progress) -> Analysis:
    track, own, comparison = client.game.track, client.findings, None
    shift = _shift(_Path.of(server, distinct=True), _Path.of(client, distinct=True), progress)
    if shift is None:
        message = "The two balls never follow the same path, whatever the offset between the clocks."
        cause = "The logs are of different matches, or in different coordinates."
        desyncs = [finding_of(track, "desync", Incident(0, len(track.sample) - 1, message), cause)]
    else:
        offset = float(client.recording.time[0] - server.recording.time[0]) - shift
        offset -= client.recording.elapsed - server.recording.elapsed
        reference, other = _Path.of(server, distinct=False), _Path.of(client, distinct=False)
        comparison = Comparison(offset, shift, norm(reference.at(other.time + shift) - other.points))
        desyncs = [finding_of(track, "desync", each, CAUSE) for each in _desyncs(server, client, comparison)]
        # What the server's ball does too, or what the client's does while astray, is no further incident.
        own = tuple(
            found
            for found in own
            if not _among(found, server.findings, shift) and not _during(found, desyncs, track.time)
        )
    wanted = "desync" not in client.game.options.ignore
    own = tuple(structs.replace(f, log=1) for f in sorted((*own, *desyncs * wanted), key=lambda f: f.line))
    warnings = tuple(
        located(cause, log.recording.path)
        for log in (server, client)
        for cause, holds in (
            ("it has no time, so the clock offset only counts rows", not log.game.track.timed),
            ("only its first ball is compared", len(log.recording.starts) > 1),
        )
        if holds
    )
    checked = client.checked + ("desync",) * wanted
    client = replace(client, findings=own, checked=checked, warnings=client.warnings + warnings)
    return Analysis((server, client), server.findings + own, comparison)


def _among(found: LogFinding, others: tuple[LogFinding, ...], shift: float) -> bool:
    return any(
        o.kind == found.kind and abs(o.time - found.time - shift) <= SAME_INCIDENT_SECONDS for o in others
    )


def _during(found: LogFinding, desyncs: list[LogFinding], time: Floats) -> bool:
    return found.kind not in ("time_reversal", "not_finite") and any(
        desync.time - SAME_INCIDENT_SECONDS <= found.time <= time[desync.last_sample] + SAME_INCIDENT_SECONDS
        for desync in desyncs
    )


def _shift(server: _Path, client: _Path, progress: Progress) -> float | None:
    """What to add to the client's time so that the most positions agree."""
    count = len(client.time) - 1
    if count < 2 or len(server.time) < 3:
        return None
    # Half of the probes are early, because the balls may soon part for good.
    spread = np.linspace(0, count - 1, 40), np.geomspace(1, count, 40) - 1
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
    while len(candidates) < 12 and support.max(initial=0) >= min(APART_SAMPLES, len(probes)):
        start = int(np.argmax(support))
        shift = float(np.median(shifts[start : stops[start]]))
        support[np.abs(shifts - shift) <= 2 * width] = 0
        distance = norm(server.at(client.time[sampled] + shift) - client.points[:, sampled])
        candidates.append((int(np.count_nonzero(distance <= APART_STEPS * server.step)), -abs(shift), shift))
    return max(candidates)[2] if candidates else None


def _passings(server: _Path, client: _Path, probe: int) -> Floats:
    """The server's times at which its ball passes one of the client's points, in the same direction."""
    point, heading = client.points[:, probe, None], np.diff(client.points[:, probe : probe + 2])
    near = np.flatnonzero(np.abs(server.points[0, :-1] - point[0]) <= UNSEEN_TICKS * server.step)
    step, to_point = server.points[:, near + 1] - server.points[:, near], point - server.points[:, near]
    length = norm(step) + TINY
    share = (to_point * step).sum(axis=0) / length**2
    passes = (share >= -1e-6) & (share < 1 - 1e-6) & (norm(to_point - share * step) <= server.step / 3)
    passes &= ((heading * step).sum(axis=0) > 0.9 * length * norm(heading)) & (
        length < UNSEEN_TICKS * server.step
    )
    near = near[passes]
    times: Floats = server.time[near] + share[passes] * (server.time[near + 1] - server.time[near])
    return times


def _desyncs(server: LogAnalysis, client: LogAnalysis, comparison: Comparison) -> Iterator[Incident]:
    reference, track, shift = server.game.track, client.game.track, comparison.shift
    path = _Path.of(server, distinct=False)
    distance, time, step = np.nan_to_num(comparison.distance), track.time, reference.step
    jitter = 3 * typical(comparison.distance[comparison.distance <= APART_STEPS * step])
    starts, stops = runs(distance > APART_STEPS * step + jitter)
    # Between two of the server's rows its ball is not known, least of all across a serve.
    lasting = (stops - starts >= APART_SAMPLES) & (time[stops - 1] - time[starts] > 2 * reference.tick)
    starts, stops = starts[lasting], stops[lasting]
    # Balls that agree for under a second, as when their paths cross, are still apart.
    anew = np.flatnonzero(np.append(True, time[starts[1:]] - time[stops[:-1]] > 1)[: len(starts)])
    agreeing = np.flatnonzero(distance <= jitter + 0.1 * step)
    rules = server.wall_rule[0], client.wall_rule[0]
    for first, end in zip(anew[:MOST_INCIDENTS], np.append(anew[1:], len(starts)), strict=False):
        plain, last = int(starts[first]), int(stops[end - 1]) - 1
        parted = max(
            int(agreeing[agreeing < plain].max(initial=-1)) + 1, int(stops[first - 1]) if first else 0
        )
        line = reference.recording.lines[max(np.searchsorted(path.time, time[parted] + shift + 1e-4) - 1, 0)]
        lines = track.recording.lines
        rejoined = last + 1 < len(distance) and not np.isnan(comparison.distance[last + 1])
        message = (
            f"The client's ball leaves the server's here (the server's line {line:,}). At line "
            f"{lines[plain]:,} it is at {place(track.recording.position[:2, plain])} and the server's at "
            f"{place(path.at(time[plain] + shift))}. They get {amount(distance[plain : last + 1].max())} "
            + (
                f"apart, and agree again at line {lines[last + 1]:,}."
                if rejoined
                else "apart, and never agree again."
            )
        )
        cause = ""
        if distance[plain : last + 1].max() <= step * (client.game.contacts.snapshot - 1):
            cause = _INTERPOLATED
        elif all(rules) and rules[0] != rules[1] and client.game.contacts.snapshot == 1:
            cause = f"The server's wall rule is {rules[0]}, and the client's is {rules[1]}."
        begin, stop = (np.searchsorted(track.sample, [parted, last], side="right") - 1).tolist()
        yield Incident(begin, stop, message, cause, held=bool(track.sample[begin] < parted))
