"""The QApplication: set up for a person, or pinned for screenshots."""

import gc
import signal
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QLocale, QSettings, QStandardPaths, QTimer
from PySide6.QtWidgets import QApplication

from rayscope.errors import InputError
from rayscope_ui.cli.live_options import Source
from rayscope_ui.printable import printable_lines
from rayscope_ui.shell import dialogs
from rayscope_ui.shell.preferences import Preferences
from rayscope_ui.shell.recovery import Recovery
from rayscope_ui.shell.window import Window
from rayscope_ui.theme import apply_font


def application(*, pinned: bool) -> QApplication:
    """The running application, or a new one. For `pinned`, call `qt_setup.pin_environment` first."""
    app = QApplication.instance()
    if not isinstance(app, QApplication):
        app = QApplication(["rayscope"])
    if app.property("rayscope_pinned") != pinned:
        app.setProperty("rayscope_pinned", pinned)
        app.setApplicationName("Rayscope")
        # While a job runs, each of a paint's hundreds of calls into Python waits this long for its lock.
        sys.setswitchinterval(0.0002)
        app.setStyle("Fusion")
        apply_font(pinned=pinned)
        if pinned:
            QLocale.setDefault(QLocale.c())
            app.setCursorFlashTime(0)
    return app


@contextmanager
def _lasting() -> Iterator[None]:
    """What a start makes lives to the end, so the garbage collector need not go through it, now or later."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def user_window(paths: Sequence[Path], game: Source | None = None) -> Window:
    """The window as a person gets it, showing these files or else a sample."""
    with _lasting():
        application(pinned=False)
        window = Window(Preferences(QSettings("Rayscope", "Rayscope")))
        if paths:
            window.files.take(paths)
        elif game:
            window.show_tab("pong")
        else:
            window.files.open_first_sample()
            window.offer_recent()
    # Only now: watching switches the collector off for its threads, and it must stay off.
    if game:
        window.watching.watch(*game)
    window.show()
    return window


def run(paths: Sequence[Path], game: Source | None = None) -> int:
    # Python's own handler of Ctrl+C would wait for Qt's loop to call it.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    window = user_window(paths, game)
    sys.excepthook = ErrorDialog(window)
    data = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation)
    Recovery(window, Path(data) / "recovery").offer()
    return QApplication.exec()


class ErrorDialog:
    """Shows an exception that nothing caught, and lets the user go on."""

    def __init__(self, window: Window) -> None:
        self._window = window
        self._seen: set[str] = set()

    def __call__(self, kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        if isinstance(error, InputError):
            self._show_soon(str(error))
        elif (place := f"{kind} {traceback.format_tb(trace)[-1:]}") not in self._seen:
            # A fault in painting comes back with every frame, so each is shown once.
            self._seen.add(place)
            details = "".join(traceback.format_exception(kind, error, trace))
            message = (
                f"Rayscope met a fault of its own: {error!r}\n\nYour work is still open, and can be saved."
            )
            self._show_soon(message, details)
            print(printable_lines(details), end="", file=sys.stderr)

    def _show_soon(self, message: str, details: str = "") -> None:
        """Not at once: the fault may come from the middle of painting, where no dialog can open."""
        QTimer.singleShot(0, self._window, lambda: dialogs.show_error(self._window, message, details))
