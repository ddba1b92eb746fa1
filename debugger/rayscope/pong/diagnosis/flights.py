"""Stage 2: the stretches in which the ball flies freely, and how its velocity is measured on them.

A tick is the unit of time here, so a velocity is a step.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from rayscope.pong.diagnosis.arrays import TINY, norm, spread, typical
from rayscope.pong.diagnosis.track import Track
from rayscope.pong.recording import Floats, Indices, Mask

LEAST_TURN = 0.04
"""Radians. A lesser change of direction is no break."""
LEAST_GAIN = 0.08
"""Nor is a change of speed by less than this share."""
LONGEST_CHORD = 20
"""Steps over which a velocity is measured, to even out noise."""

Motion = Literal["straight", "gravity", "speeding up", "slowing down", "curving"]


@dataclass(frozen=True, eq=False)
class Velocity:
    value: Floats
    """(axes, k)"""
    error: Floats
    """(k,) in any direction."""
    slip: Floats
    """(k,) the share by which the clock's error adds to that, along the path."""


class Change(NamedTuple):
    """From one velocity to another."""

    turn: Floats
    """Radians."""
    gain: Floats
    """The logarithm of the ratio of the speeds."""
    turn_error: Floats
    gain_error: Floats

    def turned(self, least: float = LEAST_TURN) -> Mask:
        return self.turn > least + self.turn_error

    def gained(self, least: float = LEAST_GAIN) -> Mask:
        return np.abs(self.gain) > least + self.gain_error


def change(old: Velocity, new: Velocity) -> Change:
    before, after = norm(old.value) + TINY, norm(new.value) + TINY
    turn = 2 * np.arcsin(np.minimum(norm(new.value / after - old.value / before) / 2, 1))
    error = old.error / before + new.error / after
    return Change(turn, np.log(after / before), error, error + old.slip + new.slip)


@dataclass(frozen=True, eq=False)
class Flights:
    """Each flight is straight, or has a steady acceleration. Drag is one that differs with the speed."""

    track: Track
    start: Indices
    stop: Indices
    """(f,) the first point and the last, at least two steps apart."""
    velocity: Floats
    """(axes, f) the mean."""
    acceleration: Floats
    """(axes, f), 0 where noise explains the bend."""
    motion: Motion
    usual: Floats
    """(axes,) the acceleration of `motion`: gravity's, or else along the way that the ball moves."""

    @property
    def gravity(self) -> Floats:
        """(axes, 1)"""
        return self.usual[:, None] * (self.motion == "gravity")

    @cached_property
    def bends(self) -> Floats:
        """(f,) each flight's acceleration beside gravity."""
        return norm(_acceleration(self.track, self.start, self.stop, self.gravity))

    @cached_property
    def bend(self) -> float:
        """As much of that as is usual in this log, over whole flights or over parts of them."""
        long = np.flatnonzero(self.stop - self.start >= 8)
        first, _ = spread(self.start[long[:50]], self.stop[long[:50]] - 16)
        parts = norm(_acceleration(self.track, first, first + 16, self.gravity))
        return max(typical(self.bends[long]), typical(parts, 0.7))

    @property
    def chord(self) -> int:
        """A longer chord evens out more noise, but takes in more of the bend."""
        noise = self.track.noise + (self.track.jitter + 1e-6) * self.track.step
        return int(np.clip(2 * np.sqrt(noise / (self.bend + TINY)), 2, LONGEST_CHORD))

    def end(self, first: Indices, last: Indices, at: Floats) -> Velocity:
        """Over a chord at one end of each flight, which is less sure where the flight or the chord bends."""
        own = np.maximum(self.bends, norm(_acceleration(self.track, first, last, self.gravity)))
        return self._measured(first, last, at, np.maximum(own, self.bend))

    def _measured(self, first: Indices, last: Indices, at: Floats, bend: Floats | float) -> Velocity:
        """Over the chords between two points of a flight, as it is at the tick `at`."""
        track = self.track
        ticks = np.maximum(track.clock[last] - track.clock[first], 1e-3)
        since = at - track.clock[first] - ticks / 2
        value = (track.points[:, last] - track.points[:, first]) / ticks + self.gravity * since
        # A game applies gravity before or after it moves the ball, so a tick of it is uncertain.
        error = 1.2 * track.noise / ticks + 1.5 * bend * np.abs(since) + norm(self.gravity)[0] / 2
        # Rounding may hide uneven ticks.
        jitter = track.jitter + track.noise / track.step / 2
        steps = np.maximum(last - first, 1)
        return Velocity(value, error, jitter / np.sqrt(steps) + track.stutter / steps)

    def breaks(self) -> Indices:
        """The points at which a flight's velocity breaks by too little to show from one step to the next."""
        track, chord = self.track, self.chord
        sag = norm(_sag(track, self.start, self.stop, self.gravity)[0])
        bent = np.flatnonzero(sag > track.noise / 2 + LEAST_TURN * track.step / 2)
        point, owner = spread(self.start[bent] + 2, self.stop[bent] - 1)
        first = np.maximum(point - chord, self.start[bent][owner])
        last = np.minimum(point + chord, self.stop[bent][owner])
        at = track.clock[point]
        found = change(
            self._measured(first, point, at, self.bend), self._measured(point, last, at, self.bend)
        )
        turn, gain = found.turn * found.turned(), np.abs(found.gain) * found.gained()
        # Where one chord is cut short the change is as large beside a break as at it, but less sure.
        score = np.hypot(turn, gain) / np.sqrt(1 / (point - first) + 1 / (last - point))
        point, owner, score = point[score > 0], owner[score > 0], score[score > 0]
        group = np.cumsum((np.diff(point, prepend=0) > 3) | (np.diff(owner, prepend=0) > 0))
        order = np.lexsort((-score, group))
        peaks: Indices = point[order[np.diff(group[order], prepend=-1) > 0]]
        return peaks


def fit_flights(track: Track, start: Indices, stop: Indices) -> Flights:
    ticks = np.maximum(track.clock[stop] - track.clock[start], 1e-3)
    velocity = (track.points[:, stop] - track.points[:, start]) / ticks
    acceleration = _acceleration(track, start, stop, np.zeros((len(velocity), 1)))
    long = stop - start >= 8
    motion, usual = _usual_motion(acceleration[:, long], velocity[:, long])
    return Flights(track, start, stop, velocity, acceleration, motion, usual)


def _acceleration(track: Track, start: Indices, stop: Indices, gravity: Floats) -> Floats:
    """Beside `gravity`, between each two points. It is 0 where noise explains the bend."""
    sag, lever = _sag(track, start, stop, gravity)
    speed = norm(track.points[:, stop] - track.points[:, start]) / (stop - start)
    noise = 1.5 * track.noise + (track.jitter * np.sqrt(stop - start) + 1e-3) * speed
    return np.where(norm(sag) > noise, sag / lever, 0)


def _sag(track: Track, start: Indices, stop: Indices, gravity: Floats) -> tuple[Floats, Floats]:
    """How far each flight's middle is from where gravity alone puts it, and how far a unit of it would."""
    middle, clock, points = (start + stop) // 2, track.clock, track.points
    early, late = (
        np.maximum(clock[middle] - clock[start], 1e-3),
        np.maximum(clock[stop] - clock[middle], 1e-3),
    )
    on_chord = (points[:, start] * late + points[:, stop] * early) / (early + late)
    lever = early * late / 2
    return on_chord - points[:, middle] - gravity * lever, lever


def _usual_motion(acceleration: Floats, velocity: Floats) -> tuple[Motion, Floats]:
    """One acceleration for all flights, or one that follows the ball's way, or neither."""
    bent = acceleration.any(axis=0)
    none = np.zeros(len(acceleration))
    if 3 * np.count_nonzero(bent) <= acceleration.shape[1]:
        return "straight", none
    acceleration, velocity = acceleration[:, bent], velocity[:, bent]
    forward = acceleration * np.sign(velocity)
    steady, own = np.median(acceleration, axis=1), np.median(forward, axis=1)
    misfit = typical(norm(acceleration - steady[:, None]), 0.7)
    if misfit < min(typical(norm(forward - own[:, None]), 0.7), float(norm(steady)) / 3):
        return "gravity", steady
    along = (acceleration * velocity).sum(axis=0) / (norm(acceleration) * norm(velocity) + TINY)
    if typical(along * np.sign(own.sum()), 0.25) < 0.5:
        turn = LONGEST_CHORD * typical(norm(acceleration) / (norm(velocity) + TINY))
        return "curving" if turn > LEAST_TURN and len(along) > 2 else "straight", none
    return "speeding up" if own.sum() > 0 else "slowing down", own
