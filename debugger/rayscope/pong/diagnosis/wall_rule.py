"""What the game does on the tick that would take the ball past a wall."""

from dataclasses import dataclass

import numpy as np

from rayscope.pong.diagnosis.layout import SIDES, Layout, tidy
from rayscope.pong.diagnosis.motion import Motion
from rayscope.pong.diagnosis.results import Ends, WallRule
from rayscope.pong.diagnosis.runs import count_within
from rayscope.pong.diagnosis.turns import STILL, Legs, legs_around, velocity
from rayscope.pong.recording import Floats, Indices, Mask
from rayscope.values import counted, figure

FIT = 0.06
"""Of a step toward the wall: how far a bounce may be from what a rule predicts, beside rounding."""
FITTING_SHARE = 0.8
"""A rule must fit this share of the bounces; the rest may have lost a row, or be faults."""
STALL_TICKS = 0.2
"""The least loss of forward progress that is a pause. A log of every third tick shows a third of one."""
DECISIVE = 0.6
DECISIVE_BOUNCES = 4
"""Where rounding lets several rules fit, one wins by leaving under `DECISIVE` of the mirror's error."""
MOST_BOUNCES = 2000
_LEG_POINTS = np.arange(3)[:, None]

_DESCRIPTIONS: dict[WallRule, str] = {
    "mirror": "the overshoot is reflected, which equals the fold",
    "clamp": "the ball is put on the limit and the overshoot is lost, so it falls behind the fold",
    "flip": "the velocity reverses on a tick, so the turning height varies and the ball strays from the fold",
    "pause": "the ball stays put for a tick while its velocity reverses, so it falls behind the fold",
}


@dataclass(frozen=True)
class Walls:
    rule: WallRule | None
    note: str
    limits: Ends


@dataclass(frozen=True, eq=False)
class _Bounces:
    side: Floats
    extreme: Floats
    """The logged point nearest the wall."""
    apex: Floats
    """Where the lines in and out meet."""
    approach: Floats
    """The step toward the wall."""
    stalls: Mask

    def offsets(self, heights: Floats) -> Floats:
        """From the usual height at the same wall."""
        offsets = np.zeros(len(heights))
        for side in SIDES:
            if (own := self.side == side).any():
                offsets[own] = heights[own] - np.median(heights[own])
        return offsets


def find_walls(layout: Layout) -> Walls:
    motion, turns = layout.motion, layout.across_turns
    lone = count_within(layout.along_turns.at, turns.at - 2, turns.leave + 2) == 0
    lone &= layout.at_wall(turns.at) & (turns.leave - turns.at <= 1 + 4 * motion.quantum / motion.step)
    # With no progress forward, a pause looks like a mirror that falls midway between two ticks.
    slanted = lone & (np.abs(motion.steps[layout.swapped][turns.leave]) > STILL * motion.step)
    lone = slanted if slanted.any() else lone
    legs = legs_around(motion, turns[lone][:MOST_BOUNCES], (layout.along_turns, turns), len(_LEG_POINTS) - 1)
    if not (count := len(legs.turns)):
        return Walls(None, "The log has no wall bounce clear of the corners.", layout.limits)
    rounding = _rounding(motion)
    bounces = _measure(layout, legs, rounding)
    fitting = _fitting_rules(bounces, rounding)
    if not fitting:
        likeliest = _rule_between_rows(bounces, rounding)
        note = f"No rule fits the {counted(count, 'wall bounce')} exactly; the log may leave out ticks."
        note += f" The likeliest is {likeliest}: {_DESCRIPTIONS[likeliest]}." if likeliest else ""
        return Walls(likeliest, note, _limits(layout, bounces, None, rounding))
    rule, *others = fitting
    note = f"{rule.capitalize()}, from {counted(count, 'wall bounce')}: {_DESCRIPTIONS[rule]}."
    if others:
        note += f" {' and '.join(others).capitalize()} would give this log too."
    if rule == "flip":
        note += f" The limits are known to within a step of {figure(float(bounces.approach.min()), 3)}."
    return Walls(rule, note, _limits(layout, bounces, rule, rounding))


def _rounding(motion: Motion) -> float:
    """The quantum, unless the steps are constant: whole numbers are then exact."""
    changes = np.abs([np.diff(axis[:5000]) for axis in motion.steps])
    by_one = (np.abs(changes - motion.quantum) < motion.quantum / 2).any(axis=0)
    return motion.quantum if motion.per_second or by_one.mean() > 0.05 else 0.0


def _measure(layout: Layout, legs: Legs, rounding: float) -> _Bounces:
    motion, turns, clock = layout.motion, legs.turns, layout.clock
    speeds = (np.abs(velocity(motion, clock, legs.into)) + np.abs(velocity(motion, clock, legs.out))) / 2
    forward, approach = speeds[int(layout.swapped)], speeds[int(not layout.swapped)]
    earlier, later = turns.at - 1 - _LEG_POINTS, turns.leave + 1 + _LEG_POINTS

    def across_the_bounce(values: Floats) -> Floats:
        difference: Floats = (values[later] - values[earlier]).mean(axis=0)
        return difference

    ticks = across_the_bounce(clock)
    # Forward progress is a clock that neither jitters nor runs during a pause, unless rounding drowns it.
    usable = forward > np.maximum(8 * rounding, 0.05 * approach)
    progress = np.where(usable, np.abs(across_the_bounce(layout.along)) / np.where(usable, forward, 1), ticks)
    waited = _longest_hold(motion, turns.at, turns.leave) >= 2 * motion.usual_hold
    upright = waited & (forward <= STILL * motion.step)
    waited &= ~upright
    if motion.per_second:
        progress -= waited & ~usable
    else:
        ticks, progress = ticks + upright, progress + upright
    stalls = waited | (ticks - progress > STALL_TICKS + rounding / np.maximum(forward, 1e-9))
    # A ball this slow rests on its rounded positions anyway.
    stalls &= motion.step >= 2 * rounding
    moving = progress if rounding == 0 or motion.per_second else np.where(stalls, progress, ticks)
    middle = (layout.across[earlier] + layout.across[later]).mean(axis=0) / 2
    return _Bounces(
        turns.side,
        turns.value,
        middle + turns.side * approach * moving / 2,
        np.maximum(approach, 1e-12),
        stalls,
    )


def _longest_hold(motion: Motion, at: Indices, leave: Indices) -> Indices:
    return np.maximum(motion.held[at], motion.held[leave])


def _fitting_rules(bounces: _Bounces, rounding: float) -> list[WallRule]:
    """The best first."""
    if bounces.stalls.mean() >= FITTING_SHARE:
        return ["pause"]
    errors: dict[WallRule, Floats] = {
        "mirror": np.abs(bounces.offsets(bounces.apex)),
        "clamp": np.abs(bounces.offsets(bounces.extreme)),
        "flip": np.abs(bounces.apex - bounces.extreme),
    }
    allowed = FIT * bounces.approach + 0.75 * rounding
    # A clamped ball is on the very same value each time, rounded or not.
    limits = {"mirror": allowed, "clamp": 1e-3 * bounces.approach, "flip": allowed}
    fitting = [rule for rule, error in errors.items() if (error <= limits[rule]).mean() >= FITTING_SHARE]
    lost = float((bounces.side * (bounces.apex - bounces.extreme) / bounces.approach).mean())
    mean = {rule: float(np.minimum(errors[rule], 2 * allowed).mean()) for rule in fitting}
    if "mirror" in fitting and len(allowed) >= DECISIVE_BOUNCES:
        # A ball that loses nothing at a constant height is only keeping time with the ticks.
        best = min((rule for rule in fitting if rule != "clamp" or lost > FIT), key=mean.__getitem__)
        if mean[best] < DECISIVE * mean["mirror"] - 1e-3 * float(bounces.approach.mean()):
            return [best]
    return fitting


def _rule_between_rows(bounces: _Bounces, rounding: float) -> WallRule | None:
    """For a log that shows only some ticks, and so only some of the bounces as they happened."""
    near = np.abs(bounces.offsets(bounces.apex)) <= bounces.approach + rounding
    if len(near) < DECISIVE_BOUNCES or near.mean() < FITTING_SHARE:
        return None
    if bounces.stalls.mean() > 0.5:
        return "pause"
    outward = bounces.side * bounces.extreme
    outermost = [own == own.max() for side in SIDES if len(own := outward[bounces.side == side])]
    repeats = sum(np.count_nonzero(own) - 1 for own in outermost)
    return "clamp" if repeats > (0.2 if rounding else 0.1) * len(near) else "flip"


def _limits(layout: Layout, bounces: _Bounces, rule: WallRule | None, rounding: float) -> Ends:
    limits = list(layout.limits)
    for end, side in enumerate(SIDES):
        if not (own := bounces.side == side).any():
            continue
        limit = float(np.median((bounces.extreme if rule in ("clamp", "flip") else bounces.apex)[own]))
        if rule in ("flip", "pause") and not np.isnan(edge := _flip_limit(bounces, own, side, rounding)):
            limit = edge
        limits[end] = tidy(limit, 0.01 * layout.motion.step + (rounding / 2 if rule == "mirror" else 0))
    return limits[0], limits[1]


def _flip_limit(bounces: _Bounces, own: Mask, side: float, rounding: float) -> float:
    """The ball turns within a step before the limit, or within a step past it. NaN if both or neither fit."""
    outward, approach = side * bounces.apex[own], bounces.approach[own]
    slack = rounding + 1e-3 * float(approach.mean())
    short_of_it = outward.max() <= (outward + approach).min() + slack
    past_it = (outward - approach).max() <= outward.min() + slack
    if short_of_it == past_it:
        return np.nan
    return float(side * (outward.max() if short_of_it else outward.min()))
