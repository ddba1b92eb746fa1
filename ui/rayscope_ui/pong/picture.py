"""One of the two views: a backdrop that is kept between frames, and what moves in front of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import pyqtgraph as pg
from msgspec.structs import replace
from PySide6.QtCore import QEvent, QMarginsF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPixmap, QResizeEvent, QWheelEvent

from rayscope.scene.pong_tables import PictureCamera
from rayscope.values import LARGEST, Vec2
from rayscope_ui.pong.canvas import Box, Camera, Canvas
from rayscope_ui.pong.labels import Sheet
from rayscope_ui.theme import SMALL_FONT_SIZE, font, theme
from rayscope_ui.widgets.controls import button
from rayscope_ui.widgets.steering import ARROWS, ZOOM_KEYS, notches

Paint = Callable[[Canvas], None]
Legend = Sequence[tuple[str, str]]
"""Each entry's colour and text."""

HEADER = 28
_SMALLEST = 200, 130
_GRIP = 10
_ZOOM_PER_NOTCH = 1.3
_KEY_STEP = 40
_FARTHEST, _NEAREST = 0.02, 1e5
"""Zoom limits: against the framed picture, and against a view that the field's width fills."""


@dataclass(frozen=True)
class Handle:
    key: str
    tip: str
    pixel: QPointF


@dataclass(frozen=True)
class Framing:
    box: Box
    margins: QMarginsF
    swapped: bool = False
    y_up: bool = False
    least_share: float = 0.0
    """The field keeps this share of the view's width, even if the tiles must be squashed for it."""


class _Plot(pg.ViewBox):  # type: ignore[misc]
    def __init__(self, draw: Callable[[QPainter], None]) -> None:
        super().__init__(enableMenu=False, enableMouse=False, defaultPadding=0)
        self._draw = draw

    def paint(self, painter: QPainter, *_: Any) -> None:
        self._draw(painter)


class Picture(pg.GraphicsView):  # type: ignore[misc]
    """Dragging or the arrow keys pan it, the wheel or + and - zoom it, and a double click frames it."""

    pointed = Signal(object)
    """The point under the mouse, or None."""
    dragged = Signal(str, QPointF, QPointF)
    """A handle's key, the pixel where it was taken, and where it is now."""
    dropped = Signal()

    def __init__(self, name: str, title: str) -> None:
        super().__init__(background=None)
        self.setObjectName(name)
        self.setAccessibleName(f"{title} view")
        self.setMinimumSize(*_SMALLEST)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        # Or a file dropped here would never reach the window.
        self.setAcceptDrops(False)
        self.viewport().setAcceptDrops(False)
        self.handles: Callable[[Camera], Sequence[Handle]] = lambda _: ()
        self.hot: str | None = None
        """The handle that is hovered or held."""
        self.chosen: PictureCamera | None = None
        """Where the user has moved the view. None while it frames all."""
        self.close_up: Box | None = None
        """What it frames in place of all, until the user moves it."""
        self.labels: Sequence[tuple[str, QRectF]] = ()
        """As they were last drawn."""
        self.caption = ""
        self._title = title
        self._legend: Legend = ()
        self._legend_end = 0
        self._backdrop: Paint = lambda _: None
        self._front: Paint = lambda _: None
        self._kept: QPixmap | None = None
        self._sheet: Sheet | None = None
        self._framing = Framing(((0, 1), (0, 1)), QMarginsF())
        self._pressed: tuple[QPointF, Camera] | None = None
        self._plot = _Plot(self._draw)
        self.setCentralItem(self._plot)
        self._way_back = button(
            f"{name}_frame_all", "Frame all", "Or press F, or double-click", self.frame_all
        )
        self._way_back.setParent(self)
        self._way_back.setFont(font(SMALL_FONT_SIZE))
        self.frame_all()

    def show_backdrop(self, paint: Paint, framing: Framing, legend: Legend) -> None:
        """The view is framed anew, unless the user has moved it or holds a handle."""
        self._backdrop, self._framing, self._legend, self._kept = paint, framing, legend, None
        if not self._pressed:
            self.look(self.chosen)
        self.viewport().update()

    def show_front(self, paint: Paint, caption: str) -> None:
        self._front, self.caption = paint, caption
        self.viewport().update()

    def frame_all(self) -> None:
        self.frame(None)

    def frame(self, close_up: Box | None) -> None:
        self.close_up = close_up
        self.look(None)

    def look(self, chosen: PictureCamera | None) -> None:
        self.chosen = chosen
        self._offer_way_back()
        if chosen:
            self._show(chosen.target, self._area().center(), self._allowed(self._breadth() / chosen.span))
        else:
            (a0, a1), (c0, c1) = box = self.close_up or self._framing.box
            self._show(((a0 + a1) / 2, (c0 + c1) / 2), self._room().center(), min(self._filling_zooms(box)))

    def keep_in_sight(self, point: Vec2) -> None:
        """Follows a point that leaves a view that the user has zoomed into."""
        low, high = self.camera.visible[1]
        if self.chosen and not (self._pressed or low <= point[1] <= high):
            self.look(replace(self.chosen, target=(self.chosen.target[0], point[1])))

    def _move(self, point: Vec2, pixel: QPointF, zoom: float) -> None:
        """As `_show`, by the user's choice."""
        self._show(point, pixel, zoom)
        # Within what a scene can hold.
        along, across, span = (
            min(max(value, -LARGEST), LARGEST)
            for value in (*self.camera.point(self._area().center()), self._breadth() / zoom)
        )
        self.chosen, self.close_up = PictureCamera(target=(along, across), span=span), None
        self._offer_way_back()

    def _offer_way_back(self) -> None:
        self._way_back.adjustSize()
        self._way_back.move(self.width() - self._way_back.width() - 6, HEADER + 4)
        self._way_back.setVisible(bool(self.chosen or self.close_up))

    def _zoom(self, notches: float, pixel: QPointF) -> None:
        zoom = abs(self.camera.scale[1])
        # Squashed tiles may number millions, which gentle steps would take too long to open.
        pace = 3 if zoom < self._framing.least_share * self._filling_zooms()[0] / 20 else 1
        self._move(self.camera.point(pixel), pixel, self._allowed(zoom * _ZOOM_PER_NOTCH ** (pace * notches)))

    def _allowed(self, zoom: float) -> float:
        return min(max(zoom, _FARTHEST * self._framed_zoom()), _NEAREST * self._filling_zooms()[0])

    def _breadth(self) -> float:
        """The picture's pixels across."""
        return self._area().width() if self._framing.swapped else self._area().height()

    def _area(self) -> QRectF:
        return QRectF(0, HEADER, max(self.width(), _SMALLEST[0]), max(self.height(), _SMALLEST[1]) - HEADER)

    def _room(self) -> QRectF:
        return self._area().marginsRemoved(self._framing.margins)

    def _filling_zooms(self, box: Box | None = None) -> Vec2:
        """The zooms at which a box, or else all, fills the room along, and across."""
        room, ((a0, a1), (c0, c1)) = self._room(), box or self._framing.box
        along, across = (
            (room.height(), room.width()) if self._framing.swapped else (room.width(), room.height())
        )
        return along / (a1 - a0), across / (c1 - c0)

    def _framed_zoom(self) -> float:
        return min(self._filling_zooms())

    def _show(self, point: Vec2, pixel: QPointF, zoom: float) -> None:
        """Puts `point` at `pixel`, with `zoom` pixels for each unit across."""
        framing, area = self._framing, self._area()
        along, across = max(zoom, framing.least_share * self._filling_zooms()[0]), zoom
        up = -1 if framing.y_up else 1
        scale = (along * up, across) if framing.swapped else (along, across * up)
        centred = Camera(point, scale, framing.swapped, area)
        corners = (
            centred.turned(*centred.point(corner - pixel)) for corner in (QPointF(), area.bottomRight())
        )
        x, y = zip(*corners, strict=True)
        self._plot.invertY(not framing.y_up)
        self._plot.setRange(xRange=x, yRange=sorted(y), padding=0)
        self._take_range()

    def _take_range(self) -> None:
        (left, right), heights = self._plot.viewRange()
        top, bottom = heights if self._plot.yInverted() else reversed(heights)
        area, order = self._area(), -1 if self._framing.swapped else 1
        scale = area.right() / (right - left), area.bottom() / (bottom - top)
        self.camera = Camera((left, top)[::order], scale[::order], self._framing.swapped, area)
        self._kept = None
        self.viewport().update()

    def _draw(self, painter: QPainter) -> None:
        ratio = self.devicePixelRatioF()
        if self._kept is None or self._kept.devicePixelRatio() != ratio:
            kept = QPixmap(self.size() * ratio)
            kept.setDevicePixelRatio(ratio)
            kept.fill(QColor(theme().canvas))
            with QPainter(kept) as keeper:
                self._draw_header(keeper)
                keeper.setClipRect(self.camera.area)
                behind = Canvas(keeper, self.camera)
                if not self._way_back.isHidden():
                    behind.sheet.labels.append((self._way_back.text(), self._way_back.geometry().toRectF()))
                self._backdrop(behind)
                behind.write_labels()
            self._kept, self._sheet = kept, behind.sheet
        painter.drawPixmap(0, 0, self._kept)
        canvas = Canvas(painter, self.camera, self._sheet)
        start = self.width() - 10 - painter.fontMetrics().horizontalAdvance(self.caption)
        if start > self._legend_end:
            painter.setPen(QColor(theme().text))
            painter.drawText(start, 19, self.caption)
        if self.hasFocus():
            painter.fillRect(0, 0, self.width(), 2, QColor(theme().accent))
        painter.setClipRect(self.camera.area)
        self._front(canvas)
        canvas.write_labels()
        self.labels = canvas.sheet.labels

    def _draw_header(self, painter: QPainter) -> None:
        painter.setFont(font(bold=True))
        painter.setPen(QColor(theme().text))
        painter.drawText(10, 19, self._title)
        x = 24 + painter.fontMetrics().horizontalAdvance(self._title)
        painter.setFont(font(SMALL_FONT_SIZE))
        painter.setPen(QColor(theme().muted))
        for ink, text in self._legend:
            if x + 20 + painter.fontMetrics().horizontalAdvance(text) > self.width():
                break
            painter.fillRect(x, 14, 12, 3, QColor(ink))
            painter.drawText(x + 17, 19, text)
            x += 28 + painter.fontMetrics().horizontalAdvance(text)
        self._legend_end = x

    def _handle_at(self, pixel: QPointF) -> str | None:
        near = [
            ((handle.pixel - pixel).manhattanLength(), handle.key) for handle in self.handles(self.camera)
        ]
        return min(near)[1] if near and min(near)[0] <= 1.4 * _GRIP else None

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if event is not None:
            self.look(self.chosen)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._zoom(notches(event), event.position())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, middle = Qt.Key(event.key()), self._area().center()
        if key in ARROWS:
            self._move(
                self.camera.point(middle + QPointF(*ARROWS[key]) * _KEY_STEP),
                middle,
                abs(self.camera.scale[1]),
            )
        elif key in ZOOM_KEYS:
            self._zoom(ZOOM_KEYS[key], middle)
        else:
            event.ignore()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.hot = self._handle_at(event.position()) if event.button() == Qt.MouseButton.LeftButton else None
        self._pressed = event.position(), self.camera

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        pixel = event.position()
        if self._pressed is None:
            self.hot = self._handle_at(pixel)
            self.viewport().setCursor(
                Qt.CursorShape.SizeAllCursor if self.hot else Qt.CursorShape.CrossCursor
            )
            self.pointed.emit(None if self.hot or pixel.y() < HEADER else self.camera.point(pixel))
            return
        start, camera = self._pressed
        if self.hot:
            self.dragged.emit(self.hot, start, pixel)
        elif self.chosen or (pixel - start).manhattanLength() > _GRIP / 2:
            self._move(camera.point(start), pixel, abs(camera.scale[1]))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._pressed = None
        if self.hot:
            self.hot = None
            self.dropped.emit()
        self.look(self.chosen)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.frame_all()

    def leaveEvent(self, event: QEvent) -> None:
        if self._pressed is None:
            self.hot = None
            self.pointed.emit(None)
