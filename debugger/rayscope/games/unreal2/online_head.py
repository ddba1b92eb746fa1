"""`online_head`: the head is outside the sphere that a dedicated server holds still."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from rayscope.errors import InputError
from rayscope.games.unreal2.head_check import head_sphere, online_offset_for
from rayscope.games.unreal2.pawn import pawn_of
from rayscope.geometry.ray import Ray
from rayscope.geometry.transforms import Floats, normalised
from rayscope.hits.audit.check import Check, Subject, ZoneFinding, across, length
from rayscope.hits.character import Body
from rayscope.values import figure

_STAND_IN_DOUBT = 0.03
"""Of the body's size: how far the head of a class that the stand-in fits may be from the stand-in's."""


class OnlineHead(Check):
    kind = "online_head"

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self._pawn = pawn_of(subject.character)
        self._offline = replace(subject.options, online=False, decapitated=False, additional_scale=1.0)
        self._centres: list[Floats] = []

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
            subject.rest,
            replace(subject.options, online=False, decapitated=False),
        )
        return subject.character.misfit or (sphere if isinstance(sphere, str) else "")

    def look(self, body: Body, frame: int) -> None:
        if not isinstance(sphere := head_sphere(self._pawn, body, self._offline), str):
            self._centres.append(sphere.centre)

    def findings(self) -> Iterator[ZoneFinding]:
        subject, rig = self.subject, self.subject.character.rig
        online = head_sphere(self._pawn, subject.rest, replace(self._offline, online=True))
        if isinstance(online, str):
            return
        centres = np.array(self._centres)
        # The stand-in stands straight, so it cannot tell how far the real body leans.
        judged = np.outer(rig.up_vector, rig.up_vector) if rig.stand_in else np.eye(3)
        distances = np.linalg.norm((centres - online.centre) @ judged, axis=1)
        allowed = online.radius + rig.stand_in * _STAND_IN_DOUBT * subject.size
        outside, worst = int(np.count_nonzero(distances >= allowed)), int(distances.argmax())
        if not outside:
            return
        whose = "The centre of the stand-in's head" if rig.stand_in else "The head's centre"
        message = (
            f"{whose} is outside the online head sphere"
            f"{subject.how_often(outside)}: {'up to ' if centres[1:].size else ''}"
            f"{length(float(distances[worst]))} from its centre, "
            f"against a radius of {length(online.radius)}. "
            "The server uses that sphere while the monster walks upright and plays no other animation."
        )
        away = normalised(centres[worst] - online.centre)[None]
        lines = across(away, rig.forward, rig.up_vector, 12)[0]
        direction = lines[np.abs(lines @ rig.up_vector).round(3).argmin()]
        shot = Ray(subject.shots(subject.rest, centres[worst], direction), direction)
        heads = tuple(zone for zone in subject.rest.zones if zone.type == "head")
        remedy = self._remedy(centres, judged, online.radius)
        yield self.finding(message, remedy, heads, subject.frames[worst], shot, online=True)

    def _remedy(self, centres: Floats, judged: Floats, radius: float) -> str:
        middle = (centres.min(axis=0) + centres.max(axis=0)) / 2
        try:
            offset = online_offset_for(self._pawn, self.subject.character, middle)
        except InputError as error:
            return f"No offset is offered: {error.cause}."
        parts = ",".join(f"{axis}={figure(part)}" for axis, part in zip("XYZ", offset, strict=True))
        wander = float(np.linalg.norm((centres - middle) @ judged, axis=1).max())
        too_small = f", and enlarge the sphere to {length(wander)}" if wander >= radius else ""
        return f"Set OnlineHeadshotOffset=({parts}){too_small}."
