"""Starting and drawing, each as a ratio to a bare peer in the same run."""

import compileall
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import rayscope
import rayscope_ui
from make_ranger import ranger
from rayscope_samples import sample_path
from rayscope_ui.qt_setup import pin_environment
from tests.benchmarks.timing import time_ratio

STARTS = 9
FRAMES = 120
SIZE = (1280, 720)


BARE_WINDOW = f"""
import numpy as np, pyqtgraph as pg
app = pg.mkQApp()
window = pg.GraphicsLayoutWidget(size={SIZE})
curves = [window.addPlot().plot(np.sin(np.linspace(0, 20, 1000))) for _ in range(2)]
window.show()
"""
OUR_WINDOW = """
from rayscope_ui.cli.main import main
from rayscope_ui.cli.open import require_qt
require_qt()
from rayscope_ui.shell.application import user_window
window = user_window([])
"""
PLAYING = """
import resource, sys
from pathlib import Path
from rayscope_ui.capture.screenshot import grab, pinned_window
window = pinned_window([Path(sys.argv[1])])
for frame in range(30):
    window.tab().playback.step(1)
    window.repaint()
grab(window)
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))
"""
FIRST_FRAME = """
import os
from PySide6.QtWidgets import QApplication
QApplication.processEvents()
window.repaint()
os._exit(0)
"""


def run(*command):
    return lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def start_rows():
    # The peers' bytecode was compiled when they were installed, and an editable install's may not be.
    for package in (rayscope, rayscope_ui):
        compileall.compile_dir(package.__path__[0], quiet=1)
    ours, bare = (run(sys.executable, "-c", code + FIRST_FRAME) for code in (OUR_WINDOW, BARE_WINDOW))
    yield "Start to first frame, over a bare pyqtgraph window's", time_ratio(ours, bare, STARTS), "<=", 1.5
    launch = "--position", "200,150", "--direction", "1,3", "--speed", "200"
    predict = run(Path(sys.executable).with_name("rayscope"), "predict", *launch)
    yield (
        "predict, over importing numpy",
        time_ratio(predict, run(sys.executable, "-c", "import numpy"), STARTS),
        "<=",
        2.5,
    )


def ranger_scene(folder, triangles):
    """The sample, with its zones and its shot, on a mesh of about so many triangles."""
    (folder := folder / str(triangles)).mkdir()
    (folder / "ranger.glb").write_bytes(ranger(triangles))
    return Path(shutil.copy(sample_path("ranger"), folder))


def frame_rows(folder):
    from PySide6.QtWidgets import QApplication

    from rayscope_ui.capture.screenshot import disposing, pinned_window

    def frames(change):
        def play():
            for frame in range(FRAMES):
                change(frame)
                QApplication.processEvents()

        return play

    with disposing(pinned_window([sample_path("soldier")], size=SIZE)) as window:
        bare = {}
        exec(BARE_WINDOW, bare)
        wave = np.linspace(0, 20, 1000)
        replot = frames(lambda frame: [curve.setData(np.sin(wave + frame / 10)) for curve in bare["curves"]])
        window.wait_until_idle()
        viewport = window.widget("viewport")
        orbit = frames(lambda _: viewport.look(viewport.camera.orbited(3, 0)))
        yield "A frame while orbiting, over a bare replot", time_ratio(orbit, replot, 3), "<=", 3

        def walking(shown):
            shown.wait_until_idle()
            playback = shown.tab().playback
            return frames(lambda frame: playback.seek((frame + 1) / 60 % playback.duration))

        scenes = {triangles: ranger_scene(folder, triangles) for triangles in (15_000, 60_000, 150_000)}
        for triangles, target in ((60_000, 6), (15_000, 3)):
            window.files.open([scenes[triangles]])
            work = f"A frame of a playing {triangles:,}-triangle character, over a bare replot"
            yield work, time_ratio(walking(window), replot, 3), "<=", target
        with disposing(pinned_window([scenes[150_000]], size=SIZE)) as dense:
            ratio = time_ratio(walking(dense), walking(window), 2)
            yield "Ten times the triangles, over the time of a frame", ratio, "<=", 12
        window.files.open_sample("lag")
        window.wait_until_idle()
        rally = frames(lambda frame: window.tab().playback.seek(3 + frame / 60))
        yield "A frame of a rally, over a bare replot", time_ratio(rally, replot, 3), "<=", 3
        bare["window"].close()

    peak = subprocess.check_output([sys.executable, "-c", PLAYING, scenes[150_000]])
    yield "Peak MB of a window that plays 150,000 triangles", float(peak), "<=", 400


def measure():
    pin_environment()
    with tempfile.TemporaryDirectory() as folder:
        return [*start_rows(), *frame_rows(Path(folder))]
