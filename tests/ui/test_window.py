import json
import shutil

import pytest
from PySide6.QtCore import QPoint, QSettings, QSize, Qt
from PySide6.QtGui import QTextDocument
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QLabel, QLineEdit, QMenu, QWidget

import rayscope
from rayscope_samples import SAMPLES, sample_path
from rayscope_ui.capture.images import load_png
from rayscope_ui.capture.screenshot import grab
from rayscope_ui.shell.preferences import Preferences
from rayscope_ui.shell.recovery import Recovery
from rayscope_ui.widgets.controls import Line
from tests.links import linked
from tests.ui.driving import answering, choose, click, click_row, drag, drop, press, trigger, type_into
from tests.ui.hits_driving import centre_of, click_at, rows, text

ALL_SAMPLES = [name for group in SAMPLES.values() for name in group]


@pytest.mark.parametrize("name", ALL_SAMPLES)
def test_each_sample_opens_from_the_menu_with_nothing_clipped(open_window, name):
    window = open_window()
    trigger(window, f"sample_{name}")
    assert text(window, "title") == f"{name}.toml (sample)"
    assert (window.width(), window.height()) == (1280, 720)
    assert window.tab_name == ("pong" if name in SAMPLES["Pong"] else "hits")
    for widget in window.findChildren(QWidget):
        if not widget.isVisible() or not isinstance(widget, QLabel | QAbstractButton | QLineEdit | QComboBox):
            continue
        assert widget.mapTo(window, widget.rect().topRight()).x() < window.width(), widget.objectName()
        if (
            isinstance(widget, QLabel | QAbstractButton)
            and not isinstance(widget, Line)
            and not widget.hasHeightForWidth()
        ):
            assert widget.fontMetrics().size(0, widget.text()).width() <= widget.width(), widget.text()


def test_a_saved_scene_reopens_in_the_same_pixels(open_window, soldier):
    window = open_window(soldier)
    choose(window, "clip", "crouch")
    drag(window.widget("viewport"), QPoint(30, 30), QPoint(130, 60))
    click_at(window, centre_of(window, "head"))
    click(window, "coverage")
    press(window, "Ctrl+S")
    assert text(window, "status") == "Saved soldier.toml"
    assert soldier.read_text().startswith("# A shot that pays")
    assert grab(open_window(soldier), "viewport") == grab(window, "viewport")
    # The pinned shot was true while walking, and stays with that pose.
    assert rayscope.check(soldier) == []


def test_unsaved_work_is_asked_about(open_window, soldier):
    window = open_window(soldier)
    type_into(window, "zone_radius", "7")
    with answering("Cancel"):
        assert not window.close()
    with answering("Cancel"):
        trigger(window, "sample_monster")
    assert text(window, "zone_radius") == "7"
    with answering("Save"):
        assert window.close()
    assert "radius = 7" in soldier.read_text()


def test_a_value_that_is_typed_but_not_entered_is_saved(open_window, soldier):
    window = open_window(soldier)
    field = window.widget("zone_height")
    field.setFocus()
    field.selectAll()
    QTest.keyClicks(field, "12,5")
    press(window, "Ctrl+S")
    assert "height = 12.5" in soldier.read_text()


def test_a_scene_that_cannot_be_written_stays_open_and_keeps_its_file(open_window, soldier):
    window = open_window(soldier)
    type_into(window, "zone_radius", "7")
    soldier.chmod(0o444)
    with answering("OK") as said:
        press(window, "Ctrl+S")
    assert "read-only" in said[0]
    assert soldier.read_bytes() == sample_path("soldier").read_bytes()
    assert window.document.is_modified


def test_a_scene_that_changed_on_disk_is_not_silently_overwritten(open_window, soldier):
    window = open_window(soldier)
    type_into(window, "zone_radius", "7")
    soldier.write_text("version = 1\n")
    with answering("Cancel"):
        press(window, "Ctrl+S")
    assert soldier.read_text() == "version = 1\n"


def test_bad_input_gets_a_dialog_and_the_work_stays(open_window, tmp_path):
    (tmp_path / "&lt;b.uc").write_text("defaultproperties\n{\n HeadRadius=<b>big\n}\n")
    window = open_window()
    type_into(window, "zone_radius", "7")
    with answering("OK") as said:
        drop(window, tmp_path / "&lt;b.uc")
    assert "&lt;b.uc, line 3" in said[0]
    assert "<b>big" in said[0]
    assert text(window, "zone_radius") == "7"


def test_opening_by_menu_and_from_the_recent_files(open_window, soldier):
    window = open_window("monster")
    with answering(soldier):
        press(window, "Ctrl+O")
    assert text(window, "title") == "soldier.toml"
    press(window, "Ctrl+N")
    assert (text(window, "title"), rows(window, "zones_table")) == ("Untitled", [])
    recent = next(menu for menu in window.findChildren(QMenu) if "recent" in menu.title())
    recent.aboutToShow.emit()
    recent.actions()[0].trigger()
    assert text(window, "title") == "soldier.toml"


def test_preferences_outlast_the_window(tmp_path):
    def preferences():
        return Preferences(QSettings(str(tmp_path / "p.ini"), QSettings.Format.IniFormat))

    preferences().remember([tmp_path / "a, b.uc", tmp_path / "c.bvh"])
    preferences().remember([tmp_path / "d.toml"])
    assert preferences().recent == [[tmp_path / "d.toml"], [tmp_path / "a, b.uc", tmp_path / "c.bvh"]]


def test_a_screenshot_is_exported_and_copied(open_window, tmp_path):
    window = open_window()
    press(window, "Ctrl+Shift+C")
    assert QApplication.clipboard().image().size() == window.size()
    with answering(tmp_path / "s.png"):
        press(window, "Ctrl+E")
    assert load_png(tmp_path / "s.png").size() == window.size()


def test_the_theme_switches_both_tabs_live(open_window):
    window = open_window(tab="pong")
    press(window, "Ctrl+2")
    trigger(window, "theme_dark")
    press(window, "F")
    switched = [grab(window, view) for view in ("viewport", "mirrored")]
    fresh = open_window(theme="dark")
    assert switched == [grab(fresh, view) for view in ("viewport", "mirrored")]


def test_the_keyboard_alone_fires_and_reaches_the_controls(open_window):
    window = open_window()
    for keys in ("1", "Left", "Return"):
        press(window, keys)
    assert rows(window, "shots")[-1][0] == "latest shot"
    reached = set()
    for _ in range(80):
        QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Tab)
        reached.add(QApplication.focusWidget().objectName())
    assert reached >= {
        "viewport",
        "trace_table",
        "shots",
        "zone_radius",
        "hits_slider",
        "section_rig",
        "tool_move",
        "shot_pin",
    }
    window.widget("squared_radius").setFocus()
    press(window, "Space")
    assert window.document.scene.rig.squared_radius
    assert not window.tab().playback.playing


@pytest.mark.parametrize("name", ["<b>x</b>", "[red]", "=1+1"])
def test_users_text_stays_text(open_window, tmp_path, cli, name):
    quoted = json.dumps(name)
    (tmp_path / "s.toml").write_text(
        f'[[rig.sockets]]\nname = {quoted}\nbone = "head"\n'
        f"[[rig.zones]]\nbone = {quoted}\nradius = 5\nheight = 5\n"
        f"[[rig.zones]]\nbone = {json.dumps(name + '?')}\n"
        f"[[shots]]\nname = {quoted}\norigin = [50, 9, 99]\ndirection = [-1, 0, 0]\n"
        f"expect = {{ damage = {quoted} }}\n"
    )
    window = open_window(tmp_path / "s.toml")
    assert (rows(window, "shots")[0][0], rows(window)[1][1]) == (name, name)
    showing = [label for label in window.findChildren(QLabel) if name in label.text()]
    assert {label.objectName() for label in showing} >= {"verdict", "hits_warnings", "shot_pin_differences"}
    assert {label.textFormat() for label in showing} == {Qt.TextFormat.PlainText}
    table = window.widget("trace_table")
    for tip in (
        window.widget("verdict").toolTip(),
        table.model().index(1, 1).data(Qt.ItemDataRole.ToolTipRole),
    ):
        rendered = QTextDocument()
        rendered.setHtml(tip)
        assert name in rendered.toPlainText()
    click_row(window, "trace_table", 1)
    QTest.keyClick(table, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    assert QApplication.clipboard().text().splitlines()[1].split("\t")[1] == (
        "'=1+1" if name == "=1+1" else name
    )
    assert name in cli("trace", tmp_path / "s.toml").stdout


def test_unsaved_work_is_offered_back_after_a_crash(open_window, soldier, tmp_path, qtbot):
    crashing = open_window(soldier)
    Recovery(crashing, tmp_path / "live")
    type_into(crashing, "zone_radius", "7")
    qtbot.waitUntil(lambda: bool(list(tmp_path.glob("live/*.json"))))

    window = open_window()
    with answering():
        Recovery(window, tmp_path / "live").offer()
    # A crash leaves the draft and frees its lock.
    shutil.copytree(tmp_path / "live", tmp_path / "crashed", ignore=shutil.ignore_patterns("*.lock"))
    with answering("Restore"):
        Recovery(window, tmp_path / "crashed").offer()
    assert (text(window, "title"), text(window, "zone_radius")) == ("soldier.toml – not saved", "7")
    press(window, "Ctrl+S")
    assert list((tmp_path / "crashed").iterdir()) == []


def test_a_rally_being_played_is_unsaved_work_and_stays_out_of_the_next_scene(open_window):
    window = open_window("lag")
    click(window, "rally_mouse")
    with answering("Discard"):
        trigger(window, "sample_monster")
    assert (window.document.scene.rally, window.document.undo_label) == (None, None)


@pytest.mark.parametrize("tab", ["pong", "hits"])
def test_it_fits_a_full_hd_screen_at_200_percent(open_window, tab):
    smallest = open_window(tab=tab).minimumSizeHint()
    assert smallest.boundedTo(QSize(960, 500)) == smallest


def test_reopening_a_scene_shows_the_changes_that_were_saved_on_the_way(open_window, soldier):
    window = open_window(soldier)
    type_into(window, "zone_radius", "7")
    with answering("Save"):
        window.files.open([soldier])
    assert (text(window, "zone_radius"), window.document.changed_on_disk()) == ("7", False)


def test_a_scene_is_not_saved_under_the_name_of_another_kind_of_file(open_window, tmp_path):
    window = open_window()
    with answering(tmp_path / "Other.uc", "OK", tmp_path / "other") as said:
        press(window, "Ctrl+Shift+S")
    assert "must end in .toml" in said[1]
    assert {path.name for path in tmp_path.iterdir()} == {"Soldier.uc", "other.toml"}


def test_a_linked_scene_is_saved_through_its_link(open_window, soldier, tmp_path):
    (tmp_path / "desktop").mkdir()
    link = linked(tmp_path / "desktop/link.toml", soldier)
    window = open_window(link)
    type_into(window, "zone_radius", "7")
    press(window, "Ctrl+S")
    assert link.is_symlink()
    assert 'files = ["Soldier.uc"]' in soldier.read_text()
    assert text(open_window(soldier), "zone_radius") == "7"
