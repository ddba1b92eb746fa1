import gc

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from rayscope_samples import sample_path
from rayscope_ui.capture.screenshot import dispose, pinned_window


@pytest.fixture
def open_window(qtbot):
    """Opens the real window on files, or on a sample by its name. It fails a test that leaks widgets."""
    windows = []

    def open_(*files, **options):
        is_sample = len(files) == 1 and isinstance(files[0], str) and "." not in files[0]
        paths = [sample_path(file) if isinstance(file, str) else file for file in files]
        window = pinned_window(() if is_sample else paths, **options)
        windows.append(window)
        if is_sample:
            window.files.open_sample(files[0])
            window.show_tab(options.get("tab") or window.tab_name)
        window.activateWindow()
        qtbot.waitUntil(window.isActiveWindow)
        window.wait_until_idle()
        return window

    before = len(QApplication.allWidgets())
    yield open_
    while windows:
        dispose(windows.pop())
    gc.collect()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert len(QApplication.allWidgets()) <= before, QApplication.topLevelWidgets()
