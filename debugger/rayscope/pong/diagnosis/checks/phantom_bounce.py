"""A bounce off nothing: in open flight, or from beyond a paddle's reach."""

import numpy as np

from rayscope.findings import Unchecked
from rayscope.pong.diagnosis.arrays import norm
from rayscope.pong.diagnosis.game import Game, Incident, Verdicts, amount
from rayscope.values import figure

CAUSE = "A stale or oversized hitbox. Check what the collision test is given at this position."


def check(game: Game) -> Verdicts:
    yield from game.among_bricks("phantom_bounce")
    yield from _in_open_flight(game)
    yield from _out_of_reach(game)


def _in_open_flight(game: Game) -> Verdicts:
    contacts, at = game.contacts, game.strays
    into, out, flipped = contacts.into.value[:, at], contacts.out.value[:, at], contacts.flipped[:, at]
    # A slight turn may reverse a shallow flight too. A bounce mirrors it, or turns it sharply.
    error = (contacts.into.error + contacts.out.error)[at]
    tolerance = (
        error + 0.03 * norm(into * flipped) + (contacts.into.slip + contacts.out.slip)[at] * norm(into) / 2
    )
    mirrored = norm(np.where(flipped, out + into, out - into)) <= tolerance
    bounces = flipped.any(axis=0) & (mirrored | (contacts.change.turn[at] > np.pi / 3))
    for contact in at[bounces & contacts.change.turned()[at]]:
        axis = int(np.argmax(np.abs(contacts.into.value[:, contact]) * contacts.flipped[:, contact]))
        point, heading = int(contacts.turned[axis, contact]), contacts.into.value[axis, contact]
        what, letter = "paddle line" if axis == game.arena.along else "wall", game.letter(axis)
        if (line := game.arena.ends(axis)[int(heading > 0)]) is None:
            where = f"with no {what} known there"
        else:
            apart = amount(abs(line - game.track.points[axis, point]))
            where = f"{apart} short of the {what} {letter} = {figure(line, 4)}"
        message = (
            f"The ball reverses in {letter} at {game.place(point)}: its step goes from {amount(heading)} to "
            f"{amount(contacts.out.value[axis, contact])}, {where}."
        )
        yield Incident(point + 1, point + 1, message)


def _out_of_reach(game: Game) -> Verdicts:
    declared = game.arena.anchor is not None
    if not declared or game.arena.hidden_paddle:
        yield Unchecked(
            "phantom_bounce", f"paddles that always reach too far look right; {game.paddles_need}"
        )
    for paddle in game.arena.paddles:
        if paddle is None or paddle.edges is None:
            continue
        for point in paddle.arrivals.point[paddle.beyond_reach & paddle.arrivals.returned].tolist():
            position = paddle.position[game.track.sample[point]]
            offset = game.track.points[game.arena.across, point] - position
            low, high = (amount(edge) for edge in paddle.edges)
            message = (
                f"The ball is returned at {game.place(point)}, {amount(offset)} from {paddle.thing.name} = "
                f"{figure(position, 4)}. "
            )
            message += "The paddle covers" if declared else "Nearer balls were missed, and others returned at"
            yield Incident(point + 1, point + 1, f"{message} offsets from {low} to {high}.{paddle.note}")
