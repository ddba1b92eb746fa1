import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QKeySequence, QWheelEvent
from PySide6.QtWidgets import QApplication

from rayscope_ui.widgets import keys
from tests.ui.driving import NO_KEYS, answering, press, reach, type_into
from tests.ui.hits_driving import text


def scroll(field, turns, modifiers=NO_KEYS):
    at, button, phase = QPointF(5, 5), Qt.MouseButton.NoButton, Qt.ScrollPhase.ScrollUpdate
    for turn in turns:
        QApplication.sendEvent(field, QWheelEvent(at, at, QPoint(), turn, button, modifiers, phase, False))


def test_a_touchpads_small_turns_add_up_to_steps(open_window):
    window = open_window()
    type_into(window, "zone_radius", "5")
    field = reach(window, "zone_radius")
    scroll(field, [QPoint(0, 8)] * 35)
    assert field.text() == "5.2"
    scroll(field, [QPoint(0, -8)] * 15)
    assert field.text() == "5.1"
    scroll(field, [QPoint(120, 0)])
    scroll(field, [QPoint(120, 0)], Qt.KeyboardModifier.ShiftModifier)
    assert field.text() == "5.11"


@pytest.fixture
def mac_names(monkeypatch):
    """Qt's names for keys follow the platform that it was built for."""
    monkeypatch.setattr(QKeySequence, "toString", _as_on_a_mac(QKeySequence.toString))


def _as_on_a_mac(to_string):
    def named(sequence, form=QKeySequence.SequenceFormat.PortableText):
        native = form == QKeySequence.SequenceFormat.NativeText
        return to_string(sequence).replace("Ctrl+", "⌘") if native else to_string(sequence)

    return named


@pytest.mark.usefixtures("mac_names")
def test_keys_go_by_the_platforms_names(open_window):
    window = open_window()
    with answering("Close") as said:
        press(window, "Ctrl+/")
    assert "⌘S\tSave scene" in said[0]
    assert "Ctrl" not in said[0]
    assert (keys.key_name("Ctrl+D; Del"), keys.click_name("Ctrl")) == ("⌘D", "⌘-click")


@pytest.mark.parametrize("shortcut", ["F5", "Ctrl+R"])
def test_reloading_needs_no_function_key(open_window, shortcut):
    window = open_window()
    press(window, shortcut)
    assert text(window, "status") == "Reloaded the files"
