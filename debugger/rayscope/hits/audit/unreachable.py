"""`unreachable`: a zone that no shot can score."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from rayscope.errors import suggestion
from rayscope.geometry.transforms import Indices, normalised
from rayscope.hits.audit.check import MOST_EXPLAINED, Check
from rayscope.hits.audit.directions import all_round, level
from rayscope.hits.audit.finding import ZoneFinding, listed, named
from rayscope.hits.audit.subject import Posed, Subject, half_extents

ENOUGH = 512
"""Shots at a zone, before it may be called buried."""
_ROUNDS = (4, 32, ENOUGH, 1 << 16)
"""The shots at each hidden zone in the first frame. Most zones need only the first few."""
_IN_LATER_FRAMES = 256
_MOST_SHOTS = 1 << 16
_MOST_PAIRS = 1 << 25
"""Of zones and shots. Both bound one round, so that the time grows only as the zones do."""
_OUTWARD = all_round(60)
_BURIED = "Enlarge it or move it, or delete it if every clip buries it."
_JUST_INSIDE = 0.999


class Unreachable(Check):
    """Shoots at each zone from all round, until a shot has met it first or the damage rule has counted it."""

    kind = "unreachable"

    @classmethod
    def applies(cls, subject: Subject) -> bool:
        return bool(subject.character.hittable or subject.character.unknown_bones)

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        # The distance test makes a sphere of a cylinder, which then needs no height.
        self._flat = half_extents(subject.rest.targets.solids)[: len(subject.bones)].min(axis=1) <= 0
        self._hidden, self._tried = ~self._flat, np.zeros(len(self._flat), bool)
        rig = subject.character.rig
        self._usual = np.array([*level(rig), rig.up_vector, -rig.up_vector])
        self._dice = np.random.default_rng(0)

    def look(self, posed: Posed) -> None:
        most = min(_MOST_SHOTS, _MOST_PAIRS // max(len(self._hidden), 1))
        for shots in _ROUNDS if posed.frame == self.subject.frames[0] else (_IN_LATER_FRAMES,):
            rows = np.flatnonzero(self._hidden)[: most // min(shots // 2, ENOUGH)]
            if len(rows):
                each = min(shots, most // len(rows))
                self._shoot(posed, rows, each)
                self._tried[rows] |= each >= ENOUGH

    def _shoot(self, posed: Posed, rows: Indices, each: int) -> None:
        """Half go to its outermost points, where a corner may show, and half anywhere through it."""
        solids = posed.targets.solids.take(rows)
        outward, anywhere = normalised(self._dice.normal(size=(2, each // 2, 3)))
        # A slit between two zones shows only to a shot along it, and slits tend to be level or upright.
        anywhere[::2] = self._dice.choice(self._usual, len(anywhere[::2]))
        centres = solids.centres[:, None]
        within = half_extents(solids)[:, None] * self._dice.uniform(-1, 1, (len(rows), each // 2, 3))
        offsets = (solids.farthest(outward) - centres) * _JUST_INSIDE, within @ solids.axes.swapaxes(1, 2)
        points = (centres + np.concatenate(offsets, axis=1)).reshape(-1, 3)
        for cast in posed.casts(points, np.tile(np.concatenate([-outward, anywhere]), (len(rows), 1))):
            self._hidden[cast.rows[cast.counts]] = self._hidden[cast.first[cast.first >= 0]] = False

    def findings(self, earlier: Sequence[ZoneFinding]) -> Iterator[ZoneFinding]:
        zones = self.subject.character.hittable
        yield from self._on_unknown_bones()
        if flat := [zones[row] for row in np.flatnonzero(self._flat)]:
            message = f"{named(*flat)} {'have' if flat[1:] else 'has'} no volume."
            yield self.finding(message, "Set a size and a scale above 0.", flat)
        rows = np.flatnonzero(self._hidden & self._tried).tolist()
        yield from map(self._buried, rows[:MOST_EXPLAINED])
        if rest := [zones[row] for row in rows[MOST_EXPLAINED:]]:
            yield self.finding(f"No shot counts for {named(*rest)} either.", _BURIED, rest, measured=True)
        if untried := int(np.count_nonzero(self._hidden & ~self._tried)):
            self.left_out = f"too many zones are hard to reach, and {untried:,} more may be buried"

    def _on_unknown_bones(self) -> Iterator[ZoneFinding]:
        character, unknown = self.subject.character, self.subject.character.unknown_bones
        skeleton, remedy = "The skeleton", "Rename the bone or map it to one, or open the right skeleton."
        if character.rig.stand_in:
            skeleton = "The stand-in"
            remedy = "The character's own skeleton may have it: open that too."
        for name in unknown[:MOST_EXPLAINED]:
            zones = [zone for zone in character.zones if zone.bone == name]
            lost = listed([f"zone {zone.index}" for zone in zones] or ["the head"])
            lost = f"{lost} could not be checked" if character.rig.stand_in else f"no shot can hit {lost}"
            hint = suggestion(name, character.rig.anchor_names, count=3) or "."
            yield self.finding(f'{skeleton} has no bone "{name}", so {lost}{hint}', remedy, zones)
        if rest := dict.fromkeys(unknown[MOST_EXPLAINED:]):
            zones = [zone for zone in character.zones if zone.bone in rest]
            yield self.finding(f"{skeleton} also lacks {listed(rest)}.", remedy, zones)

    def _buried(self, row: int) -> ZoneFinding:
        posed = self.subject.first
        zones, centre = posed.body.zones, posed.body.solids.centres[row]
        cast = posed.targets.cast(posed.origins(centre, -_OUTWARD), -_OUTWARD)
        takers = Counter(cast.rows[cast.counts].tolist()).most_common(1)
        cover = zones[takers[0][0] if takers else row]
        where = " in the reference pose" * (bool(posed.body.character.rig.clips) and not self.subject.clips)
        message = (
            f"No shot counts for {named(zones[row])}{where} under the {posed.targets.rule.name} rule: "
            f"from every side another zone takes it, mostly {named(cover)}."
        )
        shot = posed.shot(centre, -posed.body.character.rig.forward)
        return self.finding(message, _BURIED, (zones[row], cover), shot, measured=True)
