"""A flight that never comes to a paddle."""

import numpy as np

from rayscope.pong.diagnosis.arena import Touch
from rayscope.pong.diagnosis.game import Game, Incident, Verdicts, amount
from rayscope.pong.trajectory import TIMEOUT
from rayscope.values import counted, figure

CAUSE = (
    "The flight is perpendicular to the walls, or nearly. Keep a least angle, or start a new flight at a "
    "timeout."
)


def check(game: Game) -> Verdicts:
    track, contacts, arena = game.track, game.contacts, game.arena
    along = track.points[arena.along]
    flies_on = (
        np.isin(arena.touch, (Touch.WALL, Touch.NOTHING)) & ~contacts.flipped[arena.along] & ~contacts.far
    )
    ends = np.flatnonzero(~flies_on)
    start, stop = contacts.last[ends[:-1]], contacts.first[ends[1:]]
    seconds = (track.clock[stop] - track.clock[start]) * track.tick
    for index in np.flatnonzero(seconds > 1.01 * TIMEOUT):
        flying = np.flatnonzero(~arena.at_paddle(along[start[index] : stop[index] + 1])) + start[index]
        first, last = (int(flying[0]), int(flying[-1])) if len(flying) else (0, 0)
        # The timestamps tell the time, but for pauses.
        ticks = track.ticks[first:last] * track.tick
        since = np.cumsum(np.where(track.seconds[first:last] < 10 * ticks, track.seconds[first:last], ticks))
        lasted = since[-1] if len(since) else 0.0
        bounces = int(np.count_nonzero(arena.touch[ends[index] : ends[index + 1]] == Touch.WALL))
        # With no time the rate is a guess, and a slow crossing in a log of many rows a second is no fault.
        if lasted > 1.01 * TIMEOUT and (track.timed or bounces > 2):
            message = (
                f"Since line {track.line(first):,} the ball has moved for {TIMEOUT:g} s without nearing a "
                f"paddle. In {amount(lasted)} s it bounces {counted(bounces, 'time')}, while "
                f"{game.letter(arena.along)} goes from {figure(along[first], 4)} to {figure(along[last], 4)}."
            )
            yield Incident(first + 1 + int(np.searchsorted(since, TIMEOUT)), last, message)
