"""Runs a sample game in real time."""

import json
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress

Message = dict[str, object]


def run(game: Iterable[tuple[float, Message]]) -> None:
    """`game` gives each message after the seconds before it. It ends when nobody listens any more."""

    def play(send: Callable[[str], None]) -> None:
        due = time.monotonic()
        for seconds, message in game:
            due += seconds
            time.sleep(max(due - time.monotonic(), 0))
            send(json.dumps(message))

    if not sys.argv[1:]:
        with suppress(BrokenPipeError, KeyboardInterrupt), open(1, "w", buffering=1) as out:
            play(lambda line: print(line, file=out))
        return
    from websockets.exceptions import ConnectionClosed
    from websockets.sync.client import connect

    with suppress(ConnectionClosed, KeyboardInterrupt), connect(sys.argv[1], proxy=None) as socket:
        play(socket.send)
