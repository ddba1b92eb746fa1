"""The bytes of a compiled model: tables of fixed records, each found by a count and an offset."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rayscope.errors import InputError
from rayscope.formats.stored_names import stored_name
from rayscope.geometry.transforms import Floats, floats
from rayscope.values import LARGEST

Records = NDArray[Any]

_LONGEST_NAME = 256


def layout(size: int, **fields: tuple[int, str]) -> np.dtype[Any]:
    """A record of `size` bytes, with the offset and the type of each field that is read."""
    offsets, formats = zip(*fields.values(), strict=True)
    return np.dtype({"names": [*fields], "formats": formats, "offsets": offsets, "itemsize": size})


def sound(values: Records, what: str) -> Floats:
    if not (np.abs(values) <= LARGEST).all():
        raise InputError(f"{what} holds a value that is not a number within ±{LARGEST:g}")
    return floats(values)


def distinct(names: Iterable[str]) -> tuple[str, ...]:
    """A zone names its bone, so a bone without a name of its own gets its number."""
    found: dict[str, str] = {}
    for number, name in enumerate(names):
        while not name or name.casefold() in found:
            name = f"{name or 'bone'} {number}"
        found[name.casefold()] = name
    return tuple(found.values())


@dataclass(frozen=True)
class ModelBytes:
    data: bytes
    encoding: str | None = None

    def table(
        self, record: np.dtype[Any], count: int, at: int, plural: str, most: int | None = None
    ) -> Records:
        count, at = int(count), int(at) if count else 0
        if count < 0 or not 0 <= at <= len(self.data) - count * record.itemsize:
            raise InputError(f"it is cut short or corrupt: its {plural} lie outside the file")
        if most is not None and count > most:
            raise InputError(f"it has more than {most:,} {plural}, the limit")
        return np.frombuffer(self.data, record, count, at)

    def header(self, record: np.dtype[Any]) -> Any:
        return self.table(record, 1, 0, "first values")[0]

    def name(self, stored: bytes) -> str:
        """What follows its first zero is whatever was in the compiler's memory."""
        return stored_name(stored.partition(b"\0")[0], "cp1252", self.encoding)

    def name_at(self, record: int, offset: int) -> str:
        """Source counts from the start of the record. Its early compilers also point past the file."""
        at = record + int(offset)
        return self.name(self.data[at : at + _LONGEST_NAME]) if offset and at > 0 else ""
