import threading

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from rayscope.scene import log_analysis
from rayscope_samples import sample_path
from rayscope_ui.theme import LIGHT
from tests.ui.driving import LEFT, answering, choose, click, click_row, drop, press, reach, type_into
from tests.ui.pong_driving import chosen_row, shows, text_of

FROZEN = 330
"""The row from which the ball of a faulty log stands still for a while."""


def ball(row):
    return tuple(
        size - abs((start + step * row) % (2 * size) - size)
        for start, step, size in ((50, 5, 400), (21, 3, 300))
    )


def write_log(path, rows=900, header="t,x,y", *, faulty=True, clock=0.0):
    held = [row - min(max(row - FROZEN, 0), 20) * faulty for row in range(rows)]
    lines = (f"{clock + row / 50:.2f},{ball(at)[0]},{ball(at)[1]}\n" for row, at in enumerate(held))
    path.write_text(f"{header}\n{''.join(lines)}")
    return path


@pytest.fixture
def log(tmp_path):
    return write_log(tmp_path / "game.csv")


def test_a_dropped_logs_finding_leads_to_its_instant_and_its_lines(open_window, log):
    window = open_window("infinite")
    drop(window, log)
    assert "Walls: y = 0 and 300" in text_of(window, "log_summary")
    assert window.widget("log_x").currentText() == "x (automatic)"
    click_row(window, "log_findings", 0)
    line = FROZEN + 3
    assert chosen_row(window, "log_findings") == [str(line), "6.62", "Stuck"]
    assert text_of(window, "pong_time") == f"6.62 s, line {line}"
    assert chosen_row(window, "log_lines") == [f"! {line}", log.read_text().splitlines()[line - 1]]
    assert text_of(window, "log_lines_title") == "game.csv:  t,x,y"
    assert text_of(window, "log_cause").startswith("Usual cause")
    assert shows(window, "mirrored", ball(FROZEN), LIGHT.amber, within=14)
    assert shows(window, "mirrored", ball(FROZEN + 4), LIGHT.red)


def test_lines_and_the_timeline_lead_to_each_other(open_window, log):
    window = open_window(log)
    window.tab().playback.seek(0)
    click_row(window, "log_lines", 41)
    assert text_of(window, "pong_time") == "0.80 s, line 42"
    assert shows(window, "mirrored", ball(40), LIGHT.text)
    press(window, ".")
    assert chosen_row(window, "log_lines")[0] == "43"
    strip = window.widget("pong_strip")
    QTest.mouseClick(strip, LEFT, pos=QPoint(round(6 + (strip.width() - 12) * 6.62 / 17.98) + 1, 3))
    assert chosen_row(window, "log_lines")[0] == f"! {FROZEN + 3}"
    assert text_of(window, "log_evidence").startswith("Stuck")
    assert reach(window, "log_distance").getPlotItem().listDataItems()[0].yData.max() > 50


def test_stepping_visits_every_row_of_an_unevenly_timed_log(open_window, tmp_path):
    rows = (f"{row * 0.02 + 0.008 * (row % 3):.3f},{ball(row)[0]},{ball(row)[1]}\n" for row in range(300))
    (path := tmp_path / "uneven.csv").write_text("t,x,y\n" + "".join(rows))
    window, visited = open_window(path), []
    for key in "......,,,":
        press(window, key)
        visited.append(int(chosen_row(window, "log_lines")[0]))
    assert visited == [3, 4, 5, 6, 7, 8, 7, 6, 5]


def test_fields_that_are_not_found_can_be_chosen(open_window, tmp_path):
    window = open_window(write_log(tmp_path / "odd.csv", header="when,<b>a</b>,second"))
    message = text_of(window, "log_evidence")
    assert message.startswith("odd.csv: ")
    assert "--" not in message
    choose(window, "log_x", "<b>a</b>")
    choose(window, "log_y", "second")
    choose(window, "log_t", "when")
    choose(window, "log_time_unit", "milli")
    assert "900 samples in 0.01798 s" in text_of(window, "log_summary")
    settings = window.document.scene.log
    assert (settings.x, settings.y, settings.t, settings.time_unit) == ("<b>a</b>", "second", "when", "ms")
    type_into(window, "log_radius", "-1")
    assert "Radius must be 0 or more" in text_of(window, "status")


def test_a_growing_log_is_followed_quietly_at_the_same_playhead(open_window, qtbot, log):
    window = open_window(write_log(log, 300))
    assert text_of(window, "log_verdict") == "✓ No findings"
    click_row(window, "log_lines", 41)
    write_log(log)

    def followed():
        assert not window.widget("log_progress").isVisible()
        return text_of(window, "log_verdict") == "1 finding"

    qtbot.waitUntil(followed)
    assert text_of(window, "pong_time") == "0.80 s, line 42"
    log.unlink()
    qtbot.waitUntil(lambda: "cannot be analysed" in text_of(window, "log_verdict"))
    write_log(log, 200)
    qtbot.waitUntil(lambda: text_of(window, "log_verdict") == "✓ No findings")
    assert text_of(window, "pong_time") == "0.80 s, line 42"


def test_an_analysis_can_be_cancelled_and_started_again(open_window, qtbot, monkeypatch, log):
    window, go_on, analyze = open_window("infinite"), threading.Event(), log_analysis.analyze_logs

    def slowly(paths, options, progress):
        progress(0.4)
        go_on.wait(10)
        return analyze(paths, options, progress)

    monkeypatch.setattr(log_analysis, "analyze_logs", slowly)
    window.files.open([log])
    qtbot.waitUntil(lambda: window.widget("log_progress").value() == 400)
    click(window, "log_cancel")
    go_on.set()
    assert text_of(window, "log_verdict") == "Cancelled"
    click(window, "log_retry")
    assert text_of(window, "log_verdict") == "1 finding"


def test_buttons_open_a_servers_log_and_a_clients(open_window, tmp_path):
    window = open_window("infinite")
    click(window, "pong_mode_log")
    with answering(write_log(tmp_path / "server.csv", faulty=False)):
        click(window, "log_open")
    with answering(write_log(tmp_path / "client.csv", 600, clock=2.5)):
        click(window, "log_add_client")
    assert "client +2.500 s" in text_of(window, "log_summary")
    click_row(window, "log_findings", 0)
    assert chosen_row(window, "log_findings")[2].endswith("(client)")
    assert text_of(window, "log_lines_title").startswith("client.csv")
    window.tab().playback.seek((FROZEN + 15) / 50)
    assert shows(window, "mirrored", ball(FROZEN + 15), LIGHT.text)
    click(window, "log_close_client")
    assert text_of(window, "log_verdict") == "✓ No findings"


def test_a_log_that_joins_the_open_work_comes_to_the_front(open_window, log):
    window = open_window(sample_path("lag"))
    first = window.document.scene
    drop(window, log)
    assert text_of(window, "log_verdict") == "1 finding"
    press(window, "Ctrl+Z")
    assert window.document.scene == first
    assert window.widget("pong_mode_rally").isChecked()


def test_walls_on_x_are_drawn_as_the_game_has_them(open_window, tmp_path):
    path = tmp_path / "upright.csv"
    path.write_text(sample_path("faulty_game.csv").read_text().replace("ball_x,ball_y", "ball_y,ball_x"))
    window = open_window(path)
    assert "Walls: x = 0 and 300" in text_of(window, "log_summary")
    camera = window.widget("pong_mirrored").camera
    across_the_walls = camera.pixel((0, 300)) - camera.pixel((0, 0))
    assert across_the_walls.x() > 100
    assert across_the_walls.y() == 0


def test_a_finding_of_another_ball_brings_that_ball_into_view(open_window, tmp_path):
    def rows():
        for row in range(900):
            yield f"{row / 50},a,{ball(row + 37)[0]},{ball(row + 11)[1]}\n"
            yield "{},b,{},{}\n".format(row / 50, *ball(row - min(max(row - FROZEN, 0), 20)))

    (path := tmp_path / "two.csv").write_text("t,id,x,y\n" + "".join(rows()))
    window = open_window(path)
    click_row(window, "log_findings", 0)
    assert chosen_row(window, "log_lines")[0] == f"! {2 * FROZEN + 5}"
    assert shows(window, "mirrored", ball(FROZEN), LIGHT.amber, within=14)


def test_a_real_games_bug_is_explained_on_the_screen(open_window, shared):
    window = open_window("infinite")
    drop(window, shared / "corpus/pong/squash_pong.csv")
    click_row(window, "log_findings", 0)
    assert "past the paddle line" in text_of(window, "log_evidence")
    assert chosen_row(window, "log_lines")[1].startswith("1260,400,")
    assert shows(window, "mirrored", (1260, 400), LIGHT.text)
