"""The questions that `verify` asks."""

import random
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any

from rayscope.pong.trajectory import Flight, predict
from rayscope.values import Vec2

RANDOM_CASES = 150


@dataclass(frozen=True)
class Case:
    position: Vec2
    direction: Vec2
    speed: float
    time: float
    field: Vec2 = (400, 300)
    radius: float = 0

    @cached_property
    def flight(self) -> Flight:
        return predict(self.position, self.direction, self.speed, field=self.field, radius=self.radius)

    @property
    def expected(self) -> Vec2:
        return self.flight.at(self.time).mirrored

    def report(self) -> dict[str, Any]:
        """The line that the user's program reads."""
        return {
            "field": list(self.field),
            "radius": self.radius,
            "position": list(self.position),
            "direction": list(self.direction),
            "speed": self.speed,
            "time": self.time,
        }


@cache
def all_cases() -> tuple[Case, ...]:
    """The simplest first: round numbers and one difficulty at a time, and then seeded mixtures."""
    centre = (200, 150)
    down, up = Case(centre, (0.6, 0.8), 100, 1), Case(centre, (0.6, -0.8), 100, 1)
    steep = [Case((20, 150), (0.28, 0.96 * sign), 250, time) for time in (2.5, 4, 5) for sign in (1, -1)]
    bounced = [replace(down, time=2.5), replace(up, time=2.5)]
    vertical = [Case(centre, (0, sign), 100, time) for time in (1, 1.5, 4.5, 7.5, 19) for sign in (1, -1)]
    plain = [
        Case(centre, (1, 0), 100, 1),
        down,
        up,
        replace(down, direction=(-0.6, 0.8)),
        replace(down, time=0),
        *bounced,
        replace(down, direction=(3, 4)),
        replace(down, direction=(0.3, 0.4)),
        *(replace(case, radius=10) for case in (down, *bounced)),
        *(replace(case, field=(640, 480), time=5) for case in bounced),
        *steep,
        *vertical,
        *(Case((200, y), (0.6, dy), 100, 1) for y in (0, 300) for dy in (0.8, -0.8)),
        *(replace(case, radius=10) for case in steep),
        *(Case(centre, (0, sign), 100, 1.4, radius=10) for sign in (1, -1)),
        *(Case(centre, (0, sign), 20_000, 19.99) for sign in (1, -1)),
    ]
    chance = random.Random(0)
    return tuple(dict.fromkeys([*plain, *(_mixture(chance) for _ in range(RANDOM_CASES))]))


def _mixture(chance: random.Random) -> Case:
    width, height = chance.choice([(400, 300), (800, 600), (640, 480), (300, 500), (16, 9)])
    radius = chance.choice([0, 0, height / 50, height / 20])
    x, y = (round(chance.uniform(0.1, 0.9) * size, 1) for size in (width, height))
    direction = chance.choice([-1, 1]) * chance.choice([0.05, 0.3, 1, 2]), round(chance.uniform(-4, 4), 2)
    case = Case((x, y), direction, chance.choice([0.25, 0.5, 2]) * width, 0, (width, height), radius)
    return replace(case, time=round(chance.uniform(0.05, 0.95) * case.flight.time, 4))
