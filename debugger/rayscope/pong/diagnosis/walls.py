"""Stage 3: the walls of one axis: where they are, their rule, and how much speed they keep."""

from dataclasses import dataclass

import numpy as np

from rayscope.pong.diagnosis.arrays import TINY, norm, typical
from rayscope.pong.diagnosis.contacts import SIDES, Contacts
from rayscope.pong.diagnosis.lines import AT_LINE, densest, tidy, wall_line
from rayscope.pong.diagnosis.track import FAR
from rayscope.pong.recording import Ends, Floats, Indices, Mask, WallRule
from rayscope.values import counted, figure

FIT = 0.06
"""Of a step toward the wall: how far a bounce may be from what a rule predicts, beside noise."""
FITTING_SHARE = 0.8
"""A rule must fit this share of the bounces; the rest may have lost a row, or be faults."""

RULES: dict[WallRule, str] = {
    "mirror": "the overshoot is reflected, which equals the fold",
    "clamp": "the ball is put on the limit and the overshoot is lost, so it falls behind the fold",
    "flip": "the velocity reverses on a tick, so the turning height varies and the ball strays from the fold",
    "pause": "the ball stays put for a tick while its velocity reverses, so it falls behind the fold",
}


@dataclass(frozen=True, eq=False)
class Bounces:
    """Single turns on one axis, clear of the corners. Heights are measured outward."""

    contact: Indices
    end: Indices
    extreme: Floats
    """The logged point nearest the wall."""
    apex: Floats
    """Where the lines in and out meet."""
    approach: Floats
    """The step toward the wall."""
    stalls: Mask
    whole: Mask
    """No row is missing from it."""
    noise: Floats

    def __getitem__(self, chosen: Mask) -> "Bounces":
        return Bounces(*(values[chosen] for values in vars(self).values()))

    def errors(self, rule: WallRule, limits: Ends = (None, None)) -> Floats:
        """How far each is from a rule, as a share of what is allowed. An unknown limit is the usual one."""
        if rule == "pause":
            return np.where(self.stalls, 0.0, 2.0)
        height = self.extreme if rule == "clamp" else self.apex
        usual = [
            typical(height[self.end == end]) if limit is None else SIDES[end] * limit
            for end, limit in enumerate(limits)
        ]
        wanted = self.extreme if rule == "flip" else np.array(usual)[self.end]
        # A clamped ball is on the very same value each time, rounded or not.
        exact = rule == "clamp" and limits == (None, None)
        allowed = 1e-3 * self.approach if exact else FIT * self.approach + 0.75 * self.noise
        errors: Floats = np.abs(height - wanted) / allowed + 2.0 * self.stalls
        return errors


@dataclass(frozen=True, eq=False)
class Walls:
    axis: int
    limits: Ends
    """As declared, or else as seen."""
    seen: Ends
    """Where the ball does turn, which differs from `limits` at a misplaced wall."""
    misplaced: tuple[Indices, Indices]
    """For each wall, the contacts that turn elsewhere than declared."""
    bounces: Bounces
    rule: WallRule | None
    fitting: list[WallRule]
    """The rules that give this very log. With none, `rule` is only the likeliest."""
    note: str
    keeps: tuple[float, float]
    """The shares of its speed that a bounce leaves the ball, away from the wall and along it."""


def find_walls(contacts: Contacts, axis: int, among: Mask, declared: Ends) -> Walls:
    """`among` are the contacts that no paddle or obstacle may have made."""
    lines = [wall_line(contacts, axis, end, among) for end in (0, 1)]
    every = _bounces(contacts, axis, among)
    outward = np.array(
        [np.nan if line is None else side * line for side, line in zip(SIDES, lines, strict=True)]
    )
    # A line is known only as well as the bounces that show it, which may be faster than this one.
    stride = contacts.stride[every.contact]
    at_line = np.abs(every.extreme - outward[every.end]) <= AT_LINE * np.maximum(stride, typical(stride))
    rule, fitting, note = _rule(every[at_line])
    step = contacts.flights.track.step
    seen = [_limit(every[at_line & (every.end == end)], rule, step, lines[end]) for end in (0, 1)]
    limits, misplaced = list(seen), [every.contact[:0]] * 2
    # Only a mirror and a clamp turn the ball at the limit itself, and not within a step of it.
    exact = rule in ("mirror", "clamp") and "flip" not in fitting and len(fitting) > 0 and at_line.sum() > 7
    for end, limit in enumerate(declared):
        if limit is not None:
            own = every[every.end == end]
            misplaced[end] = _misplaced(contacts, axis, end, own, limit, exact)
            wrong = own[np.isin(own.contact, misplaced[end])]
            limits[end], seen[end] = limit, _limit(wrong, rule, step, limit)
            at_line |= (every.end == end) & (np.abs(every.extreme - SIDES[end] * limit) <= AT_LINE * step)
    bounces = every[at_line]
    places = (limits[0], limits[1]), (seen[0], seen[1]), (misplaced[0], misplaced[1])
    return Walls(axis, *places, bounces, rule, fitting, note, _keeps(contacts, axis, bounces))


def _bounces(contacts: Contacts, axis: int, among: Mask) -> Bounces:
    track = contacts.flights.track
    lone = contacts.flipped[axis] & (contacts.turns[axis] == 1) & (contacts.flipped.sum(axis=0) == 1)
    at = np.flatnonzero(lone & among & (contacts.jump < 2 * contacts.stride) & ~contacts.rests)
    into, out = contacts.into.value[:, at], contacts.out.value[:, at]
    side, toward, away = np.sign(into[axis]), np.abs(into[axis]), np.abs(out[axis])
    # Whole numbers are exact where every step is the same.
    rounded = np.abs(into - into.round()).max(axis=0) + np.abs(out - out.round()).max(axis=0) > 1e-9
    noise = track.noise * (rounded | (track.quantum != 1) | (rounded.sum() > len(at) / 4))
    earlier, later = contacts.first[at] - np.arange(3)[:, None], contacts.last[at] + np.arange(3)[:, None]
    start, stop = track.points[:, earlier].mean(axis=1), track.points[:, later].mean(axis=1)
    ticks = (track.clock[later] - track.clock[earlier]).mean(axis=0)
    # Progress along the wall is a clock that neither jitters nor runs in a pause, unless noise drowns it.
    forward = norm(np.delete(into + out, axis, axis=0)) / 2
    usable = forward > np.maximum(8 * noise, toward / 20)
    progress = np.where(usable, norm(np.delete(stop - start, axis, axis=0)) / (forward + TINY), ticks)
    turn = contacts.turned[axis, at]
    waited = track.held[turn] >= 2 * track.hold
    # With no progress, a pause looks like a mirror that falls midway between two ticks.
    upright = waited & (forward < track.step / 100)
    counts_rows = track.ticks[turn] > 1.5
    stalls = (waited & ~upright) | (
        usable & (ticks - progress > 0.2 + 2 * track.jitter + noise / (forward + TINY))
    )
    stalls &= track.step >= 2 * noise
    moving = np.where(usable & (stalls | (noise < track.step / 50) | (track.jitter > 0.02)), progress, ticks)
    moving += upright * ~counts_rows * 1.0 - (stalls & ~usable & counts_rows)
    way_in = (side * (stop[axis] - start[axis]) + away * moving) / (toward + away)
    whole = (progress < ticks + 0.5) & (contacts.stride[at] < 1.5 * norm(into))
    heights = side * contacts.place[axis, at], side * start[axis] + toward * way_in
    return Bounces(at, (side > 0).astype(np.intp), *heights, (toward + away) / 2, stalls, whole, noise)


def _rule(bounces: Bounces) -> tuple[WallRule | None, list[WallRule], str]:
    """The rule, all that fit, and a sentence on them."""
    if not (count := len(bounces.contact)):
        return None, [], "The log has no wall bounce clear of the corners."
    errors = {rule: bounces.errors(rule) for rule in RULES}
    fitting = [rule for rule in RULES if (errors[rule] <= 1).mean() >= FITTING_SHARE]
    lost = float(np.mean((bounces.apex - bounces.extreme) / bounces.approach))
    if "mirror" in fitting and count > 3:
        # Where noise lets several fit, one wins by fitting far better. A clamp must also lose something.
        rivals = [rule for rule in fitting if rule != "clamp" or lost > FIT]
        best = min(rivals, key=lambda rule: float(np.minimum(errors[rule], 2).mean()))
        if np.minimum(errors[best], 2).mean() < 0.6 * np.minimum(errors["mirror"], 2).mean() - 0.02:
            fitting = [best]
    if fitting:
        rule, *others = fitting
        note = f"{rule.capitalize()}, from {counted(count, 'wall bounce')}: {RULES[rule]}."
        note += f" {' and '.join(others).capitalize()} would give this log too." * bool(others)
        if rule == "flip":
            note += f" The limits are known to within a step of {figure(float(bounces.approach.min()), 3)}."
        return rule, fitting, note
    note = f"No rule fits the {counted(count, 'wall bounce')} exactly; the log may leave out ticks."
    if count <= 3:
        return None, [], note
    farthest = np.array([bounces.extreme[bounces.end == end].max(initial=-np.inf) for end in (0, 1)])
    clamped = np.count_nonzero(bounces.extreme == farthest[bounces.end]) - 2 > 0.15 * count
    rule = "pause" if bounces.stalls.mean() > 0.5 else "clamp" if clamped else "flip"
    return rule, [], f"{note} The likeliest is {rule}: {RULES[rule]}."


def _limit(own: Bounces, rule: WallRule | None, step: float, otherwise: float | None) -> float | None:
    """Of the bounces off one wall."""
    if not len(own.contact):
        return None if otherwise is None else tidy(otherwise, step / 100)
    limit = typical(own.extreme if rule in ("clamp", "flip") else own.apex)
    if rule in ("flip", "pause"):
        # The ball turns within a step before the limit, or within a step past it.
        slack = own.noise.max() + 1e-3 * step
        short_of_it = own.apex.max() <= (own.apex + own.approach).min() + slack
        if short_of_it != ((own.apex - own.approach).max() <= own.apex.min() + slack):
            limit = float(own.apex.max() if short_of_it else own.apex.min())
        else:
            # Uneven ticks blur which it is. The slower a bounce, the nearer it is to the limit.
            limit = float(np.average(own.apex, weights=own.approach**-2.0))
    return tidy(SIDES[own.end[0]] * limit, step / 100 + (rule == "mirror") * float(own.noise.max()) / 2)


def _misplaced(contacts: Contacts, axis: int, end: int, own: Bounces, limit: float, exact: bool) -> Indices:
    """Turns that agree on another place than the declared one. A lone one far from it is a phantom bounce."""
    track, wanted = contacts.flights.track, SIDES[end] * limit
    ticks = contacts.stride[own.contact] / norm(contacts.into.value[:, own.contact])
    apart = np.abs(
        wanted - np.clip(wanted, np.minimum(own.extreme, own.apex), np.maximum(own.extreme, own.apex))
    )
    # A game may put the ball back a little inside the limit that it tests, however shallow the flight.
    loose = np.maximum(own.approach * ticks * (1.05 + 2 * track.jitter), track.step / 2)
    off = apart > (own.approach * ticks / 4 if exact else loose) + track.noise
    # A slight turn may reverse a shallow flight, but does not mirror it.
    off &= np.abs(contacts.into.value + contacts.out.value)[axis, own.contact] < own.approach
    members = np.sort(densest(contacts, axis, end, own.contact[off]))
    near = typical(apart[np.isin(own.contact, members)]) < FAR * np.ptp(contacts.place[axis])
    most = 2 * len(members) > len(off)
    return members if sum((near, most, len(members) > 1)) >= 2 else members[:0]


def _keeps(contacts: Contacts, axis: int, bounces: Bounces) -> tuple[float, float]:
    """What both walls agree on: of two that differ, the one nearer to keeping all."""
    into, out = contacts.into.value[:, bounces.contact], contacts.out.value[:, bounces.contact]
    error = (contacts.into.error + contacts.out.error)[bounces.contact]
    slip = (contacts.into.slip + contacts.out.slip)[bounces.contact]
    shares = []
    for part in ([axis], [other for other in range(len(into)) if other != axis]):
        old = norm(into[part]) + TINY
        ratio, doubt = norm(out[part]) / old, error / old + slip + 0.01
        walls = [(bounces.end == end) & (doubt < 0.2) & (old > norm(into) / 20) for end in (0, 1)]
        # Under gravity most bounces are the last small ones, which tell the least.
        walls = [own & (doubt <= 3 * doubt[own].min(initial=np.inf)) for own in walls]
        usual = [
            typical(ratio[own]) if abs(typical(ratio[own]) - 1) > typical(doubt[own]) else 1.0
            for own in walls
            if own.any()
        ]
        shares.append(sorted([*usual, 1.0])[1] if len(usual) == 2 else (*usual, 1.0)[0])
    return shares[0], shares[1]
