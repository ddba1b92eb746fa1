"""Solids as outlines: each is its extreme points along the directions of the screen."""

import math

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPen

from rayscope.geometry.solids import Solids
from rayscope_ui.hits.canvas import Canvas, polygon
from rayscope_ui.theme import colour

# Half a step off the axes, so that an edge along the screen gets both its corners.
_ANGLES = (np.arange(48) + 0.5) * math.tau / 48
_CIRCLE = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], axis=1)


def paint_wire(canvas: Canvas, solids: Solids, *strokes: QPen, fill: QColor | None = None) -> None:
    """Over whatever is there, with no regard to depth. Each stroke is drawn over the one before."""
    if not len(solids):
        return
    camera, painter = canvas.camera, canvas.painter
    silhouettes = camera.project(solids.farthest(_CIRCLE @ camera.axes[:2]))
    centres, sights = camera.project(solids.centres), camera.sight @ solids.axes
    to_pixels = camera.on_screen(solids.axes.swapaxes(1, 2))
    ink, style = strokes[-1].color(), strokes[-1].style()
    faint = QPen(colour(ink, 0.4 * ink.alphaF()), 1, style)
    painter.setBrush(fill or Qt.BrushStyle.NoBrush)
    for row, shape in enumerate(solids.shapes):
        faces, seams = (
            [polygon(centres[row] + line @ to_pixels[row]) for line in lines]
            for lines in shape.outline(solids.sizes[row], sights[row])
        )
        for stroke in strokes:
            painter.setPen(stroke)
            for outline in (polygon(silhouettes[row]), *faces) if shape.is_round else faces:
                painter.drawPolygon(outline)
        painter.setPen(faint)
        for seam in seams:
            painter.drawPolyline(seam)
