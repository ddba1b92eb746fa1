"""Running every check over a clip's frames."""

from typing import get_args

from rayscope.hits.audit.asymmetry import asymmetries
from rayscope.hits.audit.bounds import OutsideBounds
from rayscope.hits.audit.finding import Finding, Kind, Subject
from rayscope.hits.audit.gaps import Gaps
from rayscope.hits.audit.head import HeadBlocked, OnlineHead
from rayscope.hits.audit.unreachable import Unreachable
from rayscope.hits.character import Character
from rayscope.hits.options import TraceOptions
from rayscope.progress import Progress, unwatched
from rayscope.rig.clip import Clip


def audit(
    character: Character,
    clip: Clip | None,
    options: TraceOptions,
    progress: Progress = unwatched,
    frames: range | None = None,
) -> tuple[Finding, ...]:
    """Each fault once, at its worst frame. Without a clip, the reference pose; without `frames`, all."""
    subject = Subject(character, clip, options, frames or range(clip.frames if clip else 1))
    checks = [
        OnlineHead(subject),
        Gaps(subject),
        HeadBlocked(subject),
        OutsideBounds(subject, collision=False),
        OutsideBounds(subject, collision=True),
        Unreachable(subject),
    ]
    for done, frame in enumerate(subject.frames):
        body = character.body(clip, clip.time_of(frame) if clip else 0.0)
        for step, check in enumerate(checks):
            progress((done + step / len(checks)) / len(subject.frames))
            check.look(body, frame)
    progress(1.0)
    findings = [*(finding for check in checks for finding in check.findings()), *asymmetries(subject)]
    return tuple(sorted(findings, key=lambda finding: get_args(Kind).index(finding.kind)))
