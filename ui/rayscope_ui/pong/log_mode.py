"""Log: the user's own game beside the ideal path, with what is wrong with it."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from typing import cast

import numpy as np

from rayscope.pong.diagnosis.results import LogFinding
from rayscope.pong.field import Field
from rayscope.pong.path import unfold_near
from rayscope.pong.recording import ROWS_PER_SECOND
from rayscope.scene.log import LogSettings
from rayscope_ui.pong.drawing import Ball, Bat, Drawing, Moment
from rayscope_ui.pong.log_drawing import LogDrawing, Logs, kind_text, stretch_at
from rayscope_ui.pong.log_job import LogJob
from rayscope_ui.pong.log_pages import FindingsPage
from rayscope_ui.pong.log_panel import LogPanel
from rayscope_ui.pong.mode import Mode, Stage
from rayscope_ui.pong.pitch import Pitch
from rayscope_ui.pong.strip import Level
from rayscope_ui.pong.time_plot import TimePlot
from rayscope_ui.theme import theme
from rayscope_ui.widgets.controls import Label, column

_FORMS = (
    "CSV, JSON, JSON Lines, socket.io frames, a browser's HAR or console output, with the ball's x and y."
)


class LogMode(Mode):
    hint = "Click a finding to go to its instant, or a line of the file. The comma and period keys step."

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage, "log")
        self._work = LogJob(self)
        self._work.settled.connect(self._settled)
        self._logs: Logs | None = None
        self._drawing: LogDrawing | None = None
        self._finding: LogFinding | None = None
        self._by_time: list[tuple[float, int]] = []
        """Each finding's time and row."""
        self._listed = 0
        """Which log's lines are shown."""
        self._exact: tuple[float, int, int] | None = None
        """The playhead, the sample and the line that the user chose. Rows may share a time."""
        self._available: tuple[str, ...] = ()
        self.panel = self._controls = LogPanel(self.document, self._work.job)
        self._controls.bar.cancelled.connect(self._cancelled)
        self._controls.retry.clicked.connect(self._retry)
        self._page = FindingsPage()
        self._page.table.chosen.connect(self._choose_finding)
        self._page.lines.chosen.connect(self._choose_line)
        self._plot = TimePlot("log_distance", self.playback)
        self._plotted = Label(name="log_distance_title")
        self._plotted.setMinimumWidth(1)
        self._plotted.setContentsMargins(10, 3, 0, 3)
        self.pages.addTab(self._page, "Findings")
        self.pages.addTab(column(self._plotted, (self._plot, 1)), "Distance from the ideal")

    def forget(self) -> None:
        self._work.forget()
        self._logs = self._finding = self._exact = None

    def _settled(self) -> None:
        if self.in_front:
            self.refresh()

    def _cancelled(self) -> None:
        self._work.logs = None
        self.refresh()

    def _retry(self) -> None:
        self._work.start()
        self.refresh()

    def refresh(self) -> None:
        settings, work = self.document.scene.log or LogSettings(), self._work
        paths = [path.resolve() for path in settings.paths(self.document.folder)]
        if paths[:1] != work.paths[:1]:
            self._available, self._finding = (), None
            if work.paths:
                self.time = 0.0
                self.views.frame_all()
        work.want(paths, settings)
        self._logs, self._drawing = work.logs, None
        fields = work.logs.analysis.logs[0].recording.fields if work.logs else None
        self._available = fields.available if fields else getattr(work.failure, "available", self._available)
        self._controls.show_settings(fields, self._available)
        self._page.show_findings(work.logs)
        warnings = work.logs.analysis.warnings if work.logs else ()
        self.stage.notices.show_warnings([self._short(warning) for warning in warnings])
        if work.logs:
            self._show_logs(work.logs)
        else:
            self._show_nothing()

    def _short(self, message: str) -> str:
        for path in self._work.paths:
            message = message.replace(str(path), path.name)
        return message

    def _show_nothing(self) -> None:
        work = self._work
        if work.failure:
            banner = "This log cannot be analysed"
            self._controls.show_state(banner, "bad", retry=True)
            advice = (
                "Choose the ball's fields under “Fields taken”, or open another log."
                if self._available
                else "Mend the file, and it is read again when saved. Or open another log."
            )
            self._page.explain(self._short(str(work.failure)), advice, "bad")
        elif work.paths:
            banner = "Cancelled" if work.is_cancelled else "Analysing…"
            self._controls.show_state(banner, retry=work.is_cancelled)
            self._page.explain("")
        else:
            banner = "Drop your game's log here"
            self._page.explain("Drop a log on the window, or use “Open a log…”.", _FORMS)
        outline = Pitch.of(Field())
        self.views.show_drawing(Drawing(Pitch(outline.outline, outline.tile, (None, None), (None, None))))
        self.views.show_moment(Moment(banner=banner))
        self.stage.strip.show_marks(())
        self._plot.show_levels([], 0.0)
        self.set_range(0.0)

    def _show_logs(self, logs: Logs) -> None:
        analysis, look = logs.analysis, theme()
        first, findings = logs.views[0], analysis.findings
        self._controls.show_analysis(analysis)
        self._by_time = sorted((logs.time_of_finding(found), row) for row, found in enumerate(findings))
        self._listed = min(self._listed, len(analysis.logs) - 1)
        if self._exact and self._exact[1] >= len(logs.views[self._listed].time):
            self._exact = None
        same = self._finding and (self._finding.log, self._finding.kind, self._finding.line)
        self._select(next((row for row, f in enumerate(findings) if (f.log, f.kind, f.line) == same), None))

        duration = max(
            float(log.game.track.time.max()) + shift
            for log, shift in zip(analysis.logs, logs.shifts, strict=False)
        )
        levels: list[Level] = [(first.time, first.distance, look.red)]
        title = "Distance from the logged ball to the ideal one, against seconds"
        if analysis.comparison:
            apart = np.nan_to_num(analysis.comparison.distance)
            levels.append((logs.views[1].time + logs.shifts[1], apart, look.violet))
            title = "Red: the server's ball from the ideal. Violet: the client's from the server's"
        self._plotted.show_text(title, "muted")
        self._plot.show_levels(levels, duration)
        tip = f"Amber: a finding. Below: the distance from the {'server' if analysis.comparison else 'ideal'}"
        marks = [time for time, _ in self._by_time], look.amber
        self.stage.strip.show_marks([marks], tip, levels[-1], least=logs.pitch.span / 10)
        intervals = np.diff(first.time[:2000])
        intervals = intervals[intervals > 0]
        usual = float(np.median(intervals)) if len(intervals) else 1 / ROWS_PER_SECOND
        self.set_range(duration, usual, cast(Sequence[float], first.time))

    def _select(self, row: int | None) -> None:
        findings = self._logs.analysis.findings if self._logs else ()
        found = None if row is None else findings[row]
        self._finding = found if found and self._logs and self._logs.shows(found) else None
        self._page.table.select_rows([] if row is None else [row])
        if found:
            if found.log != self._listed:
                self._listed, self._exact = found.log, None
            self._page.explain(
                f"{kind_text(found)}. {found.message}", found.cause and f"Usual cause: {found.cause}"
            )
        elif findings:
            self._page.explain("Click a finding to go to its instant and its lines.")
        else:
            self._page.explain("No fault was found. Click a line of the file to go to its instant.")

    def _choose_finding(self, rows: list[int]) -> None:
        self.playback.pause()
        if rows and self._logs:
            found = self._logs.analysis.findings[rows[0]]
            if found.log == 0 and not self._logs.shows(found):
                self._logs = self._work.logs = Logs.of(self._logs.analysis, found.ball)
                self._drawing = None
                self._show_logs(self._logs)
            self._select(rows[0])
            sample = self._logs.sample_at(found.log, self._logs.time_of_finding(found))
            self._go_to(self._logs, found.sample if self._finding else sample, found.line, centred=True)
            self.views.show_ball()

    def _choose_line(self, line: int) -> None:
        listed = self._listed
        self.playback.pause()
        if self._logs:
            self._listed = listed
            self._go_to(self._logs, self._logs.views[listed].sample_at_line(line), line, centred=False)

    def _go_to(self, logs: Logs, sample: int, line: int, *, centred: bool) -> None:
        time = min(max(logs.time_of(self._listed, sample), 0.0), self.playback.duration)
        self._exact = time, sample, line
        self._show_instant(logs, time, centred=centred)
        self.playback.seek(time)

    def _place(self, logs: Logs, time: float) -> tuple[list[int], int]:
        """Each log's sample, and the line of the one that is listed."""
        samples = [logs.sample_at(log, time) for log in range(len(logs.analysis.logs))]
        if self._exact and self._exact[0] == time:
            _, samples[self._listed], line = self._exact
            return samples, line
        return samples, int(logs.views[self._listed].lines[samples[self._listed]])

    def describe(self, time: float) -> str:
        return f"{time:.2f} s, line {self._place(self._logs, time)[1]:,}" if self._logs else ""

    def show_time(self) -> None:
        logs, time = self._logs, self.playback.time
        if logs is None:
            return
        if self._exact and self._exact[0] != time:
            self._exact = None
        begun = bisect_right(self._by_time, time + 1e-6, key=lambda entry: entry[0])
        if begun and not self._exact:
            row = self._by_time[begun - 1][1]
            found = logs.analysis.findings[row]
            at, log = logs.sample_at(found.log, time), logs.views[found.log]
            if (
                logs.shows(found)
                and found is not self._finding
                and stretch_at(log, at).start <= found.last_sample
            ):
                self._select(row)
        self._show_instant(logs, time, centred=not self._exact and not self.playback.playing)

    def _show_instant(self, logs: Logs, time: float, *, centred: bool) -> None:
        samples, line = self._place(logs, time)
        stretch, drawing = stretch_at(logs.views[0], samples[0]), self._drawing
        if drawing is None or drawing.stretch != stretch or drawing.finding is not self._finding:
            self._drawing = drawing = LogDrawing(logs, stretch, self._finding)
            self.views.show_drawing(drawing)
        self.views.show_moment(_moment(logs, samples, with_ideal=samples[0] < drawing.ideal.stop))
        self._plot.show_playhead()
        if self.pages.currentWidget() is self._page:
            own = self._finding if self._finding and self._finding.log == self._listed else None
            self._page.lines.show_line(logs.analysis.logs[self._listed], line, own, centred=centred)


def _moment(logs: Logs, samples: list[int], *, with_ideal: bool) -> Moment:
    view, at, look = logs.views[0], samples[0], theme()
    ideal = (float(each[at]) for each in (view.ideal_along, view.ideal_across, view.ideal_unfolded))
    ball = Ball(float(view.along[at]), float(view.across[at]), float(view.unfolded[at]))
    balls = [ball, Ball(next(ideal), next(ideal), next(ideal), look.green)][: 1 + with_ideal]
    for sample in samples[1:]:
        along, across = (float(values[sample]) for values in logs.track(1))
        balls.append(
            Ball(along, across, unfold_near(across, ball.unfolded, *logs.pitch.tile), look.violet, "client")
        )
    # Each paddle is a mere mark at its logged point.
    bats = [
        Bat(end, position, 0.0, paddle.thing.name)
        for end, paddle in enumerate(logs.analysis.logs[0].game.arena.paddles)
        if paddle and math.isfinite(position := float(paddle.position[view.samples][at]))
    ]
    return Moment(balls, bats=bats)
