"""One ball in one plane, ready to draw: as logged, unfolded, and beside the path that the fold gives.

The plane has the axis `along`, from paddle to paddle, and one axis `across`, from wall to wall.
"""

from dataclasses import dataclass

import numpy as np

from rayscope.pong.diagnosis.arena import Touch
from rayscope.pong.diagnosis.contacts import SIDES
from rayscope.pong.diagnosis.game import Game
from rayscope.pong.diagnosis.lines import AT_LINE
from rayscope.pong.diagnosis.results import LogAnalysis
from rayscope.pong.field import fold
from rayscope.pong.recording import Ends, Floats, Indices


@dataclass(frozen=True, eq=False)
class View:
    """Arrays are (n,), one value for each of the ball's samples, and finite.

    Trajectory messages are played out: many samples share the line of the message that began their flight.
    """

    samples: slice
    """Which samples of `game.track.recording` these are."""
    axes: tuple[int, int]
    """Along and across."""
    limits: Ends
    tile: tuple[float, float]
    """The `across` range of tile 0: the limits, or the ball's farthest where one is unknown. Never empty."""
    time: Floats
    """Seconds from the log's start. It never decreases."""
    lines: Indices
    along: Floats
    across: Floats
    legs: Indices
    """(k, 2) start and stop sample, as for a slice, from each serve or return to the next. No gaps."""
    unfolded: Floats
    """`across` with the bounces undone. Each leg starts in tile 0, and is straight if correct."""
    ideal_along: Floats
    ideal_across: Floats
    """Where the fold would show the ball, had it flown on as its leg began."""
    ideal_unfolded: Floats
    distance: Floats
    """From the logged ball to the ideal one."""

    def sample_at_line(self, line: int) -> int:
        """The first sample on or after `line`, or else the last."""
        return min(int(np.searchsorted(self.lines, line)), len(self.lines) - 1)

    def sample_at_time(self, time: float) -> int:
        """The last sample at or before `time`, or else the first."""
        return max(int(np.searchsorted(self.time, time, side="right")) - 1, 0)

    def leg_at(self, sample: int) -> int:
        """The row of `legs` that holds `sample`."""
        return int(np.searchsorted(self.legs[:, 0], sample, side="right")) - 1


def view_of(log: LogAnalysis, ball: int = 0, across: int | None = None) -> View:
    """`across` chooses the plane of a 3D game: it is the axis of any of the arena's walls."""
    game = log.game
    track, contacts, arena = game.track, game.contacts, game.arena
    recording, axes = track.recording, (arena.along, arena.across if across is None else across)
    limits, (along, height) = arena.ends(axes[1]), recording.position[list(axes)]
    margin = max(track.step, 1e-9 * float(np.abs(height).max()))
    low = float(height.min()) - margin if limits[0] is None else limits[0]
    high = float(height.max()) + margin if limits[1] is None else limits[1]
    tile = (low, high) if low < high else (high - margin, low + margin)

    # A fault starts no leg, so that it shows as a departure from the ideal.
    launches = np.flatnonzero(~np.isin(arena.touch, (Touch.WALL, Touch.NOTHING)))
    turned = np.where(contacts.flipped[axes[0]], _after_turn(game, axes[0]), contacts.last)
    starts = track.sample[np.where(contacts.jump > 0, contacts.landing, turned)[launches[:-1]]]
    announced = game.messages.starts if game.messages else starts
    starts = np.unique(np.concatenate([starts[1:] * (not game.messages), announced[1:], recording.starts]))
    sizes = np.diff(starts, append=len(along))
    unfolded = _unfolded(game, axes[1], limits, starts)

    # Time passes while the ball rests or pauses, but not in a repeated row.
    ticks = np.zeros(len(along))
    ticks[track.sample[1:]] = track.ticks
    if not track.by_time:
        waits = (arena.touch == Touch.NOTHING) & contacts.rests
        waits |= (arena.touch == Touch.WALL) & (contacts.rests | (log.wall_rule[0] == "pause"))
        for first, last in zip(
            track.sample[contacts.first[waits]], track.sample[contacts.last[waits]], strict=True
        ):
            ticks[first:last][ticks[first:last] == 0] = 1 / track.hold
    clock = np.cumsum(ticks)
    start_point = np.searchsorted(track.sample, starts, side="right") - 1
    launch = contacts.at(start_point)
    anchor = np.clip(track.sample[contacts.last[launch]], starts, starts + sizes - 1)
    since = clock - np.repeat(clock[anchor], sizes)
    # A bounce between the start of a leg and its first flight has mirrored that flight already.
    mirrored = np.where(np.isclose(unfolded[anchor], height[anchor]), 1, -1)
    velocity = contacts.out.value[list(axes)][:, launch] * [np.ones_like(mirrored), mirrored]
    # A ball that speeds up along its way does so through every tile.
    gain = game.flights.usual[list(axes), None] * (game.flights.motion == "speeding up") * np.sign(velocity)
    ideal_along, ideal_unfolded = (
        np.repeat(values[anchor], sizes)
        + (np.repeat(pace, sizes) + np.repeat(more / 2, sizes) * since) * since
        for values, pace, more in zip((along, unfolded), velocity, gain, strict=True)
    )
    if (messages := game.messages) is not None:
        # A message that is astray should have started where the last flight ended.
        expected = fold(messages.ends(messages.arrival)[1], *messages.limits)
        off = np.append(0, (expected - messages.position[1, 1:]) * messages.astray)
        ideal_unfolded += np.repeat(off, np.diff(messages.starts, append=len(along)))
    ideal_along = ideal_along.clip(along.min(), along.max())
    ideal_across = fold(ideal_unfolded, *tile)
    distance = np.hypot(along - ideal_along, height - ideal_across)

    own = recording.balls[ball]
    legs = np.column_stack([starts, starts + sizes])[(starts >= own.start) & (starts < own.stop)] - own.start
    logged = track.time[own], recording.lines[own], along[own], height[own]
    ideal = ideal_along[own], ideal_across[own], ideal_unfolded[own], distance[own]
    return View(own, axes, limits, tile, *logged, legs, unfolded[own], *ideal)


def _after_turn(game: Game, axis: int) -> Indices:
    """The first point after each contact's turn. The point nearest the line may lie on either flight."""
    track, turn = game.track, game.contacts.turned[axis]
    pace = np.append(np.abs(track.steps[axis]) / track.ticks, 0)
    first: Indices = np.minimum(turn + (pace[turn - 1] >= pace[turn]), len(pace) - 1)
    return first


def _unfolded(game: Game, axis: int, limits: Ends, starts: Indices) -> Floats:
    """Each bounce mirrors the rest of its leg in the wall that it was off, so the other need not be known."""
    track, contacts = game.track, game.contacts
    wall = np.full(len(contacts.first), np.nan)
    for end, limit in enumerate(limits):
        if limit is not None:
            near = SIDES[end] * (contacts.place[axis] - limit) >= -AT_LINE * contacts.stride - track.noise
            wall[near & contacts.reversing(axis, end) & contacts.flipped[axis]] = limit
    at = track.sample[_after_turn(game, axis)]
    bounces = np.isfinite(wall) & ~np.isin(at, starts)
    edges, walls = np.append(starts, at[bounces]), np.append(np.zeros(len(starts)), wall[bounces])
    order = np.argsort(edges, kind="stable")
    leg_start = np.maximum.accumulate(np.where(order < len(starts), np.arange(len(order)), 0))
    way = np.where((np.arange(len(order)) - leg_start) % 2, -1.0, 1.0)
    shift = np.cumsum(-2 * way * walls[order])
    height = track.recording.position[axis]
    sizes = np.diff(edges[order], append=len(height))
    unfolded: Floats = np.repeat(shift - shift[leg_start], sizes) + np.repeat(way, sizes) * height
    return unfolded
