"""A jump that is no serve."""

import numpy as np

from rayscope.pong.diagnosis.arena import Touch
from rayscope.pong.diagnosis.arrays import norm
from rayscope.pong.diagnosis.game import Game, Incident, Verdicts, amount

CAUSE = "A correction from the server, or one huge time step. Ease corrections in; cap the step."


def check(game: Game) -> Verdicts | None:
    # A trajectory message that jumps is a discontinuity.
    return None if game.messages else _jumps(game)


def _jumps(game: Game) -> Verdicts:
    track, contacts = game.track, game.contacts
    for contact in np.flatnonzero((game.arena.touch == Touch.NOTHING) & (contacts.jump > 0)):
        step = int(contacts.origin[contact])
        duration = f"{amount(track.seconds[step])} s" if track.timed else "one row"
        message = (
            f"The ball jumps {amount(track.length[step])} in {duration}, from {game.place(step)} to "
            f"{game.place(step + 1)}, which is {amount(contacts.jump[contact])} off its course. Before, its "
            f"steps are {amount(norm(contacts.into.value)[contact])} long."
        )
        yield Incident(step + 1, int(contacts.landing[contact]), message)
