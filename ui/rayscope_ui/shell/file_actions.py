"""Opening and saving, with the questions that go with them."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QApplication

from rayscope.errors import InputError
from rayscope.games.registry import RIG_SUFFIXES
from rayscope.scene.intake import Intake, take_in
from rayscope.scene.model import Scene
from rayscope.scene.opening import Opened, open_scene
from rayscope_samples import FIRST_SAMPLE, sample_path
from rayscope_ui.capture.images import save_png
from rayscope_ui.shell import dialogs
from rayscope_ui.shell.own_copy import save_own_copy
from rayscope_ui.tab import tab_module
from rayscope_ui.widgets.fields import commit_typing

if TYPE_CHECKING:
    from rayscope_ui.shell.window import Window

_RIGS = " ".join(f"*{suffix}" for suffix in RIG_SUFFIXES)
_FILTERS = (
    f"All files (*);;Scenes (*.toml);;Rigs ({_RIGS});;Logs (*.csv *.tsv *.json *.jsonl *.har *.log *.txt)"
)


class FileActions:
    """Bad input gets a dialog, and the open work stays."""

    def __init__(self, window: "Window") -> None:
        self._window = window
        self._document = window.document

    def _attempt(self, act: Callable[[], object]) -> bool:
        try:
            act()
        except InputError as error:
            dialogs.show_error(self._window, str(error))
            return False
        return True

    @property
    def _folder(self) -> Path:
        recent = self._window.preferences.recent
        return recent[0][0].parent if recent else Path.cwd()

    def _settle(self) -> None:
        """A value being typed, or a rally being played, is work too."""
        commit_typing()
        self._window.pause()

    def may_discard(self) -> bool:
        self._settle()
        if doing := self._document.doing:
            self._document.refused.emit(f"still {doing}")
            return False
        if not self._document.is_modified:
            return True
        answer = dialogs.ask(self._window, "This scene has unsaved changes.", ["Save", "Discard", "Cancel"])
        # The scene may be edited while it is saved.
        return self.save() and self.may_discard() if answer == "Save" else answer == "Discard"

    def new(self) -> None:
        if self.may_discard():
            tab = self._window.tab_name
            self._document.load(Opened(Scene()))
            self._window.show_tab(tab)

    def open_first_sample(self) -> None:
        self.open_sample(FIRST_SAMPLE)

    def open_sample(self, name: str) -> None:
        if self.may_discard():
            self._attempt(lambda: self._document.load(open_scene(sample_path(name)), is_sample=True))

    def choose_and_open(self) -> None:
        self.open(dialogs.choose_files(self._window, "Open", self._folder, _FILTERS))

    def open(self, paths: Sequence[Path]) -> None:
        if paths:
            self._attempt(lambda: self.take(paths))

    def take(self, paths: Sequence[Path]) -> None:
        """Files that complete the open work join it; others replace it. Bad input raises."""
        document, text_before = self._document, self._document.source.text
        intake = self._read(paths)
        if intake.joins:
            document.keep(intake.files)
            document.edit(intake.opened.scene, f"Add {paths[0].name}")
        elif self.may_discard():
            if intake.opened.path and document.source.text != text_before:
                # The user chose to save first, perhaps into the very scene that was read above.
                self.take(paths)
                return
            document.load(intake.opened, intake.setup)
        else:
            return
        self._window.show_tab(intake.tab)
        self._window.preferences.remember(list(paths))

    def _read(self, paths: Sequence[Path]) -> Intake:
        document = self._document
        source, setup, is_sample = document.source, document.setup, document.is_sample

        def read() -> Intake:
            intake = take_in(paths, source, setup, is_sample=is_sample)
            # A tab's modules may take longer to load than the files.
            tab_module(intake.tab)
            return intake

        intake = document.waiting(f"opening {paths[0].name}", read) if self._window.isVisible() else read()
        return self._read(paths) if intake.joins and document.scene != source.scene else intake

    def reload(self) -> None:
        self._document.noted.emit("Reloaded the files")
        self._document.reload()

    def save(self) -> bool:
        path = self._document.path
        if path is None or self._document.is_sample:
            return self.save_as()
        if self._document.changed_on_disk():
            question = f"{path.name} has changed on disk since it was read."
            answer = dialogs.ask(self._window, question, ["Save as…", "Overwrite", "Cancel"])
            if answer != "Overwrite":
                return answer != "Cancel" and self.save_as()
        return self._save_to(path)

    def save_as(self) -> bool:
        document = self._document
        own = document.path if not document.is_sample else None
        stem = (document.path or Path(next(iter(document.scene.files), "scene"))).stem
        path = dialogs.choose_target(self._window, "Save scene", own or self._folder / f"{stem}.toml")
        return path is not None and self._save_to(path)

    def _save_to(self, path: Path) -> bool:
        self._settle()
        document, scene = self._document, self._window.stamped_scene()
        save = save_own_copy if document.is_sample else type(document).save
        if not self._attempt(lambda: save(document, path, scene)):
            return False
        self._window.preferences.remember([path])
        document.noted.emit(f"Saved {path.name}")
        return True

    def export_screenshot(self) -> None:
        image = self._window.grab().toImage()
        path = dialogs.choose_target(self._window, "Export screenshot", self._folder / "screenshot.png")
        if path and self._attempt(lambda: save_png(image, path)):
            self._document.noted.emit(f"Exported {path.name}")

    def copy_screenshot(self) -> None:
        QApplication.clipboard().setImage(self._window.grab().toImage())
        self._document.noted.emit("Copied a screenshot")
