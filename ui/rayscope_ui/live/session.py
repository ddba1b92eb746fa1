"""The game that the window is watching, if any. Both tabs draw from it; the bar controls it."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from msgspec.structs import replace
from PySide6.QtCore import QObject, QTimer, Signal

from rayscope.errors import InputError
from rayscope.progress import Progress
from rayscope.scene.log import LogSettings
from rayscope_ui.document import Document
from rayscope_ui.jobs import Job, collect_garbage_here

if TYPE_CHECKING:
    from rayscope.hits.logged import LoggedShot
    from rayscope.live.inbox import Inbox
    from rayscope.live.listener import Listener
    from rayscope.live.shots import ShotTail
    from rayscope.live.watch import Watch
    from rayscope.pong.diagnosis.results import LogFinding
    from rayscope_ui.pong.logs import Logs

Source = Literal["pipe", "socket", "file"]


@dataclass(frozen=True)
class Round:
    """What one turn of the watch gave."""

    logs: "Logs | None" = None
    failure: InputError | None = None
    new: "tuple[LogFinding, ...]" = ()
    """Those of its findings that have just happened."""
    shots: "tuple[LoggedShot, ...]" = ()
    has_ended: bool = False
    held: int = 0
    """Findings that wait for more play."""


def live_of(document: Document) -> "Live":
    return document.findChild(Live) or Live(document)


class Live(QObject):
    changed = Signal()
    """It began or ended, or the user switched something."""
    advanced = Signal()
    """`round` is new."""

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self.watch: Watch | None = None
        self.source: Source = "socket"
        self.listener: Listener | None = None
        self.paths: list[Path] = []
        """The files that are followed."""
        self.round = Round()
        self.following = True
        """The tabs keep to the present."""
        self.pauses = False
        """On each finding."""
        self._shots: ShotTail | None = None
        self._threads: Future[None] = Future()
        self._job = Job(self)
        self._rest = QTimer(self, singleShot=True)
        self._rest.timeout.connect(self._begin_round)
        self._job.busy_changed.connect(self._rest_between_rounds)
        document.closed.connect(self.close)

    @property
    def is_receiving(self) -> bool:
        if self.watch is None or self.watch.inbox.stopped.is_set():
            return False
        return not (self.source == "pipe" and self.round.has_ended)

    def listen(self, port: int, origins: tuple[str, ...] = ()) -> None:
        """This and the two below raise InputError."""
        from rayscope.live.listener import Listener

        self.stop()
        self._begin("socket", lambda inbox: Listener(inbox, port, origins))

    def read_pipe(self, descriptor: int) -> None:
        from rayscope.live.sources import read_pipe

        self._begin("pipe", lambda inbox: read_pipe(inbox, descriptor, self._settings.encoding))

    def follow_files(self, paths: list[Path]) -> None:
        from rayscope.live.sources import follow_files

        self._begin("file", lambda inbox: follow_files(inbox, paths, self._settings.encoding), paths)

    def _begin(
        self, source: Source, start: "Callable[[Inbox], Listener | None]", paths: list[Path] | None = None
    ) -> None:
        from rayscope.live.inbox import Inbox
        from rayscope.live.shots import ShotTail
        from rayscope.live.watch import Watch

        listener = start(inbox := Inbox())
        self.close()
        self._threads = Future()
        collect_garbage_here(self._threads)
        self.watch, self._shots = Watch(inbox, self._settings), ShotTail(inbox)
        self.source, self.listener, self.paths, self.following = source, listener, paths or [], True
        self._rest.start(0)
        self.changed.emit()

    def stop(self) -> None:
        """Takes no more lines, and keeps the recording."""
        if self.watch:
            self.watch.inbox.stopped.set()
            if self.listener:
                self.listener.close()
            if self.round.has_ended:
                self.follow(False)
            self.changed.emit()

    def close(self) -> None:
        if self.watch:
            self.stop()
            self.watch = self.listener = self._shots = None
            self.round, self.paths = Round(), []
            self._job.cancel()
            self._rest.stop()
            self._threads.set_result(None)
            self.changed.emit()

    def follow(self, following: bool = True) -> None:
        if following != self.following:
            self.following = following
            self.changed.emit()

    def pause_on_findings(self, pauses: bool = True) -> None:
        self.pauses = pauses
        self.changed.emit()

    @property
    def _settings(self) -> LogSettings:
        """What is accepted is set apart when it is shown."""
        return replace((self._document.scene.log or LogSettings()).options(), accepted=(), strict=False)

    def _rest_between_rounds(self, busy: bool) -> None:
        from rayscope.live.watch import ROUND_SECONDS

        if self.watch and not busy:
            self._rest.start(0 if self.watch.is_behind else round(1000 * ROUND_SECONDS))

    def _begin_round(self) -> None:
        watch, shots, settings, before = self.watch, self._shots, self._settings, self.round
        if watch is None or shots is None:
            return

        def work(_: Progress) -> Round:
            from rayscope_ui.pong.logs import Logs

            if is_changed := settings != watch.settings:
                watch.change(settings)
            new, logs = watch.step(), before.logs
            latest = watch.latest
            if latest is None or logs is None or logs.analysis is not latest:
                logs = Logs.of(latest) if latest else None
            # What a file held already, or what was only judged anew, did not just happen.
            is_old = is_changed or watch.is_behind or (self.source == "file" and before.logs is None)
            fresh = tuple(each.finding for each in new if each.stream in watch.streams and not is_old)
            return Round(logs, watch.failure, fresh, shots.read(watch.shots), watch.has_ended, watch.held)

        self._job.start(work, self._end_round)

    def _end_round(self, done: Round) -> None:
        was_over, self.round = self.round.has_ended, done
        self.advanced.emit()
        if done.has_ended and not (was_over or self.is_receiving):
            self.follow(False)
