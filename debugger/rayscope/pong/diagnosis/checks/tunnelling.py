"""A ball that passes through a wall or a paddle, or leaves the arena and stays out."""

import numpy as np

from rayscope.findings import Unchecked
from rayscope.pong.diagnosis.arena import Touch
from rayscope.pong.diagnosis.arrays import after, norm, runs, typical
from rayscope.pong.diagnosis.contacts import SIDES
from rayscope.pong.diagnosis.game import Game, Incident, Verdicts, amount
from rayscope.pong.diagnosis.lines import THROUGH
from rayscope.pong.diagnosis.track import FAR
from rayscope.pong.diagnosis.walls import Walls
from rayscope.values import figure

CAUSE = (
    "Overlap is tested once per tick, and the ball steps over the test. Test whether the step crosses the "
    "line, or compute the time of the collision."
)
_NEVER_SERVED = "Nothing stops the ball here, or the test that ends the point misses it."

OUT_SECONDS = 5.0
"""For which a missed ball may fly on before it is served, if the log shows no other."""


def check(game: Game) -> Verdicts:
    for end in (0, 1):
        for walls in game.arena.walls:
            yield from _through_wall(game, walls, end)
        yield from _through_back_wall(game, end)
        yield from _staying_out(game, end)
    yield from _through_paddles(game)


def _through_wall(game: Game, walls: Walls, end: int) -> Verdicts:
    track, contacts, arena, side = game.track, game.contacts, game.arena, SIDES[end]
    known = [side * line for line in (walls.limits[end], walls.seen[end]) if line is not None]
    letter, values, doubt, note = game.letter(walls.axis), track.points[walls.axis], 0.0, ""
    if not known:
        if not game.flights.gravity[walls.axis, 0] * side < 0:
            which = "high" if end else "low"
            yield Unchecked("tunnelling", f"the log shows no {which} wall on {letter}; declare the limits")
        if (opposite := _across_the_serve(game, walls, end)) is None:
            return
        known, doubt = [side * opposite[0]], FAR * opposite[1]
        note = " The ball never bounced off this wall: it is placed so that the serve is mid-field."
    if (side * contacts.place[walls.axis]).max() <= max(known) + track.step + doubt:
        return
    depth = side * values - max(known)
    start, stop = runs(depth > 0)
    through = (start > 0) & (np.maximum.reduceat(depth, start) > THROUGH * track.step + track.noise + doubt)
    breaks = np.sort(np.append(contacts.origin[contacts.far], np.flatnonzero(track.cut)))
    for first, last in zip(start[through].tolist(), stop[through].tolist(), strict=True):
        flown = min(int(after(breaks, np.array([first - 2]), last)[0]), last - 1)
        deepest = float(depth[first : flown + 1].max(initial=0))
        stride = max(track.length[first - 1 : flown].max(initial=0), track.step) * contacts.snapshot
        # Behind the paddles a game need have no walls.
        along = track.points[arena.along, first]
        behind = any(
            at is not None and way * (along - at) > track.step
            for way, at in zip(SIDES, arena.lines, strict=True)
        )
        if deepest > THROUGH * stride + track.noise + doubt and not behind:
            message = (
                f"The ball crosses the wall {letter} = {figure(side * max(known), 4)} without turning, from "
                f"{figure(values[first - 1], 4)} to {figure(values[first], 4)}, and gets "
                f"{amount(deepest)} past it."
            )
            yield Incident(first, min(last, len(values) - 1), message + note)


def _across_the_serve(game: Game, walls: Walls, end: int) -> tuple[float, float] | None:
    """An unseen wall and the field's height, if all serves start from one point, which is then mid-field."""
    track, serves = game.track, game.arena.serves
    # A game may move the ball once before it logs it.
    logged = track.points[:, serves]
    spots = np.array([logged, 2 * logged - track.points[:, np.minimum(serves + 1, len(track.length))]])
    same = (norm(np.swapaxes(spots - spots[..., -1:], 0, 1)) <= track.step / 3 + 2 * track.noise).any(axis=0)
    if not np.all(np.delete(same, 0)) or np.sum(same) < 2:
        return None
    middle, facing = float(logged[walls.axis, -1]), walls.limits[1 - end]
    half = middle if facing is None else SIDES[end] * (middle - facing)
    return (
        (middle + SIDES[end] * half, 2 * half) if half > np.ptp(track.points[game.arena.along]) / 5 else None
    )


def _through_back_wall(game: Game, end: int) -> Verdicts:
    """The end behind a wide row of bricks has no paddle if it mirrors the ball, so no miss is there."""
    arena, contacts, along = game.arena, game.contacts, game.arena.along
    arrivals, line = arena.arrivals[end], arena.lines[end]
    if arrivals is None or line is None or arena.paddles[end] or not arena.obstacles or along > 1:
        return
    corners = np.reshape(arena.obstacles, (-1, 2)).T
    is_near = np.abs(corners[along] - line).max() < np.ptp(contacts.place[along]) / 2
    is_wide = np.ptp(corners[1 - along]) > np.ptp(contacts.place[1 - along]) / 2
    steered = contacts.altered(along, (1, 1), by_speed=False)[contacts.at(arrivals.point[arrivals.returned])]
    if is_near and is_wide and 2 * steered.sum() < len(steered):
        for index in np.flatnonzero(~arrivals.returned):
            first, wall = arrivals.point[index], f"{game.letter(along)} = {figure(line, 4)}"
            message = f"The ball crosses the wall {wall} without turning, at {game.place(first)}."
            yield Incident(first, arrivals.last[index], message)


def _staying_out(game: Game, end: int) -> Verdicts:
    track, arena = game.track, game.arena
    line, along = arena.lines[end], track.points[arena.along]
    turns = game.contacts.place[:, (arena.touch == Touch.WALL) | (arena.touch == Touch.PADDLE)]
    if line is None or not turns.size:
        return
    size = max(typical(at, 0.9) - typical(at, 0.1) for at in turns)
    if (SIDES[end] * (game.contacts.place[arena.along] - line)).max() <= size:
        return
    depth = SIDES[end] * (along - line)
    start, stop = runs(depth > track.step)
    seconds = (track.clock[stop - 1] - track.clock[start]) * track.tick
    allowed = max(OUT_SECONDS, 2 * typical(seconds[stop < len(along)]))
    for first, last, lasted in zip(start.tolist(), (stop - 1).tolist(), seconds, strict=True):
        if lasted > allowed and depth[last] > size:
            message = (
                f"The ball passes {game.letter(arena.along)} = {figure(line, 4)} at {game.place(first)} and "
                f"stays out of the arena: {amount(lasted)} s later it is at {game.place(last)}."
            )
            yield Incident(first, last, message, _NEVER_SERVED)


def _through_paddles(game: Game) -> Verdicts:
    arena = game.arena
    if arena.hidden_paddle:
        yield Unchecked(
            "tunnelling", f"a ball that passes through a paddle looks like a miss; {game.paddles_need}"
        )
    for paddle, line in zip(arena.paddles, arena.lines, strict=True):
        if paddle is None or paddle.sure is None or line is None:
            continue
        arrivals, (low, high) = paddle.arrivals, paddle.edges or paddle.sure
        for index in np.flatnonzero(paddle.within(paddle.sure) & ~arrivals.returned):
            first = int(arrivals.point[index])
            position = paddle.position[game.track.sample[first]]
            message = (
                f"The ball passes the paddle line {game.letter(arena.along)} = {figure(line, 4)} at "
                f"{game.place(first)}, {amount(game.track.points[arena.across, first] - position)} from "
                f"{paddle.thing.name} = {figure(position, 4)}. "
                f"{'The paddle covers' if game.options.paddle_size else 'Balls were returned at'} "
                f"offsets from {amount(low)} to {amount(high)}.{paddle.note}"
            )
            yield Incident(first, int(arrivals.last[index]), message)
