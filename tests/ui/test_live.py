"""A running game in the window, through the real listener."""

import json
import os
import socket
import subprocess
import sys
from itertools import islice

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from rayscope.live import tail
from rayscope.scene.log_analysis import analyze_logs
from rayscope_samples import live_shots
from tests.pong.game import Game, play
from tests.ui.driving import LEFT, answering, click, click_row, trigger
from tests.ui.pong_driving import text_of

LOG = play(Game(rows=1500, speed=400, faults=(("teleport", 900),)))
LINES = LOG.csv().splitlines(keepends=True)


@pytest.fixture
def until(qtbot):
    return lambda condition: qtbot.waitUntil(lambda: bool(condition()), timeout=30_000)


def listening(window):
    with socket.create_server(("127.0.0.1", 0)) as free:
        window.preferences.set("port", port := free.getsockname()[1])
    click(window, "listen")
    assert f"ws://127.0.0.1:{port}" in text_of(window, "live_status")
    return f"ws://127.0.0.1:{port}"


def shows_line(window, line):
    return lambda: window.tab_name == "pong" and window.widget("pong_time").text().endswith(f"line {line:,}")


def test_following_pausing_on_a_finding_returning_and_saving(open_window, until, tmp_path, monkeypatch):
    monkeypatch.setattr(tail, "KEPT_SAMPLES", 1000)
    monkeypatch.setattr(tail, "KEPT_SECONDS", 1)
    window = open_window("soldier")
    with connect(listening(window), proxy=None) as game:
        click(window, "live_pause")
        game.send("".join(LINES[:800]))
        until(shows_line(window, 800))
        assert text_of(window, "log_verdict") == "✓ No findings so far"
        game.send("".join(LINES[800:1300]))
        until(shows_line(window, LOG.struck[0]))
        assert not window.widget("live_follow").isChecked() and text_of(window, "log_verdict") == "1 finding"

        game.send("".join(LINES[1300:]))
        until(lambda: "1,501 lines" in text_of(window, "live_status"))
        assert shows_line(window, LOG.struck[0])()
        click(window, "live_follow")
        until(shows_line(window, 1501))

        slider = window.widget("pong_slider")
        QTest.mouseClick(slider, LEFT, pos=QPoint(1, slider.height() // 2))
        until(shows_line(window, 2))
        assert not window.widget("live_follow").isChecked()

    with answering("Save", tmp_path / "match.csv"):
        click(window, "live_close")
    assert [each.line for each in analyze_logs([tmp_path / "match.csv"]).findings] == LOG.struck
    assert not window.widget("live_bar").isVisible() and not window.widget("listen").isChecked()


def test_a_growing_file_is_followed(open_window, until, tmp_path):
    (path := tmp_path / "match.csv").write_text("".join(LINES[:300]))
    window = open_window(path)
    click(window, "log_follow")
    until(shows_line(window, 300))
    with path.open("a") as file:
        file.write("".join(LINES[300:1000]))
    until(shows_line(window, 1000))
    assert text_of(window, "log_verdict") == "1 finding"
    click(window, "live_close")
    assert text_of(window, "log_file") == "match.csv" and text_of(window, "log_verdict") == "1 finding"


def test_a_pipe_whose_fields_must_be_named(open_window, until):
    window, (reading, writing) = open_window("many_bounces"), os.pipe()
    window.watching.live.read_pipe(reading)
    os.write(writing, ("t,east,north\n" + "".join(LINES[1:200])).encode())
    os.close(writing)
    until(lambda: "Ended" in text_of(window, "live_state"))
    assert text_of(window, "log_verdict") == "No ball yet"
    for name, field in (("log_x", "east"), ("log_y", "north")):
        window.widget(name).edited.emit(field)
    until(shows_line(window, 200))
    os.close(reading)


def test_a_pipe_that_has_run_out_shows_its_first_finding(open_window, until):
    window, (reading, writing) = open_window("many_bounces"), os.pipe()
    window.watching.live.read_pipe(reading)
    with os.fdopen(writing, "w") as pipe:
        pipe.writelines(LINES)
    until(lambda: "Ended" in text_of(window, "live_state") and shows_line(window, LOG.struck[0])())
    os.close(reading)


def test_a_port_in_use_and_a_refused_page(open_window, until):
    window = open_window("many_bounces")
    with socket.create_server(("127.0.0.1", 0)) as taken, answering("Cancel") as said:
        window.preferences.set("port", taken.getsockname()[1])
        click(window, "listen")
    assert "in use" in said[0] and not window.widget("listen").isChecked()

    url = listening(window)
    with pytest.raises(InvalidStatus, match="403"):
        connect(url, origin="https://game.example", proxy=None).__enter__()
    until(window.widget("live_allow").isVisible)
    assert "https://game.example" in text_of(window, "live_warnings")
    assert text_of(window, "live_allow") == "Allow https://game.example"
    click(window, "live_allow")
    with connect(url, origin="https://game.example", proxy=None) as game:
        game.send("".join(LINES[:50]))
        until(shows_line(window, 50))


def test_shots_appear_on_the_body_and_disagreements_come_first(open_window, until):
    shots = [shot for _, shot in islice(live_shots.play(), 4)]
    shots[1] = shots[0] | {"zone": "Head"}
    window = open_window("ranger", tab="pong")
    with connect(listening(window), proxy=None) as game:
        for message in (*shots, shots[0] | {"clip": "swim"}, shots[0] | {"direction": [0, 0, 0]}):
            game.send(json.dumps(message))
        until(lambda: window.tab_name == "hits" and "swim" in window.widget("game_verdict").text())
    assert text_of(window, "game_verdict").startswith("3 of 4 shots agree")
    assert [row[:2] for row in window.widget("game_table").texts()[:2]] == [["✗ no", "2"], ["✓ yes", "4"]]
    assert "line 6: the direction is zero" in text_of(window, "live_warnings")
    marks = window.tab().model.picture.marks
    assert (len(marks.bones), marks.disagree.sum()) == (4, 1) and not window.document.is_modified
    click_row(window, "game_table", 0)
    assert text_of(window, "verdict").startswith("✗ Line 2: the game says Head; our trace: RightUpperLeg")


def test_the_sample_game_starts_from_the_menu_and_ends_with_stop(open_window, until):
    window = open_window("soldier")
    trigger(window, "sample_live_pong")
    until(lambda: "Live" in text_of(window, "live_state") and window.tab().playback.time > 0.1)
    click(window, "live_stop")
    until(lambda: "Stopped" in text_of(window, "live_state"))
    assert window.watching.live.watch.streams[0].closed and not window.widget("listen").isChecked()
    trigger(window, "sample_soldier")
    assert not window.widget("live_bar").isVisible()


def test_no_other_thread_collects_garbage_in_a_window_that_starts_listening(tmp_path):
    """In a process of its own, since a user's window takes the user's settings and freezes the heap."""
    script = """
import gc, os
from rayscope_ui.shell.application import user_window
window = user_window([], (0, ()))
print(window.watching.live.is_receiving, gc.isenabled(), flush=True)
os._exit(0)
"""
    environment = os.environ | {"QT_QPA_PLATFORM": "offscreen", "XDG_CONFIG_HOME": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, env=environment)
    assert done.stdout.split() == ["True", "False"], done.stderr
