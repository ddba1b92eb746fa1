"""`outside_bounds`: a zone sticks out of what the game tests first."""

from collections.abc import Iterator

import numpy as np

from rayscope.geometry.ray import Ray
from rayscope.geometry.transforms import Floats, normalised
from rayscope.hits.audit.check import Check, Subject, ZoneFinding, across, all_round, length, listed, named
from rayscope.hits.character import Body

LEAST_OUT = 0.005
"""Of the body's size. A zone that sticks out less is not reported."""
_OUTWARD = all_round(90)
_DIRECTIONS = 12


class OutsideBounds(Check):
    kind = "outside_bounds"

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self._watches = [_Watch(self, place) for place in range(len(subject.rest.gates))]

    @classmethod
    def applies(cls, subject: Subject) -> bool:
        return super().applies(subject) and bool(subject.rest.gates)

    def look(self, body: Body, frame: int) -> None:
        for watch in self._watches:
            watch.look(body, frame)

    def findings(self) -> Iterator[ZoneFinding]:
        for watch in self._watches:
            yield from watch.findings()


class _Watch:
    """Measures each zone's outline against one gate."""

    def __init__(self, check: Check, place: int) -> None:
        self._check, self.subject, self._place = check, check.subject, place
        self._out = np.zeros(len(self.subject.rest.zones))
        self._worst: tuple[Body, int, int, Floats] | None = None
        self._seen = 0

    def look(self, body: Body, frame: int) -> None:
        fence = body.gates[self._place].solids
        points = self.subject.targets(body).solids.farthest(_OUTWARD @ fence.axes[0].T)
        out = fence.distances(points.reshape(-1, 3)).min(axis=0).reshape(points.shape[:2])
        if body.gates[self._place].on_floor:
            # No shot comes from under the floor, which the collision stands on.
            rig = body.character.rig
            out[(points - rig.position) @ rig.up_vector < 0] = 0
        if out.max() > LEAST_OUT * self.subject.size:
            self._seen += 1
            if out.max() > self._out.max() * (1 + 1e-6):
                row, way = divmod(int(out.argmax()), len(_OUTWARD))
                self._worst = body, frame, row, points[row, way]
            self._out = np.maximum(self._out, out.max(axis=1))

    def findings(self) -> Iterator[ZoneFinding]:
        if self._worst is None:
            return
        subject, (body, frame, row, point) = self.subject, self._worst
        others = [each for each in np.argsort(-self._out, kind="stable").tolist() if each != row]
        zones = [body.zones[each] for each in (row, *others) if self._out[each] > LEAST_OUT * subject.size]
        gate = body.gates[self._place]
        message = (
            f"{listed([named(zone) for zone in zones])} {'stick' if zones[1:] else 'sticks'} "
            f"out of {gate.name}{subject.how_often(self._seen)}, "
            f"by up to {length(float(self._out[row]))}, so the game drops shots there."
        )
        yield self._check.finding(
            message, f"{gate.remedy}.", tuple(zones), frame, self._shot(body, row, point)
        )

    def _shot(self, body: Body, row: int, point: Floats) -> Ray | None:
        """Through the part that sticks out, and past the fence."""
        rig, fence, zone = (
            body.character.rig,
            body.gates[self._place].solids,
            self.subject.targets(body).solids.take([row]),
        )
        closest = fence.closest(point[None])[:, 0]
        outward = point - closest[np.linalg.norm(point - closest, axis=1).argmin()]
        inward = zone.centres[0] - point
        inside = point + normalised(inward) * min(np.linalg.norm(outward), np.linalg.norm(inward)) / 2
        directions = across(normalised(outward)[None], rig.forward, rig.up_vector, _DIRECTIONS)[0]
        origins = self.subject.shots(body, inside, directions)
        passes = np.isnan(fence.spans(origins, directions)[0]).all(axis=0)
        return Ray(origins[passes.argmax()], directions[passes.argmax()]) if passes.any() else None
