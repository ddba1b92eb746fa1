"""`unreachable`: a zone that no shot can score."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from rayscope.errors import suggestion
from rayscope.geometry.ray import Ray
from rayscope.geometry.transforms import vec3
from rayscope.hits.audit.check import Check, Subject, ZoneFinding, all_round, listed, named
from rayscope.hits.character import Body

_OUTWARD = all_round(60)
_BURIED = "Enlarge it, move it or delete it."
_JUST_INSIDE = 0.98
_MOST_EXPLAINED = 8
"""Unknown bones, and buried zones, that get a finding each. The rest share one."""


class Unreachable(Check):
    """Shoots at each zone's outermost points from all round, until the damage rule has counted it once."""

    kind = "unreachable"

    @classmethod
    def applies(cls, subject: Subject) -> bool:
        return bool(subject.character.hittable or subject.character.unknown_bones)

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        # The distance test makes a sphere of a cylinder, which then needs no height.
        solids = subject.targets(subject.rest).solids
        sizes = zip(solids.shapes, map(vec3, solids.sizes), strict=True)
        self._flat = np.array([min(shape.half_extents(size)) <= 0 for shape, size in sizes], bool)[
            : len(subject.rest.zones)
        ]
        self._hidden = ~self._flat

    def look(self, body: Body, frame: int) -> None:
        rows = np.flatnonzero(self._hidden)
        if not len(rows):
            return
        solids = self.subject.targets(body).solids.take(rows)
        centres = solids.centres[:, None]
        points = (centres + (solids.farthest(_OUTWARD) - centres) * _JUST_INSIDE).reshape(-1, 3)
        directions = np.tile(-_OUTWARD, (len(rows), 1))
        result = self.subject.targets(body).cast(self.subject.shots(body, points, directions), directions)
        self._hidden[result.rows[result.counts]] = False

    def findings(self) -> Iterator[ZoneFinding]:
        subject, character = self.subject, self.subject.character
        unknown = character.unknown_bones
        for name in unknown[:_MOST_EXPLAINED]:
            zones = tuple(zone for zone in character.zones if zone.bone == name)
            lost = listed([f"zone {zone.index}" for zone in zones] or ["the head"])
            hint = suggestion(name, character.rig.anchor_names, count=3) or "."
            message = f'No shot can hit {lost}: there is no bone "{name}"{hint}'
            remedy = "Rename the bone, or map it to one."
            if character.rig.stand_in:
                message = f'The stand-in has no bone "{name}", so {lost} could not be checked{hint}'
                remedy = "Open the character's own skeleton too, to tell a wrong name from one that it has."
            yield self.finding(message, remedy, zones)
        if rest := dict.fromkeys(unknown[_MOST_EXPLAINED:]):
            message = f"The skeleton also lacks {listed(list(rest))}."
            zones = tuple(zone for zone in character.zones if zone.bone in rest)
            yield self.finding(message, "Open the right one, or map its bones.", zones)
        if flat := tuple(subject.rest.zones[row] for row in np.flatnonzero(self._flat)):
            message = f"{listed([named(zone) for zone in flat])} {'have' if flat[1:] else 'has'} no volume."
            yield self.finding(message, "Set a size and a scale above 0.", flat)
        if self._hidden.any():
            clip = subject.clip
            body = character.body(clip, clip.time_of(subject.frames[0]) if clip else 0.0)
            rows = np.flatnonzero(self._hidden).tolist()
            for row in rows[:_MOST_EXPLAINED]:
                yield self._buried(body, row)
            if zones := tuple(body.zones[row] for row in rows[_MOST_EXPLAINED:]):
                message = f"No shot counts for {listed([named(zone) for zone in zones])} either."
                yield self.finding(message, _BURIED, zones)

    def _buried(self, body: Body, row: int) -> ZoneFinding:
        subject, centre = self.subject, body.solids.centres[row]
        origins = subject.shots(body, centre, -_OUTWARD)
        result = subject.targets(body).cast(origins, -_OUTWARD)
        takers = Counter(result.rows[result.counts].tolist()).most_common(1)
        cover = body.zones[takers[0][0]] if takers else body.zones[row]
        rule = subject.targets(body).rule.name
        message = (
            f"No shot counts for {named(body.zones[row])} under the {rule} rule: "
            f"from every side another zone takes it, mostly {named(cover)}."
        )
        head_on = -body.character.rig.forward
        shot = Ray(subject.shots(body, centre, head_on), head_on)
        return self.finding(message, _BURIED, (body.zones[row], cover), shot=shot)
