"""The log's part of the side panel: its files, what was read from them, and the user's corrections."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import asdict, replace
from PySide6.QtWidgets import QWidget

from rayscope.pong.diagnosis.results import Analysis
from rayscope.pong.recording import ROWS_PER_SECOND, Ends, Fields
from rayscope.scene.log import LogSettings
from rayscope.values import counted, figure
from rayscope_ui.document import Document
from rayscope_ui.jobs import Job
from rayscope_ui.shell import dialogs
from rayscope_ui.theme import font
from rayscope_ui.widgets.controls import Label, Line, Tone, ToolButton, button, column, fill, row
from rayscope_ui.widgets.fields import Choice, NumberField, VectorField
from rayscope_ui.widgets.form import Form, Section
from rayscope_ui.widgets.job_bar import JobBar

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
        self.bar = JobBar("log", "Analysing", job)
        self.retry = button("log_retry", "Analyse again", "Read the log once more", lambda: None)
        self._verdict = Label(name="log_verdict", wrap=True)
        self._verdict.setFont(font(bold=True))
        self._summary = Label(name="log_summary", wrap=True)
        self._rule = Label(name="log_wall_rule", wrap=True)
        for label in (self._verdict, self._summary, self._rule):
            label.setMinimumWidth(1)

        self._form, self._size = Form("log", document), Form("log", document)
        self._choices = {
            key: self._form.add(key, label, Choice(), tip)
            for key, label, tip in (
                ("x", "Ball x", "The field with the ball's x"),
                ("y", "Ball y", "The field with the ball's y, or its z in a 3D game"),
                ("t", "Time", "The field with the time"),
                ("time_unit", "Time unit", "What the time is counted in"),
            )
        }
        self._size.add("field", "Size", VectorField(2, "from the log"), "The field's width and height")
        self._size.add(
            "radius", "Ball radius", NumberField("from the log"), "It counts together with the size"
        )
        self._form.edited.connect(self._correct)
        self._size.edited.connect(self._correct)
        self._result = Section("log_result", "Result", self._verdict, self._summary, self._rule, self.retry)
        self._taken = Section("log_fields", "Fields taken", self._form)
        self._declared = Section("log_size", "Field", self._size, expanded=False)
        files = Section("log_files", "Files", *self._rows, row((opener, 1), (self._add, 1)))
        fill(self, column(files, self.bar, self._result, self._taken, self._declared))

    @property
    def _settings(self) -> LogSettings:
        return self._document.scene.log or LogSettings()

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

    def _correct(self, key: str, value: object) -> None:
        self._document.try_edit(
            lambda: replace(self._document.scene, log=replace(self._settings, **{key: value})),
            f"Change the log's {key.replace('_', ' ')}",
        )

    def show_settings(self, taken: Fields | None, available: Sequence[str]) -> None:
        """Each choice starts with what is taken when the user chooses nothing."""
        settings, files = self._settings, self._files
        for place, (holder, name) in enumerate(zip(self._rows, self._names, strict=True)):
            holder.setVisible(place < len(files))
            if place < len(files):
                name.show_text(("Server: ", "Client: ")[place] * (len(files) > 1) + Path(files[place]).name)
        self._add.setEnabled(bool(files))
        for section in (self._result, self._taken, self._declared):
            section.setVisible(bool(files))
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
        self._size.show_values(asdict(settings))

    def show_state(self, verdict: str, tone: Tone = "", *, retry: bool = False) -> None:
        self._verdict.show_text(verdict, tone)
        self._summary.hide()
        self._rule.hide()
        self.retry.setVisible(retry)

    def show_analysis(self, analysis: Analysis) -> None:
        log, count = analysis.logs[0], len(analysis.findings)
        recording, game = log.recording, log.game
        self.show_state(*((counted(count, "finding"), "warning") if count else ("✓ No findings", "good")))
        samples = counted(len(recording.lines), "message" if game.messages else "sample")
        lines = [
            f"{samples} in {figure(float(game.track.time.max()), 4)} s, {recording.form}",
            _ends("Walls", game.letter(game.arena.across), log.limits),
            _ends("Paddles", game.letter(game.arena.along), log.paddles),
        ]
        if analysis.unchecked:
            kinds = dict.fromkeys(each.kind.replace("_", " ") for each in analysis.unchecked)
            lines.append(f"Not checked in full: {', '.join(kinds)}")
        if analysis.clock_offset is not None:
            lines.append(f"Clock offset: client {analysis.clock_offset:+.3f} s")
        self._summary.show_text("\n".join(lines))
        self._rule.show_text(log.wall_rule[1], "muted")
        self._summary.show()
        self._rule.show()


def _ends(name: str, letter: str, ends: Ends) -> str:
    if ends == (None, None):
        return f"{name}: unknown"
    return f"{name}: {letter} = " + " and ".join("unknown" if end is None else figure(end, 4) for end in ends)
