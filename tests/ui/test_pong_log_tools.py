"""What Log mode offers beside the picture: findings by kind, declarations, plots, rows and the gate."""

import math

import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QToolButton

from rayscope.scene.log import LogSettings
from rayscope.scene.log_analysis import analyze_logs
from rayscope_samples import sample_path
from rayscope_ui.capture.screenshot import grab
from rayscope_ui.pong.log_drawing import folded_ideal
from rayscope_ui.pong.logs import Logs
from rayscope_ui.theme import LIGHT
from tests.ui.driving import LEFT, answering, choose, click, click_row, press, reach, type_into
from tests.ui.pong_driving import chosen_row, labels_of, shows, text_of
from tests.ui.test_pong_log import FROZEN, ball, write_log


def folded(start, step, size, row):
    return size - abs((start + step * row) % (2 * size) - size)


def write_rows(path, header, rows):
    path.write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n")
    return path


def kinds(window):
    return [row[2].strip() for row in window.widget("log_findings").texts()]


def test_a_faulty_log_opens_zoomed_in_on_its_fault_until_the_ball_leaves(open_window, tmp_path):
    window = open_window(write_log(tmp_path / "game.csv"))
    picture = window.widget("pong_mirrored")

    def height_in_sight():
        low, high = picture.camera.visible[1]
        return high - low

    assert text_of(window, "pong_time") == f"6.62 s, line {FROZEN + 3}"
    assert height_in_sight() < 100
    assert f"Stuck, line {FROZEN + 3}" in labels_of(window, "mirrored")
    click(window, "pong_mirrored_frame_all")
    assert height_in_sight() > 300
    click_row(window, "log_findings", 0)
    assert height_in_sight() < 100
    window.tab().playback.seek(9)
    assert height_in_sight() > 300
    assert not window.document.is_modified


def test_findings_are_grouped_filtered_accepted_and_pinned(open_window, tmp_path, cli):
    def at(row):
        x, y = ball(row - sum(min(max(row - start, 0), 20) for start in (FROZEN, 700)))
        return x, y + 40 * (row == 500)

    path = write_rows(tmp_path / "game.csv", "t,x,y", ((row / 50, *at(row)) for row in range(900)))
    window = open_window(path)
    assert kinds(window) == ["Stuck ×2", "Stuck", "Teleport"]
    choose(window, "log_filter", "Teleport (1)")
    assert (kinds(window), text_of(window, "pong_time")) == (["Teleport"], "10.00 s, line 502")
    click(window, "log_accept")
    assert text_of(window, "log_verdict") == "2 findings, 1 accepted"
    click(window, "log_pin")
    assert "holds" in text_of(window, "log_pin_state")
    with answering(tmp_path / "scene.toml"):
        press(window, "Ctrl+S")
    assert cli("check", tmp_path / "scene.toml").exit_code == 0
    choose(window, "log_filter", "Accepted (1)")
    click(window, "log_accept")
    assert text_of(window, "log_verdict") == "3 findings"
    assert "broken" in text_of(window, "log_pin_state")
    click_row(window, "log_findings", 0)
    click(window, "log_ignore_kind")
    assert kinds(window) == ["Teleport"]
    choose(window, "log_ignore", "✓ Stuck")
    assert len(kinds(window)) == 3


def test_declarations_start_from_what_the_log_shows_and_are_drawn(open_window, tmp_path):
    rows = ((row / 50, *ball(row), *[ball(row)[1] - 10] * 2) for row in range(900))
    window = open_window(write_rows(tmp_path / "game.csv", "t,x,y,left_paddle_y,right_paddle_y", rows))
    assert not window.widget("log_findings").isVisible()
    assert text_of(window, "log_evidence").startswith("No findings. Checked: not finite")
    assert "declare the limits" in text_of(window, "log_cause")
    limits = reach(window, "log_limits")
    assert limits.placeholderText() == "0, 300"
    assert float(window.widget("log_speed").placeholderText()) == pytest.approx(50 * math.hypot(5, 3), abs=1)
    QTest.mouseClick(limits.findChild(QToolButton), LEFT)
    window.wait_until_idle()
    assert (limits.text(), window.document.scene.log.limits) == ("0, 300", (0, 300))
    assert "declare the limits" not in text_of(window, "log_cause")

    type_into(window, "log_paddle_size", "80")
    choose(window, "log_paddle_anchor", "top")
    type_into(window, "log_obstacles", "150,200,250,260")
    assert [shows(window, "mirrored", (-3, y), LIGHT.accent, 0) for y in (5, 15, 87, 96)] == [0, 1, 1, 0]
    assert "obstacles" in labels_of(window, "mirrored")
    type_into(window, "log_limits", "0,280")
    assert chosen_row(window, "log_findings")[2] == "Misplaced wall"
    assert {"turns at y = 300", "y = 280"} <= set(labels_of(window, "mirrored"))
    type_into(window, "log_limits", "9,1")
    assert "lower value" in text_of(window, "status")


def test_a_row_is_shown_plotted_and_flown(open_window, tmp_path):
    rows = ((row / 50, ball(row)[0] + 30, ball(row)[1] + 10, row * 2, "<b>on</b>") for row in range(900))
    window = open_window(write_rows(tmp_path / "game.csv", "t,x,y,score,state", rows))
    click_row(window, "log_lines", 11)
    assert dict(window.widget("log_row").texts()) == {
        "t": "0.2", "x": "130", "y": "61", "score": "20", "state": "<b>on</b>"
    }  # fmt: skip
    for name, value in (("Speed", 50 * math.hypot(5, 3)), ("Tick length", 20), ("score", 20)):
        choose(window, "log_plotted", name)
        assert float(text_of(window, "log_plotted_value")) == pytest.approx(value, rel=1e-4)
    assert window.widget("log_distance").viewRange()[1] == pytest.approx([0, 1800], abs=200)
    choose(window, "log_also_plotted", "y")
    press(window, ".")
    assert (text_of(window, "log_plotted_value"), text_of(window, "log_also_plotted_value")) == ("22", "64")

    click(window, "log_fly")
    assert window.widget("pong_mode_flight").isChecked()
    assert "line 13; its x is the log's x − 20" in text_of(window, "status")
    # The logged ball comes to the right paddle on row 70.
    flight = window.document.scene.pong.flight()
    assert (flight.time, flight.mirrored[1]) == pytest.approx((59 / 50, ball(70)[1] + 10), rel=1e-4)


def test_a_box_is_seen_in_the_plane_of_its_fault_and_that_is_saved(open_window, tmp_path):
    def at(row):
        return folded(50, 5, 400, row), folded(21, 3, 300, row), folded(7, 2, 200, row) + 30 * (row == 420)

    rows = ((row / 50, *at(row)) for row in range(900))
    window = open_window(write_rows(tmp_path / "box.csv", "t,ball_x,ball_y,ball_z", rows))
    assert window.widget("log_plane").currentText() == "x and z"
    assert shows(window, "mirrored", at(420)[::2], LIGHT.text)
    assert window.tab().stamp(window.document.scene).pong.plane == "z"
    choose(window, "log_plane", "x and y")
    assert shows(window, "mirrored", at(420)[:2], LIGHT.text)


def test_other_balls_are_drawn_and_can_be_followed(open_window, tmp_path):
    rows = ((row / 50, name, *ball(row + lead)) for row in range(300) for name, lead in (("a", 0), ("b", 37)))
    window = open_window(write_rows(tmp_path / "two.csv", "t,id,x,y", rows))
    assert "ball 2" in labels_of(window, "mirrored")
    choose(window, "log_ball", "2 of 2")
    assert "ball 1" in labels_of(window, "mirrored")
    assert shows(window, "mirrored", ball(37), LIGHT.text)
    click_row(window, "log_lines", 5)
    assert window.widget("log_ball").currentText() == "1 of 2"


def test_a_log_of_one_row_is_not_called_sound_and_starts_no_flight(open_window, tmp_path):
    window = open_window(write_log(tmp_path / "game.csv", 1))
    assert text_of(window, "log_verdict").startswith("Hardly checked")
    assert not window.widget("pong_unfolded").isVisible()
    choose(window, "log_plotted", "Speed")
    click(window, "log_fly")
    assert "no flight to start from" in text_of(window, "status")
    assert grab(window, "unfolded").width() > 200


@pytest.mark.parametrize("size", [(1280, 720), (1366, 690), (960, 500)])
def test_the_tab_fits_with_a_usable_timeline(open_window, size):
    window = open_window(sample_path("faulty_game.csv"), size=size)
    for mode in ("log", "flight", "rally"):
        click(window, f"pong_mode_{mode}")
        assert window.size().toTuple() == size
        assert window.widget("pong_slider").width() > 500
        assert window.widget("pong_views").height() > 0.45 * size[1]
        assert labels_of(window, "mirrored")
        assert labels_of(window, "unfolded")


def test_the_ideal_path_touches_the_wall_between_two_rows(tmp_path):
    rows = [(7 * tick % 800, 45 * tick + 20) for tick in range(50)]
    text = "".join(f"{x},{300 - abs(y % 600 - 300)}\n" for x, y in rows)
    (path := tmp_path / "fast.csv").write_text("x,y\n" + text)
    view = Logs.of(analyze_logs([path], LogSettings(limits=(0, 300), walls="y"))).views[0]
    along, across = folded_ideal(view, slice(0, 20))
    assert along[across == 300] == pytest.approx([7 * 280 / 45])
    assert along[across == 0] == pytest.approx([7 * 580 / 45])
