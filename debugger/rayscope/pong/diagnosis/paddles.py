"""Stage 3: the paddles: each time that the ball comes to one, and how far it reaches."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from rayscope.pong.diagnosis.arrays import count_within, norm, runs, spread, typical
from rayscope.pong.diagnosis.contacts import SIDES, Contacts
from rayscope.pong.diagnosis.lines import THROUGH
from rayscope.pong.diagnosis.track import Track
from rayscope.pong.recording import Anchor, Floats, Indices, LogOptions, Mask, Thing

Span = tuple[float, float]
_ANY = -np.inf, np.inf

KNOWN_RETURNS = 4
LONGEST_PADDLE = 0.5
"""Of the way between the walls."""
OUT_OF_ORDER = 1.3
"""Paddles are mostly logged low end first, so the other way round must explain this much more."""


@dataclass(frozen=True, eq=False)
class Arrivals:
    """Each time that the ball comes to one paddle's line."""

    point: Indices
    """Where it turns, or the first past the line."""
    last: Indices
    """The last point past the line."""
    returned: Mask
    near: Indices
    """(3, k) the points between which the game may have tested the paddle."""


@dataclass(frozen=True, eq=False)
class Paddle:
    """A logged paddle. Offsets are the ball's coordinate minus the paddle's."""

    thing: Thing
    position: Floats
    """(n,) for each sample, from wall to wall."""
    arrivals: Arrivals
    least: Floats
    most: Floats
    """The offset at each arrival. It is a range, since both move between two rows."""
    sure: Span | None = None
    """The offsets at which it surely returns the ball."""
    reach: Span | None = None
    """The offsets beyond which it surely does not."""
    edges: Span | None = None
    """To draw it by: the declared edges, or else those of its returns, from its logged point."""

    def within(self, offsets: Span | None) -> Mask:
        low, high = offsets or (np.inf, -np.inf)
        return (low <= self.least) & (self.most <= high)

    @property
    def note(self) -> str:
        """For a finding that rests on which end this paddle guards, if the log does not say."""
        if self.thing.end is not None or len(self.thing.position) > 1:
            return ""
        advice = "to be sure, name it left or right, or log its x and y"
        return f" That {self.thing.name} guards this end is inferred; {advice}."

    @property
    def beyond_reach(self) -> Mask:
        low, high = self.reach or _ANY
        return (self.most < low) | (self.least > high)


def find_arrivals(
    contacts: Contacts, along: int, end: int, line: float, returns: Mask, served: Mask
) -> Arrivals:
    track, side = contacts.flights.track, SIDES[end]
    depth, lost = side * (track.points[along] - line), contacts.origin[served]
    past = depth > 0
    # A game may serve in the very tick of the miss, so that no row shows the ball past the line.
    past[lost] |= depth[lost] + 2 * side * contacts.into.value[along, served] > 0
    start, stop = runs(past)
    # A miss ends in a serve or flies well past. Otherwise the log is just cut off.
    gone = (count_within(lost, start, stop - 1) > 0) | (depth[stop - 1] > THROUGH * track.step)
    flew_in = (count_within(contacts.put, start - 1, start) == 0) & ~np.isin(
        start - 1, contacts.origin[contacts.far]
    )
    # A ball that rattles in the paddle is past the line several times, and missed at none of them.
    back = contacts.reversing(along, end) & ~served
    reversals, _ = spread(contacts.turned[along, back], contacts.last[back] + 1)
    missed = gone & flew_in & (count_within(reversals, start - 1, stop) == 0)
    start, stop = start[missed], stop[missed]
    # A ball that comes back from well behind the paddle may have been served, and not returned.
    returns = returns & (side * (contacts.place[along] - line) < THROUGH * norm(contacts.into.value))
    # The paddle's face may be half a step before the line, which is where the ball turns.
    early = depth[start - 1] > (depth[start - 1] - depth[start]) / 2
    turn = contacts.turned[along, returns & contacts.reversing(along, end)]
    near = np.hstack([[turn - 1, turn, turn + 1], [start - 1 - early, start - 1, start]])
    point, last = np.append(turn, start), np.append(turn, stop - 1)
    order = np.argsort(point)
    return Arrivals(point[order], last[order], order < len(turn), near[:, order].clip(0, len(depth) - 1))


def find_paddles(
    contacts: Contacts, arrivals: list[Arrivals | None], across: int, options: LogOptions
) -> tuple[list[Paddle | None], Anchor | None]:
    """The logged paddle at each end, and the point of it that is logged."""
    track = contacts.flights.track
    height = float(np.ptp(contacts.place[across])) or track.extent
    things = [thing for thing in track.recording.things if across in thing.position and not is_mallet(thing)]
    things = things if len(track.points) == 2 else []
    rivals = [
        [None, *(_paddle(track, thing, own, across, height) for thing in things if own)] for own in arrivals
    ]
    ends = np.sort(contacts.place[1 - across])[[0, -1]]

    def misfit(pair: tuple[Paddle | None, ...]) -> tuple[float, float]:
        """By name or place, and then by what the reading leaves unexplained."""
        known = [each for each in pair if each]
        order = [things.index(each.thing) for each in known]
        fit, scatters = 100.0 * (len(set(order)) < len(order)), 0.0
        for end, each in enumerate(pair):
            if each and each.thing.end is not None:
                fit += -10 if each.thing.end == end else 100
            elif each and 1 - across in each.thing.position:
                fit += abs(typical(each.thing.position[1 - across]) - ends[end]) / track.extent * 20 - 10
            elif each:
                scatter = typical(np.abs(_offsets([each], returned=True).mean(axis=0) - _middle([each])))
                follows = _returned([each]) and 4 * scatter < LONGEST_PADDLE * height
                fit += -1 if len(things) == 2 or follows else 1
                scatters += scatter / height
        # Nearness only breaks a tie, since both paddles may follow the ball all the time.
        doubt = _unexplained(known, options) + scatters + 0.1
        return fit, doubt * (1 if order == sorted(order) else OUT_OF_ORDER)

    paddles = min(product(*rivals), key=misfit)
    known = [each for each in paddles if each]
    if options.paddle_size is None:
        return [each and _learnt(each, known, height) for each in paddles], None
    return [each and _declared(each, known, options) for each in paddles], _anchor(known, options)


def _unexplained(both: list[Paddle], options: LogOptions) -> float:
    """About how many bugs it takes for these paddles to guard these ends. One bug may strike often."""
    faults = []
    for each in (_declared(each, both, options) for each in both):
        returned, covered = each.arrivals.returned, each.within(each.sure or _returned(both, 1))
        faults += [np.count_nonzero(each.beyond_reach & returned), np.count_nonzero(covered & ~returned)]
    return float(np.sum(np.power(faults, 0.25)))


def _anchor(both: list[Paddle], options: LogOptions) -> Anchor | None:
    if not both or options.paddle_size is None or not (options.paddle_anchor or _returned(both, 1)):
        return None
    return options.paddle_anchor or ("top" if _middle(both) > options.paddle_size / 4 else "centre")


def _declared(paddle: Paddle, both: list[Paddle], options: LogOptions) -> Paddle:
    size, radius, anchor = options.paddle_size, options.radius or 0.0, _anchor(both, options)
    if size is None or anchor is None:
        return paddle
    low, high = (0.0, size) if anchor == "top" else (-size / 2, size / 2)
    # Some games test only the ball's centre, so its radius counts once a return has shown that it does.
    # A ball that grazes the very edge may fairly be missed.
    lowest, highest = _returned(both, 1) or (low, high)
    lowest = lowest if 0 < low - lowest <= radius else low
    sure = lowest + size / 20, (highest if 0 < highest - high <= radius else high) - size / 20
    # Others log the ball's corner, which is a radius off.
    return replace(paddle, sure=sure, reach=(low - 2 * radius, high + radius), edges=(low, high))


def is_mallet(thing: Thing) -> bool:
    """It moves in the plane, and not along a line."""
    return sum(len(np.unique(at[:5000])) > 3 for at in thing.position.values()) > 1


def _paddle(track: Track, thing: Thing, arrivals: Arrivals, across: int, height: float) -> Paddle:
    position, near = thing.position[across], arrivals.near
    ball, rows = track.points[across, near], track.sample[near]
    offsets = ball - position[rows]
    # A game may test the ball against the paddle of the tick before or after. That doubt is capped,
    # since a paddle that follows a very fast ball is in its way at every row.
    following = track.sample[np.minimum(near + 1, len(track.length))]
    ahead = ball[2] + (ball[2] - ball[1]) * ~arrivals.returned
    crossed = np.vstack(
        [
            offsets,
            ball[1:] - position[rows[:-1]],
            ball - position[following],
            [ahead - position[following[2]]],
        ]
    )
    crossed = crossed.clip(offsets.min(axis=0) - height / 30, offsets.max(axis=0) + height / 30)
    least, most = crossed.min(axis=0) - track.noise / 2, crossed.max(axis=0) + track.noise / 2
    return Paddle(thing, position, arrivals, least, most)


def _offsets(paddles: list[Paddle], *, returned: bool) -> Floats:
    """(2, k) the least and the most, at these paddles' returns or at their misses."""
    parts = [np.array([each.least, each.most])[:, each.arrivals.returned == returned] for each in paddles]
    offsets = np.hstack([np.zeros((2, 0)), *parts])
    return offsets.compress(np.isfinite(offsets[0]), axis=1)


def _middle(paddles: list[Paddle]) -> float:
    return typical(_offsets(paddles, returned=True).mean(axis=0))


def _returned(paddles: list[Paddle], fewest: int = KNOWN_RETURNS, within: Span = _ANY) -> Span | None:
    """The offsets between which these paddles have surely returned the ball."""
    least, most = _offsets(paddles, returned=True)
    own = (most >= within[0]) & (least <= within[1])
    return (float(most[own].min()), float(least[own].max())) if own.sum() >= fewest else None


def _learnt(paddle: Paddle, both: list[Paddle], height: float) -> Paddle:
    """The reach that the returns show. A few from beyond where others were missed are no part of it."""
    middle = _middle(both)
    least, most = _offsets(both, returned=True) - middle
    hits = np.sort(np.maximum(least, -most))
    misses = np.sort(np.abs(_offsets(both, returned=False) - middle).max(axis=0))
    # The edge is before the first miss, clear of the usual returns, that more misses than returns bear out.
    borne_out = np.arange(len(misses)) + 1 >= len(hits) - np.searchsorted(hits, misses)
    usual = 2 * typical(np.abs(least + most) / 2, 0.75)
    first, second = np.append(misses[borne_out & (misses > usual)], [np.inf] * 2)[:2].tolist()
    pooled = _returned(both, within=(middle - first, middle + first))
    if pooled is None:
        return paddle
    # A few returns show only part of a paddle, and the other one may show a little more.
    low, high = _returned([paddle], within=pooled) or pooled
    # That is all there is to go by where a bot keeps its paddle's very middle on the ball.
    more = (pooled[1] - pooled[0]) / 4
    sure = max(pooled[0], low - more), min(pooled[1], high + more)
    if not 0 < sure[1] - sure[0] < LONGEST_PADDLE * height:
        return paddle
    # The middle of the returns need not be the paddle's, so a return must be well beyond two misses.
    return replace(paddle, sure=sure, reach=(middle - 1.4 * second, middle + 1.4 * second), edges=sure)
