"""A log as steps between distinct points, with the scales that every tolerance is measured in."""

from dataclasses import dataclass

import numpy as np

from rayscope.pong.diagnosis.runs import groups, merged
from rayscope.pong.recording import ROWS_PER_SECOND, Floats, Indices, Mask, Recording

JUMP = 2.3
"""A step of over this many times its neighbours is a jump, unless the time between its rows explains it."""
UNEVEN_JUMP = 1.8
"""It must also be this many times the longer ones, as rows that hold one tick or two may hold three."""
TIME_SLACK = 1.3
JITTER_TICKS = 0.75
"""Time explains a step of up to `TIME_SLACK` times the ticks that passed, plus this many."""
SKIPPED_TICK = 1.5
"""A step of over this many times its neighbours holds more than one tick."""
OFTEN_SKIPPED = 0.06
"""Where more than this share of the steps do, rows are out of step with ticks, and are left uneven."""
GAP_TICKS = 3.5
"""After this long without a row, the ball may have done anything."""
BURST_TICKS = 0.2
"""Rows stamped within this share of a tick arrived together."""
SHORT_HOP = 0.15
"""Of the ball's range: a jump up to this long may be a push out of a paddle, but not a serve."""
WOVEN = 3.0
"""Two matches alternate where a row is this many times farther from the next than from the one after."""
WOVEN_ROWS = 6
WOVEN_GAP = 600
"""Two matches show in at least `WOVEN_ROWS` rows, and may pass for one over `WOVEN_GAP` rows."""
STEADIER = 0.8
"""Steps are measured per second only if that leaves less than this share of their unevenness."""
_NEIGHBOURS = np.arange(1, 6)
_SAMPLED = 20_000
_BLOCK = 30


@dataclass(frozen=True, eq=False)
class Motion:
    """Of m points and m - 1 steps. Step i leads from point i to point i + 1."""

    recording: Recording
    first: Indices
    """(m,) the sample at which the ball reached each point."""
    held: Indices
    """(m,) for how many samples it stayed."""
    points: tuple[Floats, Floats]
    steps: tuple[Floats, Floats]
    length: Floats
    seconds: Floats
    """(m - 1,) that each step took."""
    ticks: Floats
    """(m - 1,) that each step took, by rows or by time, whichever is steadier."""
    per_second: bool
    tick: float
    """Seconds of a usual step."""
    step: float
    """Length of a usual step."""
    usual_hold: int
    """Rows of a usual point: over 1 when the game logs more often than it moves the ball."""
    quantum: float
    """What positions are rounded to, or 0."""
    jumps: Indices
    """Steps that speed and time do not explain."""
    gaps: Indices
    """Steps over which rows are missing."""
    woven: list[tuple[int, int]]
    """First and last step of each stretch that holds two matches."""
    backwards: Indices
    """Steps over which the timestamps go back."""
    cut: Mask
    """(m - 1,) the steps that say nothing about how the ball moves."""

    @property
    def timed(self) -> bool:
        return self.recording.fields.t is not None

    def line(self, point: int) -> int:
        return int(self.recording.lines[self.first[point]])

    def position(self, point: int) -> tuple[float, float]:
        return float(self.points[0][point]), float(self.points[1][point])

    def stride(self, points: Indices) -> Floats:
        """The longest real step within two of each point, and at least the usual one."""
        near = np.clip(points + np.arange(-2, 2)[:, None], 0, len(self.length) - 1)
        longest: Floats = np.where(self.cut[near], 0, self.length[near]).max(axis=0, initial=self.step)
        return longest


def measure(recording: Recording) -> Motion | None:
    """None when the ball never moves."""
    x, y, time = recording.x, recording.y, recording.time
    first = np.flatnonzero(np.append(True, (x[1:] != x[:-1]) | (y[1:] != y[:-1])))
    if len(first) < 2:
        return None
    held = np.diff(first, append=len(x))
    points, reached = ((x, y), time) if len(first) == len(x) else ((x[first], y[first]), time[first])
    steps = np.diff(points[0]), np.diff(points[1])
    length = np.sqrt(steps[0] ** 2 + steps[1] ** 2)
    extent = max(float(np.ptp(axis)) for axis in points)
    usual_hold = int(np.median(held[:-1][:_SAMPLED]))

    seconds = np.diff(reached)
    backwards = np.flatnonzero(seconds < 0)
    waited = np.flatnonzero(held[:-1] > 3 * usual_hold)
    elapsed = seconds.copy()
    seconds[waited] = (reached[waited + 1] - time[first[waited + 1] - 1]) * usual_hold
    tick = _usual_tick(seconds)
    woven = _woven(points, length, backwards, extent)
    cut = np.zeros(len(length), bool)
    cut[backwards] = True
    for start, last in woven:
        cut[start : last + 1] = True
    step = typical(length[~cut] if woven and not cut.all() else length) or extent or 1.0

    timed = recording.fields.t is not None
    per_second = timed and _steadier_per_second(length, seconds)
    ticks = np.maximum(seconds / tick, 1e-3) if per_second else np.ones(len(length))
    quantum = _quantum(points)
    long, pace, habit = _long_steps(length, ticks)
    # A timestamp may be a few rows early or late. Without any, repeated rows still tell of time passing.
    nearby = seconds[np.clip(long[:, None] + np.append(-_NEIGHBOURS, _NEIGHBOURS), 0, len(length) - 1)]
    available = np.maximum(elapsed[long], np.minimum(nearby.max(axis=1), 2 * GAP_TICKS * tick))
    explained = np.maximum(JUMP, TIME_SLACK * available / tick + JITTER_TICKS)
    is_jump = length[long] > np.maximum(explained * pace, UNEVEN_JUMP * habit) + 1.5 * quantum
    jumps = long[is_jump & ~cut[long]]
    late = np.flatnonzero(seconds > GAP_TICKS * tick)
    if not per_second:
        # Where the ball took a usual step all the same, only the timestamp was late.
        late = late[sum(np.abs(axis[late] - axis[late - 1]) for axis in steps) > step / 2 + 2 * quantum]
        # So too where it opens a burst and is no longer than usual, though the ball may have turned.
        bunched = seconds[np.minimum(late + 1, len(seconds) - 1)] < BURST_TICKS * tick
        late = late[~bunched | (length[late] > SKIPPED_TICK * length[late - 1] + quantum)]
        skipped = ~is_jump & (length[long] > SKIPPED_TICK * pace + quantum)
        if np.count_nonzero(skipped) < OFTEN_SKIPPED * len(length):
            ticks[long[skipped]] = length[long[skipped]] / pace[skipped]
    gaps = merged(late, long[~is_jump & (length[long] > GAP_TICKS * pace)])
    gaps = gaps[~cut[gaps] & ~np.isin(gaps, jumps)]
    cut[gaps] = True
    cut[jumps[~_are_pushes(jumps, points, length, extent)]] = True
    return Motion(
        recording=recording,
        first=first,
        held=held,
        points=points,
        steps=steps,
        length=length,
        seconds=seconds,
        ticks=ticks,
        per_second=per_second,
        tick=tick,
        step=step,
        usual_hold=usual_hold,
        quantum=quantum,
        jumps=jumps,
        gaps=gaps,
        woven=woven,
        backwards=backwards,
        cut=cut,
    )


def typical(values: Floats) -> float:
    """The median, of a sample where there are very many."""
    return float(np.median(values[:: len(values) // _SAMPLED + 1]))


def _usual_tick(seconds: Floats) -> float:
    """Means over blocks even out rows that arrive in bursts, and their median ignores breaks."""
    blocks = len(seconds) // _BLOCK
    means = seconds[: blocks * _BLOCK].reshape(-1, _BLOCK).mean(axis=1) if blocks >= 5 else seconds
    forward = means[means > 1e-9]
    return typical(forward) if len(forward) else 1 / ROWS_PER_SECOND


def _steadier_per_second(length: Floats, seconds: Floats) -> bool:
    def unevenness(speeds: Floats) -> float:
        return float(np.minimum(np.abs(np.diff(speeds)) / (speeds[1:] + speeds[:-1] + 1e-300), 0.25).sum())

    length, seconds = length[:_SAMPLED], np.maximum(seconds[:_SAMPLED], 1e-9)
    return unevenness(length / seconds) < STEADIER * unevenness(length)


def _quantum(points: tuple[Floats, Floats]) -> float:
    values = np.concatenate([axis[:: len(axis) // 1000 + 1] for axis in points])
    for quantum in (1, 0.5, 0.1, 0.01, 1e-3, 1e-4, 1e-5):
        if np.abs(values / quantum - np.round(values / quantum)).max() < 1e-4:
            return quantum
    return 0.0


def _long_steps(length: Floats, ticks: Floats) -> tuple[Indices, Floats, Floats]:
    """The steps that may be well longer than their neighbours; the usual and second longest of those."""
    count = len(length)
    if count < 4:
        return np.empty(0, np.intp), np.empty(0), np.empty(0)
    rate = length / ticks
    three_away = np.minimum(np.roll(rate, 3), np.roll(rate, -3))
    long = np.flatnonzero(length > SKIPPED_TICK * three_away)
    earlier, later = long[:, None] - _NEIGHBOURS, long[:, None] + _NEIGHBOURS
    # At either end of the log, steps farther off on the other side stand in for those that are missing.
    farther = len(_NEIGHBOURS)
    sides = (
        np.where(earlier < 0, later + farther, earlier),
        np.where(later >= count, earlier - farther, later),
    )
    left, right = (np.sort(rate[side % count], axis=1) for side in sides)
    longer = np.maximum(left, right)
    return long, np.maximum(longer[:, len(_NEIGHBOURS) // 2], 1e-300), longer[:, -2]


def _are_pushes(jumps: Indices, points: tuple[Floats, Floats], length: Floats, extent: float) -> Mask:
    """Short jumps after which the ball goes back the way it came."""
    around = np.clip([jumps - 2, jumps, jumps + 1, jumps + 3], 0, len(length))
    back = np.zeros(len(jumps), bool)
    for axis in points:
        earlier, jump, later = np.sign(np.diff(axis[around], axis=0))
        back |= (earlier * later < 0) & (jump * later > 0)
    return back & (length[jumps] < SHORT_HOP * extent)


def _woven(
    points: tuple[Floats, Floats], length: Floats, backwards: Indices, extent: float
) -> list[tuple[int, int]]:
    far = np.flatnonzero(np.minimum(length[:-1], length[1:]) > SHORT_HOP * extent)
    to_next_but_one = np.hypot(*(axis[far + 2] - axis[far] for axis in points))
    alternating = far[length[far] > WOVEN * to_next_but_one]
    # A match's rows may also come several at a time: then time goes back with each jump between them.
    signs = merged(alternating, backwards[length[backwards] > SHORT_HOP * extent / 2])
    stretches = []
    for start, stop in zip(*groups(signs, WOVEN_GAP), strict=True):
        own = signs[start:stop]
        if np.count_nonzero(np.diff(own) <= _BLOCK) >= WOVEN_ROWS - 1:
            stretches.append(_widened(int(own[0]), int(own[-1]) + 1, points, length))
    return stretches


def _widened(first: int, last: int, points: tuple[Floats, Floats], length: Floats) -> tuple[int, int]:
    """A woven stretch, with its ends where the two balls are too close to tell apart by distance."""
    low, high = max(first - WOVEN_GAP, 0), min(last + WOVEN_GAP, len(length) - 1)
    over_two = np.hypot(*(axis[low + 2 : high + 2] - axis[low:high] for axis in points))
    zigzag = low + np.flatnonzero(np.maximum(length[low:high], length[low + 1 : high + 1]) > 1.2 * over_two)
    signs = merged(zigzag, np.arange(first, last + 1))
    starts, stops = groups(signs, 4)
    own = np.searchsorted(signs[starts], first, side="right") - 1
    return min(first, int(signs[starts[own]]) + 1), min(int(signs[stops[own] - 1]) + 1, len(length) - 1)
