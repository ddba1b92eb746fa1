"""Which axis has the paddles, and where the ball turns on each."""

from dataclasses import dataclass

import numpy as np

from rayscope.pong.diagnosis.motion import SHORT_HOP, Motion
from rayscope.pong.diagnosis.results import Ends
from rayscope.pong.diagnosis.runs import count_within, merged, runs
from rayscope.pong.diagnosis.turns import RATTLE_TURNS, Turns, find_turns, legs_around, velocity
from rayscope.pong.recording import Floats, Indices, Mask

CLUSTER_STEPS = 2.0
"""Turns within this many steps of each other are at one end."""
WALL_STEPS = 1.5
"""A turn within this many steps of a limit is at the wall."""
PADDLE_STEPS = 3.0
PADDLE_SHARE = 0.04
DOUBTFUL_PADDLE_SHARE = 0.12
"""The ball is at a paddle within `PADDLE_STEPS` of its line, or a share of the range if that is more.
The share is larger while fewer than `SURE_TURNS` turns show the line, as they may be late returns."""
SURE_TURNS = 3
RUN_OUT = 0.25
"""Of the range: how far past a paddle a missed ball usually flies, at most."""
STEERING = 0.04
"""Of the speed: a greater change of velocity in a bounce is a paddle's doing."""
MIDDLE = 0.7
"""The share of an axis's range that is surely clear of its ends."""
SIDES = (-1.0, 1.0)


@dataclass(frozen=True, eq=False)
class Layout:
    motion: Motion
    swapped: bool
    """True when the paddles are at the ends of y."""
    along_turns: Turns
    across_turns: Turns
    clock: Floats
    """(m,) ticks at each point."""
    limits: Ends
    paddles: Ends
    open_range: tuple[float, float]
    """The part of `along` that is clear of the paddles."""

    @property
    def along(self) -> Floats:
        return self.motion.points[self.swapped]

    @property
    def across(self) -> Floats:
        return self.motion.points[not self.swapped]

    @property
    def along_name(self) -> str:
        return self.motion.recording.fields.axes[self.swapped]

    @property
    def across_name(self) -> str:
        return self.motion.recording.fields.axes[not self.swapped]

    def at_paddle(self, points: Indices) -> Mask:
        """Near a paddle's line or past it. Where the line is unknown, as far as the ball ever goes."""
        along = self.along[points]
        return (along <= self.open_range[0]) | (along >= self.open_range[1])

    def at_wall(self, points: Indices) -> Mask:
        """Near a limit or past it."""
        reach = WALL_STEPS * self.motion.stride(points) + self.motion.quantum
        near = np.zeros(len(points), bool)
        for side, limit in zip(SIDES, self.limits, strict=True):
            if limit is not None:
                near |= side * (self.across[points] - limit) >= -reach
        return near

    @property
    def serves(self) -> Indices:
        """The steps that take the ball from a paddle's end to somewhere else."""
        breaks = merged(self.motion.jumps, self.motion.gaps)
        return breaks[self.at_paddle(breaks) & self.motion.cut[breaks]]


def find_layout(motion: Motion) -> Layout:
    turns = find_turns(motion, 0), find_turns(motion, 1)
    clock = np.append(0, np.cumsum(motion.ticks))
    ranges = [(float(axis.min()), float(axis.max())) for axis in motion.points]
    swapped = _paddles_on_y(motion, turns, clock, ranges)
    along_turns, across_turns = turns[swapped], turns[not swapped]
    along, (low, high) = motion.points[swapped], ranges[swapped]

    returns = _ends(motion, swapped, along_turns[along_turns.leads], RUN_OUT * (high - low), None)
    paddles = _lines_of(motion, swapped, returns)
    edges = []
    for side, line, members, farthest in zip(SIDES, paddles, returns, (low, high), strict=True):
        share = PADDLE_SHARE if len(members) >= SURE_TURNS or line is None else DOUBTFUL_PADDLE_SHARE
        stride = float(np.median(members.stride)) if len(members) else motion.step
        reach = min(max(PADDLE_STEPS * stride, share * (high - low)), RUN_OUT * (high - low))
        edges.append((farthest if line is None else line) - side * reach)
    if high - low < PADDLE_STEPS * motion.step:
        paddles, edges = (None, None), [-np.inf, np.inf]

    # A paddle may send the ball up or down at any height, so only other turns show the walls.
    steered = count_within(along_turns.at, across_turns.at - 2, across_turns.leave + 2) > 0
    steered |= _past(along[across_turns.at], paddles, edges)
    in_play = ~_past(along, paddles, edges)
    candidates = across_turns[across_turns.leads & ~steered]
    bounces = _ends(motion, not swapped, candidates, 2 * CLUSTER_STEPS * motion.step, in_play)
    limits = _lines_of(motion, not swapped, bounces)
    return Layout(motion, swapped, along_turns, across_turns, clock, limits, paddles, (edges[0], edges[1]))


def _past(along: Floats, paddles: Ends, edges: list[float]) -> Mask:
    """Which positions are at a paddle whose line is known."""
    return ((along <= edges[0]) & (paddles[0] is not None)) | ((along >= edges[1]) & (paddles[1] is not None))


def _paddles_on_y(
    motion: Motion, turns: tuple[Turns, Turns], clock: Floats, ranges: list[tuple[float, float]]
) -> bool:
    """Paddles are on the axis whose turns steer the ball and whose ends precede serves; else on the longer."""
    spans = [high - low for low, high in ranges]

    def mid_field(axis: int, points: Indices) -> Mask:
        return np.abs(motion.points[axis][points] - sum(ranges[axis]) / 2) <= MIDDLE * spans[axis] / 2

    long_jumps = motion.jumps[motion.length[motion.jumps] > SHORT_HOP * max(spans)]
    evidence = []
    for axis, other in ((0, 1), (1, 0)):
        legs = legs_around(motion, turns[axis][:2000], turns, least=3)
        into, out = velocity(motion, clock, legs.into), velocity(motion, clock, legs.out)
        rounding = sum(motion.quantum / (stop - start) for start, stop in (legs.into, legs.out))
        out[axis] *= -1
        steered = np.abs(out - into).max(axis=0, initial=0) > STEERING * np.hypot(*into) + rounding
        points = np.append(
            legs.turns.at[steered], long_jumps[long_jumps <= legs.turns.at.max(initial=20_000)]
        )
        evidence.append(float(np.count_nonzero(mid_field(other, points) & ~mid_field(axis, points))))
    if all(len(set(axis.side[:100].tolist())) == 2 for axis in turns):
        evidence[spans[1] > 1.1 * spans[0]] += 1.5
    return evidence[1] > evidence[0]


def _ends(motion: Motion, axis: int, turns: Turns, overrun: float, in_play: Mask | None) -> list[Turns]:
    """The turns at each end: the densest cluster, unless the ball passes it by `overrun` as often as it turns."""
    values = motion.points[axis]
    candidates = [turns[turns.side == side] for side in SIDES]
    densest = [_densest(own, side) for own, side in zip(candidates, SIDES, strict=True)]
    serve = float(values[0])
    ends = []
    for side, own, members, opposite in zip(SIDES, candidates, densest, reversed(densest), strict=True):
        facing = float(np.median(opposite.value)) if len(opposite) else 0.0
        for _ in range(SURE_TURNS + 1):
            if not len(members):
                break
            level = float(np.median(members.value))
            beyond = values > level + overrun if side > 0 else values < level - overrun
            passes = runs(beyond)[0]
            passes = passes if in_play is None else passes[in_play[passes]]
            # A field is as long on either side of the serve, and often starts at 0.
            reach = CLUSTER_STEPS * motion.step
            expected = abs(level + facing - 2 * serve) < 2 * reach or (
                side < 0 and abs(level) < reach < serve / 4
            )
            wrong_half = len(opposite) > len(members) and side * (level - facing) < RUN_OUT * np.ptp(values)
            often = len(members) > len(passes) or (in_play is None and len(members) >= SURE_TURNS)
            if (often or expected) and not wrong_half:
                break
            members = _densest(own[side * (own.value - level) > reach], side)
        ends.append(members)
    return ends


def _densest(turns: Turns, side: float) -> Turns:
    """The most turns that lie together; of equal clusters, the outermost."""
    if not len(turns):
        return turns
    turns = turns[np.argsort(-side * turns.value)]
    depth = -side * turns.value
    stops = np.searchsorted(depth, depth + CLUSTER_STEPS * np.median(turns.stride), side="right")
    start = int(np.argmax(stops - np.arange(len(depth))))
    return turns[start : stops[start]]


def _lines_of(motion: Motion, axis: int, ends: list[Turns]) -> Ends:
    low, high = (_line_of(motion, axis, members) if len(members) else None for members in ends)
    return low, high


def _line_of(motion: Motion, axis: int, turns: Turns) -> float:
    """The value at which most of the turns are, or else where the ball really turned between its rows."""
    usual = float(np.median(turns.value))
    if 2 * np.count_nonzero(turns.value == usual) > len(turns):
        return usual
    plain = turns.company < RATTLE_TURNS
    near = np.clip([turns.at - 2, turns.at - 1, turns.leave, turns.leave + 1], 0, len(motion.length) - 1)
    full_in, last_in, first_out, full_out = np.abs(motion.steps[axis][near])
    unseen = np.clip(np.maximum(full_in - last_in, full_out - first_out) / 2, 0, turns.stride / 2)
    return float(np.median(turns.value + turns.side * unseen * plain))
