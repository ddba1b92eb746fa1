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

# Half a step off the axes, so that an edge along the screen gets both its corners.
_ANGLES = (np.arange(48) + 0.5) * math.tau / 48
_CIRCLE = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], axis=1)
_HALF_TURN = np.linspace(-math.pi / 2, math.pi / 2, 17)
_HALF_CIRCLE = np.stack([np.cos(_HALF_TURN), np.sin(_HALF_TURN)], axis=1)
_CORNERS = np.array([[1, 1], [1, -1], [-1, -1], [-1, 1]])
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
    # Each solid's half axes on the screen, (n, 3, 2), and how they face the viewer and the light.
    turned = solids.axes.swapaxes(1, 2)
    halves = camera.on_screen(turned * solids.sizes[..., None])
    away, lit = turned @ camera.sight, turned @ (_LIGHT @ camera.axes)
    for row in np.argsort(-solids.centres @ camera.sight, kind="stable").tolist():
        shape, style, centre = solids.shapes[row], styles[row], centres[row]
        if shape == "box":
            for axis in range(3):
                near = -1 if away[row, axis] > 0 else 1
                face = centre + near * halves[row, axis] + _CORNERS @ np.delete(halves[row], axis, axis=0)
                _draw(painter, face, style, style.fill and _shade(style.fill, near * lit[row, axis] - 0.2))
            continue
        radius = solids.sizes[row, 1] * camera.scale
        _draw(
            painter,
            outlines[row],
            style,
            style.fill and _round_brush(shape, style.fill, centre, halves[row, 0], radius),
        )
        near = -1 if away[row, 0] > 0 else 1
        if shape == "cylinder":
            cap = centre + near * halves[row, 0] + _CIRCLE @ halves[row, 1:]
            _draw(painter, cap, style, style.fill and _shade(style.fill, 0.45 + 0.4 * near * lit[row, 0]))
        elif shape == "capsule" or style.fill is None:
            # The visible half of each seam between the tube and a cap. A sphere's two are its equator.
            y, z = -away[row, 1:] / (math.hypot(*away[row, 1:]) or 1.0)
            seam = _HALF_CIRCLE @ np.array([[y, z], [-z, y]]) @ halves[row, 1:]
            painter.setPen(
                QPen(blend(style.outline.color(), style.outline.color(), 0, 0.4), 1, style.outline.style())
            )
            for end in (1, -1) if shape == "capsule" else (0,):
                painter.drawPolyline(polygon(centre + end * halves[row, 0] + seam))


def _round_brush(shape: str, fill: QColor, centre: Floats, half_axis: Floats, radius: float) -> QBrush:
    middle, length = QPointF(*centre.tolist()), math.hypot(*half_axis)
    if shape == "sphere" or length < 1:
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
