"""What the audit's checks have in common."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

from msgspec import UNSET

from rayscope.geometry.ray import Ray
from rayscope.hits.audit.finding import ZoneFinding
from rayscope.hits.audit.subject import Frame, Posed, Subject
from rayscope.hits.zone import Zone
from rayscope.rig.clip import Clip

Key = TypeVar("Key", bound=Hashable)
Evidence = TypeVar("Evidence")

MOST_EXPLAINED = 8
"""Zones with one fault that get a finding each. The rest share one."""
NO_MESH = "there is no mesh: open the character's model too, such as its .smd, .psk, .glb or .fbx"
_GUESSED = "This rests on the stand-in skeleton, which is a guess."
_CONFIRM = "Open the character's own skeleton too, before you change its file."
_ROUNDING = 1e-6


@dataclass(eq=False)
class Fault(Generic[Evidence]):
    """One fault over many frames, with what was seen in the worst."""

    severity: float
    frame: Frame
    evidence: Evidence
    frames: set[Frame]

    @property
    def clips(self) -> set[Clip | None]:
        return {clip for clip, _ in self.frames}


class Faults(dict[Key, Fault[Evidence]]):
    def note(self, key: Key, posed: Posed, severity: float, evidence: Evidence) -> None:
        fault = self.setdefault(key, Fault(severity, posed.frame, evidence, set()))
        fault.frames.add(posed.frame)
        if severity > fault.severity * (1 + _ROUNDING):
            fault.severity, fault.frame, fault.evidence = severity, posed.frame, evidence

    def worst_first(self) -> list[tuple[Key, Fault[Evidence]]]:
        return sorted(self.items(), key=lambda item: -item[1].severity)


class Check:
    """Looks at each frame in turn, keeps the worst that it sees, and then reports."""

    kind: ClassVar[str]
    needs_mesh: ClassVar[bool] = False

    def __init__(self, subject: Subject) -> None:
        self.subject = subject
        self.left_out = ""
        """Why it could look only at a part, if so."""

    @classmethod
    def applies(cls, subject: Subject) -> bool:
        """Whether such a character can have this fault at all."""
        return bool(subject.character.hittable) and subject.character.format.covers_body

    @classmethod
    def hindrance(cls, subject: Subject) -> str:
        """Why it cannot be looked for, if so."""
        character = subject.character
        if cls.needs_mesh and not subject.mesh:
            return "every part of the mesh is hidden" if character.mesh else NO_MESH
        return character.misfit if any(zone.bone for zone in character.zones) else ""

    def look(self, posed: Posed) -> None:
        """A check that needs no pose has nothing to do here."""

    def findings(self, earlier: Sequence[ZoneFinding]) -> Iterator[ZoneFinding]:
        """`earlier` are those of the checks before it, so that one fault is not reported twice."""
        raise NotImplementedError

    def how_often(self, fault: Fault[Evidence]) -> str:
        """To end a clause with."""
        count, total, noun = len(fault.frames), len(self.subject.frames), "frame"
        if self.subject.clips[1:]:
            count, total, noun = len(fault.clips), len(self.subject.clips), "clip"
        if total == 1:
            return ""
        return f" in every {noun}" if count == total else f" in {count:,} of {total:,} {noun}s"

    def finding(
        self,
        message: str,
        remedy: str,
        zones: Sequence[Zone],
        shot: Ray | None = None,
        fault: Fault[Evidence] | None = None,
        *,
        bones: Sequence[int] = (),
        measured: bool = False,
    ) -> ZoneFinding:
        """Without a `fault` it is the same in every pose, but it may still be `measured` on the skeleton."""
        subject, rig = self.subject, self.subject.character.rig
        clip, number = fault.frame if fault else subject.frames[0]
        if rig.stand_in and (fault or measured) and (not zones or any(zone.bone for zone in zones)):
            message, remedy = f"{message} {_GUESSED}", _CONFIRM
        return ZoneFinding(
            kind=self.kind,
            message=message,
            cause=remedy,
            zones=[zone.index for zone in zones],
            bones=[rig.skeleton.bones[bone] for bone in bones],
            clip=clip.name if clip else None,
            frame=number,
            clips=len(fault.clips - {None}) if fault else UNSET,
            origin=(shot.origin + 0.0).tolist() if shot else UNSET,
            direction=(shot.direction + 0.0).tolist() if shot else UNSET,
        )
