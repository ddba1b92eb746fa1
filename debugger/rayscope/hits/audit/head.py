"""`head_blocked`: other zones take the shots that are aimed at the head."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rayscope.geometry.ray import Ray
from rayscope.geometry.transforms import perpendiculars
from rayscope.hits.audit.check import Check, Subject, ZoneFinding, listed, named
from rayscope.hits.character import Body
from rayscope.values import figure

BLOCKED_SHARE = 0.25
"""Of the head's area, from one direction."""
PAYS_LESS = 0.75
"""Of what the head pays alone."""
_GRID = np.linspace(-1, 1, 29)[1::2]
_VIEWS = ("front", "front left", "left", "back left", "back", "back right", "right", "front right")


@dataclass(frozen=True, eq=False)
class _Blocked:
    share: float
    view: int
    frame: int
    shot: Ray
    damage: float
    rows: list[int]
    """The zones in the way, the largest first."""


class HeadBlocked(Check):
    """Shoots a level grid at the head from eight sides."""

    kind = "head_blocked"

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        rule, rig = subject.targets(subject.rest).rule, subject.character.rig
        heads = [row for row, zone in enumerate(subject.rest.zones) if zone.type == "head"]
        self._full = float(rule.alone[heads].max(initial=0))
        # A neck may be of the head's type and pay less. Under `sum` and `highest` nothing can be in the way.
        hideable = rule.hides and self._full > 0
        self._heads = [row for row in heads if hideable and rule.alone[row] == self._full]
        angles = np.arange(len(_VIEWS))[:, None] * math.tau / len(_VIEWS)
        views = -(np.cos(angles) * rig.forward - np.sin(angles) * rig.rightward)
        disc = np.array([(x, y) for x in _GRID for y in _GRID if math.hypot(x, y) <= 1])
        self._spots = np.concatenate([disc @ np.array(perpendiculars(view, rig.up_vector)) for view in views])
        self._directions = np.repeat(views, len(disc), axis=0)
        self._worst: _Blocked | None = None
        self._seen = 0

    def look(self, body: Body, frame: int) -> None:
        if not self._heads:
            return
        centre, radius = self.subject.targets(body).solids.take(self._heads).enclosure
        origins = self.subject.shots(body, centre + self._spots * radius, self._directions)
        result = self.subject.targets(body).cast(origins, self._directions)
        on_head = np.zeros(len(origins), bool)
        on_head[result.rays[np.isin(result.rows, self._heads)]] = True
        blocked = (on_head & (result.damage < PAYS_LESS * self._full)).reshape(len(_VIEWS), -1)
        shares = blocked.sum(axis=1) / np.maximum(on_head.reshape(blocked.shape).sum(axis=1), 1)
        view = int(shares.argmax())
        if shares[view] < BLOCKED_SHARE:
            return
        self._seen += 1
        if self._worst is None or shares[view] > self._worst.share:
            rays = np.flatnonzero(blocked[view]) + view * blocked.shape[1]
            counts = Counter(result.first[rays].tolist()).most_common()
            rows = [row for row, count in counts if count * 5 >= counts[0][1]]
            rays = rays[result.first[rays] == rows[0]]
            ray = rays[np.linalg.norm(self._spots[rays] - self._spots[rays].mean(axis=0), axis=1).argmin()]
            shot = Ray(origins[ray], self._directions[ray])
            self._worst = _Blocked(float(shares[view]), view, frame, shot, float(result.damage[ray]), rows)

    def findings(self) -> Iterator[ZoneFinding]:
        if worst := self._worst:
            zones = self.subject.rest.zones
            head, blockers = zones[self._heads[0]], [zones[row] for row in worst.rows]
            often = (
                f" Much of it is hidden{self.subject.how_often(self._seen)}."
                if self.subject.frames[1:]
                else ""
            )
            message = (
                f"From the {_VIEWS[worst.view]}, {worst.share:.0%} of {named(head)} is behind "
                f"{listed([named(zone) for zone in blockers])}, where a shot pays {figure(worst.damage)} "
                f"and not {figure(self._full)}.{often}"
            )
            remedy = "Shrink what is in the way, or use the highest rule."
            yield self.finding(message, remedy, (head, *blockers), worst.frame, worst.shot)
