"""Stage 3: the surfaces that explain the contacts. What the user declares is law."""

from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from rayscope.errors import InputError
from rayscope.pong.diagnosis.arrays import norm, typical
from rayscope.pong.diagnosis.contacts import SIDES, Contacts
from rayscope.pong.diagnosis.lines import AT_LINE, RUN_OUT, THROUGH, paddle_axis, paddle_line, tidy
from rayscope.pong.diagnosis.paddles import Arrivals, Paddle, find_arrivals, find_paddles, is_mallet
from rayscope.pong.diagnosis.track import FAR
from rayscope.pong.diagnosis.walls import Walls, find_walls
from rayscope.pong.field import Field
from rayscope.pong.recording import Anchor, Box, Ends, Floats, Indices, LogOptions, Mask
from rayscope.values import figure, figures

PADDLE_DEPTH = 0.06
"""Of the field: how far in front of its usual line a thick or round paddle may return the ball."""
MANY_STRAYS = 8


class Touch(IntEnum):
    """What explains a contact."""

    NOTHING = 0
    UNSEEN = 1
    """The log begins, ends or breaks off."""
    SERVE = 2
    PADDLE = 3
    """Or whatever else stands at a paddle's end, such as a back wall."""
    WALL = 4
    OBSTACLE = 5
    THING = 6
    """A mallet, or another ball."""


@dataclass(frozen=True, eq=False)
class Arena:
    along: int
    """The axis from paddle to paddle."""
    walls: tuple[Walls, ...]
    """Of each other axis, the main one first."""
    lines: Ends
    """Where `along` turns: at a paddle or a back wall."""
    open_range: tuple[float, float]
    """The part of `along` that is clear of the paddles."""
    arrivals: tuple[Arrivals | None, ...]
    paddles: tuple[Paddle | None, ...]
    """For each end."""
    anchor: Anchor | None
    obstacles: tuple[Box, ...]
    serves: Indices
    """The log's first point, and those from which the ball is put in play again."""
    touch: Indices
    """A `Touch` for each contact."""
    warnings: tuple[str, ...]

    @property
    def across(self) -> int:
        return self.walls[0].axis

    def ends(self, axis: int) -> Ends:
        return next((walls.limits for walls in self.walls if walls.axis == axis), self.lines)

    @property
    def hidden_paddle(self) -> bool:
        """No paddle's reach is known, or none at an end where the ball is missed."""
        known = [bool(paddle and paddle.sure) for paddle in self.paddles]
        misses = [own is not None and not own.returned.all() for own in self.arrivals]
        return not any(known) or any(missed > sure for missed, sure in zip(misses, known, strict=True))

    def at_paddle(self, along: Floats) -> Mask:
        return (along <= self.open_range[0]) | (along >= self.open_range[1])


def find_arena(contacts: Contacts, options: LogOptions) -> Arena:
    track, place, stride = contacts.flights.track, contacts.place, contacts.stride
    letters, warnings = track.recording.fields.axes, []
    if options.walls not in (None, *letters):
        cause = f"the walls are declared on {options.walls}, but the ball moves in {' and '.join(letters)}"
        raise InputError(cause, track.recording.path)
    in_obstacle = _in_boxes(contacts, options.obstacles, options.radius or 0)
    at_thing = _at_things(contacts)
    free = ~in_obstacle & ~at_thing
    along = paddle_axis(contacts, free, [at for at, letter in enumerate(letters) if letter != options.walls])
    found = [paddle_line(contacts, along, end, free) for end in (0, 1)]
    lines = options.paddles or _ends([line and tidy(line, track.step / 10) for line in found])
    returns, open_range = _paddle_zones(contacts, along, lines, options)
    at_paddle = returns | (place[along] <= open_range[0]) | (place[along] >= open_range[1])

    walls: list[Walls] = []
    for axis in sorted(set(range(len(letters))) - {along}, key=lambda at: (letters[at] != options.walls, at)):
        among = free & ~at_paddle & ~contacts.flipped[along]
        declared = options.limits if options.limits and not walls else (None, None)
        walls.append(find_walls(contacts, axis, among, declared))
        if options.field and declared == (None, None) and axis < 2:
            walls[-1], differences = _within_field(walls[-1], contacts, options)
            warnings += differences
    at_wall, outside = np.zeros((2, len(stride)), bool)
    for own in walls:
        for side, limit, seen in zip(SIDES, own.limits, own.seen, strict=True):
            for line in {limit, seen} - {None}:
                depth = side * (place[own.axis] - line)
                at_wall |= depth >= -AT_LINE * stride - track.noise
                outside |= depth > THROUGH * stride

    served, serves = _serves(contacts, along, open_range, at_paddle | outside)
    guessed = _bricks(contacts, free & ~at_paddle & ~at_wall, lines, along, served & contacts.far)
    if guessed:
        in_obstacle |= _in_boxes(contacts, guessed, 0)
        warnings.append(
            "the ball bounces off things that are not in the log, and is not checked there; if they are "
            f"bricks, declare the obstacles {figures(guessed[0], 4)}"
        )
    nudged = contacts.jump < 2 * stride
    touches = {
        Touch.SERVE: served & (contacts.far | ~at_wall | contacts.rests),
        Touch.UNSEEN: contacts.cut,
        Touch.THING: at_thing,
        Touch.OBSTACLE: in_obstacle & nudged,
        Touch.PADDLE: at_paddle,
        Touch.WALL: at_wall & ~contacts.flipped[along] & nudged,
    }
    touch = np.select(list(touches.values()), list(touches), Touch.NOTHING)
    lone = (touch == Touch.PADDLE) & returns & (contacts.turns[along] == 1) & ~contacts.rests
    arrivals = [
        None if line is None else find_arrivals(contacts, along, end, line, lone, touch == Touch.SERVE)
        for end, line in enumerate(lines)
    ]
    paddles, anchor = find_paddles(contacts, arrivals, walls[0].axis, options)
    at_ends = lines, open_range, tuple(arrivals), tuple(paddles), anchor
    return Arena(along, tuple(walls), *at_ends, options.obstacles + guessed, serves, touch, tuple(warnings))


def _ends(values: list[float | None]) -> Ends:
    low, high = values
    return (None, None) if low is not None and high is not None and low >= high else (low, high)


def _paddle_zones(
    contacts: Contacts, along: int, lines: Ends, options: LogOptions
) -> tuple[Mask, tuple[float, float]]:
    """The contacts that are returns, and the range that is clear of every paddle."""
    track, stride = contacts.flights.track, contacts.stride
    returns, edges = np.zeros(len(stride), bool), []
    length = float(np.ptp(contacts.place[along])) if None in lines else float(np.ptp(np.array(lines)))
    for end, (side, line) in enumerate(zip(SIDES, lines, strict=True)):
        outward = side * contacts.place[along]
        if line is None:
            # With no return to show the line, the ball is out where it is served from at this end.
            lost = outward[contacts.far & (outward > outward.max() - FAR * length)]
            edges.append(side * (lost.min() - track.step if len(lost) else np.inf))
            continue
        depth = 2 * (options.radius or 0) if options.paddles else PADDLE_DEPTH * length
        own = contacts.reversing(along, end) & (outward >= side * line - np.maximum(depth, AT_LINE * stride))
        returns |= own
        innermost = max(outward[own].min(initial=side * line), side * line - max(depth, track.step))
        edges.append(side * (innermost - AT_LINE * track.step))
    return returns, (float(edges[0]), float(edges[1]))


def field_ends(options: LogOptions, points: Floats, axis: int) -> tuple[float, float] | None:
    """Where the ball's centre should turn in the declared field, which starts at 0 or lies around it."""
    if options.field is None:
        return None
    radius = Field(*options.field, options.radius or 0).radius
    shares = points[:2] / np.array(options.field)[:, None]
    low = -options.field[axis] / 2 if shares.min() < -0.1 and shares.max() < 0.7 else 0.0
    return low + radius, low + options.field[axis] - radius


def _within_field(walls: Walls, contacts: Contacts, options: LogOptions) -> tuple[Walls, list[str]]:
    """The field gives the limits, except where the log plainly turns elsewhere."""
    track = contacts.flights.track
    low, high = field_ends(options, track.points, walls.axis) or (0, 0)
    limits: list[float | None] = [low, high]
    warnings = []
    for end, (given, seen) in enumerate(zip((low, high), walls.seen, strict=True)):
        if seen is None or abs(seen - given) <= track.step * (0.5 if options.radius is None else 1):
            continue
        if np.count_nonzero(walls.bounces.end == end) > 1 or abs(seen - given) < 0.1 * (high - low):
            limits[end] = seen
            warnings.append(
                f"the ball turns at {track.recording.fields.axes[walls.axis]} = {figure(seen, 4)}, not at "
                f"{figure(given, 4)} as the field and radius say, so the log's own limit is used"
            )
    return replace(walls, limits=_ends(limits), seen=_ends(limits)), warnings


def _in_boxes(contacts: Contacts, boxes: tuple[Box, ...], radius: float) -> Mask:
    inside, place = np.zeros(len(contacts.stride), bool), contacts.place[:2]
    for box in boxes:
        low, high = np.sort(np.reshape(box, (2, 2, 1)), axis=0)
        inside |= norm(place - np.clip(place, low, high)) <= radius + AT_LINE * contacts.stride
    return inside


def _serves(
    contacts: Contacts, along: int, open_range: tuple[float, float], out: Mask
) -> tuple[Mask, Indices]:
    """The jumps that put a new ball in play, and the points at which those from where it is `out` land."""
    track, place, found = contacts.flights.track, contacts.place[along], contacts.change
    landing = track.points[:, contacts.landing]
    # A push out of a paddle sends the ball back, and does not move it aside.
    aside = (
        norm(np.delete(landing - track.points[:, contacts.origin], along, axis=0)) > THROUGH * contacts.stride
    )
    served = out & (contacts.jump > 0) & (contacts.far | aside | contacts.rests | ~contacts.flipped[along])
    # A teleport keeps the velocity. A serve may come from short of a line that only late returns show.
    anew = contacts.far & (contacts.rests | found.turned() | found.gained())
    served |= anew & (np.minimum(place - open_range[0], open_range[1] - place) < PADDLE_DEPTH * track.extent)
    serves = np.append(0, contacts.landing[served & contacts.far])
    # A match may be started again at any time, from a serve point or from mid-field.
    middle = [[(typical(at, 0.02) + typical(at, 0.98)) / 2] for at in track.points]
    spots = np.hstack([track.points[:, serves[:50]], middle])
    served[anew] |= norm(landing[:, anew, None] - spots[:, None]).min(axis=1) <= THROUGH * track.step
    return served, serves


def _at_things(contacts: Contacts) -> Mask:
    """Contacts with a logged mallet, whose size the nearest of them show, or with another ball."""
    track, recording = contacts.flights.track, contacts.flights.track.recording
    point = (contacts.first + contacts.last) // 2
    row = track.sample[point]
    apart = np.full(len(row), np.inf)
    for thing in filter(is_mallet, recording.things):
        offsets = np.array([at[row] - track.points[axis, point] for axis, at in thing.position.items()])
        apart = np.fmin(apart, norm(offsets))
    size = min(typical(apart, 0.15), FAR * track.extent)
    near: Mask = np.isfinite(apart) & (apart <= 1.2 * size + 2 * contacts.stride)
    if len(recording.starts) > 1:
        order = np.argsort(recording.time[row])
        ball = np.searchsorted(recording.starts, row[order], side="right")
        together = (np.diff(ball) != 0) & (np.diff(recording.time[row[order]]) <= 3 * track.tick)
        together &= norm(np.diff(track.points[:, point[order]])) < FAR * track.extent
        together &= ~contacts.cut[order[:-1]] & ~contacts.cut[order[1:]]
        near[order[:-1][together]] = near[order[1:][together]] = True
    near &= ~contacts.far
    return near


def _bricks(contacts: Contacts, is_open: Mask, lines: Ends, along: int, served: Mask) -> tuple[Box, ...]:
    """A box round what turns the ball both before a line and behind it, at an end where no point is lost."""
    bounces = contacts.flipped.any(axis=0) & (contacts.jump == 0)
    for side, line in zip(SIDES, lines, strict=True):
        depth = side * (contacts.place[along] - (np.inf if line is None else line))
        near = np.abs(depth) < 1.5 * RUN_OUT * contacts.flights.track.extent
        before = bounces & near & is_open
        behind = bounces & near & contacts.flipped[along] & (depth > 2 * contacts.stride)
        # Or the line is the wall behind them, and they are many and all at that end.
        crowd = before.sum() >= max(MANY_STRAYS, np.count_nonzero(bounces & is_open))
        if (crowd or min(before.sum(), behind.sum()) >= 2) and not served[near].any():
            x, y = contacts.place[:2, before | behind]
            return ((float(x.min()), float(y.min()), float(x.max()), float(y.max())),)
    return ()
