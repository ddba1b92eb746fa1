"""One stretch of a log in both views, beside the ideal path."""

from dataclasses import dataclass

import numpy as np

from rayscope.pong.diagnosis.results import Analysis, LogFinding
from rayscope.pong.diagnosis.view import View, view_of
from rayscope.pong.recording import Floats
from rayscope.values import Vec2
from rayscope_ui.pong.canvas import Box, Canvas
from rayscope_ui.pong.drawing import Drawing
from rayscope_ui.pong.pitch import Pitch
from rayscope_ui.theme import colour, theme

LONGEST_STRETCH = 1500
"""Samples. A longer flight is drawn a piece at a time."""
_LEAD = 40
"""Samples that are drawn faintly before and after the stretch."""
_STRAY_SHARE = 0.3
"""A ball that strays is framed up to this share of the field beyond it."""


def kind_text(finding: LogFinding) -> str:
    return finding.kind.replace("_", " ").capitalize()


@dataclass(frozen=True, eq=False)
class Logs:
    """An analysis on the first log's clock and axes."""

    analysis: Analysis
    ball: int
    """Of the first log."""
    views: tuple[View, ...]
    """One for each log."""
    pitch: Pitch
    box: Box
    shifts: tuple[float, float]
    """What to add to each log's time."""

    @classmethod
    def of(cls, analysis: Analysis, ball: int = 0) -> "Logs":
        log = analysis.logs[0]
        view, rule = view_of(log, ball), log.wall_rule[0]
        reached = [(float(values.min()), float(values.max())) for values in (view.along, view.across)]
        low, high = (seen if end is None else end for end, seen in zip(log.paddles, reached[0], strict=True))
        if high - low < 1e-6 * (view.tile[1] - view.tile[0]):
            low, high = low - (view.tile[1] - view.tile[0]) / 2, low + (view.tile[1] - view.tile[0]) / 2
        along, across = map(log.game.letter, view.axes)
        pitch = Pitch(
            ((low, high), view.tile),
            view.tile,
            view.limits,
            log.paddles,
            (along, across),
            view.axes[0] > view.axes[1],
            f"wall rule: {rule}" if rule else "",
        )
        box = _widened((low, high), reached[0]), _widened(view.tile, reached[1])
        shifts = 0.0, analysis.comparison.shift if analysis.comparison else 0.0
        return cls(analysis, ball, (view, *map(view_of, analysis.logs[1:])), pitch, box, shifts)

    def track(self, log: int) -> tuple[Floats, Floats]:
        """Along and across, on the first log's axes."""
        view = self.views[log]
        return (
            (view.along, view.across) if view.axes[0] == self.views[0].axes[0] else (view.across, view.along)
        )

    def shows(self, finding: LogFinding) -> bool:
        return finding.ball == (0 if finding.log else self.ball)

    def time_of(self, log: int, sample: int) -> float:
        return float(self.views[log].time[sample]) + self.shifts[log]

    def time_of_finding(self, finding: LogFinding) -> float:
        return finding.time + self.shifts[finding.log]

    def sample_at(self, log: int, time: float) -> int:
        # A step of the playhead may fall a rounding short of its sample.
        return self.views[log].sample_at_time(time - self.shifts[log] + 1e-6)


def _widened(field: Vec2, reached: Vec2) -> Vec2:
    (low, high), most = field, _STRAY_SHARE * (field[1] - field[0])
    return min(low, max(reached[0], low - most)), max(high, min(reached[1], high + most))


def stretch_at(log: View, sample: int) -> slice:
    start, stop = log.legs[log.leg_at(sample)].tolist()
    start += (sample - start) // LONGEST_STRETCH * LONGEST_STRETCH
    return slice(start, min(stop, start + LONGEST_STRETCH))


def _ideal_part(logs: Logs, stretch: slice) -> slice:
    """The ideal flight ends at the paddle's axis, even where the logged ball goes on."""
    along, (low, high) = logs.views[0].ideal_along[stretch], logs.pitch.outline[0]
    heading = np.sign(along[-1] - along[0])
    if not heading:
        return stretch
    arrived = along >= min(high, along[-1]) if heading > 0 else along <= max(low, along[-1])
    return slice(stretch.start, stretch.start + int(np.argmax(arrived)) + 1)


class LogDrawing(Drawing):
    def __init__(self, logs: Logs, stretch: slice, finding: LogFinding | None) -> None:
        self._logs, self._log, self.stretch, self.finding = logs, logs.views[0], stretch, finding
        view, look = self._log, theme()
        self.ideal = _ideal_part(logs, stretch)
        """The samples at which the ideal ball is still in flight."""
        heights = np.concatenate([view.unfolded[stretch], view.ideal_unfolded[self.ideal]])
        super().__init__(logs.pitch, (float(heights.min()), float(heights.max())), logs.box)
        self._paired = len(logs.analysis.logs) > 1
        legend = [(look.green, "ideal"), (look.red, "server" if self._paired else "log")]
        self.legends = legend, [*legend, *[(look.violet, "client")] * self._paired]

    def height_at(self, along: float) -> float:
        nearest = np.argmin(np.abs(self._log.along[self.stretch] - along))
        return float(self._log.unfolded[self.stretch][nearest])

    def unfolded(self, canvas: Canvas) -> None:
        log, stretch = self._log, self.stretch
        self._draw_ideal(canvas, log.ideal_unfolded[self.ideal])
        _draw_samples(canvas, log.along[stretch], log.unfolded[stretch], canvas.look.red)
        if self.finding and self.finding.log == 0 and stretch.start <= self.finding.sample < stretch.stop:
            self._draw_finding(canvas, self.finding, log.along, log.unfolded, stretch.stop)

    def mirrored(self, canvas: Canvas) -> None:
        logs, log, stretch, look = self._logs, self._log, self.stretch, canvas.look
        for near in (
            slice(max(stretch.start - _LEAD, 0), stretch.start),
            slice(stretch.stop, stretch.stop + _LEAD),
        ):
            canvas.dots(log.along[near], log.across[near], colour(look.muted, 0.35), 1.5)
        self._draw_ideal(canvas, log.ideal_across[self.ideal])
        if self._paired:
            first, last = (logs.sample_at(1, logs.time_of(0, at)) for at in (stretch.start, stretch.stop - 1))
            shown = slice(first + 1, last + 1, (last - first) // LONGEST_STRETCH + 1)
            along, across = logs.track(1)
            _draw_samples(canvas, along[shown], across[shown], look.violet)
        _draw_samples(canvas, log.along[stretch], log.across[stretch], look.red)
        if found := self.finding:
            begins, ends = (logs.time_of(found.log, at) for at in (found.sample, found.last_sample))
            after = min(stretch.stop, len(log.time) - 1)
            if begins <= logs.time_of(0, after) and ends >= logs.time_of(0, stretch.start):
                self._draw_finding(canvas, found, *logs.track(found.log), found.sample + LONGEST_STRETCH)

    def _draw_ideal(self, canvas: Canvas, across: Floats) -> None:
        along = self._log.ideal_along[self.ideal]
        # Only its corners, so that it can be drawn wide.
        bends = np.abs(np.diff(along, 2)) + np.abs(np.diff(across, 2)) > 1e-6 * self.pitch.span
        kept = np.concatenate([[True], bends, [True]])[: len(along)]
        canvas.path(along[kept], across[kept], colour(canvas.look.green, 0.5), 6)

    def _draw_finding(
        self, canvas: Canvas, found: LogFinding, along: Floats, across: Floats, stop: int
    ) -> None:
        amber, bad = canvas.look.amber, slice(found.sample, min(found.last_sample + 1, stop))
        canvas.dots(along[bad], across[bad], amber, 3)
        point = float(along[found.sample]), float(across[found.sample])
        canvas.disc(canvas.camera.pixel(point), 13, colour(amber, 0.18), amber, 2)
        text = f"{kind_text(found)}, line {found.line:,}"
        canvas.label(point, text, (0, -1), amber, gap=32, backed=True)


def _draw_samples(canvas: Canvas, along: Floats, across: Floats, ink: str) -> None:
    canvas.path(along, across, colour(ink, 0.55), 1)
    canvas.dots(along, across, ink, 1.9)
