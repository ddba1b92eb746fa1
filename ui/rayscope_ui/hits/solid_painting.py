"""Solids as shaded silhouettes: each is its extreme points along the directions of the screen."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QBrush, QColor, QGradient, QLinearGradient, QPainter, QPen, QRadialGradient

from rayscope.geometry.solids import Solids
from rayscope.geometry.transforms import Floats
from rayscope_ui.hits.canvas import Canvas, polygon
from rayscope_ui.hits.colours import blend
from rayscope_ui.theme import colour

# Half a step off the axes, so that an edge along the screen gets both its corners.
_ANGLES = (np.arange(48) + 0.5) * math.tau / 48
_CIRCLE = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], axis=1)
_LIGHT = np.array([-0.45, 0.6, -0.66])
"""Toward the light, in the camera's axes: from above the viewer's left shoulder."""


@dataclass(frozen=True)
class Style:
    outline: QPen
    fill: QColor | None = None
    """None draws a wire outline."""


def _shade(fill: QColor, light: float) -> QColor:
    """`light` runs from −1, in shadow, to 1."""
    return blend(fill, "#ffffff" if light > 0 else "#101828", abs(light) * 0.4, fill.alphaF())


def _shaded(gradient: QGradient, fill: QColor, stops: Sequence[tuple[float, float]]) -> QBrush:
    for place, light in stops:
        gradient.setColorAt(place, _shade(fill, light))
    return QBrush(gradient)


def paint_solids(canvas: Canvas, solids: Solids, styles: Sequence[Style]) -> None:
    """Far ones first."""
    camera, painter = canvas.camera, canvas.painter
    outlines = camera.project(solids.farthest(_CIRCLE @ camera.axes[:2]))
    centres = camera.project(solids.centres)
    sights, lights = camera.sight @ solids.axes, _LIGHT @ camera.axes @ solids.axes
    to_pixels = camera.on_screen(solids.axes.swapaxes(1, 2))
    for row in np.argsort(-solids.centres @ camera.sight, kind="stable").tolist():
        shape, size, style, centre = solids.shapes[row], solids.sizes[row], styles[row], centres[row]
        if shape.is_round:
            half_axis, radius = to_pixels[row, 0] * size[0], size[1] * camera.scale
            _draw(
                painter,
                outlines[row],
                style,
                style.fill and _round_brush(style.fill, centre, half_axis, radius),
            )
        faces, seams = shape.outline(size, sights[row])
        for corners, normal in faces:
            light = normal @ lights[row]
            light = 0.45 + 0.4 * light if shape.is_round else light - 0.2
            _draw(painter, centre + corners @ to_pixels[row], style, style.fill and _shade(style.fill, light))
        painter.setPen(QPen(colour(style.outline.color(), 0.4), 1, style.outline.style()))
        for seam in seams:
            painter.drawPolyline(polygon(centre + seam @ to_pixels[row]))


def _round_brush(fill: QColor, centre: Floats, half_axis: Floats, radius: float) -> QBrush:
    middle, length = QPointF(*centre.tolist()), math.hypot(*half_axis)
    if length < 1:
        glow = QRadialGradient(middle, radius, middle - QPointF(radius, radius) * 0.35)
        return _shaded(glow, fill, ((0, 0.8), (0.7, 0), (1, -0.55)))
    across = QPointF(-half_axis[1], half_axis[0]) * (radius / length)
    if across.x() + across.y() < 0:
        across *= -1
    return _shaded(
        QLinearGradient(middle - across, middle + across),
        fill,
        ((0, -0.15), (0.3, 0.65), (0.62, 0), (1, -0.7)),
    )


def _draw(painter: QPainter, pixels: Floats, style: Style, brush: QBrush | QColor | None) -> None:
    shape = polygon(pixels)
    if brush is not None:
        # The outline hides the steps of a fill without antialiasing, which is several times quicker.
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(brush)
        painter.drawConvexPolygon(shape)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(style.outline)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawPolygon(shape)
