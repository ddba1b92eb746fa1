"""Analysing long logs, against merely reading them with the standard `csv` and `json` modules."""

import csv
import json
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from rayscope.pong.diagnosis.diagnose import diagnose
from rayscope.pong.recording import LogOptions
from rayscope.scene.log_analysis import analyze_logs
from tests.benchmarks.timing import time_ratio
from tests.pong.game import Game, play

ROWS = 1_000_000
MESSAGES = 200_000
LIVE_ROWS = 3000
ROUNDS = 3
_MATCH_ROWS = 50_000
# A child of a fresh process, because a process inherits its parent's peak.
_PEAK_MEMORY = """
import resource, subprocess, sys
analyse = "import sys, pathlib, rayscope.scene.log_analysis as m; m.analyze_logs([pathlib.Path(sys.argv[1])])"
subprocess.run([sys.executable, "-c", analyse, sys.argv[1]], check=True)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(peak / (1 << 20 if sys.platform == "darwin" else 1 << 10))
"""


def measure() -> list[tuple[str, float, str, float]]:
    with TemporaryDirectory() as folder:
        large, small = Path(folder, "large.csv"), Path(folder, "small.csv")
        _write(large, ROWS)
        _write(small, ROWS // 10)
        _check_same_numbers(large)
        works = (lambda: _read_with_csv(large), lambda: analyze_logs([large]), lambda: analyze_logs([small]))
        peer, ours, tenth = np.min(
            [[_seconds(work) for work in works] for _ in range(ROUNDS)], axis=0
        ).tolist()
        megabytes = float(subprocess.check_output([sys.executable, "-c", _PEAK_MEMORY, large]))
        as_json, as_console = _message_ratios(Path(folder))
    return [
        ("analyse a million-row CSV, over the time csv takes to read it", ours / peer, "<=", 1.5),
        ("analyse a million-row CSV, peak MB", megabytes, "<=", 500),
        ("analyse ten times the rows, over the time", ours / tenth, "<=", 12),
        ("analyse JSON Lines, over the time json.loads takes on its lines", as_json, "<=", 1),
        ("analyse the same as console output, over that time", as_console, "<=", 1.5),
        (f"diagnose {LIVE_ROWS:,} rows, ms", 1000 * _diagnosis_seconds(), "<=", 50),
    ]


def _message_ratios(folder):
    rows = [(round(1000 * t), x, y, pad) for t, x, y, pad in play(Game(rows=MESSAGES, decimals=3)).rows]
    forms = {
        "game.jsonl": '{{"t":{},"ball":{{"x":{},"y":{}}},"right":{{"y":{:.1f}}}}}\n',
        "game.log": "[DEBUG] t={} ball_x={} ball_y={} right_y={:.1f}\n",
    }
    for name, form in forms.items():
        (folder / name).write_text("".join(form.format(*row) for row in rows))
        recording = analyze_logs([folder / name]).logs[0].recording
        np.testing.assert_array_equal(recording.position.T, np.array(rows)[:, 1:3])

    def with_json():
        with (folder / "game.jsonl").open() as stream:
            for line in stream:
                json.loads(line)

    return [time_ratio(partial(analyze_logs, [folder / name]), with_json, ROUNDS) for name in forms]


def _diagnosis_seconds():
    recording = play(Game(rows=LIVE_ROWS, faults=(("rattle", 500),))).recording(paddle=True)
    return min(_seconds(lambda: diagnose(recording, LogOptions())) for _ in range(10))


def _write(path, rows):
    """A match with two faults, played over and over from its first serve to its last."""
    match = play(Game(rows=_MATCH_ROWS, faults=(("rattle", 5000), ("teleport", 30_000)))).rows
    last_serve = max(index for index, row in enumerate(match) if row[1:3] == match[0][1:3])
    positions = [f"{x:.3f},{y:.3f}\n" for _, x, y, _ in match[:last_serve]]
    with path.open("w") as stream:
        stream.write("t,ball_x,ball_y\n")
        stream.writelines(f"{row / 60:.4f},{positions[row % last_serve]}" for row in range(rows))


def _read_with_csv(path):
    with path.open(newline="") as stream:
        rows = csv.reader(stream)
        next(rows)
        return [float(cell) for row in rows for cell in row]


def _check_same_numbers(path):
    analysis = analyze_logs([path])
    recording = analysis.logs[0].recording
    np.testing.assert_array_equal(
        np.column_stack([recording.time, *recording.position]).ravel(), _read_with_csv(path)
    )
    assert {finding.kind for finding in analysis.findings} == {"stuck", "teleport"}


def _seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start
