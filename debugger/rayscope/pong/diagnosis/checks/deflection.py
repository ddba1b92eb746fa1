"""A direction that changes in open flight."""

import numpy as np

from rayscope.pong.diagnosis.game import Game, Incident, Verdicts, amount

CAUSE = (
    "Something writes to the velocity in flight: a correction from the server, a stale collision, or one "
    "axis that is rounded, capped or scaled alone."
)


def check(game: Game) -> Verdicts:
    yield from game.among_bricks("deflection")
    contacts, found = game.contacts, game.contacts.change
    # Where the speed changes far more than the direction, it is the speed that is at fault.
    turned = found.turned() & ((found.turn > np.abs(found.gain) / 2) | ~found.gained())
    for contact in game.strays[turned[game.strays]]:
        point = int(contacts.first[contact] + contacts.last[contact]) // 2
        old, new = (
            ", ".join(map(game.speed, side.value[:, contact])) for side in (contacts.into, contacts.out)
        )
        message = (
            f"The ball turns by {amount(np.degrees(found.turn[contact]))}° at {game.place(point)}, in open "
            f"flight. Its velocity goes from ({old}) to ({new}) {game.per}."
        )
        yield Incident(point + 1, point + 1, message)
