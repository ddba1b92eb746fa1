"""A position that becomes NaN, infinite or null."""

import numpy as np

from rayscope.pong.diagnosis.game import Game, Incident, Verdicts
from rayscope.pong.diagnosis.track import FAR
from rayscope.values import counted

CAUSE = (
    "A division by zero, a direction of length 0 that is normalised, or an undefined value in the velocity. "
    "Every comparison with NaN is false, so no wall or paddle stops the ball."
)
NEEDS_MODEL = False


def check(game: Game) -> Verdicts:
    track = game.track
    for sample, first, last in track.recording.lost:
        point = max(int(np.searchsorted(track.sample, sample, side="right")) - 1, 0)
        # Some games have no ball between a miss and the serve.
        along, (low, high) = track.points[game.arena.along, point], game.arena.lines
        out = (low is not None and along < low - 2 * track.step) or (
            high is not None and along > high + 2 * track.step
        )
        if out and point + 1 < len(track.sample) and track.length[point] > FAR * track.extent:
            continue
        message = f"The position is not a finite number for {counted(last - first + 1, 'line')}."
        message += f" The ball was last at {game.place(point)}."
        yield Incident(point, point, message, lines=(first, last))
