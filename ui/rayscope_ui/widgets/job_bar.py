"""A job's progress, with a button that cancels it. It shows only while the job runs."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QProgressBar, QWidget

from rayscope_ui.jobs import Job
from rayscope_ui.widgets.controls import Label, button, fill, row

_STEPS = 1000


class JobBar(QWidget):
    cancelled = Signal()

    def __init__(self, name: str, text: str, job: Job) -> None:
        super().__init__()
        self._job = job
        self._bar = QProgressBar(maximum=_STEPS, textVisible=False)
        self._bar.setObjectName(f"{name}_progress")
        cancel = button(f"{name}_cancel", "Cancel", "Stop this work", self._cancel)
        fill(self, row(Label(text, "muted"), (self._bar, 1), cancel, margins=(8, 3), spacing=10))
        self.hide()
        job.progressed.connect(self._show_share)
        job.busy_changed.connect(self._show_busy)

    def _show_share(self, share: float) -> None:
        self._bar.setValue(round(share * _STEPS))

    def _show_busy(self, busy: bool) -> None:
        self._bar.setValue(0)
        self.setVisible(busy)

    def _cancel(self) -> None:
        self._job.cancel()
        self.cancelled.emit()
