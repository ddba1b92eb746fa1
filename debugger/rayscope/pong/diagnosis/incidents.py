"""From evidence to findings: one incident is one finding."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from rayscope.pong.diagnosis.results import Finding, Kind
from rayscope.pong.recording import Floats, Indices
from rayscope.values import figure

MOST_INCIDENTS = 1000
"""That one check reports."""
NEARBY_STEPS = 12
"""Evidence within this many steps of an incident belongs to it."""
SAME_MOMENT_STEPS = 4
"""Of evidence that starts within this many steps, the kind that explains the most names the incident."""

CAUSES: dict[Kind, str] = {
    "time_reversal": "Two matches or two clocks write to one log. Log each match by itself, with one clock.",
    "stuck": "The velocity is flipped without moving the ball out, so the next tick finds the same overlap "
    "and flips it back. Move the ball out, or flip only while it moves inward.",
    "tunnelling": "Overlap is tested once per tick, and the ball steps over the test. Test whether the step "
    "crosses the line, or compute the time of the collision.",
    "teleport": "A correction from the server, or one huge time step. Ease corrections in; cap the step.",
    "phantom_bounce": "A stale or oversized hitbox. Check what the collision test is given at this position.",
    "speed_change": "Two loops are running, the speed is per frame instead of per second, or the direction "
    "is not normalised.",
    "endless": "The flight is perpendicular to the walls, or nearly. Keep a least angle, or start a new "
    "flight at a timeout.",
    "discontinuity": "A clock offset, a radius that one side ignores, or % on a negative y.",
    "desync": "A lost message, or another wall rule on the client.",
}
"""In order: an earlier kind explains the evidence of a later one."""
_RANK = {kind: rank for rank, kind in enumerate(CAUSES)}


@dataclass(frozen=True)
class Incident:
    kind: Kind
    first: int
    last: int
    """Points of the `Motion`."""
    message: str
    cause: str = ""
    """Where the evidence tells more than the kind's usual cause."""
    held: bool = False
    """It begins with the first repeat of its first point, not with the ball's arrival."""


def merge(incidents: Iterable[Incident]) -> list[Incident]:
    clusters: list[list[Incident]] = []
    reach = -1
    for incident in sorted(incidents, key=lambda incident: incident.first):
        if incident.first > reach:
            clusters.append([])
        clusters[-1].append(incident)
        reach = max(reach, incident.last + NEARBY_STEPS)
    found = []
    for cluster in clusters:
        early = [incident for incident in cluster if incident.first <= cluster[0].first + SAME_MOMENT_STEPS]
        chief = min(early, key=lambda incident: _RANK[incident.kind])
        last = max(incident.last for incident in cluster)
        more = sum(incident.kind == chief.kind and incident.first > chief.last + 2 for incident in cluster)
        again = f" It happens {'once' if more == 1 else f'{more:,} times'} more, right after." if more else ""
        found.append(replace(chief, last=last, message=chief.message + again))
    return found


def finding(
    kind: Kind, samples: tuple[int, int], lines: Indices, time: Floats, message: str, cause: str = ""
) -> Finding:
    first, last = samples
    place = int(lines[first]), int(lines[last]), first, last, float(time[first])
    return Finding(kind, *place, message, cause or CAUSES[kind])


def place(position: Iterable[float]) -> str:
    return f"({', '.join(figure(value, 4) for value in position)})"


def amount(value: float) -> str:
    return figure(float(value), 3)
