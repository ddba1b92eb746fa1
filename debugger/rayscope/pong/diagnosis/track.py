"""Stage 1: the ball's samples as steps between points, on the steadiest clock, with their noise measured."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rayscope.pong.diagnosis.arrays import SAMPLED, TINY, count_within, groups, norm, typical
from rayscope.pong.recording import ROWS_PER_SECOND, Floats, Indices, Mask, Recording

FAR = 0.15
"""Of the field: a serve or a second match is farther off than this, and a push out of a paddle nearer."""
SAME_CLOCK_FAULT = 120
"""Steps within which signs of a second match or clock are one incident."""


@dataclass(frozen=True, eq=False)
class Turns:
    """Where the ball reverses on one axis."""

    at: Indices
    """The point at which it stops going one way."""
    leave: Indices
    """The point from which it goes the other: later than `at` if it stays level for a while."""


@dataclass(frozen=True, eq=False)
class Track:
    """Of m points and m - 1 steps. Step i leads from point i to point i + 1. A repeated row is no point."""

    recording: Recording
    sample: Indices
    """(m,) the sample at which the ball reached each point."""
    held: Indices
    """(m,) for how many samples it stayed."""
    points: Floats
    """(axes, m)"""
    steps: Floats
    length: Floats
    seconds: Floats
    """(m - 1,) by the timestamps."""
    ticks: Floats
    """(m - 1,) by the steadiest clock."""
    cut: Mask
    """(m - 1,) the steps that are no motion: to another ball or match, over lost rows, or back in time."""
    woven: list[tuple[int, int]]
    """First and last step of each stretch in which the rows of two matches alternate."""
    by_time: bool
    """The steadiest clock is the timestamps, as in a game with a variable time step."""
    tick: float
    """Seconds of a usual step."""
    step: float
    """Length of a usual step."""
    hold: int
    """Rows of a usual point: over 1 when the game logs more often than it moves the ball."""
    extent: float
    """About the length of the field."""
    quantum: float
    """What positions are rounded to, or 0."""
    noise: float
    """How far a position may be off, by rounding or by scatter."""
    jitter: float
    """The share by which a step's speed is off because the clock is."""

    @property
    def timed(self) -> bool:
        return self.recording.fields.t is not None

    @cached_property
    def clock(self) -> Floats:
        """(m,) ticks at each point."""
        return np.append(0, np.cumsum(self.ticks))

    @cached_property
    def lateness(self) -> float:
        """Ticks by which a timestamp is early or late as a matter of course, as when rows come in bursts."""
        return typical(np.abs(self.seconds / self.tick - self.ticks)[:SAMPLED][~self.cut[:SAMPLED]], 0.95)

    @cached_property
    def stutter(self) -> float:
        """Ticks that a few rows may gain or lose, as where a client logs each frame what it last received."""
        return min(40 * float(np.mean(self.held[:SAMPLED] == self.hold + 1)), 2) * (not self.by_time)

    @cached_property
    def turns(self) -> tuple[Turns, ...]:
        # Rounding never turns a ball back, but scatter does.
        least = self.noise * (self.noise > self.quantum) + self.step / 200
        cuts, found = np.flatnonzero(self.cut), []
        for steps in self.steps:
            moving = np.flatnonzero((np.abs(steps) > least) & ~self.cut)
            changes = np.flatnonzero(np.diff(steps[moving] > 0))
            changes = changes[count_within(cuts, moving[changes], moving[changes + 1]) == 0]
            found.append(Turns(moving[changes] + 1, moving[changes + 1]))
        return tuple(found)

    @cached_property
    def time(self) -> Floats:
        """(n,) seconds from the log's start. It never goes back for a ball, even where the timestamps do."""
        time: Floats = self.recording.time - self.recording.time[list(self.recording.starts)].min()
        time += self.recording.elapsed
        for own in (time[ball] for ball in self.recording.balls) if (np.diff(time) < 0).any() else ():
            intervals = np.diff(own, prepend=own[0])
            # A clock that was set back runs on, a second match takes no time, and a swapped row waits.
            if self.woven:
                intervals[np.abs(intervals) > 10 * self.tick] = self.tick / 2
            intervals[intervals < -10 * self.tick] = self.tick
            own[:] = own[0] + np.maximum.accumulate(np.cumsum(intervals))
        return time

    def line(self, point: int) -> int:
        return int(self.recording.lines[self.sample[point]])


def measure(recording: Recording) -> Track:
    position, time = recording.position, recording.time
    resumes = np.array([*recording.starts, *(sample + 1 for sample, _, _ in recording.lost)])
    resumes = resumes[resumes < len(time)]
    moved = np.append(True, (position[:, 1:] != position[:, :-1]).any(axis=0) | (time[1:] < time[:-1]))
    moved[resumes] = True
    sample = np.flatnonzero(moved)
    held = np.diff(sample, append=len(time))
    points, reached = (position, time) if moved.all() else (position.take(sample, axis=1), time[sample])
    steps, seconds = np.diff(points), np.diff(reached)
    length = norm(steps)
    hold = max(int(typical(held[:-1].astype(float))), 1)
    extent = max(typical(axis, 0.98) - typical(axis, 0.02) for axis in points)

    # The step that ends a wait takes no longer than any other.
    rows = held[:-1].astype(float)
    waited = np.flatnonzero(rows > 3 * hold)
    rows[waited] = hold
    seconds[waited] = (reached[waited + 1] - time[sample[waited + 1] - 1]) * hold
    cut = np.zeros(len(length), bool)
    cut[np.searchsorted(sample, resumes[resumes > 0]) - 1] = True
    seconds[np.searchsorted(sample, recording.starts[1:]) - 1] = 0
    woven = _woven(steps, length, seconds < 0, extent)
    cut |= seconds < 0
    for first, last in woven:
        cut[first : last + 1] = True

    tick = _usual_tick(seconds)
    clocks = [np.ones(len(length)), rows / max(float(rows[:SAMPLED].sum()), 1) * len(rows[:SAMPLED])]
    step = typical(length[~cut]) or 1.0
    if recording.fields.t is not None:
        clocks.append(np.maximum(seconds / tick, 1e-3))
        # While a game is paused, its time runs and its ball does not.
        paused = np.flatnonzero(clocks[-1] > 10)
        clocks[-1][paused] = np.clip(length[paused] / step, 1, clocks[-1][paused])
    # A later clock must be clearly steadier to be taken.
    best = int(np.argmin([(_unevenness(length, ticks) + 1e-4) * 1.2**at for at, ticks in enumerate(clocks)]))
    quantum = _quantum(points)
    noise, jitter = _noise(steps[:, :SAMPLED], clocks[best][:SAMPLED], quantum)
    scales = best == 2, tick, step, hold, extent or step, quantum, noise, jitter
    return Track(recording, sample, held, points, steps, length, seconds, clocks[best], cut, woven, *scales)


def _usual_tick(seconds: Floats) -> float:
    """Means over blocks even out rows that arrive in bursts, and their median ignores breaks."""
    size = min(len(seconds) // 5 + 1, 30)
    means = seconds[: len(seconds) // size * size].reshape(-1, size).mean(axis=1)
    return typical(means[means > 1e-9]) or 1 / ROWS_PER_SECOND


def _unevenness(length: Floats, ticks: Floats) -> float:
    """How much the speed over two steps varies. The cap keeps bounces and serves from counting for much."""
    length, ticks = length[:SAMPLED], ticks[:SAMPLED]
    speed = (length[1:] + length[:-1]) / (ticks[1:] + ticks[:-1])
    changes = np.abs(speed[2:] - speed[:-2]) / (speed[2:] + speed[:-2] + TINY)
    return float(np.minimum(changes, 0.15).sum()) / max(len(changes), 1)


def _quantum(points: Floats) -> float:
    values = points[:, :: points.shape[1] // 1000 + 1]
    for quantum in (1, 0.5, 0.1, 0.01, 1e-3, 1e-4, 1e-5):
        if np.abs(values / quantum - np.round(values / quantum)).max() < 1e-4:
            return quantum
    return 0.0


def _noise(steps: Floats, ticks: Floats, quantum: float) -> tuple[float, float]:
    """Of positions and of the clock. A clock's error lies along the path, and a position's also across it.

    Three steps in a row are compared, which cancels any steady acceleration.
    """
    velocity = steps / ticks
    early, middle, late = velocity[:, :-2], velocity[:, 1:-1], velocity[:, 2:]
    course = early + middle + late
    speed = norm(course) / 3 + TINY
    wobble = (early - 2 * middle + late) * np.minimum(ticks[1:-1], 1)
    along = np.abs((wobble * course).sum(axis=0)) / (3 * speed)
    across = np.sqrt(np.maximum(norm(wobble) ** 2 - along**2, 0))
    # The steps in which the ball turns are bounces, and not noise.
    flying = ((early * middle >= 0) & (middle * late >= 0)).all(axis=0)
    scatter = typical(across[flying], 0.7)
    noise = scatter if scatter > 2.9 * quantum else quantum
    return noise, typical(np.maximum(along - 3 * noise, 0)[flying] / speed[flying], 0.8) / 2


def _woven(steps: Floats, length: Floats, backwards: Mask, extent: float) -> list[tuple[int, int]]:
    """Two matches show as far jumps there and back, or as far jumps with which the time goes back."""
    far = length > FAR * extent
    if np.count_nonzero(far[1:] & (far[:-1] | backwards[1:])) < 6:
        return []
    zigzag = np.maximum(length[1:], length[:-1]) > 3 * norm(steps[:, 1:] + steps[:, :-1])
    signs = np.flatnonzero(np.append(False, zigzag & (length[1:] < 3 * length[:-1])) | backwards)
    return [
        (max(int(own[0]) - 1, 0), min(int(own[-1] + typical(np.diff(own) * 1.0)), len(length) - 1))
        for own in groups(signs, SAME_CLOCK_FAULT)
        if np.count_nonzero(far[own]) >= 6 and (backwards[own].sum() > 2 or 2 * len(own) > own[-1] - own[0])
    ]
