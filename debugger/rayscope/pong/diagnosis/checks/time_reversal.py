"""Timestamps that go back, and two matches in one log."""

import numpy as np

from rayscope.findings import Unchecked
from rayscope.pong.diagnosis.arrays import groups
from rayscope.pong.diagnosis.game import Game, Incident, Verdicts, amount
from rayscope.pong.diagnosis.track import SAME_CLOCK_FAULT
from rayscope.values import counted

CAUSE = (
    "Two matches or two clocks write to one log. Log each match by itself, with one clock. "
    "Give each of several balls an id."
)
NEEDS_MODEL = False


def check(game: Game) -> Verdicts:
    track = game.track
    if not track.timed:
        yield Unchecked("time_reversal", "the log has no time; log it with each row")
    backwards = track.seconds < 0
    for first, last in track.woven:
        middle, count = (first + last) // 2, int(backwards[first : last + 1].sum())
        backwards[first : last + 1] = False
        message = (
            f"Rows of two matches are interleaved up to line {track.line(last + 1):,}: at line "
            f"{track.line(middle):,} the ball is at {game.place(middle)}, and next at "
            f"{game.place(middle + 1)}."
        )
        message += f" Time goes back {counted(count, 'time')}." * bool(count)
        yield Incident(first + 1, last + 1, f"{message} These rows are not checked further.")
    # Between two trajectory messages lies a whole flight of steps.
    for steps in groups(np.flatnonzero(backwards), SAME_CLOCK_FAULT * (20 if game.messages else 1)):
        first, last = int(steps[0]), int(steps[-1])
        message = f"Time goes back by {amount(-track.seconds[first])} s"
        message += f", where a row usually adds {amount(track.tick)} s" * (not game.messages)
        again = f", and {counted(len(steps) - 1, 'more time')} up to line {track.line(last + 1):,}"
        yield Incident(first + 1, last + 1, f"{message}{again * (last > first)}.")
