"""The senders and the sample game, against the real listener."""

import functools
import http.server
import json
import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager
from itertools import islice

import pytest

from rayscope.live.listener import Listener
from rayscope.live.shots import ShotTail, compare_live
from rayscope.scene.opening import open_scene
from rayscope_samples import live_pong, sample_path
from tests.games.godot.engine import GODOT
from tests.live.feeding import feed, new_watch, step_until

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")


@pytest.fixture
def watch():
    watch = new_watch()
    listener = Listener(watch.inbox, 0)
    watch.url = listener.url
    yield watch
    listener.close()


@contextmanager
def running(*command):
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            yield
        finally:
            process.terminate()


def expect_the_flight(watch):
    """Each sender's game moves the ball by (3, 4) a tick."""
    step_until(watch, lambda: watch.latest and len(watch.latest.logs[0].recording.lines) >= 20, seconds=60)
    x, y = watch.latest.logs[0].recording.position
    assert set(x[1:] - x[:-1]) == {3} and set(y[1:] - y[:-1]) == {4}


def test_python(watch):
    game = f"""
import time
from rayscope_samples.sender import rayscope
send = rayscope("{watch.url}")
for tick in range(6000):
    send({{"t": tick / 60, "ball": {{"x": 3 * tick, "y": 4 * tick}}}})
    time.sleep(0.01)
"""
    with running(sys.executable, "-c", game):
        expect_the_flight(watch)


def test_python_sends_its_last_lines_before_it_exits(watch):
    game = f"""
import time
from rayscope_samples.sender import rayscope
send = rayscope("{watch.url}")
send("hello")
input()
for tick in range(30):
    send({{"t": tick / 60, "x": 3 * tick, "y": 4 * tick}})
"""
    with subprocess.Popen([sys.executable, "-c", game], stdin=subprocess.PIPE) as process:
        step_until(watch, lambda: watch.unreadable, seconds=60)
        process.communicate(b"\n")
    step_until(watch, lambda: watch.has_ended)
    assert len(watch.latest.logs[0].recording.lines) == 30


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")
def test_a_page_on_localhost(watch, tmp_path):
    shutil.copy(sample_path("sender.js"), tmp_path)
    (tmp_path / "index.html").write_text(f"""<script src="sender.js"></script><script>
        const send = rayscope("{watch.url}");
        let tick = 0;
        setInterval(() => send({{ t: ++tick / 60, ball: {{ x: 3 * tick, y: 4 * tick }} }}), 10);
    </script>""")
    files = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), files) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        flags = "--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"
        page = f"http://localhost:{server.server_port}/"
        with running(CHROMIUM, *flags, "--no-proxy-server", f"--user-data-dir={tmp_path / 'profile'}", page):
            expect_the_flight(watch)
        server.shutdown()


GODOT_GAME = """extends SceneTree
var sender = load("res://sender.gd").new()
var shots = load("res://sender.gd").new()
var ranger: Node3D
var tick := 0

func _initialize():
	var document := GLTFDocument.new()
	var state := GLTFState.new()
	document.append_from_file("res://ranger.glb", state)
	ranger = document.generate_scene(state)
	ranger.position = Vector3(40, 0, 7)
	for each in [sender, shots]:
		each.url = "%s"
		root.add_child(each)
	root.add_child(ranger)

func _process(_delta):
	tick += 1
	var player: AnimationPlayer = ranger.find_children("*", "AnimationPlayer", true, false)[0]
	player.play("walk")
	player.seek(0.3, true)
	var bones = shots.bones(ranger, ranger.find_children("*", "Skeleton3D", true, false)[0])
	sender.send({"t": tick / 60.0, "x": 3 * tick, "y": 4 * tick})
	shots.send({"origin": Vector3(0, 1.6, 4), "direction": Vector3(0, 0, -1), "bones": bones, "zone": "Head"})
"""


@pytest.mark.skipif(not GODOT, reason="Godot is not installed; RAYSCOPE_GODOT may name it")
def test_godot_sends_a_ball_and_shots_with_bones(watch, tmp_path):
    for name in ("sender.gd", "ranger.glb"):
        shutil.copy(sample_path(name), tmp_path)
    (tmp_path / "project.godot").write_text("config_version=5\n")
    (tmp_path / "game.gd").write_text(GODOT_GAME % watch.url)
    with running(GODOT, "--headless", "--path", tmp_path, "-s", "game.gd"):
        expect_the_flight(watch)
        step_until(watch, lambda: watch.shots)
    setup = open_scene(sample_path("ranger")).setup()
    comparison = compare_live(setup, ShotTail(watch.inbox).read(watch.shots), (None, 0.0))
    rig, row = setup.character.rig, comparison.rows[-1]
    sent, own = rig.pose(row.clip, row.time), rig.pose(rig.clip("walk"), 0.3)
    assert row.agrees and not comparison.warnings
    assert sent.positions == pytest.approx(own.positions, abs=2e-3)
    assert sent.rotations == pytest.approx(own.rotations, abs=1e-2)


def test_the_sample_game_shows_its_bug_within_ten_seconds():
    text, watch = "".join(json.dumps(row) + "\n" for _, row in islice(live_pong.play(), 560)), new_watch()
    [(finding, _)] = feed(watch, watch.inbox.open("game"), text, 140)
    assert finding.kind == "stuck" and finding.time < 10
