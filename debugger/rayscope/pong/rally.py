"""A rally that has been played: where everything is at any time, on the server and on the client."""

import math
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from rayscope.pong.paddle import Paddle
from rayscope.pong.recording import Floats, Indices, Mask
from rayscope.pong.trajectory import Flight, Instant

STATES_PER_SECOND = 60
"""How often the usual kind of server sends the ball's position."""

EventKind = Literal["message", "timer", "point", "overruled", "lost"]
Launch = Literal["serve", "return", "timeout", "infinite"]
Cause = Launch | Literal["paddle", "miss", "cheat", "lag"]


@dataclass(frozen=True)
class Event:
    time: float
    kind: EventKind
    cause: Cause
    detail: str

    def report(self) -> dict[str, Any]:
        return {"time": self.time, "kind": self.kind, "cause": self.cause, "detail": self.detail}


@dataclass(frozen=True)
class Leg:
    """One flight of the rally, and the one message that describes it."""

    flight: Flight
    cause: Launch
    start: float
    """t₀. A serve's message is sent at the point, ahead of it."""
    sent: float
    arrives: float
    """Infinite if the message is lost for good."""
    score: tuple[int, int]

    def at(self, time: float) -> Instant:
        return self.flight.at(time - self.start)


@dataclass(frozen=True)
class Rally:
    seconds: float
    legs: tuple[Leg, ...]
    events: tuple[Event, ...]
    paddles: tuple[Paddle, Paddle]
    """As their players see them."""
    clock_error: float
    """Seconds by which the clock that the client draws with is ahead of the server's."""
    paddle_lag: float = 0.0
    """Seconds that a paddle's move takes to reach the server."""

    @property
    def messages(self) -> int:
        return len(self.legs)

    @property
    def timers(self) -> int:
        """How many fired."""
        return sum(event.kind == "timer" for event in self.events)

    @property
    def lost(self) -> int:
        """The messages whose packet was lost, whether or not it was sent again."""
        return sum(event.kind == "lost" for event in self.events)

    @property
    def disputed(self) -> int:
        """The misses that a player saw as hits."""
        return sum(event.cause == "lag" for event in self.events)

    @property
    def states(self) -> int:
        """The messages that sending the state would have taken."""
        return math.ceil(round(self.seconds * STATES_PER_SECOND, 6))

    def leg_at(self, time: float) -> Leg:
        return self.legs[max(bisect_right(self.legs, time, key=lambda leg: leg.start) - 1, 0)]

    def score_at(self, time: float) -> tuple[int, int]:
        return self.legs[max(bisect_right(self.legs, time, key=lambda leg: leg.sent) - 1, 0)].score

    def events_until(self, time: float) -> int:
        return bisect_right(self.events, time, key=lambda event: event.time)

    @cached_property
    def _heard(self) -> list[Leg]:
        """The legs whose messages arrive, which they do in order."""
        return [leg for leg in self.legs if math.isfinite(leg.arrives)]

    def client_leg_at(self, time: float) -> Leg:
        """The last flight that the client knows at the server's `time`, or else the first serve."""
        known = bisect_right(self._heard, time, key=lambda leg: leg.arrives)
        begun = bisect_right(self._heard, time + self.clock_error, key=lambda leg: leg.start)
        return self._heard[min(known, begun) - 1] if min(known, begun) else self.legs[0]

    def client_at(self, time: float) -> Instant:
        """The client's ball at the server's `time`. It waits at the end of the last flight that it knows."""
        has_heard = bool(self._heard) and self._heard[0].arrives <= time
        return self.client_leg_at(time).at(time + self.clock_error if has_heard else 0.0)

    @cached_property
    def errors(self) -> tuple[Floats, Floats]:
        """(n,) times of the frames, and how far the client's ball is from the server's: 0 between points."""
        time = np.arange(math.floor(self.seconds * STATES_PER_SECOND) + 1) / STATES_PER_SECOND
        clock = time + self.clock_error
        starts = np.array([leg.start for leg in self.legs])
        arrives = np.array([leg.arrives for leg in self.legs])
        heard = np.flatnonzero(np.isfinite(arrives))
        known = np.searchsorted(arrives[heard], time, side="right")
        drawn = np.append(0, heard)[np.minimum(known, np.searchsorted(starts[heard], clock, side="right"))]
        server, server_out = self._balls(np.searchsorted(starts, time, side="right") - 1, time)
        client, client_out = self._balls(drawn, np.where(known > 0, clock, 0.0))
        # A client that never hears of the next serve is wrong, and not waiting.
        client_out &= np.append(np.isfinite(arrives[1:]), True)[drawn]
        return time, np.where(server_out | client_out, 0.0, np.hypot(*(server - client)))

    def _balls(self, legs: Indices, time: Floats) -> tuple[Floats, Mask]:
        """(2, n) shown positions, and where the ball is out of play."""
        table = [
            (leg.start, leg.flight.time, leg.flight.speed, *leg.flight.position, *leg.flight.direction)
            for leg in self.legs
        ]
        start, duration, speed, x, y, dx, dy = np.array(table)[legs].T
        travel = np.clip(time - start, 0, duration) * speed
        missed = np.array([*(leg.cause == "serve" for leg in self.legs[1:]), False])
        shown = np.array([x + dx * travel, self.legs[0].flight.field.fold(y + dy * travel)])
        return shown, missed[legs] & (time - start >= duration)

    def report(self) -> dict[str, Any]:
        """The JSON of `rally`."""
        errors = self.errors[1]
        return {
            "seconds": self.seconds,
            "score": list(self.legs[-1].score),
            "messages": self.messages,
            "timers": self.timers,
            "states": self.states,
            "lost": self.lost,
            "disputed": self.disputed,
            "mean_error": float(errors.mean()),
            "largest_error": float(errors.max()),
            "events": [event.report() for event in self.events],
        }
