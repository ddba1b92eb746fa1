"""The network between the server and one client, and what the client takes the time to be."""

import math
from random import Random

from rayscope.pong.rally_rules import RallyRules

SYNC_PINGS = 5
"""Clock sync trusts the quickest of this many round trips, made before the first serve."""


class Link:
    """It has its own random numbers, so it changes the play only through what the players see."""

    def __init__(self, rules: RallyRules) -> None:
        self._random = Random(f"link {rules.seed}")
        self._latency, self._jitter = rules.latency_ms / 1000, rules.jitter_ms / 1000
        # Apart again, so that loss leaves the jitter as it was.
        self._luck = Random(f"loss {rules.seed}")
        self._loss, self._resend = rules.loss_percent / 100, (rules.resend_ms or math.inf) / 1000
        self._last_arrival = 0.0
        out, back = min(((self._delay(), self._delay()) for _ in range(SYNC_PINGS)), key=sum)
        # Sync takes the server's stamp for the middle of the round trip: it is wrong by half the imbalance.
        self.clock_error = (out - back) / 2 if rules.clock_sync else rules.clock_offset_ms / 1000
        """Seconds by which the clock that the client draws with is ahead of the server's."""

    def _delay(self) -> float:
        return max(self._latency + self._jitter * (2 * self._random.random() - 1), 0.0)

    def deliver(self, sent: float) -> tuple[float, int]:
        """When a message arrives, which may be never, and how often its packet was lost.

        None overtakes another, so one that is sent again holds up those behind it.
        """
        arrives, losses = sent + self._delay(), 0
        if self._loss:
            # The number of failures before the first success, from one draw.
            losses = math.floor(math.log(1 - self._luck.random()) / math.log(self._loss))
        if losses and math.isinf(self._resend):
            return math.inf, 1
        self._last_arrival = max(arrives + losses * self._resend if losses else arrives, self._last_arrival)
        return self._last_arrival, losses
