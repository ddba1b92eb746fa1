"""The Pong tab, each as a ratio to a frame of a bare pyqtgraph replot in the same run."""

import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

from rayscope_samples import sample_path
from rayscope_ui.qt_setup import pin_environment
from tests.benchmarks.timing import time_ratio
from tests.benchmarks.window import BARE_WINDOW, FRAMES, SIZE

OPENINGS = 5
HOUR = "version = 1\n[rally]\nseconds = 3600\nlatency_ms = 80\njitter_ms = 30\n"


def longest_block(window, start):
    """Seconds: of `start`, or of one turn of the event loop until the work that it starts is shown."""
    from PySide6.QtWidgets import QApplication

    from rayscope_ui.jobs import any_busy

    def timed(work):
        before = time.perf_counter()
        work()
        return time.perf_counter() - before

    blocks, busy = [timed(start)], True
    while busy:
        busy = any_busy(window)
        blocks.append(timed(QApplication.processEvents))
        time.sleep(0.002)
    return max(blocks)


def rows(folder):
    from PySide6.QtWidgets import QApplication

    from rayscope_ui.capture.screenshot import disposing, pinned_window

    def frames(change):
        def play():
            for frame in range(FRAMES):
                change(frame)
                QApplication.processEvents()

        return play

    def opened(sample):
        window = pinned_window([sample_path(sample)], size=SIZE)
        window.wait_until_idle()
        return disposing(window)

    wave, bare = np.linspace(0, 20, 1000), {}
    replot = frames(lambda frame: [curve.setData(np.sin(wave + frame / 10)) for curve in bare["curves"]])
    with opened("faulty_game.csv") as window:
        exec(BARE_WINDOW, bare)
        playing = frames(lambda frame: window.tab().playback.seek(3 + frame / 60))
        yield "A frame of a log, over a bare replot", time_ratio(playing, replot, 3), "<=", 3

    (scene := folder / "hour.toml").write_text(HOUR)
    blocks, replots = [], []
    for _ in range(OPENINGS):
        # A new window each time, which has yet to build Rally mode.
        with opened("negative_y") as window:
            blocks.append(longest_block(window, partial(window.files.open, [scene])))
            assert window.tab().playback.duration == 3600
            replots.append(longest_block(window, replot) / FRAMES)
    bare["window"].close()
    work = "The window blocked by opening an hour's rally, over a bare replot"
    yield work, min(blocks) / min(replots), "<=", 10


def measure():
    pin_environment()
    with tempfile.TemporaryDirectory() as folder:
        return list(rows(Path(folder)))
