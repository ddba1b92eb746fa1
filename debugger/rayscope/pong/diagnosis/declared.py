"""The field as the user gave it, set against what the log shows."""

from rayscope.pong.diagnosis.results import Ends
from rayscope.pong.field import Field
from rayscope.pong.recording import Floats, LogOptions

BELOW_ZERO = 0.1
"""Of the field: its origin is in the centre if the ball goes this far below 0, and little past half."""


def declared_ends(
    options: LogOptions, points: tuple[Floats, Floats], axis: int
) -> tuple[float, float] | None:
    """Where the ball's centre should turn on an axis. None without a field."""
    if options.field is None:
        return None
    radius = Field(*options.field, options.radius or 0).radius
    shares = [
        (values.min() / size, values.max() / size) for values, size in zip(points, options.field, strict=True)
    ]
    centred = (
        min(low for low, _ in shares) < -BELOW_ZERO and max(high for _, high in shares) < 0.5 + 2 * BELOW_ZERO
    )
    low = -options.field[axis] / 2 if centred else 0.0
    return low + radius, low + options.field[axis] - radius


def tile_of(limits: Ends, across: Floats, step: float) -> tuple[float, float]:
    """The limits, with room beyond the ball's farthest in place of one that is unknown."""
    step = max(step, 1e-9 * max(-float(across.min()), float(across.max())))
    low = float(across.min()) - step if limits[0] is None else limits[0]
    high = float(across.max()) + step if limits[1] is None else limits[1]
    return (low, high) if low < high else (high - step, low + step)
