"""A ball that passes through a wall, or through a paddle that the log shows in its way."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from rayscope.pong.diagnosis.incidents import MOST_INCIDENTS, Incident, amount, place
from rayscope.pong.diagnosis.layout import FLATTEST_FIELD, PADDLE_STEPS, SIDES, Layout
from rayscope.pong.diagnosis.runs import count_within, runs
from rayscope.pong.recording import Floats, Indices, PaddleTrack
from rayscope.values import figure

THROUGH_STEPS = 2.2
"""A wall rule may carry the ball a step past the limit, and the limit may be a step off. More is through."""
UNSEEN_WALL = 0.15
"""Of the height: how far the ball must get past a wall that only the serve point tells of."""
SAME_SERVE = 0.3
"""Steps within which serves start from one point."""
KNOWN_RETURNS = 4
LONGEST_PADDLE = 0.4
"""Of the height: a field is an end's paddle if the ball's offsets from it at returns vary by less."""
PADDLE_EDGE = 0.1
"""The share at each end of the paddle's known reach that is not counted on."""


def find_tunnelling(layout: Layout) -> Iterator[Incident]:
    for end, side in enumerate(SIDES):
        if (limit := layout.limits[end]) is not None:
            yield from _through_wall(layout, side, limit)
        elif (middle := _middle(layout)) is not None:
            yield from _through_unseen_wall(layout, end, middle)
        if (line := layout.paddles[end]) is not None and layout.motion.recording.paddles:
            yield from _through_paddle(layout, end, line)


def _middle(layout: Layout) -> float | None:
    """The height of the serve point, if the log shows the same one twice and no other."""
    origins, motion = layout.origins(layout.starts), layout.motion
    for spot in origins[:, -1]:
        same = (np.abs(origins - spot) <= SAME_SERVE * motion.step + motion.quantum).any(axis=0)
        if same[1:].all() and np.count_nonzero(same) > 1:
            return float(spot.imag)
    return None


def _through_unseen_wall(layout: Layout, end: int, middle: float) -> Iterator[Incident]:
    """A wall without a bounce faces the other across the serve, or else the field starts at 0."""
    side, facing = SIDES[end], layout.limits[1 - end]
    half = middle if facing is None else side * (middle - facing)
    if 2 * half > FLATTEST_FIELD * np.ptp(layout.along):
        limit = middle + side * half
        note = " The ball never bounced off this wall: it is placed so that the serve is mid-field."
        for incident in _through_wall(layout, side, limit, UNSEEN_WALL * 2 * half):
            yield replace(incident, message=incident.message + note)


def _through_wall(layout: Layout, side: float, limit: float, doubt: float = 0.0) -> Iterator[Incident]:
    motion = layout.motion
    depth = side * (layout.across - limit)
    start, stop = runs(depth > 0)
    if not len(start):
        return
    deepest = np.maximum.reduceat(depth, start)
    through = deepest > THROUGH_STEPS * motion.stride(start) + motion.quantum + doubt
    through &= (start > 0) & ~motion.cut[start - 1]
    for first, end in zip(start[through][:MOST_INCIDENTS].tolist(), stop[through].tolist(), strict=False):
        flown = first + int(np.argmax(np.append(motion.cut[first : end - 1], True)))
        out = first + int(np.argmax(depth[first : flown + 1] > THROUGH_STEPS * motion.step))
        # Behind the paddles a game need have no walls.
        if depth[out] <= THROUGH_STEPS * motion.step or _behind_paddle(layout, first):
            continue
        name, values = layout.across_name, layout.across
        message = (
            f"The ball crosses the wall {name} = {figure(limit, 4)} without turning, from "
            f"{figure(values[first - 1], 4)} to {figure(values[first], 4)}, and gets "
            f"{amount(depth[first : flown + 1].max())} past it."
        )
        yield Incident("tunnelling", first, min(end, len(values) - 1), message)


def _behind_paddle(layout: Layout, point: int) -> bool:
    return any(
        line is not None and side * (layout.along[point] - line) > layout.motion.step
        for side, line in zip(SIDES, layout.paddles, strict=True)
    )


def _through_paddle(layout: Layout, end: int, line: float) -> Iterator[Incident]:
    """The paddle's size and anchor are not logged, so its reach is learnt from the balls that it returned."""
    motion, side = layout.motion, SIDES[end]
    tracks = [track for track in motion.recording.paddles if track.axis != layout.swapped]
    fitting = [track for track in tracks if track.end in (end, None) and _reach(layout, track, end)]
    # A paddle that follows the ball all the time fits the far end too, and alone proves nothing there.
    if len(tracks) == 1 and fitting and fitting[0].end is None and _reach(layout, fitting[0], 1 - end):
        return
    depth = side * (layout.along - line)
    start, stop = runs(depth > 0)
    last = stop - 1
    missed = (count_within(layout.along_turns.at, start - 1, last) == 0) & (start > 0)
    missed &= np.isin(last, layout.serves) | (depth[last] > PADDLE_STEPS * motion.step)
    for track in fitting:
        low, high = _reach(layout, track, end) or (0, 0)
        for offset in (-1, 0, 1):
            offsets = _offsets(layout, track, np.clip(start + offset, 0, last))
            missed &= (low <= offsets) & (offsets <= high)
    for first, final in zip(start[missed][:MOST_INCIDENTS].tolist(), last[missed].tolist(), strict=False):
        for track in fitting[:1]:
            low, high = _reach(layout, track, end) or (0, 0)
            paddle = track.position[motion.first[first]]
            message = (
                f"The ball passes the paddle line {layout.along_name} = {figure(line, 4)} at "
                f"{place(motion.position(first))}, {amount(layout.across[first] - paddle)} from "
                f"{track.name} = {figure(paddle, 4)}. This paddle has returned balls at offsets from "
                f"{amount(low)} to {amount(high)}."
            )
            yield Incident("tunnelling", first, final, message)


def _offsets(layout: Layout, track: PaddleTrack, points: Indices) -> Floats:
    return layout.across[points] - track.position[layout.motion.first[points]]


def _reach(layout: Layout, track: PaddleTrack, end: int) -> tuple[float, float] | None:
    """The ball's offsets from a paddle at which it is surely returned. None if it is not this end's."""
    turns, line = layout.along_turns, layout.paddles[end]
    if line is None:
        return None
    at_line = (turns.side == SIDES[end]) & (np.abs(turns.value - line) <= turns.stride)
    offsets = _offsets(layout, track, turns.at[at_line & (turns.company == 1)])
    offsets = offsets[np.isfinite(offsets)]
    if len(offsets) < KNOWN_RETURNS or np.ptp(offsets) > LONGEST_PADDLE * np.ptp(layout.across):
        return None
    edge = PADDLE_EDGE * float(np.ptp(offsets))
    return float(offsets.min()) + edge, float(offsets.max()) - edge
