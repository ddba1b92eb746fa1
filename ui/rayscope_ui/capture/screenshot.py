"""The real window, drawn offscreen in the same pixels every time."""

import ctypes
import platform
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path

from PySide6.QtCore import QEvent, qVersion
from PySide6.QtGui import QCursor, QImage
from PySide6.QtWidgets import QApplication, QStackedWidget, QTabWidget, QWidget

from rayscope.errors import InputError
from rayscope.scene.editing import posed
from rayscope.scene.model import Tab as TabName
from rayscope_ui.jobs import Job, any_busy
from rayscope_ui.shell.application import application
from rayscope_ui.shell.faults import raising_faults
from rayscope_ui.shell.preferences import Preferences
from rayscope_ui.shell.window import DEFAULT_SIZE, TABS, Window
from rayscope_ui.theme import ThemeName

LARGEST_SIDE = 8192
MADE_WITH = "Made with"
"""The PNG text key for the Qt version and platform, within which the pixels repeat."""

_MOST_GRABS = 20


def made_with() -> str:
    text = f"Qt {qVersion()} on {platform.system()} {platform.machine()}"
    return f"{text} with FreeType {_freetype_version()}" if sys.platform == "linux" else text


@cache
def _freetype_version() -> str:
    """On Linux, Qt draws text with the system's FreeType, whose versions shade edges differently."""
    freetype, library = ctypes.CDLL("libfreetype.so.6"), ctypes.c_void_p()
    parts = [ctypes.c_int() for _ in range(3)]
    freetype.FT_Init_FreeType(ctypes.byref(library))
    freetype.FT_Library_Version(library, *map(ctypes.byref, parts))
    freetype.FT_Done_FreeType(library)
    return ".".join(str(part.value) for part in parts)


def pinned_window(
    paths: Sequence[Path] = (),
    tab: TabName | None = None,
    size: tuple[int, int] = DEFAULT_SIZE,
    theme: ThemeName = "light",
) -> Window:
    """A shown window that takes nothing from the user's settings. End it with `dispose`."""
    application(pinned=True)
    preferences = Preferences()
    preferences.set("theme", theme)
    window = Window(preferences)
    try:
        window.files.take(paths) if paths else window.files.open_first_sample()
        window.show_tab(tab or window.tab_name)
        smallest = window.minimumSizeHint()
        if not (smallest.width() <= size[0] <= LARGEST_SIDE and smallest.height() <= size[1] <= LARGEST_SIDE):
            least = f"{smallest.width()}x{smallest.height()}"
            raise InputError(f"size must be from {least} to {LARGEST_SIDE}x{LARGEST_SIDE}")
    except BaseException:
        dispose(window)
        raise
    window.resize(*size)
    # Wherever an earlier test left the pointer, it must hover over nothing.
    QCursor.setPos(-LARGEST_SIDE, -LARGEST_SIDE)
    window.show()
    return window


def dispose(window: Window) -> None:
    window.shut_down()
    window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@contextmanager
def disposing(window: Window) -> Iterator[Window]:
    """Also raises what went wrong in the window meanwhile."""
    try:
        with raising_faults():
            yield window
    finally:
        dispose(window)


def find_view(window: Window, name: str) -> QWidget:
    """One view, brought to the front: of the current tab if it has that name, else of the other."""
    known: list[str] = []
    for tab in dict.fromkeys((window.tab_name, *TABS)):
        views = window.tab(tab).views()
        if name in views:
            window.show_tab(tab)
            window.tab(tab).reveal(name)
            bring_forward(views[name])
            return views[name]
        known += views
    raise InputError(f'there is no view "{name}"; the views are {", ".join(dict.fromkeys(known))}')


def bring_forward(widget: QWidget) -> None:
    """Turns to the page of each tab widget that holds it."""
    child: QWidget | None = widget
    while child is not None:
        parent = child.parentWidget()
        if isinstance(parent, QStackedWidget) and isinstance(pages := parent.parentWidget(), QTabWidget):
            pages.setCurrentWidget(child)
            pages.tabBarClicked.emit(pages.currentIndex())
        child = parent


@raising_faults()
def grab(window: Window, view: str | None = None) -> QImage:
    """Layouts and plots settle over several frames, so this grabs until two grabs match."""
    target = find_view(window, view) if view else window
    image = QImage()
    for _ in range(_MOST_GRABS):
        window.wait_until_idle()
        if not target.isVisible():
            raise InputError(f'this scene does not show the view "{view}"')
        previous, image = image, target.grab().toImage().convertToFormat(QImage.Format.Format_RGB32)
        if image == previous and not any_busy(window):
            image.setText(MADE_WITH, made_with())
            return image
    raise RuntimeError("the window keeps changing; pause its playback before taking a screenshot")


def go_to(
    window: Window, view: str | None, clip: str | None, frame: int | None, seconds: float | None
) -> None:
    """Moves the playhead of the view's tab. Raises what keeps that tab from showing its files."""
    if view:
        find_view(window, view)
    document, tab = window.document, window.tab_name
    if tab == "hits" and (clip, frame, seconds) != (None, None, None):
        document.load(
            replace(document.source, scene=posed(document.scene, clip, frame, seconds)),
            is_sample=document.is_sample,
        )
        window.show_tab(tab)
    window.wait_until_idle()
    if failure := next((job.failure for job in window.tab().findChildren(Job) if job.failure), None):
        raise failure
    if tab == "pong":
        playback = window.tab().playback
        if clip is not None:
            raise InputError("--clip belongs to the Hitpoints tab")
        if frame is not None:
            seconds = frame * playback.step_size
            if not 0 <= seconds <= playback.duration:
                last = int(playback.duration / playback.step_size)
                raise InputError(f"frame {frame} is out of range: the last is {last}")
        if seconds is not None:
            playback.seek(seconds)
