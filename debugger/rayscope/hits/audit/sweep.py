"""Running every check over the frames of one clip, or of all."""

from collections.abc import Sequence

import numpy as np

from rayscope.errors import InputError
from rayscope.findings import Unchecked
from rayscope.hits.audit.air import InTheAir
from rayscope.hits.audit.asymmetry import Asymmetry
from rayscope.hits.audit.bounds import OutsideBounds
from rayscope.hits.audit.check import Check
from rayscope.hits.audit.finding import NOTHING_CHECKED, Audit, ZoneFinding
from rayscope.hits.audit.gaps import Gaps
from rayscope.hits.audit.groups import WrongGroup
from rayscope.hits.audit.head import HeadBlocked
from rayscope.hits.audit.subject import Frame, Posed, Subject
from rayscope.hits.audit.uncovered import Uncovered
from rayscope.hits.audit.unreachable import Unreachable
from rayscope.hits.character import Character
from rayscope.hits.options import TraceOptions
from rayscope.progress import Progress, part_of, unwatched
from rayscope.rig.clip import Clip

CHECKS: tuple[type[Check], ...] = (
    WrongGroup, Gaps, Uncovered, InTheAir, HeadBlocked, OutsideBounds, Unreachable, Asymmetry,
)  # fmt: skip
"""In the order in which findings are listed, after those of the game's own checks."""

MOST_FRAMES = 400
"""Over all clips. Beyond it, frames are sampled."""
LEAST_FRAMES = 3
"""Of each clip, however many clips there are."""
_READING = 0.3
"""The share of the time that reading the clips' keys takes, roughly."""


def audit(
    character: Character,
    clip: Clip | None,
    options: TraceOptions,
    progress: Progress = unwatched,
    frames: range | None = None,
) -> Audit:
    """Each fault once, at its worst frame. Without a clip, the reference pose; without `frames`, all."""
    numbers = frames or range(clip.frames if clip else 1)
    return _swept(Subject(character, options, [Frame(clip, number) for number in numbers]), progress)


def audit_all_clips(character: Character, options: TraceOptions, progress: Progress = unwatched) -> Audit:
    """Each fault once, at its worst clip and frame. A clip that cannot be read is a warning."""
    clips, warnings = [], []
    for done, clip in enumerate(character.rig.clips):
        progress(_READING * done / len(character.rig.clips))
        try:
            character.rig.require_playable(clip)
            clips.append(clip)
        except InputError as error:
            warnings.append(f'clip "{clip.name}" is not audited: {error}')
    subject = Subject(character, options, _sampled(clips) or [Frame(None, 0)])
    return _swept(subject, part_of(progress, _READING, 1), warnings)


def _sampled(clips: Sequence[Clip]) -> list[Frame]:
    """Evenly spread over each clip. What a short one does not need goes to the longer ones."""
    counts, left = {}, MOST_FRAMES
    for done, clip in enumerate(sorted(clips, key=lambda clip: clip.frames)):
        counts[clip] = min(clip.frames, max(left // (len(clips) - done), LEAST_FRAMES))
        left -= counts[clip]
    return [
        Frame(clip, int(place))
        for clip in clips
        for place in (np.arange(counts[clip]) + 0.5) * clip.frames / counts[clip]
    ]


def _swept(subject: Subject, progress: Progress, warnings: Sequence[str] = ()) -> Audit:
    hindrances = {
        check: check.hindrance(subject)
        for check in (*subject.character.actor.audit_checks(), *CHECKS)
        if check.applies(subject)
    }
    checks = [check(subject) for check, hindrance in hindrances.items() if not hindrance]
    for done, frame in enumerate(subject.frames):
        posed = Posed(subject, frame)
        for step, check in enumerate(checks):
            progress((done + step / len(checks)) / len(subject.frames))
            check.look(posed)
    findings: list[ZoneFinding] = []
    for check in checks:
        progress(1.0)
        findings += check.findings(tuple(findings))
    hindrances |= {type(check): check.left_out for check in checks}
    unchecked = [Unchecked(check.kind, why) for check, why in hindrances.items() if why]
    if not checks:
        why = unchecked[0].why if unchecked else "these files have no zones"
        findings = [ZoneFinding(kind=NOTHING_CHECKED, message=f"Nothing could be checked: {why}.")]
    return Audit(
        findings=findings,
        clips=[clip.name for clip in subject.clips],
        frames=len(subject.frames),
        total_frames=sum(clip.frames for clip in subject.clips) or 1,
        checked=[check.kind for check in checks],
        unchecked=unchecked,
        rests_on=list(subject.character.rests_on),
        warnings=list(warnings),
    )
