"""How long work reports its progress and learns that it is no longer wanted."""

from collections.abc import Callable

Progress = Callable[[float], None]
"""Called with the share done, 0 to 1. It raises `Cancelled` to stop the work."""


class Cancelled(Exception):
    """The work's result is no longer wanted."""


def unwatched(_share: float) -> None:
    """The `Progress` of work that nobody watches."""


def part_of(progress: Progress, start: float, end: float) -> Progress:
    """The `Progress` of one stage, which fills `start` to `end` of the whole."""
    return lambda share: progress(start + share * (end - start))
