"""Log: the user's own game beside the ideal path, with what is wrong with it."""

import dataclasses
from bisect import bisect_right
from collections.abc import Sequence
from typing import Any, cast

import numpy as np
from msgspec.structs import replace

from rayscope.errors import InputError
from rayscope.pong.diagnosis.results import LogFinding
from rayscope.pong.field import Field
from rayscope.pong.recording import ROWS_PER_SECOND
from rayscope.scene.log_analysis import judged, with_accepted, with_pinned
from rayscope.scene.pong_tables import PongSettings
from rayscope_ui.pong.drawing import Drawing, Moment
from rayscope_ui.pong.launch_panel import edit_pong
from rayscope_ui.pong.log_declarations import edit_log, log_of
from rayscope_ui.pong.log_drawing import LogDrawing, close_up, stretch_at
from rayscope_ui.pong.log_job import LogJob
from rayscope_ui.pong.log_live import LogLive
from rayscope_ui.pong.log_moment import moment_at
from rayscope_ui.pong.log_pages import ChecksPage, FindingsPage
from rayscope_ui.pong.log_panel import LogPanel
from rayscope_ui.pong.log_plots import PlotsPage, distances
from rayscope_ui.pong.log_row import launch_at
from rayscope_ui.pong.logs import Logs, kind_text
from rayscope_ui.pong.mode import Mode, Stage
from rayscope_ui.pong.pitch import Pitch
from rayscope_ui.shell.share_menu import share_button
from rayscope_ui.theme import theme

_FORMS = (
    "CSV, JSON, JSON Lines, socket.io frames, a browser's HAR or console output, with the ball's x and y."
)


def _identity(found: Any) -> tuple[int, str, int]:
    """Of a finding or its acceptance. It lasts from one analysis to the next."""
    return found.log, found.kind, found.line


class LogMode(Mode):
    hint = "Click a finding or a line to go there. Comma and period step, the wheel zooms, and F frames all."

    def __init__(self, stage: Stage) -> None:
        super().__init__(stage, "log")
        self._work = LogJob(self)
        self._work.settled.connect(self._settled)
        self._game = LogLive(self, self._work)
        self.logs: Logs | None = None
        """What is shown."""
        self.selected_finding: LogFinding | None = None
        self._drawing: LogDrawing | None = None
        self._shown: dict[str, Any] = {"ball": 0, "plane": None}
        self._is_new = True
        """The analysis that the user asked for has not been shown yet."""
        self._by_time: list[LogFinding] = []
        self._listed = 0
        """Which log's lines are shown."""
        self._exact: tuple[float, int, int] | None = None
        """The playhead, the sample and the line that the user chose. Rows may share a time."""
        self._available: tuple[str, ...] = ()
        self.panel = self._controls = controls = LogPanel(self.document, self._work.job)
        controls.bar.cancelled.connect(self._cancelled)
        controls.follow.clicked.connect(self._game.follow_files)
        controls.retry.clicked.connect(self._retry)
        controls.pin.pin.connect(self._pin)
        controls.pin.unpin.connect(lambda: edit_log(self.document, "Unpin the log", expect=None))
        controls.shown.edited.connect(lambda key, value: self._turn_to(**{key: value}))
        controls.row.fly.clicked.connect(self._fly)
        self._work.job.busy_changed.connect(controls.pin.setDisabled)
        self.findings_page = page = FindingsPage()
        page.chosen.connect(self.go_to_finding)
        self.playback.moved.connect(self._follow_play)
        page.filtered.connect(self._filtered)
        page.accept.clicked.connect(self._accept)
        page.ignore.clicked.connect(self._ignore)
        for entry in ("copy_finding", "save_case"):
            page.add_action(share_button("log", entry))
        page.lines.chosen.connect(self._choose_line)
        self._plots, self._checks = PlotsPage(self.playback), ChecksPage()
        self.pages.addTab(page, "Findings")
        self.pages.addTab(self._plots, "Plots")
        self.pages.addTab(self._checks, "Checks")
        self.add_beside_pages(page.filter)

    def forget(self) -> None:
        self._work.forget()
        self.logs = self.selected_finding = self._exact = None
        self._shown = {"ball": 0, "plane": None}

    def restore(self, pong: PongSettings) -> None:
        self._shown = {"ball": pong.ball, "plane": pong.plane}

    def stamp(self, pong: PongSettings) -> PongSettings:
        return replace(pong, **self._shown)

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
        settings, work = log_of(self.document), self._work
        paths = [path.resolve() for path in settings.paths(self.document.folder)]
        is_live = self._controls.is_live = self._game.takes_over(paths)
        if not is_live and paths[:1] != work.paths[:1]:
            self._available, self.selected_finding, self._is_new = (), None, True
            if work.paths:
                self.time, self._shown = 0.0, {"ball": 0, "plane": None}
                self.views.frame_all()
        if not is_live:
            work.want(paths, settings)
        self._is_new |= work.job.busy
        fields = work.logs.analysis.logs[0].recording.fields if work.logs else None
        self._available = fields.available if fields else getattr(work.failure, "available", self._available)
        self._controls.show_settings(fields, self._available)
        for page in (self._plots, self._checks):
            self.pages.setTabVisible(self.pages.indexOf(page), work.logs is not None)
        if work.logs is None:
            self._show_nothing()
            return
        self.show_logs(work.logs)
        if is_live:
            self._game.keep_up()
        elif self._is_new and not work.job.busy:
            self._is_new = False
            self._go_to_first()

    def _short(self, message: str) -> str:
        for path in self._work.paths:
            message = message.replace(str(path), path.name)
        return message

    def _show_nothing(self) -> None:
        work, page = self._work, self.findings_page
        self.logs = self._drawing = None
        page.show_findings(None)
        if self._controls.is_live:
            banner, advice = self._game.waiting
            self._controls.show_state("No ball yet")
            page.explain(str(work.failure or advice), advice if work.failure else "")
            if work.failure and self._available:
                self._controls.offer_fields()
        elif work.failure:
            banner = "This log cannot be analysed"
            self._controls.show_state(banner, "bad", retry=True)
            advice = "Mend the file, and it is read again when saved. Or open another log."
            if hasattr(work.failure, "available") and self._available:
                advice = "Choose the ball's fields under “Fields taken”, or open another log."
                self._controls.offer_fields()
            page.explain(self._short(str(work.failure)), advice, "bad")
        elif work.paths:
            banner = "Cancelled" if work.is_cancelled else "Analysing…"
            self._controls.show_state(banner, retry=work.is_cancelled)
            page.explain("")
        else:
            banner = "Drop your game's log here"
            self._controls.show_state("")
            page.explain("Drop a log on the window, or use “Open a log…”.", _FORMS)
        outline = Pitch.of(Field())
        drawing = Drawing(Pitch(outline.outline, outline.tile, (None, None), (None, None)))
        drawing.unfolds = False
        self.views.show_drawing(drawing)
        self.views.show_moment(Moment(banner=banner))
        self.stage.notices.show_warnings(())
        self.stage.strip.show_marks(())
        self.set_range(0.0)

    def show_logs(self, logs: Logs) -> None:
        """Shows an analysis. The playhead, the views and the selected finding stay as they are."""
        analysis = judged(logs.analysis, log_of(self.document))
        self.logs = logs = dataclasses.replace(logs, analysis=analysis).showing(**self._shown)
        self._drawing = None
        warnings = [self._short(warning) for warning in analysis.warnings]
        self.stage.notices.show_warnings(warnings)
        self._controls.show_analysis(logs, self._game.held)
        self._checks.show_checks(analysis, warnings)
        doubts = len({each.kind for each in analysis.unchecked})
        self.pages.setTabText(
            self.pages.indexOf(self._checks), "Checks" + f": {doubts} not in full" * bool(doubts)
        )
        self._listed = min(self._listed, len(analysis.logs) - 1)
        if self._exact and self._exact[1] >= len(logs.views[self._listed].time):
            self._exact = None
        self.findings_page.show_findings(logs)
        self._take_listed(logs)
        time = logs.views[0].time
        intervals = np.diff(time[:2000])
        intervals = intervals[intervals > 0]
        usual = float(np.median(intervals)) if len(intervals) else 1 / ROWS_PER_SECOND
        self.set_range(logs.duration, usual, cast(Sequence[float], time))

    def _take_listed(self, logs: Logs) -> None:
        """Marks the findings that pass the filter, and keeps the selection if it is among them."""
        listed, before = self.findings_page.listed, self.selected_finding
        self._by_time = sorted(listed, key=logs.time_of_finding)
        same = (found for found in listed if before and _identity(found) == _identity(before))
        self._select(next(same, None))
        marks = [logs.time_of_finding(found) for found in self._by_time], theme().amber
        name = f"off the {'server' if logs.analysis.comparison else 'ideal'}"
        level = next(reversed(distances(logs)), None)
        self.stage.strip.show_marks([marks], "Amber: a finding", level, logs.pitch.span / 10, name)

    def _filtered(self) -> None:
        if self.logs:
            self._take_listed(self.logs)
            if self.selected_finding is None and self._by_time:
                self.go_to_finding(self._by_time[0])
            self.show_time()

    def _select(self, found: LogFinding | None) -> None:
        self.selected_finding = found
        self.findings_page.select(found)
        if found and found.log != self._listed:
            self._listed, self._exact = found.log, None

    def _turn_to(self, **shown: Any) -> None:
        """Another ball, or another plane."""
        if self.logs and any(getattr(self.logs, key) != value for key, value in shown.items()):
            if shown.get("plane", self.logs.plane) != self.logs.plane:
                self.views.frame_all()
            self._shown |= shown
            self._exact = None
            self.show_logs(self.logs)

    def _follow_play(self, time: float) -> None:
        """In a game whose balls come and go, one that is in play takes the place of one that is gone."""
        if self.in_front and self.logs and not self._exact:
            in_play = self.logs.in_play(time)
            if in_play and self.logs.ball not in in_play:
                self._turn_to(ball=in_play[0])

    def _go_to_first(self) -> None:
        """To the first finding, unless the scene was saved at another instant or with a view of its own."""
        if self.logs and not (self.views.mirrored.chosen or self.views.unfolded.chosen):
            there = (f for f in self._by_time if self.time in (0.0, self.logs.time_of_finding(f)))
            if found := next(there, None):
                self.go_to_finding(found)

    def go_to_finding(self, found: LogFinding) -> None:
        """Selects one of the shown analysis's findings, and zooms in on it."""
        self.playback.pause()
        if self.logs is None:
            return
        if found not in self.findings_page.listed:
            self.findings_page.show_kind(None)
        if found.log == 0:
            self._turn_to(ball=found.ball)
            self._turn_to(plane=self.logs.plane_of(found))
        logs = self.logs
        self._select(found if found in self.findings_page.listed else None)
        shown = logs.shows(found)
        sample = found.sample if shown else logs.sample_at(found.log, logs.time_of_finding(found))
        self._listed = found.log
        self._go_to(logs, sample, found.line, centred=True)
        self.views.unfolded.frame_all()
        self.views.mirrored.frame(close_up(logs, found) if shown else None)

    def _choose_line(self, line: int) -> None:
        listed = self._listed
        self.playback.pause()
        if self.logs is None:
            return
        self._listed = listed
        holders = [
            at for at, ball in enumerate(self.logs.balls) if ball.lines[ball.sample_at_line(line)] == line
        ]
        if listed == 0 and holders and self.logs.ball not in holders:
            self._turn_to(ball=holders[0])
        self._go_to(self.logs, self.logs.views[listed].sample_at_line(line), line, centred=False)

    def _go_to(self, logs: Logs, sample: int, line: int, *, centred: bool) -> None:
        time = min(max(logs.time_of(self._listed, sample), 0.0), self.playback.duration)
        self._exact = time, sample, line
        self._show_instant(logs, time, centred=centred)
        self.playback.seek(time)

    def _accept(self) -> None:
        found, settings = self.selected_finding, log_of(self.document)
        if found is None:
            return
        others = tuple(each for each in settings.accepted if _identity(each) != _identity(found))
        if others != settings.accepted:
            edit_log(self.document, "Take back an accepted finding", accepted=others)
            return
        place = self.findings_page.listed.index(found)
        edit_log(self.document, "Accept a finding", accepted=with_accepted(settings, [found]).accepted)
        for following in self.findings_page.listed[place : place + 1]:
            self.go_to_finding(following)

    def _ignore(self) -> None:
        if found := self.selected_finding:
            ignored = tuple(dict.fromkeys((*log_of(self.document).ignore, found.kind)))
            edit_log(self.document, "Ignore a kind of finding", ignore=ignored)
            way_back = "Undo, or Declare the game → Ignore, brings it back"
            self.document.noted.emit(f"{kind_text(found.kind)} is ignored. {way_back}")

    def _pin(self) -> None:
        if self.logs:
            expect = with_pinned(log_of(self.document), self.logs.analysis).expect
            edit_log(self.document, "Pin the log", expect=expect)

    def _fly(self) -> None:
        if self.logs is None:
            return
        samples, line = self._place(self.logs, self.playback.time)
        try:
            launch, moved = launch_at(self.logs, samples[0])
        except InputError as error:
            self.document.refuse(str(error))
            return
        edit_pong(self.document, "Start a Flight from the log", got=None, **launch)
        self.stage.show_mode("flight")
        self.playback.seek(0.0)
        self.document.noted.emit(f"This flight starts from line {line:,}" + f"; {moved}" * bool(moved))

    def _place(self, logs: Logs, time: float) -> tuple[list[int], int]:
        """Each log's sample, and the line of the one that is listed."""
        samples = [logs.sample_at(log, time) for log in range(len(logs.analysis.logs))]
        if self._exact and self._exact[0] == time:
            _, samples[self._listed], line = self._exact
            return samples, line
        return samples, int(logs.views[self._listed].lines[samples[self._listed]])

    def describe(self, time: float) -> str:
        return f"{time:.2f} s, line {self._place(self.logs, time)[1]:,}" if self.logs else ""

    def show_time(self) -> None:
        logs, time = self.logs, self.playback.time
        if logs is None:
            return
        if self._exact and self._exact[0] != time:
            self._exact = None
        begun = bisect_right(self._by_time, time + 1e-6, key=logs.time_of_finding)
        if begun and not self._exact:
            found = self._by_time[begun - 1]
            stretch = stretch_at(logs.views[found.log], logs.sample_at(found.log, time))
            if (
                logs.shows(found)
                and found is not self.selected_finding
                and stretch.start <= found.last_sample
            ):
                self._select(found)
        self._show_instant(logs, time, centred=not self._exact and not self.playback.playing)

    def _show_instant(self, logs: Logs, time: float, *, centred: bool) -> None:
        samples, line = self._place(logs, time)
        stretch, drawing = stretch_at(logs.views[0], samples[0]), self._drawing
        found = self.selected_finding if self.selected_finding and logs.shows(self.selected_finding) else None
        is_first = drawing is None
        if drawing is None or drawing.stretch != stretch or drawing.finding is not found:
            self._drawing = drawing = LogDrawing(logs, stretch, found)
            self.views.show_drawing(drawing)
        self.views.show_moment(moment_at(logs, samples, with_ideal=samples[0] < drawing.ideal.stop))
        if self.views.mirrored.close_up and not (drawing.shows_finding and self.views.sees_ball()):
            self.views.mirrored.frame_all()
        if self.playback.following and not is_first:
            # The tables take longer to paint than the pictures, and nobody reads them at this pace.
            return
        listed = logs.analysis.logs[self._listed]
        self._controls.row.show_line(listed, line)
        if self.pages.currentWidget() is self._plots:
            self._plots.show_instant(logs)
        elif self.pages.currentWidget() is self.findings_page:
            own = found if found and found.log == self._listed else None
            self.findings_page.lines.show_line(listed, line, own, centred=centred)
