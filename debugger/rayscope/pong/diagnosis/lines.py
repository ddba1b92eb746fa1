"""Stage 3: the lines at which the ball turns, and which axis has the paddles."""

import numpy as np

from rayscope.pong.diagnosis.arrays import TINY, norm, runs, typical
from rayscope.pong.diagnosis.contacts import SIDES, Contacts
from rayscope.pong.diagnosis.track import FAR
from rayscope.pong.recording import Indices, Mask

AT_LINE = 1.5
"""Strides within which a turn is at a line."""
THROUGH = 2.2
"""A wall rule may carry the ball a stride past the line, and the line be a stride off. More is through."""
SURE_TURNS = 3
RUN_OUT = 0.25
"""Of the field: how far behind a paddle the goal or a back wall may be."""


def densest(contacts: Contacts, axis: int, end: int, turns: Indices) -> Indices:
    """The most of these turns that lie together. Of equal clusters, the outermost."""
    depth = -SIDES[end] * contacts.place[axis, turns]
    order = np.argsort(depth)
    stops = np.searchsorted(depth[order], depth[order] + AT_LINE * typical(contacts.stride[turns]), "right")
    start = int(np.argmax(stops - np.arange(len(turns)))) if len(turns) else 0
    return turns[order[start : stops[start]]] if len(turns) else turns


def wall_line(contacts: Contacts, axis: int, end: int, among: Mask) -> float | None:
    """The line that explains more turns than it leaves unexplained passages."""
    side, stride = SIDES[end], contacts.stride
    outward = side * contacts.place[axis]
    turns = np.flatnonzero(contacts.reversing(axis, end) & among)
    # A ball that passes a line and flies back speaks against it. One that never does may have tunnelled.
    flies_on = ~contacts.far & ~contacts.cut
    best, line = 0.0, None
    for _ in range(SURE_TURNS + 1):
        if not len(members := densest(contacts, axis, end, turns)):
            break
        level = typical(outward[members])
        stop = runs(outward > level + THROUGH * stride)[1]
        passes = np.where(flies_on[stop - 1], 1, 0.3).sum()
        if (merit := len(members) ** 1.5 - passes) > best:
            best, line = merit, side * level
        turns = turns[outward[turns] > outward[members].max()]
    return line


def paddle_line(contacts: Contacts, axis: int, end: int, among: Mask) -> float | None:
    """The ball passes a paddle's line at every miss, so its turns need only be many, or far out."""
    side = SIDES[end]
    outward = side * contacts.place[axis]
    turns = np.flatnonzero(contacts.reversing(axis, end) & among)
    if not len(turns):
        return None
    played = outward[: max(len(outward) - 1, turns[-1] + 1)]
    margin = RUN_OUT * float(np.ptp(played))
    if len(members := densest(contacts, axis, end, turns)) < SURE_TURNS:
        members = densest(contacts, axis, end, turns[outward[turns] >= played.max() - margin])
    if not len(members):
        return None
    # That may be a wall behind the paddle, which then shows as a second cluster.
    short = outward[members].min() - outward[turns]
    inner = densest(contacts, axis, end, turns[(short > contacts.stride[turns]) & (short < margin)])
    if len(inner) >= max(2, len(members) / 10):
        members = inner
    if 2 * np.count_nonzero(outward[members] == (usual := typical(outward[members]))) > len(members) > 1:
        return side * usual
    # A short step into the turn or out of it shows that the ball turned between two rows.
    steps, turn = contacts.flights.track.steps[axis], contacts.turned[axis, members]
    lost = np.maximum(
        side * (contacts.into.value[axis, members] - steps[turn - 1]),
        side * (steps[turn] - contacts.out.value[axis, members]),
    )
    return side * typical(outward[members] + lost.clip(0, contacts.stride[members]) / 2)


def paddle_axis(contacts: Contacts, among: Mask, candidates: list[int]) -> int:
    """Weighs what speaks for each: logged paddles, points lost, steered returns, and being the longest."""
    track, into, out, place = contacts.flights.track, contacts.into, contacts.out, contacts.place
    lines = [[wall_line(contacts, axis, end, among) for end in (0, 1)] for axis in range(len(track.points))]
    low, high = np.array(
        [
            [seen if line is None else line for line, seen in zip(own, (at.min(), at.max()), strict=True)]
            for own, at in zip(lines, place, strict=True)
        ]
    ).T
    span = np.abs(high - low) + TINY
    # 0 at the end that the ball heads for, and -1 at the other.
    ahead = np.where(into.value > 0, place - high[:, None], low[:, None] - place) / span[:, None]
    known = np.array([[line is not None for line in own] for own in lines])
    cornered = (ahead > -0.05) & (np.where(into.value > 0, known[:, 1:], known[:, :1]) | contacts.far)
    noise = into.error + out.error + (into.slip + out.slip + 0.04) * norm(into.value)

    # Paddles are usually on x, so another axis must be clearly longer.
    longest = int(np.argmax(span * np.where(np.arange(len(span)), 1, 1.1)))

    def evidence(axis: int) -> float:
        others = [other for other in range(len(span)) if other != axis]
        at_end = among & (ahead[axis] > -FAR) & ~cornered[others].any(axis=0)
        returns = at_end & contacts.flipped[axis] & ~contacts.far
        steered = returns & (norm((out.value - into.value)[others]) > noise)
        # A share, so that a long log's few odd wall bounces do not outweigh its few serves.
        weight = steered.sum() ** 2 / max(returns.sum(), 1) + (at_end & contacts.far).sum()
        # Where little else is known, any bounce that is no plain reflection is likelier a paddle's.
        weight += (returns & (contacts.altered(axis, (1, 1), by_speed=True) | (contacts.jump > 0))).any() / 2
        for thing in track.recording.things:
            slides = [other for other, at in thing.position.items() if (np.abs(np.diff(at[:5000])) > 0).any()]
            weight += 100 * (bool(slides) and axis not in slides)
        enclosed = all(None not in lines[other] for other in others)
        return float(weight + 1.5 * (enclosed and axis == longest))

    return max(candidates, key=evidence)


def tidy(value: float, error: float) -> float:
    """The number with the fewest decimals that is within `error`."""
    return next((round(value, n) for n in range(12) if abs(round(value, n) - value) <= error), value) + 0.0
