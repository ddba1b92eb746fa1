"""Where the ball reverses on one axis."""

from dataclasses import dataclass

import numpy as np

from rayscope.pong.diagnosis.motion import Motion
from rayscope.pong.diagnosis.runs import after, before, count_within, groups, merged
from rayscope.pong.recording import Floats, Indices, Mask

STILL = 0.005
"""Of a usual step: a smaller movement on an axis is none."""
RATTLE_GAP = 2
"""Reversals at most this many steps apart belong together."""
RATTLE_TURNS = 3
CHORD = 16
"""A velocity is measured over up to this many steps, to even out rounding."""


@dataclass(frozen=True, eq=False)
class Turns:
    """Of k turns, in order."""

    at: Indices
    """The point at which the ball stops going one way."""
    leave: Indices
    """The point from which it goes the other: later than `at` if it stays level for a while."""
    side: Floats
    """1 for a turn at the high end, -1 at the low end."""
    value: Floats
    stride: Floats
    """The step's length there."""
    company: Indices
    """How many reversals follow each other here, this one included."""
    leads: Mask
    """Whether it is the first of them."""

    def __getitem__(self, chosen: Mask | Indices | slice) -> "Turns":
        return Turns(*(values[chosen] for values in vars(self).values()))

    def __len__(self) -> int:
        return len(self.at)


def moves(motion: Motion, axis: int) -> Mask:
    return np.abs(motion.steps[axis]) > STILL * motion.step


def find_turns(motion: Motion, axis: int) -> Turns:
    moving = np.flatnonzero(moves(motion, axis) & ~motion.cut)
    rising = motion.steps[axis][moving] > 0
    changes = np.flatnonzero(rising[1:] != rising[:-1])
    changes = changes[count_within(np.flatnonzero(motion.cut), moving[changes], moving[changes + 1]) == 0]
    at, leave = moving[changes] + 1, moving[changes + 1]
    starts, stops = groups(at, RATTLE_GAP)
    leads = np.zeros(len(at), bool)
    leads[starts] = True
    side = np.where(rising[changes], 1.0, -1.0)
    company = np.repeat(stops - starts, stops - starts)
    return Turns(at, leave, side, motion.points[axis][at], motion.stride(at), company, leads)


@dataclass(frozen=True, eq=False)
class Legs:
    """The straight stretches into and out of some turns, without the steps in which the ball turns."""

    turns: Turns
    into: tuple[Indices, Indices]
    out: tuple[Indices, Indices]
    """First and last point of each."""


def legs_around(motion: Motion, turns: Turns, every: tuple[Turns, Turns], least: int) -> Legs:
    """Keeps the turns that have `least` straight steps on either side, and none on the other axis between."""
    cuts = np.flatnonzero(motion.cut)
    events = merged(cuts, cuts + 1, *(points for axis in every for points in (axis.at, axis.leave)))
    start = np.maximum(before(events, turns.at - 1, -1) + 1, turns.at - 1 - CHORD)
    stop = np.minimum(after(events, turns.leave + 1, len(motion.first)) - 1, turns.leave + 1 + CHORD)
    roomy = (turns.at - 1 - start >= least) & (stop - turns.leave - 1 >= least) & (turns.company == 1)
    roomy &= count_within(cuts, turns.at - 2, turns.leave + 1) == 0
    kept = turns[roomy]
    return Legs(kept, (start[roomy], kept.at - 1), (kept.leave + 1, stop[roomy]))


def velocity(motion: Motion, clock: Floats, stretch: tuple[Indices, Indices]) -> Floats:
    """(2, k) per tick. `clock` is the ticks at each point."""
    start, stop = stretch
    return np.array([axis[stop] - axis[start] for axis in motion.points]) / (clock[stop] - clock[start])
