"""Trajectory messages, one for each flight, played out into the samples that a game would have logged."""

from dataclasses import dataclass, field, replace

import numpy as np
from msgspec import structs

from rayscope.pong.diagnosis.arena import field_ends
from rayscope.pong.diagnosis.arrays import TINY, norm, spread, typical
from rayscope.pong.field import Field, fold
from rayscope.pong.recording import ROWS_PER_SECOND, Floats, Indices, LogOptions, Mask, Recording
from rayscope.pong.trajectory import TIMEOUT
from rayscope.values import figure

TIMER_SECONDS = 0.05
"""How early or late the server's timer may fire."""
MOST_SAMPLES = 1_000_000


@dataclass(frozen=True, eq=False)
class Messages:
    """Of n messages, as (along, across). Arrays that compare a flight with the next message are (n - 1,)."""

    position: Floats
    velocity: Floats
    """(2, n) units a second."""
    seconds: Floats
    """To the next message."""
    followed: Mask
    """The next message is of the same ball, and of the same match."""
    tolerance: float
    """How far from the last flight a message may start, its numbers being rounded."""
    paddles: tuple[float, float]
    limits: tuple[float, float] = (0.0, 1.0)
    starts: Indices = field(default_factory=lambda: np.zeros(0, np.intp))
    """(n,) each message's first sample, once it is played out."""
    speeds_known: bool = True

    @property
    def arrival(self) -> Floats:
        """Seconds to the next message: by distance where the timer can be that far off, else by the clock."""
        by_place = np.diff(self.position[0]) / (self.velocity[0, :-1] + TINY)
        return np.where(np.abs(by_place - self.seconds) <= TIMER_SECONDS, by_place, self.seconds)

    def ends(self, seconds: Floats) -> Floats:
        """(2, n - 1), unfolded."""
        ends: Floats = self.position[:, :-1] + self.velocity[:, :-1] * seconds
        return ends

    def misses(self, limits: tuple[float, float]) -> Floats:
        """How far each next message is from the flight before it."""
        along, across = self.position[:, 1:]
        by_place, by_clock = self.ends(self.arrival), self.ends(self.seconds)
        # A paddle may push the ball back to its line, and leave it at the height that it has reached.
        ends = np.array([by_place, by_clock, (by_place[0], by_clock[1])])
        misses: Floats = np.hypot(ends[:, 0] - along, fold(ends[:, 1], *limits) - across).min(axis=0)
        return misses

    @property
    def astray(self) -> Mask:
        """Which next messages neither go on from the last flight, nor put a new ball in play."""
        (along, across), (low, high), tolerance = self.position, self.paddles, self.tolerance
        reached = self.ends(self.seconds + TIMER_SECONDS)[0]
        arrived = (reached <= low + tolerance) | (reached >= high - tolerance)
        elsewhere = np.abs(along[1:] - np.clip(reached, low, high)) > 10 * tolerance
        halfway_up = np.abs(across[1:] - sum(self.limits) / 2) <= tolerance / 10
        at_start = norm(self.position[:, 1:] - self.position[:, :1]) <= tolerance / 10
        at_centre = halfway_up & (np.abs(along[1:] - (low + high) / 2) <= tolerance)
        serves = (arrived & (elsewhere | halfway_up)) | at_start | at_centre
        astray: Mask = (self.misses(self.limits) > tolerance) & ~serves & self.followed
        return astray & ~self._served_from_paddle(astray)

    def _served_from_paddle(self, astray: Mask) -> Mask:
        """Some games serve from the paddle that missed, at any height, once the ball is so far past it.

        That shows as several messages which are equally late, and off the path, among others that are on it.
        """
        (along, across), forward = self.position, self.velocity[0, :-1] + TINY
        by_place = np.diff(along) / forward
        past = (self.seconds - by_place) * np.abs(forward)
        late = astray & (self.seconds - by_place > TIMER_SECONDS / 2) & (by_place > 0)
        aside = late & (np.abs(fold(self.ends(by_place)[1], *self.limits) - across[1:]) > self.tolerance)
        alike: Mask = late & (np.abs(past - typical(past[aside])) <= TIMER_SECONDS / 2 * np.abs(forward))
        return alike & (1 < np.count_nonzero(alike & aside) < 0.75 * len(alike))


def play_out(
    recording: Recording, heading: Floats, options: LogOptions
) -> tuple[Recording, Messages, LogOptions]:
    """The samples, the messages that they came from, and the options with the walls that were taken."""
    points, letters = recording.position, recording.fields.axes
    swapped = options.walls == letters[0] if options.walls else _paddles_on_y(points, heading)
    order = [1, 0] if swapped else [0, 1]
    position, seconds = points[order], np.diff(recording.time)
    paddles = options.paddles or field_ends(options, points, order[0])
    paddles = paddles or (float(position[0].min()), float(position[0].max()))
    length = max(paddles[1] - paddles[0], float(np.ptp(position[1]))) or Field().width
    # Around a time that goes back, a message may follow one of another match.
    same_ball = ~np.isin(np.arange(len(seconds)) + 1, recording.starts)
    followed = same_ball & (np.convolve(np.append((seconds < 0) & same_ball, 0), [1, 1, 1])[1:-2] == 0)
    velocity, known = _velocity(position, heading[order], seconds * followed, options.speed)
    messages = Messages(position, velocity, seconds, followed, length / 100, paddles, speeds_known=known)

    limits = declared = options.limits or field_ends(options, points, order[1])
    if limits is None or (options.limits is None and options.radius is None):
        limits = _likeliest_limits(messages, limits, options.radius)
    taken = f"the walls were taken to be at {letters[order[1]]} = {figure(limits[0])} and {figure(limits[1])}"
    warnings = (f"{taken}; give the field and radius, or the limits, to be sure",) * (limits != declared)
    played, messages = _played(recording, replace(messages, limits=limits), same_ball, order)
    taken_options = {
        "walls": options.walls or letters[order[1]],
        "limits": limits,
        "wall_rule": None,
        "speed": None,
    }
    return replace(played, warnings=warnings), messages, structs.replace(options, **taken_options)


def _paddles_on_y(points: Floats, heading: Floats) -> bool:
    """A paddle's message is at an end of its axis, and reverses it. One that just mirrors may be a wall's."""
    steered = norm(np.diff(np.abs(heading))) > 0.01 * norm(heading[:, 1:])
    own = steered if steered.sum() > 2 else np.ones_like(steered)
    middle, span = (points.min(axis=1) + points.max(axis=1))[:, None] / 2, np.ptp(points, axis=1)[:, None]
    signs = (np.abs(points - middle) > 0.48 * span)[:, 1:] & (heading[:, 1:] * heading[:, :-1] < 0)
    on_x, on_y = (signs & own).sum(axis=1)
    return bool(on_y > on_x + max(own.sum() / 5, 1))


def _velocity(position: Floats, heading: Floats, seconds: Floats, speed: float | None) -> tuple[Floats, bool]:
    """In units a second, and whether the speeds rest on more than each flight's own time."""
    size = norm(heading) + TINY
    if speed is not None:
        return heading / size * speed, True
    # What each heading must be multiplied by to bring the ball to the next message on time.
    needed = np.diff(position[0]) / (heading[0, :-1] * seconds + TINY)
    valid = (needed > 0) & (seconds > 0) & (np.abs(heading[0, :-1]) > 1e-3 * size[:-1])
    # A flight that ends in a serve from mid-field tells nothing.
    valid &= np.abs(position[0, 1:] - (position[0].min() + position[0].max()) / 2) > np.ptp(position[0]) / 500
    usual = typical(needed[valid]) or 1.0
    if np.abs(size - 1).max() > 0.02:
        # A speed may be per tick or per millisecond. One that is nearly per second is that, or a fault.
        return heading * (1 if 1 / 3 < usual < 3 else usual), True
    steady = np.abs(needed[valid] / usual - 1) < 0.03
    if not len(steady) or steady.mean() > 0.75:
        return heading * usual, True
    # The ball speeds up, so each flight tells its own speed.
    own = np.flatnonzero(valid)
    latest = own[np.maximum(np.searchsorted(own, np.arange(len(size)), side="right") - 1, 0)]
    return heading * needed[latest], False


def _likeliest_limits(
    messages: Messages, declared: tuple[float, float] | None, radius: float | None
) -> tuple[float, float]:
    """The walls that join the most flights. The field's own are kept unless others do clearly better."""
    head, pairs = np.s_[..., :60], np.s_[:59]
    first = replace(
        messages,
        position=messages.position[head],
        velocity=messages.velocity[head],
        seconds=messages.seconds[pairs],
    )
    across = first.position[1]
    low, high = declared or (radius or 0.0, Field().height - (radius or 0.0))
    inset = max(float(messages.position[0].min()), 0.0) if radius is None else 0.0
    candidates = [(low, high), (low + inset, high - inset)]
    if declared is None:
        candidates.append((float(across.min()), float(across.max())))
        unfolded, shown = first.ends(first.arrival)[1], across[1:]
        # After k bounces the ball is shown at ±(unfolded - 2 j span), measured from a wall.
        for tiles in range(1, 9):
            for wall in dict.fromkeys((low, inset)) if tiles % 2 == 0 else ():
                for apart in (unfolded - shown, unfolded + shown - 2 * wall):
                    candidates += [(wall, wall + span) for span in np.abs(apart / tiles).round(2).tolist()]
            apart = unfolded + shown if tiles % 2 else unfolded - shown
            candidates += [(-half, half) for half in np.abs(apart / (2 * tiles)).round(2).tolist()]

    def merit(limits: tuple[float, float]) -> tuple[float, float]:
        # A start outside the walls counts against them, but may itself be the fault.
        outside = np.abs(across - np.clip(across, *limits)) > first.tolerance
        misses = np.minimum(first.misses(limits) / first.tolerance, 1)
        return 1.5 * (limits == (low, high)) - float(misses.sum() + outside.sum()), limits[1] - limits[0]

    roomy = (limits for limits in dict.fromkeys(candidates) if limits[1] - limits[0] > 1e-6)
    return max(roomy, key=merit, default=(0, 1))


def _played(
    recording: Recording, messages: Messages, same_ball: Mask, order: list[int]
) -> tuple[Recording, Messages]:
    """Each flight goes on until the next message, or else until it meets a paddle's line."""
    (along, _), forward = messages.position, messages.velocity[0]
    to_paddle = (np.where(forward > 0, *messages.paddles[::-1]) - along) / (forward + TINY)
    to_paddle = np.where((forward == 0) | (to_paddle <= 0), np.inf, to_paddle)
    has_next = np.append(same_ball & (messages.seconds >= 0), False)
    joins = has_next & np.append(messages.misses(messages.limits) <= messages.tolerance, False)
    to_next = np.where(has_next, np.append(messages.arrival, 0), TIMEOUT - 1)
    flown = np.maximum(np.where(joins, to_next, np.minimum(to_next, to_paddle)), 0)
    # Enough samples to show each bounce, however fast the ball is.
    rate = max(ROWS_PER_SECOND, 20 * typical(norm(messages.velocity), 0.9) / float(np.ptp(messages.limits)))
    rate = min(rate, min(MOST_SAMPLES, 3000 * len(flown)) / max(float(flown.sum()), 1))
    sizes = np.maximum(np.ceil(flown * rate), 1).astype(np.intp)
    count, message = spread(np.zeros_like(sizes), sizes + ~joins)
    share = count / sizes[message]
    position = messages.position[:, message] + messages.velocity[:, message] * flown[message] * share
    position[1] = np.where(count > 0, fold(position[1], *messages.limits), position[1])
    lasts = np.where(has_next, np.minimum(np.append(messages.seconds, 0), flown), flown)
    starts, column = np.flatnonzero(count == 0), recording.column
    # A message tells where the paddles are at its own instant, which ends a flight that it goes on from.
    nearest = np.where(share <= 0.5, message, np.where(joins[message], message + 1, -1))
    played = replace(
        recording,
        time=recording.time[message] + lasts[message] * share * (1 - 1e-6),
        position=position[order],
        lines=recording.lines[message],
        starts=tuple(starts[list(recording.starts)].tolist()),
        lost=tuple((int(np.searchsorted(message, at, "right")) - 1, a, b) for at, a, b in recording.lost),
        heading=None,
        things=tuple(
            replace(
                thing, position={axis: np.append(at, np.nan)[nearest] for axis, at in thing.position.items()}
            )
            for thing in recording.things
        ),
        prediction=None if recording.prediction is None else recording.prediction[message],
        column=column and (lambda name: column(name)[message]),
    )
    return played, replace(messages, starts=starts)
