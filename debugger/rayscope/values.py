"""Numbers and vectors as people type them and read them."""

import math
import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

from rayscope.errors import InputError

Vec2 = tuple[float, float]
Vec3 = tuple[float, float, float]

LARGEST = 1e12
"""No typed number may be larger, so that no product of a few of them overflows."""

_EITHER_WAY = re.compile(r"[-+−]?[1-9]\d{0,2},\d{3}")
_NAMED_PART = re.compile(r"""["']?\b([xyz])["']?\s*[=:]\s*([^\s,;(){}]+(?:,\d[^\s,;(){}]*)?)""", re.I)


def require_finite(name: str, *numbers: float) -> None:
    for number in numbers:
        if not math.isfinite(number):
            raise InputError(f"{name} must be finite, not {number}")
        if abs(number) > LARGEST:
            raise InputError(f"{name} must be within ±{LARGEST:g}, not {number:g}")


def require_positive(name: str, *numbers: float) -> None:
    require_finite(name, *numbers)
    if min(numbers) <= 0:
        raise InputError(f"{name} must be above 0, not {min(numbers):g}")


def require_not_negative(name: str, *numbers: float) -> None:
    require_finite(name, *numbers)
    if min(numbers) < 0:
        raise InputError(f"{name} must be 0 or more, not {min(numbers):g}")


def read_decimal(text: str) -> float:
    """A number whose decimal mark is a point or a comma, with any minus. Raises ValueError for other text."""
    return float(text.replace(",", ".").replace("−", "-"))


def ambiguity(text: str) -> str | None:
    """What to tell someone whose comma may as well group thousands, as in 1,200."""
    if not _EITHER_WAY.fullmatch(text):
        return None
    return f'"{text}" is ambiguous: write {text.replace(",", "")} or {text.replace(",", ".")}'


def parse_number(text: str) -> float:
    """One finite number. A decimal comma, a typeset minus and C's `1.5f` are fine."""
    plain = re.sub(r"(?<=[\d.])[fF]$", "", text.strip())
    if cause := ambiguity(plain):
        raise InputError(cause)
    try:
        number = read_decimal(plain)
    except ValueError:
        raise InputError(f'"{text}" is not a number') from None
    require_finite("a number", number)
    return number


def parse_vector(text: str, size: int) -> tuple[float, ...]:
    """A vector as games print it: `1,2,3`, `1 2 3`, `1,5; 2; 3`, `400x300` or `(X=1,Z=3)`."""
    if named := _NAMED_PART.findall(text):
        parts = {axis.lower(): number for axis, number in named}
        leftover = re.sub(r"^\s*\w*\s*[({]|[\s,;(){}]", "", _NAMED_PART.sub("", text))
        if len(parts) == len(named) and parts.keys() <= set("xyz"[:size]) and not leftover:
            return tuple(parse_number(parts.get(axis, "0")) for axis in "xyz"[:size])
    else:
        bare = re.sub(r"^\w*\s*[(\[{<]|[)\]}>]$", "", text.strip()).strip()
        for separator in (";", r"[x×]", ",", r",?\s+"):
            numbers = [part.strip() for part in re.split(separator, bare, flags=re.I)]
            if len(numbers) == size and not any(re.search(r"\s", part) for part in numbers):
                return tuple(map(parse_number, numbers))
    raise InputError(f'"{text}" is not {size} numbers, such as {",".join("123"[:size])}')


def figure(number: float, digits: int = 5) -> str:
    """A number to read: about `digits` significant digits, every whole digit, no trailing zeros."""
    if not math.isfinite(number):
        return "∞" if number > 0 else "−∞" if number < 0 else "–"
    if abs(number) < 1e-9:
        return "0"
    if not 1e-4 <= abs(number) < 1e15:
        return f"{number:.3g}"
    decimals = decimals_for(number, digits)
    text = f"{number:.{min(decimals, digits + 1)}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def figures(vector: Iterable[float], digits: int = 5) -> str:
    return ", ".join(figure(number, digits) for number in vector)


def name_matches(name: str, pattern: str) -> bool:
    """In any letter case: the name itself, whatever signs it holds, or a pattern with `*` and `?`."""
    return name.casefold() == pattern.casefold() or fnmatchcase(name.casefold(), pattern.casefold())


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def decimals_for(size: float, digits: int) -> int:
    """The decimals that give a number of this size so many significant digits, or else none."""
    return max(digits - 1 - math.floor(math.log10(abs(size))), 0) if size else digits


def rounded(number: float, digits: int = 3) -> float:
    """Short enough to keep in a file."""
    return round(float(number), decimals_for(number, digits))
