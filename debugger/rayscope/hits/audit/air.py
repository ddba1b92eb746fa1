"""`in_the_air`: a zone reaches far beyond the character."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from rayscope.geometry.ray import Ray
from rayscope.geometry.transforms import Floats
from rayscope.hits.audit.check import MOST_EXPLAINED, Check, Faults
from rayscope.hits.audit.directions import all_round
from rayscope.hits.audit.finding import ZoneFinding, length, named
from rayscope.hits.audit.silhouette import Silhouette
from rayscope.hits.audit.subject import Posed, Subject, half_extents
from rayscope.rig.skin import BoundSkin

FAR = 0.1
"""Of the mesh's size."""
_ON_ELLIPSOID = all_round(12) * 0.99
_REMEDY = "Shrink it, move it onto the mesh, or give it the bone that moves that part."


class InTheAir(Check):
    """Measures the ellipsoid within each zone against the mesh, since a box's corners always stick out."""

    kind = "in_the_air"
    needs_mesh = True

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self._points = half_extents(subject.rest.targets.solids)[:, None] * _ON_ELLIPSOID
        self._faults: Faults[int, Ray] = Faults()

    @cached_property
    def _every_part(self) -> BoundSkin | None:
        """A zone may be meant for a part that is hidden, such as another choice of a body group."""
        mesh, skeleton = self.subject.mesh, self.subject.character.rig.skeleton
        return (
            BoundSkin(mesh.skin, skeleton, [True] * len(mesh.shown)) if mesh and not all(mesh.shown) else None
        )

    def look(self, posed: Posed) -> None:
        solids, far = posed.targets.solids, FAR * self.subject.mesh_size
        points = solids.centres[:, None] + self._points @ solids.axes.swapaxes(1, 2)
        clear = _clearances(posed.silhouettes, points)
        if clear.max() > far and (mesh := self._every_part):
            whole = posed.silhouettes_of(mesh.pose(posed.body.pose.matrices), mesh)
            clear = np.minimum(clear, _clearances(whole, points))
        for row in np.flatnonzero(clear.max(axis=(1, 2)) > far).tolist():
            view, place = divmod(int(clear[row].argmax()), len(_ON_ELLIPSOID))
            shot = posed.shot(points[row, place], posed.silhouettes[view].direction)
            self._faults.note(row, posed, float(clear[row, view, place]), shot)

    def findings(self, earlier: Sequence[ZoneFinding]) -> Iterator[ZoneFinding]:
        zones, faults = self.subject.character.hittable, self._faults.worst_first()
        for row, fault in faults[:MOST_EXPLAINED]:
            message = (
                f"{named(zones[row])} is out in the air{self.how_often(fault)}: "
                f"shots hit it that pass up to {length(fault.severity)} from the character."
            )
            yield self.finding(message, _REMEDY, [zones[row]], fault.evidence, fault)
        if rest := [zones[row] for row, _ in faults[MOST_EXPLAINED:]]:
            fault = faults[MOST_EXPLAINED][1]
            message = f"So {'are' if rest[1:] else 'is'} {named(*rest)}, by up to {length(fault.severity)}."
            yield self.finding(message, _REMEDY, rest, fault.evidence, fault)


def _clearances(silhouettes: list[Silhouette], points: Floats) -> Floats:
    """(zones, k, 3) → (zones, views, k)."""
    flat = points.reshape(-1, 3)
    clear = np.array([each.clearance(flat) for each in silhouettes])
    return np.asarray(clear.reshape(len(silhouettes), *points.shape[:2]).swapaxes(0, 1))
