"""A trace's result in one sentence, with its arithmetic."""

import math
from dataclasses import replace

from rayscope.hits.headshot import HeadCheck, check_shot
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
        parts.append(result.headshot.verdict + _why_not(result, result.headshot))
    sentence = "  ·  ".join(parts) or "No zones to hit"
    return sentence[0].upper() + sentence[1:]


def _why_not(result: Trace, check: HeadCheck) -> str:
    if check.hit or check.sphere is None or check.distance_squared is None:
        return ""
    if not check.checked:
        return ": the shot misses the collision" if len(result.body.character.collision) else ""
    outside = figure(math.sqrt(check.distance_squared) - check.sphere.radius, 3)
    if not result.options.online:
        return f": {outside} outside the head's sphere"
    offline = check_shot(result.body, result.ray, replace(result.options, online=False))
    return f": {outside} outside the online sphere{', though it hits offline' if offline.hit else ''}"


def same_outcome(first: Trace, second: Trace) -> bool:
    """Two misses are the same, however far each is off."""

    def outcome(result: Trace) -> object:
        return [hit.zone.index for hit in result.hits], result.damage, result.headshot and result.headshot.hit

    return outcome(first) == outcome(second)
