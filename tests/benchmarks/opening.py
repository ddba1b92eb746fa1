"""Opening and saving large work: how long the window stands still, and what `pose` reads of a QC."""

import dataclasses
import shutil
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from rayscope.scene.editing import with_pin
from rayscope.scene.opening import open_scene
from rayscope.scene.rig_tables import Shot
from rayscope.scene.writing import write_scene
from rayscope_samples import sample_path
from rayscope_ui.qt_setup import pin_environment
from tests.benchmarks.pong_window import HOUR
from tests.benchmarks.timing import time_ratio
from tests.benchmarks.window import BARE_WINDOW, SIZE, run

TRIES = 3
REPLOTS = 30
BONES, CLIP_FRAMES = 50, 40
KEY = "%d %f %f %f %f %f %f\n"
AFTERMATH = 0.4
"""Seconds in which the window notices the file that it saved."""
EVERY_KEY = """
import sys
from pathlib import Path
from rayscope.games.registry import read_asset
for clip in read_asset(Path(sys.argv[1])).clips:
    clip.sample(0.0)
"""


def script(folder, sequences):
    """A QC with a box on every third bone, and a file for each sequence."""
    (folder := folder / str(sequences)).mkdir()
    nodes = "".join(f'{bone} "bone{bone}" {(bone - 1) // 2}\n' for bone in range(BONES))
    keys = np.random.default_rng(0).uniform(-1, 1, (CLIP_FRAMES, BONES, 6)) * (8, 8, 8, 1, 1, 1)
    frames = "".join(
        f"time {at}\n" + "".join(KEY % (bone, *key) for bone, key in enumerate(pose))
        for at, pose in enumerate(keys)
    )
    lines = [f'$hbox {bone % 8} "bone{bone}" -2 -2 -2 2 2 2\n' for bone in range(0, BONES, 3)]
    for number in range(sequences):
        (folder / f"{number}.smd").write_text(f"version 1\nnodes\n{nodes}end\nskeleton\n{frames}end\n")
        lines.append(f'$sequence move{number} "{number}.smd" fps 30\n')
    (path := folder / "model.qc").write_text("".join(lines))
    return path


def pinned_scene(folder, pins):
    shutil.copy(sample_path("Soldier.uc"), folder)
    setup = open_scene(Path(shutil.copy(sample_path("soldier"), folder))).setup()
    shots, places = [], np.random.default_rng(0).uniform((-15, 10), (15, 105), (pins, 2))
    for number, (y, z) in enumerate(places.tolist()):
        shot = Shot(name=f"pin {number}", origin=(90, round(y, 2), round(z, 2)), direction=(-1, 0, 0))
        alone = dataclasses.replace(setup, scene=replace(setup.scene, shots=(shot,)))
        shots += with_pin(alone, 0, (setup.clip, setup.time)).shots
    write_scene(replace(setup.scene, shots=tuple(shots)), path := folder / "pins.toml")
    return path


def longest_stall(window, start):
    """Seconds between two ticks of a timer, from `start` until all that follows from it is shown."""
    from PySide6.QtCore import QEventLoop, Qt, QTimer

    from rayscope_ui.jobs import any_busy

    ticks, loop = [time.perf_counter()], QEventLoop()
    timer = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start()
    start()
    busy = True
    while busy:
        busy = any_busy(window)
        QTimer.singleShot(round(AFTERMATH * 1000), loop.quit)
        loop.exec()
    timer.stop()
    return np.diff(ticks).max()


def stall_rows(folder):
    from PySide6.QtWidgets import QApplication

    from rayscope_ui.capture.screenshot import disposing, pinned_window
    from rayscope_ui.shell.application import application

    application(pinned=True)
    exec(BARE_WINDOW, bare := {})

    def replot():
        start = time.perf_counter()
        for frame in range(REPLOTS):
            for curve in bare["curves"]:
                curve.setData(np.sin(np.linspace(0, 20, 1000) + frame / 10))
            QApplication.processEvents()
        return (time.perf_counter() - start) / REPLOTS

    (hour := folder / "hour.toml").write_text(HOUR)
    (model := folder / "model.toml").write_text(f'[rig]\nfiles = ["100/{script(folder, 100).name}"]\n')
    for name, scene in (
        ("a QC with 100 sequences", model),
        ("1,000 pins", pinned_scene(folder, 1000)),
        ("an hour's rally in a new tab", hour),
    ):
        times = []
        for _ in range(TRIES):
            with disposing(pinned_window([sample_path("soldier")], size=SIZE)) as window:
                window.wait_until_idle()
                opening = longest_stall(window, partial(window.files.open, [scene]))
                assert window.document.path == scene
                times.append((opening, longest_stall(window, window.files.save), replot()))
        opening, saving, frame = np.min(times, axis=0)
        yield f"Longest stall on opening {name}, in bare replots", opening / frame, "<=", 10
        yield f"Longest stall on saving {name}, in bare replots", saving / frame, "<=", 10
    bare["window"].close()


def pose_rows(folder):
    model = script(folder, 1000)
    pose = run(Path(sys.executable).with_name("rayscope"), "pose", model)
    ratio = time_ratio(pose, run(sys.executable, "-c", EVERY_KEY, model), 2)
    yield "pose on a QC with 1,000 sequences, over parsing them all", ratio, "<=", 0.2


def measure():
    pin_environment()
    with tempfile.TemporaryDirectory() as folder:
        return [*stall_rows(Path(folder)), *pose_rows(Path(folder))]
