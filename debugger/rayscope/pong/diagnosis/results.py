"""What the diagnosis of a log gives."""

from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np
from msgspec import UNSET, Struct, UnsetType

from rayscope.findings import Finding, Unchecked
from rayscope.pong.diagnosis.flights import Motion
from rayscope.pong.diagnosis.game import Game
from rayscope.pong.recording import Ends, Floats, Recording, TimeUnit, WallRule
from rayscope.values import decimals_for, rounded


class LogFinding(Finding, frozen=True, kw_only=True):
    line: int
    """The first bad line."""
    last_line: int
    time: float
    """Seconds from its log's start."""
    log: int = 0
    """An index into `Analysis.logs`."""
    ball: int = 0
    sample: int
    last_sample: int
    """Among that ball's samples, as in its `View`."""


class LogReport(Struct, frozen=True, kw_only=True):
    """The JSON of `analyze`. From `samples` to `arena`, it describes the first log."""

    samples: int
    balls: int
    form: str
    fields: dict[str, str | None]
    time_unit: TimeUnit | None
    wall_axis: str | None
    limits: Ends
    paddles: Ends
    wall_rule: WallRule | None
    wall_rule_note: str
    motion: Motion | None
    acceleration: tuple[float, ...]
    arena: dict[str, Any]
    findings: tuple[LogFinding, ...]
    accepted: tuple[LogFinding, ...]
    checked: tuple[str, ...]
    unchecked: tuple[Unchecked, ...]
    warnings: tuple[str, ...]
    passed: bool
    clock_offset: float | UnsetType | None = UNSET
    """Only with two logs."""


@dataclass(frozen=True, eq=False)
class LogAnalysis:
    recording: Recording
    """As it was read. Trajectory messages are played out in `game.track.recording`."""
    game: Game
    fits: bool
    """The motion fits the model. If not, the flights and the arena mean nothing."""
    findings: tuple[LogFinding, ...]
    checked: tuple[str, ...]
    """The kinds that were checked in full."""
    unchecked: tuple[Unchecked, ...]
    warnings: tuple[str, ...]

    @property
    def limits(self) -> Ends:
        return self.game.arena.walls[0].limits

    @property
    def paddles(self) -> Ends:
        return self.game.messages.paddles if self.game.messages else self.game.arena.lines

    @property
    def wall_axis(self) -> str | None:
        """None when the log shows no wall and no paddle."""
        arena = self.game.arena
        known = self.game.options.walls or {*self.limits, *arena.lines} != {None}
        return self.game.letter(arena.across) if known else None

    @property
    def wall_rule(self) -> tuple[WallRule | None, str]:
        """With a sentence on it, which names the others that fit too, or says why none is known."""
        if self.game.messages:
            return "mirror", "Trajectory messages are played out with the fold, which is the mirror rule."
        walls = self.game.arena.walls[0]
        return walls.rule, walls.note

    @property
    def acceleration(self) -> tuple[float, ...]:
        """Per second², for each axis in the order of their letters."""
        usual = self.game.flights.usual / self.game.track.tick**2 * self.fits
        decimals, axes = decimals_for(np.abs(usual).max(), 4), sorted(range(len(usual)), key=self.game.letter)
        return tuple(round(float(usual[axis]), decimals) + 0.0 for axis in axes)

    def declared(self) -> dict[str, Any]:
        """The arena as it was understood, as the keys of `LogOptions` that declare it.

        With these, a slice of the log is judged as the whole was.
        """
        arena, given = self.game.arena, self.game.options
        walls, edges = arena.walls[0], [paddle.edges for paddle in arena.paddles if paddle and paddle.edges]
        is_plain = bool(walls.fitting) and walls.keeps == (1, 1) and not self.game.messages
        found: dict[str, Any] = {
            "walls": self.wall_axis,
            "limits": None if None in walls.limits else walls.limits,
            "wall_rule": given.wall_rule or (walls.rule if is_plain else None),
            "paddles": None if None in arena.lines or self.game.messages else arena.lines,
            "paddle_size": given.paddle_size,
            "paddle_anchor": arena.anchor,
            "obstacles": arena.obstacles or None,
        }
        if edges and not given.paddle_size:
            low, high = float(np.min(edges)), float(np.max(edges))
            anchor, size = ("top", high) if low + high > high / 2 else ("centre", 2 * max(high, -low))
            found |= {"paddle_size": rounded(size), "paddle_anchor": anchor}
        return {key: value for key, value in found.items() if value is not None and self.fits}


@dataclass(frozen=True, eq=False)
class Comparison:
    """A client's first ball against the server's."""

    clock_offset: float
    """The client's timestamps minus the server's, in seconds."""
    shift: float
    """Add this to the client's `View.time` to get the server's."""
    distance: Floats
    """For each of the client's samples, how far the server's ball is. NaN outside the server's log."""


@dataclass(frozen=True, eq=False)
class Analysis:
    logs: tuple[LogAnalysis, ...]
    """One log, or the server's and then the client's."""
    findings: tuple[LogFinding, ...]
    """Of all the logs, by log and line. An incident that both logs show is listed once."""
    comparison: Comparison | None = None
    """None for one log, and for two that never agree."""
    accepted: tuple[LogFinding, ...] = ()
    """What the user has looked at and accepted. None of it is among `findings`."""
    strict: bool = False

    @property
    def clock_offset(self) -> float | None:
        return self.comparison.clock_offset if self.comparison else None

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(warning for log in self.logs for warning in (*log.recording.warnings, *log.warnings))

    @property
    def unchecked(self) -> tuple[Unchecked, ...]:
        return tuple(dict.fromkeys(each for log in self.logs for each in log.unchecked))

    @property
    def checked(self) -> tuple[str, ...]:
        kinds = dict.fromkeys(kind for log in self.logs for kind in log.checked)
        return tuple(kind for kind in kinds if all(each.kind != kind for each in self.unchecked))

    @property
    def passed(self) -> bool:
        return not (self.findings or (self.strict and (self.warnings or self.unchecked)))

    def summary(self) -> LogReport:
        log = self.logs[0]
        recording, fields = log.recording, log.recording.fields
        return LogReport(
            samples=len(recording.lines),
            balls=len(recording.starts),
            form=recording.form,
            fields={"x": fields.x, "y": fields.y, "t": fields.t}
            | ({"third": fields.third} if fields.third else {}),
            time_unit=fields.time_unit,
            wall_axis=log.wall_axis,
            limits=log.limits,
            paddles=log.paddles,
            wall_rule=log.wall_rule[0],
            wall_rule_note=log.wall_rule[1],
            motion=log.game.flights.motion if log.fits else None,
            acceleration=log.acceleration,
            arena=log.declared(),
            findings=self.findings,
            accepted=self.accepted,
            checked=self.checked,
            unchecked=self.unchecked,
            warnings=self.warnings,
            passed=self.passed,
            clock_offset=self.clock_offset if len(self.logs) > 1 else UNSET,
        )

    def report(self) -> dict[str, Any]:
        """The summary as JSON holds it."""
        report: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(self.summary(), enc_hook=float))
        return report
