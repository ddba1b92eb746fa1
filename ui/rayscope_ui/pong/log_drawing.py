"""One stretch of a log in both views, beside the ideal path."""

import numpy as np

from rayscope.pong.diagnosis.results import LogFinding
from rayscope.pong.diagnosis.view import View, folds
from rayscope.pong.recording import Floats
from rayscope_ui.pong.canvas import Box, Canvas
from rayscope_ui.pong.drawing import Drawing
from rayscope_ui.pong.log_moment import bats_at
from rayscope_ui.pong.logs import Logs, kind_text
from rayscope_ui.theme import colour, theme

LONGEST_STRETCH = 1500
"""Samples. A longer flight is drawn a piece at a time."""
_LEAD = 40
"""Samples that are drawn faintly before and after the stretch."""
_AROUND = 14
"""Samples either side of a fault that a close-up holds."""
_CLOSEST = 0.22
"""Of the way between the walls: a close-up shows at least this much."""
_LEAST_SERVE = 0.2
"""Of the way between the walls: a leg that begins with a longer jump is a serve."""
_WHOLE_FLIGHT = ("endless", "misprediction", "time_reversal")
"""The kinds that no close-up shows."""
_CURVE_POINTS = 24


def stretch_at(log: View, sample: int) -> slice:
    start, stop = log.legs[log.leg_at(sample)].tolist()
    start += (sample - start) // LONGEST_STRETCH * LONGEST_STRETCH
    return slice(start, min(stop, start + LONGEST_STRETCH))


def _unbroken(view: View, around: slice, sample: int) -> slice:
    """The part of `around` that no serve or gap parts from `sample`."""
    first, stop, _ = around.indices(len(view.time))
    steps = np.hypot(np.diff(view.along[first:stop]), np.diff(view.across[first:stop]))
    jumps = first + 1 + np.flatnonzero(steps > _LEAST_SERVE * (view.tile[1] - view.tile[0]))
    serves = jumps[np.isin(jumps, view.legs[:, 0])]
    return slice(
        int(serves[serves <= sample].max(initial=first)), int(serves[serves > sample].min(initial=stop))
    )


def close_up(logs: Logs, found: LogFinding) -> Box | None:
    """The part of the field that shows a fault, with what led to it. None if that is most of the field."""
    if found.kind in _WHOLE_FLIGHT:
        return None
    points, at, least = np.array(logs.track(found.log)), found.sample, _CLOSEST * logs.pitch.span
    # A rattle is smaller than any other fault.
    least *= 0.4 if found.kind == "stuck" else 1
    last = min(found.last_sample, at + _AROUND) + _AROUND
    rows = _unbroken(logs.views[found.log], slice(max(at - _AROUND, 0), last + 1), at)
    near = points[:, rows]
    # Of a fast ball, only the rows that are next to the fault.
    beside = np.abs(np.arange(rows.start, rows.stop) - at) <= 2
    near = near[:, beside | (np.hypot(*(near - points[:, at, None])) < least)]
    for bat in bats_at(logs, logs.sample_at(0, logs.time_of_finding(found))):
        if np.abs((line := logs.pitch.outline[0][bat.end]) - near[0]).min() < least / 4:
            edges = [bat.centre - bat.height / 2, bat.centre + bat.height / 2]
            near = np.hstack([near, [[line, line], edges]])
    if found.log == 0:
        view = logs.views[0]
        # Where the ball should be, unless it left that path at an earlier fault.
        if view.distance[max(at - 3, 0)] < least / 4 and _ideal_part(logs, stretch_at(view, at)).stop > at:
            near = np.hstack([near, [[view.ideal_along[at]], [view.ideal_across[at]]]])
    # The nearest point of the field, so that a ball that has left it is not shown in a void.
    near = np.hstack([near, np.clip(points[:, at], *np.array(logs.pitch.outline).T)[:, None]])
    if found.kind == "misplaced_wall":
        wall = min(logs.pitch.tile, key=lambda wall: abs(wall - points[1, at]))
        near = np.hstack([near, [[points[0, at]], [wall]]])
    middle, size = (near.min(axis=1) + near.max(axis=1)) / 2, np.maximum(np.ptp(near, axis=1), least)
    low, high = np.array(logs.box).T
    if (size > 0.7 * (high - low)).any() and ((low <= points[:, at]) & (points[:, at] <= high)).all():
        return None
    (a0, c0), (a1, c1) = (middle - 0.6 * size).tolist(), (middle + 0.6 * size).tolist()
    return (a0, a1), (c0, c1)


def _ideal_part(logs: Logs, stretch: slice) -> slice:
    """The ideal flight ends at the paddle's axis, even where the logged ball goes on."""
    log = logs.analysis.logs[0]
    if not log.fits or log.game.flights.motion == "curving":
        return slice(stretch.start, stretch.start)
    along, (low, high) = logs.views[0].ideal_along[stretch], logs.pitch.outline[0]
    heading = np.sign(along[-1] - along[0])
    if not heading:
        return stretch
    arrived = along >= min(high, along[-1]) if heading > 0 else along <= max(low, along[-1])
    return slice(stretch.start, stretch.start + int(np.argmax(arrived)) + 1)


class LogDrawing(Drawing):
    def __init__(self, logs: Logs, stretch: slice, finding: LogFinding | None) -> None:
        self._logs, self._log, self.stretch, self.finding = logs, logs.views[0], stretch, finding
        view, look, log = self._log, theme(), logs.analysis.logs[0]
        self.ideal = _ideal_part(logs, stretch)
        """The samples at which the ideal ball is still in flight."""
        heights = np.concatenate([view.unfolded[stretch], view.ideal_unfolded[self.ideal]])
        super().__init__(logs.pitch, (float(heights.min()), float(heights.max())), logs.box)
        self.unfolds = folds(log) and logs.pitch.walls != (None, None)
        track, start = log.game.track, view.samples.start
        self._joined = not any(
            track.sample[first] < start + stretch.stop and track.sample[last] > start + stretch.start
            for first, last in track.woven
        )
        """Where the rows of two matches alternate, a line from each to the next would hide all."""
        self._paired = len(logs.views) > 1
        legend = [(look.green, "ideal")] * (self.ideal.stop > self.ideal.start)
        legend.append((look.red, "server" if self._paired else "log"))
        sized = any(paddle and paddle.edges for paddle in log.game.arena.paddles)
        paddles = "paddles" if log.game.options.paddle_size else "paddles, as far as they return the ball"
        self.legends = (
            legend,
            [*legend, *[(look.violet, "client")] * self._paired, *[(look.accent, paddles)] * sized],
        )

    @property
    def shows_finding(self) -> bool:
        logs, found = self._logs, self.finding
        if found is None:
            return False
        begins, ends = (logs.time_of(found.log, at) for at in (found.sample, found.last_sample))
        before = max(self.stretch.start - _AROUND, 0)
        after = min(self.stretch.stop + _AROUND, len(self._log.time) - 1)
        return begins <= logs.time_of(0, after) and ends >= logs.time_of(0, before)

    def height_at(self, along: float) -> float:
        nearest = np.argmin(np.abs(self._log.along[self.stretch] - along))
        return float(self._log.unfolded[self.stretch][nearest])

    def unfolded(self, canvas: Canvas) -> None:
        log, stretch = self._log, self.stretch
        _draw_ideal(canvas, log.ideal_along[self.ideal], log.ideal_unfolded[self.ideal])
        _draw_samples(canvas, log.along[stretch], log.unfolded[stretch], canvas.look.red, joined=self._joined)
        if self.finding and self.finding.log == 0 and stretch.start <= self.finding.sample < stretch.stop:
            _draw_finding(canvas, self.finding, log.along, log.unfolded, stretch.stop)

    def mirrored(self, canvas: Canvas) -> None:
        logs, log, stretch, look = self._logs, self._log, self.stretch, canvas.look
        lead = _unbroken(log, slice(max(stretch.start - _LEAD, 0), stretch.stop + _LEAD), stretch.start)
        for near in (slice(lead.start, stretch.start), slice(stretch.stop, lead.stop)):
            canvas.dots(log.along[near], log.across[near], colour(look.red, 0.28), 1.9)
        _draw_ideal(canvas, *folded_ideal(log, self.ideal))
        if self._paired:
            first, last = (logs.sample_at(1, logs.time_of(0, at)) for at in (stretch.start, stretch.stop - 1))
            shown = slice(first + 1, last + 1, (last - first) // LONGEST_STRETCH + 1)
            along, across = logs.track(1)
            _draw_samples(canvas, along[shown], across[shown], look.violet)
        _draw_samples(canvas, log.along[stretch], log.across[stretch], look.red, joined=self._joined)
        if self._joined:
            canvas.chevrons(log.along[stretch], log.across[stretch], look.red)
        if (found := self.finding) and self.shows_finding:
            _draw_finding(canvas, found, *logs.track(found.log), found.sample + LONGEST_STRETCH)


def folded_ideal(view: View, samples: slice) -> tuple[Floats, Floats]:
    """Along and across, with a point on the wall wherever it turns between two samples."""
    along, across, unfolded = (
        each[samples] for each in (view.ideal_along, view.ideal_across, view.ideal_unfolded)
    )
    (low, high), rise = view.tile, np.diff(unfolded)
    tiles = np.floor((unfolded - low) / (high - low))
    turns = np.flatnonzero((np.abs(np.diff(tiles)) == 1) & ~np.isclose(np.abs(np.diff(across)), np.abs(rise)))
    border = np.maximum(tiles[turns], tiles[turns + 1])
    share = (low + border * (high - low) - unfolded[turns]) / rise[turns]
    met = along[turns] + share * np.diff(along)[turns]
    return np.insert(along, turns + 1, met), np.insert(across, turns + 1, np.where(border % 2, high, low))


def _draw_ideal(canvas: Canvas, along: Floats, across: Floats) -> None:
    moved = np.flatnonzero(np.hypot(np.diff(along, prepend=np.inf), np.diff(across, prepend=np.inf)))
    if len(moved) > 1:
        # Only its corners, and a few points for a curve, so that it can be drawn wide.
        along, across = along[moved], across[moved]
        turns = np.abs(np.diff(np.arctan2(np.diff(across), np.diff(along))))
        kept = np.concatenate([[True], np.minimum(turns, 2 * np.pi - turns) > 0.1, [True]])
        (a0, a1), (c0, c1) = canvas.camera.visible
        in_sight = np.count_nonzero((a0 <= along) & (along <= a1) & (c0 <= across) & (across <= c1))
        kept[:: in_sight // _CURVE_POINTS + 1] = True
        canvas.path(along[kept], across[kept], colour(canvas.look.green, 0.5), 6)


def _draw_finding(canvas: Canvas, found: LogFinding, along: Floats, across: Floats, stop: int) -> None:
    amber, bad = canvas.look.amber, slice(found.sample, min(found.last_sample + 1, stop))
    canvas.dots(along[bad], across[bad], amber, 3)
    point = float(along[found.sample]), float(across[found.sample])
    canvas.disc(canvas.camera.pixel(point), 13, colour(amber, 0.18), amber, 2)
    canvas.label(point, f"{kind_text(found.kind)}, line {found.line:,}", (0, -1), amber, gap=32, backed=True)


def _draw_samples(canvas: Canvas, along: Floats, across: Floats, ink: str, *, joined: bool = True) -> None:
    if joined:
        canvas.path(along, across, colour(ink, 0.55), 1)
    canvas.dots(along, across, ink, 1.9)
