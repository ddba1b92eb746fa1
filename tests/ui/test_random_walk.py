"""Thousands of seeded actions on whatever is in sight. pytest-qt fails the test on any exception."""

import gc
import os
import random
import shutil
from pathlib import Path

import pytest
from PySide6.QtCore import QEvent, QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QFileDialog,
    QGraphicsView,
    QLineEdit,
    QMenu,
    QSlider,
    QTabBar,
    QWidget,
)

from rayscope.scene.reading import parse_scene
from rayscope.scene.resolve import resolve
from rayscope.scene.saving_back import without_changes
from rayscope.scene.writing import scene_text
from rayscope_samples import sample_path
from rayscope_ui.hits.handles import handles
from rayscope_ui.hits.viewport import Viewport
from rayscope_ui.widgets.fields import Choice, TextField, VectorField
from rayscope_ui.widgets.table import ResultTable
from tests.ui.driving import LEFT, drag, trigger, wheel
from tests.ui.hits_driving import pixel_of

STEPS = 1000
SEEDS = os.environ.get("RAYSCOPE_WALK_SEEDS", "1 2 3").split()
NUMBERS = ["0", "1", "2", "5", "0.25", "30", "120", "-3", "1e-9", "1e11"]
ODD_TEXTS = ["", "nan", "<b>x</b>", "1,2", "1e99", "=1+1"]
KEYS = [Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_Left, Qt.Key.Key_Return, Qt.Key.Key_Escape, Qt.Key.Key_Tab]


def body_of(setup):
    """Its actor and zones, whichever of the scene and the files holds their values."""
    character = setup.character
    zones = [
        (zone.bone, zone.type, zone.multiplier, zone.offset, character.size(zone)) for zone in character.worn
    ]
    return character.actor, sorted(zones)


class Walker:
    def __init__(self, window, folder, seed):
        self.window, self.folder, self.random = window, folder, random.Random(seed)
        # Dialogs come at moments that depend on timing, so they must not draw from the same stream.
        self.answers = random.Random(seed)
        self.files = sorted(path for path in folder.iterdir() if path.suffix in (".toml", ".uc", ".csv"))
        self.note_first()
        window.document.opened.connect(self.note_first)

    def scene(self):
        document = self.window.document
        return without_changes(document.scene).with_files(lambda name: Path(name).name)

    def note_first(self):
        """After a save into the files, undo goes back one step further: to the files' own old values."""
        setup = self.window.document.setup
        self.first = self.scene()
        self.first_bodies = [body_of(setup), body_of(resolve(without_changes(setup.scene), setup.files))]

    def answer_dialog(self):
        dialog = QApplication.activeModalWidget()
        if isinstance(dialog, QFileDialog):
            target = self.folder / f"saved{self.answers.randrange(10**9)}"
            if dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave and self.answers.random() < 0.5:
                dialog.findChild(QLineEdit, "fileNameEdit").setText(str(target))
                QTimer.singleShot(0, dialog, dialog.accept)
            else:
                dialog.reject()
        elif dialog:
            self.answers.choice(
                [button for button in dialog.findChildren(QAbstractButton) if button.isVisible()]
            ).click()

    def point(self, widget):
        return QPoint(
            self.random.randrange(max(widget.width(), 1)), self.random.randrange(max(widget.height(), 1))
        )

    def step(self):
        moves = [
            self.use_control,
            self.use_view,
            self.use_menu,
            self.open,
            self.undo_all,
            self.close,
            self.window.wait_until_idle,
        ]
        self.random.choices(moves, [60, 22, 14, 1.5, 1, 0.3, 1])[0]()
        QApplication.processEvents()

    def visible(self, kinds):
        widgets = self.window.findChildren(QWidget)
        return [
            widget
            for widget in widgets
            if isinstance(widget, kinds) and widget.isVisible() and widget.isEnabled()
        ]

    def use_control(self):
        pick = self.random.choice
        widget = pick(self.visible((QAbstractButton, TextField, Choice, ResultTable, QSlider, QTabBar)))
        if isinstance(widget, TextField):
            count = widget.text().count(",") + 1 if isinstance(widget, VectorField) else 1
            widget.setFocus()
            widget.selectAll()
            usual = " ".join(pick(NUMBERS) for _ in range(count))
            QTest.keyClicks(widget, usual if self.random.random() < 0.85 else pick(ODD_TEXTS))
            QTest.keyClick(widget, pick([Qt.Key.Key_Return] * 6 + KEYS))
        elif isinstance(widget, Choice):
            for _ in range(self.random.randint(1, 3)):
                QTest.keyClick(widget, pick([Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_Down]))
        else:
            target = widget.viewport() if isinstance(widget, ResultTable) else widget
            QTest.mouseClick(target, LEFT, pos=self.point(target))

    def use_view(self):
        view = self.random.choice(self.visible((Viewport, QGraphicsView)))
        target = view if isinstance(view, Viewport) else view.viewport()
        start, move = self.point(target), self.random.randrange(6)
        if (
            isinstance(view, Viewport)
            and move < 2
            and (offered := handles(self.window.tab().model, view.camera))
        ):
            grip = self.random.choice(offered).points[0]
            start = pixel_of(self.window, grip) if abs(view.camera.project(grip)).max() < 5000 else start
        if move < 3:
            drag(target, start, self.point(target), steps=2)
        elif move == 3:
            QTest.mouseClick(target, LEFT, pos=(start + target.rect().center() * 3) / 4)
        elif move == 4:
            wheel(target, start, self.random.choice([-3, 1, 3]))
        else:
            QTest.keyClick(view, self.random.choice(KEYS))

    def use_menu(self):
        menus = [menu for menu in self.window.findChildren(QMenu) if menu.title().startswith(("&", "The"))]
        menu = self.random.choice(
            [menu for menu in menus if menu.title() != "&Samples" or self.random.random() < 0.3]
        )
        entries = [entry for entry in menu.actions() if entry.objectName() and entry.isEnabled()]
        # A report or an animation starts another process, for seconds.
        left_out = "action_quit", "action_report", "action_record"
        entries = [entry for entry in entries if entry.objectName() not in left_out]
        if entries and (menu.title() != "The&me" or self.random.random() < 0.1):
            self.random.choice(entries).trigger()

    def open(self):
        self.window.files.open([self.random.choice(self.files)])

    def close(self):
        self.window.close()
        self.window.show()

    def undo_all(self):
        document, last = self.window.document, self.window.document.scene
        stamped = self.window.stamped_scene()
        assert parse_scene(scene_text(stamped, document.source.text), Path()) == stamped
        steps = 0
        while document.undo_label is not None:
            document.undo()
            steps += 1
            assert steps < STEPS * 4
        assert self.scene() == self.first
        assert body_of(document.setup) in self.first_bodies
        for _ in range(steps):
            document.redo()
        assert document.scene == last


def widget_count():
    gc.collect()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    return len(QApplication.allWidgets())


def visit_everything(window):
    """Builds what is built on first use. Listen gets a free port, in place of the usual one."""
    window.watching.listen(0)
    window.preferences.set("port", window.watching.live.listener.port)
    window.watching.live.close()
    trigger(window, "copy_finding")
    for name in ("rally", "log", "flight"):
        window.show_tab("pong")
        window.tab().show_mode(name)
    window.show_tab("hits")
    for box in window.findChildren(Choice):
        box.view()  # Qt builds a box's list on first use.
    window.wait_until_idle()


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_walk_raises_nothing_and_leaks_nothing(open_window, tmp_path, monkeypatch, seed):
    folder = Path(shutil.copytree(sample_path("soldier").parent, tmp_path / "samples"))
    monkeypatch.chdir(tmp_path)
    window = open_window(folder / "soldier.toml")
    visit_everything(window)
    before = widget_count()
    walker = Walker(window, folder, int(seed))
    timer = QTimer(interval=5)
    timer.timeout.connect(walker.answer_dialog)
    timer.start()
    try:
        for _ in range(STEPS):
            walker.step()
        walker.undo_all()
    finally:
        timer.stop()
    window.tab().playback.pause()
    window.wait_until_idle()
    assert widget_count() == before
