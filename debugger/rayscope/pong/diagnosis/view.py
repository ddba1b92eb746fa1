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

_CHORD = 8
"""Steps either side of a row over which its velocity is measured."""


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
    """Where the ball would be, had it flown on as its leg began. It turns at the known walls only.

    Under gravity or drag, or between walls that take speed, it starts afresh at each sound bounce.
    """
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
    return views_of(log, across)[ball]


def views_of(log: LogAnalysis, across: int | None = None) -> tuple[View, ...]:
    """One for each ball. `across` chooses the plane of a 3D game: the axis of any of the arena's walls."""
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
    legs = np.column_stack([starts, np.append(starts[1:], len(along))])
    unfolded, way = _unfolded(game, axes[1], limits, starts)
    if not folds(log):
        starts = np.union1d(starts, _sound_bounces(log))
    sizes = np.diff(starts, append=len(along))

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
    mirrored = np.array([np.ones(len(anchor)), way[anchor]])
    velocity, gain = (each[list(axes)][:, launch] * mirrored for each in _leaving(game))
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
    ideal_across = _shown(ideal_unfolded, limits, tile)
    distance = np.hypot(along - ideal_along, height - ideal_across)

    def view(own: slice) -> View:
        first, stop = np.searchsorted(legs[:, 0], [own.start, own.stop])
        logged = track.time[own], recording.lines[own], along[own], height[own]
        ideal = ideal_along[own], ideal_across[own], ideal_unfolded[own], distance[own]
        return View(own, axes, limits, tile, *logged, legs[first:stop] - own.start, unfolded[own], *ideal)

    return tuple(map(view, recording.balls))


def folds(log: LogAnalysis) -> bool:
    """Whether a flight from paddle to paddle is one line, mirrored at each wall."""
    mirrors = all(walls.keeps == (1, 1) for walls in log.game.arena.walls)
    return log.fits and mirrors and log.game.flights.motion in ("straight", "speeding up")


def speeds(game: Game) -> Floats:
    """(n,) units a second with which the ball came to each sample. NaN where it was put there."""
    track, contacts = game.track, game.contacts
    pace = np.append(np.nan, np.where(track.cut, np.nan, track.length / track.ticks / track.tick))
    pace[contacts.landing[(game.arena.touch == Touch.SERVE) & (contacts.jump > 0)]] = np.nan
    rows = np.arange(len(track.time))
    point = np.searchsorted(track.sample, rows, side="right") - 1
    # One repeat is a row that was logged twice, and more are a ball at rest.
    return np.where(rows - track.sample[point] < 2 * track.hold, pace[point], 0.0)


def velocity_at(game: Game, sample: int) -> Floats:
    """(axes,) units a second with which the ball flies on from a sample of `game.track.recording`."""
    track, contacts = game.track, game.contacts
    point = int(np.searchsorted(track.sample, sample, side="right")) - 1
    # At the log's last contact, the flight before it is all that there is to go by.
    flight = min(int(contacts.at(np.array([point]))[0]), len(contacts.first) - 2)
    if flight < 0:
        return np.zeros(len(track.points))
    start, stop = int(contacts.last[flight]), int(contacts.first[flight + 1])
    point = min(max(point, start), stop)
    first, last = max(start, point - _CHORD), min(stop, point + _CHORD)
    seconds = (track.clock[last] - track.clock[first]) * track.tick
    velocity: Floats = (track.points[:, last] - track.points[:, first]) / (seconds or np.inf)
    return velocity


def _leaving(game: Game) -> tuple[Floats, Floats]:
    """(axes, k) the velocity and the acceleration after each contact, as the whole flight shows them."""
    flights, clock = game.flights, game.track.clock
    if flights.motion == "slowing down":
        # Drag differs with the speed.
        gain = flights.acceleration
    else:
        # A ball that speeds up along its way does so through every tile.
        way = np.sign(flights.velocity) if flights.motion == "speeding up" else np.ones_like(flights.velocity)
        gain = flights.usual[:, None] * way
    velocity = flights.velocity - gain * (clock[flights.stop] - clock[flights.start]) / 2
    return np.pad(velocity, ((0, 0), (0, 1))), np.pad(gain, ((0, 0), (0, 1)))


def _shown(unfolded: Floats, limits: Ends, tile: tuple[float, float]) -> Floats:
    low, high = limits
    if low is None:
        return unfolded if high is None else high - np.abs(high - unfolded)
    return low + np.abs(unfolded - low) if high is None else fold(unfolded, *tile)


def _sound_bounces(log: LogAnalysis) -> Indices:
    """The sample from which the ball leaves each wall bounce at which nothing was found."""
    track, contacts = log.game.track, log.game.contacts
    faults = [track.recording.starts[found.ball] + found.sample for found in log.findings]
    points = np.searchsorted(track.sample, np.array(faults, np.intp), side="right")
    sound = log.game.arena.touch == Touch.WALL
    sound[contacts.at(points)] = False
    samples: Indices = track.sample[contacts.last[sound]]
    return samples


def _after_turn(game: Game, axis: int) -> Indices:
    """The first point after each contact's turn. The point nearest the line may lie on either flight."""
    track, turn = game.track, game.contacts.turned[axis]
    pace = np.append(np.abs(track.steps[axis]) / track.ticks, 0)
    first: Indices = np.minimum(turn + (pace[turn - 1] >= pace[turn]), len(pace) - 1)
    return first


def _unfolded(game: Game, axis: int, limits: Ends, starts: Indices) -> tuple[Floats, Floats]:
    """Each sample's height, and -1 where it is mirrored.

    Each bounce mirrors the rest of its leg in the wall that it was off, so the other need not be known.
    """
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
    way = np.repeat(way, sizes)
    return np.repeat(shift - shift[leg_start], sizes) + way * height, way
