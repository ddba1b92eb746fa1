import difflib
import json

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication

from rayscope_samples import sample_path
from tests.ui.driving import answering, choose, click, click_row, drag, drop, press, trigger, type_into
from tests.ui.hits_driving import centre_of, click_at, handle, hits, pixel_of, rows, text, zone_named

QC = """\
$definebone "pelvis" "" 0 0 30 0 0 0
$definebone "spine" "pelvis" 0 0 10 0 0 0
$definebone "head" "spine" 0 0 12 0 0 0
$hbox 3 "pelvis" -5 -5 -5 5 5 5 // belt
$hbox 2 "spine" -5 -6 -5 5 6 6
$hbox 1 "head" 0 0 0 0 0 3 0 0 0 4
"""


def changed_lines(before, after):
    return [line for line in difflib.ndiff(before.splitlines(), after.splitlines()) if line[0] in "+-"]


def drag_handle(window, name, to):
    drag(window.widget("viewport"), pixel_of(window, handle(window, name).points[0]), pixel_of(window, to))
    window.wait_until_idle()


def test_mending_the_monsters_head_shot_is_a_one_line_diff(open_window, tmp_path):
    original = sample_path("Monster.uc").read_text()
    window = open_window("monster")
    assert (
        text(window, "verdict") == "No head shot: 6.99 outside the online sphere, though it hits offline"
        "  ·  100 damage  ·  5 shots to kill 450 health"
    )
    click(window, "head_centre")
    mended = "Head shot  ·  110 damage  ·  5 shots to kill 450 health"
    assert text(window, "verdict") == mended
    with answering("Save", tmp_path / "mine.toml") as said:
        click(window, "save_back")
    change = ["-     OnlineHeadshotOffset=(X=12.0,Z=41.0)", "+     OnlineHeadshotOffset=(X=12.0,Z=57.2)"]
    assert changed_lines(original, (tmp_path / "Monster.uc").read_text()) == change
    assert all(line[0] + line[2:] in said[0] for line in change)
    assert sample_path("Monster.uc").read_text() == original
    assert (text(window, "verdict"), window.document.scene.rig.actor.given()) == (mended, {})
    assert not window.document.is_modified
    assert "online_offset" not in (tmp_path / "mine.toml").read_text()


def test_fitting_enlarging_mirroring_saving_and_reopening_a_gltf(open_window, shared, tmp_path):
    window = open_window(shared / "corpus/gltf/CesiumMan.glb")
    click(window, "zone_fit_options")
    for shape in ("cylinder", "box", "sphere"):
        click(window, f"fit_{shape}")
    click(window, "zone_fit")
    click(window, "view_front")
    click(window, "tool_resize")
    left, right = "Skeleton_arm_joint_L__3_", "Skeleton_arm_joint_R__2_"
    fitted = zone_named(window, left).radius
    click_at(window, centre_of(window, left))
    grip = handle(window, "r")
    outward = (grip.points[0] - grip.root) / np.linalg.norm(grip.points[0] - grip.root)
    drag_handle(window, "r", grip.points[0] + outward * fitted)
    assert zone_named(window, left).radius == pytest.approx(2 * fitted, rel=0.15)
    press(window, "Ctrl+M")
    with answering(tmp_path / "man.toml"):
        press(window, "Ctrl+S")

    reopened = open_window(tmp_path / "man.toml")
    assert zone_named(reopened, right).radius == zone_named(window, left).radius
    pose, bone = reopened.document.setup.body.pose, reopened.document.setup.character.rig.bone
    left_way, right_way = (centre_of(reopened, name) - pose.positions[bone(name)] for name in (left, right))
    assert right_way == pytest.approx(left_way * (-1, 1, 1), abs=0.002)


def test_each_value_shows_at_once_and_undoes(open_window):
    window = open_window()
    first = rows(window)
    for key, value in (
        ("radius", "8"),
        ("height", "1"),
        ("scale", "2"),
        ("offset", "8, 1, 2"),
        ("multiplier", "2"),
    ):
        type_into(window, f"zone_{key}", value)
        assert rows(window) != first, key
        press(window, "Ctrl+Z")
        assert rows(window) == first
    choose(window, "zone_type", "hand")
    press(window, "Ctrl+Z")
    press(window, "Ctrl+Shift+Z")
    assert rows(window)[0][2] == "hand"


def test_the_handles_move_a_zone_with_the_pointer(open_window):
    window = open_window()
    click(window, "tool_move")
    click_at(window, centre_of(window, "head"))
    target = centre_of(window, "head") + window.widget("viewport").camera.axes[0] * 15
    drag_handle(window, "centre", target)
    assert centre_of(window, "head") == pytest.approx(target, abs=0.5)
    press(window, "Ctrl+Z")
    grip = handle(window, "X")
    drag_handle(
        window,
        "X",
        grip.points[0] + (grip.points[0] - grip.root) / np.linalg.norm(grip.points[0] - grip.root) * 5,
    )
    assert zone_named(window, "head").offset == (pytest.approx(7, abs=0.5), 0, 0)


def test_a_ring_turns_a_zone_as_far_as_the_pointer_goes_round(open_window):
    window = open_window()
    choose(window, "clip", "stand")
    click(window, "view_front")
    click(window, "tool_turn")
    click_at(window, centre_of(window, "head"))
    ring = handle(window, "Z").points
    drag(window.widget("viewport"), pixel_of(window, ring[4]), pixel_of(window, ring[12]))
    assert zone_named(window, "head").rotation == (0, pytest.approx(45, abs=2), 0)


def test_several_zones_are_edited_at_once(open_window):
    window = open_window()
    press(window, "W")
    click_at(window, centre_of(window, "head"))
    click_at(window, centre_of(window, "lthigh"), Qt.KeyboardModifier.ControlModifier)
    assert (window.widget("zone_radius").placeholderText(), text(window, "zone_scale")) == ("mixed", "1")
    type_into(window, "zone_scale", "1.5")
    assert [zone.label for zone in window.document.setup.character.zones if zone.scale == 1.5] == [
        "head",
        "lthigh",
    ]


def test_add_duplicate_delete_copy_and_export(open_window, tmp_path):
    window = open_window()
    press(window, "Ctrl+D")
    assert hits(window) == ["rupperarm", "rupperarm", "upperspine", "lupperarm"]
    press(window, "Del")
    assert hits(window) == ["rupperarm", "upperspine", "lupperarm"]
    click(window, "zone_add")
    assert window.widget("zone").currentText().startswith("16 ")
    choose(window, "zone", "1  head")
    trigger(window, "copy_uc")
    assert QApplication.clipboard().text().startswith("Hitpoints(1)=(PointRadius=6.5,PointHeight=8")
    trigger(window, "copy_hbox")
    assert QApplication.clipboard().text().startswith('$hbox 1 "head"')
    with answering(tmp_path / "zones.json"):
        trigger(window, "export_zones")
    assert [zone["index"] for zone in json.loads((tmp_path / "zones.json").read_text())["zones"]] == list(
        range(17)
    )


def test_a_joint_posed_by_hand_is_kept_in_the_scene(open_window, soldier):
    window = open_window(soldier)
    body = window.tab().model.snapshot.body
    click(window, "view_side")
    click(window, "tool_pose")
    choose(window, "joint_bone", "right_upper_arm")
    hand, ring = centre_of(window, "rhand"), handle(window, "Y").points
    drag(window.widget("viewport"), pixel_of(window, ring[6]), pixel_of(window, ring[22]))
    assert np.linalg.norm(centre_of(window, "rhand") - hand) > 40
    click_at(window, body.pose.positions[body.character.rig.bone("head")])
    assert window.widget("joint_bone").currentText() == "head"
    press(window, "Ctrl+S")
    assert centre_of(open_window(soldier), "rhand") == pytest.approx(centre_of(window, "rhand"))


def test_an_unknown_bone_is_mapped_by_hand_or_given_a_socket(open_window, tmp_path):
    line = 'Hitpoints({})=(PointRadius=5,PointHeight=5,PointScale=1,PointBone="{}",DamageMultiplier=1)\n'
    (tmp_path / "Odd.uc").write_text(line.format(1, "noggin") + line.format(2, "pack"))
    window = open_window(tmp_path / "Odd.uc")
    assert text(window, "hits_warnings").startswith('Warning: Odd.uc: there is no bone "noggin"')
    choose(window, "map_bone", "head")
    click(window, "socket_add")
    choose(window, "socket_bone", "chest")
    type_into(window, "socket_offset", "2, 0, 10")
    assert not window.widget("hits_warnings").isVisible()
    assert [*centre_of(window, "noggin"), *centre_of(window, "pack")] == pytest.approx([0, 0, 99, -10, 0, 81])


def test_placing_the_actor_and_setting_its_up_axis(open_window):
    window = open_window(sample_path("Soldier.uc"))
    type_into(window, "rig_position", "1000 2000 30")
    assert centre_of(window, "head") == pytest.approx((1000, 2000, 131))
    assert window.widget("viewport").rect().contains(pixel_of(window, centre_of(window, "head")))
    choose(window, "rig_up", "-Z")
    assert pixel_of(window, centre_of(window, "head")).y() > pixel_of(window, centre_of(window, "lfoot")).y()


def test_a_file_that_changes_on_disk_is_reloaded_keeping_the_view(open_window, soldier, qtbot):
    window = open_window(soldier)
    viewport, source = window.widget("viewport"), soldier.with_name("Soldier.uc")
    drag(viewport, QPoint(30, 30), QPoint(70, 40))
    click_at(window, centre_of(window, "head"))
    camera, good = viewport.settings, source.read_text()
    source.write_text(good.replace("PointRadius=6.5,PointHeight=8.0", "PointRadius=oops,PointHeight=8.0"))
    qtbot.waitUntil(lambda: text(window, "status").startswith("Not reloaded: Soldier.uc, line 11"))
    source.with_name("new").write_text(good.replace("DamageMultiplier=3.0", "DamageMultiplier=4.0"))
    source.with_name("new").replace(source)
    qtbot.waitUntil(lambda: text(window, "verdict").startswith("400 damage"))
    assert (viewport.settings, window.widget("zone").currentText()) == (camera, "1  head")


def test_a_file_that_changed_meanwhile_is_not_written_over(open_window, soldier):
    window = open_window(soldier)
    type_into(window, "zone_radius", "7")
    source = soldier.with_name("Soldier.uc")
    theirs = source.read_text() + "// a colleague's line\n"
    source.write_text(theirs)
    with answering("OK") as said:
        window.widget("save_back").click()
    assert "changed on disk" in said[0]
    assert (source.read_text(), text(window, "zone_radius")) == (theirs, "7")
    press(window, "F5")
    with answering("Save"):
        press(window, "Ctrl+G")
    assert len(changed_lines(theirs, source.read_text())) == 2
    assert not window.document.is_modified


def test_saving_into_a_qc_keeps_in_the_scene_only_what_it_cannot_hold(open_window, tmp_path):
    (tmp_path / "man.qc").write_text(QC)
    window = open_window(tmp_path / "man.qc")
    click_row(window, "zones_table", 2)
    type_into(window, "zone_radius", "4.5")
    type_into(window, "zone_multiplier", "9")
    click_row(window, "zones_table", 1)
    click(window, "zone_delete")
    with answering("Save") as said:
        click(window, "save_back")
    assert "×9 stays in the scene" in said[0]
    assert (tmp_path / "man.qc").read_text() == QC.replace('$hbox 2 "spine" -5 -6 -5 5 6 6\n', "").replace(
        "0 4\n", "0 4.5\n"
    )
    assert [entry.given("deleted", "added", "was") for entry in window.document.scene.rig.zones] == [
        {"index": 1, "multiplier": 9}
    ]


def test_a_dropped_skeleton_joins_the_zones_and_can_be_taken_out(open_window, tmp_path):
    joint = "JOINT head\n{\nOFFSET 0 50 0\nCHANNELS 0\n}"
    motion = "MOTION\nFrames: 2\nFrame Time: 0.1\n0 0 0\n5 0 0\n"
    root = "ROOT hip\n{\nOFFSET 0 0 0\nCHANNELS 3 Xposition Yposition Zposition"
    (tmp_path / "hop.bvh").write_text(f"HIERARCHY\n{root}\n{joint}\n}}\n{motion}")
    window = open_window(sample_path("Soldier.uc"))
    drop(window, tmp_path / "hop.bvh")
    assert (window.widget("clip").currentText(), *centre_of(window, "head")) == ("hop", 2, 50, 0)
    click_row(window, "rig_files", 1)
    click(window, "rig_remove")
    assert window.widget("clip").currentText() == "stand"
