"""Sends a game's log to `rayscope --listen 8765`. Play never waits, with or without Rayscope.

send = rayscope()
send({"t": time.monotonic(), "ball": {"x": x, "y": y}})  # once a tick
"""

import atexit
import json
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from websockets.exceptions import WebSocketException
from websockets.sync.client import connect


def rayscope(url: str = "ws://127.0.0.1:8765") -> Callable[[object], None]:
    lines: deque[str] = deque(maxlen=10_000)

    def deliver() -> None:
        while True:
            with suppress(OSError, WebSocketException), connect(url, proxy=None) as socket:
                while True:
                    socket.send(lines.popleft()) if lines else time.sleep(0.005)
            time.sleep(1)

    @atexit.register
    def finish() -> None:
        """The last lines often hold the fault, so they get up to a second to leave."""
        deadline = time.monotonic() + 1
        while lines and time.monotonic() < deadline:
            time.sleep(0.05)

    threading.Thread(target=deliver, daemon=True).start()
    return lambda message: lines.append(json.dumps(message))
