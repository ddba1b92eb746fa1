"""Godot's text format, which scenes, resources and import settings share. Values are parsed on demand."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np

from rayscope.errors import InputError
from rayscope.formats.text import TextFile
from rayscope.formats.words import quoted
from rayscope.geometry.transforms import Floats, floats
from rayscope.values import LARGEST

MOST_VALUES = 1_000_000
MOST_BRACKETS = 32

_SINGLE_PRECISION = 2e-7
_Kind = TypeVar("_Kind")
_STRING = r'"(?:[^"\\]++|\\.)*+"'
_GAP = re.compile(r"(?:\s++|;[^\r\n]*+)*+")
_HEADER = re.compile(r"\[\s*+(\w++)")
_KEY = re.compile(rf'({_STRING}|[^\s="\[\]]++)[ \t]*+=[ \t]*+')
_STRUCTURE = re.compile(rf'{_STRING}|[\[\](){{}}\r\n;"]', re.S)
_TOKEN = re.compile(
    rf"[&^]?(?P<string>{_STRING})"
    r"|(?P<numeric>(?!Ext|Sub)[A-Z]\w*+)\((?P<numbers>[-+\w.,\s]*+)\)"
    r"|(?P<call>[A-Z]\w*+)(?:\[[^\]]*+\])?\s*+\("
    r"|(?P<word>[-+\w.]++)"
    r"|(?P<opening>[\[{])",
    re.S,
)
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)", re.S)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r"}
_WORDS = {"true": True, "false": False, "null": None}
_NOUNS = {str: "a text in quotes", float: "a number", bool: "true or false", dict: "a table", list: "a list"}


class Allowance:
    """What one reading may use up, over all its files."""

    def __init__(self, most: int, noun: str) -> None:
        self._left, self._cause = most, f"with all that it instances, it has more than {most:,} {noun}"

    def spend(self, amount: int = 1) -> None:
        self._left -= amount
        if self._left < 0:
            raise InputError(f"{self._cause}, which is the limit")


class Call(NamedTuple):
    """Such as `SubResource("id")`. One that holds only numbers, such as a vector, is an array instead."""

    name: str
    items: list[Any]
    fields: dict[str, Any]
    """The `"key": value` pairs of an `Object(…)`."""

    @property
    def text(self) -> str:
        """Its last item: the id of a resource, or a path."""
        last = self.items[-1] if self.items else ""
        return f"{last:g}" if isinstance(last, float) else str(last)


@dataclass(eq=False)
class Property:
    """`key = value`, in a section or in its header."""

    document: "Document"
    key: str
    key_start: int
    start: int
    end: int

    @property
    def written(self) -> str:
        return self.document.source.text[self.start : self.end]

    @property
    def statement(self) -> str:
        return self.document.source.text[self.key_start : self.end]

    @cached_property
    def value(self) -> Any:
        return self.document.value_at(self.start)[0]

    def error(self, cause: str) -> InputError:
        return self.document.source.error(f"{quoted(self.key)} {cause}", self.start)

    def of(self, kind: type[_Kind]) -> _Kind:
        if not isinstance(value := self.value, kind):
            raise self.error(f"must be {_NOUNS[kind]}, not {quoted(self.written)}")
        if isinstance(value, float) and not abs(value) <= LARGEST:
            raise self.error(f"must be a number within ±{LARGEST:g}")
        return value

    def numbers(self, count: int | None = None) -> Floats:
        value = self.value
        if not isinstance(value, np.ndarray) or count not in (None, len(value)):
            raise self.error(f"must hold {count or 'only'} numbers, not {quoted(self.written)}")
        if not (np.abs(value) <= LARGEST).all():
            raise self.error(f"must hold numbers within ±{LARGEST:g}")
        return floats(value)

    def transform(self) -> Floats:
        """(4, 4) from a `Transform3D`, which lists the basis by rows and then the origin."""
        numbers, matrix = self.numbers(12), np.eye(4)
        matrix[:3, :3], matrix[:3, 3] = numbers[:9].reshape(3, 3), numbers[9:]
        return matrix


class Properties(dict[str, Property]):
    def value(self, key: str, default: _Kind) -> _Kind:
        """It has to be of the default's kind. Every number is a float."""
        return self[key].of(type(default)) if key in self else default

    def transform(self, key: str) -> Floats:
        return self[key].transform() if key in self else np.eye(4)

    def path(self, key: str, default: str = "") -> str:
        """What a `NodePath` says."""
        value = self[key].value if key in self else None
        return value.text if isinstance(value, Call) else default


@dataclass(eq=False)
class Section:
    document: "Document"
    kind: str
    start: int
    header_end: int = 0
    end: int = 0
    attributes: Properties = field(default_factory=Properties)
    properties: Properties = field(default_factory=Properties)

    def text(self, attribute: str) -> str:
        return self.attributes.value(attribute, "")

    @property
    def id(self) -> str:
        """Early versions of Godot 4 wrote a number."""
        return self.attributes["id"].written.strip('"') if "id" in self.attributes else ""

    @property
    def type(self) -> str:
        """That of a file's own `[resource]` stands in the file's first line."""
        return (self.document.sections[0] if self.kind == "resource" else self).text("type")

    def error(self, cause: str) -> InputError:
        return self.document.source.error(cause, self.start)


class Document:
    def __init__(self, source: TextFile, values: Allowance) -> None:
        self.source, self._text, self._values = source, source.text, values
        values.spend(source.text.count("\n") or source.text.count("\r"))
        self.sections = list(self._sections())

    def all(self, kind: str) -> list[Section]:
        return self._by_kind.get(kind, [])

    @cached_property
    def _by_kind(self) -> dict[str, list[Section]]:
        found: dict[str, list[Section]] = {}
        for section in self.sections:
            found.setdefault(section.kind, []).append(section)
        return found

    @cached_property
    def resources(self) -> dict[tuple[str, str], Section]:
        """By the name of the call that refers to each, and its id."""
        return {
            (call, section.id): section
            for call, kind in (("SubResource", "sub_resource"), ("ExtResource", "ext_resource"))
            for section in self.all(kind)
        }

    def _skip(self, at: int) -> int:
        gap = _GAP.match(self._text, at)
        return gap.end() if gap else at

    def _unexpected(self, at: int, wanted: str) -> InputError:
        found = self._text[at : at + 80].splitlines()
        cause = f"expected {wanted}, not {quoted(found[0])}" if found else "the file is cut short"
        return self.source.error(cause, at)

    def _sections(self) -> Iterator[Section]:
        section, at = None, self._skip(0)
        while at < len(self._text):
            if header := _HEADER.match(self._text, at):
                self._values.spend()
                section = Section(self, header[1], at)
                section.header_end = section.end = self._read_header(section, header.end())
                yield section
            elif section and (key := _KEY.match(self._text, at)):
                name, section.end = _unquoted(key[1]), self._value_end(key.end())
                section.properties[name] = Property(self, name, at, key.end(), section.end)
            else:
                raise self._unexpected(at, "a [section] or key = value" if section else "Godot's [header]")
            at = self._skip(section.end)

    def _read_header(self, section: Section, at: int) -> int:
        while not self._text.startswith("]", at := self._skip(at)):
            if not (key := _KEY.match(self._text, at)):
                raise self._unexpected(at, 'name="value" or ]')
            value, end = self.value_at(key.end())
            attribute = section.attributes[key[1]] = Property(self, key[1], at, key.end(), end)
            attribute.value, at = value, end
        return at + 1

    def _value_end(self, start: int) -> int:
        """The end of its last line. Only quotes and brackets are looked at, as meshes take megabytes."""
        depth, end = 0, len(self._text)
        for mark in _STRUCTURE.finditer(self._text, start):
            letter = self._text[mark.start()]
            if letter in "\r\n;" and not depth:
                end = mark.start()
                break
            self._values.spend(letter != ")")
            depth += (letter in "[({") - (letter in "])}")
            if depth < 0 or mark[0] == '"':
                raise self.source.error(f"this {letter} has no partner", mark.start())
        if depth:
            raise self.source.error("a bracket of this value is never closed", start)
        return start + len(self._text[start:end].rstrip())

    def value_at(self, at: int, depth: int = 0) -> tuple[Any, int]:
        """A value, and where it ends."""
        self._values.spend()
        if not (token := _TOKEN.match(self._text, at)):
            raise self._unexpected(at, "a value")
        if token["string"]:
            return _unquoted(token["string"]), token.end()
        if token["numeric"]:
            return self._numbers(token), token.end()
        if word := token["word"]:
            try:
                return _WORDS[word] if word in _WORDS else float(word), token.end()
            except ValueError:
                return word, token.end()
        if depth == MOST_BRACKETS:
            raise self.source.error(f"brackets nest more than {MOST_BRACKETS} deep, which is the limit", at)
        closing = {"[": "]", "{": "}"}.get(token["opening"], ")")
        items, fields, end = self._contents(token.end(), closing, depth + 1)
        if token["call"] in ("Array", "Dictionary") and items:
            return items[0], end
        return {"]": items, "}": fields, ")": Call(token["call"], items, fields)}[closing], end

    def _numbers(self, token: re.Match[str]) -> Floats:
        text = token["numbers"].replace("inf_neg", "-inf").strip().rstrip(",")
        try:
            return np.array(text.split(",") if text else [], dtype=np.float64)
        except ValueError:
            raise self._unexpected(token.start(), "numbers") from None

    def _contents(self, at: int, closing: str, depth: int) -> tuple[list[Any], dict[str, Any], int]:
        items, fields = [], {}
        while not self._text.startswith(closing, at := self._skip(at)):
            value, at = self.value_at(at, depth)
            if self._text.startswith(":", at := self._skip(at)):
                fields[str(value)], at = self.value_at(self._skip(at + 1), depth)
            else:
                items.append(value)
            if self._text.startswith(",", at := self._skip(at)):
                at += 1
            elif not self._text.startswith(closing, at):
                raise self._unexpected(at, f"a comma or {closing}")
        return items, fields, at + 1


def _unquoted(written: str) -> str:
    def unescaped(escape: re.Match[str]) -> str:
        code = escape[1]
        return chr(int(code[1:], 16)) if code[1:] else _ESCAPED.get(code, code)

    return _ESCAPE.sub(unescaped, written[1:-1]) if written.startswith('"') else written


def string_text(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def number_text(number: float) -> str:
    """With the digits that single precision holds."""
    return f"{round(float(number), 10) + 0.0:.7g}"


def float_text(number: float) -> str:
    """Outside a vector, Godot takes a number without a point for an integer."""
    text = number_text(number)
    return f"{text}.0" if text.lstrip("-").isdigit() else text


def transform_text(matrix: Floats, old: Property | None = None) -> str:
    """The numbers that are as `old` has them keep their spelling."""
    basis = matrix[:3, :3].ravel()
    noise = _SINGLE_PRECISION * np.abs(basis).max()
    numbers = np.concatenate([np.where(np.abs(basis) < noise, 0, basis), matrix[:3, 3]])
    texts = [*map(number_text, numbers)]
    if old:
        spelled = old.written.partition("(")[2].rstrip(")").split(",")
        same = np.isclose(numbers, old.numbers(12), 0, noise)
        texts = [was.strip() if kept else new for was, new, kept in zip(spelled, texts, same, strict=False)]
    return f"Transform3D({', '.join(texts)})"
