"""A speed that changes in open flight, or is not the declared one."""

import numpy as np

from rayscope.findings import Unchecked
from rayscope.pong.diagnosis.arena import Touch
from rayscope.pong.diagnosis.arrays import TINY, groups, norm, runs, typical
from rayscope.pong.diagnosis.game import Game, Incident, Verdicts, amount

CAUSE = (
    "Two loops are running, the speed is per frame instead of per second, or the direction is not normalised."
)
_PER_FRAME = "The speed is per frame instead of per second, or a second loop has started."

CHANGE = 0.1
"""The least change of speed that counts, as a share, on top of noise."""
BLOCK = 20
"""Steps over which the rate of the rows is measured."""


def check(game: Game) -> Verdicts:
    if not game.has_clock:
        yield Unchecked("speed_change", "the log has no time and its steps are uneven; log the time")
        return
    yield from _in_open_flight(game)
    if game.track.timed and not game.track.by_time and not game.messages:
        yield from _of_the_rate(game)
    if game.options.speed:
        yield from _against_the_declared(game, game.options.speed)


def _in_open_flight(game: Game) -> Verdicts:
    track, contacts, flights, found = game.track, game.contacts, game.flights, game.contacts.change
    old, new = norm(contacts.into.value), norm(contacts.out.value)
    leg = np.cumsum(np.isin(game.arena.touch, (Touch.PADDLE, Touch.SERVE)))
    undone = None
    for contact in game.strays[found.gained(CHANGE)[game.strays]]:
        gain, first, last = found.gain[contact], contacts.first[contact], contacts.last[contact]
        if track.timed and not track.by_time:
            # Longer steps in rows that come less often are the same speed.
            sides = (
                slice(max(first - BLOCK, flights.start[contact - 1]), first),
                slice(last, min(last + BLOCK, flights.stop[contact])),
            )
            early, late = (track.seconds[side].sum() / track.ticks[side].sum() + TINY for side in sides)
            if np.log(late / early) / gain > 0.6:
                continue
        if undone and undone[0] == leg[contact] and abs(undone[1] + gain) < CHANGE:
            undone = None
            continue
        undone, point = (leg[contact], gain), int(first + last) // 2
        message = (
            f"The speed goes from {game.speed(old[contact])} to {game.speed(new[contact])} {game.per} "
            f"(× {amount(np.exp(gain))}) at {game.place(point)}, in open flight."
        )
        yield Incident(point + 1, point + 1, message)


def _of_the_rate(game: Game) -> Verdicts:
    """The same steps at another rate, and for long enough not to be uneven timestamps."""
    track = game.track
    count = len(track.length) // BLOCK
    if count < 7:
        return
    seconds = np.where(track.cut, track.tick, np.minimum(track.seconds / track.ticks, BLOCK * track.tick))
    blocks = np.maximum(seconds[: count * BLOCK].reshape(count, -1).mean(axis=1), 1e-9)
    windows = np.lib.stride_tricks.sliding_window_view(blocks, 7)
    earlier, later = windows[:, :3], windows[:, 4:]
    apart = np.maximum(later.min(axis=1) / earlier.max(axis=1), earlier.min(axis=1) / later.max(axis=1))
    undone = 0.0
    for block, *_ in groups(np.flatnonzero(apart > 1.4), 2):
        old, new = typical(earlier[block]), typical(later[block])
        around = slice((block + 2) * BLOCK, (block + 6) * BLOCK)
        point = (
            int(around.start + np.argmin(np.cumsum(seconds[around] - (old + new) / 2) * np.sign(new - old)))
            + 1
        )
        steps = (
            track.length[point - BLOCK : point + BLOCK] / track.ticks[point - BLOCK : point + BLOCK] + TINY
        )
        old_step, new_step = typical(steps[:BLOCK]), typical(steps[BLOCK:])
        if abs(np.log(new_step / old_step)) > abs(np.log(new / old)) / 2 or abs(undone / new - 1) < CHANGE:
            undone = 0.0
            continue
        undone = old
        message = (
            f"Rows go from {amount(1 / old)} to {amount(1 / new)} a second while each step stays near "
            f"{amount(old_step)}, so the speed goes from {amount(old_step / old)} to "
            f"{amount(new_step / new)} a second."
        )
        yield Incident(point + 1, point + 1, message, _PER_FRAME)


def _against_the_declared(game: Game, declared: float) -> Verdicts:
    flights = game.flights
    long = np.flatnonzero(flights.stop - flights.start >= BLOCK)
    speed = norm(flights.velocity[:, long]) / game.track.tick
    for start, stop in zip(*runs(np.abs(speed / declared - 1) > CHANGE), strict=True):
        point, until = int(flights.start[long[start]]), game.track.line(flights.stop[long[stop - 1]])
        message = (
            f"The ball flies at {amount(speed[start])} a second, where {amount(declared)} is declared. "
            f"Its speed is off until line {until:,}."
        )
        yield Incident(point, point, message)
