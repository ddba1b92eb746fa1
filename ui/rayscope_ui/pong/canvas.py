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
from rayscope_ui.pong.labels import HEIGHT, Sheet, Wish, clipped
from rayscope_ui.theme import SMALL_FONT_SIZE, colour, font, theme

Colour = str | QColor
Box = tuple[Vec2, Vec2]
"""The range along, and the range across."""

_MOST_WIDE_SEGMENTS = 48
"""More are drawn one pixel wide, which Qt does many times faster."""
_OVERHANG = 20.0
_CHEVRON_PIXELS = 130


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
    def __init__(self, painter: QPainter, camera: Camera, sheet: Sheet | None = None) -> None:
        """`sheet` has what is already drawn behind, for labels to keep clear of."""
        self.painter, self.camera, self.look = painter, camera, theme()
        self.sheet = sheet.copy() if sheet else Sheet(camera.area)
        self._wishes: list[Wish] = []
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
        segments = clipped(pixels[:-1], pixels[1:], self._bounds)
        self.sheet.add_lines(segments)
        self.stroke(ink, width if len(segments) <= _MOST_WIDE_SEGMENTS else 1.0)
        # A wide polyline is hundreds of times slower than its segments.
        self.painter.drawLines([QLineF(*segment) for segment in segments.tolist()])

    def chevrons(self, along: Floats, across: Floats, ink: Colour) -> None:
        """Now and then along a path, to show which way it was flown."""
        pixels = self._pixels(along, across)
        segments = clipped(pixels[:-1], pixels[1:], self._bounds)
        steps = segments[:, 2:] - segments[:, :2]
        lengths = np.hypot(*steps.T)
        marked = np.diff((np.cumsum(lengths) + _CHEVRON_PIXELS / 2) // _CHEVRON_PIXELS, prepend=0) > 0
        self.stroke(ink, 1.6)
        for segment, length in zip(segments[marked][:12].tolist(), lengths[marked].tolist(), strict=False):
            start, end = QPointF(*segment[:2]), QPointF(*segment[2:])
            on = (end - start) * (5 / length)
            tip, aside = (start + end + on) / 2, QPointF(-on.y(), on.x())
            self.painter.drawLines([QLineF(tip, tip - on * 1.3 + aside * side) for side in (-1, 1)])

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
            self.sheet.add_mark(pixel, radius)

    def label(
        self, point: Vec2, text: str, towards: Vec2, ink: Colour = "", *, gap: float = 6, backed: bool = False
    ) -> None:
        """Text beside a point, on the side that the signs of `towards` give. `write_labels` draws it.

        A `backed` one moves round its point to a free place. Any other is left out if its place is taken.
        """
        camera = self.camera
        sides = camera.turned(
            *(float(np.sign(to * scale)) for to, scale in zip(towards, camera.scale, strict=True))
        )
        width = self.painter.fontMetrics().horizontalAdvance(text) + 8 * backed + 2
        ink = QColor(ink or self.look.muted)
        self._wishes.append(Wish(text, ink, self._cropped(point), sides, width, gap, backed))

    def write_labels(self) -> None:
        """Over all else, whole, in sight, and never on each other."""
        for wish, box in self.sheet.place(self._wishes):
            if wish.movable:
                self.painter.setPen(Qt.PenStyle.NoPen)
                self.painter.setBrush(colour(self.look.canvas, 0.85))
                self.painter.drawRoundedRect(box, HEIGHT / 4, HEIGHT / 4)
            self.painter.setPen(wish.ink)
            self.painter.drawText(box, Qt.AlignmentFlag.AlignCenter, wish.text)

    def shows(self, point: Vec2) -> bool:
        return self.camera.area.contains(self.camera.pixel(point))
