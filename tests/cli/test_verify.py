import os
import shutil
import sys
import time
import tomllib
from importlib.resources import files

import pytest

from rayscope.pong.verify import verify
from rayscope.pong.verify_cases import all_cases
from rayscope.progress import Cancelled

PROGRAM = """
import json, math, sys
for line in sys.stdin:
    case = json.loads(line)
    far = case["speed"] * case["time"] / math.hypot(*case["direction"])
    x, y = (p + d * far for p, d in zip(case["position"], case["direction"]))
    r = case["radius"]
    span = case["field"][1] - 2 * r
    m = (y - r) % span
    shown = span - m if math.floor((y - r) / span) % 2 else m
    print(json.dumps({"x": x, "y": r + shown}))
"""
SIGNED = "(y - r) % span", "math.fmod(y - r, span)"
NO_RADIUS = 'case["radius"]', "0"
UNNORMALISED = 'math.hypot(*case["direction"])', "1"


def program(*changes):
    source = PROGRAM
    for old, new in changes:
        assert old in source
        source = source.replace(old, new)
    return [sys.executable, "-c", source]


def test_a_right_program_passes(cli):
    result = cli("verify", "--json", "--", *program())
    assert (result.exit_code, result.report["failures"]) == (0, [])
    assert result.report["cases"] == len(all_cases())


@pytest.mark.skipif(not shutil.which("node"), reason="Node is not installed")
def test_the_javascript_example_passes(cli):
    result = cli("verify", "--", "node", files("rayscope_samples") / "ball.js")
    assert (result.exit_code, result.stdout) == (0, f"{len(all_cases())} of {len(all_cases())} cases right\n")


@pytest.mark.parametrize(
    ("changes", "causes"),
    [
        ([SIGNED], {"signed-modulo"}),
        ([NO_RADIUS], {"radius-ignored"}),
        ([UNNORMALISED], {"not-normalised"}),
        ([SIGNED, NO_RADIUS, UNNORMALISED], {"signed-modulo", "radius-ignored", "not-normalised"}),
        ([("math.floor", "int")], {"truncated-tile"}),
        ([("r + shown", "r + m")], {"not-mirrored"}),
        ([("r + shown", "y")], {"not-folded"}),
        ([('case["field"][1]', "300")], {"fixed-field"}),
        ([("r + shown", "round(r + shown)")], {"rounded"}),
        ([('"x": x', '"x": x if case["direction"][0] else None')], {"not-a-number"}),
        ([('"x": x', '"x": x + 7')], {"wrong-x"}),
    ],
)
def test_failures_are_grouped_by_their_cause(changes, causes):
    assert {group.cause.name for group in verify(program(*changes)).groups} == causes


def test_cases_lie_within_their_flights():
    assert all(0 <= case.time <= case.flight.time for case in all_cases())


def test_the_simplest_failure_becomes_a_scene(cli, tmp_path):
    result = cli("verify", "--scenes", tmp_path / "new", "--", *program(SIGNED))
    assert result.exit_code == 1
    assert "% on a negative y" in result.stdout
    (scene,) = (tmp_path / "new").iterdir()
    pong = tomllib.loads(scene.read_text())["pong"]
    assert (pong["direction"], pong["time"], pong["got"]) == ([0.6, -0.8], 2.5, [350, 350])
    assert cli("predict", scene, "--at", 2.5, "--json").report["at"][0]["mirrored"] == pytest.approx(
        [350, 50]
    )


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("print('hello')", "line 1 of the output"),
        ("""print('{"x": 1, "y": "2"}')""", "not JSON such as"),
        ("""print('{"x": 1, "y": 2}')""", "printed 1 answer for"),
        ("raise ValueError('no fold')", "ValueError: no fold"),
        ("while True: print('y' * 99999)", "printed over 8 MB"),
    ],
)
def test_a_program_that_does_not_answer_is_bad_input(cli, source, message):
    result = cli("verify", "--", sys.executable, "-c", source)
    assert result.exit_code == 2
    assert message in result.stderr
    assert "Traceback" not in result.stderr


def test_a_missing_command_is_named(cli, tmp_path):
    assert "was not found" in cli("verify", "--", tmp_path / "absent").stderr
    assert "give the command" in cli("verify").stderr


def test_a_program_that_hangs_is_stopped(cli):
    result = cli("verify", "--timeout", "0.2", "--", sys.executable, "-c", "import time; time.sleep(60)")
    assert result.exit_code == 2
    assert "did not finish within 0.2 s" in result.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="signal 0 tests for a process only on POSIX")
def test_cancelling_ends_the_program(tmp_path):
    note = tmp_path / "pid"

    def cancel(_):
        if note.exists() and note.read_text():
            raise Cancelled
        time.sleep(0.01)

    source = (
        f"import os, pathlib, time; pathlib.Path({str(note)!r}).write_text(str(os.getpid())); time.sleep(60)"
    )
    with pytest.raises(Cancelled):
        verify([sys.executable, "-c", source], cancel)
    with pytest.raises(ProcessLookupError):
        os.kill(int(note.read_text()), 0)


def test_a_programs_children_end_with_it(tmp_path):
    note = tmp_path / "alive"
    child = f"import time\nfor _ in range(3000): open({str(note)!r}, 'a').write('.'); time.sleep(0.01)"
    parent = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {child!r}])"

    def cancel(_):
        if note.exists():
            raise Cancelled

    with pytest.raises(Cancelled):
        verify([sys.executable, "-c", parent], cancel, timeout=60)
    time.sleep(0.1)
    size = note.stat().st_size
    time.sleep(0.2)
    assert note.stat().st_size == size


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows has .cmd launchers")
def test_a_launcher_is_found_without_its_suffix(cli, tmp_path, monkeypatch):
    (tmp_path / "ball.py").write_text(PROGRAM)
    (tmp_path / "launch.cmd").write_text(f'@"{sys.executable}" %*\n')
    assert cli("verify", "--", tmp_path / "launch", tmp_path / "ball.py").exit_code == 0
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    assert cli("verify", "--", "launch", tmp_path / "ball.py").exit_code == 0


def test_a_scene_from_an_earlier_run_is_not_replaced_in_silence(cli, tmp_path):
    (tmp_path / "verify-signed-modulo.toml").write_text("# mine")
    result = cli("verify", "--json", "--scenes", tmp_path, "--", *program(SIGNED))
    assert "replaced the existing" in result.stderr
    assert len(result.report["scenes"]) == 1
