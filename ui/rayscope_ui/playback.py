"""The playhead. Nothing else in the window reads a clock."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from PySide6.QtCore import QElapsedTimer, QObject, Qt, QTimer, Signal

_FRAME_MS = 16
_ON_STEP = 1e-4
_MOST_LAG = 0.3
"""Seconds behind a running game. Its samples come in batches, which this plays out smoothly."""


class Playback(QObject):
    moved = Signal(float)
    """The time changed."""
    changed = Signal()
    """The duration, the speed, looping or playing changed."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.time = 0.0
        self.duration = 0.0
        self.step_size = 1 / 60
        self._stops: Sequence[float] = ()
        self.speed = 1.0
        self.looping = True
        self.following = False
        """It plays just behind the end, which a running game keeps moving, until it is paused."""
        self._present = 0.0
        self._clock = QElapsedTimer()
        self._timer = QTimer(self, interval=_FRAME_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)

    @property
    def playing(self) -> bool:
        return self._timer.isActive()

    def set_range(self, duration: float, step_size: float = 1 / 60, stops: Sequence[float] = ()) -> None:
        """The time is clamped without `moved`, as whoever sets the range is about to redraw.

        `stops` are the times that `step` goes between, in order, when they are not evenly spaced.
        """
        self._stops = stops
        self.duration, self.step_size = duration, step_size
        self.time = min(self.time, duration)
        if not duration:
            self._timer.stop()
            self.following = False
        self.changed.emit()

    def seek(self, time: float) -> None:
        time = min(max(time, 0.0), self.duration)
        if time != self.time:
            self.time = time
            self.moved.emit(time)

    def step(self, count: int) -> None:
        self.pause()
        slack = _ON_STEP * self.step_size
        if count > 0:
            stop = bisect_right(self._stops, self.time + slack) + count - 1
        else:
            stop = bisect_left(self._stops, self.time - slack) + count
        if 0 <= stop < len(self._stops):
            self.seek(self._stops[stop])
            return
        steps = self.time / self.step_size
        base = math.floor(steps + _ON_STEP) if count > 0 else math.ceil(steps - _ON_STEP)
        self.seek((base + count) * self.step_size)

    def play(self) -> None:
        if self.duration:
            if self.time >= self.duration:
                self.seek(0.0)
            self._clock.start()
            self._timer.start(_FRAME_MS)
        self.changed.emit()

    def follow(self, present: float) -> None:
        """`present` is the game's time. It lies before the end where a flight is known in advance."""
        self._present = present
        if self.duration and not self.following:
            self.following = True
            self._clock.start()
            self._timer.start(2 * _FRAME_MS)
            self.seek(present)
            self.changed.emit()

    def pause(self) -> None:
        """Stops on a whole step, so that what is shown can be named and saved."""
        if self.playing:
            self._timer.stop()
            self.following = False
            if self.time < self.duration:
                self.seek(round(self.time / self.step_size) * self.step_size)
            self.changed.emit()

    def toggle(self) -> None:
        (self.pause if self.playing else self.play)()

    def set_speed(self, speed: float) -> None:
        self.speed = speed
        self.changed.emit()

    def set_looping(self, looping: bool) -> None:
        self.looping = looping
        self.changed.emit()

    def _tick(self) -> None:
        if self.following:
            self.seek(max(self.time + self._clock.restart() / 1000, self._present - _MOST_LAG))
            return
        time = self.time + self._clock.restart() / 1000 * self.speed
        self.seek(time % self.duration if self.looping else time)
        if self.time >= self.duration:
            self.pause()
