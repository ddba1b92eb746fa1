"""The small things that make the tab pleasant or maddening under a real hand."""

import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QAction, QHelpEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QToolTip

from rayscope_samples import sample_path
from tests.ui.driving import (
    LEFT,
    answering,
    choose,
    click,
    click_row,
    drag,
    drop,
    press,
    reach,
    trigger,
    type_into,
)
from tests.ui.hits_driving import centre_of, click_at, handle, pixel_of, rows, text, zone_named

METRES = """\
$definebone "ValveBiped.Bip01_Pelvis" "" 0 0 1 0 0 0
$definebone "ValveBiped.Bip01_Head1" "ValveBiped.Bip01_Pelvis" 0 0 0.6 0 0 0
$hbox 3 "ValveBiped.Bip01_Pelvis" -0.02 -0.02 -0.02 0.02 0.02 0.02
$hbox 1 "ValveBiped.Bip01_Head1" 0 0 0 0 0 0.1 0 0 0 0.0734
"""


@pytest.fixture
def small(open_window, tmp_path):
    (tmp_path / "small.qc").write_text(METRES)
    return open_window(tmp_path / "small.qc")


def selected(window):
    return [zone.label for zone in window.tab().model.zones]


def test_a_second_click_selects_the_zone_behind_and_the_tooltip_names_them_all(open_window):
    window = open_window()
    choose(window, "clip", "stand")
    click(window, "view_side")
    click(window, "tool_move")
    press(window, "Esc")
    knee, seen = centre_of(window, "lthigh"), []
    for _ in range(3):
        click_at(window, knee)
        seen += selected(window)
    assert seen in (["lthigh", "rthigh", "lthigh"], ["rthigh", "lthigh", "rthigh"])
    viewport, pixel = window.widget("viewport"), pixel_of(window, knee)
    QApplication.sendEvent(viewport, QHelpEvent(QEvent.Type.ToolTip, pixel, viewport.mapToGlobal(pixel)))
    assert all(f"{name}: leg, ×0.4" in " ".join(QToolTip.text().split()) for name in seen)
    QToolTip.hideText()


def test_the_body_turns_on_the_spot_when_orbited(open_window):
    window = open_window()
    before = pixel_of(window, centre_of(window, "spine"))
    drag(window.widget("viewport"), QPoint(600, 300), QPoint(800, 300))
    assert (pixel_of(window, centre_of(window, "spine")) - before).manhattanLength() < 15


def test_escape_takes_back_the_drag_under_way(open_window):
    window = open_window()
    click(window, "tool_move")
    viewport, first = window.widget("viewport"), window.document.scene
    start = pixel_of(window, handle(window, "centre").points[0])
    QTest.mousePress(viewport, LEFT, pos=start)
    QTest.mouseMove(viewport, start + QPoint(40, 0))
    assert window.document.scene != first
    QTest.keyClick(viewport, Qt.Key.Key_Escape)
    QTest.mouseRelease(viewport, LEFT, pos=start + QPoint(40, 0))
    assert (window.document.scene, selected(window)) == (first, ["rupperarm"])


def test_delete_in_the_list_of_shots_spares_the_zone(open_window):
    window = open_window()
    zones = window.document.setup.character.zones
    reach(window, "shots").setFocus()
    press(window, "Del")
    assert [row[0] for row in rows(window, "shots")] == ["head shot", "past the neck"]
    assert window.document.setup.character.zones == zones


def test_each_tool_shows_its_numbers_and_the_menu_its_state(open_window):
    window = open_window(sample_path("Soldier.uc"))
    press(window, "T")
    assert window.widget("joint_bone").isVisible()
    assert text(window, "verdict").startswith("Click a joint")
    press(window, "E")
    click_at(window, centre_of(window, "head"))
    assert window.widget("zone_rotation").isVisible()
    trigger(window, "tool_turn")
    assert [window.findChild(QAction, f"action_tool_{tool}").isChecked() for tool in ("turn", "pose")] == [
        True,
        False,
    ]


def test_coverage_comes_back_in_the_same_colours(open_window):
    window = open_window("coverage")
    press(window, "C")
    press(window, "C")
    assert window.widget("coverage_colours").currentText() == "Shots to kill"


def test_long_names_and_sizes_in_metres_are_not_cut_short(small):
    click_at(small, centre_of(small, "ValveBiped.Bip01_Head1"))
    for name in ("trace_table", "zones_table"):
        table = reach(small, name)
        for place in range(1, table.model().columnCount() - 1):
            fits = table.columnWidth(place) >= table.sizeHintForColumn(place)
            assert fits or table.isColumnHidden(place), (name, place)
    choose(small, "trace_test", "distance")
    radii = reach(small, "zone_radii")
    assert radii.fontMetrics().horizontalAdvance(radii.text()) <= radii.width()


def test_the_grips_of_a_small_zone_stand_clear_of_it(small):
    click(small, "tool_resize")
    click_at(small, centre_of(small, "ValveBiped.Bip01_Pelvis"))
    for grip in (handle(small, letter) for letter in "XYZ"):
        assert (pixel_of(small, grip.points[0]) - pixel_of(small, grip.root)).manhattanLength() > 25


def test_a_size_typed_for_several_shapes_goes_to_those_that_have_it(small):
    press(small, "Ctrl+A")
    type_into(small, "zone_radius", "0.2")
    assert [(entry.index, entry.radius) for entry in small.document.scene.rig.zones] == [(1, 0.2)]


def test_a_capsule_without_length_does_not_become_a_flat_cylinder(small):
    choose(small, "zone", "1 ")
    type_into(small, "zone_height", "0")
    click(small, "zone_more")
    choose(small, "zone_shape", "cylinder")
    assert zone_named(small, "ValveBiped.Bip01_Head1").height == 0.0734


def test_turning_a_box_warns_that_an_older_compiler_will_not_read_it(open_window, tmp_path):
    (tmp_path / "boxes.qc").write_text(METRES.partition("$hbox 1")[0])
    window = open_window(tmp_path / "boxes.qc")
    press(window, "E")
    press(window, "Ctrl+A")
    type_into(window, "zone_rotation", "0 30 0")
    with answering("Cancel") as said:
        click(window, "save_back")
    assert "older model compilers" in said[0]


def test_an_absurdly_large_body_refuses_a_shot_and_still_saves(open_window, tmp_path):
    window = open_window(sample_path("Soldier.uc"))
    type_into(window, "actor_draw_scale", "1e11")
    click(window, "shot_add")
    assert "must be within" in text(window, "status")
    click(window, "frame_all")
    drag(window.widget("viewport"), QPoint(30, 30), QPoint(70, 40))
    with answering(tmp_path / "giant.toml"):
        press(window, "Ctrl+S")
    assert text(open_window(tmp_path / "giant.toml"), "actor_draw_scale") == text(window, "actor_draw_scale")


def test_a_bare_skeleton_asks_for_zones_and_does_not_pass_the_audit(open_window, tmp_path):
    (tmp_path / "bare.qc").write_text(METRES.partition("$hbox")[0])
    window = open_window(tmp_path / "bare.qc")
    table = reach(window, "audit_table")
    window.wait_until_idle()
    assert all("Fit zones" in said for said in (text(window, "verdict"), table.empty_text))


def test_the_games_shots_are_traced_again_in_another_clip(open_window):
    window = open_window("game_shots")
    walking = text(window, "game_verdict")
    window = open_window(sample_path("Soldier.uc"))
    drop(window, sample_path("game_shots.csv"))
    assert text(window, "game_verdict") != walking
    choose(window, "clip", "walk")
    assert text(window, "game_verdict") == walking
    click_row(window, "game_table", 2)
    assert window.widget("game_table").selected_rows() == [2]
