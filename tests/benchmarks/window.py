"""Starting and drawing, each as a ratio to a bare peer in the same run."""

import compileall
import subprocess
import sys
from pathlib import Path

import numpy as np

import rayscope
import rayscope_ui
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
    yield "Start to first frame, over a bare pyqtgraph window's", time_ratio(ours, bare, STARTS), "<=", 2
    launch = "--position", "200,150", "--direction", "1,3", "--speed", "200"
    predict = run(Path(sys.executable).with_name("rayscope"), "predict", *launch)
    yield (
        "predict, over importing numpy",
        time_ratio(predict, run(sys.executable, "-c", "import numpy"), STARTS),
        "<=",
        2.5,
    )


def frame_rows():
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
        window.files.open_sample("lag")
        window.wait_until_idle()
        rally = frames(lambda frame: window.tab().playback.seek(3 + frame / 60))
        yield "A frame of a rally, over a bare replot", time_ratio(rally, replot, 3), "<=", 3
        bare["window"].close()


def measure():
    pin_environment()
    return [*start_rows(), *frame_rows()]
