"""Zones laid over the views, and what each ray is worth to one of them given all the others."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from rayscope.geometry.transforms import Floats, Indices
from rayscope.hits.crossings import Flags
from rayscope.hits.fit.mounts import Mount
from rayscope.hits.fit.search import FINE, ROUGH, Block, Rays, Solid, blocks_round, searched, singles
from rayscope.hits.fit.views import COUNT, SIDE, Views
from rayscope.hits.zone import Limits
from rayscope.rig.symmetry import nearest_swap

_AIR = 0.9
"""What a ray in the air costs, where one at the mesh's rim gains 1. That about gives the best overlap."""
_GENEROUS = 8.0
"""Air costs so many times less at a generosity of 1, and more at −1."""
_INSIDE = 1.5
"""What a ray through the thick of the body gains, so that no holes are left."""
_OWN, _OWN_HEAD = 0.1, 1.0
"""How much a zone is also scored against its own segment alone, whatever else covers those rays."""
_SHARED = 0.1
"""In that score, the cost of a ray that another zone of the segment already meets."""
_MOST_RAYS = 12_000
_MOST_POINTS = 1500
_MARGIN = 0.45
"""Of a solid's width: how far round it rays are gathered for a search."""
_BETTER = 1.003
"""A shape must be so much better than one that the format lists before it."""
_WORTH_A_TURN = 0.0008
"""Of the silhouette: what a rotation must gain. Without one, a zone is easier to read and to edit."""
_SCATTER = 2**31 - 1
"""A prime. Steps of it go through a list without repeats and, unlike every other ray of a grid, stripes."""


@dataclass(eq=False)
class Piece:
    """A zone, or a pair of twins."""

    mounts: tuple[Mount, ...]
    limits: Limits
    solid: Solid
    met: list[Indices] = field(default_factory=list)
    """For each mount, the rays that it meets. It is filled in when the piece is first laid."""

    @property
    def rays(self) -> int:
        """How many it meets on one side."""
        return len(self.met[0])

    @property
    def segments(self) -> set[int]:
        return {mount.segment for mount in self.mounts}

    def with_solid(self, solid: Solid) -> "Piece":
        return Piece(self.mounts, self.limits, solid)


class Layout:
    def __init__(self, views: Views, generosity: float) -> None:
        self.views = views
        self.pieces: list[Piece] = []
        self.score = 0.0
        """The worth of all covered rays, in units of the mesh's silhouette."""
        self.step = float(np.median(views.steps))
        self.thinnest = self.step / 3
        self._air = _AIR / _GENEROUS**generosity
        mesh = np.zeros((COUNT, SIDE, SIDE), bool)
        mesh.flat[views.rays] = True
        inside = np.all([np.roll(mesh, way, axis) for way in (1, -1) for axis in (1, 2)], axis=0) & mesh
        self._weights = 1 / (COUNT * mesh.sum(axis=(1, 2)).clip(1))
        values = np.where(inside, _INSIDE, np.where(mesh, 1.0, -self._air)) * self._weights[:, None, None]
        self._values = singles(values.ravel())
        self.covers = np.zeros(mesh.size, np.int16)
        """How many zones each ray meets."""
        self._marks = np.zeros(mesh.size, bool)
        self._own = {each: views.rays[views.segments == each] for each in np.unique(views.segments).tolist()}

    @property
    def count(self) -> int:
        return sum(len(piece.mounts) for piece in self.pieces)

    @property
    def overlap(self) -> float:
        """As `match` gives it, over the views."""
        covered, on_mesh = (each.reshape(COUNT, -1) for each in (self.covers > 0, self._values > 0))
        both, either = (each.sum(axis=1) @ self._weights for each in (covered & on_mesh, covered | on_mesh))
        return float(both / (either or 1.0))

    def lay(self, *pieces: Piece) -> None:
        for piece in pieces:
            for mount in piece.mounts[len(piece.met) :]:
                numbers, rays = self._rays_round(mount, piece.solid, 0.0)
                piece.met.append(numbers[rays.meet(piece.solid)])
            for met in piece.met:
                self.score += self._bare_worth(met)
                self.covers[met] += 1
            self.pieces.append(piece)

    def lift(self, *pieces: Piece) -> None:
        for piece in pieces:
            self.pieces.remove(piece)
            for met in piece.met:
                self.covers[met] -= 1
                self.score -= self._bare_worth(met)

    def _bare_worth(self, numbers: Indices) -> float:
        return float(self._values[numbers[self.covers[numbers] == 0]].sum())

    def air_of(self, piece: Piece) -> int:
        """The rays in the air that only this piece meets, on one side."""
        met = piece.met[0]
        return int(np.count_nonzero((self._values[met] < 0) & (self.covers[met] == 1)))

    def among(self, numbers: Indices, lists: Iterable[Indices]) -> Flags:
        """Whether each ray is in any of the lists. This is several times quicker than `np.isin`."""
        marked = np.concatenate([numbers[:0], *lists])
        self._marks[marked] = True
        found = self._marks[numbers]
        self._marks[marked] = False
        return found

    def _met_beside(self, mount: Mount) -> list[Indices]:
        """By the laid zones that share its segment. The head shares its own with no helmet."""
        pairs = (pair for piece in self.pieces for pair in zip(piece.mounts, piece.met, strict=True))
        return [
            met
            for other, met in pairs
            if other.segment == mount.segment and (other.zone.type == "head" or mount.zone.type != "head")
        ]

    def surface(self, mount: Mount) -> Floats:
        """(n, 3) in the mount's space: points of its segment that no laid zone of that segment covers."""
        samples = np.flatnonzero(self.views.segments == mount.segment)
        samples = samples[~self.among(self.views.rays[samples], self._met_beside(mount))]
        return mount.local_points(self.views, samples[:: len(samples) // _MOST_POINTS + 1])

    def _rays_round(self, mount: Mount, solid: Solid, margin: float) -> tuple[Indices, Rays]:
        """The rays in the solid's rectangle of each view, with their numbers. Their values are weights."""
        views, turns = self.views, mount.frames[:, :3, :3]
        axes, corners = views.axes @ turns, ((views.corners - mount.frames[:, :3, 3])[:, None] @ turns)[:, 0]
        middles = np.einsum("vaw,vw->va", axes[:, :2], solid.centre - corners)
        outward = (axes[:, :2] @ solid.axes).transpose(2, 0, 1)
        reach = np.einsum("avi,avi->vi", solid.shape.farthest(outward, solid.size), outward) + margin
        edges = np.ceil([middles - reach, middles + reach] / views.steps[:, None])
        starts, stops = edges.clip(0, SIDE).astype(np.intp)
        widths, heights = (stops - starts).T
        counts = widths * heights
        places = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
        rows, columns = np.divmod(places, np.repeat(widths, counts))
        firsts = (np.arange(COUNT) * SIDE + starts[:, 1]) * SIDE + starts[:, 0]
        strides = axes[:, :2] * views.steps[:, None, None]
        corners += np.einsum("va,vaw->vw", starts, strides)
        table = singles(np.hstack([corners, *strides.swapaxes(0, 1), axes[:, 2], self._weights[:, None]]))
        corner, right, down, ahead, weights = np.split(np.repeat(table.T, counts, axis=1), (3, 6, 9, 12))
        origins = corner + right * singles(columns) + down * singles(rows)
        return np.repeat(firsts, counts) + rows * SIDE + columns, Rays(origins, ahead, weights[0])

    def _rays_for(self, piece: Piece) -> Rays:
        """Those round a piece that is not laid, with their worth to it."""
        _, middle, longest = np.sort(piece.solid.half_extents)
        margin, found = _MARGIN * float(np.sqrt(middle * longest)) + self.thinnest, []
        for mount in piece.mounts:
            numbers, rays = self._rays_round(mount, piece.solid, margin)
            on = [self.among(numbers, [self._own.get(each.segment, numbers[:0])]) for each in piece.mounts]
            own = on[piece.mounts.index(mount)]
            # Twins share what lies on both, and neither gains by what lies on the other alone.
            share = np.where(np.any(on, axis=0), own / np.sum(on, axis=0).clip(1), 1)
            together = self._values[numbers] * (self.covers[numbers] == 0) * share
            shared = self.among(numbers, self._met_beside(mount))
            alone = np.where(shared, -_SHARED, np.where(own, 1.0, -self._air)) * rays.values
            values = together + alone * (_OWN_HEAD if mount.zone.type == "head" else _OWN)
            found.append(rays._replace(values=singles(values)))
        rays = Rays(*(np.concatenate(each, axis=-1) for each in zip(*found, strict=True)))
        count = len(rays.values)
        return rays.only(np.arange(_MOST_RAYS) * _SCATTER % count) if count > _MOST_RAYS else rays

    def worth(self, piece: Piece) -> float:
        """What laying it would add to the score."""
        before = self.score
        self.lay(piece)
        gain = self.score - before
        self.lift(piece)
        return gain

    def nudged(self, piece: Piece, steps: Sequence[float] = FINE) -> Piece:
        """A piece that is not laid, moved into the place that the others leave it."""
        rays = self._rays_for(piece)
        return piece.with_solid(searched(piece.solid, rays, steps, piece.limits.turns, self.thinnest))

    def reshaped(self, piece: Piece, blocks: Sequence[Block] = ()) -> Piece:
        """The same in the best of its shapes. Each starts in the best of the blocks, or in the piece's."""
        rays, turns = self._rays_for(piece), piece.limits.turns
        best, most = piece.solid, None
        for shape in piece.limits.shapes:
            starts = [
                each for block in blocks or [piece.solid.block] for each in block.fillings(shape, turns)
            ]
            found = searched(max(starts, key=rays.worth), rays, ROUGH, turns, self.thinnest)
            worth = rays.worth(found)
            if most is None or worth > most * _BETTER:
                best, most = found, worth
        return piece.with_solid(searched(best, rays, FINE[2:], turns, self.thinnest))

    def straightened(self, piece: Piece) -> Piece:
        """Nudged, and laid along its bone's axes if that loses next to nothing."""
        free = self.nudged(piece, FINE[1:])
        if not piece.limits.turns:
            return free
        solid = replace(free.solid, axes=nearest_swap(free.solid.axes))
        straight = self.nudged(Piece(piece.mounts, replace(piece.limits, turns=False), solid))
        return (
            straight if self.worth(free) - self.worth(straight) < _WORTH_A_TURN * len(piece.mounts) else free
        )

    def guessed(self, mounts: tuple[Mount, ...], limits: Limits, points: Floats) -> tuple[Piece, list[Block]]:
        """A piece round (n, 3) points, and the blocks for `reshaped` to try."""
        blocks = blocks_round(points, limits.turns, self.thinnest)
        return Piece(mounts, limits, blocks[0].filled(limits.shapes[0])), blocks
