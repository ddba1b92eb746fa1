"""Under the timeline: the size of the error over the whole time, and marks where something happened."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QLine, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPixmap, QResizeEvent
from PySide6.QtWidgets import QWidget

from rayscope.pong.recording import Floats
from rayscope.values import figure
from rayscope_ui.playback import Playback
from rayscope_ui.theme import SMALL_FONT_SIZE, colour, font
from rayscope_ui.widgets.controls import Line, plain_tip
from rayscope_ui.widgets.timeline import HANDLE_WIDTH

Marks = tuple[Sequence[float], str]
"""Times, and their colour."""
Level = tuple[Floats, Floats, str]
"""Times in order, a value from 0 up for each, and the colour."""

_MARK_HEIGHT, _LEVEL_HEIGHT = 7, 14


class Strip(QWidget):
    def __init__(self, playback: Playback) -> None:
        super().__init__()
        self.setObjectName("pong_strip")
        self._playback = playback
        self._marks: Sequence[Marks] = ()
        self._level: Level | None = None
        self._least = 1.0
        self._kept: QPixmap | None = None
        self.scale = Line(name="pong_strip_scale")
        """Says what the level is, and how high it reaches."""
        self.scale.setFont(font(SMALL_FONT_SIZE))
        self.show_marks(())

    def show_marks(
        self,
        marks: Sequence[Marks],
        tip: str = "",
        level: Level | None = None,
        least: float = 1.0,
        name: str = "",
    ) -> None:
        """The level's scale reaches at least to `least`, so that mere rounding stays flat."""
        self._marks, self._level, self._least, self._kept = marks, level, least, None
        self.setToolTip(plain_tip(tip))
        self.setFixedHeight(_MARK_HEIGHT + (_LEVEL_HEIGHT + 1 if level else 0))
        self.setVisible(bool(marks))
        top = figure(max(float(level[1].max()), least), 3) if level else ""
        self.scale.show_text(top and f"0 to {top} {name}", "muted")
        self.scale.setFixedHeight(self.height() if level else 0)
        self.update()

    def _columns(self, times: Floats) -> Floats:
        return np.round(HANDLE_WIDTH / 2 + times / self._playback.duration * (self.width() - HANDLE_WIDTH))

    def _drawn(self) -> QPixmap:
        ratio = self.devicePixelRatioF()
        pixmap = QPixmap(self.size() * ratio)
        pixmap.setDevicePixelRatio(ratio)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            for times, ink in self._marks:
                for x in set(self._columns(np.array(times)).astype(int).tolist()):
                    painter.fillRect(x - 1, 0, 2, _MARK_HEIGHT, QColor(ink))
            if self._level:
                self._draw_level(painter, *self._level)
        return pixmap

    def _draw_level(self, painter: QPainter, time: Floats, values: Floats, ink: str) -> None:
        room, bottom = self.width() - HANDLE_WIDTH, self.height() - 1
        firsts = np.searchsorted(time, np.linspace(0, self._playback.duration, room, endpoint=False))
        peaks = np.maximum.reduceat(values, np.minimum(firsts, len(values) - 1))
        heights = np.round(peaks / max(peaks.max(), self._least) * (_LEVEL_HEIGHT - 1)).astype(int)
        painter.setPen(colour(ink, 0.55))
        columns = enumerate(heights.tolist(), HANDLE_WIDTH // 2)
        painter.drawLines([QLine(x, bottom, x, bottom - height) for x, height in columns])

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._playback.duration and self.width() > HANDLE_WIDTH:
            self._kept = self._kept or self._drawn()
            with QPainter(self) as painter:
                painter.drawPixmap(0, 0, self._kept)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._kept = None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Goes to that time, or to a mark that is under the mouse."""
        per_pixel = self._playback.duration / (self.width() - HANDLE_WIDTH)
        time = (event.position().x() - HANDLE_WIDTH / 2) * per_pixel
        marked = (mark for times, _ in self._marks for mark in times if abs(mark - time) <= 3 * per_pixel)
        self._playback.pause()
        self._playback.seek(min(marked, key=lambda mark: abs(mark - time), default=time))
