"""Where the sources, each on its own thread, leave their streams and what they have to tell."""

import threading
from collections import Counter, deque

from rayscope.live.stream import Role, Stream

_MOST_NOTICES = 20
_MOST_WAITING = 64


class Inbox:
    def __init__(self) -> None:
        self.stopped = threading.Event()
        """Tells the sources to end."""
        self.header = ""
        """Of the latest table, for a game that reconnects and goes on with its rows."""
        self._waiting: deque[Stream] = deque(maxlen=_MOST_WAITING)
        self._notices: dict[str, str] = {}
        self._names: Counter[str] = Counter()
        self._lock = threading.Lock()

    def open(self, name: str, role: Role | None = None) -> Stream:
        """The second stream of a name is `name 2`."""
        with self._lock:
            self._names[name] += 1
            stream = Stream(f"{name} {self._names[name]}" if self._names[name] > 1 else name, role)
            self._waiting.append(stream)
            return stream

    def take_streams(self) -> list[Stream]:
        """Those opened since the last call."""
        with self._lock:
            streams = list(self._waiting)
            self._waiting.clear()
            return streams

    def note(self, topic: str, text: str) -> None:
        """A later notice on the same topic replaces the earlier one."""
        with self._lock:
            self._notices[topic] = text
            if len(self._notices) > _MOST_NOTICES:
                del self._notices[next(iter(self._notices))]

    def withdraw(self, topic: str) -> None:
        with self._lock:
            self._notices.pop(topic, None)

    @property
    def notices(self) -> dict[str, str]:
        """By topic."""
        with self._lock:
            return dict(self._notices)
