"""Between the two views: the part of a mirrored path that is in sight, and the way back to the line."""

from dataclasses import dataclass

import numpy as np

from rayscope.pong.recording import Floats
from rayscope.pong.trajectory import Flight


@dataclass(frozen=True, eq=False)
class Path:
    x: Floats
    y: Floats
    """(n,) the start, each bounce and the end; for a band, two opposite corners."""
    is_band: bool
    """The bounces are too dense to tell apart, and fill the field from wall to wall."""


def mirrored_path(flight: Flight, low: float, high: float, spacing: float) -> Path | None:
    """The path from x = `low` to `high`, as a band if its bounces are less than `spacing` apart in x.

    The cost is at most (high − low) / spacing, however often the ball bounces.
    """
    field, (x0, y0), (x1, y1) = flight.field, flight.position, flight.unfolded
    if max(x0, x1) < low or min(x0, x1) > high:
        return None
    x = np.clip([x0, x1], low, high)
    y = np.array([y0, y1]) if x0 == x1 else y0 + (x - x0) / (x1 - x0) * (y1 - y0)
    walls = field.walls_between(*y.tolist())
    if len(walls) > 2 + abs(x[1] - x[0]) / spacing:
        return Path(x, np.array([field.radius, field.height - field.radius]), is_band=True)
    if not walls:
        return Path(x, field.fold(y), is_band=False)
    crossed = field.radius + np.arange(walls.start, walls.stop)[:: 1 if y1 > y0 else -1] * field.span
    heights = np.concatenate([y[:1], crossed, y[1:]])
    return Path(x[0] + (heights - y[0]) / (y[1] - y[0]) * (x[1] - x[0]), field.fold(heights), is_band=False)


def unfold_near(shown: float, near: float, low: float, high: float) -> float:
    """Of all the unfolded heights that are shown at `shown`, the one nearest to `near`."""
    period = 2 * (high - low)
    copies = (copy + round((near - copy) / period) * period for copy in (shown, 2 * high - shown))
    return min(copies, key=lambda copy: abs(copy - near))


def height_at(flight: Flight, x: float) -> float | None:
    """The unfolded y at which the flight is nearest to `x`. None if it is vertical."""
    (x0, y0), (x1, y1) = flight.position, flight.unfolded
    return None if x0 == x1 else y0 + min(max((x - x0) / (x1 - x0), 0.0), 1.0) * (y1 - y0)
