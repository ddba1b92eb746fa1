"""Play, step, scrub, speed and loop, for one `Playback`."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QMouseEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QGridLayout, QSlider, QStyle, QWidget

from rayscope_ui.playback import Playback
from rayscope_ui.theme import font
from rayscope_ui.widgets.controls import Line, ToolButton, plain_tip, row
from rayscope_ui.widgets.fields import Choice

_SPEEDS = (0.1, 0.25, 0.5, 1.0, 2.0, 4.0)
_MOST_STEPS = 1_000_000_000
HANDLE_WIDTH = 12
_TIME_WIDTH, _BUTTONS_WIDTH = 196, 216
_NARROW = 720
"""Pixels. In less, the slider takes a row of its own."""


class _Scrubber(QSlider):
    """A press anywhere goes there at once."""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            place = round(event.position().x()) - HANDLE_WIDTH // 2
            self.setValue(
                QStyle.sliderValueFromPosition(0, self.maximum(), place, self.width() - HANDLE_WIDTH)
            )

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()


class Timeline(QWidget):
    """Its widgets' names start with `name`: `hits_play`, `hits_slider`, `hits_time`."""

    def __init__(
        self,
        name: str,
        playback: Playback,
        describe: Callable[[float], str],
        *beneath: QWidget,
        scale: QWidget | None = None,
    ) -> None:
        """`describe` words the time. Those `beneath` lie under the slider, with `scale` beside them."""
        super().__init__()
        self._playback, self._describe = playback, describe
        self._play = ToolButton(f"{name}_play", "Play or pause (Space)", playback.toggle, icon_name="play")
        back = ToolButton(f"{name}_back", "Step back (,)", lambda: playback.step(-1), icon_name="back")
        on = ToolButton(f"{name}_forward", "Step forward (.)", lambda: playback.step(1), icon_name="forward")
        self._loop = ToolButton(f"{name}_loop", "Loop", icon_name="loop")
        self._loop.setCheckable(True)
        self._loop.clicked.connect(playback.set_looping)
        self._speed = Choice({speed: f"{speed:g}×" for speed in _SPEEDS})
        self._speed.setObjectName(f"{name}_playback_speed")
        self._speed.setToolTip(plain_tip("Playback speed"))
        self._speed.setFixedWidth(68)
        self._speed.edited.connect(playback.set_speed)
        self._slider = _Scrubber(Qt.Orientation.Horizontal)
        self._slider.setObjectName(f"{name}_slider")
        self._slider.setAccessibleName("Time")
        self._slider.valueChanged.connect(self._scrubbed)
        self._time = Line(name=f"{name}_time")
        self._time.setFixedWidth(_TIME_WIDTH)
        self._time.setFont(font(figures=True))
        self._time.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)

        self._layout = layout = QGridLayout(self)
        layout.setContentsMargins(6, 3, 8, 3)
        layout.setHorizontalSpacing(8)
        layout.setVerticalSpacing(0)
        layout.addWidget(row(back, self._play, on, spacing=0), 0, 0)
        layout.addWidget(row(self._time, self._speed, self._loop, spacing=6), 0, 2)
        layout.setColumnStretch(1, 1)
        self._tracks, self._scale = (self._slider, *beneath), scale
        self._narrow = False
        self._arrange()
        playback.moved.connect(self._show_time)
        playback.changed.connect(self._show_state)

    def _arrange(self) -> None:
        narrow = self._narrow
        for place, track in enumerate(self._tracks):
            self._layout.removeWidget(track)
            self._layout.addWidget(track, place + narrow, int(not narrow), 1, 3 if narrow else 1)
        if self._scale:
            self._layout.removeWidget(self._scale)
            self._layout.addWidget(self._scale, *((0, 1) if narrow else (1, 2)))

    def minimumSizeHint(self) -> QSize:
        return QSize(_BUTTONS_WIDTH, super().minimumSizeHint().height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._time.setFixedWidth(min(max(self.width() - _BUTTONS_WIDTH, 0), _TIME_WIDTH))
        if self._narrow != (self.width() < _NARROW):
            self._narrow = not self._narrow
            self._arrange()

    def _step_size(self) -> float:
        return max(self._playback.step_size, self._playback.duration / _MOST_STEPS)

    def _scrubbed(self, steps: int) -> None:
        self._playback.pause()
        at_end = steps == self._slider.maximum()
        self._playback.seek(self._playback.duration if at_end else steps * self._step_size())

    def _show_state(self) -> None:
        playback = self._playback
        self.setEnabled(playback.duration > 0)
        self._play.show_icon("pause" if playback.playing else "play")
        self._loop.setChecked(playback.looping)
        self._speed.show_value(playback.speed)
        self._show_time()

    def _show_time(self) -> None:
        self._slider.blockSignals(True)
        self._slider.setMaximum(max(round(self._playback.duration / self._step_size()), 1))
        self._slider.setValue(round(self._playback.time / self._step_size()))
        self._slider.blockSignals(False)
        self._time.setText(self._describe(self._playback.time))
