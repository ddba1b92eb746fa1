"""`uncovered`: a part of the character is covered by no zone."""

from collections.abc import Iterator, Sequence

import numpy as np

from rayscope.geometry.ray import Ray
from rayscope.geometry.transforms import Indices, floats
from rayscope.hits.audit.check import Check, Faults
from rayscope.hits.audit.finding import ZoneFinding, listed, named
from rayscope.hits.audit.gaps import Gaps
from rayscope.hits.audit.silhouette import nearest, pixel_points, spread
from rayscope.hits.audit.subject import Posed, Subject

FRINGE = 2
"""Pixels round the zones that may be bare on a part that has one, as no simple shape follows a body."""
LEAST_SHARE = 0.005
"""Of the character's silhouettes, which is less than a hand. Thrice that on a part that has a zone."""
_NOT_BARE = -2


class Uncovered(Check):
    """Shoots at every pixel of the mesh, and adds up for each part of the body what misses widely."""

    kind = "uncovered"
    needs_mesh = True

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self._regions = _regions(subject)
        mesh = subject.mesh
        assert mesh
        self._face_regions = self._regions[mesh.vertex_bones[mesh.faces[:, 0]]]
        self._has_zone = np.isin(self._regions, self._regions[subject.bones])
        self._faults: Faults[int, Ray] = Faults()

    def look(self, posed: Posed) -> None:
        views = posed.silhouettes
        points = [pixel_points(view.grid, view.raster.covered) for view in views]
        counts = [len(each) for each in points]
        missed = posed.misses(
            np.concatenate(points), np.repeat([view.direction for view in views], counts, 0)
        )
        maps = []
        for view, misses in zip(views, np.split(missed, np.cumsum(counts)[:-1]), strict=True):
            hit = view.raster.covered.copy()
            hit[view.raster.covered] = ~misses
            seen = self._face_regions[view.raster.triangles]
            forgiven = np.where(self._has_zone[seen], spread(hit, FRINGE), hit)
            maps.append(np.where(view.raster.covered & ~forgiven, seen, _NOT_BARE))
        regions, areas = np.unique(
            np.concatenate([each[each != _NOT_BARE] for each in maps]), return_counts=True
        )
        for region, share in zip(regions.tolist(), (areas / max(sum(counts), 1)).tolist(), strict=True):
            if share >= LEAST_SHARE * (3 if self._has_zone[region] else 1):
                place = int(np.argmax([np.count_nonzero(each == region) for each in maps]))
                bare, view = maps[place] == region, views[place]
                depths = nearest(*(floats(np.argwhere(each)) for each in (bare, spread(bare, 1) & ~bare)))
                shot = posed.shot(pixel_points(view.grid, bare)[depths.argmax()], view.direction)
                self._faults.note(region, posed, share, shot)

    def findings(self, earlier: Sequence[ZoneFinding]) -> Iterator[ZoneFinding]:
        subject, zones = self.subject, self.subject.character.hittable
        gaps = [(self._beside(each), each.clips or 0) for each in earlier if each.kind == Gaps.kind]
        together: dict[int, list[int]] = {}
        for region, fault in self._faults.worst_first():
            if not any(region in beside and clips >= len(fault.clips - {None}) for beside, clips in gaps):
                together.setdefault(self._leader(region), []).append(region)
        names = [*subject.anatomy.tree.names, "what hangs from no bone"]
        for regions in together.values():
            fault = self._faults[regions[0]]
            worn = [
                zone
                for zone, bone in zip(zones, subject.bones, strict=True)
                if self._regions[bone] in regions
            ]
            message = (
                f"No zone covers the mesh at {listed(names[each] for each in regions)}"
                f"{self.how_often(fault)}, so shots that look like hits miss. What is bare at "
                f"{names[regions[0]]} is {fault.severity:.1%} of the silhouette."
            )
            remedy = f"Enlarge {named(*worn)}, or add a zone there." if worn else "Add a zone there."
            if subject.mesh and sum(subject.mesh.shown) > 1:
                remedy += " If it is a weapon or other gear, hide that part of the mesh."
            bones = [region for region in regions if region >= 0]
            yield self.finding(message, remedy, worn, fault.evidence, fault, bones=bones)

    def _beside(self, gap: ZoneFinding) -> set[int]:
        """The regions that a gap lays bare, which need no second finding."""
        subject = self.subject
        zones = zip(subject.character.hittable, subject.bones, strict=True)
        ends = [set(subject.anatomy.tree.lineage(bone)) for zone, bone in zones if zone.index in gap.zones]
        between = set.union(*ends) - set.intersection(*ends)
        return set(self._regions[[*between, *map(subject.anatomy.tree.names.index, gap.bones)]].tolist())

    def _leader(self, region: int) -> int:
        """Bare regions make one finding with those that they hang from, and with their twins."""
        body = self.subject.anatomy
        while (
            region >= 0 and body.holders[region] >= 0 and self._regions[body.holders[region]] in self._faults
        ):
            region = int(self._regions[body.holders[region]])
        twin = body.twins[region] if region >= 0 else None
        return region if twin is None else min(region, twin)


def _regions(subject: Subject) -> Indices:
    """For each bone, and then for bone -1: the first bone of its part, such as the root of a tail."""
    body = subject.anatomy
    regions = np.append(np.arange(len(body.parts)), -1)
    for bone in body.tree.order:
        holder = body.holders[bone]
        if holder >= 0 and body.parts[bone] in (None, body.parts[holder]):
            regions[bone] = regions[holder]
    return regions
