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
_LONGEST_LABEL = 420
_OFF_SCREEN = 1e5
"""Pixels. Qt takes long over a dashed line that runs much farther out than this."""
_BADGE_PLACES = [(x, y) for x in (0, 22, -22, 44, -44) for y in (-26, 26, -48, 48)]
"""Where a badge may go, in pixels from its point, best first."""
_LABEL_RISES = (30, -30, 54, -54, 78, -78)
_LABEL_GAP = 18


def pen(ink: QColor | str, width: float = 1.0, style: Qt.PenStyle = Qt.PenStyle.SolidLine) -> QPen:
    return QPen(QColor(ink), width, style, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin)


def polygon(pixels: Floats) -> QPolygonF:
    """(n, 2), written straight into Qt's memory: a QPointF for each takes far longer."""
    result = QPolygonF()
    result.resize(len(pixels))
    memory = VoidPtr(result.data(), pixels.size * 8, True)  # type: ignore[call-arg, arg-type]
    np.frombuffer(memory, np.float64)[:] = pixels.clip(-_OFF_SCREEN, _OFF_SCREEN).ravel()  # type: ignore[call-overload]
    return result


class Canvas:
    def __init__(self, painter: QPainter, camera: Camera, *, draft: bool = False) -> None:
        self.painter, self.camera = painter, camera
        self.draft = draft
        """The picture is one of a moving series, so speed counts for more than its finest edges."""
        self.look = theme()
        self.area = QRectF(0, 0, *camera.pixels)
        self.body_span: tuple[float, float] | None = None
        """The pixel columns between which the body lies."""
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

    def around(self, point: Floats) -> QRectF:
        """The room that a mark at the point takes."""
        return QRectF(-8, -8, 16, 16).translated(self.at(point))

    def keep_clear(self, area: QRectF) -> None:
        self._taken.append(area)

    def _first_free(self, anchor: QPointF, places: list[QRectF], ink: QColor | str) -> QRectF | None:
        """Takes the first free place in view, and draws a leader to it."""
        inside = [place for place in places if self.area.contains(place)]
        if not (inside and self.area.contains(anchor)):
            return None
        place = next((each for each in inside if not any(map(each.intersects, self._taken))), inside[-1])
        self._taken.append(place.adjusted(-2, -2, 2, 2))
        near = QPointF(min(max(anchor.x(), place.left() + 9), place.right() - 9), place.center().y())
        self.painter.setPen(pen(colour(ink, 0.7)))
        self.painter.drawLine(anchor, near)
        return place

    def badge(self, point: Floats, text: str, fill: QColor | str) -> None:
        anchor, radius = self.at(point), QPointF(_BADGE_RADIUS, _BADGE_RADIUS)
        places = [QRectF(anchor - radius, anchor + radius).translated(x, y) for x, y in _BADGE_PLACES]
        if place := self._first_free(anchor, places, fill):
            self.painter.setPen(Qt.PenStyle.NoPen)
            self.painter.setBrush(QColor(fill))
            self.painter.drawEllipse(place)
            self.painter.setFont(font(SMALL_FONT_SIZE, bold=True))
            self.painter.setPen(QColor(self.look.canvas))
            self.painter.drawText(place, Qt.AlignmentFlag.AlignCenter, text)

    def label(self, point: Floats, text: str, ink: QColor | str, *, above: bool = False) -> None:
        text = self._metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, _LONGEST_LABEL)
        anchor, width = self.at(point), self._metrics.horizontalAdvance(text) + 12
        # Beside the body, on its nearer side, so that it hides nothing. Failing that, by the point.
        left, right = self.body_span or (anchor.x(), anchor.x())
        beside = [min(left, anchor.x()) - _LABEL_GAP - width, max(right, anchor.x()) + _LABEL_GAP]
        beside.sort(key=lambda x: abs(x + width / 2 - anchor.x()))
        lefts = [
            *([anchor.x() - width / 2] if above else beside),
            anchor.x() + _LABEL_GAP,
            anchor.x() - _LABEL_GAP - width,
        ]
        places = [QRectF(x, anchor.y() - 10 - rise, width, 20) for x in lefts for rise in _LABEL_RISES]
        if place := self._first_free(anchor, places, ink):
            self.painter.setBrush(colour(self.look.canvas, 0.94))
            self.painter.drawRoundedRect(place, 4, 4)
            self.write(place, text, ink, Qt.AlignmentFlag.AlignCenter)

    def write(
        self, area: QRectF, text: str, ink: QColor | str, alignment: Qt.AlignmentFlag = _CENTRED
    ) -> None:
        self.painter.setFont(self._font)
        self.painter.setPen(QColor(ink))
        self.painter.drawText(area, alignment, text)
