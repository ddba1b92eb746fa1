"""`outside_bounds`: a zone sticks out of what the game tests first."""

from collections.abc import Iterator

import numpy as np

from rayscope.geometry.ray import Ray
from rayscope.geometry.solids import Solids
from rayscope.geometry.transforms import Floats, normalised
from rayscope.hits.audit.finding import Check, Finding, Subject, across, all_round, length, listed, named
from rayscope.hits.character import Body

LEAST_OUT = 0.005
"""Of the body's size. A zone that sticks out less is not reported."""
_OUTWARD = all_round(90)
_DIRECTIONS = 12


class OutsideBounds(Check):
    """Measures each zone's outline against the bounds or, with `collision`, the collision cylinders."""

    def __init__(self, subject: Subject, collision: bool) -> None:
        super().__init__(subject)
        self._collision = collision
        self._out = np.zeros(len(subject.rest.zones))
        self._worst: tuple[Body, int, int, Floats] | None = None
        self._seen = 0

    def _fence(self, body: Body) -> Solids:
        return body.character.collision if self._collision else body.bounds

    def look(self, body: Body, frame: int) -> None:
        fence = self._fence(body)
        if not len(fence) or not body.zones:
            return
        points = self.subject.options.solids(body).farthest(_OUTWARD @ fence.axes[0].T)
        out = fence.distances(points.reshape(-1, 3)).min(axis=0).reshape(points.shape[:2])
        if self._collision:
            # No shot comes from under the floor, which the collision stands on.
            rig = body.character.rig
            out[(points - rig.position) @ rig.up_vector < 0] = 0
        if out.max() > LEAST_OUT * self.subject.size:
            self._seen += 1
            if out.max() > self._out.max() * (1 + 1e-6):
                row, way = divmod(int(out.argmax()), len(_OUTWARD))
                self._worst = body, frame, row, points[row, way]
            self._out = np.maximum(self._out, out.max(axis=1))

    def findings(self) -> Iterator[Finding]:
        if self._worst is None:
            return
        subject, (body, frame, row, point) = self.subject, self._worst
        others = [each for each in np.argsort(-self._out, kind="stable").tolist() if each != row]
        zones = [body.zones[each] for each in (row, *others) if self._out[each] > LEAST_OUT * subject.size]
        fence, remedy = (
            ("the collision", "Enlarge CollisionRadius, CollisionHeight or the extended collision")
            if self._collision
            else ("the bounds", "Enlarge Hitpoints(0)")
        )
        message = (
            f"{listed([named(zone) for zone in zones])} {'stick' if zones[1:] else 'sticks'} out of {fence}"
            f"{subject.how_often(self._seen)}, by up to {length(float(self._out[row]))}, "
            f"so the game drops shots there. {remedy}."
        )
        yield subject.finding("outside_bounds", message, tuple(zones), frame, self._shot(body, row, point))

    def _shot(self, body: Body, row: int, point: Floats) -> Ray | None:
        """Through the part that sticks out, and past the fence."""
        rig, fence, zone = (
            body.character.rig,
            self._fence(body),
            self.subject.options.solids(body).take([row]),
        )
        closest = fence.closest(point[None])[:, 0]
        outward = point - closest[np.linalg.norm(point - closest, axis=1).argmin()]
        inward = zone.centres[0] - point
        inside = point + normalised(inward) * min(np.linalg.norm(outward), np.linalg.norm(inward)) / 2
        directions = across(normalised(outward)[None], rig.forward, rig.up_vector, _DIRECTIONS)[0]
        origins = self.subject.shots(body, inside, directions)
        passes = np.isnan(fence.spans(origins, directions)[0]).all(axis=0)
        return Ray(origins[passes.argmax()], directions[passes.argmax()]) if passes.any() else None
