"""`head_blocked`: another zone swallows the head, and takes the shots that are aimed at it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rayscope.geometry.ray import Ray
from rayscope.geometry.solids import Solids
from rayscope.geometry.transforms import Indices
from rayscope.hits.audit.check import Check, Faults
from rayscope.hits.audit.directions import SIDES, level
from rayscope.hits.audit.finding import ZoneFinding, named
from rayscope.hits.audit.silhouette import Silhouette, pixel_points
from rayscope.hits.audit.subject import Posed, Subject
from rayscope.hits.grid import Grid, view_axes
from rayscope.values import figure

BLOCKED_SHARE = 1 / 3
"""Of the head's area, from one direction."""
PAYS_LESS = 0.75
"""Of what the head pays alone."""
_PIXELS = np.ones((14, 14), bool)


class _Blocked(NamedTuple):
    side: str
    shot: Ray
    damage: float
    rows: list[int]
    """The zones in the way, the largest first."""


class HeadBlocked(Check):
    """Shoots a level grid at the head from eight sides.

    A zone blocks a shot only if it holds the very spot at which the shot meets the head. One that ends before
    that is a body that is really in front. What rides on the head, such as a helmet, never blocks.
    """

    kind = "head_blocked"

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        rule, rig, bones = subject.rest.targets.rule, subject.character.rig, np.array(subject.bones)
        heads = np.flatnonzero([zone.type == "head" for zone in rule.zones])
        self._full = float(rule.alone[heads].max(initial=0))
        # A neck may be of the head's type. Under `sum` and `highest` nothing can be in the way.
        heads = heads[(rule.alone[heads] == self._full) & rule.hides & (self._full > 0)]
        on_neck = [
            subject.part(bone) == "neck" and "head" in subject.anatomy.tree.named_parts
            for bone in bones[heads]
        ]
        self._heads = heads[~np.array(on_neck, bool)]
        self._with_head = subject.below(bones[self._heads].tolist())
        self._may_block = ~self._with_head[bones] & (rule.alone < PAYS_LESS * self._full)
        self._views = [view_axes(rig, direction) for direction in level(rig)]
        self._faults: Faults[None, _Blocked] = Faults()

    def look(self, posed: Posed) -> None:
        if not len(self._heads):
            return
        solids = posed.targets.solids
        centre, radius = solids.take(self._heads).enclosure
        touching = np.flatnonzero(self._may_block & (solids.distances(centre[None])[:, 0] < radius))
        near = solids.take([*self._heads, *touching])
        for side, axes in zip(SIDES, self._views if len(touching) else (), strict=False):
            self._look_from(posed, side, Grid(axes, centre, 2 * radius, len(_PIXELS)), near, touching)

    def _look_from(self, posed: Posed, side: str, grid: Grid, near: Solids, touching: Indices) -> None:
        """`near` are the head's zones, and then those of the rows `touching`."""
        points, direction, count = pixel_points(grid, _PIXELS), grid.axes[2], len(self._heads)
        origins = posed.origins(points, direction)
        entries, exits = near.spans(origins, direction[None])
        enters, leaves = np.fmin.reduce(entries[:count]), np.fmax.reduce(exits[:count])
        area = max(int(np.count_nonzero(enters < np.inf)), 1)
        in_the_way = (entries[count:] < enters) & (exits[count:] > enters)
        if np.count_nonzero(in_the_way.any(axis=0)) < BLOCKED_SHARE * area:
            return
        spots = (enters + leaves) / 2
        if mesh := self.subject.mesh:
            seen = Silhouette.on(grid, posed.body.vertices, mesh.faces).raster
            is_head = self._with_head[mesh.vertex_bones[mesh.faces[seen.triangles, 0]]]
            spots = np.where(is_head, seen.depth, np.inf).ravel() + (points - origins) @ direction
        in_the_way &= exits[count:] > spots
        rays = np.flatnonzero(in_the_way.any(axis=0))
        if len(rays) < BLOCKED_SHARE * area:
            return
        damage = posed.targets.cast(origins, np.broadcast_to(direction, origins.shape)).damage
        rays = rays[damage[rays] < PAYS_LESS * self._full]
        if len(rays) >= BLOCKED_SHARE * area:
            taken = in_the_way[:, rays].sum(axis=1)
            rows = [
                int(touching[at]) for at in np.argsort(-taken, kind="stable") if taken[at] * 5 >= taken.max()
            ]
            ray = rays[np.linalg.norm(points[rays] - points[rays].mean(axis=0), axis=1).argmin()]
            blocked = _Blocked(side, Ray(origins[ray], direction), float(damage[ray]), rows)
            self._faults.note(None, posed, len(rays) / area, blocked)

    def findings(self, earlier: Sequence[ZoneFinding]) -> Iterator[ZoneFinding]:
        for fault in self._faults.values():
            zones, worst = self.subject.character.hittable, fault.evidence
            head, blockers = zones[self._heads[0]], [zones[row] for row in worst.rows]
            message = (
                f"{named(head)} is sunk in {named(*blockers)}{self.how_often(fault)}. From the {worst.side}, "
                f"{fault.severity:.0%} of it pays {figure(worst.damage)} and not {figure(self._full)}."
            )
            remedy = "Shrink what is in the way, or use the highest rule."
            yield self.finding(message, remedy, (head, *blockers), worst.shot, fault)
