"""A log's pictures, as SVG: sharp on any screen and on paper, and in the reader's own theme."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from rayscope.pong.diagnosis.results import Analysis, LogFinding
from rayscope.pong.diagnosis.view import View, view_of
from rayscope.pong.recording import Floats
from rayscope.values import figure
from rayscope_ui.capture.report.markup import Content, Markup, tag
from rayscope_ui.capture.report.page import figure_of

_MOST_POINTS = 6000
"""Of the whole log's trail."""
_LEG_SAMPLES, _LEAD_SAMPLES, _CLOSE_SAMPLES = 500, 40, 8
_STRAY_SHARE = 0.3
"""A ball that strays is framed up to this share of the field beyond it."""
_FAR_PIXELS = 1e5


@dataclass(frozen=True, eq=False)
class _Frame:
    """Shows a box of the game at one scale. Points are (2, n): across the page, then down it."""

    low: Floats
    high: Floats
    size: tuple[int, int]
    margin: tuple[int, int]
    y_up: bool

    def pixels(self, points: ArrayLike) -> Floats:
        size = np.array(self.size, float)
        scale = ((size - 2 * np.array(self.margin)) / np.maximum(self.high - self.low, 1e-12)).min()
        offsets = np.asarray(points, float).T - (self.low + self.high) / 2
        pixels: Floats = offsets * scale * (1, -1 if self.y_up else 1) + size / 2
        return pixels.clip(-_FAR_PIXELS, _FAR_PIXELS).round(1)

    def path(self, style: str, points: ArrayLike, breaks: Sequence[int] = ()) -> Markup:
        starts = {0, *breaks}
        steps = (f"{' M'[at in starts]}{x:g} {y:g}" for at, (x, y) in enumerate(self.pixels(points).tolist()))
        return tag(f"path.{style}", d="".join(steps))

    def dots(self, style: str, points: Floats) -> Markup:
        return tag(f"path.{style}", d="".join(f"M{x:g} {y:g}h0" for x, y in self.pixels(points).tolist()))

    def box(self, style: str, corners: ArrayLike) -> Markup:
        (left, top), (right, bottom) = np.sort(self.pixels(corners), axis=0).tolist()
        return tag(f"rect.{style}", x=left, y=top, width=right - left, height=bottom - top)

    def svg(self, label: str, *content: Content) -> Markup:
        return tag("svg", content, viewBox="0 0 {} {}".format(*self.size), role="img", aria_label=label)


def _pin(x: float, y: float, number: int) -> Markup:
    label = tag("text.pin", str(number), x=x, y=y + 4, text_anchor="middle")
    return tag("a", tag("circle.pin", cx=x, cy=y, r=11), label, href=f"#finding-{number}")


class LogPictures:
    def __init__(self, analysis: Analysis, *, y_up: bool) -> None:
        self._analysis, self._y_up, self._log = analysis, y_up, analysis.logs[0]
        self._view = cache(lambda log, ball: view_of(analysis.logs[log], ball))
        self._shifts = 0.0, analysis.comparison.shift if analysis.comparison else 0.0
        view = self._view(0, 0)
        reached = np.array([[each.min(), each.max()] for each in (view.along, view.across)])
        ends = [seen if end is None else end for end, seen in zip(self._log.paddles, reached[0], strict=True)]
        self._field = self._placed(view, ends, view.tile)

    @staticmethod
    def _placed(view: View, along: ArrayLike, across: ArrayLike) -> Floats:
        return np.array([along, across] if view.axes[0] < view.axes[1] else [across, along], float)

    def _points(self, log: int, ball: int) -> Floats:
        view: View = self._view(log, ball)
        return self._placed(view, view.along, view.across)

    def _spot(self, finding: LogFinding) -> Floats:
        return self._points(finding.log, finding.ball)[:, finding.sample]

    def _frame(self, size: tuple[int, int], points: Floats) -> _Frame:
        """Round the field, and as many of these points as lie near it."""
        (low, high), spare = self._field.T, _STRAY_SHARE * np.ptp(self._field, axis=1)
        corners = points.min(axis=1).clip(low - spare, low), points.max(axis=1).clip(high, high + spare)
        return _Frame(*corners, size, (62, 26), self._y_up)

    def _arena(self, frame: _Frame, *, labelled: bool = True) -> Content:
        log, view = self._log, self._view(0, 0)
        if not log.fits:
            return None
        parts = [frame.box("field", self._field)]
        parts += [frame.box("obstacle", np.reshape(box, (2, 2)).T) for box in log.game.arena.obstacles]
        for style, axis, ends in (("wall", view.axes[1], view.limits), ("axis", view.axes[0], log.paddles)):
            level = axis == max(view.axes)
            for end in (end for end in ends if end is not None):
                line = self._field.copy()
                line[int(level)] = end
                parts.append(frame.path(style, line))
                corners = frame.pixels(line)
                x, y = corners[:, 0].min(), corners[:, 1].max()
                text = f"{log.game.letter(axis)} = {figure(end, 4)}"
                place = {"x": x - 6, "y": y + 4} if level else {"x": x, "y": y + 18}
                parts += [
                    tag(f"text.{style}", text, text_anchor="end" if level else "middle", **place)
                ] * labelled
        return parts

    def overview(self, findings: Mapping[int, LogFinding]) -> Markup:
        """Where the ball has been, with each finding's number."""
        frame, balls = self._frame((560, 400), self._points(0, 0)), len(self._log.recording.starts)
        trails, whole = [], True
        for ball in range(min(balls, 20)):
            points = self._points(0, ball)
            shown = points[:, : _MOST_POINTS // min(balls, 20)]
            whole &= shown.shape == points.shape
            trails.append(frame.path("trail", shown, self._jumps(shown)))
        spots = [
            frame.pixels(self._spot(each)).clip(12, np.array(frame.size) - 12) for each in findings.values()
        ]
        pins = [_pin(x, y, number) for number, (x, y) in zip(findings, spots, strict=True)]
        caption = "The ball's path" + " at the start of the log" * (not whole or balls > 20)
        caption += ", and where each finding lies" * bool(pins)
        return figure_of(frame.svg(caption, self._arena(frame), trails, pins), f"{caption}.")

    def _jumps(self, points: Floats) -> list[int]:
        """The samples to which the ball is put, as by a serve. No line leads to them."""
        far = max(4 * self._log.game.track.step, 0.15 * float(np.ptp(self._field, axis=1).max()))
        return [int(at) + 1 for at in np.flatnonzero(np.hypot(*np.diff(points)) > far)]

    def timeline(self, findings: Mapping[int, LogFinding]) -> Markup:
        duration = max(float(self._log.game.track.time.max()), 1e-9)
        ticks = [
            tag("text", f"{figure(duration * share, 3)} s", x=30 + 920 * share, y=48, text_anchor="middle")
            for share in (0, 0.25, 0.5, 0.75, 1)
        ]
        shares = (
            min(max((each.time + self._shifts[each.log]) / duration, 0), 1) for each in findings.values()
        )
        pins = [_pin(30 + 920 * share, 18, number) for number, share in zip(findings, shares, strict=True)]
        parts = tag("path.wall", d="M30 18H950"), ticks, pins
        return tag(
            "figure", tag("svg", parts, viewBox="0 0 980 56", role="img", aria_label="Findings in time")
        )

    def finding(self, finding: LogFinding) -> Content:
        """Its flight in the field, and close up."""
        view: View = self._view(finding.log, finding.ball)
        points, at = self._points(finding.log, finding.ball), finding.sample
        start = view.legs[view.leg_at(max(at - _CLOSE_SAMPLES, 0)), 0]
        stop = view.legs[view.leg_at(at), 1]
        leg = slice(max(start, at - _LEG_SAMPLES), min(stop, at + _LEG_SAMPLES))
        near = points[:, max(at - _CLOSE_SAMPLES, 0) : min(at + _CLOSE_SAMPLES + 1, stop)]
        step = self._analysis.logs[finding.log].game.track.step
        reach = np.clip(np.abs(near - points[:, at, None]).max(), 2 * step, 2 * _CLOSE_SAMPLES * step)
        wide = self._frame((570, 330), points[:, leg])
        close = _Frame(points[:, at] - reach, points[:, at] + reach, (380, 330), (14, 14), self._y_up)
        paired = finding.kind == "desync"
        keys = {"logged": "server", "client": "client"} if paired else {"logged": "log", "ideal": "ideal"}
        legend = [tag(f"span.key.{style}", name) for style, name in (keys | {"mark": "at fault"}).items()]
        border = tag("rect.frame", x=0.5, y=0.5, width=379, height=329)
        flights = [self._flight(frame, finding, leg, dotted=frame is close) for frame in (wide, close)]
        each = "the flights are played out from the messages" if self._log.game.messages else "a dot is a row"
        return (
            figure_of(wide.svg(finding.message, self._arena(wide), flights[0]), legend),
            figure_of(
                close.svg("Close up", self._arena(close, labelled=False), flights[1], border),
                f"Close up: {each}.",
            ),
        )

    def _flight(self, frame: _Frame, finding: LogFinding, leg: slice, *, dotted: bool) -> Content:
        view: View = self._view(finding.log, finding.ball)
        points = self._points(finding.log, finding.ball)
        around = points[:, max(leg.start - _LEAD_SAMPLES, 0) : leg.stop + _LEAD_SAMPLES]
        parts = [frame.path("around", around, self._jumps(around))]
        parts += [frame.dots("around.dots", around)] * dotted
        tracks = {"logged": points[:, leg]}
        if finding.kind == "desync":
            times = view.time[[leg.start, leg.stop - 1]] + self._shifts[1]
            first, last = map(self._view(0, 0).sample_at_time, times)
            tracks = {
                "logged": self._points(0, 0)[:, first : last + 1][:, :_MOST_POINTS],
                "client": points[:, leg],
            }
        elif self._analysis.logs[finding.log].fits:
            parts += [self._ideal(frame, view, leg), *self._paddles(frame, finding)]
        for style, own in tracks.items():
            parts += [frame.path(style, own, self._jumps(own)), *[frame.dots(f"{style}.dots", own)] * dotted]
        bad = points[:, finding.sample : min(finding.last_sample + 1, leg.stop)]
        parts += [frame.dots("mark", bad[:, : 1 if finding.kind == "desync" else 3 * _CLOSE_SAMPLES])]
        x, y = frame.pixels(points[:, finding.sample]).tolist()
        return [*parts, tag("circle.mark", cx=x, cy=y, r=13)]

    def _ideal(self, frame: _Frame, view: View, leg: slice) -> Markup:
        """It ends at a paddle's line, and starts anew with each flight."""
        low, high = self._field[int(view.axes[0] > view.axes[1])]
        along = view.ideal_along[leg]
        # Where the ideal flight has run out, the view holds it at the edge.
        kept = np.flatnonzero((low <= along) & (along <= high) & (np.gradient([*along, along[-1]])[:-1] != 0))
        flights = np.searchsorted(view.legs[:, 0], kept + leg.start, side="right")
        breaks = np.flatnonzero((np.diff(kept) > 1) | (np.diff(flights) > 0)) + 1
        return frame.path(
            "ideal", self._placed(view, along, view.ideal_across[leg])[:, kept], breaks.tolist()
        )

    def _paddles(self, frame: _Frame, finding: LogFinding) -> list[Markup]:
        """As they stand at the finding, where their reach is known."""
        log, view = self._analysis.logs[finding.log], self._view(finding.log, finding.ball)
        return [
            frame.path("paddle", self._placed(view, [line, line], np.add(paddle.edges, at)))
            for paddle, line in zip(log.game.arena.paddles, log.paddles, strict=True)
            if paddle and paddle.edges and line is not None
            if np.isfinite(at := paddle.position[view.samples][finding.sample])
        ]
