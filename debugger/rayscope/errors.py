"""The one error that users are shown, and how a place in a file is written."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from pathlib import Path

_MOST_CHOICES = 12


def located(cause: str, path: Path | None = None, line: int | None = None) -> str:
    """`file, line N: cause`. Warnings are written this way too."""
    place = ", ".join(filter(None, (str(path or ""), f"line {line}" if line else "")))
    return f"{place}: {cause}" if place else cause


class InputError(ValueError):
    """Bad input. Its text names the file, the line and the cause, as far as there are any.

    `details` are further lines, such as another program's own message.
    """

    def __init__(
        self, cause: str, path: Path | None = None, line: int | None = None, details: str = ""
    ) -> None:
        super().__init__(located(cause, path, line) + (f"\n{details}" if details else ""))
        self.details = details
        self.cause = cause
        self.path = path
        self.line = line


def nearest(name: str, known: Iterable[str], count: int = 3, cutoff: float = 0.5) -> list[str]:
    """The known names most like `name`, without regard to case."""
    by_fold = {candidate.casefold(): candidate for candidate in known}
    return [by_fold[match] for match in get_close_matches(name.casefold(), by_fold, count, cutoff)]


def suggestion(name: str, known: Iterable[str], count: int = 1) -> str:
    """`; did you mean "x"?` to end a message with, or nothing when no name is near."""
    matches = " or ".join(f'"{match}"' for match in nearest(name, known, count))
    return f"; did you mean {matches}?" if matches else ""


def choices(name: str, known: Sequence[str], plural: str) -> str:
    """A `suggestion` or, when no name is near, the first few that there are."""
    listed = ", ".join([*known[:_MOST_CHOICES], *(["…"] if known[_MOST_CHOICES:] else [])])
    return suggestion(name, known) or f"; the {plural} are {listed}"


def place_of(name: str, known: Sequence[str]) -> int | None:
    """Where a typed name is among the known ones: as it is spelled, or else in any letter case."""
    for same in (str, str.casefold):
        for place, each in enumerate(known):
            if same(each) == same(name):
                return place
    return None
