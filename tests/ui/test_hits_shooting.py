import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

import rayscope
from rayscope.reports import plain
from rayscope_samples import sample_path
from rayscope_ui.capture.screenshot import grab
from rayscope_ui.hits.colours import zone_colour
from rayscope_ui.hits.picture import seen_coverage
from tests.ui.driving import (
    LEFT,
    choose,
    click,
    click_row,
    drag,
    drop,
    press,
    reach,
    type_into,
    wheel,
)
from tests.ui.hits_driving import centre_of, click_at, handle, hits, pixel_of, rows, text


def test_it_opens_on_a_shot_already_fired(open_window):
    window = open_window()
    assert hits(window) == ["rupperarm", "upperspine", "lupperarm"]
    assert text(window, "verdict") == "30 + 100 + 30 = 160 damage  ·  1 shot to kill 100 health"
    assert [row[0] for row in rows(window)] == ["1", "2", "3", "Total", *["miss"] * 12]


def test_a_click_fires_from_the_camera_and_the_next_replaces_it(open_window):
    window = open_window()
    click_at(window, centre_of(window, "head"))
    assert (hits(window), text(window, "zone_radius")) == (["head"], "6.5")
    click_at(window, centre_of(window, "lthigh"))
    assert hits(window) == ["lthigh"]
    assert [row[0] for row in rows(window, "shots")] == [
        "through the arm",
        "head shot",
        "past the neck",
        "latest shot",
    ]
    type_into(window, "shot_name", "shin")
    click_at(window, centre_of(window, "head"))
    assert [row[0] for row in rows(window, "shots")][-2:] == ["shin", "latest shot"]


def test_orbiting_from_where_one_fired_shows_the_same_ray(open_window):
    window = open_window()
    viewport = window.widget("viewport")
    click_at(window, centre_of(window, "head"))
    table, start = rows(window), pixel_of(window, centre_of(window, "head"))
    drag(viewport, start, start + QPoint(100, 0))
    assert viewport.camera.yaw == pytest.approx(80)
    assert rows(window) == table


def test_pan_zoom_and_the_standard_views(open_window):
    window = open_window()
    viewport, head = window.widget("viewport"), centre_of(window, "head")
    framed = pixel_of(window, head)
    drag(viewport, QPoint(50, 300), QPoint(90, 320), Qt.MouseButton.RightButton)
    assert pixel_of(window, head) == framed + QPoint(40, 20)
    scale = viewport.camera.scale
    wheel(viewport, framed + QPoint(40, 20), 3)
    assert viewport.camera.scale > 1.5 * scale
    assert (pixel_of(window, head) - framed - QPoint(40, 20)).manhattanLength() <= 2
    press(window, "F")
    assert pixel_of(window, head) == framed
    for name, sight in (("front", (-1, 0, 0)), ("side", (0, -1, 0)), ("top", (0, 0, -1))):
        click(window, f"view_{name}")
        assert viewport.camera.sight == pytest.approx(sight)


def test_a_typed_ray_gives_the_commands_numbers(open_window):
    window = open_window()
    type_into(window, "shot_origin", "(X=90,Y=3,Z=80)")
    type_into(window, "shot_direction", "-1 0 0")
    report = rayscope.load(sample_path("soldier")).trace((90, 3, 80), (-1, 0, 0))
    assert hits(window) == [hit["bone"] for hit in report["hits"]] == ["upperspine"]
    assert float(rows(window)[0][3]) == pytest.approx(report["hits"][0]["entry"], abs=0.01)
    click(window, "shot_more")
    type_into(window, "shot_length", "20")
    assert text(window, "verdict").startswith("Missed")


@pytest.mark.parametrize(
    ("name", "typed", "words"),
    [
        ("shot_direction", "0,0,0", "must not be zero"),
        ("shot_origin", "1,2", "not 3 numbers"),
        ("zone_radius", "-4", "0 or more"),
    ],
)
def test_a_bad_value_is_named_and_changes_nothing(open_window, name, typed, words):
    window = open_window()
    type_into(window, name, typed)
    assert words in text(window, "status")
    assert not window.document.is_modified


def test_dragging_a_rays_end_is_one_undo_step(open_window):
    window = open_window()
    origin, tip = text(window, "shot_origin"), pixel_of(window, handle(window, "tip").points[0])
    drag(window.widget("viewport"), tip, tip + QPoint(0, 170))
    assert "upperspine" not in hits(window)
    assert text(window, "shot_origin") == origin
    press(window, "Ctrl+Z")
    assert hits(window) == ["rupperarm", "upperspine", "lupperarm"]
    assert not window.document.is_modified


def test_selecting_a_row_draws_its_perpendicular_and_edits_its_zone(open_window):
    window = open_window()
    before = grab(window, "viewport")
    click_row(window, "trace_table", 5)
    assert window.widget("zone").currentText().endswith(rows(window)[5][1])
    assert grab(window, "viewport") != before


def test_the_test_the_rule_and_the_squared_switch(open_window):
    window = open_window("squared")
    assert hits(window) == ["upperspine"]
    click(window, "squared_radius")
    assert len(hits(window)) > 3
    assert text(window, "zone_radii") == "r 144  r² 20736"
    window = open_window()
    choose(window, "trace_rule", "highest")
    assert [row[7] for row in rows(window)[:4]] == ["0", "100", "0", "100"]
    choose(window, "trace_test", "distance")
    assert all("<" in row[5] for row in rows(window) if row[0].isdigit())


def test_the_wheel_changes_only_a_field_that_has_focus(open_window):
    window = open_window()
    field = window.widget("zone_radius")
    wheel(field, QPoint(5, 5), 1)
    wheel(window.widget("zone_type"), QPoint(5, 5), -1)
    assert not window.document.is_modified
    field.setFocus()
    wheel(field, QPoint(5, 5), 1)
    QTest.keyClick(field, Qt.Key.Key_Up)
    assert field.text() == "5.2"


def test_the_clip_plays_and_the_strip_says_what_each_frame_hits(open_window, qtbot):
    window = open_window("server_lag")
    strip = window.widget("strip")
    for start, end, zone in strip.runs:
        for frame in (start, end - 1):
            found = rayscope.load(sample_path("Soldier.uc"), clip="walk", frame=frame).trace(
                (20, -80, 18), (0, 1, 0)
            )
            assert [hit["index"] for hit in found["hits"][:1]] == ([zone.index] if zone else [])
    assert (text(window, "verdict")[:17], text(window, "server_verdict")[:14]) == (
        "Client: 40 damage",
        "Server: Missed",
    )
    QTest.mouseClick(strip, LEFT, pos=QPoint(strip.width() // 2, 5))
    assert text(window, "hits_time").startswith("frame 16 / 32")
    press(window, ".")
    assert text(window, "hits_time").startswith("frame 17 /")
    press(window, "Space")
    qtbot.waitUntil(lambda: not text(window, "hits_time").startswith("frame 17 /"))
    press(window, "Space")
    assert not window.tab().playback.playing


def test_the_head_check_online_offline_melee_and_decapitated(open_window):
    window = open_window("monster")
    assert rows(window, "head_table")[-1] == ["Result", "D·D = 289 ≥ 100.2: no head shot"]
    click(window, "head_online")
    assert text(window, "verdict").startswith("Head shot  ·  110 damage")
    type_into(window, "head_additional_scale", "1.25")
    assert rows(window, "head_table")[2][1].endswith("(7 · 1.1 · 1.25)² = 92.641")
    click(window, "head_decapitated")
    assert "decapitated" in rows(window, "head_table")[-1][1]


def test_a_pin_turns_red_when_an_edit_breaks_it(open_window):
    window = open_window()
    click(window, "shot_pin")
    assert rows(window, "shots")[0] == ["through the arm", "✓ pinned"]
    choose(window, "clip", "prone")
    assert text(window, "shot_pin_state") == "✓ Pinned, and it holds"
    type_into(window, "zone_multiplier", "0.5")
    assert rows(window, "shots")[0][1] == "✗ broken"
    assert window.widget("shot_pin_state").property("tone") == "bad"
    assert text(window, "shot_pin_differences") == "damage: expected 160, got 180"
    type_into(window, "zone_height", "1")
    assert text(window, "shot_pin_differences").endswith(
        "expected rupperarm + upperspine + lupperarm, got upperspine + lupperarm"
    )
    click_row(window, "shots", 0)
    assert (window.widget("clip").currentText(), text(window, "hits_time")[:7]) == ("walk", "frame 6")


def test_the_coverage_map_shows_what_a_click_on_it_hits(open_window):
    window = open_window()
    click(window, "coverage")
    for label, kind in (("head", "head"), ("rupperthigh", "leg")):
        point = centre_of(window, label)
        picture, middle = grab(window, "viewport"), pixel_of(window, point)
        assert zone_colour(kind).name() in {
            picture.pixelColor(middle + QPoint(dx, 0)).name() for dx in range(3)
        }
        click_at(window, point)
        assert hits(window)[0] == label
    by_zone = grab(window, "viewport")
    choose(window, "coverage_colours", "Damage")
    assert grab(window, "viewport") != by_zone
    click(window, "view_side")
    assert seen_coverage(window.tab().model.snapshot, window.widget("viewport").camera).grid.axes[
        2
    ] == pytest.approx((0, -1, 0))


def test_the_zones_page_shows_shots_to_kill_and_the_change_since_saving(open_window):
    window = open_window()
    click_row(window, "zones_table", 1)
    assert rows(window, "zones_table")[4][6:9] == ["×0.5", "50", "2"]
    share = rows(window, "zones_table")[1][9]
    type_into(window, "zone_radius", "12")
    before, after = rows(window, "zones_table")[1][10].split(" → ")
    assert before == share
    assert float(after[:-1]) > 1.5 * float(before[:-1])


def test_a_finding_fires_its_shot_and_leaves_when_mended(open_window):
    window = open_window()
    choose(window, "zone", "8  lthigh")
    type_into(window, "zone_height", "6")
    reach(window, "audit_table")
    window.wait_until_idle()
    kinds = [row[0] for row in rows(window, "audit_table")]
    click_row(window, "audit_table", kinds.index("gap"))
    assert text(window, "verdict").startswith("Missed")
    assert window.widget("viewport").camera.sight == pytest.approx(
        window.tab().model.shot.ray().direction, abs=1e-4
    )
    press(window, "Ctrl+Z")
    press(window, "Ctrl+Z")
    assert rows(window, "audit_table") == []


def test_an_audit_can_be_cancelled(open_window):
    window = open_window()
    window.widget("hits_pages").setCurrentIndex(4)
    QTest.mouseClick(window.widget("audit_cancel"), LEFT)
    assert text(window, "audit_summary") == "Cancelled."
    click(window, "audit_run")
    assert text(window, "audit_summary").startswith("0 findings in 33 frames")


def test_dropped_shots_settle_which_test_the_game_uses(open_window):
    window = open_window(sample_path("Soldier.uc"))
    choose(window, "clip", "walk")
    drop(window, sample_path("game_shots.csv"))
    assert "The best is the distance test, plain radius" in text(window, "game_verdict")
    assert rows(window, "game_table")[0][0] == "✗ no"
    click_row(window, "game_table", 1)
    assert text(window, "hits_time").startswith(f"frame {rows(window, 'game_table')[1][2]} ")
    click_row(window, "game_settings", 1)
    assert text(window, "game_verdict").startswith("30 of 30")


def test_a_volley_matches_the_command(open_window, cli):
    window = open_window("volley")
    type_into(window, "volley_bodies", "3")
    report = cli("volley", sample_path("volley"), "--bodies", "3", "--json").report
    assert [float(row[3]) for row in rows(window, "volley_table")[:3]] == [
        body["damage"] for body in report["bodies"]
    ]
    assert [plain(work) for work in window.widget("volley_chart").works] == report["strategies"]


def test_a_round_of_ones_own(open_window):
    window = open_window("ballistic")
    assert rows(window)[1][8] == "the round has stopped"
    click(window, "round_add")
    type_into(window, "round_name", "hot")
    type_into(window, "round_speed", "1000")
    assert window.widget("trace_round").currentText() == "hot"
    left = 8 * 1000**2 / 2000 - 3.2 * np.pi * 9.01**2 / 4 * 1.86
    assert rows(window)[0][8] == f"{left:.0f} J left"


def test_the_corpus_walk_plays_in_view_and_takes_a_shot(open_window, shared):
    window = open_window(shared / "inputs/uc/Mod/Classes/Walker.uc", shared / "corpus/bvh/cmu_12_01_walk.bvh")
    click(window, "view_side")
    slider = window.widget("hits_slider")
    drag(slider, QPoint(6, 5), QPoint(slider.width(), 5))
    assert text(window, "hits_time").startswith("frame 523 / 523")
    assert window.widget("viewport").rect().contains(pixel_of(window, centre_of(window, "Head")))
    click_at(window, centre_of(window, "Head"))
    assert "Head" in hits(window)
