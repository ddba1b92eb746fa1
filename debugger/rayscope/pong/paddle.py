"""A paddle's motion: towards its latest target at top speed, then still."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple


class Move(NamedTuple):
    time: float
    start: float
    target: float


@dataclass(frozen=True)
class Paddle:
    height: float
    speed: float
    moves: Sequence[Move]
    """In order of time, the first at 0."""

    def at(self, time: float) -> float:
        """The y of its centre."""
        move = self.moves[max(bisect_right(self.moves, time, key=lambda move: move.time) - 1, 0)]
        travel = max(time - move.time, 0.0) * self.speed
        return min(max(move.target, move.start - travel), move.start + travel)

    def move_to(self, time: float, target: float, field_height: float) -> Move:
        """The move that takes it as near `target` as the walls allow."""
        half = min(self.height, field_height) / 2
        return Move(time, self.at(time), min(max(target, half), field_height - half))
