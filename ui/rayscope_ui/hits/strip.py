"""Under the timeline: which zone the selected shot hits first on every frame of the clip."""

from functools import partial
from itertools import groupby

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from rayscope.hits.over_clip import zones_over_clip
from rayscope.hits.zone import Zone
from rayscope_ui.hits.colours import blend, zone_colour
from rayscope_ui.hits.view_model import ViewModel
from rayscope_ui.jobs import Job
from rayscope_ui.theme import SMALL_FONT_SIZE, font, theme
from rayscope_ui.widgets.controls import plain_tip
from rayscope_ui.widgets.timeline import HANDLE_WIDTH


class FrameStrip(QWidget):
    """As wide as the timeline's slider, with each frame under the slider's place for it."""

    def __init__(self, name: str, height: int, model: ViewModel) -> None:
        super().__init__()
        self.setObjectName(name)
        self.setFixedHeight(height)
        self.setMouseTracking(True)
        self._model, self._job = model, Job(self)

    @property
    def _frame_width(self) -> float:
        clip = self._model.clip
        return max(self.width() - HANDLE_WIDTH, 1) / max(clip.frames - 1 if clip else 1, 1)

    def x_of(self, frame: float) -> float:
        return HANDLE_WIDTH / 2 + frame * self._frame_width

    def frame_under(self, x: float) -> int:
        return round((x - HANDLE_WIDTH / 2) / self._frame_width)

    def describe(self, frame: int) -> str:
        raise NotImplementedError

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        frame, playback = self.frame_under(event.position().x()), self._model.playback
        self.setToolTip(plain_tip(self.describe(frame)))
        if event.buttons() & Qt.MouseButton.LeftButton:
            playback.pause()
            playback.seek(frame * playback.step_size)


class Strip(FrameStrip):
    def __init__(self, model: ViewModel) -> None:
        super().__init__("strip", 15, model)
        self.runs: list[tuple[int, int, Zone | None]] = []
        """First frame, the frame after the last, and the zone."""

    def refresh(self) -> None:
        clip, shot, setup = self._model.clip, self._model.shot, self._model.setup
        self.update()
        # Its room is kept without a shot too, or the first click would move the body under the pointer.
        self.setVisible(bool(clip and clip.frames > 1))
        if clip and shot and clip.frames > 1:
            work = partial(zones_over_clip, setup.character, clip, shot.ray(), setup.options(shot))
            self._job.ask((setup, clip, shot), work, self._show)
        else:
            self._job.drop()
            self.runs = []
            self.setToolTip("")

    def _show(self, found: list[Zone | None]) -> None:
        runs = ((zone, list(frames)) for zone, frames in groupby(range(len(found)), found.__getitem__))
        self.runs = [(frames[0], frames[-1] + 1, zone) for zone, frames in runs]
        self.update()

    def named(self, zone: Zone | None) -> tuple[str, QColor]:
        return (zone.label, zone_colour(zone.type)) if zone else ("miss", QColor(theme().raised))

    def describe(self, frame: int) -> str:
        runs = (run for run in self.runs if run[0] <= frame < run[1])
        return next((f"Frames {start} to {end - 1}: {self.named(zone)[0]}" for start, end, zone in runs), "")

    def paintEvent(self, event: QPaintEvent) -> None:
        look, small, step = theme(), font(SMALL_FONT_SIZE - 1), self._frame_width
        metrics = QFontMetricsF(small)
        with QPainter(self) as painter:
            painter.setFont(small)
            for start, end, zone in self.runs:
                name, ink = self.named(zone)
                area = QRectF(self.x_of(start - 0.5), 0, max((end - start) * step - 1, 1), self.height())
                area &= QRectF(self.rect())
                painter.fillRect(area, ink if zone is None else blend(look.window, ink, 0.55))
                if metrics.horizontalAdvance(name) + 4 < area.width():
                    painter.setPen(QColor(look.muted if zone is None else look.text))
                    painter.drawText(area, Qt.AlignmentFlag.AlignCenter, name)
