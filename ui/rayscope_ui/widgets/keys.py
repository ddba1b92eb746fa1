"""Keys that every keyboard has, under the names that this platform gives them."""

import re
import sys

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QKeySequence


def _either(full_keyboard: str, mac_laptop: str) -> str:
    """Both work everywhere, and a menu shows the first."""
    return f"{mac_laptop}; {full_keyboard}" if sys.platform == "darwin" else f"{full_keyboard}; {mac_laptop}"


# A Mac laptop has no Insert or forward Delete, and its function keys set the brightness.
ADD_KEYS = _either("Ins", "Ctrl+Shift+N")
DELETE_KEYS = _either("Del", "Backspace")
RELOAD_KEYS = _either("F5", "Ctrl+R")
HELP_KEYS = _either("F1", "Ctrl+/")


def is_delete(event: QKeyEvent) -> bool:
    return event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace)


def native_name(keys: QKeySequence) -> str:
    return keys.toString(QKeySequence.SequenceFormat.NativeText)


def key_name(keys: str) -> str:
    """The first of an action's `keys`, for a tooltip: on a Mac, `Ctrl+D` is `⌘D`."""
    return native_name(QKeySequence.listFromString(keys)[0])


def click_name(modifier: str) -> str:
    """`Ctrl+click`, which on a Mac is `⌘-click`."""
    return re.sub(r"(\+?)X$", lambda end: f"{end[1] or '-'}click", key_name(f"{modifier}+X"))
