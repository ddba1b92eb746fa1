"""An `expect` is any part of a command's JSON. This compares one, and makes one."""

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from rayscope.errors import suggestion
from rayscope.scene.table import Expectation

DEFAULT_TOLERANCE = 1e-6
"""Relative."""
NULL = "null"
"""How an expectation says null, which TOML lacks."""

_ZERO = 1e-9
"""No relative tolerance reaches 0, so this much rounding always passes."""
_PINNED_DIGITS = 9
_SHOWN_CHARACTERS = 160


@dataclass(frozen=True)
class Difference:
    where: str
    expected: str
    actual: str

    def __str__(self) -> str:
        return f"{self.where}: expected {self.expected}, got {self.actual}"


def differences(
    expect: Expectation, report: dict[str, Any], tolerance: float | None = None
) -> list[Difference]:
    """Every way in which the report falls short. Lists match in length and order."""
    return list(_compare(expect, report, DEFAULT_TOLERANCE if tolerance is None else tolerance, ""))


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _compare(want: Any, got: Any, tolerance: float, where: str) -> Iterator[Difference]:
    if isinstance(want, dict) and isinstance(got, dict):
        for key, value in want.items():
            inner = f"{where}.{key}".lstrip(".")
            if key in got:
                yield from _compare(value, got[key], tolerance, inner)
            else:
                hint = "; put it beside the expect" if key == "tolerance" else suggestion(key, got)
                yield Difference(inner, _shown(value), f"no such field{hint}")
    elif isinstance(want, list | tuple) and isinstance(got, list) and len(want) == len(got):
        for place, pair in enumerate(zip(want, got, strict=True)):
            yield from _compare(*pair, tolerance, f"{where}[{place}]")
    elif isinstance(want, list | tuple) and isinstance(got, list) and _shown(want).endswith("…"):
        yield Difference(where, *_where_they_part(want, got, tolerance))
    elif not _equal(want, got, tolerance):
        yield Difference(where, _shown(want), _shown(updated(want, got)))


def _where_they_part(want: Sequence[Any], got: list[Any], tolerance: float) -> list[str]:
    """Two lists that are too long to show, each without the items at its ends on which they agree."""

    def agreeing(pairs: Iterable[tuple[Any, Any]]) -> int:
        return sum(1 for _ in takewhile(lambda pair: not any(_compare(*pair, tolerance, "")), pairs))

    head = agreeing(zip(want, got, strict=False))
    tail = agreeing(zip(want[head:][::-1], got[head:][::-1], strict=False))
    rests = (items[head : len(items) - tail] for items in (want, updated(want, got)))
    return [_shown(rest) + f" and {head + tail:,} that agree" * bool(head + tail) for rest in rests]


def _equal(want: Any, got: Any, tolerance: float) -> bool:
    if _is_number(want) and _is_number(got):
        return math.isclose(want, got, rel_tol=tolerance, abs_tol=_ZERO if tolerance else 0)
    return bool(want == NULL if got is None else type(want) is type(got) and want == got)


def _shown(value: Any) -> str:
    text = NULL if value == NULL else json.dumps(value, ensure_ascii=False, default=str)
    return text if len(text) <= _SHOWN_CHARACTERS else text[: _SHOWN_CHARACTERS - 1] + "…"


def updated(want: Any, got: Any, digits: int = _PINNED_DIGITS) -> Any:
    """The parts of `got` that `want` names, as a scene holds them. A field that does not exist stays."""
    if isinstance(got, dict):
        shape = want if isinstance(want, dict) else dict.fromkeys(got)
        return {key: updated(part, got[key], digits) if key in got else part for key, part in shape.items()}
    if isinstance(got, list):
        # Items past the end of the expectation name the same fields as its last.
        shapes = list(want) if isinstance(want, list | tuple) else []
        spare = shapes[-1] if shapes else None
        return [
            updated(shapes[at] if at < len(shapes) else spare, item, digits) for at, item in enumerate(got)
        ]
    if isinstance(got, float):
        return float(f"{got:.{digits}g}")
    return NULL if got is None else got


def pinned(report: dict[str, Any], keys: Iterable[str]) -> Expectation:
    """An expectation of these whole fields, as they are now."""
    return {key: updated(None, report[key]) for key in keys}
