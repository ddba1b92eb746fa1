"""Keeps the analysis of the scene's logs up to date, off the UI thread."""

from pathlib import Path

from msgspec.structs import replace
from PySide6.QtCore import QObject, Signal

from rayscope.errors import InputError
from rayscope.progress import Progress
from rayscope.scene.log import LogSettings
from rayscope_ui.jobs import Job
from rayscope_ui.pong.logs import Logs

_Stamps = list[tuple[int, int] | None]


class LogJob(QObject):
    settled = Signal()
    """`logs` or `failure` is new."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.job = Job(self)
        """The work that the user asked for, and is shown the progress of."""
        self._follower = Job(self)
        """The same work for a file that changed, done quietly behind the last result."""
        self.logs: Logs | None = None
        self.failure: InputError | None = None
        self.paths: list[Path] = []
        self._options: LogSettings | None = None
        self._stamps: _Stamps = []
        for job in (self.job, self._follower):
            job.failed.connect(lambda _, job=job: self._settle(None, job.failure))

    @property
    def is_cancelled(self) -> bool:
        return bool(self.paths) and not (self.logs or self.failure or self.job.busy)

    def want(self, paths: list[Path], settings: LogSettings) -> None:
        # What is accepted is set apart afterwards, without reading the log again.
        options = replace(settings.options(), accepted=(), strict=False)
        if (paths, options) != (self.paths, self._options):
            if paths[:1] != self.paths[:1]:
                self.logs = None
            self.paths, self._options = paths, options
            self.start()
        # Work in hand is never dropped for a change on disk, or a growing log would never be shown.
        elif not (self.job.busy or self._follower.busy or self.is_cancelled) and self._changed():
            self._run(self._follower)

    def start(self) -> None:
        self.stop()
        self.failure = None
        if self.paths:
            self._run(self.job)

    def stop(self) -> None:
        self.job.cancel()
        self._follower.cancel()

    def forget(self) -> None:
        self.stop()
        self.logs = self.failure = self._options = None
        self.paths = []

    def _changed(self) -> bool:
        return [_stamp(path) for path in self.paths] != self._stamps

    def _run(self, job: Job) -> None:
        paths, options = self.paths, self._options
        self._stamps = [_stamp(path) for path in paths]

        def work(progress: Progress) -> Logs:
            from rayscope.scene.log_analysis import analyze_logs

            return Logs.of(analyze_logs(paths, options, progress))

        job.start(work, self._settle)

    def _settle(self, logs: Logs | None, failure: InputError | None = None) -> None:
        self.logs, self.failure = logs, failure
        self.settled.emit()


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns
