"""Drawing world points through a camera, with labels that keep clear of each other."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen, QPolygonF
from shiboken6 import VoidPtr

from rayscope.geometry.transforms import Floats, floats
from rayscope_ui.hits.camera import Camera
from rayscope_ui.theme import SMALL_FONT_SIZE, colour, font, theme

DASHED = Qt.PenStyle.DashLine
_CENTRED = Qt.AlignmentFlag.AlignCenter
_BADGE_RADIUS = 9
_LONGEST_LABEL = 280
_OFF_SCREEN = 1e5
"""Pixels. Qt takes long over a dashed line that runs much farther out than this."""
_PLACES = [
    (reach * x, reach * y)
    for reach in (24, 48, 76, 110)
    for x, y in ((0.8, -0.8), (-0.8, -0.8), (0.8, 0.8), (-0.8, 0.8), (1.1, 0), (-1.1, 0))
]
"""Where a label may go, in pixels from its point, best first."""


def pen(ink: QColor | str, width: float = 1.0, style: Qt.PenStyle = Qt.PenStyle.SolidLine) -> QPen:
    return QPen(QColor(ink), width, style, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin)


def polygon(pixels: Floats) -> QPolygonF:
    """(n, 2), written straight into Qt's memory: a QPointF for each takes far longer."""
    result = QPolygonF()
    result.resize(len(pixels))
    memory = VoidPtr(result.data(), pixels.size * 8, True)  # type: ignore[call-arg]
    np.frombuffer(memory, np.float64)[:] = pixels.clip(-_OFF_SCREEN, _OFF_SCREEN).ravel()  # type: ignore[call-overload]
    return result


class Canvas:
    def __init__(self, painter: QPainter, camera: Camera) -> None:
        self.painter, self.camera = painter, camera
        self.look = theme()
        self.area = QRectF(0, 0, *camera.pixels)
        self._taken: list[QRectF] = []
        self._font = font(SMALL_FONT_SIZE + 1)
        self._metrics = QFontMetricsF(self._font)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    def at(self, point: Floats) -> QPointF:
        return QPointF(*self.camera.project(point).tolist())

    def lines(self, starts: Floats, ends: Floats, stroke: QPen) -> None:
        """Separate segments: Qt is very slow at a wide antialiased polyline."""
        pixels = self.camera.project(np.stack(np.broadcast_arrays(starts, ends), axis=-2)).reshape(-1, 4)
        self.painter.setPen(stroke)
        self.painter.drawLines([QLineF(*segment) for segment in pixels.tolist()])

    def dots(
        self, points: Floats, radius: float, fill: QColor | str, rim: QColor | str, width: float = 1.5
    ) -> None:
        self.painter.setPen(pen(rim, width))
        self.painter.setBrush(QColor(fill))
        for x, y in self.camera.project(floats(points).reshape(-1, 3)).tolist():
            self.painter.drawEllipse(QPointF(x, y), radius, radius)

    def keep_clear(self, area: QRectF) -> None:
        self._taken.append(area)

    def _placed(self, point: Floats, width: float, height: float, ink: QColor | str) -> QRectF | None:
        """The first free place near the point, with a leader drawn to it. None when out of view."""
        anchor = self.at(point)
        if not self.area.contains(anchor):
            return None
        places = [
            QRectF(anchor.x() + x - (width - 9 if x < 0 else 9), anchor.y() + y - height / 2, width, height)
            for x, y in _PLACES
        ]
        inside = [place for place in places if self.area.contains(place)] or places
        place = next((each for each in inside if not any(map(each.intersects, self._taken))), inside[-1])
        self._taken.append(place.adjusted(-2, -2, 2, 2))
        near = QPointF(min(max(anchor.x(), place.left() + 9), place.right() - 9), place.center().y())
        self.painter.setPen(pen(colour(ink, 0.8)))
        self.painter.drawLine(anchor, near)
        return place

    def badge(self, point: Floats, text: str, fill: QColor | str) -> None:
        if place := self._placed(point, 2 * _BADGE_RADIUS, 2 * _BADGE_RADIUS, fill):
            self.painter.setPen(Qt.PenStyle.NoPen)
            self.painter.setBrush(QColor(fill))
            self.painter.drawEllipse(place)
            self.painter.setFont(font(SMALL_FONT_SIZE, bold=True))
            self.painter.setPen(QColor(self.look.canvas))
            self.painter.drawText(place, Qt.AlignmentFlag.AlignCenter, text)

    def label(self, point: Floats, text: str, ink: QColor | str) -> None:
        text = self._metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, _LONGEST_LABEL)
        if place := self._placed(point, self._metrics.horizontalAdvance(text) + 12, 20, ink):
            self.painter.setBrush(colour(self.look.canvas, 0.94))
            self.painter.drawRoundedRect(place, 4, 4)
            self.write(place, text, ink, Qt.AlignmentFlag.AlignCenter)

    def write(
        self, area: QRectF, text: str, ink: QColor | str, alignment: Qt.AlignmentFlag = _CENTRED
    ) -> None:
        self.painter.setFont(self._font)
        self.painter.setPen(QColor(ink))
        self.painter.drawText(area, alignment, text)
