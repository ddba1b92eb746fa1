"""Stage 2: what lies between two flights, be it a bounce, a serve or a fault. The arena tells which."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rayscope.pong.diagnosis.arrays import TINY, count_within, norm, spread, typical
from rayscope.pong.diagnosis.flights import Change, Flights, Velocity, change, fit_flights
from rayscope.pong.diagnosis.track import FAR, Track
from rayscope.pong.recording import Floats, Indices, Mask

SIDES = (-1.0, 1.0)
"""The way out at the low end of an axis, and at the high end."""
SUDDEN = 0.25
"""Of a step: a change from one step to the next by more than this, beside noise, is a break."""
JUMP = 0.75
"""Of a step: the ball has jumped when it is this far from anywhere that its velocity could take it."""
LEAST_ALTERED = 0.015
"""Radians by which a bounce may change the angle, beside noise. Of the speed it is twice this share."""
UNSEEN_TICKS = 2.3
"""That any step may hold, since rows get lost."""
GAP_TICKS = 3.5
"""After this long without a row, the ball may have done anything within its speed."""
LONGEST_SNAPSHOT = 20
"""Rows between two snapshots that a client interpolates."""


@dataclass(frozen=True, eq=False)
class Contacts:
    """Of k contacts. The first and the last are the log's ends, and flight i leads from contact i."""

    flights: Flights
    first: Indices
    last: Indices
    """(k,) points. The steps between them are the contact's own, and belong to no flight."""
    into: Velocity
    out: Velocity
    turns: Indices
    """(axes, k) how often the ball reverses."""
    turned: Indices
    """(axes, k) the point of the first reversal, or else the middle one."""
    stride: Floats
    """How far the ball can go here from one true sample to the next."""
    jump: Floats
    """How far it is moved besides, or 0 if that is within `JUMP`."""
    origin: Indices
    landing: Indices
    """The points before and after the jump. Both are the middle one where there is none."""
    rests: Mask
    """The ball stays in one place for longer than a pause."""
    cut: Mask
    """The log does not show one side: it begins, ends or breaks off here."""
    snapshot: int = 1
    """Rows from one true sample to the next: over 1 where those between are interpolated."""

    @cached_property
    def change(self) -> Change:
        return change(self.into, self.out)

    @cached_property
    def flipped(self) -> Mask:
        """(axes, k) the ball leaves the other way. At the top of an arc it only turns."""
        into, out = self.into, self.out
        sure = np.abs(out.value - into.value) > into.error + out.error
        flipped: Mask = (into.value * out.value < 0) & sure & ~self.cut
        return flipped

    @cached_property
    def far(self) -> Mask:
        """The jumps that are too long for a push out of a paddle or wall."""
        return self.jump > FAR * self.flights.track.extent

    @cached_property
    def put(self) -> Indices:
        """The points at which the ball is put down: at the log's start, after a cut and after a jump."""
        cuts = np.flatnonzero(self.flights.track.cut)
        return np.sort(np.concatenate([[0], self.landing[self.jump > 0], cuts + 1]))

    def at(self, points: Indices) -> Indices:
        """The last contact that begins at or before each point."""
        return np.searchsorted(self.first, points, side="right") - 1

    def reversing(self, axis: int, end: int) -> Mask:
        """Where the ball turns back from one end of an axis, once or in a rattle."""
        turns: Mask = self.flipped[axis] | (self.turns[axis] > 2)
        turns &= (SIDES[end] * self.into.value[axis] > 0) & ~self.far
        return turns

    def altered(self, axis: int, keeps: tuple[float, float], *, by_speed: bool) -> Mask:
        """Where the ball leaves otherwise than off a wall that keeps these shares, across it and along it."""
        factors = np.where(np.arange(len(self.turns)) == axis, -keeps[0], keeps[1])[:, None]
        # Gravity goes on working in the tick of the bounce, on one side of it or the other.
        error = self.into.error + norm(self.flights.gravity)
        found = change(replace(self.into, value=self.into.value * factors, error=error), self.out)
        return found.turned(LEAST_ALTERED) | (found.gained(2 * LEAST_ALTERED) & by_speed)

    @cached_property
    def place(self) -> Floats:
        """(axes, k) where the ball turns on each axis, or where it jumps from."""
        point = np.where(self.jump > 0, self.origin, self.turned)
        return np.take_along_axis(self.flights.track.points, point, axis=1)


def find_contacts(track: Track) -> Contacts:
    """Cuts the track wherever its velocity may break, and joins it again where it proves not to."""
    first, last = _joined(*_sudden_breaks(track))
    for _ in range(2):
        contacts = _measured(track, first, last)
        track, first, last = _without_hiccups(contacts)
        if not len(breaks := fit_flights(track, last[:-1], first[1:]).breaks()):
            break
        first, last = _joined(np.append(first, breaks - 1), np.append(last, breaks + 1))
    else:
        track, first, last = _without_hiccups(_measured(track, first, last))
    if not np.array_equal(first, contacts.first) or track is not contacts.flights.track:
        contacts = _measured(track, first, last)
    if (snapshot := _snapshot_rows(contacts)) > 1:
        wide = _joined(np.maximum(first - snapshot, 0), np.minimum(last + snapshot, last[-1]))
        contacts = _measured(track, *wide, snapshot)
    return contacts


def _sudden_breaks(track: Track) -> tuple[Indices, Indices]:
    """First and last point of each reversal, rest, cut, and step that is unlike the one before."""
    end = len(track.length)
    velocity, speed = track.steps / track.ticks, track.length / track.ticks
    allowed = (SUDDEN + 2 * track.jitter) * np.maximum(np.minimum(speed[1:], speed[:-1]), track.step / 2)
    sudden = np.flatnonzero(norm(np.diff(velocity)) > allowed + 2.5 * track.noise) + 1
    # A few lost rows or long frames in a row are no flight.
    following = np.append(sudden[1:], end + 4)[: len(sudden)]
    lasting = np.where(
        (following - sudden <= 3) & (speed[sudden] > 1.4 * speed[sudden - 1]), following, sudden
    )
    cuts, rests = np.flatnonzero(track.cut), _rests(track)
    spans = [
        (np.array([0, end]), np.array([0, end])),
        (sudden, lasting),
        (cuts, cuts + 1),
        (rests - 1, rests + 1),
    ]
    for turns in track.turns:
        # Rounding keeps a shallow flight level for a while. If that is long, it bounces in the middle.
        level = turns.leave - turns.at
        inset = np.where(level > 12, (level - 1) // 2, 0)
        spans.append((turns.at + inset - 1, turns.leave - inset + 1))
    first, last = (np.concatenate(ends).clip(0, end) for ends in zip(*spans, strict=True))
    return first, last


def _rests(track: Track) -> Indices:
    return np.flatnonzero(track.held > 3 * track.hold)


def _joined(first: Indices, last: Indices) -> tuple[Indices, Indices]:
    """Breaks are one contact unless a flight of two steps lies between them."""
    order = np.argsort(first, kind="stable")
    first, last = first[order], np.maximum.accumulate(last[order])
    apart = first[1:] - last[:-1] >= 2
    return first[np.append(True, apart)], last[np.append(apart, True)]


def _measured(track: Track, first: Indices, last: Indices, snapshot: int = 1) -> Contacts:
    flights = fit_flights(track, last[:-1], first[1:])
    middle = (first + last) // 2
    chord, at = flights.chord, (track.clock[first] + track.clock[last]) / 2
    arriving = flights.end(np.maximum(flights.stop - chord, flights.start), flights.stop, at[1:])
    leaving = flights.end(flights.start, np.minimum(flights.start + chord, flights.stop), at[:-1])
    into, out = _sides(arriving, leaving)

    counts, turned = [], []
    for turns in track.turns:
        at_turn = (turns.at + turns.leave) // 2
        counts.append(count_within(at_turn, first, last))
        turned.append(np.where(counts[-1], np.append(at_turn, 0)[np.searchsorted(at_turn, first)], middle))
    cut = count_within(np.flatnonzero(track.cut), first, last - 1) > 0
    cut[[0, -1]] = True

    step, owner = spread(first, last)
    speed = np.maximum(np.maximum(norm(into.value), norm(out.value)), track.step / 10)
    off, took, is_gap = _off_course(track, step, into.value[:, owner], out.value[:, owner], speed[owner])
    jumped = (off > JUMP * speed[owner] + 2 * track.noise) & ~track.cut[step]
    # Where the flight on one side is not known, only a far jump is sure to be one.
    jumped &= ~cut[owner] | (off > FAR * track.extent)
    within_reach = took * speed[owner]
    blind = is_gap & (within_reach > np.where(jumped, track.length[step] / 1.3, FAR * track.extent))
    cut[owner[blind]] = True
    stride, jump, origin, landing = speed * snapshot, np.zeros(len(first)), middle.copy(), middle.copy()
    np.maximum.at(stride, owner, speed[owner] * took * ~(jumped | blind))
    np.maximum.at(jump, owner[jumped], off[jumped])
    # Where one contact is written several times, the last stays.
    origin[owner[jumped][::-1]], landing[owner[jumped]] = step[jumped][::-1], step[jumped] + 1
    rests = count_within(_rests(track), first, last) > 0
    reversals = np.array(counts), np.array(turned)
    return Contacts(
        flights, first, last, into, out, *reversals, stride, jump, origin, landing, rests, cut, snapshot
    )


def _sides(arriving: Velocity, leaving: Velocity) -> tuple[Velocity, Velocity]:
    """From the flights' ends to the contacts'. At the log's ends, the known side stands in for the other."""
    if not len(arriving.error):
        still = Velocity(np.zeros((len(arriving.value), 1)), np.zeros(1), np.zeros(1))
        return still, still
    parts = list(zip(vars(arriving).values(), vars(leaving).values(), strict=True))
    into = (np.concatenate([leaves[..., :1], arrives], axis=-1) for arrives, leaves in parts)
    out = (np.concatenate([leaves, arrives[..., -1:]], axis=-1) for arrives, leaves in parts)
    return Velocity(*into), Velocity(*out)


def _off_course(
    track: Track, step: Indices, into: Floats, out: Floats, speed: Floats
) -> tuple[Floats, Floats, Mask]:
    """How far each step ends from anywhere that the two velocities could take it, the ticks that it took,
    and whether rows are missing from it.

    An axis on which the ball keeps its way tells how long the step took, as far as the clock allows.
    """
    moved, ticks, steps = track.steps[:, step], track.ticks[step], track.length[step] / speed
    low, high = np.minimum(np.minimum(into, out), 0), np.maximum(np.maximum(into, out), 0)
    # In a corner, a wall may turn the ball just before a paddle turns it back.
    turning = (into * out < 0).any(axis=0)
    moved = np.where(turning, np.abs(moved) * np.sign(low + high + TINY), moved)
    slower = np.where(into * out > 0, np.minimum(np.abs(into), np.abs(out)), 0)
    needed = (moved * np.sign(into) + track.noise) / (slower + TINY)
    needed = np.where(slower > speed / 10, needed, np.inf).min(axis=0, initial=np.inf)
    elapsed = track.seconds[step] / track.tick * track.timed
    if track.timed:
        allowed = 1.3 * elapsed + 0.75 + track.lateness
    else:
        # A long frame is any long step. Where steps are even, ticks come whole.
        plausible = (track.jitter > 0.01) | (np.abs(steps - steps.round()) < 0.02 + 2 * track.noise / speed)
        allowed = np.where(turning, 2 * GAP_TICKS, steps + 1) * plausible
    took = np.clip(needed, ticks, np.maximum(allowed, UNSEEN_TICKS * ticks))
    is_gap = (elapsed > GAP_TICKS) & (np.minimum(norm(moved - into), norm(moved - out)) > speed / 2)
    # However long a gap is, a ball that lands far off was served, or did something else unseen.
    took = np.where(is_gap, np.minimum(took, FAR * track.extent / speed), took)
    # No frame is so short that the ball goes back, so such a step has also lost its own length.
    lost = -np.sign(into) * slower * (moved * np.sign(into) < -track.noise)
    off = norm(moved + lost - np.clip(moved, low * took, high * took))
    return off, np.where(is_gap, elapsed, np.minimum(took, np.maximum(steps, ticks))), is_gap


def _without_hiccups(contacts: Contacts) -> tuple[Track, Indices, Indices]:
    """Drops the contacts after which the ball flies on as before, and mends the clock over their steps.

    Such are a lost row, a long frame and the top of an arc.
    """
    track, found = contacts.flights.track, contacts.change
    real = contacts.cut | contacts.rests | (contacts.jump > 0) | found.turned() | found.gained()
    real |= contacts.flipped.any(axis=0) | (contacts.turns > 1).any(axis=0)
    step, owner = spread(contacts.first[~real], contacts.last[~real])
    velocity = ((contacts.into.value + contacts.out.value) / 2)[:, ~real][:, owner]
    speed, moved = norm(velocity) + TINY, track.steps[:, step]
    ticks = np.maximum((moved * velocity).sum(axis=0) / speed**2, 1e-3)
    aside = norm(moved - velocity * ticks) > SUDDEN * speed + 2 * track.noise
    real[np.flatnonzero(~real)[owner[aside]]] = True
    odd = (np.abs(ticks - track.ticks[step]) * speed > SUDDEN * speed / 2 + 2 * track.noise) & ~aside
    if odd.any():
        mended = track.ticks.copy()
        mended[step[odd]] = ticks[odd]
        track = replace(track, ticks=mended)
    return track, contacts.first[real], contacts.last[real]


def _snapshot_rows(contacts: Contacts) -> int:
    """Interpolation cuts each bounce into two bends, one snapshot apart, with a slower flight between.

    Easing toward the latest snapshot rounds it off over many steps instead.
    """
    middle, flipped = (contacts.first + contacts.last) // 2, contacts.flipped & (contacts.jump == 0)
    into, between, out = contacts.into.value[:, :-1], contacts.out.value[:, :-1], contacts.out.value[:, 1:]
    rows = np.diff(middle)
    short_cut = (flipped[:, :-1] != flipped[:, 1:]) & (into * out < 0) & (rows <= LONGEST_SNAPSHOT)
    short_cut &= np.abs(between) < 0.9 * np.minimum(np.abs(into), np.abs(out))
    rows = rows[short_cut.any(axis=0)]
    usual = typical(rows.astype(float))
    if np.count_nonzero(np.abs(rows - usual) <= 1) >= max(2, 0.15 * np.count_nonzero(flipped.any(axis=0))):
        return int(usual)
    track, (axis, contact) = contacts.flights.track, np.nonzero(flipped & (contacts.turns == 1))
    # Under any wall rule, the second step before a turn and the second after it are whole ones.
    steps = np.clip(contacts.turned[axis, contact] + np.array([[-2], [2]]), 0, len(track.length) - 1)
    pace = np.abs(track.steps[axis, steps]) / track.ticks[steps] + 2 * track.noise
    whole = np.abs([contacts.into.value[axis, contact], contacts.out.value[axis, contact]])
    eased = (pace < (0.8 - 2 * track.jitter) * whole).any(axis=0) & (pace > 2 * track.noise).all(axis=0)
    eased &= contacts.flights.motion != "gravity"
    return LONGEST_SNAPSHOT // 2 if eased.sum() >= max(3, 0.4 * len(eased)) else 1
