"""A game's log as numbers, whatever form its file had."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol

import msgspec
import numpy as np
from numpy.typing import NDArray

from rayscope.values import require_not_negative, require_positive

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]
TimeUnit = Literal["s", "ms"]

ROWS_PER_SECOND = 60.0
"""The rate taken for a log that has no time."""


class LogOptions(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The user's corrections. None means: work it out from the log."""

    x: str | None = None
    y: str | None = None
    t: str | None = None
    """A field's name, or "" to ignore the log's time and count rows."""
    time_unit: TimeUnit | None = None
    field: tuple[float, float] | None = None
    radius: float | None = None

    def __post_init__(self) -> None:
        if self.field is not None:
            require_positive("field", *self.field)
        if self.radius is not None:
            require_not_negative("radius", self.radius)


@dataclass(frozen=True)
class Fields:
    """Which of the log's fields were taken. Each name can be given back in `LogOptions`."""

    x: str
    y: str
    """The second coordinate, which in a 3D game may be named z."""
    t: str | None
    """None when rows are counted instead."""
    time_unit: TimeUnit | None
    """None without a time, and for a rarer unit, which a warning names."""
    available: tuple[str, ...]
    """Every numeric field, those taken included."""
    axes: tuple[str, str] = ("x", "y")
    """The game's letters for the two coordinates."""

    def __str__(self) -> str:
        time = f"t = {self.t}" if self.t else f"no time: {ROWS_PER_SECOND:g} rows a second"
        time += f" ({self.time_unit})" if self.time_unit else ""
        return f"x = {self.x}, y = {self.y}, {time}"


class Source(Protocol):
    """The text that a log was read from."""

    def around(self, line: int, context: int = 5) -> list[tuple[int, str]]:
        """Number and text of up to `context` lines either side of `line`, at any size of file.

        Of a HAR it gives only the frames, so the numbers may have gaps.
        """


@dataclass(frozen=True, eq=False)
class PaddleTrack:
    name: str
    axis: int
    """The ball's coordinate that this one is measured on: 0 for x, 1 for y."""
    end: int | None
    """0 for the low end, 1 for the high end, None if the name does not tell."""
    position: Floats
    """(n,)"""


@dataclass(frozen=True, eq=False)
class Recording:
    """One sample for each row or message that holds a ball."""

    path: Path
    form: str
    """Such as "CSV" or "socket.io frames"."""
    fields: Fields
    source: Source
    time: Floats
    """(n,) seconds on the game's own clock, which may go back."""
    x: Floats
    y: Floats
    lines: Indices
    """(n,) from 1, never decreasing."""
    velocity: Floats | None = None
    """(n, 2) units per second, when each sample is a trajectory message that starts a flight."""
    paddles: tuple[PaddleTrack, ...] = ()
    velocity_fields: tuple[tuple[str, Floats], ...] = ()
    """Name and (n,) values of what the game logs as its ball's velocity, in whatever unit."""
    warnings: tuple[str, ...] = ()
