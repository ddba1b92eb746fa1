"""One flight: a straight line, and its single collision with a paddle's axis."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

from rayscope.errors import InputError
from rayscope.pong.field import Field
from rayscope.values import Vec2, require_finite, require_positive

Side = Literal["left", "right"]
Outcome = Literal["paddle", "timeout", "infinite"]

TIMEOUT = 20.0
MOST_BOUNCES = 1e11
"""Past this, a float no longer tells where in its tile the ball is."""


@dataclass(frozen=True)
class Instant:
    time: float
    unfolded: Vec2
    mirrored: Vec2
    tile: int

    def report(self) -> dict[str, Any]:
        return {
            "time": self.time,
            "unfolded": list(self.unfolded),
            "mirrored": list(self.mirrored),
            "tile": self.tile,
        }


@dataclass(frozen=True)
class Flight:
    field: Field
    position: Vec2
    direction: Vec2
    """Normalised."""
    speed: float
    outcome: Outcome
    side: Side | None
    time: float
    """Seconds from launch to the paddle's axis, or else the timeout."""
    time_to_axis: float
    """Seconds to the paddle's axis however long that takes: infinite for an infinite flight."""
    unfolded: Vec2
    """Where the flight ends."""

    @property
    def mirrored(self) -> Vec2:
        return self.unfolded[0], self.field.fold(self.unfolded[1])

    @property
    def bounces(self) -> int:
        return len(self.field.walls_between(self.position[1], self.unfolded[1]))

    def at(self, time: float) -> Instant:
        """The ball `time` seconds after launch, clamped to the flight."""
        require_finite("at", time)
        time = min(max(time, 0.0), self.time)
        x, y = (
            self.unfolded if time == self.time else _along(self.position, self.direction, time * self.speed)
        )
        return Instant(time, (x, y), (x, self.field.fold(y)), self.field.tile(y))

    def report(self, at: Iterable[float] = ()) -> dict[str, Any]:
        """The JSON of `predict`."""
        return {
            "outcome": self.outcome,
            "side": self.side,
            "time": self.time,
            "unfolded": list(self.unfolded),
            "mirrored": list(self.mirrored),
            "bounces": self.bounces,
            "at": [self.at(time).report() for time in at],
        }


def _along(start: Vec2, direction: Vec2, distance: float) -> Vec2:
    return start[0] + direction[0] * distance, start[1] + direction[1] * distance


def predict(
    position: Vec2,
    direction: Vec2,
    speed: float,
    *,
    field: Vec2 = (400.0, 300.0),
    radius: float = 0.0,
    timeout: float = TIMEOUT,
) -> Flight:
    """The flight of a ball, in constant time however often it bounces."""
    court = Field(*field, radius)
    require_finite("position", *position)
    require_finite("direction", *direction)
    require_positive("speed", speed)
    require_positive("timeout", timeout)
    x, y = map(float, position)
    if not (radius <= x <= court.width - radius and radius <= y <= court.height - radius):
        raise InputError(
            f"position {x:g},{y:g} is outside the field: x runs from {radius:g} to "
            f"{court.width - radius:g}, and y from {radius:g} to {court.height - radius:g}"
        )
    length = math.hypot(*direction)
    if length == 0:
        raise InputError("direction must not be zero")
    unit = direction[0] / length, direction[1] / length

    axis = float(court.width - radius if unit[0] > 0 else radius)
    time_to_axis = abs((axis - x) / unit[0]) / speed if unit[0] else math.inf
    outcome: Outcome
    side: Side | None = None
    # The paddle wins a tie, also one that rounding has broken.
    if time_to_axis <= timeout * (1 + 1e-12):
        outcome, time = "paddle", time_to_axis
        side = "right" if unit[0] > 0 else "left"
        end = axis, y + (axis - x) * direction[1] / direction[0]
    else:
        outcome, time = "timeout" if unit[0] else "infinite", float(timeout)
        end = _along((x, y), unit, timeout * speed)
    if abs(end[1] - y) > MOST_BOUNCES * court.span:
        raise InputError(f"speed {speed:g} gives more than {MOST_BOUNCES:g} bounces, which is the limit")
    return Flight(court, (x, y), unit, float(speed), outcome, side, time, time_to_axis, end)
