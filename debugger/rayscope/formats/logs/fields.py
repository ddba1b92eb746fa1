"""Which of a log's fields are the ball, the time and the paddles."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rayscope.errors import InputError, suggestion
from rayscope.formats.logs.columns import Columns
from rayscope.formats.logs.names import coordinate, is_ball_id, is_prediction, is_speed, is_time, words
from rayscope.formats.table import name_key
from rayscope.pong.recording import Floats, LogOptions, Mask

RISING_SHARE = 0.7
"""Of a clock's changes, at least this share go forward."""
COMMON_SHARE = 0.1
"""A vector in fewer rows than this share of the commonest is a one-off, such as a start position."""
MOST_PADDLE_FIELDS = 8
_LISTED_FIELDS = 20
_ADDED_CLOCKS = ("websocket.time", "line.time")

Preview = Mapping[str, Floats]


class FieldError(InputError):
    """The ball's fields were not found, or a field that the user named is not there."""

    def __init__(self, cause: str, path: Path, available: Iterable[str]) -> None:
        self.available = tuple(available)
        listed = ", ".join(self.available[:_LISTED_FIELDS]) + ", …" * (len(self.available) > _LISTED_FIELDS)
        super().__init__(f"{cause} (its numeric fields: {listed})" if listed else cause, path)


@dataclass(frozen=True)
class Choice:
    position: tuple[str, ...]
    """Two fields, or three in a 3D game."""
    time: str | None
    heading: tuple[str, ...]
    """Direction or velocity: one field for each of `position`, or none."""
    speed: str | None
    paddles: tuple[str, ...]
    velocity: tuple[str, ...]
    """Of a log of states. Like `paddles`, it only adds evidence."""
    prediction: str | None
    balls: tuple[tuple[tuple[str, ...], str | None], ...]
    """For each ball that a row holds: its position, and the field that may tell it from others."""
    rows: int
    """How many rows of the preview hold the ball."""

    @property
    def needed(self) -> list[str]:
        """The fields without which a row is of no use."""
        return [name for name in (*self.position, self.time, *self.heading, self.speed) if name]


def choose(columns: Columns, options: LogOptions, path: Path) -> Choice:
    preview = columns.preview
    x, y, time = (name and _named(name, preview, path) for name in (options.x, options.y, options.t))
    if columns.unnamed and not (x or y):
        time, x, y = _by_place(preview, time)
    position = (x, y) if x and y else _position(preview, x or None, y or None)
    if len(position) < 2:
        raise FieldError("no ball position was found", path, preview)
    if position[0] == position[1]:
        raise FieldError(f'x and y are both "{position[0]}"', path, preview)
    rows = np.isfinite(preview[position[0]]) & np.isfinite(preview[position[1]])
    beside = {name: values[rows] for name, values in preview.items() if _accompanies(values, rows)}
    if time is None:
        clocks = [name for name in beside if is_time(name) and _rises(beside[name])]
        time = min(clocks, key=lambda name: _clock_rank(name, beside[name]), default=None)
    heading = _heading(beside, position) if time else ()
    speed = next(filter(is_speed, beside), None) if heading else None
    paddles = [
        name
        for name in beside
        if (c := coordinate(name))
        and (c.owner, c.quantity) == ("paddle", "position")
        and not is_prediction(name)
    ]
    velocity = () if heading else tuple(next(iter(_vectors(beside, "velocity", "direction")), {}).values())
    prediction = _named(options.prediction, preview, path) if options.prediction else None
    slots = [position] if heading or x or y else _siblings(preview, position)
    balls = tuple((slot, _id_of(slot, preview, alone=len(slots) == 1)) for slot in slots)
    extras = tuple(paddles[:MOST_PADDLE_FIELDS]), velocity, prediction, balls
    return Choice(position, time or None, heading, speed, *extras, int(rows.sum()))


def _siblings(preview: Preview, position: tuple[str, ...]) -> list[tuple[str, ...]]:
    """The balls of one row, such as `ball1_x` and `ball2_x`, or the items of `balls`."""

    def pattern(vector: tuple[str, ...]) -> tuple[object, ...]:
        stem = found.stem if (found := coordinate(vector[0])) and found.owner == "ball" else (vector[0],)
        own = (
            word
            for at, word in enumerate(stem)
            if not word.strip("[]").isdigit() and stem[at - 1 : at] != ("balls",)
        )
        return len(vector), *own

    vectors = [tuple(vector.values()) for vector in _vectors(preview, "position")]
    return sorted(vector for vector in vectors if pattern(vector) == pattern(position)) or [position]


def _id_of(position: tuple[str, ...], preview: Preview, *, alone: bool) -> str | None:
    rows, beside = np.isfinite(preview[position[0]]), position[0].rpartition(".")[0]
    names = [name for name in preview if is_ball_id(name) and _accompanies(preview[name], rows)]
    names = [name for name in names if alone or name.rpartition(".")[0] == beside != ""]
    # The number of a message is an id too, but a new one in each row.
    return next((name for name in names if 3 * len(np.unique(preview[name][rows])) <= rows.sum()), None)


def _named(name: str, preview: Preview, path: Path) -> str:
    """The field that the user means: by its whole name, in any spelling, or by the end of its path."""
    given = words(name)
    for matches in (
        [field for field in preview if field == name],
        [field for field in preview if name_key(field) == name_key(name)],
        [field for field in preview if words(field)[-len(given) :] == given],
    ):
        if len(matches) == 1:
            return matches[0]
    raise FieldError(f'there is no one field "{name}"{suggestion(name, preview)}', path, preview)


def _by_place(preview: Preview, time: str | None) -> tuple[str | None, str | None, str | None]:
    """Time, x and y of a table without a header, if it has nothing else."""
    names = list(preview)
    if len(names) == 3 and _rises(preview[names[0]]):
        return names[0] if time is None else time, names[1], names[2]
    return (time, names[0], names[1]) if len(names) == 2 else (time, None, None)


def _vectors(preview: Preview, *quantities: str) -> list[dict[str, str]]:
    """The vectors that may be the ball's, each as its fields by axis."""
    by_stem: dict[tuple[str, ...], dict[str, str]] = {}
    for name in preview:
        if (found := coordinate(name)) and found.quantity in quantities and found.may_be_ball:
            by_stem.setdefault(found.stem, {}).setdefault(found.axis, name)
    return [dict(sorted(vector.items())) for vector in by_stem.values() if len(vector) > 1]


def _position(preview: Preview, x: str | None, y: str | None) -> tuple[str, ...]:
    vectors = [tuple(vector.values()) for vector in _vectors(preview, "position")]
    counts = {vector: int(np.isfinite(preview[vector[0]]).sum()) for vector in vectors}

    def rank(vector: tuple[str, ...]) -> tuple[object, ...]:
        found = coordinate(vector[0])
        moves = any(len(np.unique(preview[name])) > 2 for name in vector)
        common = counts[vector] >= COMMON_SHARE * max(counts.values())
        return (x or y) in vector, moves, common, found and found.likeness, counts[vector]

    best = max(vectors, key=rank, default=())
    if not best or not (x or y):
        return best
    others = [name for name in best if name not in (x, y)]
    return (x, others[0] if x in best else others[1]) if x else (others[0], y or "")


def _accompanies(values: Floats, rows: Mask) -> bool:
    return 2 * int(np.isfinite(values[rows]).sum()) > int(rows.sum())


def _rises(values: Floats) -> bool:
    changes = np.diff(values[np.isfinite(values)])
    rising, falling = int((changes > 0).sum()), int((changes < 0).sum())
    # Two matches in one log go back at every other row, but not over two rows.
    woven = len(changes) > 2 and float(np.mean(changes[1:] + changes[:-1] > 0)) > RISING_SHARE
    return rising > 0 and (rising >= RISING_SHARE * (rising + falling) or woven)


def _clock_rank(name: str, values: Floats) -> tuple[bool, bool, bool, int]:
    """Least for the game's own clock, with a new reading in most rows and the plainest name."""
    is_coarse = 2 * len(np.unique(values)) < len(values)
    # `ticks` may be pygame's milliseconds, or only a count of frames.
    return is_coarse, "ticks" in words(name), name in _ADDED_CLOCKS, len(words(name))


def _heading(beside: Preview, position: tuple[str, ...]) -> tuple[str, ...]:
    """The direction's fields, if the rows are trajectory messages: most turn, far from the last."""
    axes = [found.axis if (found := coordinate(name)) else "" for name in position]
    if not set(position) <= set(beside):
        return ()
    for vector in (*_vectors(beside, "direction"), *_vectors(beside, "velocity")):
        if all(axis in vector for axis in axes):
            names = tuple(vector[axis] for axis in axes)
            heading, points = (
                np.nan_to_num([beside[name] for name in group], posinf=0, neginf=0)
                for group in (names, position)
            )
            turned = (np.diff(heading) != 0).any(axis=0)
            far = np.abs(np.diff(points)).max(axis=0) > np.ptp(points, axis=1).max() / 4
            if not len(turned) or (turned.mean() > 0.5 and (turned & far).mean() > 1 / 3):
                return names
    return ()
