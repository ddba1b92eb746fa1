"""The log's part of the side panel: its files, what was read from them, and the user's corrections."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import asdict, replace
from PySide6.QtWidgets import QWidget

from rayscope.pong.diagnosis.results import Analysis
from rayscope.pong.recording import ROWS_PER_SECOND, Ends, Fields
from rayscope.scene.expectation import differences
from rayscope.scene.log import LogSettings
from rayscope.values import counted, figure
from rayscope_ui.document import Document
from rayscope_ui.jobs import Job
from rayscope_ui.pong.log_declarations import Declarations, edit_log, log_of
from rayscope_ui.pong.log_row import RowSection
from rayscope_ui.pong.logs import Logs
from rayscope_ui.shell import dialogs
from rayscope_ui.theme import font
from rayscope_ui.widgets.controls import Label, Line, Tone, ToolButton, button, column, fill, row
from rayscope_ui.widgets.fields import Choice
from rayscope_ui.widgets.form import Form, Section
from rayscope_ui.widgets.job_bar import JobBar
from rayscope_ui.widgets.pin import PinBox

_UNITS = {"s": "seconds", "ms": "milliseconds"}


class LogPanel(QWidget):
    def __init__(self, document: Document, job: Job) -> None:
        super().__init__()
        self._document = document
        self._names = Line(name="log_file"), Line(name="log_client_file")
        self._rows = [
            row((name, 1), ToolButton(f"log_close{tail}", "Close this log", act, icon_name="close"))
            for name, tail, act in (
                (self._names[0], "", lambda: self._set_files(self._files[1:], "Close the log")),
                (
                    self._names[1],
                    "_client",
                    lambda: self._set_files(self._files[:1], "Close the client's log"),
                ),
            )
        ]
        opener = button("log_open", "Open a log…", "Or drop it on the window", self._open)
        tip = "Compare a client's log with this one, the server's"
        self._add = button("log_add_client", "Add client log…", tip, self._add_client)
        self.follow = button(
            "log_follow", "Follow as it grows", "Keep to its end, as a game writes it", lambda: None
        )
        self.is_live = False
        """A running game is shown in place of the files."""
        self.bar = JobBar("log", "Analysing", job)
        self.retry = button("log_retry", "Analyse again", "Read the log once more", lambda: None)
        self._verdict = Label(name="log_verdict", wrap=True)
        self._verdict.setFont(font(bold=True))
        self._summary = Label(name="log_summary", wrap=True)
        self._coverage = Label(name="log_coverage", wrap=True)
        for label in (self._verdict, self._summary, self._coverage):
            label.setMinimumWidth(1)
        self.pin = PinBox("log")
        self.shown = Form("log", document)
        """Which ball and which plane."""
        self._ball = self.shown.add("ball", "Ball", Choice(), "The ball whose flight is drawn")
        self._plane = self.shown.add("plane", "Plane", Choice(), "From which side the box is seen")
        self.row = RowSection()
        self._declarations = Declarations(document)

        self._form = Form("log", document)
        self._choices = {
            key: self._form.add(key, label, Choice(), tip)
            for key, label, tip in (
                ("x", "Ball x", "The field with the ball's x"),
                ("y", "Ball y", "The field with the ball's y, or its z in a 3D game"),
                ("t", "Time", "The field with the time"),
                ("time_unit", "Time unit", "What the time is counted in"),
            )
        }
        self._form.edited.connect(lambda key, value: edit_log(document, **{key: value}))
        results = self._verdict, self._coverage, self._summary, self.pin, self.retry, self.shown
        self._result = Section("log_result", "Result", *results)
        self._taken = Section("log_fields", "Fields taken", self._form, expanded=False)
        self._declared = Section("log_size", "Declare the game", self._declarations, expanded=False)
        files = Section("log_files", "Files", *self._rows, row((opener, 1), (self._add, 1)), self.follow)
        self._file_section = files
        fill(self, column(files, self.bar, self._result, self._declared, self._taken, self.row))

    @property
    def _settings(self) -> LogSettings:
        return log_of(self._document)

    @property
    def _files(self) -> tuple[str, ...]:
        return self._settings.files

    def _chosen(self, title: str) -> tuple[str, ...]:
        folder = (self._document.folder / self._files[0]).parent if self._files else Path.cwd()
        return tuple(str(path.absolute()) for path in dialogs.choose_files(self, title, folder))

    def _open(self) -> None:
        if files := self._chosen("Open a log, or a server's and a client's"):
            self._document.edit(replace(self._document.scene, log=LogSettings(files=files)), "Open a log")

    def _add_client(self) -> None:
        if files := self._chosen("Add a client's log"):
            self._set_files((self._files[0], files[0]), "Add a client's log")

    def _set_files(self, files: tuple[str, ...], label: str) -> None:
        log = replace(self._settings, files=files) if files else None
        self._document.edit(replace(self._document.scene, log=log), label)

    def show_settings(self, taken: Fields | None, available: Sequence[str]) -> None:
        """Each choice starts with what is taken when the user chooses nothing."""
        settings, files = self._settings, self._files
        for place, (holder, name) in enumerate(zip(self._rows, self._names, strict=True)):
            holder.setVisible(place < len(files))
            if place < len(files):
                name.show_text(("Server: ", "Client: ")[place] * (len(files) > 1) + Path(files[place]).name)
        self._add.setVisible(bool(files))
        self.follow.setVisible(bool(files))
        self._file_section.setVisible(not self.is_live)
        for section in (self._result, self._taken, self._declared):
            section.setVisible(bool(files) or self.is_live)
        no_time = f"none: {ROWS_PER_SECOND:g} rows a second"
        for key, choice in self._choices.items():
            options: dict[Any, str] = (
                dict(_UNITS) if key == "time_unit" else {name: name for name in available}
            )
            options |= {"": no_time} if key == "t" else {}
            given, found = getattr(settings, key), getattr(taken, key, None)
            usual = "Automatic"
            if taken and given is None and (found or key == "t"):
                usual = f"{options.get(found, found)} (automatic)" if found else no_time
            choice.set_options(
                {None: usual} | options | ({given: given} if given not in (None, *options) else {})
            )
        self._form.show_row("time_unit", taken is None or taken.t is not None)
        self._form.show_values(asdict(settings))

    def show_state(self, verdict: str, tone: Tone = "", *, retry: bool = False) -> None:
        """While there is no analysis."""
        self._verdict.show_text(verdict, tone)
        self._show_results(visible=False)
        self._declarations.show_game(None)
        self.retry.setVisible(retry)

    def offer_fields(self) -> None:
        self._taken.expand()

    def _show_results(self, *, visible: bool) -> None:
        for part in (self._summary, self._coverage, self.pin, self.shown, self.row):
            part.setVisible(visible and not (self.is_live and part is self.pin))
        self.retry.hide()

    def show_analysis(self, logs: Logs, held: int | None) -> None:
        """`held`: how many findings wait for more play, if the game is still running."""
        analysis, settings = logs.analysis, self._settings
        log = analysis.logs[0]
        recording, game = log.recording, log.game
        self._show_results(visible=True)
        self._verdict.show_text(*_verdict(analysis, held))
        unchecked = len({each.kind for each in analysis.unchecked})
        coverage = f"{counted(len(analysis.checked), 'kind')} checked" + f", {unchecked} not in full" * bool(
            unchecked
        )
        self._coverage.show_text(coverage + f", {len(settings.ignore)} ignored" * bool(settings.ignore))
        samples = counted(len(recording.lines), "message" if game.messages else "sample")
        seconds = float(game.track.time.max()) - recording.elapsed
        lines = [f"{samples} in {figure(seconds, 4)} s, {recording.form}"]
        if log.fits:
            lines += [_ends("Walls", game.letter(walls.axis), walls.limits) for walls in game.arena.walls]
            lines.append(_ends("Paddles", game.letter(game.arena.along), log.paddles))
        if analysis.clock_offset is not None:
            lines.append(f"Clock offset: client {analysis.clock_offset:+.3f} s")
        self._summary.show_text("\n".join(lines), "muted")
        expect = settings.expect
        self.pin.show_differences(
            None if expect is None else differences(expect, analysis.report(), settings.tolerance)
        )
        self._declarations.show_game(log)
        self._ball.set_options({at: f"{at + 1} of {len(logs.balls):,}" for at in range(len(logs.balls))})
        self._plane.set_options({key: " and ".join(each.pitch.letters) for key, each in logs.planes.items()})
        self.shown.show_values({"ball": logs.ball, "plane": logs.plane})
        self.shown.show_row("ball", len(logs.balls) > 1)
        self.shown.show_row("plane", len(logs.planes) > 1)


def _verdict(analysis: Analysis, held: int | None) -> tuple[str, Tone]:
    qualifier = " in the latest samples" * any(log.recording.elapsed for log in analysis.logs)
    qualifier = qualifier or " so far" * (held is not None and not analysis.findings)
    qualifier += f", {len(analysis.accepted):,} accepted" * bool(analysis.accepted)
    if analysis.findings:
        return counted(len(analysis.findings), "finding") + qualifier, "warning"
    if held:
        return f"{counted(held, 'suspect')}: waiting for more play", "warning"
    if not all(log.fits for log in analysis.logs):
        return "Hardly checked: no model fits the motion", "warning"
    if not analysis.passed:
        return f"No findings{qualifier}, but a strict run fails", "warning"
    return f"✓ No findings{qualifier}", "good"


def _ends(name: str, letter: str, ends: Ends) -> str:
    if ends == (None, None):
        return f"{name}: unknown"
    return f"{name}: {letter} = " + " and ".join("unknown" if end is None else figure(end, 4) for end in ends)
