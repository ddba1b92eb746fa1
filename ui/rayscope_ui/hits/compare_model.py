"""What the open character is compared with, and how that is drawn. None of it is saved."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

from PySide6.QtCore import QObject, Signal

from rayscope.errors import InputError
from rayscope.progress import Progress
from rayscope.rig.clip import Moment
from rayscope.scene.comparing import CompareReport, compare, open_counterpart, share_a_skeleton
from rayscope.scene.editing import at_moment
from rayscope.scene.resolve import Setup, resolve
from rayscope.scene.saving_back import without_changes
from rayscope_ui.hits.view_model import ViewModel
from rayscope_ui.jobs import Job

Source = Literal["saved", "files"] | Path


@dataclass(frozen=True, eq=False)
class Compared:
    old: Setup
    report: CompareReport


class CompareModel(QObject):
    changed = Signal()

    def __init__(self, model: ViewModel) -> None:
        super().__init__(model)
        self._model, self._document = model, model.document
        self.job = Job(self)
        self.job.failed.connect(lambda _: self._show(None))
        self.source: Source = "saved"
        self.result: Compared | None = None
        self._side_by_side = False
        self._old_read: object = None

    @property
    def can_overlay(self) -> bool:
        """Another skeleton's zones would lie anywhere on this one."""
        return self.result is None or share_a_skeleton(self.result.old, self._model.setup)

    @property
    def side_by_side(self) -> bool:
        return self._side_by_side or not self.can_overlay

    def name_of(self, source: Source) -> str:
        if isinstance(source, Path):
            return source.name
        file, document = self._model.setup.zone_file, self._document
        if source == "files":
            return f"{file.path.name} on disk" if file else "the files alone"
        return "the last save" if document.path and not document.is_sample else "what was opened"

    def restore(self) -> None:
        """A scene that changes a game's zones starts by showing those changes."""
        setup = self._model.setup
        self.job.drop()
        self.source = "files" if setup.zone_set.zones and setup.settings.zones else "saved"
        self.result, self._side_by_side = None, False

    def choose_source(self, source: Source) -> None:
        self.source = source
        self._show(None)

    def draw_side_by_side(self, wanted: bool) -> None:
        self._side_by_side = wanted
        self.changed.emit()

    def follow(self) -> None:
        model, document, source = self._model, self._document, self.source
        if model.state.page != "compare":
            self.job.drop()
            return
        setup, saved = model.setup, document.saved_scene if source == "saved" else None
        read = source, saved, setup.files, document.reloads, setup.settings if source == "files" else None
        old = self.result.old if self.result and read == self._old_read else None
        question = setup, model.moment, source, saved
        if question != self.job.question:
            old = old or (document.saved_setup if source == "saved" else None)
            work = partial(_compared, old, source, setup, model.moment)
            self.job.ask(question, work, partial(self._show, old_read=read))

    def _show(self, result: Compared | None, old_read: object = None) -> None:
        self.result, self._old_read = result, old_read
        self.changed.emit()


def _compared(old: Setup | None, source: Source, new: Setup, moment: Moment, progress: Progress) -> Compared:
    if isinstance(source, Path):
        old = old or open_counterpart(source, new)
    elif source == "files":
        old = old or resolve(without_changes(new.scene), new.files)
    elif old is None:
        raise InputError("there is no saved state that still fits the files")
    posed = resolve(at_moment(new.scene, new, moment), new.files)
    return Compared(old, compare(old, posed, progress=progress))
