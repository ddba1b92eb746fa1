"""The File menu's entries for sharing, and buttons that stand for them. Their work loads on first use."""

from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QPushButton

from rayscope_ui.widgets.controls import action, button

if TYPE_CHECKING:
    from rayscope_ui.shell.sharing import Sharing
    from rayscope_ui.shell.window import Window

_BUTTONS = {
    "copy_finding": ("Copy", "Copy this finding as Markdown, with its evidence"),
    "save_case": ("Save case…", "Save a scene with just the rows that give this finding"),
}


class ShareMenu(QObject):
    def __init__(self, window: "Window", menu: QMenu) -> None:
        super().__init__(window)
        self._window = window
        menu.addSeparator()
        for name, text, act, keys in (
            ("report", "Repor&t…", lambda: self._sharing.report(), "Ctrl+P"),
            ("record", "Record an&imation…", lambda: self._sharing.record(), ""),
            ("copy_finding", "Copy finding as &Markdown", lambda: self._sharing.copy(), "Ctrl+K"),
            ("save_case", "Save fin&ding as a case…", lambda: self._sharing.save_case(), ""),
        ):
            menu.addAction(action(window, name, text, act, keys))

    @cached_property
    def _sharing(self) -> "Sharing":
        from rayscope_ui.shell.sharing import Sharing

        return Sharing(self._window)


def share_button(page: str, entry: str) -> QPushButton:
    """It does what that entry of its window's File menu does."""

    def trigger() -> None:
        if found := made.window().findChild(QAction, f"action_{entry}"):
            found.trigger()

    made = button(f"{page}_{entry}", *_BUTTONS[entry], trigger)
    return made
