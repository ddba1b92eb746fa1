"""What a user does, as calls: real clicks, drags and keys on real widgets."""

from contextlib import contextmanager

from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QAction, QDragEnterEvent, QDropEvent, QKeySequence, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QFileDialog, QLabel, QLineEdit, QPlainTextEdit

from rayscope_ui.capture.screenshot import bring_forward
from rayscope_ui.widgets.form import Section

LEFT = Qt.MouseButton.LeftButton
NO_KEYS = Qt.KeyboardModifier.NoModifier


def reach(window, name):
    """The named widget, after turning to its page and unfolding its section."""
    widget = parent = window.widget(name)
    bring_forward(widget)
    while parent := parent.parentWidget():
        if isinstance(parent, Section) and widget is not parent.heading and not parent.heading.isChecked():
            QTest.mouseClick(parent.heading, LEFT)
    QApplication.processEvents()
    assert widget.isVisible(), f"{name} is not in sight"
    return widget


def click(window, name):
    widget = reach(window, name)
    assert widget.isEnabled(), f"{name} is disabled"
    QTest.mouseClick(widget, LEFT, pos=QPoint(8, widget.height() // 2))
    window.wait_until_idle()


def type_into(window, name, text):
    field = reach(window, name)
    field.setFocus()
    field.selectAll()
    QTest.keyClick(field, Qt.Key.Key_Backspace)
    QTest.keyClicks(field, text)
    QTest.keyClick(field, Qt.Key.Key_Return)
    window.wait_until_idle()


def choose(window, name, text):
    box = reach(window, name)
    place = box.findText(text, Qt.MatchFlag.MatchStartsWith)
    assert place >= 0, f"{name} offers {[box.itemText(at) for at in range(box.count())]}"
    box.showPopup()
    box.view().setCurrentIndex(box.model().index(place, 0))
    QTest.keyClick(box.view(), Qt.Key.Key_Return)
    window.wait_until_idle()


def click_row(window, name, row, modifiers=NO_KEYS):
    table = reach(window, name)
    index = table.model().index(row, 0)
    table.scrollTo(index)
    QTest.mouseClick(table.viewport(), LEFT, modifiers, table.visualRect(index).center())
    window.wait_until_idle()


def press(window, keys):
    window.activateWindow()
    QApplication.processEvents()
    QTest.keySequence(QApplication.focusWidget() or window, QKeySequence(keys))
    window.wait_until_idle()


def trigger(window, name):
    """A menu entry."""
    entry = window.findChild(QAction, f"action_{name}")
    assert entry.isEnabled(), f"{name} is disabled"
    entry.trigger()
    window.wait_until_idle()


def drag(widget, start, end, button=LEFT, modifiers=NO_KEYS, steps=4):
    start, end = QPointF(start), QPointF(end)
    QTest.mouseMove(widget, start.toPoint())
    QTest.mousePress(widget, button, modifiers, start.toPoint())
    for step in range(1, steps + 1):
        QTest.mouseMove(widget, (start + (end - start) * step / steps).toPoint())
    QTest.mouseRelease(widget, button, modifiers, end.toPoint())
    QApplication.processEvents()


def wheel(widget, position, notches):
    turn, phase = QPoint(0, 120 * notches), Qt.ScrollPhase.NoScrollPhase
    event = QWheelEvent(
        QPointF(position), QPointF(position), QPoint(), turn, Qt.MouseButton.NoButton, NO_KEYS, phase, False
    )
    QApplication.sendEvent(widget, event)


def drop(window, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
    arguments = Qt.DropAction.CopyAction, data, LEFT, NO_KEYS
    QApplication.sendEvent(window, QDragEnterEvent(QPointF(300, 300), *arguments))
    QApplication.sendEvent(window, QDropEvent(QPointF(300, 300), *arguments))
    window.wait_until_idle()


@contextmanager
def answering(*answers):
    """Answers the dialogs that open, in turn: a button's text, or a path. Yields what each one said."""
    waiting, said, faults = list(answers), [], []

    def answer():
        dialog = QApplication.activeModalWidget()
        if dialog is None:
            return
        texts = [label.text() for label in dialog.findChildren(QLabel)]
        said.append(
            "\n".join([*texts, *(edit.toPlainText() for edit in dialog.findChildren(QPlainTextEdit))])
        )
        reply = waiting.pop(0) if waiting else None
        buttons = [b for b in dialog.findChildren(QAbstractButton) if b.text().replace("&", "") == reply]
        if isinstance(dialog, QFileDialog) and reply and not buttons:
            dialog.findChild(QLineEdit, "fileNameEdit").setText(str(reply))
            QTimer.singleShot(0, dialog, dialog.accept)
        elif buttons:
            QTest.mouseClick(buttons[0], LEFT)
        else:
            faults.append(f"cannot answer {reply!r} to: {said[-1]}")
            dialog.reject()

    timer = QTimer(interval=10)
    timer.timeout.connect(answer)
    timer.start()
    try:
        yield said
    finally:
        timer.stop()
    assert not faults
    assert not waiting, f"no dialog asked for {waiting}"
