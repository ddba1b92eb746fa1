"""A trace's result in one sentence, with its arithmetic."""

from rayscope.hits.trace import Trace
from rayscope.values import counted, figure


def verdict(result: Trace) -> str:
    parts = []
    if result.hits:
        paying = [figure(hit.damage) for hit in result.hits if hit.damage]
        addition = f"{' + '.join(paying)} = " if 1 < len(paying) <= 6 else ""
        parts.append(f"{addition}{figure(result.damage)} damage")
        if result.shots_to_kill:
            parts.append(f"{counted(result.shots_to_kill, 'shot')} to kill {figure(result.health)} health")
    elif result.misses:
        closest = result.misses[0]
        parts.append(f"Missed {closest.zone.label} by {figure(closest.miss_by, 3)}")
    if result.headshot:
        parts.append(result.headshot.verdict)
    sentence = "  ·  ".join(parts) or "No zones to hit"
    return sentence[0].upper() + sentence[1:]
