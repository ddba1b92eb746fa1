"""The network between the server and one client, and what the client takes the time to be."""

from random import Random

from rayscope.pong.rally_rules import RallyRules

SYNC_PINGS = 5
"""Clock sync trusts the quickest of this many round trips, made before the first serve."""


class Link:
    """It has its own random numbers, so the network never changes the play."""

    def __init__(self, rules: RallyRules) -> None:
        self._random = Random(f"link {rules.seed}")
        self._latency, self._jitter = rules.latency_ms / 1000, rules.jitter_ms / 1000
        self._last_arrival = 0.0
        out, back = min(((self._delay(), self._delay()) for _ in range(SYNC_PINGS)), key=sum)
        # Sync takes the server's stamp for the middle of the round trip: it is wrong by half the imbalance.
        self.clock_error = (out - back) / 2 if rules.clock_sync else rules.clock_offset_ms / 1000
        """Seconds by which the clock that the client draws with is ahead of the server's."""

    def _delay(self) -> float:
        return max(self._latency + self._jitter * (2 * self._random.random() - 1), 0.0)

    def deliver(self, sent: float) -> float:
        """When a message arrives. A websocket keeps the order, so none overtakes another."""
        self._last_arrival = max(sent + self._delay(), self._last_arrival)
        return self._last_arrival
