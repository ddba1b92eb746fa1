"""Words of a text file: numbers, and how a message quotes one."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from rayscope.errors import InputError
from rayscope.formats.text import TextFile
from rayscope.geometry.transforms import Floats
from rayscope.values import LARGEST, read_decimal

_LINE = re.compile(r"\S[^\r\n]*")
_LONGEST_QUOTE = 60


def quoted(word: str) -> str:
    """Short and printable, however corrupt the file."""
    shown = "".join(letter if letter.isprintable() else "?" for letter in word[:_LONGEST_QUOTE])
    return f'"{shown}{"…" if len(word) > _LONGEST_QUOTE else ""}"'


def lines(source: TextFile, start: int = 0) -> Iterator[re.Match[str]]:
    """The lines that are not blank, without their indentation."""
    return _LINE.finditer(source.text, start)


def number(word: str) -> float:
    """A program wrote it, so a comma is its locale's decimal mark and never groups thousands."""
    try:
        value = read_decimal(word.rstrip("fF"))
    except ValueError:
        raise InputError(f"{quoted(word)} is not a number") from None
    if not abs(value) <= LARGEST:
        raise InputError(f"{quoted(word)} is not a number within ±{LARGEST:g}")
    return value


def number_at(source: TextFile, word: str, offset: int) -> float:
    try:
        return number(word)
    except InputError as error:
        raise source.error(error.cause, offset) from None


def whole_number_at(source: TextFile, word: str, offset: int) -> int:
    value = number_at(source, word, offset)
    if not value.is_integer():
        raise source.error(f"{quoted(word)} is not a whole number", offset)
    return int(value)


def numbers_at(source: TextFile, words: Sequence[str], offset: int) -> Floats:
    """(words,). Plain numbers, as nearly all are, take the quick way."""
    try:
        values = np.array(words, dtype=np.float64)
        if np.abs(values).max(initial=0) <= LARGEST:
            return values
    except ValueError:
        pass
    return np.array([number_at(source, word, offset) for word in words])
