"""How well the zones match what the player sees: their silhouette against the mesh's."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Self

import numpy as np
from msgspec import Struct
from numpy.typing import ArrayLike

from rayscope.errors import InputError
from rayscope.geometry.raster import rasterise
from rayscope.geometry.solids import Solids
from rayscope.geometry.transforms import Floats, Indices, floats, transformed
from rayscope.hits.character import Body, Character
from rayscope.hits.crossings import Flags
from rayscope.hits.grid import DEFAULT_SIZE, Grid, view_axes
from rayscope.hits.options import TraceOptions
from rayscope.hits.targets import Targets, targets
from rayscope.hits.zone_types import bone_types
from rayscope.rig.rig import Rig
from rayscope.rig.skeleton import Skeleton
from rayscope.rig.skin import BoundSkin

LEVEL_DIRECTIONS = 6
MISSES = "looks like a hit, but misses"
THIN_AIR = "hits thin air"


class Areas(Struct, frozen=True):
    """Of the silhouettes, in file units²."""

    both: float
    mesh_only: float
    zones_only: float
    overlap: float
    """`both` over the sum of the three."""

    @classmethod
    def of(cls, both: float, mesh_only: float, zones_only: float) -> Self:
        return cls(both, mesh_only, zones_only, both / (both + mesh_only + zones_only or 1.0))

    @classmethod
    def mean(cls, several: Sequence[Self]) -> Self:
        return cls.of(
            *np.mean([(each.both, each.mesh_only, each.zones_only) for each in several], 0).tolist()
        )

    @property
    def shares(self) -> tuple[float, float, float]:
        """Of the sum of the three."""
        whole = self.both + self.mesh_only + self.zones_only or 1.0
        return self.overlap, self.mesh_only / whole, self.zones_only / whole


@dataclass(frozen=True)
class Score:
    body: Areas
    head: Areas | None
    """None when no bone that is known as a head holds any of the mesh."""

    @classmethod
    def mean(cls, scores: Sequence[Self]) -> Self:
        heads = [each.head for each in scores if each.head]
        return cls(Areas.mean([each.body for each in scores]), Areas.mean(heads) if heads else None)


@dataclass(frozen=True, eq=False)
class Silhouettes:
    """For each ray of the grid, as (size, size): whether it meets the mesh, and whether it hits a zone."""

    grid: Grid
    mesh: Flags
    zones: Flags

    @cached_property
    def areas(self) -> Areas:
        both, mesh, zones = map(np.count_nonzero, (self.mesh & self.zones, self.mesh, self.zones))
        return Areas.of(*(floats([both, mesh - both, zones - both]) * self.grid.step**2).tolist())


@dataclass(frozen=True, eq=False)
class Match:
    """From one direction."""

    body: Silhouettes
    head: Silhouettes | None
    """What the head's bones hold against the zones of the type head, with nothing in front of either."""

    @property
    def score(self) -> Score:
        return Score(self.body.areas, self.head.areas if self.head else None)


def has_mesh(character: Character) -> bool:
    """With a part that is shown."""
    return bool(character.mesh and any(character.mesh.shown))


def shown_mesh(character: Character) -> BoundSkin:
    """Raises when there is nothing to compare the zones with."""
    mesh = character.mesh
    if mesh is None:
        raise InputError("these files hold no mesh to compare the zones with; name the character's model too")
    if not len(mesh.faces):
        raise InputError("every part of the mesh is hidden, so there is nothing to compare the zones with")
    return mesh


def level_directions(rig: Rig) -> Floats:
    """(n, 3), from the front on. Half a turn is enough, as a silhouette is the same from behind."""
    angles = np.arange(LEVEL_DIRECTIONS)[:, None] * math.pi / LEVEL_DIRECTIONS
    return floats((-np.cos(angles) * rig.forward - np.sin(angles) * rig.rightward).round(15) + 0.0)


@dataclass(frozen=True, eq=False)
class Pairing:
    """Triangles, and the zones that should cover them."""

    vertices: Floats
    faces: Indices
    aim: Targets
    counted: Flags
    """For each zone of `aim`: whether it is one of those."""

    @property
    def solids(self) -> Solids:
        return self.aim.solids.take(np.flatnonzero(self.counted))

    def seen(self, axes: Floats, size: int) -> Silhouettes:
        return self.on(Grid.round(axes, self.solids, size, self.vertices))

    def on(self, grid: Grid) -> Silhouettes:
        to_pixels = np.column_stack([grid.axes, -grid.axes @ grid.centre]) / grid.step
        to_pixels[:2, 3] += grid.size / 2
        mesh = rasterise(transformed(to_pixels, self.vertices), self.faces, grid.size, grid.size).covered
        zones = np.zeros(mesh.shape, bool)
        for band in grid.bands(self.aim.solids):
            hits = self.aim.rule.admitted(band.crossings())
            met = np.zeros(hits.count, bool)
            met[hits.rays[self.counted[hits.rows]]] = True
            zones[band.place] = met.reshape(band.shape)
        return Silhouettes(grid, mesh, zones)


def pairings(body: Body, options: TraceOptions) -> tuple[Pairing, Pairing | None]:
    """The whole body's, and the head's if there is one."""
    mesh, aim = shown_mesh(body.character), targets(body, options)
    held, faces = _head_mesh(mesh, body.character.rig.skeleton)
    heads = np.array([zone.type == "head" for zone in aim.zones], bool)
    return (
        Pairing(body.vertices, mesh.faces, aim, np.ones(len(heads), bool)),
        Pairing(body.vertices[held], faces, aim, heads) if len(faces) else None,
    )


def match(
    body: Body,
    direction: ArrayLike,
    options: TraceOptions,
    size: int = DEFAULT_SIZE,
    up: ArrayLike | None = None,
) -> Match:
    """The body's map has `size` rays a side, and the head's half as many."""
    axes, (whole, head) = view_axes(body.character.rig, direction, up), pairings(body, options)
    return Match(whole.seen(axes, size), head.seen(axes, (size + 1) // 2) if head else None)


def mean_match(
    body: Body, options: TraceOptions, directions: Floats | None = None, size: int = DEFAULT_SIZE
) -> Score:
    """Over (n, 3) directions, or else the level ones."""
    headings = level_directions(body.character.rig) if directions is None else directions
    return Score.mean([match(body, heading, options, size).score for heading in headings])


@lru_cache(maxsize=4)
def _head_mesh(mesh: BoundSkin, skeleton: Skeleton) -> tuple[Indices, Indices]:
    """The triangles of which the head holds two corners or three: their vertices, and faces into those."""
    of_head = np.array([*(kind == "head" for kind in bone_types(skeleton)), False])[mesh.vertex_bones]
    vertices, faces = np.unique(mesh.faces[of_head[mesh.faces].sum(axis=1) >= 2], return_inverse=True)
    return vertices, faces.reshape(-1, 3)
