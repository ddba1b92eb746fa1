"""A posed mesh as one direction sees it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rayscope.geometry.raster import Raster, rasterise
from rayscope.geometry.transforms import Floats, Indices, floats
from rayscope.hits.crossings import Flags
from rayscope.hits.grid import Grid

_MOST_PIXELS = 128
_BORDER = 3
_PAIRS_AT_ONCE = 1 << 20


@dataclass(frozen=True, eq=False)
class Silhouette:
    grid: Grid
    raster: Raster
    """Its depths are measured from the grid's square."""
    corners: Floats
    """(vertices, 3), as `_projected` gives them."""

    @classmethod
    def on(cls, grid: Grid, vertices: Floats, faces: Indices) -> Self:
        corners = _projected(grid, vertices)
        return cls(grid, rasterise(corners, faces, grid.size, grid.size), corners)

    @classmethod
    def whole(cls, axes: Floats, vertices: Floats, faces: Indices, step: float) -> Self:
        """On a grid that holds all of the mesh, with pixels of about `step`."""
        along = axes @ vertices.T
        low, high = along.min(axis=1), along.max(axis=1)
        side = max(float((high - low)[:2].max()), step)
        size = min(round(side / step), _MOST_PIXELS)
        grid = Grid(axes, (low + high) / 2 @ axes, side / size * (size + _BORDER), size + _BORDER)
        return cls.on(grid, vertices, faces)

    @property
    def direction(self) -> Floats:
        return floats(self.grid.axes[2])

    def clearance(self, points: Floats) -> Floats:
        """(m, 3) points → (m,): how far from the mesh the line of sight through each one passes."""
        # What is thinner than a pixel may cover none, so each vertex counts for its own.
        touched = self.raster.covered.copy()
        touched[self._pixels(self.corners)] = True
        places, pixels = _projected(self.grid, points)[:, :2], np.zeros(len(points))
        beside = ~touched[self._pixels(places)]
        outline = floats(np.argwhere(touched & spread(~touched, 1))[:, ::-1] + 0.5)
        pixels[beside] = nearest(places[beside], outline)
        return floats(pixels * self.grid.step)

    def _pixels(self, places: Floats) -> tuple[Indices, Indices]:
        """The rows and columns. What lies off the grid is put on its edge, which is empty."""
        columns, rows = places[:, :2].clip(0, self.grid.size - 1).astype(np.intp).T
        return rows, columns


def pixel_points(grid: Grid, pixels: Flags) -> Floats:
    """(k, 3): the centres of the chosen pixels, on the grid's square, row by row."""
    return floats(
        grid.centre + (np.argwhere(pixels)[:, ::-1] + 0.5 - grid.size / 2) * grid.step @ grid.axes[:2]
    )


def spread(pixels: Flags, steps: int) -> Flags:
    """With all that is within so many steps up, down or sideways."""
    for _ in range(steps):
        wide = np.pad(pixels, 1)
        pixels = pixels | wide[2:, 1:-1] | wide[:-2, 1:-1] | wide[1:-1, 2:] | wide[1:-1, :-2]
    return pixels


def nearest(places: Floats, others: Floats) -> Floats:
    """(m, 2) and (n, 2) → (m,): the distance to the nearest of the others, or infinity."""
    batches = np.array_split(places, 1 + len(places) * len(others) // _PAIRS_AT_ONCE)
    squares = (((each[:, :1] - others[:, 0]) ** 2 + (each[:, 1:] - others[:, 1]) ** 2) for each in batches)
    return floats(np.sqrt(np.concatenate([each.min(axis=1, initial=np.inf) for each in squares])))


def _projected(grid: Grid, points: Floats) -> Floats:
    """(m, 3): the column and row in pixels, and the depth."""
    along = grid.axes @ (points - grid.centre).T
    along[:2] = along[:2] / grid.step + grid.size / 2
    return floats(along.T)
