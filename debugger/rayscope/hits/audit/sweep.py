"""Running every check over a clip's frames."""

from msgspec import Struct

from rayscope.findings import Unchecked
from rayscope.hits.audit.asymmetry import Asymmetry
from rayscope.hits.audit.bounds import OutsideBounds
from rayscope.hits.audit.check import Check, Subject, ZoneFinding
from rayscope.hits.audit.gaps import Gaps
from rayscope.hits.audit.head import HeadBlocked
from rayscope.hits.audit.unreachable import Unreachable
from rayscope.hits.character import Character
from rayscope.hits.options import TraceOptions
from rayscope.progress import Progress, unwatched
from rayscope.rig.clip import Clip

CHECKS: tuple[type[Check], ...] = (Gaps, HeadBlocked, OutsideBounds, Unreachable, Asymmetry)
"""In the order in which findings are listed, after those of the game's own checks."""


class Audit(Struct, frozen=True):
    findings: list[ZoneFinding]
    frames: int
    checked: list[str]
    """The kinds that were looked for."""
    unchecked: list[Unchecked]
    rests_on: list[str]


def audit(
    character: Character,
    clip: Clip | None,
    options: TraceOptions,
    progress: Progress = unwatched,
    frames: range | None = None,
) -> Audit:
    """Each fault once, at its worst frame. Without a clip, the reference pose; without `frames`, all."""
    subject = Subject(character, clip, options, frames or range(clip.frames if clip else 1))
    hindrances = {
        check: check.hindrance(subject)
        for check in (*character.actor.audit_checks(), *CHECKS)
        if check.applies(subject)
    }
    checks = [check(subject) for check, hindrance in hindrances.items() if not hindrance]
    for done, frame in enumerate(subject.frames):
        body = character.body(clip, clip.time_of(frame) if clip else 0.0)
        for step, check in enumerate(checks):
            progress((done + step / len(checks)) / len(subject.frames))
            check.look(body, frame)
    progress(1.0)
    findings = [finding for check in checks for finding in check.findings()]
    unchecked = [Unchecked(check.kind, why) for check, why in hindrances.items() if why]
    if not checks:
        why = unchecked[0].why if unchecked else "these files have no zones"
        findings = [ZoneFinding(kind="nothing_checked", message=f"Nothing could be checked: {why}.")]
    checked = [check.kind for check in checks]
    return Audit(findings, len(subject.frames), checked, unchecked, list(character.rests_on))
