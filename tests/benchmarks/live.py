"""A running game at 1,000 samples a second: in the window, and over a simulated hour."""

import json
import resource
import subprocess
import sys
import time

import numpy as np

from rayscope.live.inbox import Inbox
from rayscope.live.watch import ROUND_SECONDS, Watch
from rayscope.scene.log import LogSettings

RATE = 1000
HEAD_START, WATCHED = 40, 20
"""Seconds of play that are sent at once, to fill the diagnosed tail, and then in real time."""
JUMPS = (44.4, 47.5, 50.3, 53.7, 56.6)
"""When the ball teleports. It is in open flight at each."""


def rows(first, stop, jumps=()):
    """A ball that is mirrored in a field of 400×300."""
    t = np.arange(first, stop) / RATE
    unfolded = 200 + 310 * t, 150 + 230 * t + 40 * np.searchsorted(jumps, t, side="right")
    x, y = (size - np.abs(at % (2 * size) - size) for at, size in zip(unfolded, (400, 300), strict=True))
    return [
        f'{{"t":{row[0]:.3f},"ball":{{"x":{row[1]:.3f},"y":{row[2]:.3f}}}}}\n'
        for row in zip(t, x, y, strict=True)
    ]


def game(url):
    """Prints the wall clock at which its own time was 0."""
    from websockets.sync.client import connect

    lines = rows(0, (HEAD_START + WATCHED) * RATE, JUMPS)
    with connect(url, proxy=None) as socket:
        for start in range(0, HEAD_START * RATE, 1000):
            socket.send("".join(lines[start : start + 1000]))
        time.sleep(2)
        print(zero := time.time() - HEAD_START, flush=True)
        for number in range(HEAD_START * RATE, len(lines)):
            time.sleep(max(zero + number / RATE - time.time(), 0))
            socket.send(lines[number])


def own_process(*arguments):
    return subprocess.Popen([sys.executable, "-m", __name__, *arguments], stdout=subprocess.PIPE, text=True)


def window_rows():
    from PySide6.QtCore import QEventLoop, Qt, QTimer

    from rayscope_ui.capture.screenshot import disposing, pinned_window

    with disposing(pinned_window([], size=(1280, 720))) as window:
        window.show_tab("pong")
        window.watching.watch(0, ())
        live, loop, ticks, seen = window.watching.live, QEventLoop(), [], {}

        def tick():
            ticks.append(time.time())
            for finding in live.round.logs.analysis.findings if live.round.logs else ():
                seen.setdefault(round(finding.time, 3), ticks[-1])
            if process.poll() is not None:
                loop.quit()

        timer = QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer)
        timer.timeout.connect(tick)
        with own_process("game", live.listener.url) as process:
            timer.start()
            loop.exec()
            timer.stop()
            zero = float(process.stdout.read())
        received = live.watch.streams[0].count
    ticks = np.array(ticks)
    waits = np.diff(ticks[ticks > zero + HEAD_START]) * 1000
    assert np.allclose(sorted(seen), JUMPS, atol=0.01), seen
    rate = (received - HEAD_START * RATE) / WATCHED
    yield "Samples a second that the window takes from a WebSocket", rate, ">=", RATE
    yield "Meanwhile, ms that an event waits, 99th percentile", np.percentile(waits, 99), "<=", 100
    yield "Meanwhile, ms that an event waits, at most", waits.max(), "<=", 250
    delay = max(shown - zero - at for at, shown in seen.items())
    yield "Seconds from a fault's line to its finding in the window, at most", delay, "<=", 0.5


def hour():
    """Prints the CPU seconds of a sample and the peak memory, at minute 15 and at minute 60."""
    watch, sent, results = Watch(Inbox(), LogSettings()), 0, []
    stream = watch.inbox.open("game")

    def play(until, lines_a_step):
        nonlocal sent
        spent = 0.0
        while sent < until:
            text = "".join(rows(sent, sent := sent + lines_a_step))
            start = time.process_time()
            stream.add(text)
            assert not watch.step()
            spent += time.process_time() - start
        return spent

    for minute in (15, 60):
        play((minute * 60 - 20) * RATE, 5000)
        cost = play(minute * 60 * RATE, round(RATE * ROUND_SECONDS)) / (20 * RATE)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
        results.append((cost, peak))
    print(json.dumps(results))


def hour_rows():
    with own_process("hour") as process:
        (early_cost, early_peak), (cost, peak) = json.load(process.stdout)
    yield "CPU time of a sample at minute 60, over that at minute 15", cost / early_cost, "<=", 1.25
    yield "µs of CPU time for a sample at minute 60", cost * 1e6, "<=", 1e6 / RATE / 2
    yield "Peak memory at minute 60, over that at minute 15", peak / early_peak, "<=", 1.1
    yield "Peak MB of the watch at minute 60", peak, "<=", 200


def measure():
    from rayscope_ui.qt_setup import pin_environment

    pin_environment()
    # A process starts with the peak memory of the one that made it, so the hour goes before the window.
    return [*hour_rows(), *window_rows()]


if __name__ == "__main__":
    {"game": game, "hour": hour}[sys.argv[1]](*sys.argv[2:])
