"""Values over time, with the playhead in them."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QWidget

from rayscope_ui.playback import Playback
from rayscope_ui.pong.strip import Level
from rayscope_ui.theme import SMALL_FONT_SIZE, font, theme
from rayscope_ui.widgets.controls import plain_tip

_CLICK_PIXELS = 3
_FAR_FROM_ZERO = 1000
"""Times their own range, as timestamps and counters are."""


class TimePlot(pg.PlotWidget):  # type: ignore[misc]
    """A click goes to that time, the wheel zooms it, and dragging pans it."""

    def __init__(self, name: str, playback: Playback) -> None:
        self._kept: QPixmap | None = None
        super().__init__(enableMenu=False)
        self.setObjectName(name)
        self.setAccessibleName(name.replace("_", " "))
        self.setToolTip(plain_tip("Click to go to that second. The wheel zooms, and dragging pans"))
        self.setAcceptDrops(False)
        self.viewport().setAcceptDrops(False)
        self.setMinimumSize(160, 40)
        self._playback = playback
        self._curves: list[pg.PlotDataItem] = []
        self._levels: Sequence[Level] = ()
        self._marks: Sequence[float] = ()
        self._duration = 0.0
        self._pressed = QPointF()
        self._playhead = 0
        plot = self.getPlotItem()
        plot.hideButtons()
        # pyqtgraph builds this menu even when it is off, and gives it no owner.
        plot.ctrlMenu.setParent(self, Qt.WindowType.Popup)
        plot.layout.setContentsMargins(2, 8, 12, 2)
        self._box = plot.getViewBox()
        self._box.setMouseEnabled(x=True, y=False)
        self._box.disableAutoRange()
        plot.getAxis("left").setWidth(56)
        self._box.sigXRangeChanged.connect(self._fit_heights)
        self._box.sigTransformChanged.connect(self._renew)

    def show_levels(self, levels: Sequence[Level], duration: float, marks: Sequence[float] = ()) -> None:
        """`marks` are the times of findings."""
        look, plot = theme(), self.getPlotItem()
        self._levels, self._marks = levels, marks
        self.setBackground(look.canvas)
        for side in ("left", "bottom"):
            axis = plot.getAxis(side)
            axis.setPen(look.line)
            axis.setTextPen(look.muted)
            axis.setStyle(tickFont=font(SMALL_FONT_SIZE), maxTickLevel=1, maxTextLevel=0)
        while len(self._curves) < len(levels):
            self._curves.append(curve := plot.plot())
            curve.setDownsampling(auto=True, method="peak")
            curve.setClipToView(True)
        low, high = self._box.viewRange()[0]
        zoomed = 0 < high - low < 0.999 * self._duration and duration >= self._duration
        self._duration = duration
        self._box.setLimits(xMin=0, xMax=duration or 1, minXRange=min(duration or 1, 0.1))
        if not zoomed:
            self.frame_all()
        for place, curve in enumerate(self._curves):
            if place < len(levels):
                curve.setData(*levels[place][:2], pen=pg.mkPen(levels[place][2]), skipFiniteCheck=True)
            else:
                curve.setData([], [])
        self._fit_heights()
        self._renew()

    def _fit_heights(self) -> None:
        """To the values in sight. The scale starts at 0, unless they lie far from it."""
        times = self._box.viewRange()[0]
        parts = [values[slice(*np.searchsorted(time, times))] for time, values, _ in self._levels]
        low = min((float(part.min()) for part in parts if len(part)), default=0.0)
        high = max((float(part.max()) for part in parts if len(part)), default=0.0)
        if abs(low + high) < _FAR_FROM_ZERO * (high - low) or high - low < 1e-6 * (1 + abs(high)):
            low, high = min(low, 0.0), max(high, 0.0)
        span = high - low if high - low > 1e-6 else 1.0
        self._box.setYRange(low - 0.06 * span, low + 1.1 * span, padding=0)

    def frame_all(self) -> None:
        self._box.setXRange(0, self._duration or 1, padding=0)

    def _renew(self) -> None:
        self._kept = None
        self.viewport().update()

    def _playhead_column(self) -> int:
        return round(min(max(self._box.mapViewToScene(QPointF(self._playback.time, 0)).x(), -9), 1e5))

    def show_playhead(self) -> None:
        if self.isVisible() and (column := self._playhead_column()) != self._playhead:
            for x in (self._playhead, column):
                self.viewport().update(x - 1, 0, 3, self.height())
            self._playhead = column

    def _draw_marks(self, painter: QPainter) -> None:
        room, (low, high) = self._box.sceneBoundingRect(), self._box.viewRange()[0]
        shares = [(time - low) / (high - low) for time in self._marks if low <= time <= high]
        for x in {round(room.left() + share * room.width()) for share in shares}:
            painter.fillRect(x - 1, round(room.top()) - 5, 2, 6, QColor(theme().amber))

    def paintEvent(self, event: QPaintEvent) -> None:
        """The plot is kept as a picture, so that a moving playhead costs next to nothing."""
        viewport: QWidget = self.viewport()
        # First, as finding the column may bring the plot up to date, which drops the picture.
        ratio, self._playhead = self.devicePixelRatioF(), self._playhead_column()
        if self._kept is None or self._kept.size() != viewport.size() * ratio:
            self.scene().prepareForPaint()
            kept = QPixmap(viewport.size() * ratio)
            kept.setDevicePixelRatio(ratio)
            with QPainter(kept) as keeper:
                self.render(keeper, viewport.rect().toRectF(), viewport.rect())
                self._draw_marks(keeper)
            self._kept = kept
        room = self._box.sceneBoundingRect().toRect()
        with QPainter(viewport) as painter:
            painter.drawPixmap(0, 0, self._kept)
            if room.left() <= self._playhead <= room.right() + 1:
                painter.fillRect(self._playhead, room.top(), 1, room.height(), QColor(theme().accent))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = event.position()
        super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        still = (event.position() - self._pressed).manhattanLength() <= _CLICK_PIXELS
        if still and event.button() == Qt.MouseButton.LeftButton:
            self._playback.pause()
            self._playback.seek(self._box.mapSceneToView(event.position()).x())
