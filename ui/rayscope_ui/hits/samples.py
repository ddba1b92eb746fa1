"""The rectangle of the view that a body covers, as a grid of samples finer than its pixels."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QImage, QPainter

from rayscope.geometry.raster import rasterise
from rayscope.geometry.solid_raster import rasterise_solids
from rayscope.geometry.solids import Solids
from rayscope.geometry.transforms import Floats, Indices, floats, transformed
from rayscope.hits.grid import Grid
from rayscope_ui.hits.canvas import Canvas

Depths = NDArray[np.float32]
"""(height, width), in samples away from the viewer. Infinite where there is nothing."""

_MARGIN = 4
"""Pixels round the body, or beyond the view. Outlines and shading look at their neighbours."""
_BAND_SAMPLES = 24_000
_PER_TRIANGLE = 8
"""A triangle takes about as long as this many samples, for each sample along a pixel."""


class _Quality(NamedTuple):
    choices: tuple[float, ...]
    """Samples along a pixel of the screen, the best first."""
    budget: int
    """Samples' worth of work, within which one of those is chosen."""
    most: int
    """Failing that there is a sample for each pixel, or fewer where they would be more than this."""


_FINE = _Quality((3, 2, 1.5), 2_500_000, 3_000_000)
_DRAFT = _Quality((2, 1.5), 200_000, 500_000)


@dataclass(frozen=True, eq=False)
class Samples:
    canvas: Canvas
    corner: Floats
    """In the view's pixels."""
    density: float
    """Samples along one of those."""
    width: int
    height: int

    @classmethod
    def round(cls, canvas: Canvas, vertices: Floats, faces: Indices, solids: Solids) -> Self:
        """It holds what is in view of the mesh and the solids, on whole pixels of the screen."""
        camera, ratio = canvas.camera, canvas.painter.device().devicePixelRatioF()
        pixels = camera.project(camera.outermost(vertices, solids)).clip(0, camera.pixels)
        # On even pixels, so that at 1.5 samples to a pixel the samples keep their places from frame to frame.
        low = 2 * np.floor((pixels.min(axis=0) - _MARGIN) * ratio / 2)
        size = 2 * np.ceil((pixels.max(axis=0) + _MARGIN) * ratio / 2) - low
        area, (choices, budget, most) = float(size.prod()), _DRAFT if canvas.draft else _FINE
        affordable = (each for each in choices if each * (each * area + _PER_TRIANGLE * len(faces)) <= budget)
        along = next(affordable, min(math.sqrt(most / area), 1))
        return cls(canvas, low / ratio, along * ratio, *np.ceil(size * along).astype(int).tolist())

    @property
    def scale(self) -> float:
        """Samples to a world unit."""
        return self.canvas.camera.scale * self.density

    @cached_property
    def _axes(self) -> Floats:
        """Rows: right, down and away."""
        return floats(self.canvas.camera.axes * [[1], [-1], [1]])

    @cached_property
    def _from_world(self) -> Floats:
        start = self.canvas.camera.unproject(self.corner)
        return floats(np.column_stack([self._axes, -self._axes @ start]) * self.scale)

    @property
    def grid(self) -> Grid:
        """A square of rays whose top left part goes through the samples."""
        size = max(self.width, self.height)
        centre = self.canvas.camera.unproject(self.corner + size / 2 / self.density)
        return Grid(self._axes, centre, size / self.scale, size)

    def place(self, points: Floats) -> Floats:
        """(n, 3) in the world → their column, row and depth."""
        return transformed(self._from_world, points)

    def mesh_depths(self, vertices: Floats, faces: Indices) -> Depths:
        return rasterise(self.place(vertices), faces, self.width, self.height).depth.astype(np.float32)

    def nearest_solids(self, solids: Solids) -> tuple[NDArray[np.int16], Depths]:
        placed = Solids(
            solids.shapes, self.place(solids.centres), self._axes @ solids.axes, solids.sizes * self.scale
        )
        return rasterise_solids(placed, self.width, self.height)

    def draw(self, colours_of: Callable[[slice], NDArray[np.uint32]]) -> None:
        """`colours_of` gives premultiplied ARGB for a band of rows. Bands keep its arrays in the cache."""
        colours = np.empty((self.height, self.width), np.uint32)
        overlap = math.ceil(self.density)
        rows = max(_BAND_SAMPLES // self.width, 16 * overlap)
        for top in range(0, self.height, rows):
            start = max(top - overlap, 0)
            colours[top : top + rows] = colours_of(slice(start, top + rows + overlap))[top - start :][:rows]
        painter = self.canvas.painter
        image = QImage(colours.data, self.width, self.height, QImage.Format.Format_ARGB32_Premultiplied)
        area = QRectF(QPointF(*self.corner.tolist()), QSizeF(image.size()) / self.density)
        pixels = (area.size() * painter.device().devicePixelRatioF()).toSize()
        if pixels.width() < self.width:
            # The painter would mix only four samples into a pixel, where this takes the mean of all.
            image = image.scaled(pixels, mode=Qt.TransformationMode.SmoothTransformation)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(area, image)
