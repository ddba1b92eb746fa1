"""What is audited, and one pose of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rayscope.geometry.ray import Ray
from rayscope.geometry.solids import Solids
from rayscope.geometry.transforms import Floats, floats
from rayscope.hits.audit.directions import SIDES, level
from rayscope.hits.audit.silhouette import Silhouette
from rayscope.hits.character import Body, Character
from rayscope.hits.crossings import Flags
from rayscope.hits.grid import view_axes
from rayscope.hits.options import TraceOptions
from rayscope.hits.targets import Cast, Targets, targets
from rayscope.rig.anatomy import Anatomy, anatomy
from rayscope.rig.clip import Clip
from rayscope.rig.names import Part
from rayscope.rig.skin import BoundSkin

PIXELS = 64
"""Along the mesh's longest side, in a silhouette."""
_PAIRS_AT_ONCE = 1 << 20
"""Zones × rays. Every ray may cross every zone, and each crossing takes memory."""


class Frame(NamedTuple):
    clip: Clip | None
    """None: the reference pose."""
    number: int


@dataclass(frozen=True, eq=False)
class Subject:
    character: Character
    options: TraceOptions
    frames: Sequence[Frame]

    @cached_property
    def clips(self) -> list[Clip]:
        return list(dict.fromkeys(clip for clip, _ in self.frames if clip))

    @cached_property
    def anatomy(self) -> Anatomy:
        return anatomy(self.character.rig.skeleton)

    @cached_property
    def rest(self) -> "Posed":
        return Posed(self, Frame(None, 0))

    @cached_property
    def first(self) -> "Posed":
        """Where a fault is shown that is the same in every pose."""
        return Posed(self, self.frames[0])

    @cached_property
    def bones(self) -> list[int]:
        """The one that carries each hittable zone, or -1 for the actor."""
        anchors = (self.character.anchors.get(zone.bone) for zone in self.character.hittable)
        return [anchor.bone if anchor else -1 for anchor in anchors]

    @cached_property
    def holders(self) -> list[int]:
        """For each bone, the part of the body that it is or hangs from, or -1. Bone -1 has an item too."""
        body = self.anatomy
        return [*(bone if part else body.holders[bone] for bone, part in enumerate(body.parts)), -1]

    def part(self, bone: int) -> Part | None:
        """Of the body, that the bone is or hangs from."""
        return self.anatomy.parts[holder] if (holder := self.holders[bone]) >= 0 else None

    def below(self, bones: Sequence[int]) -> Flags:
        """For each bone, and then for bone -1: whether it is one of these or hangs from one."""
        tree = self.anatomy.tree
        flags = np.isin(np.arange(len(tree.names) + 1), bones)
        for bone in tree.order:
            flags[bone] |= flags[tree.parents[bone]]
        return flags

    @cached_property
    def size(self) -> float:
        """The body's, which thresholds are shares of."""
        has_extent = np.ptp(self.anatomy.tree.positions, axis=0).any()
        return (
            self.anatomy.size * self.character.rig.scale
            if has_extent
            else 2 * self.rest.body.solids.enclosure[1] or 1.0
        )

    @cached_property
    def mesh(self) -> BoundSkin | None:
        """If any of it is shown."""
        return self.character.mesh if self.mesh_size else None

    @cached_property
    def mesh_size(self) -> float:
        """Its longest side, or 0."""
        vertices = self.rest.body.vertices
        return float(np.ptp(vertices, axis=0).max()) if len(vertices) else 0.0

    @cached_property
    def views(self) -> list[Floats]:
        """The axes of four level views. From the opposite sides the silhouettes are the same."""
        rig = self.character.rig
        return [view_axes(rig, direction) for direction in level(rig)[: len(SIDES) // 2]]


@dataclass(frozen=True, eq=False)
class Posed:
    """It keeps what several checks need."""

    subject: Subject
    frame: Frame

    @cached_property
    def body(self) -> Body:
        clip, number = self.frame
        return self.subject.character.body(clip, clip.time_of(number) if clip else 0.0)

    @cached_property
    def targets(self) -> Targets:
        return targets(self.body, self.subject.options)

    @cached_property
    def silhouettes(self) -> list[Silhouette]:
        """Of the mesh, in each of the subject's views."""
        return self.silhouettes_of(self.body.vertices, self.subject.mesh) if self.subject.mesh else []

    def silhouettes_of(self, vertices: Floats, mesh: BoundSkin) -> list[Silhouette]:
        step = self.subject.mesh_size / PIXELS
        return [Silhouette.whole(axes, vertices, mesh.faces, step) for axes in self.subject.views]

    @cached_property
    def _enclosure(self) -> tuple[Floats, float]:
        centre, radius = self.targets.solids.enclosure
        return centre, float(np.linalg.norm(self.body.vertices - centre, axis=1).max(initial=radius))

    def origins(self, points: Floats, directions: Floats) -> Floats:
        """(m, 3), outside every zone and the mesh, of shots that pass through the points."""
        centre, radius = self._enclosure
        to_clear = np.sum((points - centre) * directions, axis=-1, keepdims=True) + 1.05 * radius
        return floats(points - directions * np.maximum(to_clear, self.subject.size))

    def shot(self, point: Floats, direction: Floats) -> Ray:
        return Ray(self.origins(point, direction), direction)

    def batches(self, rays: int) -> Iterator[slice]:
        step = _PAIRS_AT_ONCE // len(self.targets.solids)
        return (slice(start, start + step) for start in range(0, rays or 1, step))

    def casts(self, points: Floats, directions: Floats) -> Iterator[Cast]:
        """Shots through (m, 3) points, in batches."""
        origins = self.origins(points, directions)
        return (self.targets.cast(origins[batch], directions[batch]) for batch in self.batches(len(points)))

    def misses(self, points: Floats, directions: Floats) -> Flags:
        """(m,): the shots through these points that meet no zone."""
        return np.concatenate([cast.first < 0 for cast in self.casts(points, directions)])


def half_extents(solids: Solids) -> Floats:
    """(n, 3): how far each reaches along its own axes."""
    pairs = zip(solids.shapes, solids.sizes.tolist(), strict=True)
    return floats([shape.half_extents(size) for shape, size in pairs]).reshape(-1, 3)
