"""The scene's tables for the Pong tab."""

from typing import Any

from rayscope.pong.trajectory import TIMEOUT, Flight, predict
from rayscope.scene.table import Expectation, NotNegative, Positive, Table
from rayscope.values import Vec2


class PongSettings(Table, frozen=True, kw_only=True):
    field: tuple[Positive, Positive] = (400.0, 300.0)
    radius: NotNegative = 0.0
    position: Vec2 = (200.0, 150.0)
    direction: Vec2 = (1.0, 3.0)
    speed: Positive = 200.0
    timeout: Positive = TIMEOUT
    time: NotNegative = 0.0
    """The playhead."""
    got: Vec2 | None = None
    """Where the user's own function put the ball at `time`."""
    expect: Expectation | None = None
    tolerance: NotNegative | None = None

    def launch(self) -> dict[str, Any]:
        """The arguments of `predict`."""
        return {
            key: getattr(self, key)
            for key in ("position", "direction", "speed", "field", "radius", "timeout")
        }

    def flight(self) -> Flight:
        return predict(**self.launch())


class RallyTable(Table, frozen=True, kw_only=True):
    seed: int = 0
