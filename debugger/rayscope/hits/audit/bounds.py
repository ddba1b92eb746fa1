"""`outside_bounds`: a zone sticks out of what the game tests first."""

from collections.abc import Iterator, Sequence

import numpy as np

from rayscope.geometry.ray import Ray
from rayscope.geometry.transforms import Floats, normalised
from rayscope.hits.audit.check import Check, Faults
from rayscope.hits.audit.directions import across, all_round
from rayscope.hits.audit.finding import ZoneFinding, length, named
from rayscope.hits.audit.subject import Posed, Subject

LEAST_OUT = 0.005
"""Of the body's size. A zone that sticks out less is not reported."""
_OUTWARD = all_round(90)
_DIRECTIONS = 12


class OutsideBounds(Check):
    """Measures each zone's outline against each gate."""

    kind = "outside_bounds"

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self._out = np.zeros((len(subject.rest.body.gates), len(subject.bones)))
        self._faults: Faults[int, tuple[int, Floats]] = Faults()
        """By the gate's place: the row of the zone that is farthest out, and its outermost point."""

    @classmethod
    def applies(cls, subject: Subject) -> bool:
        return super().applies(subject) and bool(subject.rest.body.gates)

    def look(self, posed: Posed) -> None:
        rig = self.subject.character.rig
        for place, gate in enumerate(posed.body.gates):
            points = posed.targets.solids.farthest(_OUTWARD @ gate.solids.axes[0].T)
            out = gate.solids.distances(points.reshape(-1, 3)).min(axis=0).reshape(points.shape[:2])
            if gate.on_floor:
                # No shot comes from under the floor, which the collision stands on.
                out[(points - rig.position) @ rig.up_vector < 0] = 0
            if out.max() > LEAST_OUT * self.subject.size:
                row, way = divmod(int(out.argmax()), len(_OUTWARD))
                self._faults.note(place, posed, float(out.max()), (row, points[row, way].copy()))
                self._out[place] = np.maximum(self._out[place], out.max(axis=1))

    def findings(self, earlier: Sequence[ZoneFinding]) -> Iterator[ZoneFinding]:
        for place, fault in sorted(self._faults.items()):
            posed, out, (row, point) = Posed(self.subject, fault.frame), self._out[place], fault.evidence
            rows = dict.fromkeys([row, *np.argsort(-out, kind="stable").tolist()])
            zones = [posed.body.zones[each] for each in rows if out[each] > LEAST_OUT * self.subject.size]
            gate = posed.body.gates[place]
            message = (
                f"{named(*zones)} {'stick' if zones[1:] else 'sticks'} out of {gate.name}"
                f"{self.how_often(fault)}, by up to {length(fault.severity)}, so the game drops shots there."
            )
            yield self.finding(message, f"{gate.remedy}.", zones, _shot(posed, place, row, point), fault)


def _shot(posed: Posed, place: int, row: int, point: Floats) -> Ray | None:
    """Through the part that sticks out, and past the gate."""
    rig, gate = posed.body.character.rig, posed.body.gates[place].solids
    closest = gate.closest(point[None])[:, 0]
    outward = point - closest[np.linalg.norm(point - closest, axis=1).argmin()]
    inward = posed.targets.solids.centres[row] - point
    inside = point + normalised(inward) * min(np.linalg.norm(outward), np.linalg.norm(inward)) / 2
    directions = across(normalised(outward)[None], rig.forward, rig.up_vector, _DIRECTIONS)[0]
    origins = posed.origins(inside, directions)
    passes = np.isnan(gate.spans(origins, directions)[0]).all(axis=0)
    return Ray(origins[passes.argmax()], directions[passes.argmax()]) if passes.any() else None
