"""Drawing in field coordinates with strokes and text sized in pixels.

A point is (along, across): from paddle to paddle, and from wall to wall. These are x and y,
except for a log whose walls lie on x.
"""

import math
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from rayscope.pong.recording import Floats
from rayscope.values import Vec2
from rayscope_ui.theme import SMALL_FONT_SIZE, colour, font, theme

Colour = str | QColor
Box = tuple[Vec2, Vec2]
"""The range along, and the range across."""

_MOST_WIDE_SEGMENTS = 48
"""More are drawn one pixel wide, which Qt does many times faster."""
_OVERHANG = 20.0


@dataclass(frozen=True)
class Camera:
    origin: Vec2
    """The point in the widget's top left corner."""
    scale: Vec2
    """Pixels for each unit along and across: negative where the axis points up."""
    swapped: bool
    area: QRectF
    """The pixels that show the picture."""

    def turned(self, first: float, second: float) -> Vec2:
        """Along and across as horizontal and vertical, or the other way."""
        return (second, first) if self.swapped else (first, second)

    def pixel(self, point: Vec2) -> QPointF:
        (along, across), scale = self.origin, self.scale
        return QPointF(*self.turned((point[0] - along) * scale[0], (point[1] - across) * scale[1]))

    def point(self, pixel: QPointF) -> Vec2:
        along, across = self.turned(pixel.x(), pixel.y())
        return self.origin[0] + along / self.scale[0], self.origin[1] + across / self.scale[1]

    def heading(self, direction: Vec2) -> QPointF:
        """One pixel's step on the screen in this direction."""
        step = QPointF(*self.turned(direction[0] * self.scale[0], direction[1] * self.scale[1]))
        return step / math.hypot(step.x(), step.y())

    @property
    def visible(self) -> Box:
        (a0, c0), (a1, c1) = self.point(self.area.topLeft()), self.point(self.area.bottomRight())
        return (min(a0, a1), max(a0, a1)), (min(c0, c1), max(c0, c1))


class Canvas:
    def __init__(self, painter: QPainter, camera: Camera) -> None:
        self.painter, self.camera, self.look = painter, camera, theme()
        self._bounds = camera.area.adjusted(-_OVERHANG, -_OVERHANG, _OVERHANG, _OVERHANG)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(font(SMALL_FONT_SIZE))

    def stroke(self, ink: Colour, width: float = 1.0, *, dashed: bool = False) -> None:
        pen = QPen(QColor(ink), width, c=Qt.PenCapStyle.FlatCap)
        if dashed:
            pen.setDashPattern([4, 3])
        self.painter.setPen(pen)

    def _cropped(self, point: Vec2) -> QPointF:
        """On a pixel's centre, so that a thin line is sharp, and never far out of sight."""
        pixel, bounds = self.camera.pixel(point), self._bounds
        x, y = min(max(pixel.x(), bounds.left()), bounds.right()), pixel.y()
        return QPointF(math.floor(x) + 0.5, math.floor(min(max(y, bounds.top()), bounds.bottom())) + 0.5)

    def fill(self, box: Box, ink: Colour, grown: float = 0.0) -> None:
        first, second = zip(*box, strict=True)
        rectangle = QRectF(self._cropped(first), self._cropped(second)).normalized()
        self.painter.fillRect(rectangle.adjusted(-grown, -grown, grown, grown).toRect(), QColor(ink))

    def rule(self, start: Vec2, end: Vec2, ink: Colour, width: float = 1.0, *, dashed: bool = False) -> None:
        """A horizontal or vertical line."""
        self.stroke(ink, width, dashed=dashed)
        self.painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        self.painter.drawLine(self._cropped(start), self._cropped(end))
        self.painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    def _pixels(self, along: Floats, across: Floats) -> Floats:
        """(n, 2)"""
        pixels = (np.column_stack([along, across]) - self.camera.origin) * self.camera.scale
        return pixels[:, ::-1] if self.camera.swapped else pixels

    def path(self, along: Floats, across: Floats, ink: Colour, width: float = 2.0) -> None:
        pixels = self._pixels(along, across)
        segments = _clipped(pixels[:-1], pixels[1:], self._bounds)
        self.stroke(ink, width if len(segments) <= _MOST_WIDE_SEGMENTS else 1.0)
        # A wide polyline is hundreds of times slower than its segments.
        self.painter.drawLines([QLineF(*segment) for segment in segments.tolist()])

    def dots(self, along: Floats, across: Floats, ink: Colour, radius: float) -> None:
        """One for each point in sight, or for each few pixels where they crowd."""
        pixels, bounds = self._pixels(along, across), self._bounds
        inside = (pixels >= (bounds.left(), bounds.top())) & (pixels <= (bounds.right(), bounds.bottom()))
        pixels = pixels[inside.all(axis=1)]
        _, apart = np.unique(np.floor(pixels / radius) @ (1, 1e5), return_index=True)
        self.painter.setPen(Qt.PenStyle.NoPen)
        self.painter.setBrush(QColor(ink))
        for x, y in pixels[apart].tolist():
            self.painter.drawEllipse(QPointF(x, y), radius, radius)

    def disc(
        self, pixel: QPointF, radius: float, ink: Colour | None, rim: Colour, width: float = 1.5
    ) -> None:
        if self._bounds.adjusted(-radius, -radius, radius, radius).contains(pixel):
            self.stroke(rim, width)
            self.painter.setBrush(Qt.BrushStyle.NoBrush if ink is None else QColor(ink))
            self.painter.drawEllipse(pixel, radius, radius)

    def label(
        self, point: Vec2, text: str, towards: Vec2, ink: Colour = "", *, gap: float = 6, backed: bool = False
    ) -> None:
        """Text beside a point, on the side that the signs of `towards` give. It stays whole and in sight."""
        camera = self.camera
        sides = camera.turned(
            *(float(np.sign(to * scale)) for to, scale in zip(towards, camera.scale, strict=True))
        )
        box = QRectF(0, 0, self.painter.fontMetrics().horizontalAdvance(text) + 8 * backed + 2, 16)
        reach = QPointF(sides[0] * (box.width() / 2 + gap), sides[1] * (box.height() / 2 + gap / 2))
        box.moveCenter(self._cropped(point) + reach)
        area = camera.area
        box.moveLeft(round(max(min(box.left(), area.right() - box.width() - 2), area.left() + 2)))
        box.moveTop(round(max(min(box.top(), area.bottom() - box.height() - 1), area.top())))
        if backed:
            self.painter.setPen(Qt.PenStyle.NoPen)
            self.painter.setBrush(colour(self.look.canvas, 0.88))
            self.painter.drawRoundedRect(box, 4, 4)
        self.painter.setPen(QColor(ink or self.look.muted))
        self.painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)

    def shows(self, point: Vec2) -> bool:
        return self.camera.area.contains(self.camera.pixel(point))


def _clipped(start: Floats, end: Floats, bounds: QRectF) -> Floats:
    """(k, 4) the parts of (n, 2) segments that lie within `bounds`."""
    step = end - start
    safe = np.where(np.abs(step) < 1e-9, 1e-9, step)
    near, far = (
        ((bounds.left(), bounds.top()) - start) / safe,
        ((bounds.right(), bounds.bottom()) - start) / safe,
    )
    enter = np.maximum(np.minimum(near, far).max(axis=1, initial=0), 0)[:, None]
    leave = np.maximum(near, far).min(axis=1, initial=1)[:, None]
    parts: Floats = np.hstack([start + step * enter, start + step * leave])[(enter < leave)[:, 0]]
    return parts
