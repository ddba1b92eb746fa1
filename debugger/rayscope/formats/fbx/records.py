"""The records of a binary FBX file: each has a name, values and children, read only when asked for.

So nesting is followed no deeper than the reader looks, and textures and normals are never unpacked.
"""

import struct
import zlib
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from rayscope.errors import InputError
from rayscope.formats.files import MEGABYTE
from rayscope.formats.lookup import refuse_pointer
from rayscope.geometry.transforms import Floats, Indices, floats
from rayscope.values import LARGEST

MOST_RECORDS = 1_000_000
"""Children of one record."""
MOST_VALUES = 256
MOST_ARRAY = 128 * MEGABYTE
MOST_EXPANSION = 32
"""Times the size of the file: what all the arrays that are read may unpack to, beyond the first few MB."""
_UNPACKED_FOR_FREE, _MOST_UNPACKED = 16 * MEGABYTE, 1024 * MEGABYTE

_MAGIC = b"Kaydara FBX Binary  \0\x1a"
_FIRST_RECORD = 27
_OLDEST, _FIRST_WIDE = 7000, 7500
_NUMBERS = {ord(code): struct.Struct(f"<{kind}") for code, kind in zip("CBZYILFD", "BBBhiqfd", strict=True)}
_ARRAYS = {ord(code): np.dtype(f"<{kind}") for code, kind in zip("cbilfd", "BBiqfd", strict=True)}
_LENGTH, _ARRAY_HEAD = struct.Struct("<I"), struct.Struct("<3I")

Value = TypeVar("Value")


def _damaged(at: int) -> InputError:
    return InputError(f"the file is cut short or corrupt at byte {at:,}")


@dataclass(frozen=True, slots=True)
class _Array:
    kind: np.dtype[Any]
    count: int
    is_packed: bool
    start: int
    stop: int


class File:
    def __init__(self, data: bytes) -> None:
        if not data.startswith(_MAGIC):
            if b"FBX" in data[:4096].replace(b"\0", b"") and not data.startswith(_MAGIC[:7]):
                raise InputError("this is ASCII FBX, which is not read; export it again as binary FBX")
            refuse_pointer(data)
            raise InputError("this is not a binary FBX file")
        if len(data) < _FIRST_RECORD:
            raise _damaged(len(data))
        is_big_endian, self.version = struct.unpack_from("<?I", data, len(_MAGIC))
        if is_big_endian or self.version < _OLDEST:
            kind = "big-endian FBX" if is_big_endian else f"FBX {self.version / 1000:g}"
            raise InputError(f"this is {kind}, which is not read; export it again as FBX 7, of 2011 or later")
        self.data = data
        self.head = struct.Struct("<3QB" if self.version >= _FIRST_WIDE else "<3IB")
        self.top = Record(self, b"", 0, _FIRST_RECORD, _FIRST_RECORD, len(data))
        self._allowance = min(_UNPACKED_FOR_FREE + MOST_EXPANSION * len(data), _MOST_UNPACKED)

    def unpacked(self, array: _Array) -> NDArray[Any]:
        size = array.count * array.kind.itemsize
        if size > MOST_ARRAY:
            raise InputError(f"an array unpacks to more than {MOST_ARRAY // MEGABYTE} MB, the limit")
        if size > self._allowance:
            raise InputError(
                f"its arrays unpack to more than {MOST_EXPANSION} times its size or 1 GB, the limit"
            )
        self._allowance -= size
        data: bytes | memoryview = memoryview(self.data)[array.start : array.stop]
        if array.is_packed and size:
            try:
                data = zlib.decompressobj().decompress(data, size + 1)
            except zlib.error:
                raise _damaged(array.start) from None
        if size and len(data) != size:
            raise _damaged(array.start)
        return np.frombuffer(data, array.kind, array.count)


@dataclass(frozen=True, slots=True, eq=False)
class Record:
    file: File
    name: bytes
    _count: int
    _values: int
    _children: int
    _end: int
    """Offsets in the file."""

    def children(self) -> list["Record"]:
        data, head = self.file.data, self.file.head
        found: list[Record] = []
        at = self._children
        while at < self._end:
            if at + head.size > self._end:
                raise _damaged(at)
            end, count, size, letters = head.unpack_from(data, at)
            if not end:
                break
            values = at + head.size + letters
            if not values + size <= end <= self._end:
                raise _damaged(at)
            if len(found) == MOST_RECORDS:
                raise InputError(f"a list has more than {MOST_RECORDS:,} records, the limit")
            found.append(
                Record(self.file, data[values - letters : values], count, values, values + size, end)
            )
            at = end
        return found

    def fields(self) -> "Fields":
        return Fields({child.name: child for child in reversed(self.children())})

    def values(self) -> list[Any]:
        """Numbers, bytes, and arrays that are still packed."""
        data, at = self.file.data, self._values
        found: list[Any] = []
        try:
            for _ in range(min(self._count, MOST_VALUES)):
                code, at = data[at], at + 1
                if number := _NUMBERS.get(code):
                    found += number.unpack_from(data, at)
                    at += number.size
                elif code in b"SR":
                    start = at + _LENGTH.size
                    at = start + _LENGTH.unpack_from(data, at)[0]
                    found.append(data[start : min(at, self._children)])
                else:
                    count, is_packed, size = _ARRAY_HEAD.unpack_from(data, at)
                    start = at + _ARRAY_HEAD.size
                    at = start + size
                    found.append(_Array(_ARRAYS[code], count, bool(is_packed), start, at))
        except (LookupError, struct.error):
            raise _damaged(self._values) from None
        if at > self._children:
            raise _damaged(self._values)
        return found


class Fields(dict[bytes, Record]):
    """A record's children by name. What is missing reads as empty."""

    def children(self, name: bytes) -> list[Record]:
        return self[name].children() if name in self else []

    def fields(self, name: bytes) -> "Fields":
        return self[name].fields() if name in self else Fields()

    def value(self, name: bytes, default: Value) -> Value:
        found = self[name].values() if name in self else []
        return found[0] if found and isinstance(found[0], type(default)) else default

    def array(self, name: bytes) -> NDArray[Any]:
        found = self[name].values() if name in self else []
        if found and not isinstance(found[0], _Array):
            raise InputError(f"{name.decode()} must be an array")
        return self[name].file.unpacked(found[0]) if found else np.empty(0, np.int32)

    def count(self, name: bytes) -> int:
        """Of an array, without unpacking it."""
        found = self[name].values() if name in self else []
        return found[0].count if found and isinstance(found[0], _Array) else 0

    def numbers(self, name: bytes, width: int = 1) -> Floats:
        """(rows, width)"""
        values = self.array(name)
        if len(values) % width or not (np.isfinite(values).all() and (np.abs(values) <= LARGEST).all()):
            raise InputError(f"{name.decode()} must hold rows of {width} numbers within ±{LARGEST:g}")
        return floats(values).reshape(-1, width)

    def whole_numbers(self, name: bytes) -> Indices:
        values = self.array(name)
        if values.dtype.kind != "i":
            raise InputError(f"{name.decode()} must hold whole numbers")
        return values.astype(np.intp)
