"""What the diagnosis of a log gives: all that the command prints and the window draws.

Walls may lie on either axis, so positions are also given as `along` (from paddle to paddle) and
`across` (from wall to wall). With walls on y, these are x and y.
"""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from rayscope.pong.recording import Floats, Indices, Recording

WallRule = Literal["mirror", "clamp", "flip", "pause"]
Kind = Literal[
    "stuck",
    "tunnelling",
    "phantom_bounce",
    "teleport",
    "speed_change",
    "time_reversal",
    "endless",
    "discontinuity",
    "desync",
]
Ends = tuple[float | None, float | None]
"""Low and high. An end that the log does not show is None."""


@dataclass(frozen=True)
class Finding:
    kind: Kind
    line: int
    """The first bad line."""
    last_line: int
    sample: int
    """An index into the arrays of its `LogAnalysis`."""
    last_sample: int
    time: float
    """That `LogAnalysis.time` at `sample`."""
    message: str
    """The evidence, in numbers."""
    cause: str
    """The usual cause, and its cure."""
    log: int = 0
    """An index into `Analysis.logs`."""

    def report(self) -> dict[str, Any]:
        names = ("kind", "line", "last_line", "time", "message", "cause", "log")
        return {name: getattr(self, name) for name in names}


@dataclass(frozen=True)
class Court:
    """The field, as the log shows it."""

    wall_axis: str | None
    """"x", "y" or "z"; None when the log shows no wall and no paddle."""
    swapped: bool
    """True when `across` is the log's x and `along` its y."""
    limits: Ends
    """Where `across` turns."""
    paddles: Ends
    """Where `along` turns: at a paddle or a back wall."""
    wall_rule: WallRule | None
    rule_note: str
    """A sentence on the rule, which names the others that fit too, or on why none is known."""
    tile: tuple[float, float]
    """The `across` range of tile 0: the limits, or the ball's farthest where one is unknown. Never empty."""


@dataclass(frozen=True, eq=False)
class Overlay:
    """The log against the ideal path. Every array but `flights` is (n,), and finite."""

    flights: Indices
    """(k, 2) start and stop sample, as for a slice, from each serve or return to the next. No gaps."""
    unfolded: Floats
    """`across` with the bounces undone. Each flight starts in tile 0, and is straight if correct."""
    ideal_along: Floats
    ideal_across: Floats
    """Where the fold would show the ball, had it kept the velocity with which its flight began."""
    ideal_unfolded: Floats
    distance: Floats
    """From the logged ball to the ideal one."""


@dataclass(frozen=True, eq=False)
class LogAnalysis:
    """One log, ready to draw. Arrays are (n,) with n ≥ 1.

    They hold the recording's samples, except that trajectory messages are played out: there, many
    samples share the line of the message that began their flight.
    """

    recording: Recording
    """Has `path`, `form`, `fields` and `source`."""
    time: Floats
    """Seconds from this log's start. It never decreases, even where the timestamps do."""
    x: Floats
    y: Floats
    lines: Indices
    court: Court
    overlay: Overlay
    findings: tuple[Finding, ...]
    warnings: tuple[str, ...] = ()

    @property
    def along(self) -> Floats:
        return self.y if self.court.swapped else self.x

    @property
    def across(self) -> Floats:
        return self.x if self.court.swapped else self.y

    def sample_at_line(self, line: int) -> int:
        """The first sample on or after `line`, or else the last."""
        return min(int(np.searchsorted(self.lines, line)), len(self.lines) - 1)

    def sample_at_time(self, time: float) -> int:
        """The last sample at or before `time`, or else the first."""
        return max(int(np.searchsorted(self.time, time, side="right")) - 1, 0)

    def flight_at(self, sample: int) -> int:
        """The row of `overlay.flights` that holds `sample`."""
        return int(np.searchsorted(self.overlay.flights[:, 0], sample, side="right")) - 1


@dataclass(frozen=True, eq=False)
class Comparison:
    """A client's log against the server's."""

    clock_offset: float
    """The client's timestamps minus the server's, in seconds."""
    shift: float
    """Add this to the client's `LogAnalysis.time` to get the server's."""
    distance: Floats
    """For each of the client's samples, how far the server's ball is. NaN outside the server's log."""


@dataclass(frozen=True, eq=False)
class Analysis:
    logs: tuple[LogAnalysis, ...]
    """One log, or the server's and then the client's."""
    findings: tuple[Finding, ...]
    """Of all the logs, by log and line. An incident that both logs show is listed once."""
    comparison: Comparison | None = None
    """None for one log, and for two that never agree."""

    @property
    def clock_offset(self) -> float | None:
        return self.comparison.clock_offset if self.comparison else None

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(warning for log in self.logs for warning in (*log.recording.warnings, *log.warnings))

    def report(self) -> dict[str, Any]:
        """The JSON of `analyze`. All but the findings and the offset describe the first log."""
        recording, court = self.logs[0].recording, self.logs[0].court
        fields = recording.fields
        report = {
            "samples": len(recording.lines),
            "form": recording.form,
            "fields": {"x": fields.x, "y": fields.y, "t": fields.t},
            "time_unit": fields.time_unit,
            "wall_axis": court.wall_axis,
            "limits": list(court.limits),
            "paddles": list(court.paddles),
            "wall_rule": court.wall_rule,
            "wall_rule_note": court.rule_note,
            "findings": [finding.report() for finding in self.findings],
        }
        return report | {"clock_offset": self.clock_offset} if len(self.logs) > 1 else report
