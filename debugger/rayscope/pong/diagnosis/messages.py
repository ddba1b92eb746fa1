"""Logs of trajectory messages, one for each flight: each must start where the last one's fold ends."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from rayscope.errors import located
from rayscope.pong.diagnosis.declared import declared_ends
from rayscope.pong.diagnosis.incidents import MOST_INCIDENTS, amount, finding, place
from rayscope.pong.diagnosis.results import Court, Kind, LogAnalysis, Overlay
from rayscope.pong.diagnosis.runs import count_within, groups, runs
from rayscope.pong.field import Field, fold
from rayscope.pong.recording import ROWS_PER_SECOND, Floats, Indices, LogOptions, Mask, Recording
from rayscope.pong.trajectory import TIMEOUT
from rayscope.progress import Progress
from rayscope.values import figure

OFF_PATH = 0.01
"""Of the field's length: how far from the last flight a message may start, its numbers being rounded."""
TIMER_SECONDS = 0.05
"""How early or late the server's timer may fire."""
AT_PADDLE = 0.1
"""Of the field's length."""
SAME_CLOCK_FAULT = 4
"""Messages within which times that go back are one incident."""
MOST_SAMPLES = 1_000_000
_GUESSED_FROM = 60
_MOST_BOUNCES = 8


@dataclass(frozen=True, eq=False)
class _Flights:
    """Of n messages. Arrays that compare a flight with the next message are (n - 1,)."""

    along: Floats
    across: Floats
    forward: Floats
    sideways: Floats
    seconds: Floats
    tolerance: float

    def first(self, count: int) -> "_Flights":
        head = slice(count)
        motion = self.along[head], self.across[head], self.forward[head], self.sideways[head]
        return _Flights(*motion, self.seconds[: count - 1], self.tolerance)

    @property
    def arrival(self) -> Floats:
        """Seconds to the next message: by distance where the timer can be that far off, else by the clock."""
        moving = np.abs(self.forward[:-1]) > 1e-9
        by_place = np.diff(self.along) / np.where(moving, self.forward[:-1], 1)
        return np.where(moving & (np.abs(by_place - self.seconds) <= TIMER_SECONDS), by_place, self.seconds)

    def ends(self, seconds: Floats) -> tuple[Floats, Floats]:
        """Unfolded."""
        return self.along[:-1] + self.forward[:-1] * seconds, self.across[:-1] + self.sideways[:-1] * seconds

    def misses(self, limits: tuple[float, float]) -> Floats:
        """How far each next message is from the flight before it."""
        ends = self.ends(self.arrival), self.ends(self.seconds)
        by_place, by_clock = (
            np.hypot(a - self.along[1:], fold(u, *limits) - self.across[1:]) for a, u in ends
        )
        return np.minimum(by_place, by_clock)


class _Fault(NamedTuple):
    first: int
    last: int
    """Messages."""
    kind: Kind
    evidence: str
    cause: str = ""


def diagnose_messages(
    recording: Recording, velocity: Floats, options: LogOptions, progress: Progress
) -> LogAnalysis:
    points = recording.x, recording.y
    swapped = len(recording.x) > 3 and _share_at_ends(recording.y) > _share_at_ends(recording.x) + 0.2
    along, across = points[swapped], points[not swapped]
    paddles = declared_ends(options, points, swapped) or (float(along.min()), float(along.max()))
    length = max(paddles[1] - paddles[0], float(np.ptp(across))) or Field().width
    speeds = velocity[:, int(swapped)], velocity[:, int(not swapped)]
    flights = _Flights(along, across, *speeds, np.diff(recording.time), OFF_PATH * length)

    warnings = []
    name = recording.fields.axes[not swapped]
    limits = declared_ends(options, points, not swapped)
    if limits is None or options.radius is None:
        declared, limits = limits, _likeliest_limits(flights, limits, options.radius)
        if limits != declared:
            taken = f"the walls were taken to be at {name} = {figure(limits[0])} and {figure(limits[1])}"
            warnings.append(located(f"{taken}; give the field and radius to be sure", recording.path))
    progress(0.3)
    off = (flights.misses(limits) > flights.tolerance) & ~_serves(flights, limits)
    # Around a time that goes back, a message may follow one of another match.
    off &= (
        count_within(np.flatnonzero(flights.seconds < 0), np.arange(len(off)) - 1, np.arange(len(off)) + 1)
        == 0
    )
    time, message, overlay = _played(flights, limits, paddles, off)
    progress(0.8)
    lines = recording.lines[message]
    faults = [*_discontinuities(flights, limits, off, recording.lines, swapped), *_faults_of_time(flights)]
    starts = overlay.flights[:, 0].tolist()
    findings = [
        finding(kind, (starts[first], starts[last]), lines, time, text, cause)
        for first, last, kind, text, cause in sorted(faults)
    ]
    drawn = overlay.ideal_along, fold(overlay.unfolded, *limits)
    note = "Trajectory messages are played out with the fold, which is the mirror rule."
    court = Court(name, swapped, limits, paddles, "mirror", note, limits)
    return LogAnalysis(
        recording,
        time,
        drawn[swapped],
        drawn[not swapped],
        lines,
        court,
        overlay,
        tuple(findings),
        tuple(warnings),
    )


def _share_at_ends(values: Floats) -> float:
    return float(np.mean(np.abs(values - (values.min() + values.max()) / 2) > 0.48 * np.ptp(values)))


def _likeliest_limits(
    flights: _Flights, declared: tuple[float, float] | None, radius: float | None
) -> tuple[float, float]:
    """The walls that join the most flights. The field's own are kept unless others do clearly better."""
    first = flights.first(_GUESSED_FROM)
    low, high = declared or (radius or 0.0, Field().height - (radius or 0.0))
    inset = max(float(flights.along.min()), 0.0) if radius is None else 0.0
    candidates = [(low, high), (low + inset, high - inset)]
    if declared is None:
        unfolded, shown = first.ends(first.arrival)[1], first.across[1:]
        # After k bounces the ball is shown at ±(unfolded - 2 j span), measured from a wall.
        for wall in dict.fromkeys((low, inset)):
            for apart in (unfolded - shown, unfolded + shown - 2 * wall):
                for tiles in range(2, _MOST_BOUNCES + 1, 2):
                    candidates += [(wall, wall + span) for span in np.abs(apart / tiles).round(2).tolist()]
        for tiles in range(1, _MOST_BOUNCES + 1):
            apart = unfolded + shown if tiles % 2 else unfolded - shown
            candidates += [(-half, half) for half in np.abs(apart / (2 * tiles)).round(2).tolist()]

    def merit(limits: tuple[float, float]) -> tuple[float, float]:
        # A start outside the walls counts against them, but may itself be the fault.
        outside = np.abs(first.across - np.clip(first.across, *limits)) > first.tolerance
        misses = np.minimum(first.misses(limits) / first.tolerance, 1)
        return 1.5 * (limits == (low, high)) - float(misses.sum() + outside.sum()), limits[1] - limits[0]

    return max(
        (limits for limits in dict.fromkeys(candidates) if limits[1] - limits[0] > 1e-6),
        key=merit,
        default=(0, 1),
    )


def _serves(flights: _Flights, limits: tuple[float, float]) -> Mask:
    """Which next messages put a new ball in play: after a point, or at the spot where the match began."""
    along, across, tolerance = flights.along, flights.across, flights.tolerance
    low, high = float(along.min()), float(along.max())
    reached = flights.ends(flights.seconds + TIMER_SECONDS)[0]
    arrived = (reached <= low + tolerance) | (reached >= high - tolerance)
    elsewhere = np.abs(along[1:] - np.clip(reached, low, high)) > AT_PADDLE * tolerance / OFF_PATH
    halfway_up = np.abs(across[1:] - sum(limits) / 2) <= tolerance / 10
    at_start = np.hypot(along[1:] - along[0], across[1:] - across[0]) <= tolerance / 10
    at_centre = halfway_up & (np.abs(along[1:] - (low + high) / 2) <= tolerance)
    serves: Mask = (arrived & (elsewhere | halfway_up)) | at_start | at_centre
    return serves


def _discontinuities(
    flights: _Flights, limits: tuple[float, float], off: Mask, lines: Indices, swapped: bool
) -> Iterator[_Fault]:
    along, unfolded = flights.ends(flights.arrival)
    order = -1 if swapped else 1
    for index, stop in _first_runs(off):
        expected = along[index], fold(float(unfolded[index]), *limits)
        got = flights.along[index + 1], flights.across[index + 1]
        text = (
            f"This message starts at {place(got[::order])}, but after {amount(flights.seconds[index])} s "
            f"the flight of line {lines[index]:,} is at {place(expected[::order])}, "
            f"{amount(math.dist(got, expected))} away."
        )
        if stop - index > 1:
            text += f" Each message up to line {lines[stop]:,} is off too."
        cause = _cause(flights, limits, index, float(unfolded[index]))
        yield _Fault(index + 1, stop, "discontinuity", text, cause)


def _faults_of_time(flights: _Flights) -> Iterator[_Fault]:
    backwards = np.flatnonzero(flights.seconds < 0)
    for start, stop in islice(zip(*groups(backwards, SAME_CLOCK_FAULT), strict=True), MOST_INCIDENTS):
        first, last = int(backwards[start]), int(backwards[stop - 1])
        text = f"This message's time is {amount(-flights.seconds[first])} s before the last one's."
        yield _Fault(first + 1, last + 1, "time_reversal", text)
    reached = flights.along[:-1] + flights.forward[:-1] * TIMEOUT
    in_flight = (reached >= flights.along.min()) & (reached <= flights.along.max())
    for index in np.flatnonzero(in_flight & (flights.seconds > TIMEOUT + 1))[:MOST_INCIDENTS].tolist():
        text = (
            f"This flight lasts {amount(flights.seconds[index])} s, past the timeout of {TIMEOUT:g} s: "
            f"it nears the paddle by {amount(abs(flights.forward[index]))} a second."
        )
        yield _Fault(index, index, "endless", text)


def _first_runs(mask: Mask) -> Iterator[tuple[int, int]]:
    starts, stops = runs(mask)
    return islice(zip(starts.tolist(), stops.tolist(), strict=True), MOST_INCIDENTS)


def _cause(flights: _Flights, limits: tuple[float, float], index: int, unfolded: float) -> str:
    """The mistake that gives just this start, if one does."""
    low, high = limits
    shown, tolerance = float(flights.across[index + 1]), flights.tolerance
    if flights.forward[index]:
        by_place = float((flights.along[index + 1] - flights.along[index]) / flights.forward[index])
        on_path = fold(float(flights.across[index] + flights.sideways[index] * by_place), low, high)
        if abs(on_path - shown) <= tolerance:
            late = float(flights.seconds[index]) - by_place
            return (
                f"The start is on the path, but {amount(abs(late))} s too {'late' if late > 0 else 'early'}: "
                "a clock offset, or a direction that is not normalised."
            )
    if low > 0 and abs(fold(unfolded, 0, high + low) - shown) <= tolerance:
        return f"The radius is ignored: folding between 0 and {figure(high + low)} gives this start."
    if unfolded < low and not low - tolerance <= shown <= high + tolerance:
        return f"% on a negative y: the unfolded y is {figure(unfolded, 4)}. Use a floored modulo."
    return ""


def _played(
    flights: _Flights, limits: tuple[float, float], paddles: tuple[float, float], off: Mask
) -> tuple[Floats, Indices, Overlay]:
    """Each sample's time and message, and the overlay. An ideal flight starts where the last one ended."""
    forward = flights.forward
    to_paddle = (np.where(forward > 0, paddles[1], paddles[0]) - flights.along) / np.where(
        forward == 0, 1, forward
    )
    to_paddle = np.where((forward == 0) | (to_paddle <= 0), np.inf, to_paddle)
    seconds = np.append(np.maximum(flights.seconds, 0), min(to_paddle[-1], TIMEOUT))
    flown = np.minimum(seconds, to_paddle)
    rate = min(ROWS_PER_SECOND, MOST_SAMPLES / max(float(flown.sum()), 1))
    sizes = np.ceil(flown * rate).astype(np.intp) + 1
    stops = np.cumsum(sizes)
    message = np.repeat(np.arange(len(sizes)), sizes)
    since = (np.arange(stops[-1]) - (stops - sizes)[message]) * (flown / np.maximum(sizes - 1, 1))[message]
    time = np.maximum.accumulate(np.append(0, np.cumsum(seconds[:-1]))[message] + since)

    unfolded = flights.across[message] + flights.sideways[message] * since
    expected = fold(flights.ends(flights.arrival)[1], *limits)
    ideal = unfolded + np.append(0, np.where(off, expected - flights.across[1:], 0))[message]
    along = flights.along[message] + forward[message] * since
    distance = np.abs(fold(ideal, *limits) - fold(unfolded, *limits))
    ranges = np.column_stack([stops - sizes, stops])
    return time, message, Overlay(ranges, unfolded, along, fold(ideal, *limits), ideal, distance)
