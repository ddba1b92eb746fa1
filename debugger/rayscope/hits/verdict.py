"""A trace's result in one sentence, with its arithmetic."""

from rayscope.hits.match import has_mesh
from rayscope.hits.trace import Trace
from rayscope.values import counted, figure


def mismatch(result: Trace) -> str:
    """In words, where the zones and the mesh that is shown disagree about the shot."""
    if not has_mesh(result.body.character) or bool(result.hits) == bool(result.mesh):
        return ""
    return "hits the character, but no zone" if result.mesh else "hits a zone, but only thin air"


def verdict(result: Trace) -> str:
    parts, head = [], result.headshot
    if result.hits:
        paying = [figure(hit.damage) for hit in result.hits if hit.damage]
        addition = f"{' + '.join(paying)} = " if 1 < len(paying) <= 6 else ""
        parts.append(f"{addition}{figure(result.damage)} damage")
        if shots := result.shots_to_kill:
            parts.append(f"{counted(shots, 'shot')} to kill {figure(result.rule.health)} health")
    elif result.misses and result.body.zones:
        closest = result.misses[0]
        parts.append(f"missed {closest.zone.label} by {figure(closest.miss_by, 3)}")
    if head:
        parts.insert(len(parts) if result.body.zones else 0, head.verdict)
    if words := mismatch(result):
        parts.insert(0, words.replace(",", f" ({result.mesh.part}),") if result.mesh else words)
    sentence = "  ·  ".join(parts) or "No zones to hit"
    return sentence[0].upper() + sentence[1:]


def same_outcome(first: Trace, second: Trace) -> bool:
    """Two misses are the same, however far each is off."""

    def outcome(result: Trace) -> object:
        return [hit.zone.index for hit in result.hits], result.damage, result.headshot and result.headshot.hit

    return outcome(first) == outcome(second)
