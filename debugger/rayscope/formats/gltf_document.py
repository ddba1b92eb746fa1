"""The parts of a glTF 2 file that a rig needs: its JSON, buffers and accessors."""

import base64
import json
import re
import struct
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar
from urllib.parse import unquote

import msgspec
import numpy as np
from msgspec import Meta, Struct
from numpy.typing import NDArray

from rayscope.errors import InputError
from rayscope.formats.files import digest, read_bytes
from rayscope.formats.lookup import Finder
from rayscope.formats.stored_names import is_utf_8
from rayscope.formats.text import decode
from rayscope.formats.words import quoted
from rayscope.values import LARGEST

Count = Annotated[int, Meta(ge=0, lt=1 << 40)]
Number = Annotated[float, Meta(ge=-LARGEST, le=LARGEST)]
Item = TypeVar("Item")

_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_NUMBERS_PER_BYTE = 4
_NUMBERS_FOR_FREE = 4_000_000
"""Accessors may overlap or be all zeros, so a small file could claim any amount of memory."""
_REMOTE = re.compile(r"[a-z][a-z0-9+.-]+:|[/\\]{2}", re.I)


class Node(Struct):
    name: str | None = None
    children: list[Count] = []
    matrix: Annotated[list[Number], Meta(min_length=16, max_length=16)] | None = None
    translation: tuple[Number, Number, Number] = (0, 0, 0)
    rotation: tuple[Number, Number, Number, Number] = (0, 0, 0, 1)
    scale: tuple[Number, Number, Number] = (1, 1, 1)
    mesh: int | None = None
    skin: int | None = None
    weights: list[Number] | None = None
    extensions: dict[str, Any] | None = None


class Skin(Struct, rename="camel"):
    joints: list[Count] = []
    inverse_bind_matrices: int | None = None


class Scene(Struct):
    name: str | None = None
    nodes: list[int] = []


class Target(Struct):
    path: str
    node: Count | None = None
    extensions: dict[str, dict[str, Any]] = {}


class Channel(Struct):
    sampler: Count
    target: Target


class Sampler(Struct):
    input: Count
    output: Count
    interpolation: Literal["LINEAR", "STEP", "CUBICSPLINE"] = "LINEAR"


class Animation(Struct):
    name: str | None = None
    channels: list[Channel] = []
    samplers: list[Sampler] = []


class _Stored(Struct, rename="camel"):
    buffer_view: Count | None = None
    byte_offset: Count = 0
    component_type: int = 0


class _Sparse(Struct):
    count: Count
    indices: _Stored
    values: _Stored


class _Accessor(_Stored):
    count: Count = 0
    type: str = ""
    normalized: bool = False
    sparse: _Sparse | None = None


class _View(Struct, rename="camel"):
    buffer: Count
    byte_length: Count
    byte_offset: Count = 0
    byte_stride: Count | None = None
    extensions: dict[str, Any] = {}


class _Buffer(Struct):
    uri: str | None = None


class Root(Struct, rename="camel"):
    nodes: list[Node] = []
    skins: list[Skin] = []
    meshes: list[Any] = []
    """Each is checked when it is read, so that a damaged one does not cost the skeleton."""
    scenes: list[Scene] = []
    scene: int = 0
    animations: list[Animation] = []
    accessors: list[_Accessor] = []
    buffer_views: list[_View] = []
    buffers: list[_Buffer] = []
    extensions_used: list[str] = []
    extensions_required: list[str] = []


class Unavailable(InputError):
    """Values that cannot be had, in a file whose skeleton is sound."""


def item(items: list[Item], index: int, noun: str) -> Item:
    if not 0 <= index < len(items):
        raise InputError(f"it refers to {noun} {index}, which does not exist")
    return items[index]


def _chunks(data: bytes) -> tuple[bytes, memoryview | None]:
    """The JSON and the binary chunk."""
    if not data.startswith(b"glTF"):
        return data, None
    try:
        version, length, text_size, kind = struct.unpack_from("<III4s", data, 4)
    except struct.error:
        raise InputError("the file is cut short") from None
    if version != 2 or kind != b"JSON":
        raise InputError("only glTF 2 is read; export it again as glTF 2.0")
    if max(length, 20 + text_size) > len(data):
        raise InputError(f"the file is cut short: {len(data):,} of {max(length, 20 + text_size):,} bytes")
    rest = memoryview(data)[20 + text_size :]
    binary = rest[8 : 8 + int.from_bytes(rest[:4], "little")] if bytes(rest[4:8]) == b"BIN\0" else None
    return data[20 : 20 + text_size].rstrip(b"\0"), binary


def checked(tree: Any, kind: type[Item]) -> Item:
    try:
        return msgspec.convert(tree, kind, strict=False)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise InputError(f"this is not valid glTF: {str(error)[:200]}") from None


def _root(text: bytes | str) -> Root:
    try:
        tree = json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"this is not valid glTF JSON: {error.msg}", line=error.lineno) from None
    except RecursionError:
        raise InputError("its JSON nests too deeply") from None
    except ValueError:
        raise InputError("this is not glTF, which is JSON in UTF-8") from None
    if isinstance(tree, dict) and isinstance(tree.get("nodes"), dict):
        raise InputError("only glTF 2 is read; export it again as glTF 2.0")
    return checked(tree, Root)


class Document:
    def __init__(self, path: Path, encoding: str | None = None) -> None:
        data = read_bytes(path)
        text, self._binary = _chunks(data)
        # The format demands UTF-8, so an encoding that was named for other files must not garble this one.
        self.root = _root(decode(text, path, encoding).text if encoding and not is_utf_8(text) else text)
        self.sources = {path: digest(data)}
        self._folder, self._finder = path.parent, Finder()
        self._buffers: dict[int, bytes | memoryview] = {}
        self._files: dict[Path, bytes] = {}
        self._numbers: dict[int, NDArray[np.float32]] = {}
        self._times: dict[int, NDArray[np.float32]] = {}
        self._allowance = _NUMBERS_FOR_FREE + _NUMBERS_PER_BYTE * len(data)

    def _file(self, uri: str) -> bytes:
        if _REMOTE.match(uri):
            raise Unavailable(f"only local files are read, not {quoted(uri)}")
        path = self._finder.file(self._folder, unquote(uri)) or self._finder.file(self._folder, uri)
        if path is None:
            raise Unavailable(f"cannot find {quoted(unquote(uri))}")
        real = path.resolve()
        if real not in self._files:
            data = self._files[real] = read_bytes(path)
            self.sources[path] = digest(data)
            self._allowance += _NUMBERS_PER_BYTE * len(data)
        return self._files[real]

    def _buffer(self, index: int) -> bytes | memoryview:
        if index not in self._buffers:
            uri = item(self.root.buffers, index, "buffer").uri
            if uri is None:
                if index or self._binary is None:
                    raise InputError(f"buffer {index} has no data")
                self._buffers[index] = self._binary
            elif uri.startswith("data:"):
                try:
                    self._buffers[index] = base64.b64decode(unquote(uri.partition(",")[2]) + "==")
                except ValueError:
                    raise InputError(f"buffer {index} is not valid base64") from None
            else:
                self._buffers[index] = self._file(uri)
        return self._buffers[index]

    def _stored(self, place: _Stored, component: int, count: int, width: int) -> NDArray[Any]:
        """(count, width), as a view that takes no memory of its own."""
        if component not in _COMPONENTS:
            raise InputError(f"{component} is not a glTF component type")
        kind = np.dtype(_COMPONENTS[component])
        if place.buffer_view is None:
            return np.broadcast_to(np.zeros(1, kind), (count, width))
        view = item(self.root.buffer_views, place.buffer_view, "buffer view")
        if any(name.endswith("meshopt_compression") for name in view.extensions):
            raise Unavailable("the file is compressed with meshopt; export it without compression")
        data = memoryview(self._buffer(view.buffer))[view.byte_offset :][: view.byte_length][
            place.byte_offset :
        ]
        size = kind.itemsize * width
        stride = view.byte_stride or size
        if not count or stride < size or stride * (count - 1) + size > len(data):
            raise InputError(
                f"buffer view {place.buffer_view} does not hold the {count:,} values read from it"
            )
        return np.ndarray((count, width), kind, data, strides=(stride, kind.itemsize))

    def numbers(self, index: int, shape: str) -> NDArray[np.float32]:
        """(count, width): an accessor that has to be of the type `shape`."""
        accessor = item(self.root.accessors, index, "accessor")
        if accessor.type != shape or not accessor.count:
            raise InputError(f"accessor {index} must hold {shape} values")
        if index not in self._numbers:
            self._numbers[index] = self._decoded(accessor, _WIDTHS[shape], f"accessor {index}")
        return self._numbers[index]

    def times(self, index: int) -> NDArray[np.float32]:
        """(count,) seconds."""
        if index not in self._times:
            times = self._times[index] = self.numbers(index, "SCALAR")[:, 0]
            if (np.diff(times) < 0).any():
                raise InputError(f"the key times of accessor {index} go backwards")
        return self._times[index]

    def spend(self, numbers: int, name: str) -> None:
        """Counts work against what a file of this size can honestly ask for."""
        self._allowance -= numbers
        if self._allowance < 0:
            raise InputError(f"{name} claims far more keys than the file holds")

    def _decoded(self, accessor: _Accessor, width: int, name: str) -> NDArray[np.float32]:
        stored = self._stored(accessor, accessor.component_type, accessor.count, width)
        self.spend(stored.size, name)
        values = stored.astype(np.float32)
        if sparse := accessor.sparse:
            if sparse.count > accessor.count:
                raise InputError(f"{name} has more sparse values than places")
            places = self._stored(sparse.indices, sparse.indices.component_type, sparse.count, 1)[:, 0]
            if places.dtype.kind != "u" or places.max(initial=0) >= accessor.count:
                raise InputError(f"{name} has a sparse index that is out of range")
            values[places] = self._stored(sparse.values, accessor.component_type, sparse.count, width)
        if accessor.normalized and stored.dtype.kind != "f":
            values = np.maximum(values / np.float32(np.iinfo(stored.dtype).max), np.float32(-1))
        if not (np.isfinite(values).all() and np.abs(values).max() <= LARGEST):
            raise InputError(f"{name} holds a value that is not a number within ±{LARGEST:g}")
        return values
