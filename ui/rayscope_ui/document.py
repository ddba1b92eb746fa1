"""The open work: the only mutable state. It is a stack of scenes, with the files that they name."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QFileSystemWatcher, QObject, QTimer, Signal

from rayscope.errors import InputError
from rayscope.formats.asset import Asset
from rayscope.formats.text import read_text
from rayscope.games.registry import read_asset
from rayscope.scene.editing import without_trial
from rayscope.scene.model import Scene
from rayscope.scene.opening import Opened, open_scene
from rayscope.scene.reading import SCENE_LIMIT, checked
from rayscope.scene.resolve import Setup, resolve
from rayscope_ui.jobs import Result, waited_for

_SETTLE_MS = 150
"""Editors save in several steps, so a change on disk is read after this pause."""


class Document(QObject):
    changed = Signal()
    """The scene, or a file that it names, is different. Also sent after a refused edit."""
    opened = Signal()
    """Another scene took this one's place. `changed` follows."""
    reloaded = Signal()
    """Files may have changed on disk. `changed` follows."""
    closed = Signal()
    doing_changed = Signal()
    refused = Signal(str)
    noted = Signal(str)
    """Something was done that the user should hear of."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._source = Opened(Scene())
        self._saved: Scene | None = self._source.scene
        self._steps: list[tuple[Scene, str]] = [(self._source.scene, "")]
        self._at = 0
        self._is_rebased = False
        self._gesture: object = None
        self._assets: dict[Path, Asset] = {}
        self.setup: Setup = resolve(self.scene, ())
        self.is_sample = False
        self.doing = ""
        """Such as "saving a.toml", while that lasts."""
        self.reloads = 0
        """Counts the times that the files were read again."""
        self._stale: set[Path] = set()
        self._watcher = QFileSystemWatcher(self)
        self._watcher.fileChanged.connect(self._file_changed)
        self._watcher.directoryChanged.connect(self._folder_changed)
        self._settle = QTimer(self, singleShot=True, interval=_SETTLE_MS)
        self._settle.timeout.connect(lambda: self.reload(everything=False))

    @property
    def scene(self) -> Scene:
        return self._steps[self._at][0]

    @property
    def first_scene(self) -> Scene:
        return self._steps[0][0]

    @property
    def source(self) -> Opened:
        """The current scene with the file, if any, that it came from."""
        return replace(self._source, scene=self.scene)

    @property
    def path(self) -> Path | None:
        return self._source.path

    @property
    def folder(self) -> Path:
        return self._source.folder

    @property
    def is_modified(self) -> bool:
        return self._saved is None or without_trial(self.scene) != without_trial(self._saved)

    @property
    def saved_scene(self) -> Scene | None:
        return self._saved

    @property
    def saved_setup(self) -> Setup | None:
        """The scene as it was last opened or saved, if that still fits the files."""
        try:
            return self._resolved(self._saved) if self._saved else None
        except InputError:
            return None

    @property
    def undo_label(self) -> str | None:
        return self._steps[self._at][1] if self._at else None

    @property
    def redo_label(self) -> str | None:
        return self._steps[self._at + 1][1] if self._at + 1 < len(self._steps) else None

    def short(self, message: str) -> str:
        """A message without folders: they crowd the window, and differ from machine to machine."""
        folders = {str(path.parent) for path in self._watched()} - {".", os.sep}
        for folder in sorted(folders, key=len, reverse=True):
            message = message.replace(folder + os.sep, "")
        return message

    def load(
        self, opened: Opened, setup: Setup | None = None, *, is_sample: bool = False, unsaved: bool = False
    ) -> None:
        """Replaces the open work, or raises and leaves it as it was."""
        setup = setup or opened.setup()
        self._source, self.setup, self.is_sample = opened, setup, is_sample
        self._assets = {file.path: file for file in setup.files}
        self._steps, self._at, self._gesture = [(opened.scene, "")], 0, None
        self._saved, self._is_rebased = None if unsaved else opened.scene, False
        self._watch()
        self.opened.emit()
        self.changed.emit()

    def keep(self, files: Sequence[Asset]) -> None:
        """Files that were just read, so that the edit which adds them need not read them again."""
        self._assets |= {file.path: file for file in files if file.path not in self._assets}

    def edit(self, scene: Scene, label: str, gesture: object = None) -> bool:
        """One undo step, or part of one while `gesture` stays the same. A bad scene is refused."""
        if scene == self.scene:
            return True
        try:
            scene = checked(scene)
            self.setup = self._resolved(scene)
        except InputError as error:
            self.refuse(str(error))
            return False
        files_before = self.scene.files
        if gesture is None or gesture != self._gesture:
            self._at += 1
        self._steps[self._at :] = [(scene, label)]
        self._gesture = gesture
        if scene.files != files_before:
            self._watch()
        self.changed.emit()
        return True

    def try_edit(self, make: Callable[[], Scene], label: str, gesture: object = None) -> bool:
        """`edit`, for a change that may itself turn out to be bad input."""
        try:
            return self.edit(make(), label, gesture)
        except InputError as error:
            self.refuse(str(error))
            return False

    def refuse(self, message: str) -> None:
        self.changed.emit()
        self.refused.emit(self.short(message))

    def end_gesture(self) -> None:
        self._gesture = None

    def rebase(self, files: Sequence[Asset], restated: Callable[[Scene], Scene], unchanged: Scene) -> None:
        """After a save into the files: every step gives what it gave, so undo brings their old values back.

        `unchanged` is the first step as it would be with the old files' own values. Only the first save
        puts it in front: after that, the first step holds values that are older still.
        """
        if not self._is_rebased and unchanged != self.first_scene:
            self._steps[:1] = [(unchanged, ""), (self.first_scene, "Save into files")]
            self._at += 1
        self._steps = [(restated(scene), label) for scene, label in self._steps]
        self._assets, self._gesture, self._is_rebased = {file.path: file for file in files}, None, True
        self.setup = self._resolved(self.scene)
        self._watch()
        self.changed.emit()

    def undo(self) -> None:
        self._go_to(self._at - 1)

    def redo(self) -> None:
        self._go_to(self._at + 1)

    def _go_to(self, step: int) -> None:
        if not 0 <= step < len(self._steps):
            return
        try:
            self.setup = self._resolved(self._steps[step][0])
        except InputError as error:
            self.refuse(f"That step no longer fits the files: {error}")
            return
        self._at, self._gesture = step, None
        self._watch()
        self.changed.emit()

    def waiting(self, doing: str, work: Callable[[], Result]) -> Result:
        """Reads or writes while the window goes on. It may be edited meanwhile, but not opened or saved."""
        if self.doing:
            raise InputError(f"Rayscope is still {self.doing}; try again when that is done")
        self.doing = doing
        self.doing_changed.emit()
        try:
            return waited_for(work)
        finally:
            self.doing = ""
            self.doing_changed.emit()

    def save(self, path: Path, stamped: Scene, files_from: Path | None = None) -> None:
        """Writes `stamped`: the scene with the camera, selection and playheads in it.

        `files_from` is the folder that the scene's paths now start from, if its files were copied.
        """
        from rayscope.scene.writing import moved, write_scene

        folder, new_folder = files_from or self.folder, self._source.folder_once_saved(path)
        saved = moved(self.scene, folder, new_folder)
        write = partial(write_scene, moved(stamped, folder, new_folder), path, self._source.text)
        text = self.waiting(f"saving {path.name}", write)
        self._steps = [(moved(scene, folder, new_folder), label) for scene, label in self._steps]
        self._source, self._saved = Opened(saved, path, text, new_folder), saved
        self.is_sample, self._gesture = False, None
        self.setup = self._resolved(self.scene)
        self._watch()
        self.changed.emit()

    def changed_on_disk(self) -> bool:
        """Whether someone else wrote the scene's file since it was read or saved."""
        if self.path is None or not self.path.exists():
            return False
        try:
            return read_text(self.path, SCENE_LIMIT).text != self._source.text
        except InputError:
            return True

    def reload(self, *, everything: bool = True) -> None:
        """Reads the files again. Camera, shots and selection stay; so does all else if that fails."""
        if self.doing:
            self._settle.start()
            return
        stale, self._stale = self._stale, set()
        if not everything and stale == {self.path} and not self.changed_on_disk():
            # It was this window's own save.
            self._watch()
            return
        assets, source, scene = self._assets, self._source, self.scene
        self._assets = {} if everything else {p: f for p, f in assets.items() if not stale & {*f.sources}}
        try:
            if self.path and not self.is_modified and (self.changed_on_disk() or not self.path.exists()):
                source = open_scene(self.path)
                scene = source.scene
            self.setup = self._resolved(scene)
        except InputError as error:
            self._assets, self._stale = assets, stale
            self._watch()
            self.refuse(f"Not reloaded: {error}")
            return
        if source is not self._source:
            self._at += 1
            self._steps[self._at :] = [(scene, "Reload")]
            self._source, self._saved, self._gesture = source, scene, None
        self._watch()
        self.reloads += 1
        self.reloaded.emit()
        self.changed.emit()

    def close(self) -> None:
        self._settle.stop()
        self._watcher.blockSignals(True)
        self.closed.emit()

    def _resolved(self, scene: Scene) -> Setup:
        paths = [self.folder / name for name in scene.rig.files] if scene.rig else []
        encoding = scene.rig.encoding if scene.rig else None
        for path in paths:
            if path not in self._assets or self._assets[path].encoding != encoding:
                self._assets[path] = read_asset(path, encoding)
        return resolve(scene, [self._assets[path] for path in paths])

    def _watched(self) -> set[Path]:
        named = {self.folder / name for name in self.scene.files}
        return (
            named
            | {path for file in self.setup.files for path in file.sources}
            | {*filter(None, [self.path])}
        )

    def _watch(self) -> None:
        """Called again after each change, since a file that was replaced is watched no longer."""
        if known := self._watcher.files() + self._watcher.directories():
            self._watcher.removePaths(known)
        # The folder of a file that is gone tells when it comes back.
        wanted = {path if path.exists() else path.parent for path in self._watched()}
        if present := [str(path) for path in wanted if path.exists()]:
            self._watcher.addPaths(present)

    def _folder_changed(self) -> None:
        for path in self._watched():
            if path.exists() and str(path) not in self._watcher.files():
                self._file_changed(str(path))

    def _file_changed(self, name: str) -> None:
        self._stale.add(Path(name))
        # Not restarted, or a log that grows all the time would never be read.
        if not self._settle.isActive():
            self._settle.start()
