"""A wall that changes the ball's angle or speed, or breaks the declared rule."""

import numpy as np

from rayscope.findings import Unchecked
from rayscope.pong.diagnosis.arena import Touch
from rayscope.pong.diagnosis.arrays import norm
from rayscope.pong.diagnosis.game import Game, Incident, Verdicts, amount
from rayscope.pong.diagnosis.walls import RULES, Walls
from rayscope.pong.recording import WallRule
from rayscope.values import figure

CAUSE = "This wall scales the velocity as it reverses it. Give every wall the same code."
_ROUNDED = (
    "The position is rounded each tick, so the ball moves faster one way than the other. Keep it as a "
    "float, and round only to draw."
)
_OTHER_RULE = "The wall's code is not the declared rule, so a client or bot that follows the rule will drift."


def check(game: Game) -> Verdicts | None:
    return None if game.messages else _bad_bounces(game)


def _bad_bounces(game: Game) -> Verdicts:
    if not any(len(walls.bounces.contact) for walls in game.arena.walls):
        yield Unchecked("bad_bounce", "the log has no wall bounce clear of the corners")
    for walls in game.arena.walls:
        yield from _unlike_the_others(game, walls)
    if game.options.wall_rule:
        yield from _against_the_rule(game, game.arena.walls[0], game.options.wall_rule)


def _unlike_the_others(game: Game, walls: Walls) -> Verdicts:
    contacts, axis = game.contacts, walls.axis
    # Each of the rules that can be declared keeps all the speed.
    keeps = (1.0, 1.0) if game.options.wall_rule else walls.keeps
    bad = contacts.altered(axis, keeps, by_speed=game.has_clock)
    at = walls.bounces.contact
    for contact in at[bad[at] & (game.arena.touch[at] == Touch.WALL)]:
        into, out = contacts.into.value[:, contact], contacts.out.value[:, contact]
        old, new = (np.degrees(np.arcsin(abs(step[axis]) / norm(step))) for step in (into, out))
        point = int(contacts.turned[axis, contact])
        message = (
            f"At {game.place(point)} the ball meets the wall at {amount(old)}° and leaves at {amount(new)}°. "
            f"Its speed in {game.letter(axis)} goes from {game.speed(into[axis])} to {game.speed(out[axis])} "
            f"{game.per} (× {amount(-out[axis] / into[axis])}), where it should keep × {amount(keeps[0])}."
        )
        whole = game.track.quantum == 1 and abs(abs(into[axis] + out[axis]) - 1) < 0.1
        yield Incident(point + 1, point + 1, message, _ROUNDED if whole else "")


def _against_the_rule(game: Game, walls: Walls, rule: WallRule) -> Verdicts:
    if rule != "mirror" and not walls.fitting:
        why = f"the log does not show each tick of its bounces, as the {rule} rule needs; log every tick"
        yield Unchecked("bad_bounce", why)
        return
    bounces = walls.bounces
    errors = bounces.errors(rule, walls.seen if game.options.limits else (None, None))
    # A repeated row looks like a pause, and a lost one like another rule.
    errors -= 2.0 * (bounces.stalls & (walls.rule != "pause") & (rule != "pause"))
    for index in np.flatnonzero((errors > 1.5) & bounces.whole):
        point = int(game.contacts.turned[walls.axis, bounces.contact[index]])
        side = 1 if bounces.end[index] else -1
        message = (
            f"The ball turns at {game.place(point)}, and its paths in and out meet at "
            f"{game.letter(walls.axis)} = {figure(side * bounces.apex[index], 4)}. That is not the "
            f"declared {rule} rule, in which {RULES[rule].split(', so')[0]}."
        )
        message += f" The log follows the {walls.rule} rule." * (walls.rule not in (rule, None))
        yield Incident(point + 1, point + 1, message, _OTHER_RULE)
