"""What the checks of both tabs give: findings, and the checks that could not run."""

from msgspec import Struct


class Finding(Struct, frozen=True, kw_only=True):
    """Each tab adds where it is: a line of a log, or zones in a frame."""

    kind: str
    message: str
    """The evidence, in numbers."""
    cause: str = ""
    """The usual cause, and its cure."""


class Unchecked(Struct, frozen=True):
    """A kind of finding that was not looked for."""

    kind: str
    why: str
    """With what to give or declare, so that it can be."""
