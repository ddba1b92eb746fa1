"""The log unfolded, beside the path that the fold gives for each of its flights."""

from collections.abc import Sequence

import numpy as np

from rayscope.pong.diagnosis.flight_faults import resets
from rayscope.pong.diagnosis.incidents import Incident
from rayscope.pong.diagnosis.layout import SIDES, Layout
from rayscope.pong.diagnosis.results import Court, Overlay
from rayscope.pong.diagnosis.runs import merged
from rayscope.pong.field import fold
from rayscope.pong.recording import Floats, Indices
from rayscope.progress import Progress

LAUNCH_STEPS = 6
"""A flight's velocity is taken from its first undisturbed stretch of this many steps, or else its longest."""


def build_overlay(layout: Layout, court: Court, incidents: Sequence[Incident], progress: Progress) -> Overlay:
    motion = layout.motion
    count = len(motion.first)
    starts = _flight_starts(layout)
    bounces, sides = _wall_bounces(layout)
    unfolded = _unfold(layout.across, starts, bounces, sides, court.tile)
    progress(0.3)

    disturbances = np.array([point for found in incidents for point in (found.first, found.last)], np.intp)
    anchor, end = _launches(
        starts, merged(disturbances, bounces[: 0 if court.wall_rule == "mirror" else None]), count
    )
    clock = _sample_clock(layout, incidents, bounces if court.wall_rule == "pause" else bounces[:0])
    first = motion.first[starts]
    sizes = np.diff(first, append=len(clock))
    launched = clock[motion.first[anchor]]
    ticks = np.maximum(clock[motion.first[end]] - launched, 1e-9)
    clock -= np.repeat(launched, sizes)
    ideal_along, ideal_unfolded = (
        np.repeat(values[anchor], sizes) + np.repeat((values[end] - values[anchor]) / ticks, sizes) * clock
        for values in (layout.along, unfolded)
    )
    progress(0.6)
    ideal_along = np.clip(ideal_along, layout.along.min(), layout.along.max())
    ideal_across = fold(ideal_unfolded, *court.tile)
    logged = motion.recording.x, motion.recording.y
    distance = np.sqrt(
        (logged[court.swapped] - ideal_along) ** 2 + (logged[not court.swapped] - ideal_across) ** 2
    )
    flights = np.column_stack([first, first + sizes])
    return Overlay(
        flights, np.repeat(unfolded, motion.held), ideal_along, ideal_across, ideal_unfolded, distance
    )


def _pace(layout: Layout, axis: bool, steps: Indices) -> Floats:
    steps = np.maximum(steps, 0)
    return np.abs(layout.motion.steps[axis][steps]) / layout.motion.ticks[steps]


def _flight_starts(layout: Layout) -> Indices:
    """The first point of each flight. A fault starts none, so that it shows as a departure from the ideal."""
    motion, turns = layout.motion, layout.along_turns
    turns = turns[layout.at_paddle(turns.at) & np.append(turns.leads[1:], True)[: len(turns)]]
    returned = _pace(layout, layout.swapped, turns.at - 1) < 0.9 * _pace(layout, layout.swapped, turns.at - 2)
    breaks = motion.cut.copy()
    breaks[motion.jumps[~resets(layout)]] = False
    for first, last in motion.woven:
        breaks[first + 1 : last] = False
    return merged(np.zeros(1, np.intp), turns.at + ~returned, np.flatnonzero(breaks) + 1)


def _wall_bounces(layout: Layout) -> tuple[Indices, Floats]:
    """The first point after each bounce, and its side. The point nearest the wall may lie on either line."""
    turns = layout.across_turns
    own_wall = np.zeros(len(turns), bool)
    for side, limit in zip(SIDES, layout.limits, strict=True):
        if limit is not None:
            own_wall |= (turns.side == side) & (np.abs(turns.value - limit) <= 2 * turns.stride)
    turns = turns[own_wall & (turns.leads | (turns.company <= 3))]
    bounced = _pace(layout, not layout.swapped, turns.at - 1) < _pace(layout, not layout.swapped, turns.at)
    return turns.at + ~bounced, turns.side


def _unfold(
    across: Floats, starts: Indices, bounces: Indices, sides: Floats, tile: tuple[float, float]
) -> Floats:
    """Each bounce takes the ball to the next tile, or back if the tile that it is in is inverted."""
    inside = ~np.isin(bounces, starts)
    bounces, sides = bounces[inside], sides[inside]
    flight_first = np.searchsorted(bounces, starts[np.searchsorted(starts, bounces, side="right") - 1])
    moves = np.where((np.arange(len(bounces)) - flight_first) % 2, -sides, sides)
    total = np.append(0, np.cumsum(moves))
    edges = np.concatenate([starts, bounces])
    order = np.argsort(edges, kind="stable")
    tiles = np.concatenate([np.zeros(len(starts)), total[1:] - total[flight_first]])[order]
    sizes = np.diff(edges[order], append=len(across))
    low, high = tile
    odd = tiles % 2 == 1
    shift = tiles * (high - low) + np.where(odd, low + high, 0)
    unfolded: Floats = np.repeat(shift, sizes) + np.repeat(np.where(odd, -1.0, 1.0), sizes) * across
    return unfolded


def _launches(starts: Indices, disturbances: Indices, count: int) -> tuple[Indices, Indices]:
    """For each flight, the first and last point of the stretch that shows how it was launched."""
    edges = merged(starts, disturbances)
    first, last = edges, np.append(edges[1:], count) - 1
    trim = np.where(last - first >= 4, 1, 0)
    first, last = first + trim, last - trim
    flight = np.searchsorted(starts, edges, side="right")
    order = np.lexsort((edges, -np.minimum(last - first, LAUNCH_STEPS), flight))
    best = order[np.diff(flight[order], prepend=0) > 0]
    return first[best], last[best]


def _sample_clock(layout: Layout, incidents: Sequence[Incident], pauses: Indices) -> Floats:
    """Ticks at each sample. Time passes while the ball is stuck or pauses, but not in a repeated row."""
    motion = layout.motion
    ticks = np.zeros(len(motion.recording.x))
    ticks[motion.first[1:]] = motion.ticks
    if not motion.per_second:
        for point in (pauses - 1, pauses):
            paused = point[motion.held[point] > motion.usual_hold]
            ticks[motion.first[paused] + motion.usual_hold] = 1
    for incident in incidents:
        if incident.held:
            first = motion.first[incident.first]
            ticks[first + 1 : first + motion.held[incident.first]] = 1 / motion.usual_hold
    return np.cumsum(ticks)
