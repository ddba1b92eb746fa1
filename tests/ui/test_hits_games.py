"""What the window shows and saves for each game."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import rayscope
from tests.formats.rig_texts import write
from tests.games.test_unreal_rules import CAR, HEAD, uc
from tests.games.test_valve_rules import GUARD, animation
from tests.ui.driving import answering, choose, click, click_row, press, type_into
from tests.ui.hits_driving import centre_of, click_at, hits, rows, text


def test_undo_after_saving_into_files_brings_the_old_value_back_unsaved(open_window, soldier):
    window, source = open_window(soldier), soldier.with_name("Soldier.uc")
    click_row(window, "zones_table", 1)
    type_into(window, "zone_radius", "9")
    with answering("Save"):
        click(window, "save_back")
    assert ("PointRadius=9.0,PointHeight=8.0" in source.read_text(), window.document.is_modified) == (
        True,
        False,
    )
    press(window, "Ctrl+Z")
    assert (text(window, "zone_radius"), window.document.is_modified) == ("6.5", True)
    assert "PointRadius=9.0,PointHeight=8.0" in source.read_text()


def test_undo_goes_back_through_two_saves_into_files_in_their_order(open_window, soldier):
    window = open_window(soldier)
    click_row(window, "zones_table", 1)
    for radius in ("9", "11"):
        type_into(window, "zone_radius", radius)
        with answering("Save"):
            click(window, "save_back")
    seen = []
    while window.document.undo_label:
        press(window, "Ctrl+Z")
        seen.append(text(window, "zone_radius"))
    assert seen == ["9", "6.5"]


def test_a_deleted_hitbox_is_saved_once_and_comes_back_with_undo(open_window, tmp_path):
    script, scene = write(tmp_path, "a.qc", GUARD), tmp_path / "a.toml"
    window = open_window(script)
    click_row(window, "zones_table", 1)
    click(window, "zone_delete")
    with answering(scene):
        press(window, "Ctrl+S")
    window = open_window(scene)
    with answering("Save") as said:
        click(window, "save_back")
    assert "The scene is saved too" in said[0]
    assert [zone["group"] for zone in rayscope.load(scene).pose()["zones"]] == [1, 4]
    press(window, "Ctrl+Z")
    click_row(window, "zones_table", 0)
    assert [row[2] for row in rows(window, "zones_table")] == ["1 head", "4 left arm", "10 armour"]
    with answering("Save"):
        click(window, "save_back")
    assert sorted(script.read_text().splitlines()) == sorted(GUARD.splitlines())


def test_the_diff_gives_the_path_of_an_include_and_says_that_it_is_one(open_window, tmp_path):
    include = write(tmp_path, "shared/guard/hitboxes.qci", GUARD)
    window = open_window(write(tmp_path, "guard/a.qc", "$include ../shared/guard/hitboxes.qci"))
    click_row(window, "zones_table", 1)
    choose(window, "zone_group", "1 head")
    assert text(window, "zone_multiplier") == "4"
    with answering("Cancel") as said:
        click(window, "save_back")
    assert f"{include}\na.qc includes this file" in said[0]
    assert '+$hbox 1 "head" -3 -3 2 3 3 4' in said[0]


def test_a_qc_shows_its_multipliers_and_none_of_unreals_controls(open_window, tmp_path):
    window = open_window(write(tmp_path, "a.qc", GUARD))
    assert text(window, "rests_on") == "Rests on counter-strike multipliers"
    click_at(window, centre_of(window, "head"))
    choose(window, "rig_multipliers", "half-life")
    assert text(window, "verdict").startswith("200 damage")
    assert not any(
        window.widget(name).isVisible() for name in ("squared_radius", "section_head", "section_collision")
    )


def test_the_blend_slider_moves_the_pose_and_a_pin_keeps_its_blend(open_window, tmp_path):
    animation(tmp_path, "down", -90)
    animation(tmp_path, "up", 90)
    lines = "$sequence aim down up blend XR -45 45\n$hbox 1 tip -1 -1 -1 1 1 1"
    window = open_window(write(tmp_path, "a.qc", lines))
    assert not window.widget("blend").isVisible()
    choose(window, "clip", "aim")
    QTest.keyClick(window.widget("blend"), Qt.Key.Key_End)
    assert (text(window, "blend_value"), centre_of(window, "tip").round(6).tolist()) == (
        "Blend XR: 45",
        [0, 10, 0],
    )
    click_at(window, centre_of(window, "tip"))
    click(window, "shot_pin")
    QTest.keyClick(window.widget("blend"), Qt.Key.Key_Home)
    with answering(tmp_path / "a.toml"):
        press(window, "Ctrl+S")
    assert rayscope.check(tmp_path / "a.toml") == []
    assert text(open_window(tmp_path / "a.toml"), "blend_value") == "Blend XR: -45"


def test_a_vehicles_point_is_shot_resized_added_and_saved(open_window, tmp_path):
    window = open_window(car := uc(tmp_path, CAR))
    click_at(window, centre_of(window, "turret"))
    assert (hits(window), text(window, "verdict")[:10]) == (["turret"], "500 damage")
    type_into(window, "zone_height", "-4")
    click(window, "zone_add")
    choose(window, "zone_type", "engine")
    with answering("Save"):
        click(window, "save_back")
    zones = rayscope.load(car).pose()["zones"]
    assert [(zone["index"], zone["type"], zone["height"]) for zone in zones] == [
        (0, "ammo", -4),
        (1, "engine", -4),
    ]


def test_the_online_sphere_is_not_moved_on_the_word_of_a_stand_in_that_does_not_fit(open_window, tmp_path):
    window = open_window(uc(tmp_path, f"{HEAD} CollisionHeight=22 OnlineHeadshotOffset=(X=24,Z=7)"))
    click(window, "head_online")
    click(window, "head_centre")
    assert ("does not fit" in text(window, "status"), window.document.scene.rig.actor.given()) == (True, {})
