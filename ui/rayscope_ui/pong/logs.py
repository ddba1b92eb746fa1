"""An analysis made ready to draw: each ball in each plane, in the arena as it was understood."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from rayscope.pong.diagnosis.paddles import is_mallet
from rayscope.pong.diagnosis.results import Analysis, LogAnalysis, LogFinding
from rayscope.pong.diagnosis.view import View, view_of, views_of
from rayscope.pong.recording import Floats, Thing
from rayscope.values import Vec2
from rayscope_ui.pong.canvas import Box
from rayscope_ui.pong.pitch import Pitch

_STRAY_SHARE = 0.3
"""A ball that strays is framed up to this share of the field beyond it."""
_TELLING_SAMPLES = 10
"""After a fault, in which it shows in one plane more than in another."""


def kind_text(kind: str) -> str:
    return kind.replace("_", " ").capitalize()


@dataclass(frozen=True, eq=False)
class Plane:
    balls: tuple[View, ...]
    client: View | None
    pitch: Pitch
    box: Box


@dataclass(frozen=True, eq=False)
class Logs:
    """On the first log's clock and axes."""

    analysis: Analysis
    planes: Mapping[str, Plane]
    """By the letter of the axis from wall to wall. Only a 3D game has two."""
    shifts: tuple[float, float]
    """What to add to each log's time."""
    mallets: tuple[Thing, ...]
    """The logged things that move toward the other end too."""
    plane: str
    ball: int = 0
    """The plane that is shown, and the first log's ball that is followed."""

    @classmethod
    def of(cls, analysis: Analysis) -> "Logs":
        """It takes time in step with the log's length, so call it in a job."""
        game = analysis.logs[0].game
        planes = {game.letter(walls.axis): _plane(analysis, walls.axis) for walls in game.arena.walls}
        shifts = 0.0, analysis.comparison.shift if analysis.comparison else 0.0
        things = game.track.recording.things
        mallets = tuple(each for each in things if game.arena.along in each.position and is_mallet(each))
        return cls(analysis, planes, shifts, mallets, next(iter(planes)))

    def showing(self, ball: int, plane: str | None) -> "Logs":
        """What this log lacks is passed over."""
        ball = ball if ball < len(self.balls) else 0
        return replace(self, ball=ball, plane=plane if plane and plane in self.planes else self.plane)

    @property
    def balls(self) -> tuple[View, ...]:
        return self.planes[self.plane].balls

    @property
    def views(self) -> tuple[View, ...]:
        """One for each log."""
        client = self.planes[self.plane].client
        return (self.balls[self.ball], client) if client else (self.balls[self.ball],)

    @property
    def pitch(self) -> Pitch:
        return self.planes[self.plane].pitch

    @property
    def box(self) -> Box:
        return self.planes[self.plane].box

    @property
    def duration(self) -> float:
        ends = [float(ball.time[-1]) for ball in self.balls]
        return max(ends + [float(client.time[-1]) + self.shifts[1] for client in self.views[1:]])

    def track(self, log: int) -> tuple[Floats, Floats]:
        """Along and across, on the first log's axes."""
        view = self.views[log]
        return (
            (view.along, view.across) if view.axes[0] == self.views[0].axes[0] else (view.across, view.along)
        )

    def shows(self, finding: LogFinding) -> bool:
        return finding.ball == (0 if finding.log else self.ball)

    def plane_of(self, finding: LogFinding) -> str:
        """The one in which its ball strays most from the ideal."""

        def strayed(letter: str) -> float:
            view = self.planes[letter].balls[finding.ball]
            after = slice(finding.sample, finding.sample + _TELLING_SAMPLES)
            off = view.across[after] - view.ideal_across[after]
            return float(np.abs(off).max()) * (1.5 if letter == self.plane else 1)

        return self.plane if finding.log else max((self.plane, *self.planes), key=strayed)

    def time_of(self, log: int, sample: int) -> float:
        return float(self.views[log].time[sample]) + self.shifts[log]

    def time_of_finding(self, finding: LogFinding) -> float:
        return finding.time + self.shifts[finding.log]

    def sample_at(self, log: int, time: float) -> int:
        # A step of the playhead may fall a rounding short of its sample.
        return self.views[log].sample_at_time(time - self.shifts[log] + 1e-6)

    def in_play(self, time: float) -> list[int]:
        """The first log's balls that have rows before and after this time."""
        return [
            at for at, ball in enumerate(self.balls) if ball.time[0] - 1e-6 <= time <= ball.time[-1] + 1e-6
        ]


def _plane(analysis: Analysis, axis: int) -> Plane:
    log = analysis.logs[0]
    balls = views_of(log, axis)
    view, position = balls[0], log.game.track.recording.position
    reached = [(float(position[at].min()), float(position[at].max())) for at in view.axes]
    low, high = (seen if end is None else end for end, seen in zip(log.paddles, reached[0], strict=True))
    if high - low < 1e-6 * (span := view.tile[1] - view.tile[0]):
        low, high = low - span / 2, low + span / 2
    radius = log.game.options.radius or 0.0
    outline = (low - radius, high + radius), (view.tile[0] - radius, view.tile[1] + radius)
    walls = next(walls for walls in log.game.arena.walls if walls.axis == axis)
    rule = log.wall_rule[0] if axis == log.game.arena.across else walls.rule
    notes = [f"wall rule: {rule or 'unknown'}", log.game.flights.motion]
    turns = [seen for seen, wrong in zip(walls.seen, walls.misplaced, strict=True) if len(wrong)]
    pitch = Pitch(
        outline,
        view.tile,
        view.limits,
        log.paddles,
        (log.game.letter(view.axes[0]), log.game.letter(axis)),
        view.axes[0] > axis if len(position) == 2 else False,
        ", ".join(note for note in notes if note != "straight"),
        _obstacles(log, view),
        tuple(turn for turn in turns if turn is not None),
    )
    if not log.fits:
        pitch = replace(pitch, walls=(None, None), axes=(None, None), wall_note="", obstacles=(), turns=())
    along, across = (_widened(*pair) for pair in zip(outline, reached, strict=True))
    client = None
    for other in analysis.logs[1:]:
        alike = [
            own.axis for own in other.game.arena.walls if other.game.letter(own.axis) == pitch.letters[1]
        ]
        client = view_of(other, across=next(iter(alike), None))
    return Plane(balls, client, pitch, (along, across))


def _obstacles(log: LogAnalysis, view: View) -> tuple[tuple[Box, str], ...]:
    """A box is given on the first two axes, and goes from wall to wall on a third."""
    found = []
    for box in log.game.arena.obstacles:
        along, across = ((box[axis], box[axis + 2]) if axis < 2 else view.tile for axis in view.axes)
        declared = box in log.game.options.obstacles
        found.append(((along, across), "obstacles" if declared else "obstacles, not declared"))
    return tuple(found)


def _widened(field: Vec2, reached: Vec2) -> Vec2:
    (low, high), most = field, _STRAY_SHARE * (field[1] - field[0])
    return min(low, max(reached[0], low - most)), max(high, min(reached[1], high + most))
