"""A game's log as numbers, whatever form its file had, and what the user says about the game."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol

import msgspec
import numpy as np
from numpy.typing import NDArray

from rayscope.errors import InputError, choices
from rayscope.pong.diagnosis.kinds import KINDS
from rayscope.values import require_finite, require_not_negative, require_positive

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]
TimeUnit = Literal["s", "ms"]
Axis = Literal["x", "y", "z"]
WallRule = Literal["mirror", "clamp", "flip", "pause"]
Anchor = Literal["top", "centre"]
Ends = tuple[float | None, float | None]
"""Low and high. An end that the log does not show is None."""
Box = tuple[float, float, float, float]
"""Two opposite corners: x0, y0, x1, y1."""

ROWS_PER_SECOND = 60.0
"""The rate taken for a log that has no time."""


class LogOptions(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """How to read a log, and the game as the user declares it. None means: work it out from the log."""

    x: str | None = None
    y: str | None = None
    t: str | None = None
    """A field's name, or "" to ignore the log's time and count rows."""
    time_unit: TimeUnit | None = None
    encoding: str | None = None
    field: tuple[float, float] | None = None
    radius: float | None = None
    walls: Axis | None = None
    limits: tuple[float, float] | None = None
    """Where the logged point turns at the walls."""
    wall_rule: WallRule | None = None
    paddles: tuple[float, float] | None = None
    """Where it turns at the paddles."""
    paddle_size: float | None = None
    paddle_anchor: Anchor | None = None
    """Which point of a paddle is logged. The top is the edge with the lesser coordinate."""
    obstacles: tuple[Box, ...] = ()
    speed: float | None = None
    """Units a second."""
    prediction: str | None = None
    """The field in which the game's bot says where the ball will meet the paddle's line."""
    ignore: tuple[str, ...] = ()
    """Kinds of finding."""

    def __post_init__(self) -> None:
        if self.field is not None:
            require_positive("field", *self.field)
        if self.radius is not None:
            require_not_negative("radius", self.radius)
        for name, size in (("paddle size", self.paddle_size), ("speed", self.speed)):
            if size is not None:
                require_positive(name, size)
        for name, ends in (("limits", self.limits), ("paddles", self.paddles)):
            require_finite(name, *ends or ())
            if ends and ends[0] >= ends[1]:
                raise InputError(f"{name} must be the lower value and then the higher, such as 10,290")
        for box in self.obstacles:
            require_finite("obstacles", *box)
        for kind in self.ignore:
            if kind not in KINDS:
                raise InputError(f'"{kind}" is no kind of finding{choices(kind, KINDS, "kinds")}')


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
    axes: tuple[str, ...] = ("x", "y")
    """The game's letter for each row of `Recording.position`."""
    third: str | None = None
    """In a 3D game, the coordinate that moves least."""
    predictions: tuple[str, ...] = ()
    """The fields that are named like a bot's prediction."""

    def __str__(self) -> str:
        time = f"t = {self.t}" if self.t else f"no time: {ROWS_PER_SECOND:g} rows a second"
        time += f" ({self.time_unit})" if self.time_unit else ""
        return f"x = {self.x}, y = {self.y}, {f'and {self.third}, ' if self.third else ''}{time}"


class Source(Protocol):
    """The text that a log was read from."""

    def around(self, line: int, context: int = 5) -> list[tuple[int, str]]:
        """Number and text of up to `context` lines either side of `line`, at any size of file.

        Of a HAR it gives only the frames, so the numbers may have gaps.
        """


@dataclass(frozen=True, eq=False)
class Thing:
    """A logged paddle or mallet."""

    name: str
    position: Mapping[int, Floats]
    """(n,) on each of the ball's axes for which it is logged."""
    end: int | None = None
    """0 for the low end, 1 for the high end, None if the name does not tell."""


@dataclass(frozen=True, eq=False)
class Recording:
    """One sample for each row or message that holds a ball. Of several balls, one follows the other."""

    path: Path
    form: str
    """Such as "CSV" or "socket.io frames"."""
    fields: Fields
    source: Source
    time: Floats
    """(n,) seconds on the game's own clock, which may go back."""
    position: Floats
    """(axes, n), finite."""
    lines: Indices
    """(n,) never decreasing within one ball."""
    starts: tuple[int, ...] = (0,)
    """Each ball's first sample."""
    lost: tuple[tuple[int, int, int], ...] = ()
    """Each run of rows whose position is not finite: the sample before it, its first line and its last."""
    heading: Floats | None = None
    """(axes, n) when each sample is a trajectory message: the velocity in any unit, or just its direction."""
    things: tuple[Thing, ...] = ()
    prediction: Floats | None = None
    velocity_fields: tuple[tuple[str, Floats], ...] = ()
    """Name and (n,) values of what the game logs as its ball's velocity, in whatever unit."""
    warnings: tuple[str, ...] = ()
    column: Callable[[str], Floats] | None = None
    """Reads any of `fields.available` in full: (n,), with NaN where a row has no finite number."""
    row: Callable[[int], Mapping[str, float | str]] | None = None
    """Every field of the row or message at a line."""
    elapsed: float = 0.0
    """Seconds of play before the first sample, when this is only the tail of a log."""

    @property
    def balls(self) -> list[slice]:
        """Each ball's samples."""
        stops = (*self.starts[1:], len(self.time))
        return [slice(start, stop) for start, stop in zip(self.starts, stops, strict=True)]
