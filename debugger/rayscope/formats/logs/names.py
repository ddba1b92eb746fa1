"""What a field's name says: `ball_x`, `BallX`, `data.ball.pos[0]` and `ballx` are all the ball's x."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

BALL = frozenset({"ball", "balls", "puck", "balle", "bola", "pelota", "palla"})
PADDLE = frozenset(
    {"paddle", "paddles", "pad", "bat", "racket", "player", "players", "left", "right"}
    | {"ai", "cpu", "com", "comp", "computer", "opponent", "enemy", "rival", "bot", "user", "human"}
    | {"mallet", "mallets", "striker", "pusher", "raquette"}
)
_NOT_A_BALL = frozenset(
    {"mouse", "cursor", "touch", "camera", "input", "size", "scale", "field", "screen", "canvas", "score"}
    | {"min", "max", "rot", "rotation", "acc", "accel", "acceleration", "spin"}
)
_PREDICTION = ("predict", "pred", "expect", "target", "intercept", "forecast")
_POSITION = frozenset({"pos", "position", "loc", "location", "center", "centre", "cor", "coord", "coords"})
_VELOCITY = frozenset({"v", "vel", "velocity", "speed", "d", "delta"})
_DIRECTION = frozenset({"dir", "direction", "heading"})
_UNITS = frozenset({"px", "pixels", "m", "cm", "units"})
SECONDS = frozenset({"s", "sec", "secs", "seconds"})
MILLISECONDS = frozenset({"ms", "msec", "millis", "milliseconds"})
_TIME = frozenset(
    {"t", "ts", "time", "timestamp", "datetime", "elapsed", "clock", "now", "date", "at", "ticks"}
)
_NOT_A_CLOCK = frozenset({"delta", "interval", "last", "left", "remaining", "ping", "latency", "duration"})
_AXES = {"x": "x", "y": "y", "z": "z", "[0]": "x", "[1]": "y", "[2]": "z"}

_WORD = re.compile(r"\[\d+\]|\d+|[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+")
_KNOWN = (
    BALL
    | PADDLE
    | _POSITION
    | _VELOCITY
    | _DIRECTION
    | {"x", "y", "z", "b", "id", "time", "stamp", "server", "game"}
)
_KNOWN_WORD = re.compile("|".join(sorted(_KNOWN, key=lambda word: (-len(word), word))))


@dataclass(frozen=True)
class Coordinate:
    stem: tuple[str, ...]
    """The words that the coordinates of one vector share."""
    axis: str
    quantity: Literal["position", "velocity", "direction"]
    owner: Literal["ball", "paddle", "other"] | None

    @property
    def may_be_ball(self) -> bool:
        return self.owner in ("ball", None)

    @property
    def likeness(self) -> tuple[bool, bool, int]:
        """Higher for a name more like the ball's plain position."""
        strange = [word for word in self.stem if word not in BALL | _POSITION]
        return self.owner == "ball", self.stem[-1:] != tuple(strange[-1:]) or not strange, -len(strange)


@lru_cache(maxsize=4096)
def words(name: str) -> tuple[str, ...]:
    found: list[str] = []
    for word in map(str.casefold, _WORD.findall(name)):
        parts = _KNOWN_WORD.findall(word)
        found += parts if "".join(parts) == word and word not in _TIME else [word]
    return tuple(found)


def owner_of(name_words: tuple[str, ...]) -> Literal["ball", "paddle", "other"] | None:
    """The innermost thing that a name mentions."""
    if name_words[:2] in (("p", "1"), ("p", "2")) and not BALL & set(name_words):
        return "paddle"
    for word in reversed(name_words):
        if word in BALL:
            return "ball"
        if word in PADDLE:
            return "paddle"
        if word in _NOT_A_BALL:
            return "other"
    return None


@lru_cache(maxsize=4096)
def coordinate(name: str) -> Coordinate | None:
    parts = [word for word in words(name) if word not in _UNITS]
    lettered = [index for index, word in enumerate(parts) if word in ("x", "y", "z")]
    if not lettered and not (parts and parts[-1] in _AXES):
        return None
    axis = _AXES[parts.pop(lettered[-1] if lettered else -1)]
    stem = tuple(parts)
    if not lettered and not set(stem[-1:]) & (BALL | _POSITION | _VELOCITY | _DIRECTION):
        return None
    if _DIRECTION & set(stem):
        return Coordinate(stem, axis, "direction", owner_of(stem))
    return Coordinate(stem, axis, "velocity" if _VELOCITY & set(stem[-2:]) else "position", owner_of(stem))


def is_ball_position(name: str) -> bool:
    found = coordinate(name)
    return found is not None and found.quantity == "position" and found.may_be_ball


@lru_cache(maxsize=4096)
def is_ball_id(name: str) -> bool:
    """Such as `id`, `ball`, `ball_id` or `data.balls[0].id`, but not `player_id` or `match_id`."""
    *owner, last = words(name) or ("",)
    if last in ("id", "uid", "index", "idx"):
        return owner_of(tuple(owner)) == "ball" or (last == "id" and set(owner) <= {"data", "payload"})
    return last in BALL and not owner


def is_prediction(name: str) -> bool:
    return any(word.startswith(_PREDICTION) for word in words(name))


def is_time(name: str) -> bool:
    parts = set(words(name))
    return (
        bool(parts & (_TIME | SECONDS | MILLISECONDS)) and not parts & _NOT_A_CLOCK and not coordinate(name)
    )


def is_speed(name: str) -> bool:
    parts = words(name)
    return parts[-1:] in (("speed",), ("velocity",)) and owner_of(parts) in ("ball", None)
