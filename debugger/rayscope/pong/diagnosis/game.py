"""What a check is given, and what it gives back."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from rayscope.findings import Unchecked
from rayscope.pong.diagnosis.arena import Arena, Touch
from rayscope.pong.diagnosis.contacts import Contacts
from rayscope.pong.diagnosis.flights import Flights
from rayscope.pong.diagnosis.messages import Messages
from rayscope.pong.diagnosis.paddles import is_mallet
from rayscope.pong.diagnosis.track import Track
from rayscope.pong.recording import Indices, LogOptions
from rayscope.values import figure


@dataclass(frozen=True, eq=False)
class Game:
    """A log as it was understood, stage by stage."""

    options: LogOptions
    track: Track
    flights: Flights
    contacts: Contacts
    arena: Arena
    messages: Messages | None
    """Trajectory messages, if the track is played out from them."""

    @property
    def strays(self) -> Indices:
        """The contacts in open flight at which the velocity may have changed, and nothing else happened."""
        contacts = self.contacts
        return np.flatnonzero((self.arena.touch == Touch.NOTHING) & (contacts.jump == 0) & ~contacts.rests)

    @property
    def has_clock(self) -> bool:
        """Speeds can be compared: the log has a time, or its rows are even ticks."""
        return self.track.timed or self.track.jitter < 0.02

    @property
    def paddles_need(self) -> str:
        """What it would take to know the paddles' reach."""
        if len(self.track.points) > 2:
            return "that is checked in 2D games only"
        if any(map(is_mallet, self.track.recording.things)):
            return "that is not checked for mallets"
        if len(self.track.recording.things) > 1 and not all(self.arena.arrivals):
            return "declare the paddles and their size"
        size = "declare their size and anchor"
        return size if all(self.arena.paddles) else f"log both paddles, and {size}"

    def among_bricks(self, kind: str) -> list[Unchecked]:
        """For a check of open flight, if part of the field was taken for obstacles that are not declared."""
        why = "the ball bounces off things that are not in the log; declare the obstacles"
        return [Unchecked(kind, why)] * (self.arena.obstacles != self.options.obstacles)

    def letter(self, axis: int) -> str:
        return self.track.recording.fields.axes[axis]

    def place(self, point: int) -> str:
        axes = sorted(range(len(self.track.points)), key=self.letter)
        return place(self.track.points[axes, point])

    def speed(self, step: float) -> str:
        """A step as a speed, without its unit, which is `per`."""
        return amount(step / self.track.tick if self.track.timed else step)

    @property
    def per(self) -> str:
        return "a second" if self.track.timed else "a row"


@dataclass(frozen=True)
class Incident:
    first: int
    last: int
    """The track's first bad point, and its last."""
    message: str
    """The evidence, in numbers."""
    cause: str = ""
    """Where the evidence tells more than the check's usual `CAUSE`."""
    held: bool = False
    """It begins with the first repeat of its first point, not with the ball's arrival there."""
    lines: tuple[int, int] | None = None
    """The first and last line, where those are not the points' own."""


Verdicts = Iterable[Incident | Unchecked]


def place(position: Iterable[float]) -> str:
    return f"({', '.join(figure(value, 4) for value in position)})"


def amount(value: float) -> str:
    return figure(float(value), 3)
