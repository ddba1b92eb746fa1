"""`online_head`: the head is outside the sphere that a dedicated server holds still."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from msgspec import structs

from rayscope.errors import InputError
from rayscope.games.unreal2.head_check import head_sphere, online_offset_for
from rayscope.games.unreal2.pawn import pawn_of
from rayscope.geometry.transforms import Floats, normalised
from rayscope.hits.audit.check import Check, Faults
from rayscope.hits.audit.directions import across
from rayscope.hits.audit.finding import ZoneFinding, length
from rayscope.hits.audit.subject import Posed, Subject
from rayscope.values import figure

_STAND_IN_DOUBT = 0.03
"""Of the body's size: how far the head of a class that the stand-in fits may be from the stand-in's."""


class OnlineHead(Check):
    kind = "online_head"

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self._pawn = pawn_of(subject.character)
        self._offline = replace(subject.options, online=False, decapitated=False, additional_scale=1.0)
        self._online = head_sphere(self._pawn, subject.rest.body, replace(self._offline, online=True))
        self._centres: list[Floats] = []
        self._faults: Faults[None, Floats] = Faults()

    @classmethod
    def applies(cls, subject: Subject) -> bool:
        """A class that sets neither online value is taken not to use the online check."""
        pawn = pawn_of(subject.character)
        return bool(pawn.bones) and (
            any(pawn.online_offset) or pawn.online_scale != 1 or subject.options.online
        )

    @classmethod
    def hindrance(cls, subject: Subject) -> str:
        sphere = head_sphere(
            pawn_of(subject.character),
            subject.rest.body,
            replace(subject.options, online=False, decapitated=False),
        )
        return subject.character.misfit or (sphere if isinstance(sphere, str) else "")

    def look(self, posed: Posed) -> None:
        head, online = head_sphere(self._pawn, posed.body, self._offline), self._online
        if isinstance(head, str) or isinstance(online, str):
            return
        rig, away = self.subject.character.rig, head.centre - online.centre
        self._centres.append(head.centre)
        # The stand-in stands straight, so it cannot tell how far the real body leans.
        distance = float(abs(away @ rig.up_vector) if rig.stand_in else np.linalg.norm(away))
        if distance >= online.radius + rig.stand_in * _STAND_IN_DOUBT * self.subject.size:
            self._faults.note(None, posed, distance, head.centre)

    def findings(self, earlier: Sequence[ZoneFinding]) -> Iterator[ZoneFinding]:
        subject, rig, online = self.subject, self.subject.character.rig, self._online
        if not self._faults or isinstance(online, str):
            return
        fault = self._faults[None]
        message = (
            f"The head's centre is outside the online head sphere{self.how_often(fault)}: "
            f"{'up to ' * (len(subject.frames) > 1)}{length(fault.severity)} from its centre, "
            f"against a radius of {length(online.radius)}. "
            "The server uses that sphere while the monster walks upright and plays no other animation."
        )
        lines = across(normalised(fault.evidence - online.centre)[None], rig.forward, rig.up_vector, 12)[0]
        direction = lines[np.abs(lines @ rig.up_vector).round(3).argmin()]
        shot = Posed(subject, fault.frame).shot(fault.evidence, direction)
        heads = [zone for zone in subject.character.hittable if zone.type == "head"]
        yield structs.replace(
            self.finding(message, self._remedy(online.radius), heads, shot, fault), online=True
        )

    def _remedy(self, radius: float) -> str:
        centres = np.array(self._centres)
        middle = (centres.min(axis=0) + centres.max(axis=0)) / 2
        try:
            offset = online_offset_for(self._pawn, self.subject.character, middle)
        except InputError as error:
            return f"No offset is offered: {error.cause}."
        parts = ",".join(f"{axis}={figure(part)}" for axis, part in zip("XYZ", offset, strict=True))
        wander = float(np.linalg.norm(centres - middle, axis=1).max())
        too_small = f", and enlarge the sphere to {length(wander)}" if wander >= radius else ""
        return f"Set OnlineHeadshotOffset=({parts}){too_small}."
