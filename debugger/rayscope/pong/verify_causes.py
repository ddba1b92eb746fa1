"""Why an answer is wrong: the usual mistakes are made on purpose, to see which give the same answer."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from rayscope.pong.field import fold
from rayscope.pong.verify_cases import Case
from rayscope.values import Vec2

TOLERANCE = 0.05
"""In field units. It lets through single-precision arithmetic and answers printed with two decimals."""
MOST_MISTAKES_AT_ONCE = 3


@dataclass(frozen=True)
class Cause:
    name: str
    title: str
    advice: str


SIGNED_MODULO = Cause(
    "signed-modulo",
    "% on a negative y",
    "In JavaScript, C, C# and Java, % keeps the sign of y. Use y - H * floor(y / H).",
)
TRUNCATED_TILE = Cause(
    "truncated-tile",
    "tile of a negative y",
    "Round the tile down, not toward zero, and test for odd with tile & 1: -1 % 2 is -1 in most languages.",
)
RADIUS_IGNORED = Cause(
    "radius-ignored", "radius ignored", "The centre turns at R and H - R: fold y - R by H - 2R, and add R."
)
NOT_NORMALISED = Cause(
    "not-normalised", "direction not normalised", "Divide the direction by its length before using it."
)
FIXED_FIELD = Cause(
    "fixed-field", "field size ignored", "Take the height from the case, not from a constant."
)
ONE_BOUNCE = Cause(
    "one-bounce", "only one bounce", "One reflection is too few for a long flight. Fold with a modulo."
)
NOT_MIRRORED = Cause(
    "not-mirrored", "odd tiles not mirrored", "The ball wraps round. In an odd tile show H - m, not m."
)
NOT_FOLDED = Cause("not-folded", "y not folded", "The answer is the unfolded y. Fold it into the field.")
CLAMPED = Cause("clamped", "y clamped to the wall", "The ball stays on the wall. Reflect the overshoot.")
ROUNDED = Cause("rounded", "rounded or imprecise", "The answer is within a unit. Round only when drawing.")
NOT_A_NUMBER = Cause(
    "not-a-number",
    "not a number",
    "Look for a division by zero, such as by direction x in a vertical flight.",
)
ON_A_WALL = Cause("on-a-wall", "exactly on a wall", "Check < against <= where y is a multiple of the height.")
WRONG_X = Cause("wrong-x", "wrong x", "x is position x + direction x * speed * time, with a unit direction.")
WRONG_Y = Cause("wrong-y", "wrong y before any bounce", "y is position y + direction y * speed * time.")
WRONG_NEGATIVE = Cause(
    "negative-y", "wrong fold of a negative y", "Take tile = floor(y / H) and m = y - H * tile, also below 0."
)
WRONG_FOLD = Cause(
    "wrong-fold", "wrong fold", "With m = y mod H, show H - m in odd tiles and m in even ones."
)

_BEFORE_THE_FOLD = (NOT_NORMALISED, RADIUS_IGNORED, FIXED_FIELD)
_IN_THE_FOLD = (SIGNED_MODULO, TRUNCATED_TILE, NOT_FOLDED, ONE_BOUNCE, NOT_MIRRORED, CLAMPED)
_SUSPECTS = [
    mistakes
    for count in range(1, MOST_MISTAKES_AT_ONCE + 1)
    for mistakes in combinations((*_BEFORE_THE_FOLD, *_IN_THE_FOLD), count)
    if len(set(mistakes) & set(_IN_THE_FOLD)) <= 1
]


def explain(wrong: Mapping[Case, Vec2], cases: Sequence[Case]) -> dict[Case, Cause]:
    """A cause for each wrong answer, in the same order.

    Several mistakes can give one answer by chance, so those that best predict all the answers go first.
    """
    answers = {case: wrong.get(case, case.expected) for case in cases}
    predicted = {
        mistakes: {case for case, got in answers.items() if _gives(case, mistakes, got)}
        for mistakes in (_SUSPECTS if wrong else ())
    }
    ranked = sorted(predicted, key=lambda mistakes: -len(predicted[mistakes]))
    causes = {}
    for case, got in wrong.items():
        mistakes = next((mistakes for mistakes in ranked if case in predicted[mistakes]), ())
        needed = (cause for cause in mistakes if not _gives(case, set(mistakes) - {cause}, got))
        causes[case] = next(needed, None) or _symptom(case, got)
    return causes


def mistaken_folds(unfolded: float, shown: float, limits: Vec2, radius: float, tolerance: float) -> list[str]:
    """Each usual mistake that shows an unfolded height at `shown`, with its cure."""
    low, high = limits
    suspects = [
        (RADIUS_IGNORED, low - radius, high + radius),
        *((cause, low, high) for cause in _IN_THE_FOLD),
    ]
    return [
        f"{cause.title[0].upper()}{cause.title[1:]}. {cause.advice}"
        for cause, start, stop in suspects
        if any(abs(start + y - shown) <= tolerance for y in _folds(unfolded - start, stop - start, [cause]))
    ]


def _gives(case: Case, mistakes: Collection[Cause], got: Vec2) -> bool:
    length = 1 if NOT_NORMALISED in mistakes else math.hypot(*case.direction)
    x, y = (
        p + d / length * case.speed * case.time for p, d in zip(case.position, case.direction, strict=True)
    )
    radius = 0 if RADIUS_IGNORED in mistakes else case.radius
    span = (300 if FIXED_FIELD in mistakes else case.field[1]) - 2 * radius
    return any(
        math.dist((x, radius + shown), got) <= TOLERANCE for shown in _folds(y - radius, span, mistakes)
    )


def _folds(y: float, span: float, mistakes: Collection[Cause]) -> list[float]:
    """What each usual way of writing the mistake shows, between walls at 0 and `span`."""
    if SIGNED_MODULO in mistakes:
        signed, in_pair = math.fmod(y, span), math.fmod(y, 2 * span)
        by_tile = span - signed if math.floor(y / span) % 2 else signed
        return [by_tile, in_pair if in_pair <= span else 2 * span - in_pair, signed if y < 0 else by_tile]
    if TRUNCATED_TILE in mistakes:
        within = y % span
        return [span - within if odd else within for odd in (int(y / span) % 2, y > 0 and y // span % 2)]
    if NOT_FOLDED in mistakes:
        return [y]
    if ONE_BOUNCE in mistakes:
        return [
            2 * span - y if y > span else abs(y),
            abs(min(y, 2 * span - y)),
            min(abs(y), 2 * span - abs(y)),
        ]
    if NOT_MIRRORED in mistakes:
        return [y % span]
    if CLAMPED in mistakes:
        return [min(max(y, 0), span)]
    return [fold(y, 0, span)]


def _symptom(case: Case, got: Vec2) -> Cause:
    """What can be said of an answer that no usual mistake gives."""
    instant = case.flight.at(case.time)
    x, y = instant.mirrored
    if not all(map(math.isfinite, got)):
        return NOT_A_NUMBER
    if max(abs(got[0] - x), abs(got[1] - y)) <= 1:
        return ROUNDED
    if abs(got[0] - x) > TOLERANCE:
        return WRONG_X
    if min(y - case.radius, case.field[1] - case.radius - y) < TOLERANCE:
        return ON_A_WALL
    return WRONG_NEGATIVE if instant.tile < 0 else WRONG_FOLD if instant.tile else WRONG_Y
