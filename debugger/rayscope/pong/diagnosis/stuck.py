"""A ball that rattles, slides along a wall, or freezes."""

from collections.abc import Iterator

import numpy as np

from rayscope.pong.diagnosis.incidents import MOST_INCIDENTS, Incident, amount, place
from rayscope.pong.diagnosis.layout import EARLY_RETURN, SIDES, Layout
from rayscope.pong.diagnosis.motion import SHORT_HOP, Motion
from rayscope.pong.diagnosis.runs import after, before, count_within, merged, runs
from rayscope.pong.diagnosis.turns import CHORD, RATTLE_TURNS, moves
from rayscope.pong.recording import Indices, Mask
from rayscope.values import figure

STUCK_TICKS = 3
CORNER_STEPS = 3
"""A reversal on the other axis within this many steps makes a corner."""
SERVE_WAIT = 3.0
"""Seconds for which a ball that is out may rest where the log shows no serve."""

_SLIDING = (
    "The ball is put back on the limit each tick, but its velocity is not reversed, or is reversed twice."
)
_FROZEN = "The update stopped, or the speed became 0: look for an exception in the loop, or a pause left on."


def find_stuck(layout: Layout) -> Iterator[Incident]:
    if len(layout.along_turns) or len(layout.across_turns):
        yield from _rattles(layout)
    yield from _slides(layout)
    yield from _freezes(layout)


def _awaits_serve(layout: Layout, points: Indices) -> Mask:
    """Where the ball has only just been put in play, or still rides on the paddle that will serve it."""
    motion = layout.motion
    far = motion.gaps[motion.length[motion.gaps] > SHORT_HOP * np.ptp(layout.along)]
    landing = before(merged(motion.jumps, motion.backwards, layout.serves, far), points, -1) + 1
    riding = (layout.along[points] == layout.along[landing]) & layout.at_paddle(points)
    if riding.any():
        riding &= (
            after(np.flatnonzero(moves(motion, layout.swapped)), landing - 1, len(motion.first)) >= points
        )
    waiting: Mask = riding | (points - landing <= 1)
    return waiting


def _surroundings(layout: Layout, point: int) -> str:
    """Such as `, 100 past the paddle line at x = 1160`."""
    here = np.array([point])
    for what, near, name, values, lines in (
        ("paddle line", layout.at_paddle(here), layout.along_name, layout.along, layout.paddles),
        ("wall", layout.at_wall(here), layout.across_name, layout.across, layout.limits),
    ):
        known = [(side, line) for side, line in zip(SIDES, lines, strict=True) if line is not None]
        for side, line in known if near[0] else ():
            depth = side * (float(values[point]) - line)
            if depth > -CORNER_STEPS * layout.motion.step:
                where = f"{amount(depth)} past" if depth > 0.1 * layout.motion.step else "at"
                return f", {where} the {what} {name} = {figure(line, 4)}"
    return ""


def _rattles(layout: Layout) -> Iterator[Incident]:
    for name, turns, others in (
        (layout.across_name, layout.across_turns, layout.along_turns),
        (layout.along_name, layout.along_turns, layout.across_turns),
    ):
        leaders = np.flatnonzero(turns.leads & (turns.company >= RATTLE_TURNS))
        count = turns.company[leaders]
        first, last = turns.at[leaders], turns.at[leaders + count - 1]
        cornered = count_within(others.at, first - CORNER_STEPS, last + CORNER_STEPS) > 0
        cornered |= layout.at_paddle(first) & layout.at_wall(first)
        stuck = (count >= RATTLE_TURNS + cornered) & ~_awaits_serve(layout, first + 1)
        for index in np.flatnonzero(stuck)[:MOST_INCIDENTS]:
            values = turns.value[leaders[index] : leaders[index] + count[index]]
            start = int(first[index])
            message = (
                f"The ball reverses in {name} {count[index]:,} times in a row, between "
                f"{figure(values.min(), 4)} and {figure(values.max(), 4)}{_surroundings(layout, start)}."
            )
            yield Incident("stuck", start + 1, int(last[index]), message)


def _slides(layout: Layout) -> Iterator[Incident]:
    """Level steps at a wall, more than rounding makes of a ball that came in at that slope."""
    motion = layout.motion
    cuts = np.flatnonzero(motion.cut)
    for axis, at_end in ((int(not layout.swapped), layout.at_wall), (int(layout.swapped), layout.at_paddle)):
        values, on_wall = motion.points[axis], axis != layout.swapped
        start, stop = runs(~moves(motion, axis) & ~motion.cut)
        long = stop - start >= STUCK_TICKS
        start, stop = start[long], stop[long]
        events = merged(cuts + 1, layout.along_turns.leave, layout.across_turns.leave)
        came_from = np.maximum(before(events, start + 1, 0), start - CHORD)
        steps_in = np.maximum(start - came_from, 1)
        slope = (np.abs(values[start] - values[came_from]) - motion.quantum) / steps_in
        sliding = (
            at_end(start) & ((stop - start - 2) * slope > 2 * motion.quantum) & (slope > 0.05 * motion.step)
        )
        if on_wall:
            # A paddle may return the ball level, at any height.
            sliding &= count_within(layout.along_turns.at, start - 2, start + CORNER_STEPS) == 0
        else:
            sliding &= layout.paddles != (None, None)
            sliding &= ~np.isin(stop, cuts)
        for first, last in zip(
            start[sliding][:MOST_INCIDENTS].tolist(), stop[sliding].tolist(), strict=False
        ):
            message = (
                f"The ball runs along the {'wall' if on_wall else 'paddle line'} for {last - first:,} ticks: "
                f"{motion.recording.fields.axes[axis]} stays at {figure(values[first], 4)}, "
                f"from {place(motion.position(first))} to {place(motion.position(last))}."
            )
            yield Incident("stuck", first + 1, last, message, _SLIDING)


def _freezes(layout: Layout) -> Iterator[Incident]:
    motion = layout.motion
    repeated = np.flatnonzero(motion.held > motion.usual_hold)
    if not len(repeated):
        return
    at_paddle, at_wall = layout.at_paddle(repeated), layout.at_wall(repeated)
    waiting = _awaits_serve(layout, repeated)
    habit = _habitual_hold(motion.held[repeated[~at_paddle & ~at_wall & ~waiting]], motion.usual_hold)
    anywhere = max(STUCK_TICKS * motion.usual_hold, habit + 2 if habit > 2 else 0)
    # Two pauses in a corner, and on top of them a repeated row where the log has those.
    allowed = anywhere + (at_paddle & at_wall) * (habit > motion.usual_hold)
    if motion.step < 2 * motion.quantum:
        # A ball this slow rests on a rounded position on its way in, and again on its way out.
        allowed *= 2
    frozen = repeated[(motion.held[repeated] > allowed) & ~waiting]
    frozen = frozen[~_ends_a_point(layout, frozen)]
    time = motion.recording.time
    first = motion.first[frozen]
    seconds = time[first + motion.held[frozen] - 1] - time[first]
    lasting = seconds > (STUCK_TICKS - 1) * motion.tick
    for point, duration in zip(frozen[lasting][:MOST_INCIDENTS].tolist(), seconds[lasting], strict=False):
        surroundings = _surroundings(layout, point)
        rows = f"{motion.held[point] - 1:,} more rows" + f" ({amount(duration)} s)" * motion.timed
        ending = ", until the log ends" if point == len(motion.first) - 1 else ""
        flips = _flips(motion, point)
        message = f"The ball stays at {place(motion.position(point))} for {rows}{surroundings}{ending}. "
        message += flips or f"In flight it moves {amount(motion.step)} a step."
        yield Incident("stuck", point, point, message, "" if surroundings or flips else _FROZEN, held=True)


def _flips(motion: Motion, point: int) -> str:
    """A sentence on the logged velocity, if it keeps reversing while the ball stays at `point`."""
    first = motion.first[point]
    for name, values in motion.recording.velocity_fields:
        own = values[first : first + motion.held[point]]
        if (count := np.count_nonzero(np.sign(own[1:]) * np.sign(own[:-1]) < 0)) >= STUCK_TICKS:
            opening = ", ".join(amount(value) for value in own[:4])
            return f"Meanwhile {name} flips its sign {count:,} times ({opening}, …), so it never gets out."
    return ""


def _habitual_hold(holds: Indices, usual: int) -> int:
    """The most rows that a flying ball fills as a matter of course: every lesser count occurs too."""
    seen = set(np.unique(holds).tolist())
    while usual + 1 in seen:
        usual += 1
    return usual


def _ends_a_point(layout: Layout, points: Indices) -> Mask:
    """Where the ball is out and rests: until the serve, or at the end of the match."""
    serves = layout.serves
    resting = np.isin(points, serves)
    if len(points) and points[-1] == len(layout.along) - 1:
        if len(serves):
            middle = sum(layout.open_range) / 2
            out = np.abs(layout.along[serves] - middle).min() - layout.motion.step
            resting[-1] = abs(layout.along[-1] - middle) >= out
        resting[-1] |= _is_first_out(layout)
    return resting


def _is_first_out(layout: Layout) -> bool:
    """Whether the log ends on a short rest at an end where no serve has shown how far a missed ball flies."""
    motion, last = layout.motion, len(layout.along) - 1
    time = motion.recording.time
    if time[-1] - time[motion.first[last]] > SERVE_WAIT or _flips(motion, last):
        return False
    start, end = float(layout.along[0]), float(layout.along[last])
    high = bool(end > layout.along[max(last - CHORD, 0)])
    if ((layout.along[layout.starts[1:] - 1] > sum(layout.open_range) / 2) == high).any():
        return False
    from_paddle, at_end = layout.at_paddle(np.array([0, last])).tolist()
    facing = layout.paddles[not high]
    if layout.paddles[high] is not None or (from_paddle and facing is not None):
        return bool(at_end)
    # A field is as long on either side of the serve, and often starts at 0.
    return bool(at_end) and abs(end - start) >= (1 - EARLY_RETURN) * abs(start - (facing or 0.0))
