"""Under the timeline: which zone the selected shot hits first on every frame of the clip."""

from functools import partial
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from rayscope.geometry.solids import Indices
from rayscope.hits.over_clip import HEAD_SHOT, NOTHING, zones_over_clip
from rayscope_ui.hits.bench import Bench
from rayscope_ui.hits.colours import blend, zone_colour
from rayscope_ui.jobs import SETTLE_MS, Job
from rayscope_ui.theme import SMALL_FONT_SIZE, font, theme
from rayscope_ui.widgets.controls import plain_tip
from rayscope_ui.widgets.timeline import HANDLE_WIDTH


class Strip(QWidget):
    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self.setObjectName("strip")
        self.setFixedHeight(15)
        self.setMouseTracking(True)
        self._bench, self._job = bench, Job(self)
        self._asked: object = None
        self.runs: list[tuple[int, int, int]] = []
        """First frame, the frame after the last, and the zone's index."""

    def refresh(self) -> None:
        clip, shot, setup = self._bench.clip, self._bench.shot, self._bench.setup
        asked, self._asked = self._asked, (setup, clip, shot)
        self.update()
        if asked == self._asked:
            return
        # Its room is kept without a shot too, or the first click would move the body under the pointer.
        self.setVisible(bool(clip and clip.frames > 1))
        if clip and shot and clip.frames > 1:
            work = partial(zones_over_clip, setup.character, clip, shot.ray(), setup.options(shot))
            self._job.start(work, self._show, after_ms=SETTLE_MS)
        else:
            self._job.cancel()
            self.runs = []
            self.setToolTip("")

    def _show(self, found: Indices) -> None:
        edges = [0, *(np.flatnonzero(np.diff(found)) + 1).tolist(), len(found)]
        self.runs = [(start, end, int(found[start])) for start, end in pairwise(edges)]
        self.update()

    def named(self, index: int) -> tuple[str, QColor]:
        zone = next((zone for zone in self._bench.setup.character.zones if zone.index == index), None)
        if index == HEAD_SHOT:
            return "head shot", zone_colour("head")
        return (
            (zone.label, zone_colour(zone.type))
            if zone and index != NOTHING
            else ("miss", QColor(theme().raised))
        )

    def _frame_width(self) -> float:
        return (self.width() - HANDLE_WIDTH) / max(self.runs[-1][1] - 1, 1) if self.runs else 1.0

    def paintEvent(self, event: QPaintEvent) -> None:
        look, small, step = theme(), font(SMALL_FONT_SIZE - 1), self._frame_width()
        metrics = QFontMetricsF(small)
        with QPainter(self) as painter:
            painter.setFont(small)
            for start, end, index in self.runs:
                name, ink = self.named(index)
                area = QRectF(
                    HANDLE_WIDTH / 2 + (start - 0.5) * step,
                    0,
                    max((end - start) * step - 1, 1),
                    self.height(),
                )
                area &= QRectF(self.rect())
                painter.fillRect(area, ink if index == NOTHING else blend(look.window, ink, 0.55))
                if metrics.horizontalAdvance(name) + 4 < area.width():
                    painter.setPen(QColor(look.muted if index == NOTHING else look.text))
                    painter.drawText(area, Qt.AlignmentFlag.AlignCenter, name)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        frame = round((event.position().x() - HANDLE_WIDTH / 2) / self._frame_width())
        for start, end, index in self.runs:
            if start <= frame < end:
                self.setToolTip(plain_tip(f"Frames {start} to {end - 1}: {self.named(index)[0]}"))
        if self.runs and event.buttons() & Qt.MouseButton.LeftButton:
            self._bench.playback.pause()
            self._bench.playback.seek(frame * self._bench.playback.step_size)
