"""Unity's YAML: a file is a row of documents, one for each object. Each is parsed when it is first used."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from rayscope.errors import InputError
from rayscope.formats.files import MEGABYTE, read_bytes
from rayscope.formats.lookup import refuse_pointer
from rayscope.formats.text import TextFile, decode
from rayscope.formats.words import number_at, quoted

MOST_BYTES = 64 * MEGABYTE
MOST_OBJECTS = 200_000
MOST_DEPTH = 32
MOST_VALUES = 2_000_000
"""In one document."""

GAME_OBJECT, TRANSFORM, RECT_TRANSFORM, INSTANCE = 1, 4, 224, 1001
MESH_RENDERER, MESH_FILTER, SKINNED_RENDERER, ANIMATOR, RIGIDBODY = 23, 33, 137, 95, 54
"""Unity's numbers for its classes."""

_HEADER = re.compile(r"\n---([^\r\n]*)")
_LABEL = re.compile(r" !u!(\d{1,10}) &(-?\d{1,20})( stripped)?\s*")
_FILE_ID = re.compile(r"-?\d{1,20}")
_CONFLICT = "\n<<<<<<< "
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


class Link(NamedTuple):
    """Names an object. Without a GUID it is in the same file, and an id of 0 is none."""

    file_id: int
    guid: str = ""


@dataclass(slots=True, eq=False)
class Value:
    """Text, a list or a mapping, with where it is written. What it lacks is empty text."""

    content: Any
    source: TextFile
    start: int
    end: int

    def __getitem__(self, key: str) -> "Value":
        return self.fields.get(key) or Value("", self.source, self.start, self.start)

    @property
    def fields(self) -> dict[str, "Value"]:
        return self.content if isinstance(self.content, dict) else {}

    @property
    def entries(self) -> list["Value"]:
        return self.content if isinstance(self.content, list) else []

    @property
    def text(self) -> str:
        return self.content if isinstance(self.content, str) else ""

    @property
    def link(self) -> Link:
        file_id = self["fileID"].text or "0"
        if not _FILE_ID.fullmatch(file_id):
            raise self.error(f"{quoted(file_id)} is not a file id")
        return Link(int(file_id), self["guid"].text)

    def number(self, default: float | None = None) -> float:
        return (
            default
            if default is not None and not self.text
            else number_at(self.source, self.text, self.start)
        )

    def error(self, cause: str) -> InputError:
        return self.source.error(cause, self.start)


def _events(source: TextFile, start: int, end: int) -> Iterator[Any]:
    try:
        yield from yaml.parse(source.text[start:end], _LOADER)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", None) or getattr(error, "reason", "")
        raise source.error(f"this is not sound YAML: {cause}", start + (mark.index if mark else 0)) from None


def parse(source: TextFile, start: int, end: int) -> Value:
    """From the parser's events, so that nothing recurses, and an alias is refused before it can multiply."""
    top = Value([], source, start, end)
    stack, keys = [top], list[str | None]([None])
    for count, event in enumerate(_events(source, start, end)):
        kind = type(event)
        if kind is yaml.ScalarEvent:
            if keys[-1] is None and type(stack[-1].content) is dict:
                keys[-1] = event.value
                continue
            value = Value(event.value, source, start + event.start_mark.index, start + event.end_mark.index)
        elif kind is yaml.MappingStartEvent or kind is yaml.SequenceStartEvent:
            at = start + event.start_mark.index
            stack.append(Value({} if kind is yaml.MappingStartEvent else [], source, at, at))
            keys.append(None)
            if len(stack) > MOST_DEPTH:
                raise stack[-1].error(f"values nest more than {MOST_DEPTH} deep, the limit")
            continue
        elif kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent:
            value, _ = stack.pop(), keys.pop()
            # Only a bracket has a width. Otherwise the parser has already passed on to the next line.
            if event.end_mark.index > event.start_mark.index:
                value.end = start + event.end_mark.index
        elif kind is yaml.AliasEvent:
            raise source.error(
                "this is a YAML alias, which Unity never writes", start + event.start_mark.index
            )
        else:
            continue
        if count > MOST_VALUES:
            raise top.error(f"this object has more than {MOST_VALUES:,} values, the limit")
        holder = stack[-1]
        holder.end = value.end
        if type(holder.content) is list:
            holder.content.append(value)
        else:
            holder.content[keys[-1] or ""], keys[-1] = value, None
    return next(iter(top.entries), top)


@dataclass(frozen=True, eq=False)
class Document:
    source: TextFile
    kind: int
    file_id: int
    is_stripped: bool
    """It only stands for an object of an instance, so that others can name that."""
    start: int
    body_start: int
    end: int

    @cached_property
    def body(self) -> Value:
        """What is under the name of its class."""
        top = parse(self.source, self.body_start, self.end)
        return next(iter(top.fields.values()), top)


def read_yaml(path: Path, encoding: str | None) -> TextFile:
    data = read_bytes(path, MOST_BYTES)
    refuse_pointer(data)
    if data.startswith(b"\0\0"):
        advice = "set Asset Serialization to Force Text in Unity's Editor settings"
        raise InputError(f"it is saved in Unity's binary form, which is not read; {advice}", path)
    source = decode(data, path, encoding)
    if (at := source.text.find(_CONFLICT)) >= 0:
        raise source.error("a merge has left a conflict here; resolve it first", at + 1)
    return source


def documents(source: TextFile) -> list[Document]:
    """No YAML library takes the word `stripped` in a header, so the headers are read here."""
    headers = list(islice(_HEADER.finditer(source.text), MOST_OBJECTS + 1))
    if not headers or not source.text.lstrip().startswith("%YAML"):
        raise InputError(
            "this is not a prefab of Unity, which starts with %YAML and lists objects", source.path
        )
    if len(headers) > MOST_OBJECTS:
        raise InputError(f"it has more than {MOST_OBJECTS:,} objects, the limit", source.path)
    found: dict[int, Document] = {}
    spans = pairwise([*(header.start() + 1 for header in headers), len(source.text)])
    for header, (start, end) in zip(headers, spans, strict=True):
        if not (label := _LABEL.fullmatch(header[1])):
            raise source.error("expected an object's header, such as --- !u!1 &100", start)
        if (file_id := int(label[2])) in found:
            raise source.error(f"two objects have the file id {file_id}", start)
        found[file_id] = Document(source, int(label[1]), file_id, bool(label[3]), start, header.end(), end)
    return list(found.values())
