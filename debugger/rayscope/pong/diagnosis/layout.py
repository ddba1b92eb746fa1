"""Which axis has the paddles, and where the ball turns on each."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rayscope.pong.diagnosis.motion import GAP_TICKS, SHORT_HOP, Motion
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
"""The ball is at a paddle within `PADDLE_STEPS` of its line, or within this share of the range."""
EARLY_RETURN = 0.1
"""Of the range: a turn this far short of the line is a return, for the others may have been late.
It is halved once twice `SURE_TURNS` agree on the line."""
SURE_TURNS = 3
RUN_OUT = 0.25
"""Of the range: how far past a paddle a missed ball usually flies, at most."""
BALL_SHARE = 0.08
"""Of the way from the serve to an end: the most that the ball's own size takes off it."""
STEERING = 0.04
"""Of the speed: a greater change of velocity in a bounce is a paddle's doing."""
MIDDLE = 0.7
"""The share of an axis's range that is surely clear of its ends."""
LONGER_AXIS = 1.5
"""Being the longer axis counts for as much as this many serves or steered returns."""
FLATTEST_FIELD = 0.4
"""Height for each unit of length. A serve point that gives a flatter field is not its middle."""
SIDES = (-1.0, 1.0)
_SAMPLED_TURNS = 2000
_FEW_TURNS = 4
_JUST_OUT, _FAR_OUT = 0.1, 0.35
"""Past an end, as shares of its distance from the serve."""
_SERVE_POINTS = 50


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
        motion = self.motion
        # Where rows are missing, the nearest one may be half their time from the wall.
        adjacent = np.clip([points - 1, points], 0, len(motion.seconds) - 1)
        ticks = np.clip(motion.seconds[adjacent].max(axis=0, initial=0) / motion.tick, 1, GAP_TICKS)
        reach = (WALL_STEPS + (ticks - 1) / 2) * motion.stride(points) + motion.quantum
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

    @property
    def starts(self) -> Indices:
        """The log's first point, and those on which its first serves land."""
        serves = self.serves
        far = self.motion.length[serves] > SHORT_HOP * np.ptp(self.along)
        return np.append(0, serves[far][:_SERVE_POINTS] + 1)

    def origins(self, points: Indices) -> NDArray[np.complex128]:
        """(2, k) as along + i across: each point, and a step before it, as a game may move before it logs."""
        following = np.minimum(points + 1, len(self.along) - 1)
        here, then = (self.along[at] + 1j * self.across[at] for at in (points, following))
        return np.array([here, 2 * here - then])


def find_layouts(motion: Motion) -> list[Layout]:
    """The likelier first. There are two when the log is too short to tell which axis has the paddles."""
    turns = find_turns(motion, 0), find_turns(motion, 1)
    clock = np.append(0, np.cumsum(motion.ticks))
    return [_layout(motion, turns, clock, swapped) for swapped in _paddles_on_y(motion, turns, clock)]


def _layout(motion: Motion, turns: tuple[Turns, Turns], clock: Floats, swapped: bool) -> Layout:
    along_turns, across_turns = turns[swapped], turns[not swapped]
    along = motion.points[swapped]
    low, high = float(along.min()), float(along.max())

    brisk = along_turns.leads & (motion.held[along_turns.at] <= RATTLE_TURNS * motion.usual_hold)
    returns = _ends(motion, swapped, along_turns[brisk], RUN_OUT * (high - low), None)
    paddles = _lines_of(motion, swapped, returns)
    edges = [
        _paddle_edge(motion, along_turns[along_turns.side == side], side, line, (low, high))
        for side, line in zip(SIDES, paddles, strict=True)
    ]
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


def _paddle_edge(
    motion: Motion, turns: Turns, side: float, line: float | None, extent: tuple[float, float]
) -> float:
    """Where open flight ends."""
    span = extent[1] - extent[0]
    reach = max(PADDLE_STEPS * motion.step, PADDLE_SHARE * span)
    if line is not None:
        short = side * (line - turns.value)
        certain = np.count_nonzero(np.abs(short) <= turns.stride) >= 2 * SURE_TURNS
        returns = short <= max(reach, EARLY_RETURN * span / (2 if certain else 1))
        # The line may be a wall behind the paddle, which then shows as a second cluster.
        inner = turns[~returns & (short <= RUN_OUT * span) & turns.leads]
        if len(paddle := _densest(inner, side)) > 1:
            returns |= side * turns.value >= (side * paddle.value).min()
        reach = max(reach, float((short + 2 * turns.stride)[returns].max(initial=0)))
    return (extent[side > 0] if line is None else line) - side * min(reach, RUN_OUT * span)


def _past(along: Floats, paddles: Ends, edges: list[float]) -> Mask:
    """Which positions are at a paddle whose line is known."""
    return ((along <= edges[0]) & (paddles[0] is not None)) | ((along >= edges[1]) & (paddles[1] is not None))


def _paddles_on_y(motion: Motion, turns: tuple[Turns, Turns], clock: Floats) -> list[bool]:
    """Paddles are on the axis whose turns steer the ball or precede serves; else on the longer."""
    turns = turns[0][:_SAMPLED_TURNS], turns[1][:_SAMPLED_TURNS]
    ranges = [_usual_range(motion.points[axis], turns[axis]) for axis in (0, 1)]
    spans = [high - low for low, high in ranges]

    def mid_field(axis: int, points: Indices) -> Mask:
        return np.abs(motion.points[axis][points] - sum(ranges[axis]) / 2) <= MIDDLE * spans[axis] / 2

    evidence = []
    for axis, other in ((0, 1), (1, 0)):
        legs = legs_around(motion, turns[axis], turns, least=2)
        into, out = velocity(motion, clock, legs.into), velocity(motion, clock, legs.out)
        rounding = sum(motion.quantum / (stop - start) for start, stop in (legs.into, legs.out))
        out[axis] *= -1
        steered = np.abs(out - into).max(axis=0, initial=0) > STEERING * np.hypot(*into) + rounding
        at_end = mid_field(other, legs.turns.at) & ~mid_field(axis, legs.turns.at)
        # A share, so that a long log's few odd wall bounces do not outweigh its few serves.
        steering = int((steered & at_end).sum()) ** 2 / max(int(at_end.sum()), 1)
        jumps = motion.jumps[:_SAMPLED_TURNS]
        evidence.append(float(steering + np.count_nonzero(mid_field(other, jumps) & ~mid_field(axis, jumps))))
    if (ended := _axis_that_ends_escapes(motion, turns)) is not None:
        evidence[ended] += 2 * LONGER_AXIS
    whole = [len(set(axis.side.tolist())) == 2 for axis in turns]
    if whole[0] and spans[1] > 1.1 * spans[0]:
        evidence[1] += LONGER_AXIS
    elif whole[1] and spans[1] <= 1.1 * spans[0]:
        evidence[0] += LONGER_AXIS
    elif abs(evidence[1] - evidence[0]) < LONGER_AXIS and len(turns[0]) + len(turns[1]) <= _FEW_TURNS:
        return [evidence[1] > evidence[0], evidence[1] <= evidence[0]]
    return [evidence[1] > evidence[0]]


def _axis_that_ends_escapes(motion: Motion, turns: tuple[Turns, Turns]) -> int | None:
    """A ball that left through a wall is served again once it passes a paddle: far out on one axis only."""
    jumps = motion.jumps[:_SAMPLED_TURNS]
    halves, flown = [], []
    for values, own in zip(motion.points, turns, strict=True):
        serve = values[jumps + 1]
        # From the serve to an end, in a field that starts at 0 unless the ball turns farther away.
        turning = np.maximum(own.value.max(initial=-np.inf) - serve, serve - own.value.min(initial=np.inf))
        halves.append(np.maximum(np.abs(serve), turning))
        flown.append(np.abs(values[jumps] - serve))
    half = np.array(halves)
    # A serve from a paddle, or from the origin before any turn, tells nothing of the field's size.
    known = half.min(axis=0) > np.maximum(PADDLE_STEPS * motion.step, FLATTEST_FIELD * half.max(axis=0))
    out = np.array(flown)[:, known] / half[:, known] - 1
    ended = [
        bool(((np.abs(out[axis] - _JUST_OUT / 2) < _JUST_OUT) & (out[1 - axis] > _FAR_OUT)).any())
        for axis in (0, 1)
    ]
    return ended.index(True) if sum(ended) == 1 else None


def _usual_range(values: Floats, turns: Turns) -> tuple[float, float]:
    """Between the turns, to leave out a ball that escapes; where turns are few, as far as it goes."""
    low, high = (_densest(turns[turns.side == side], side).value for side in SIDES)
    return (
        float(np.median(low) if len(low) > 1 else values.min()),
        float(np.median(high) if len(high) > 1 else values.max()),
    )


def _ends(motion: Motion, axis: int, turns: Turns, overrun: float, in_play: Mask | None) -> list[Turns]:
    """The turns at each end: the densest cluster, unless the ball as often passes it by `overrun`."""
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
            slack = max(reach, BALL_SHARE * abs(level - serve))
            expected = abs(level + facing - 2 * serve) < reach + slack or (
                side < 0 and abs(level) < slack < serve / 4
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
    return tidy(float(np.median(turns.value + turns.side * unseen * plain)), 0.1 * motion.step)


def tidy(value: float, error: float) -> float:
    """The number with the fewest decimals that is within `error`."""
    return next((round(value, n) for n in range(12) if abs(round(value, n) - value) <= error), value) + 0.0
