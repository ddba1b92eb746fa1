"""Closed surfaces drawn through a row of rings, with weights that blend along the row."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ranger.bones import BONES
from rayscope.geometry.transforms import Floats, Indices, floats, transformed

Ring = tuple[float, ...]
"""How far along Y, the half width in X, the half depth in Z, and perhaps how far it is moved along Z."""
Handover = tuple[str, float, float]
"""A bone that takes the surface over from those before it, between two places along Y."""


@dataclass(frozen=True)
class Density:
    cuts: int = 1
    """Strips between two rings."""
    sides: float = 1.0
    """Times each ring's own number of corners."""


@dataclass(frozen=True, eq=False)
class Piece:
    vertices: Floats
    faces: Indices
    weights: Floats
    """(vertices, bones)"""
    colour: str

    def mirrored(self) -> "Piece":
        """A left piece as the right one."""
        names = list(BONES)
        twins = [
            name.replace("Left", "Right") if "Left" in name else name.replace("Right", "Left")
            for name in names
        ]
        weights = self.weights[:, [names.index(twin) for twin in twins]]
        return replace(self, vertices=self.vertices * (-1, 1, 1), faces=self.faces[:, ::-1], weights=weights)


@dataclass(frozen=True)
class Lofter:
    density: Density

    def loft(
        self,
        place: Floats,
        rings: Sequence[Ring],
        colour: str,
        bone: str,
        *handovers: Handover,
        sides: int = 12,
        power: float = 2,
    ) -> Piece:
        """`place` is its (4, 4) frame. Rings are ellipses at a `power` of 2, and squarer above."""
        table = floats([(*ring, 0)[:4] for ring in rings])
        steps = np.linspace(0, len(table) - 1, (len(table) - 1) * self.density.cuts + 1)
        y, width, depth, shift = (np.interp(steps, range(len(table)), each)[:, None] for each in table.T)
        sides = 2 * round(sides * self.density.sides / 2)
        angles = (np.arange(sides) + 0.5) * 2 * np.pi / sides
        x, z = (np.sign(each) * np.abs(each) ** (2 / power) for each in (np.sin(angles), np.cos(angles)))
        x, z = x / x.max(), z / z.max()
        points = np.stack(np.broadcast_arrays(x * width, y, z * depth + shift), axis=-1).reshape(-1, 3)

        weights = np.zeros((len(points), len(BONES)))
        weights[:, list(BONES).index(bone)] = 1
        for name, start, end in handovers:
            share = np.clip((points[:, 1] - start) / (end - start), 0, 1)
            share = share * share * (3 - 2 * share)
            weights *= 1 - share[:, None]
            weights[:, list(BONES).index(name)] += share
        return Piece(transformed(place, points), _tube(len(steps), sides), weights, colour)

    def block(
        self, place: Floats, size: Sequence[float], colour: str, bone: str, *handovers: Handover
    ) -> Piece:
        """A box with cut corners, round the origin of its frame."""
        x, y, z = floats(size) / 2
        cut = 0.3 * min(x, y, z)
        rings = [(-y, x - cut, z - cut), (cut - y, x, z), (y - cut, x, z), (y, x - cut, z - cut)]
        return self.loft(place, rings, colour, bone, *handovers, sides=8, power=8)


def _tube(rings: int, sides: int) -> Indices:
    """The triangles of a tube with a lid at each end, anticlockwise from outside."""
    grid = np.arange(rings * sides).reshape(rings, sides)
    a, b, c, d = grid[:-1], np.roll(grid, -1, 1)[:-1], np.roll(grid, -1, 1)[1:], grid[1:]
    # The two halves are cut along opposite diagonals, so that left and right are mirror images.
    first_half = (np.arange(sides) < sides // 2)[:, None]
    walls = [
        np.where(first_half, np.stack(one, axis=-1), np.stack(other, axis=-1)).reshape(-1, 3)
        for one, other in (((a, b, c), (a, b, d)), ((a, c, d), (b, c, d)))
    ]
    fan = np.array([(0, corner, corner + 1) for corner in range(1, sides - 1)])
    return np.concatenate([*walls, grid[0][fan[:, ::-1]], grid[-1][fan]])
