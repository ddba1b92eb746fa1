"""A draft of unsaved work, kept on disk so that it can be offered back after a crash."""

import secrets
from pathlib import Path

import msgspec
from PySide6.QtCore import QLockFile, QObject, QTimer

from rayscope.errors import InputError
from rayscope.formats.files import read_bytes, replace_file
from rayscope.scene.model import Scene
from rayscope.scene.opening import Opened
from rayscope.scene.reading import scene_folder
from rayscope_ui.shell import dialogs
from rayscope_ui.shell.window import Window

_PAUSE_MS = 1000


class _Draft(msgspec.Struct, frozen=True):
    scene: Scene
    path: str | None
    text: str
    is_sample: bool

    def opened(self) -> Opened:
        if self.path is None:
            return Opened(self.scene)
        path = Path(self.path)
        return Opened(self.scene, path, self.text, scene_folder(path, self.scene.files))


def _lock_for(draft: Path) -> QLockFile:
    """Held while the draft's window lives. Qt frees the lock of a process that has died."""
    lock = QLockFile(str(draft.with_suffix(".lock")))
    lock.setStaleLockTime(0)
    return lock


class Recovery(QObject):
    def __init__(self, window: Window, folder: Path) -> None:
        super().__init__(window)
        self._window, self._folder = window, folder
        self._path = folder / f"{secrets.token_hex(8)}.json"
        self._lock = _lock_for(self._path)
        self._timer = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._timer.timeout.connect(self.write)
        window.document.changed.connect(self._schedule)
        window.document.closed.connect(self._forget)

    def _schedule(self) -> None:
        if not self._window.document.is_modified:
            self._forget()
        elif not self._timer.isActive():
            self._timer.start()

    def _forget(self) -> None:
        self._timer.stop()
        if self._lock.isLocked():
            self._path.unlink(missing_ok=True)
            self._lock.unlock()

    def write(self) -> bool:
        document, scene = self._window.document, self._window.stamped_scene()
        if document.path is None:
            scene = scene.with_files(lambda name: str(Path(name).absolute()))
        path = str(document.path.absolute()) if document.path else None
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            if not self._lock.isLocked():
                self._lock.tryLock(0)
            replace_file(
                self._path, msgspec.json.encode(_Draft(scene, path, document.source.text, document.is_sample))
            )
        except (InputError, OSError) as error:
            document.noted.emit(f"No draft can be kept against a crash: {error}")
            return False
        return True

    def offer(self) -> None:
        """Asks about each draft whose window is gone, newest first, until one is restored."""
        for path in sorted(self._folder.glob("*.json"), key=lambda path: -path.stat().st_mtime):
            lock = _lock_for(path)
            if not lock.tryLock(0):
                continue
            try:
                if self._offer(path):
                    return
            finally:
                lock.unlock()

    def _offer(self, path: Path) -> bool:
        """Whether to stop asking."""
        try:
            draft = msgspec.json.decode(read_bytes(path), type=_Draft)
        except (InputError, msgspec.DecodeError):
            # Another release's, which that release will offer.
            return False
        name = Path(draft.path or next(iter(draft.scene.files), "an untitled scene")).name
        question = f"Rayscope ended with unsaved changes to {name}. Restore them?"
        answer = dialogs.ask(self._window, question, ["Restore", "Discard", "Later"])
        if answer == "Discard":
            path.unlink()
        if answer != "Restore":
            return answer == "Later"
        try:
            self._window.document.load(draft.opened(), is_sample=draft.is_sample, unsaved=True)
        except InputError as error:
            dialogs.show_error(self._window, f"The work cannot be restored now, and is kept: {error}")
            return False
        if self.write():
            path.unlink()
        return True
