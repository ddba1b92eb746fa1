"""What the window needs of each tab."""

import importlib
from types import ModuleType

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction, QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from rayscope.scene.model import Scene
from rayscope_ui.document import Document
from rayscope_ui.playback import Playback


def tab_module(name: str) -> ModuleType:
    """It has `create(document)`. Importing it makes no widget, so any thread may."""
    return importlib.import_module(f"rayscope_ui.{name}.tab")


class Tab(QWidget):
    """Draws the document and sends it edits. It is built when first shown, and rests while hidden."""

    hint_changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.hint = ""
        """What the mouse does here, for the status line."""
        self.menu_actions: dict[str, list[QAction]] = {}
        """What joins the File, Edit and View menus while this tab is in front."""
        self.document = document
        self.playback = Playback(self)
        self._stale = self._unrestored = True
        document.opened.connect(self._opened)
        document.changed.connect(self.request_refresh)

    def refresh(self) -> None:
        """Show the document as it is now, in the current theme."""
        raise NotImplementedError

    def restore(self, scene: Scene) -> None:
        """Take the playhead, camera and selection of a scene just opened. `refresh` follows."""
        raise NotImplementedError

    def stamp(self, scene: Scene) -> Scene:
        """The scene with the playhead, camera and selection in it, to be saved."""
        raise NotImplementedError

    def views(self) -> dict[str, QWidget]:
        """What `render --view` can name."""
        raise NotImplementedError

    def reveal(self, view: str) -> None:
        """One of `views` is asked for, though the tab might leave it out."""

    def frame_all(self) -> None:
        raise NotImplementedError

    def show_hint(self, hint: str) -> None:
        if hint != self.hint:
            self.hint = hint
            self.hint_changed.emit()

    def stamped(self, scene: Scene) -> Scene:
        return scene if self._unrestored else self.stamp(scene)

    def request_refresh(self) -> None:
        self._stale = True
        if self.isVisible():
            self.catch_up()

    def catch_up(self) -> None:
        if self._unrestored:
            self._unrestored = False
            self.restore(self.document.scene)
        if self._stale:
            self._stale = False
            self.refresh()

    def _opened(self) -> None:
        self._unrestored = True
        self.playback.set_range(0.0)

    def showEvent(self, event: QShowEvent) -> None:
        self.catch_up()

    def hideEvent(self, event: QHideEvent) -> None:
        self.playback.pause()
