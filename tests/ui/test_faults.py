"""A fault of Rayscope's own is a dialog for a person, and a failure for a test. It is never a crash."""

import sys

import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QWidget

from rayscope_ui.capture.screenshot import grab
from rayscope_ui.pong import views
from rayscope_ui.shell.application import ErrorDialog
from tests.ui.driving import LEFT, answering, type_into
from tests.ui.hits_driving import text


def fail(*_, **__):
    raise KeyError("boom")


@pytest.mark.parametrize(
    ("tab", "painter"), [(0, "rayscope_ui.pong.views.draw_balls"), (1, "rayscope_ui.hits.viewport.QPainter")]
)
def test_a_fault_in_painting_on_a_tab_switch_is_one_dialog(open_window, monkeypatch, qtbot, tab, painter):
    window = open_window(tab="pong" if tab else "hits")
    tabs = window.widget("tabs")
    with monkeypatch.context() as broken, answering("OK") as said:
        broken.setattr(sys, "excepthook", ErrorDialog(window))
        broken.setattr(painter, fail)
        QTest.mouseClick(tabs, LEFT, pos=tabs.tabRect(tab).center())
        qtbot.waitUntil(lambda: bool(said))
        window.repaint()
        window.wait_until_idle()
    assert "KeyError('boom')" in said[0]
    assert "Your work is still open" in said[0]
    window.show_tab("hits")
    type_into(window, "zone_radius", "7")
    assert text(window, "title").endswith("not saved")


def test_every_handler_of_the_window_is_guarded(open_window):
    window = open_window(tab="pong")
    window.show_tab("hits")
    ours = {kind for each in window.findChildren(QWidget) for kind in type(each).__mro__}
    handlers = [
        method
        for kind in ours
        for name, method in vars(kind).items()
        if kind.__module__.startswith("rayscope_ui.") and name.lower().endswith("event")
    ]
    assert len(handlers) > 20
    assert [method for method in handlers if not hasattr(method, "__wrapped__")] == []


def test_a_fault_in_painting_never_becomes_a_screenshot(open_window, monkeypatch, cli, tmp_path):
    window = open_window(tab="pong")
    with monkeypatch.context() as broken:
        broken.setattr(views, "draw_balls", fail)
        with pytest.raises(KeyError, match="boom"):
            grab(window)
        window.hide()
        with pytest.raises(KeyError, match="boom"):
            cli("render", "--tab", "pong", "-o", tmp_path / "a.png")
    assert list(tmp_path.iterdir()) == []
