"""The way to a value in a scene, and the line on which it stands."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from rayscope.errors import InputError

KeyPath = Sequence[str | int]

_HEADER = re.compile(r"\s*(\[\[?)([\w.\s]+)\]")


class KeyedError(InputError):
    """A fault in one value of a scene. Whoever has the scene's text can tell the line from `keys`."""

    def __init__(self, cause: str, keys: KeyPath) -> None:
        super().__init__(cause)
        self.keys = keys


@contextmanager
def blaming(*keys: str | int) -> Iterator[None]:
    """Bad input within is this value's fault."""
    try:
        yield
    except InputError as error:
        raise KeyedError(error.cause, keys) from None


def dotted(keys: KeyPath) -> str:
    return "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in keys).lstrip(".")


def value_at(table: Any, keys: KeyPath) -> Any:
    """None where the table lacks it."""
    for key in keys:
        table = next(iter((table or ())[key:]), None) if isinstance(key, int) else getattr(table, key, None)
    return table


def line_of(text: str, keys: KeyPath) -> int | None:
    """The line that sets as much of `keys` as any line does. tomllib keeps no positions."""
    table: list[str | int] = []
    entries: dict[str, int] = {}
    best, depth = None, 0
    for number, line in enumerate(text.split("\n"), 1):
        if header := _HEADER.match(line):
            names = [name.strip() for name in header[2].split(".")]
            if header[1] == "[[":
                entries[".".join(names)] = entries.get(".".join(names), -1) + 1
            table = []
            for count, name in enumerate(names, 1):
                entry = entries.get(".".join(names[:count]))
                table += [name] if entry is None else [name, entry]
            here = table
        elif "=" in line and not line.lstrip().startswith("#"):
            here = [*table, *(name.strip(" \t\"'") for name in line.partition("=")[0].split("."))]
        else:
            continue
        shared = min(len(here), len(keys))
        if shared > depth and here[:shared] == list(keys[:shared]):
            best, depth = number, shared
    return best
