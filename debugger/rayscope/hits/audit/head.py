"""`head_blocked` and `online_head`: head shots that the game does not pay for."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from rayscope.geometry.ray import Ray
from rayscope.geometry.transforms import Floats, normalised, perpendiculars
from rayscope.hits.audit.finding import Check, Finding, Subject, across, length, listed, named
from rayscope.hits.barrage import cast_rays
from rayscope.hits.character import Body
from rayscope.hits.fit import placing_decimals
from rayscope.hits.headshot import head_sphere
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

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        tariff, rig = subject.options.tariff(subject.rest), subject.character.rig
        heads = [row for row, zone in enumerate(subject.rest.zones) if zone.type == "head"]
        self._full = float(tariff.alone[heads].max(initial=0))
        # A neck may be of the head's type and pay less. Under `sum` and `highest` nothing can be in the way.
        hideable = tariff.rule in ("first", "energy") and self._full > 0
        self._heads = [row for row in heads if hideable and tariff.alone[row] == self._full]
        left = np.cross(rig.up_vector, rig.forward) * (-1 if rig.skeleton.left_handed else 1)
        angles = np.arange(len(_VIEWS))[:, None] * math.tau / len(_VIEWS)
        views = -(np.cos(angles) * rig.forward + np.sin(angles) * left)
        disc = np.array([(x, y) for x in _GRID for y in _GRID if math.hypot(x, y) <= 1])
        self._spots = np.concatenate([disc @ np.array(perpendiculars(view, rig.up_vector)) for view in views])
        self._directions = np.repeat(views, len(disc), axis=0)
        self._worst: _Blocked | None = None
        self._seen = 0

    def look(self, body: Body, frame: int) -> None:
        if not self._heads:
            return
        centre, radius = self.subject.options.solids(body).take(self._heads).enclosure
        origins = self.subject.shots(body, centre + self._spots * radius, self._directions)
        result = cast_rays(body, origins, self._directions, self.subject.options)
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

    def findings(self) -> Iterator[Finding]:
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
                f"and not {figure(self._full)}.{often} Shrink what is in the way, or use the highest rule."
            )
            yield self.subject.finding("head_blocked", message, (head, *blockers), worst.frame, worst.shot)


class OnlineHead(Check):
    """Follows the animated head's centre, against the sphere that a dedicated server holds still."""

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        actor = subject.character.actor
        self._offline = replace(subject.options, online=False, decapitated=False, additional_scale=1.0)
        sphere = head_sphere(subject.rest, replace(self._offline, online=True))
        # A class that sets neither online value is taken not to use the online check.
        used = any(actor.online_offset) or actor.online_scale != 1 or subject.options.online
        self._online = sphere if used and not isinstance(sphere, str) else None
        self._centres: list[Floats] = []

    def look(self, body: Body, frame: int) -> None:
        if self._online and not isinstance(sphere := head_sphere(body, self._offline), str):
            self._centres.append(sphere.centre)

    def findings(self) -> Iterator[Finding]:
        if self._online is None or not self._centres:
            return
        subject, character, rig = self.subject, self.subject.character, self.subject.character.rig
        centres = np.array(self._centres)
        distances = np.linalg.norm(centres - self._online.centre, axis=1)
        outside, worst = int(np.count_nonzero(distances >= self._online.radius)), int(distances.argmax())
        if not outside:
            return
        middle = (centres.min(axis=0) + centres.max(axis=0)) / 2
        offset = (middle - character.location) @ rig.actor_axes * character.unreal_flip
        decimals = placing_decimals(subject.size)
        parts = ",".join(
            f"{axis}={figure(round(part, decimals))}"
            for axis, part in zip("XYZ", offset.tolist(), strict=True)
        )
        wander = float(np.linalg.norm(centres - middle, axis=1).max())
        too_small = f", and enlarge the sphere to {length(wander)}" if wander >= self._online.radius else ""
        message = (
            f"The head's centre is outside the online head sphere{subject.how_often(outside)}: "
            f"{'up to ' if centres[1:].size else ''}{length(float(distances[worst]))} from its centre, "
            f"against a radius of {length(self._online.radius)}. "
            f"Set OnlineHeadshotOffset=({parts}){too_small}."
        )
        away = normalised(centres[worst] - self._online.centre)[None]
        lines = across(away, rig.forward, rig.up_vector, 12)[0]
        direction = lines[np.abs(lines @ rig.up_vector).round(3).argmin()]
        shot = Ray(subject.shots(subject.rest, centres[worst], direction), direction)
        heads = tuple(zone for zone in subject.rest.zones if zone.type == "head")
        yield subject.finding("online_head", message, heads, subject.frames[worst], shot)
