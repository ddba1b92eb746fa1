"""A speed that changes away from the paddles."""

from collections.abc import Iterator

import numpy as np

from rayscope.pong.diagnosis.incidents import MOST_INCIDENTS, Incident, amount, place
from rayscope.pong.diagnosis.layout import Layout
from rayscope.pong.diagnosis.runs import after, before, groups, merged
from rayscope.pong.recording import Floats, Indices

CHANGE = 0.1
"""The least change of speed that counts, as a share, on top of what rounding and jitter make."""
WINDOW = 8
LEAST_WINDOW = 4
"""Steps over which the speeds before and after are measured."""
NOISE_MARGIN = 2.5
"""Times the change that a fifth of this log's windows show anyway."""
CLEAR_CHANGE = 1.5
LONG_WINDOW = 24
"""A change of under `CLEAR_CHANGE` times the least that counts must also show over this many steps."""
RATE_CHANGE = 1.4
RATE_BLOCK = 20
"""A tick rate has changed when three blocks of steps differ from three later ones by this factor."""

_PER_FRAME = "The speed is per frame instead of per second, or a second loop has started."


def find_speed_changes(layout: Layout) -> Iterator[Incident]:
    yield from _step_changes(layout)
    if layout.motion.timed and not layout.motion.per_second:
        yield from _rate_changes(layout)


def _plain_steps(layout: Layout) -> Indices:
    """Those in open flight, and clear of bounces, which shorten a step."""
    motion, (low, high) = layout.motion, layout.open_range
    plain = ~motion.cut & (layout.along[1:] > low) & (layout.along[1:] < high)
    plain[motion.jumps] = False
    # In a log that leaves out ticks, the ball sets off partway through the step that ends a wait.
    plain &= motion.held[:-1] <= 3 * motion.usual_hold
    if motion.per_second:
        plain &= motion.held[:-1] <= motion.usual_hold + (motion.usual_hold > 1)
    for turns in (layout.along_turns, layout.across_turns):
        plain[np.concatenate([turns.at - 1, turns.at, turns.leave - 1, turns.leave])] = False
    return np.flatnonzero(plain)


def _step_changes(layout: Layout) -> Iterator[Incident]:
    motion = layout.motion
    steps = _plain_steps(layout)
    if len(steps) < 2 * LEAST_WINDOW:
        return
    length, ticks = (np.append(0, np.cumsum(values[steps])) for values in (motion.length, motion.ticks))
    # Places are between plain steps. A leg runs from one return or serve to the next.
    legs = np.searchsorted(steps, merged(layout.along_turns.at, np.flatnonzero(motion.cut)))
    short = LEAST_WINDOW
    speed = np.maximum((length[short:] - length[:-short]) / (ticks[short:] - ticks[:-short]), 1e-300)
    change = np.abs(speed[short:] - speed[:-short]) / np.minimum(speed[short:], speed[:-short])
    noise = float(
        np.quantile(change[:: len(change) // 20_000 + 1], 0.6 if len(steps) < 40 * len(legs) else 0.8)
    )
    places = np.flatnonzero(change > CHANGE + noise) + short

    leg_start = before(legs, places + 1, 0)
    start = np.maximum(leg_start, places - WINDOW)
    stop = np.minimum(after(legs, places, len(steps)), places + WINDOW)
    fewest = np.minimum(places - start, stop - places)
    roomy = fewest >= LEAST_WINDOW
    places, leg_start, start, stop, fewest = (
        values[roomy] for values in (places, leg_start, start, stop, fewest)
    )

    def speeds(clock: Floats) -> tuple[Floats, Floats]:
        earlier, later = (
            np.maximum(length[b] - length[a], 1e-300) / np.maximum(clock[b] - clock[a], 1e-9)
            for a, b in ((start, places), (places, stop))
        )
        return earlier, later

    earlier, later = speeds(ticks)
    growth = np.log(later / earlier)
    rates = motion.length[steps[:20_000]] / motion.ticks[steps[:20_000]]
    unevenness = float(np.quantile(np.abs(np.diff(rates)) / rates[1:].clip(1e-300), 0.8))
    rounding = 2 * np.maximum(motion.quantum / np.minimum(earlier, later), unevenness) / fewest
    allowed = CHANGE + np.maximum(rounding, NOISE_MARGIN * noise * np.sqrt(LEAST_WINDOW / fewest))
    changed = np.abs(growth) > np.log1p(allowed)
    if motion.timed and not motion.per_second and changed.any():
        # Longer steps in rows that come less often are the same speed.
        by_time = speeds(np.append(0, np.cumsum(motion.seconds[steps])))
        changed &= np.log(by_time[1] / by_time[0]) * np.sign(growth) > 0.4 * np.abs(growth)

    found = np.flatnonzero(changed)
    undone = None
    for first, end in list(zip(*groups(places[found], 2), strict=True))[:MOST_INCIDENTS]:
        best = found[first + int(np.argmax(np.abs(growth[found[first:end]])))]
        own = steps[start[best] : places[best]], steps[places[best] : stop[best]]
        old, new = (float(np.median(motion.length[part] / motion.ticks[part])) for part in own)
        # One odd step moves the mean, but not the median.
        if abs(np.log(new / old)) < abs(growth[best]) / 2:
            continue
        if abs(growth[best]) < CLEAR_CHANGE * np.log1p(allowed[best]):
            at, leg_stop = places[best], after(legs, places[best : best + 1], len(steps))[0]
            wide = np.array([max(leg_start[best], at - LONG_WINDOW), at, min(leg_stop, at + LONG_WINDOW)])
            old, new = np.diff(length[wide]) / np.diff(ticks[wide])
            if np.log(new / old) / growth[best] < 0.7:
                continue
        if undone and undone[0] == leg_start[best] and abs(later[best] / undone[1] - 1) < allowed[best]:
            undone = None
            continue
        undone = leg_start[best], earlier[best]
        point = int(steps[places[best]])
        scale, unit = (1 / motion.tick, "a second") if motion.timed else (1, "a row")
        message = (
            f"The speed goes from {amount(earlier[best] * scale)} to {amount(later[best] * scale)} {unit} "
            f"(× {amount(later[best] / earlier[best])}) at {place(motion.position(point))}, in open flight."
        )
        yield Incident("speed_change", point + 1, point + 1, message)


def _rate_changes(layout: Layout) -> Iterator[Incident]:
    """The same steps at another rate, and for long enough not to be uneven timestamps."""
    motion = layout.motion
    count = len(motion.length) // RATE_BLOCK
    if count < 7:
        return
    seconds = np.clip(motion.seconds / motion.ticks, 0, RATE_BLOCK * motion.tick)
    for first, last in motion.woven:
        seconds[first : last + 1] = motion.tick
    blocks = np.maximum(seconds[: count * RATE_BLOCK].reshape(count, -1).mean(axis=1), 1e-9)
    windows = np.lib.stride_tricks.sliding_window_view(blocks, 7)
    earlier, later = windows[:, :3], windows[:, 4:]
    apart = np.maximum(later.min(axis=1) / earlier.max(axis=1), earlier.min(axis=1) / later.max(axis=1))
    found = np.flatnonzero(apart > RATE_CHANGE)
    undone = 0.0
    for first in groups(found, 2)[0][:MOST_INCIDENTS]:
        block = int(found[first])
        old, new = float(np.median(earlier[block])), float(np.median(later[block]))
        around = slice((block + 2) * RATE_BLOCK, (block + 6) * RATE_BLOCK)
        point = (
            around.start
            + int(np.argmin(np.cumsum(seconds[around] - (old + new) / 2) * np.sign(new - old)))
            + 1
        )
        strides = motion.length[point - RATE_BLOCK : point], motion.length[point : point + RATE_BLOCK]
        old_step, new_step = (float(np.median(part)) for part in strides)
        if abs(np.log(new_step / old_step)) > abs(np.log(new / old)) / 2 or abs(undone / new - 1) < CHANGE:
            undone = 0.0
            continue
        undone = old
        message = (
            f"Rows go from {amount(1 / old)} to {amount(1 / new)} a second while each step stays near "
            f"{amount(old_step)}, so the speed goes from {amount(old_step / old)} to "
            f"{amount(new_step / new)} a second."
        )
        yield Incident("speed_change", point + 1, point + 1, message, _PER_FRAME)
