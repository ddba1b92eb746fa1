"""A ball that rattles, slides along a wall, or freezes."""

from itertools import chain

import numpy as np

from rayscope.pong.diagnosis.arena import Touch
from rayscope.pong.diagnosis.arrays import groups, norm, runs
from rayscope.pong.diagnosis.contacts import SIDES
from rayscope.pong.diagnosis.game import Game, Incident, Verdicts, amount
from rayscope.pong.diagnosis.lines import AT_LINE
from rayscope.values import figure

CAUSE = (
    "The velocity is flipped without moving the ball out, so the next tick finds the same overlap and flips "
    "it back. Move the ball out, or flip only while it moves inward."
)
_SLIDING = (
    "The ball is put back on the limit each tick, but its velocity is not reversed, or is reversed twice."
)
_FROZEN = "The update stopped, or the speed became 0: look for an exception in the loop, or a pause left on."
_AT_WALL = [Touch.WALL, Touch.UNSEEN]

STUCK_TICKS = 3
SERVE_WAIT = 3.0
"""Seconds for which a ball that is out may rest where the log shows no serve."""


def check(game: Game) -> Verdicts | None:
    return None if game.messages else chain(_rattles(game), _slides(game), _freezes(game))


def _awaits_serve(game: Game, point: int) -> bool:
    """Whether the ball has not left the spot, or the paddle, on which it was last put."""
    along, put = game.track.points[game.arena.along], game.contacts.put
    start = put[np.searchsorted(put, point, side="right") - 1] + 1
    return bool(start >= point or (along[start] == along[point] and np.ptp(along[start:point]) == 0))


def _surroundings(game: Game, point: int, *first: int) -> str:
    """Such as `, 100 past the paddle line x = 1160`. In a corner, the `first` axis is named."""
    step = game.track.step
    for axis in (*first, game.arena.along, *(walls.axis for walls in game.arena.walls)):
        for side, line in zip(SIDES, game.arena.ends(axis), strict=True):
            if line is not None and (depth := side * (game.track.points[axis, point] - line)) > -3 * step:
                where = f"{amount(depth)} past" if depth > step / 10 else "at"
                what = "paddle line" if axis == game.arena.along else "wall"
                return f", {where} the {what} {game.letter(axis)} = {figure(line, 4)}"
    return ""


def _rattles(game: Game) -> Verdicts:
    contacts, arena = game.contacts, game.arena
    for axis, count in enumerate(contacts.turns):
        # A wall and a paddle together may turn the ball three times, and a serve adds two reversals.
        cornered = (contacts.turns.sum(axis=0) > count) | (
            (arena.touch != Touch.WALL) & (axis != arena.along)
        )
        rattles = count >= STUCK_TICKS + np.maximum(cornered, 2 * contacts.far)
        for contact in np.flatnonzero(rattles & (arena.touch < Touch.OBSTACLE)):
            turns = game.track.turns[axis].at
            own = turns[np.searchsorted(turns, contacts.first[contact]) :][: count[contact]]
            # Ticks apart, and not the separate bounces of a fast ball in a corner.
            own = max(groups(own, 2), key=len)
            # Under gravity a ball that loses speed comes to rest in ever smaller bounces.
            pace = np.abs(game.track.steps[axis, own - 1]).max()
            lasts = len(own) >= STUCK_TICKS + cornered[contact] and pace >= 6 * abs(
                game.flights.gravity[axis, 0]
            )
            if lasts and not _awaits_serve(game, own[0] + 1):
                low, high = (figure(value, 4) for value in np.sort(game.track.points[axis, own[:2]]))
                message = (
                    f"The ball reverses in {game.letter(axis)} {len(own):,} times in a row, first between "
                    f"{low} and {high}{_surroundings(game, own[0], axis)}."
                )
                yield Incident(own[0] + 1, own[-1], message)


def _slides(game: Game) -> Verdicts:
    """Level steps at a line, more than rounding makes of a ball that came in at that slope."""
    track, contacts, arena = game.track, game.contacts, game.arena
    for axis, values in enumerate(track.points):
        start, stop = runs((np.abs(track.steps[axis]) < track.step / 200) & ~track.cut)
        contact = contacts.at(start)
        slope = np.abs(contacts.into.value[axis, contact]) - contacts.into.error[contact]
        slides = (stop - start >= STUCK_TICKS) & ((stop - start - 2) * slope > 2 * track.noise)
        slides &= (start <= contacts.last[contact]) & (slope > track.step / 20) & ~contacts.far[contact]
        # A paddle may return the ball level at any height, and gravity may lay it on the floor.
        what, touches = ("paddle line", [Touch.PADDLE]) if axis == arena.along else ("wall", _AT_WALL)
        slides &= np.isin(arena.touch[contact], touches) & (not game.flights.gravity[axis, 0])
        for first, last in zip(start[slides].tolist(), stop[slides].tolist(), strict=True):
            lines = [line for line in arena.ends(axis) if line is not None and contacts.snapshot == 1]
            if any(abs(values[first] - line) <= AT_LINE * track.step for line in lines):
                message = (
                    f"The ball runs along the {what} for {last - first:,} ticks: {game.letter(axis)} stays "
                    f"at {figure(values[first], 4)}, from {game.place(first)} to {game.place(last)}."
                )
                yield Incident(first + 1, last, message, _SLIDING)


def _freezes(game: Game) -> Verdicts:
    track, contacts, time = game.track, game.contacts, game.track.recording.time
    # A flying ball fills some number of rows as a matter of course if every lesser number occurs too.
    habit = track.hold + int(np.argmin(np.append(np.bincount(track.held)[track.hold + 1 :], 0) > 0))
    allowed = max(STUCK_TICKS * track.hold, (habit + 2) * (habit > 2)) * (
        1 + (track.step < 2 * track.quantum)
    )
    points = np.flatnonzero(track.held > allowed + contacts.snapshot - 1)
    contact = contacts.at(points)
    # Under drag a rounded ball creeps: each of its last points fills several rows.
    crept = track.sample[points] - track.sample[np.maximum(points - 4, 0)] > 8 * track.hold
    slowed = crept | (norm(contacts.into.value)[contact] < track.step / 4)
    slowed &= game.flights.motion != "straight"
    for point in points[~slowed & ~np.isin(game.arena.touch[contact], (Touch.SERVE, Touch.THING))].tolist():
        first, is_last = track.sample[point], point == len(track.length) or track.cut[point]
        seconds, flips = time[first + track.held[point] - 1] - time[first], _flips(game, point)
        if seconds <= (STUCK_TICKS - 1) * track.tick or _awaits_serve(game, point):
            continue
        if is_last and not flips and _is_out(game, point, seconds):
            continue
        surroundings = _surroundings(game, point)
        rows = f"{track.held[point] - 1:,} more rows" + f" ({amount(seconds)} s)" * track.timed
        message = f"The ball stays at {game.place(point)} for {rows}{surroundings}"
        message += ", until the log ends. " if point == len(track.length) else ". "
        message += flips or f"In flight it moves {amount(track.step)} a step."
        yield Incident(point, point, message, "" if surroundings or flips else _FROZEN, held=True)


def _is_out(game: Game, point: int, seconds: float) -> bool:
    """Whether the log ends on a missed ball that waits for its serve."""
    points, arena = game.track.points, game.arena
    is_out = arena.at_paddle(points[arena.along, point])
    if is_out and len(arena.serves) > 1:
        return True
    # No serve shows yet how far a missed ball flies. It may be out wherever it has not been before.
    farthest = (points[:, point] == [points.min(axis=1), points.max(axis=1)]).any()
    return bool(seconds <= SERVE_WAIT and (is_out or farthest))


def _flips(game: Game, point: int) -> str:
    """A sentence on the logged velocity, if it keeps reversing while the ball stays at `point`."""
    first = game.track.sample[point]
    for name, values in game.track.recording.velocity_fields:
        own = values[first : first + game.track.held[point]]
        if (count := np.count_nonzero(np.sign(own[1:]) * np.sign(own[:-1]) < 0)) >= STUCK_TICKS:
            opening = ", ".join(amount(value) for value in own[:4])
            return f"Meanwhile {name} flips its sign {count:,} times ({opening}, …), so it never gets out."
    return ""
