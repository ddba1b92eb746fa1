"""Sends a game's log to `rayscope --listen 8765`. The game never waits, with or without Rayscope.

send = rayscope()
send({"t": time.monotonic(), "ball": {"x": x, "y": y}})  # once a tick
"""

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

    threading.Thread(target=deliver, daemon=True).start()
    return lambda message: lines.append(json.dumps(message))
