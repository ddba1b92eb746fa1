"""A trajectory message that does not start where the last one's flight ends."""

import math

import numpy as np

from rayscope.findings import Unchecked
from rayscope.pong.diagnosis.arrays import runs
from rayscope.pong.diagnosis.game import Game, Incident, Verdicts, amount, place
from rayscope.pong.diagnosis.messages import Messages
from rayscope.pong.field import fold
from rayscope.pong.verify_causes import mistaken_folds

CAUSE = "A clock offset, a radius that one side ignores, or % on a negative y."
NEEDS_MODEL = False


def check(game: Game) -> Verdicts | None:
    return _discontinuities(game, game.messages) if game.messages else None


def _discontinuities(game: Game, messages: Messages) -> Verdicts:
    if not messages.speeds_known:
        why = "the messages hold no speed and it varies, so their times cannot be checked; send the speed"
        yield Unchecked("discontinuity", why)
    track, order = game.track, -1 if game.arena.along else 1
    point = np.searchsorted(track.sample, messages.starts, side="right") - 1
    along, unfolded = messages.ends(messages.arrival)
    for index, stop in zip(*runs(messages.astray), strict=True):
        expected = along[index], fold(float(unfolded[index]), *messages.limits)
        got = messages.position[:, index + 1]
        lines = track.recording.lines[messages.starts[[index, index + 1, stop]]].tolist()
        text = (
            f"This message starts at {place(got[::order])}, but after {amount(messages.seconds[index])} s "
            f"the flight of line {lines[0]:,} is at {place(expected[::order])}, "
            f"{amount(math.dist(got, expected))} away."
        )
        text += f" Each message up to line {lines[2]:,} is off too." * bool(stop - index > 1)
        cause = _cause(messages, index, float(unfolded[index]))
        yield Incident(point[index + 1], point[stop], text, cause, lines=(lines[1], lines[2]))


def _cause(messages: Messages, index: int, unfolded: float) -> str:
    """The mistake that gives just this start, if one does."""
    (low, high), tolerance = messages.limits, messages.tolerance
    (along, across), (forward, sideways) = messages.position[:, index], messages.velocity[:, index]
    reached, shown = messages.position[:, index + 1]
    by_place = (reached - along) / forward if forward else math.nan
    if abs(fold(across + sideways * by_place, low, high) - shown) <= tolerance:
        late = messages.seconds[index] - by_place
        return (
            f"The start is on the path, but {amount(abs(late))} s too {'late' if late > 0 else 'early'}: "
            "a clock offset, or a direction that is not normalised."
        )
    return next(iter(mistaken_folds(unfolded, shown, messages.limits, max(low, 0), tolerance)), "")
