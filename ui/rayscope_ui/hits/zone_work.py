"""Long work that ends in one edit of the zones, with its progress and what came of it."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from rayscope.progress import Progress
from rayscope.scene.model import Scene
from rayscope_ui.hits.view_model import ViewModel
from rayscope_ui.jobs import Job
from rayscope_ui.widgets.controls import Label, Tone, column, fill, plain_tip
from rayscope_ui.widgets.job_bar import JobBar

Result = TypeVar("Result")


class ZoneWork(QWidget):
    """Its widgets are `NAME_progress`, `NAME_cancel` and `NAME_outcome`. It shows only when it has any."""

    started = Signal()

    def __init__(
        self, name: str, doing: str, model: ViewModel, depends_on: Callable[[Scene], object]
    ) -> None:
        """When what the work `depends_on` changes, it is stopped, and its outcome is no longer shown."""
        super().__init__()
        self._document, self._doing, self._depends_on = model.document, doing, depends_on
        self._basis: object = None
        self._job, self._outcome = Job(self), Label(name=f"{name}_outcome", wrap=True)
        self._outcome.setMinimumWidth(1)
        fill(self, column(JobBar(name, doing, self._job), self._outcome))
        self._job.failed.connect(self._refuse)
        self._job.busy_changed.connect(lambda _busy: self.say(""))
        self._document.changed.connect(self._follow_document)
        self.say("")

    def _now(self) -> object:
        return self._depends_on(self._document.scene), self._document.setup.files

    def start(self, work: Callable[[Progress], Result], deliver: Callable[[Result], None]) -> None:
        self._job.start(work, deliver)
        self.started.emit()

    def say(self, text: str, tone: Tone = "", tip: str = "") -> None:
        """About the document as it stands."""
        self._basis = self._now()
        self._outcome.show_text(self._document.short(text), tone)
        self._outcome.setToolTip(plain_tip(tip))
        self._outcome.setVisible(bool(text))
        self.setVisible(bool(text) or self._job.busy)

    def _refuse(self, cause: str) -> None:
        self._document.refuse(cause)
        self.say(cause[:1].upper() + cause[1:], "bad")

    def _follow_document(self) -> None:
        if self._basis != self._now():
            if self._job.busy:
                self._job.cancel()
                self._document.noted.emit(f"{self._doing} was stopped, since the scene changed meanwhile")
            self.say("")
