"""`unreachable`: a zone that no shot can score."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from rayscope.errors import suggestion
from rayscope.geometry.ray import Ray
from rayscope.hits.audit.finding import Check, Finding, Subject, all_round, listed, named
from rayscope.hits.barrage import cast_rays
from rayscope.hits.character import Body

_OUTWARD = all_round(60)
_JUST_INSIDE = 0.98
_MOST_EXPLAINED = 8
"""Unknown bones, and buried zones, that get a finding each. The rest share one."""


class Unreachable(Check):
    """Shoots at each zone's outermost points from all round, until the damage rule has counted it once."""

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        # The distance test makes a sphere of a cylinder, which then needs no height.
        solids = subject.options.solids(subject.rest)
        tested = (
            replace(zone, shape=shape) for zone, shape in zip(subject.rest.zones, solids.shapes, strict=True)
        )
        self._flat = np.array([not zone.has_volume for zone in tested], bool)
        self._hidden = ~self._flat

    def look(self, body: Body, frame: int) -> None:
        rows = np.flatnonzero(self._hidden)
        if not len(rows):
            return
        solids = self.subject.options.solids(body).take(rows)
        centres = solids.centres[:, None]
        points = (centres + (solids.farthest(_OUTWARD) - centres) * _JUST_INSIDE).reshape(-1, 3)
        directions = np.tile(-_OUTWARD, (len(rows), 1))
        result = cast_rays(
            body, self.subject.shots(body, points, directions), directions, self.subject.options
        )
        self._hidden[result.rows[result.counts]] = False

    def findings(self) -> Iterator[Finding]:
        subject, character = self.subject, self.subject.character
        unknown = character.unknown_bones
        for name in unknown[:_MOST_EXPLAINED]:
            zones = tuple(zone for zone in character.zones if zone.bone == name)
            lost = listed([f"zone {zone.index}" for zone in zones] or ["the head"])
            hint = (
                suggestion(name, character.rig.anchor_names, count=3)
                or ". Rename the bone, or map it to one."
            )
            yield subject.finding(
                "unreachable", f'No shot can hit {lost}: there is no bone "{name}"{hint}', zones
            )
        if rest := dict.fromkeys(unknown[_MOST_EXPLAINED:]):
            message = f"The skeleton also lacks {listed(list(rest))}. Open the right one, or map its bones."
            zones = tuple(zone for zone in character.zones if zone.bone in rest)
            yield subject.finding("unreachable", message, zones)
        if flat := tuple(subject.rest.zones[row] for row in np.flatnonzero(self._flat)):
            message = f"{listed([named(zone) for zone in flat])} {'have' if flat[1:] else 'has'} no volume."
            yield subject.finding("unreachable", f"{message} Set a size and a scale above 0.", flat)
        if self._hidden.any():
            clip = subject.clip
            body = character.body(clip, clip.time_of(subject.frames[0]) if clip else 0.0)
            rows = np.flatnonzero(self._hidden).tolist()
            for row in rows[:_MOST_EXPLAINED]:
                yield self._buried(body, row)
            if zones := tuple(body.zones[row] for row in rows[_MOST_EXPLAINED:]):
                message = f"No shot counts for {listed([named(zone) for zone in zones])} either."
                yield subject.finding("unreachable", message, zones)

    def _buried(self, body: Body, row: int) -> Finding:
        subject, centre = self.subject, body.solids.centres[row]
        origins = subject.shots(body, centre, -_OUTWARD)
        result = cast_rays(body, origins, -_OUTWARD, subject.options)
        takers = Counter(result.rows[result.counts].tolist()).most_common(1)
        cover = body.zones[takers[0][0]] if takers else body.zones[row]
        rule = subject.options.tariff(body).rule
        message = (
            f"No shot counts for {named(body.zones[row])} under the {rule} rule: "
            f"from every side another zone takes it, mostly {named(cover)}. Enlarge it, move it or delete it."
        )
        head_on = -body.character.rig.forward
        shot = Ray(subject.shots(body, centre, head_on), head_on)
        return subject.finding("unreachable", message, (body.zones[row], cover), shot=shot)
