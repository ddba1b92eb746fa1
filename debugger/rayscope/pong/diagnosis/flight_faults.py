"""Faults in open flight: jumps, reversals, flights that never arrive, and time that goes back."""

from collections.abc import Iterator

import numpy as np

from rayscope.pong.diagnosis.incidents import MOST_INCIDENTS, Incident, amount, place
from rayscope.pong.diagnosis.layout import Layout
from rayscope.pong.diagnosis.motion import Motion
from rayscope.pong.diagnosis.results import Ends
from rayscope.pong.diagnosis.runs import count_within, groups, merged, runs
from rayscope.pong.recording import Floats, Indices, Mask
from rayscope.pong.trajectory import TIMEOUT
from rayscope.values import counted, figure

SERVE_STEPS = 0.6
"""A jump that lands within this many steps of a serve point is a serve."""
SAME_CLOCK_FAULT = 120
"""Steps within which timestamps that go back are one incident."""
TIMEOUT_SLACK = 1.01
LONG_GAP_SECONDS = 0.5
"""In a longer gap between rows, the ball may have been to a paddle."""


def find_time_reversals(motion: Motion) -> Iterator[Incident]:
    backwards = motion.backwards
    for first, last in motion.woven[:MOST_INCIDENTS]:
        own = (backwards >= first - SAME_CLOCK_FAULT) & (backwards <= last + SAME_CLOCK_FAULT)
        back, backwards = backwards[own], backwards[~own]
        first, last = int(back.min(initial=first)), int(back.max(initial=last))
        middle = (first + last) // 2
        message = (
            f"Rows of two matches are interleaved up to line {motion.line(last + 1):,}: at line "
            f"{motion.line(middle):,} the ball is at {place(motion.position(middle))}, and next at "
            f"{place(motion.position(middle + 1))}."
        )
        ending = f" Time goes back {counted(len(back), 'time')}." if len(back) else ""
        yield Incident(
            "time_reversal", first + 1, last + 1, f"{message}{ending} These rows are not checked further."
        )
    starts, stops = groups(backwards, SAME_CLOCK_FAULT)
    for start, stop in zip(starts[:MOST_INCIDENTS], stops, strict=False):
        step, last = int(backwards[start]), int(backwards[stop - 1])
        earlier, later = motion.recording.time[motion.first[step : step + 2]]
        message = (
            f"Time goes back by {amount(earlier - later)} s, where a row usually adds {amount(motion.tick)} s"
        )
        again = f", and {counted(int(stop - start - 1), 'more time')} up to line {motion.line(last + 1):,}"
        yield Incident("time_reversal", step + 1, last + 1, f"{message}{again if last > step else ''}.")


def resets(layout: Layout) -> Mask:
    """Which jumps are serves, or pushes out of a paddle or wall."""
    motion = layout.motion
    jumps, spots = motion.jumps, layout.origins(layout.starts).ravel()
    (left, right), (low, high) = layout.paddles, layout.limits
    if left is not None and right is not None and low is not None and high is not None:
        spots = np.append(spots, complex(left + right, low + high) / 2)
    ordinary = layout.at_paddle(jumps) | (layout.at_wall(jumps) & ~motion.cut[jumps])
    origins = layout.origins(jumps + 1)
    for spot in spots:
        ordinary |= (np.abs(origins - spot) <= SERVE_STEPS * motion.step + motion.quantum).any(axis=0)
    return ordinary


def find_teleports(layout: Layout) -> Iterator[Incident]:
    for step in layout.motion.jumps[~resets(layout)][:MOST_INCIDENTS].tolist():
        yield _teleport(layout.motion, step)


def _teleport(motion: Motion, step: int) -> Incident:
    pace = np.median(motion.length[max(step - 5, 0) : step + 6])
    duration = f"{amount(motion.seconds[step])} s" if motion.timed else "one row"
    message = (
        f"The ball jumps {amount(motion.length[step])} in {duration}, from {place(motion.position(step))} to "
        f"{place(motion.position(step + 1))}. The steps around it are {amount(pace)} long."
    )
    return Incident("teleport", step + 1, step + 1, message)


def find_phantom_bounces(layout: Layout) -> Iterator[Incident]:
    motion = layout.motion
    cuts = np.flatnonzero(motion.cut)
    for turns, name, values, ends, what in (
        (layout.along_turns, layout.along_name, layout.along, layout.paddles, "paddle line"),
        (layout.across_turns, layout.across_name, layout.across, layout.limits, "wall"),
    ):
        stray = ~layout.at_paddle(turns.at) & ~layout.at_paddle(turns.leave)
        stray &= count_within(cuts, turns.at - 2, turns.leave + 1) == 0
        # One step proves no reversal: the last line may have been cut short.
        stray &= (turns.at > 1) & (turns.leave < len(values) - 2)
        if turns is layout.across_turns:
            stray &= ~layout.at_wall(turns.at)
            # Rounding keeps a shallow flight level from well before a paddle until well after it.
            stray &= count_within(layout.along_turns.at, turns.at + 1, turns.leave - 1) == 0
        for index in np.flatnonzero(stray & turns.leads)[:MOST_INCIDENTS]:
            point, leave = int(turns.at[index]), int(turns.leave[index])
            if turns.company[index] == 2 and turns.at[index + 1] == leave + 1:
                yield _teleport(motion, leave)
                continue
            into, out = values[point] - values[point - 1], values[leave + 1] - values[leave]
            message = (
                f"The ball reverses in {name} at {place(motion.position(point))}: its step goes from "
                f"{amount(into)} to {amount(out)}{_distance_to(ends, values[point], into, what, name)}."
            )
            yield Incident("phantom_bounce", leave + 1, leave + 1, message)


def _distance_to(ends: Ends, value: float, heading: float, what: str, name: str) -> str:
    if (end := ends[int(heading > 0)]) is None:
        return f", with no {what} known there"
    return f", {amount(abs(end - value))} short of the {what} {name} = {figure(end, 4)}"


def find_endless(layout: Layout) -> Iterator[Incident]:
    motion, along = layout.motion, layout.along
    near = np.zeros(len(along), bool)
    for line, edge in zip(layout.paddles, layout.open_range, strict=True):
        if line is not None:
            near |= np.abs(along - line) <= abs(edge - line)
    breaks = motion.cut.copy()
    breaks[motion.gaps] = motion.seconds[motion.gaps] > LONG_GAP_SECONDS
    near[merged(layout.along_turns.at, np.flatnonzero(breaks))] = True
    start, stop = runs(~near)
    flown: Floats = np.append(0, np.cumsum(np.where(breaks, 0, motion.seconds)))
    endless = flown[stop - 1] - flown[start] > TIMEOUT * TIMEOUT_SLACK
    bounces: Indices = count_within(layout.across_turns.at, start, stop)
    if not motion.timed:
        # The rate is a guess, and a slow crossing in a log of many rows a second is no fault.
        gone = layout.at_paddle(stop - 1) & (layout.paddles != (None, None))
        endless &= (bounces > 2) | gone
    for index in np.flatnonzero(endless)[:MOST_INCIDENTS]:
        first, last = int(start[index]), int(stop[index]) - 1
        message = (
            f"Since line {motion.line(first):,} the ball has moved for {TIMEOUT:g} s without nearing a "
            f"paddle. In {amount(flown[last] - flown[first])} s it bounces "
            f"{counted(int(bounces[index]), 'time')}, while {layout.along_name} goes from "
            f"{figure(along[first], 4)} to {figure(along[last], 4)}."
        )
        yield Incident("endless", int(np.searchsorted(flown, flown[first] + TIMEOUT)), last, message)
