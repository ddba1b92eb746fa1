"""New text that looks as if the file's author had written it."""

import re

import numpy as np

from rayscope.errors import InputError
from rayscope.formats.patch import Edit
from rayscope.formats.text import TextFile
from rayscope.formats.words import quoted
from rayscope.values import require_finite

DECIMALS = 6
"""What a dragged or computed value is rounded to, as the engines' own tools do."""

_NUMBER = re.compile(r"[^\d.,]*+\d*+(?:(?P<point>[.,])(?P<decimals>\d*+))?(?P<suffix>[fF]?)")
AS_IN_C = re.compile(r"[ \t;]*+(?://[^\r\n]*+)?(?:\r\n|\r|\n|\Z)")
"""What may follow a line's last statement, where a semicolon ends a statement."""
AS_IN_SCRIPTS = re.compile(r"[ \t]*+(?:(?://|[;#])[^\r\n]*+)?(?:\r\n|\r|\n|\Z)")
"""The same, where a semicolon or a hash starts a comment."""


def number_like(value: float, model: str) -> str:
    """With the model's decimals, and more where the value needs them."""
    require_finite("a value", value)
    style = _NUMBER.match(model)
    assert style
    whole, _, decimals = np.format_float_positional(value + 0.0).partition(".")
    decimals = decimals.ljust(len(style["decimals"] or ""), "0")
    point = style["point"] or ("." if decimals else "")
    return f"{whole}{point}{decimals}{style['suffix']}"


def cased_like(word: str, model: str) -> str:
    return word.lower() if model.islower() else word.upper() if model.isupper() else word


def name_like(name: str, model: str) -> str:
    """Without quotes only where the model has none and the name needs none."""
    if not name.isprintable() or re.search(r'["\\]', name):
        raise InputError(f"the name {quoted(name)} holds a quote, a backslash or a control character")
    if re.fullmatch(r"[A-Za-z_]\w*", name) and model and not model.startswith('"'):
        return f"'{name}'" if model.endswith("'") else name
    return f'"{name}"'


def line_end(source: TextFile) -> str:
    first = re.search(r"\r\n|\r|\n", source.text)
    return first[0] if first else "\n"


def line_start(text: str, offset: int) -> int:
    after_feed = text.rfind("\n", 0, offset) + 1
    return max(after_feed, text.rfind("\r", after_feed, offset) + 1)


def indentation(text: str, offset: int) -> str:
    """Of the line that `offset` is on."""
    before = text[line_start(text, offset) : offset]
    return before[: len(before) - len(before.lstrip(" \t"))]


def lines_after(
    source: TextFile, offset: int, lines: list[str], line_rest: re.Pattern[str] = AS_IN_C
) -> Edit:
    """Add lines after a statement that ends at `offset`, and after the comment beside it."""
    end = line_end(source)
    text = end.join(lines)
    rest = line_rest.match(source.text, offset)
    if rest is None:
        return Edit(offset, offset, end + text + end)
    ended = source.text.endswith(("\r", "\n"), 0, rest.end())
    return Edit(rest.end(), rest.end(), text + end if ended else end + text)


def without_statement(
    source: TextFile, start: int, end: int, line_rest: re.Pattern[str] = AS_IN_SCRIPTS
) -> Edit:
    """Its line goes too, unless a comment or another statement shares it."""
    first, rest = line_start(source.text, start), line_rest.match(source.text, end)
    if rest and not rest[0].strip() and not source.text[first:start].strip():
        return Edit(first, rest.end(), "")
    return Edit(start, end, "")
