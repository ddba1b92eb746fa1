"""What a whole fit and a refit share: drawing the views, mounting twins, and sweeps over the zones."""

from collections.abc import Callable, Collection, Iterable, Sequence

import numpy as np

from rayscope.geometry.transforms import Floats, affine
from rayscope.hits.character import Character
from rayscope.hits.fit.builds import placing_decimals
from rayscope.hits.fit.layout import Layout, Piece
from rayscope.hits.fit.mounts import Mount, Mounting
from rayscope.hits.fit.views import ON_MESH, draw_views
from rayscope.hits.match import shown_mesh
from rayscope.hits.zone import Limits, Zone
from rayscope.progress import Progress, part_of
from rayscope.rig.rig import Pose

FEWEST_POINTS = 4
"""A surface that fewer rays meet, in all the views together, is too small to be seen."""
_LOPSIDED = 0.8
"""Of their spread: how far from mirror images the middles of twins may be by chance."""

Wanted = tuple[Sequence[Zone], Limits]
"""A zone or a pair of twins, with what it may become."""


class Fitter:
    def __init__(
        self,
        character: Character,
        poses: Sequence[Pose],
        segments: Sequence[Iterable[int]],
        generosity: float,
        progress: Progress,
    ) -> None:
        """Each segment is given by its bones."""
        segment_of = np.full(len(character.rig.skeleton.bones) + 1, len(segments))
        for segment, bones in enumerate(segments):
            segment_of[list(bones)] = segment
        views = draw_views(shown_mesh(character), character.rig, poses, segment_of, progress)
        self.mounting, self.layout = Mounting(character, poses, views, segment_of), Layout(views, generosity)
        self._shifts: dict[int, Floats] = {}
        """By a twin's segment, where the mesh lies to one side of its skeleton: (4, 4) to where it is."""

    def paired(self, own: Mount, twin: Zone, points: Floats, limits: Limits) -> tuple[Mount, ...]:
        """The mounts of twins whose solid will lie about some (n, 3) points."""
        return own, self._shifted(self.mounting.mirrored(own, twin, points.mean(axis=0), limits))

    def _shifted(self, twin: Mount) -> Mount:
        return twin.mapped(self._shifts.get(twin.segment, np.eye(4)) @ twin.to_zone)

    def mounted(self, wanted: Iterable[Wanted]) -> list[tuple[tuple[Mount, ...], Limits]]:
        """Those that have a surface to be fitted to. Call it before any of them is laid."""
        found, shifts, lopsided = [], {}, 0
        for (zone, *twins), limits in wanted:
            own = self.mounting.mount(zone)
            if len(points := self.layout.surface(own)) < FEWEST_POINTS:
                continue
            mounts = self.paired(own, twins[0], points, limits) if twins else (own,)
            found.append((mounts, limits))
            if twins and len(opposite := self.layout.surface(mounts[1])) >= FEWEST_POINTS:
                apart = opposite.mean(axis=0) - points.mean(axis=0)
                shifts[mounts[1].segment] = affine(mounts[1].to_zone[:3, :3] @ apart, np.eye(3))
                lopsided += bool(np.linalg.norm(apart) > _LOPSIDED * np.linalg.norm(points.std(axis=0)))
        self._shifts = shifts if 2 * lopsided > len(shifts) else {}
        return [((own, *map(self._shifted, twins)), limits) for (own, *twins), limits in found]

    def surface(self, mounts: Sequence[Mount]) -> Floats:
        return np.concatenate([self.layout.surface(mount) for mount in mounts])

    def sweep(
        self, improved: Callable[[Piece], Piece], progress: Progress, fixed: Collection[Piece] = ()
    ) -> None:
        """One piece after another, from the largest."""
        layout = self.layout
        pieces = sorted((each for each in layout.pieces if each not in fixed), key=lambda each: -each.rays)
        for done, piece in enumerate(pieces):
            progress(done / len(pieces))
            layout.lift(piece)
            layout.lay(improved(piece))

    def polish(self, progress: Progress, fixed: Collection[Piece] = ()) -> None:
        self.sweep(self.layout.reshaped, part_of(progress, 0, 0.65), fixed)
        self.sweep(self.layout.straightened, part_of(progress, 0.65, 1), fixed)

    def zones(self, piece: Piece) -> list[Zone]:
        decimals = placing_decimals(self.layout.step * ON_MESH**0.5)
        return [
            self.mounting.zone(each, piece.solid, decimals, self.layout.thinnest) for each in piece.mounts
        ]
