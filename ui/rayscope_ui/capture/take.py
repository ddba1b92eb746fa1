"""What to record, and the limits of an animation. It imports no Qt."""

from dataclasses import dataclass

from rayscope.errors import InputError

DEFAULT_FPS, MOST_FPS = 25, 50
"""Browsers slow a GIF down whose frames last under 20 ms."""
DEFAULT_SECONDS = 10.0
"""Of the animation, when the whole timeline would take longer."""
MOST_FRAMES = 1500
MOST_PIXELS = 400_000_000
"""Of all frames together. Each takes a byte of memory."""


@dataclass(frozen=True, kw_only=True)
class Take:
    view: str | None = None
    """None: the whole window."""
    start: float | None = None
    """None: the start of the timeline or, if not all of that is recorded, the playhead."""
    seconds: float | None = None
    """Of the timeline."""
    fps: int = DEFAULT_FPS
    speed: float = 1.0
    turn: float | None = None
    """Degrees that the camera goes round a character. None: a whole turn if it stands still, else none."""

    def __post_init__(self) -> None:
        if not 1 <= self.fps <= MOST_FPS:
            raise InputError(f"an animation has 1 to {MOST_FPS} frames a second, not {self.fps}")
        for name, value in (("seconds", self.seconds), ("speed", self.speed)):
            if value is not None and value <= 0:
                raise InputError(f"{name} must be above 0, not {value:g}")


def require_within_limits(frames: float, width: int, height: int) -> None:
    most = min(MOST_FRAMES, MOST_PIXELS // (width * height))
    if frames > most:
        raise InputError(
            f"an animation of {width}x{height} pixels may have {most:,} frames, and this would have "
            f"{frames:,.0f}; record fewer seconds, fewer frames a second, or a smaller picture"
        )
