"""Reports, animations, Markdown and cases of what the window shows. Long work runs beside it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QApplication, QHBoxLayout

from rayscope.errors import InputError
from rayscope.formats.files import replace_file, same_file
from rayscope.hits.audit import Audit, ZoneFinding
from rayscope.pong.diagnosis.results import Analysis, LogFinding
from rayscope.progress import Progress
from rayscope.scene.log import LogSettings
from rayscope.scene.opening import Opened
from rayscope.scene.sharing.briefs import log_basis, log_brief
from rayscope.scene.sharing.case import Case, make_case
from rayscope.scene.sharing.survey import audit_basis, audit_brief
from rayscope_ui.capture import worker
from rayscope_ui.capture.findings import shown_log
from rayscope_ui.capture.markdown import markdown
from rayscope_ui.capture.report.log import log_page
from rayscope_ui.cli.output import require_replaceable
from rayscope_ui.hits.pages.audit import AuditPage
from rayscope_ui.jobs import Job
from rayscope_ui.shell import dialogs
from rayscope_ui.shell.record_dialog import ask_for_take
from rayscope_ui.shell.window import Window
from rayscope_ui.theme import theme
from rayscope_ui.widgets.fields import commit_typing
from rayscope_ui.widgets.job_bar import JobBar


class Sharing:
    def __init__(self, window: Window) -> None:
        self._window, self._document = window, window.document
        self._jobs: dict[str, Job] = {}
        for name, text in (
            ("report", "Writing the report…"),
            ("record", "Recording…"),
            ("case", "Cutting the case…"),
        ):
            self._jobs[name] = job = Job(window)
            job.failed.connect(partial(dialogs.show_error, window))
            bar = JobBar(name, text, job)
            # The status line keeps its height, so that nothing above it moves.
            bar.setFixedSize(380, window.statusBar().fontMetrics().height())
            bar.setStyleSheet("QPushButton { padding: 0 8px; min-height: 0; }")
            for layout in bar.findChildren(QHBoxLayout):
                layout.setContentsMargins(0, 0, 8, 0)
            bar.cancelled.connect(lambda: self._document.noted.emit("Cancelled. Nothing was written"))
            window.statusBar().addPermanentWidget(bar)
            bar.hide()

    def _analysis(self) -> Analysis | None:
        mode = shown_log(self._window)
        return mode.logs.analysis if mode and mode.logs else None

    def _log_finding(self) -> tuple[Analysis, LogFinding] | None:
        mode = shown_log(self._window)
        return (
            (mode.logs.analysis, mode.selected_finding)
            if mode and mode.logs and mode.selected_finding
            else None
        )

    def _audit_finding(self) -> tuple[Audit, ZoneFinding] | None:
        page = self._window.tab().findChild(AuditPage)
        return page.chosen_finding if page and page.isVisible() else None

    def _as_shown(self) -> Opened:
        return replace(self._document.source, scene=self._window.stamped_scene())

    def _target(self, job: str, title: str, ending: str) -> Path | None:
        """Where to write, beside the open work by default."""
        document, analysis = self._document, self._analysis()
        if self._jobs[job].busy:
            dialogs.show_note(self._window, "The last one is still being made. Wait for it, or cancel it.")
            return None
        commit_typing()
        self._window.pause()
        first = document.path or document.folder / next(iter(document.scene.files), "rayscope")
        first = analysis.logs[0].recording.path if analysis else first
        folder = Path.cwd() if document.is_sample else first.parent
        return dialogs.choose_target(self._window, title, folder / f"{first.stem}{ending}")

    def _write(self, files: dict[Path, bytes], done: str) -> None:
        document = self._document
        read = [*document.setup.sources, *(document.folder / name for name in document.scene.files)]
        try:
            for path in files:
                require_replaceable(path, [*read, *filter(None, [document.path])])
            for path, data in files.items():
                replace_file(path, data)
        except InputError as error:
            dialogs.show_error(self._window, str(error))
        else:
            document.noted.emit(done)

    def _make(self, job: str, path: Path, work: Callable[[Progress], bytes]) -> None:
        self._jobs[job].start(work, lambda data: self._write({path: data}, f"Wrote {path.name}"))

    def report(self) -> None:
        analysis = self._analysis()
        if self._window.tab_name == "pong" and not analysis:
            self._document.refuse("a report is of a log or of a character: open a log, or turn to Hitpoints")
        elif path := self._target("report", "Report", "_report.html"):
            opened = self._as_shown()
            if analysis:
                settings, y_up = (
                    opened.scene.log or LogSettings(),
                    bool(opened.scene.pong and opened.scene.pong.y_up),
                )
                self._make("report", path, lambda _: log_page(analysis, settings, y_up=y_up))
            else:
                self._make(
                    "report", path, partial(worker.in_own_process, partial(worker.character_report, opened))
                )

    def record(self) -> None:
        window, chosen = self._window, self._log_finding() or self._audit_finding()
        playback, of_character = window.tab().playback, window.tab_name == "hits"
        window.pause()
        if not (of_character or playback.duration):
            self._document.refuse("nothing moves here, so there is nothing to record")
            return
        files = (self._document.scene.log or LogSettings()).paths(self._document.folder)
        if (analysis := self._analysis()) and not (
            files and same_file(files[0], analysis.logs[0].recording.path)
        ):
            self._document.refuse("an animation is made from a file, so save the recording and open it first")
            return
        picture = "viewport" if of_character else "pictures"
        answer = ask_for_take(window, playback, picture, has_finding=bool(chosen), turns=of_character)
        if answer and (path := self._target("record", "Record an animation", ".gif")):
            take, of_finding = answer
            finding = chosen[1] if chosen and of_finding else None
            size = window.width(), window.height()
            work = partial(worker.animation, self._as_shown(), size, theme().name, take, finding)
            self._make("record", path, partial(worker.in_own_process, work))

    def copy(self) -> None:
        setup = self._document.setup
        if in_log := self._log_finding():
            text = markdown([log_brief(*in_log)], log_basis(in_log[0]))
        elif in_audit := self._audit_finding():
            text = markdown([audit_brief(setup, in_audit[1])], audit_basis(setup, in_audit[0]))
        else:
            self._document.refuse("first click a finding, of a log or on the Audit page")
            return
        QApplication.clipboard().setText(text)
        self._document.noted.emit("Copied the finding as Markdown")

    def save_case(self) -> None:
        if not (chosen := self._log_finding()):
            self._document.refuse("first click one of a log's findings")
        elif path := self._target("case", "Save the finding as a case", f"_{chosen[1].kind}.toml"):
            work = partial(make_case, *chosen, self._document.scene.log or LogSettings())
            self._jobs["case"].start(work, partial(self._write_case, path))

    def _write_case(self, path: Path, case: Case) -> None:
        files = case.files(path)
        # The dialog has asked about the scene only.
        if there := " and ".join(each.name for each in files if each != path and each.exists()):
            answer = dialogs.ask(self._window, f"The case would also replace {there}.", ["Replace", "Cancel"])
            if answer != "Replace":
                return
        self._write(files, f"Wrote {' and '.join(each.name for each in reversed(files))}: {case}")
