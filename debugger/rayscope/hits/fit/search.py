"""One solid, moved until the rays that it meets are worth the most."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rayscope.geometry.shapes import Shape
from rayscope.geometry.transforms import Floats, floats, quaternion_matrix, vec3
from rayscope.hits.crossings import Flags

ROUGH = (0.3, 0.25, 0.2, 0.15)
FINE = (0.2, 0.15, 0.12, 0.09, 0.06)
"""The steps of a search, as shares of the solid's size."""
_ROUGH_RAYS = 1000
"""The rays that judge a step of a third of the size. A step half as long is judged by twice as many."""
_OUTLIERS = 4
"""The percentage of a surface that a first guess leaves out on each side."""

Singles = NDArray[np.float32]


def singles(values: ArrayLike) -> Singles:
    return np.asarray(values, np.float32)


class Block(NamedTuple):
    """The room that a solid takes, whatever its shape."""

    centre: Floats
    axes: Floats
    half_extents: Floats

    def filled(self, shape: Shape) -> "Solid":
        return Solid(shape, self.centre, self.axes, floats(shape.size_within(vec3(self.half_extents))))

    def fillings(self, shape: Shape, turns: bool) -> list["Solid"]:
        """A shape with an axis can lie along any of the three."""
        rolls = range(3 if turns and "height" in shape.dimensions else 1)
        rolled = (Block(self.centre, *(np.roll(each, roll, -1) for each in self[1:])) for roll in rolls)
        return [block.filled(shape) for block in rolled]


@dataclass(frozen=True, eq=False)
class Solid:
    """In its bone's space."""

    shape: Shape
    centre: Floats
    axes: Floats
    size: Floats

    @property
    def half_extents(self) -> Floats:
        return floats(self.shape.half_extents(vec3(self.size)))

    @property
    def block(self) -> Block:
        return Block(self.centre, self.axes, self.half_extents)


class Rays(NamedTuple):
    """n lines in a bone's space, in single precision, which is twice as quick."""

    origins: Singles
    """(3, n)"""
    directions: Singles
    """(3, n)"""
    values: Singles
    """(n,) what it is worth to meet each."""

    def only(self, kept: NDArray[np.intp]) -> "Rays":
        return Rays(*(each.take(kept, axis=-1) for each in self))

    def seen_from(self, centre: Floats, axes: Floats) -> "Rays":
        turn = singles(axes.T)
        return Rays(turn @ (self.origins - singles(centre)[:, None]), turn @ self.directions, self.values)

    def meet(self, solid: Solid) -> Flags:
        return _meet(solid.shape, *self.seen_from(solid.centre, solid.axes)[:2], singles(solid.size))

    def worth(self, solid: Solid) -> float:
        return float(self.values[self.meet(solid)].sum())


def _meet(shape: Shape, origins: Any, directions: Any, size: Any) -> Flags:
    near, far = shape.span(origins, directions, size)
    return np.less_equal(near, far)


def blocks_round(points: Floats, turns: bool, thinnest: float) -> list[Block]:
    """First guesses round (n, 3) points: along the bone's axes, and along the points' own."""
    own = np.linalg.eigh(np.cov(points.T, bias=True))[1]
    blocks = []
    for axes in (np.eye(3), own * np.linalg.det(own))[: 1 + turns]:
        low, high = np.percentile(points @ axes, (_OUTLIERS, 100 - _OUTLIERS), axis=0)
        blocks.append(Block(axes @ (low + high) / 2, axes, np.maximum((high - low) / 2, thinnest)))
    return blocks


@cache
def _moves(shape: Shape, turns: bool) -> Floats:
    """(moves, 3, 3): a shift, a growth and a turn, each along the solid's own axes. They barely interact."""
    _, y, z = axes = np.eye(3)
    still = np.zeros(3)
    if not shape.is_round:
        faces, spins = axes, axes
    else:
        faces = axes[: "height" in shape.dimensions]
        spins = axes[1 : 1 + 2 * len(faces)]
    moves = [(side * axis / 2, axis / 2, still) for axis in faces for side in (1, -1)]
    if shape.is_round:
        moves += [(axis / 2, still, still) for axis in axes[len(faces) :]] + [(still, (y + z) / 2, still)]
    return floats(moves + [(still, still, axis) for axis in spins if turns])


def searched(solid: Solid, rays: Rays, steps: Sequence[float], turns: bool, thinnest: float) -> Solid:
    """Each round tries every move both ways, and makes them all, each to the top of its parabola."""
    shape, moves = solid.shape, _moves(solid.shape, turns)
    # A capsule is a ball at a length of 0, where any other shape would vanish.
    least = floats(shape.size_within((thinnest, thinnest, thinnest)))
    for share in steps:
        half = solid.half_extents
        lengths = share * np.sqrt(half * np.sort(half)[1])
        # A turn moves the far end about as far as a step moves the side.
        across = np.sort(half[[[1, 2, 0], [2, 0, 1]]], axis=0)
        angles = np.minimum(np.maximum(share * across[0], lengths.min()) / across[1], share)
        tried = moves * [lengths, lengths, angles]
        local = rays.seen_from(solid.centre, solid.axes)
        # Only rays near its outline tell one move from another.
        bounds = singles([shape.size_within(vec3(np.maximum(half + way * lengths, 0))) for way in (1, -1)])
        outer, inner = _meet(shape, local.origins, local.directions, bounds.T[..., None])
        near = np.flatnonzero(outer & ~inner)
        count = int(_ROUGH_RAYS / 3 / share)
        local = local.only(near if len(near) <= count else near[np.arange(count) * len(near) // count])
        both_ways = np.concatenate([tried, -tried, np.zeros((1, 3, 3))])
        worths = _worths(shape, solid.size, both_ways, local)
        ahead, back = worths[:-1].reshape(2, -1) - worths[-1]
        bend = np.maximum(-2 * (ahead + back), np.abs(ahead - back))
        shift, growth, turn = np.tensordot((ahead - back) / np.where(bend > 0, bend, 1), tried, 1)
        size = np.maximum(solid.size + growth, least)
        solid = Solid(shape, solid.centre + solid.axes @ shift, solid.axes @ _turns(turn), size)
    return solid


def _turns(vectors: Floats) -> Floats:
    """(..., 3) small turns about each axis, in radians → (..., 3, 3)."""
    return quaternion_matrix(np.concatenate([vectors / 2, np.ones_like(vectors[..., :1])], axis=-1))


def _worths(shape: Shape, size: Floats, moves: Floats, rays: Rays) -> Floats:
    """(moves,) for rays in the space of the solid before it moves."""
    shifts, growths, turns = moves.swapaxes(0, 1)
    turned_in = singles(_turns(-turns))
    origins = turned_in @ rays.origins - singles(shifts)[..., None]
    sizes = singles(np.maximum(size + growths, 0)).T[..., None]
    met = _meet(shape, origins.swapaxes(0, 1), (turned_in @ rays.directions).swapaxes(0, 1), sizes)
    return floats(np.einsum("mn,n->m", met, rays.values))
