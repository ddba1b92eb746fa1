"""Any logged field, the speed, the tick length or the distance from the ideal, against time."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from rayscope.pong.diagnosis.view import speeds
from rayscope.pong.recording import Floats
from rayscope.values import figure
from rayscope_ui.jobs import Job
from rayscope_ui.playback import Playback
from rayscope_ui.pong.logs import Logs
from rayscope_ui.pong.strip import Level
from rayscope_ui.pong.time_plot import TimePlot
from rayscope_ui.theme import font, theme
from rayscope_ui.widgets.controls import Line, column, fill, row
from rayscope_ui.widgets.fields import Choice

Series = tuple[str, str]
"""What is plotted: "field" and its name, or something worked out and ""."""

_DISTANCE, _SPEED, _TICK, _NOTHING = (("distance", ""), ("speed", ""), ("tick", ""), ("nothing", ""))


def distances(logs: Logs) -> list[Level]:
    """The ball's from the ideal, and the client's from the server's."""
    first, look = logs.views[0], theme()
    levels = [(first.time, first.distance, look.red)] * logs.analysis.logs[0].fits
    if comparison := logs.analysis.comparison:
        levels.append((logs.views[1].time + logs.shifts[1], np.nan_to_num(comparison.distance), look.violet))
    return levels


def _offered(logs: Logs) -> dict[Series, str]:
    log = logs.analysis.logs[0]
    offered = {_DISTANCE: "Distance from the ideal"} if distances(logs) else {}
    offered[_SPEED] = "Speed, units a second"
    if log.game.track.timed and not log.game.messages:
        offered[_TICK] = "Tick length, ms"
    return offered | {("field", name): name for name in log.recording.fields.available}


def _values(logs: Logs, series: Series) -> list[tuple[Floats, Floats]]:
    """Times and finite values for each log that has them. A field is read from the file's text."""
    found = []
    for log, view, shift in zip(logs.analysis.logs, logs.views, logs.shifts, strict=False):
        recording = log.game.track.recording
        if series == _SPEED:
            values = speeds(log.game)[view.samples]
        elif series == _TICK:
            values = np.diff(recording.time[view.samples], prepend=np.nan) * 1000
        elif recording.column and series[1] in recording.fields.available:
            values = recording.column(series[1])[view.samples]
        else:
            continue
        finite = np.isfinite(values)
        found.append((view.time[finite] + shift, values[finite]))
    return found


class _Lane(QObject):
    """One plot, with the choice of what it shows and the value at the playhead."""

    def __init__(self, page: QWidget, name: str, plot_name: str, playback: Playback, series: Series) -> None:
        super().__init__(page)
        self._playback, self.series, self._optional = playback, series, series == _NOTHING
        self._logs: Logs | None = None
        self._levels: Sequence[Level] = ()
        self._job = Job(self)
        self.plot = TimePlot(plot_name, playback)
        self.choice = Choice()
        self.choice.setObjectName(name)
        self.choice.setAccessibleName("What to plot")
        self.choice.edited.connect(self._choose)
        self._value = Line(name=f"{name}_value")
        self._value.setFont(font(figures=True))
        self._value.setContentsMargins(7, 0, 0, 0)
        self._job.failed.connect(lambda message: self._value.show_text(message, "bad"))
        self.legend = column(self.choice, self._value, None, spacing=2)

    def _choose(self, series: Series) -> None:
        self.series = series
        if self._logs:
            self.show_logs(self._logs)

    def show_logs(self, logs: Logs) -> None:
        self._logs, offered = logs, _offered(logs)
        offered = {_NOTHING: "No second plot"} | offered if self._optional else offered
        self.series = series = self.series if self.series in offered else next(iter(offered))
        self.choice.set_options(offered)
        self.choice.show_value(series)
        self._job.cancel()
        self.plot.setVisible(series != _NOTHING)
        self._value.setVisible(series != _NOTHING)
        inks = theme().red, theme().violet

        def deliver(found: list[tuple[Floats, Floats]]) -> None:
            self._show(logs, [(*pair, ink) for pair, ink in zip(found, inks, strict=False)])

        if series in (_DISTANCE, _NOTHING):
            self._show(logs, distances(logs) * (series == _DISTANCE))
        else:
            self._job.start(lambda _: _values(logs, series), deliver)

    def _show(self, logs: Logs, levels: Sequence[Level]) -> None:
        self._levels = [level for level in levels if len(level[0])]
        marks = [logs.time_of_finding(found) for found in logs.analysis.findings]
        self.plot.show_levels(self._levels, logs.duration, marks)
        self.show_playhead()

    def show_playhead(self) -> None:
        now = self._playback.time + 1e-6
        texts = [
            figure(float(values[max(int(np.searchsorted(time, now)) - 1, 0)]), 5)
            for time, values, _ in self._levels
        ]
        self._value.show_text(", client ".join(texts))
        self.plot.show_playhead()


class PlotsPage(QWidget):
    """Two plots on one time axis. They are worked out only while the page is in sight."""

    def __init__(self, playback: Playback) -> None:
        super().__init__()
        self._lanes = first, second = (
            _Lane(self, "log_plotted", "log_distance", playback, _DISTANCE),
            _Lane(self, "log_also_plotted", "log_second_plot", playback, _NOTHING),
        )
        self._logs: Logs | None = None
        second.plot.setXLink(first.plot)
        second.choice.edited.connect(self._share_axis)
        legends = column((first.legend, 4), (second.legend, 5), margins=(6, 4))
        legends.setFixedWidth(200)
        fill(self, row(legends, (column((first.plot, 4), (second.plot, 5)), 1), spacing=0))

    def _share_axis(self) -> None:
        first, second = self._lanes
        first.plot.getPlotItem().showAxis("bottom", second.series == _NOTHING)

    def show_instant(self, logs: Logs) -> None:
        is_new, self._logs = logs is not self._logs, logs
        for lane in self._lanes:
            lane.show_logs(logs) if is_new else lane.show_playhead()
        if is_new:
            self._share_axis()
