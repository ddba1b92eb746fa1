"""Keeps the trace of a running game's shots up to date, off the UI thread."""

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from rayscope.hits.logged import LoggedShot, LoggedShots
from rayscope.hits.marks import Marks, marks_of
from rayscope.progress import Progress
from rayscope_ui.hits.view_model import ViewModel
from rayscope_ui.jobs import Job
from rayscope_ui.live.session import live_of

_NO_CHARACTER = "The game is sending shots. Open its character, with the zones, to see them on the body."


class LiveShots(QObject):
    traced = Signal(object, object)
    """`LoggedShots` and their `Marks`."""
    failed = Signal(str)

    def __init__(self, page: QWidget, model: ViewModel) -> None:
        super().__init__(page)
        self._page, self._model, self.live = page, model, live_of(model.document)
        self._shots: tuple[LoggedShot, ...] = ()
        self._question: object = None
        self._job = Job(self)
        self._job.failed.connect(self.failed)
        self.live.advanced.connect(self.catch_up)
        self.live.changed.connect(self._switched)

    @property
    def has_shots(self) -> bool:
        return bool(self.live.round.shots)

    def _switched(self) -> None:
        if not self.has_shots:
            self._shots = ()
            self._job.cancel()
        if self.live.following:
            self._question = None
        if self._page.isVisible():
            self._model.changed.emit()

    def catch_up(self) -> None:
        """Work in hand is never dropped for newer shots, or steady fire would never be shown."""
        if self._job.busy or not (self.has_shots and self._page.isVisible()):
            return
        # While a shot is being looked at, the list holds still.
        if self.live.following or not (self._shots and self.live.is_receiving):
            self._shots = self.live.round.shots
        shots = self._shots
        setup, moment = self._model.setup, self._model.moment
        before, self._question = self._question, (setup.settings, setup.files, setup.options(), shots[-1])
        if before == self._question:
            return
        if setup.character.is_bare:
            self.failed.emit(_NO_CHARACTER)
            return

        def work(_: Progress) -> tuple[LoggedShots, Marks]:
            from rayscope.live.shots import compare_live

            comparison = compare_live(setup, shots, moment)
            return comparison, marks_of(comparison)

        self._job.start(work, lambda result: self.traced.emit(*result))
