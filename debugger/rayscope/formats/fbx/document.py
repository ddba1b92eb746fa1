"""The objects of an FBX file, with their properties and the connections between them."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from rayscope.errors import InputError
from rayscope.formats.fbx.records import Fields, File, Record
from rayscope.formats.stored_names import stored_name
from rayscope.formats.words import quoted
from rayscope.values import LARGEST

_TICKS, _NEW_TICKS = 46_186_158_000, 141_120_000
"""In a second. Since 2020 a file may say that it counts in the new ones."""
_KEEPS_OLD_TICKS = 127
_VALUES_OF_A_PROPERTY = 4
"""They follow its name, type, label and flags."""


class Properties:
    """An object's own, over those of its kind's template."""

    def __init__(self, fields: Fields, template: "Properties | None" = None) -> None:
        rows = (record.values() for record in fields.children(b"Properties70"))
        self._own: dict[bytes, list[Any]] = {row[0]: row[_VALUES_OF_A_PROPERTY:] for row in rows if row}
        self._inherited = template._own if template else {}

    def numbers(self, name: str, *default: float, largest: float = LARGEST) -> list[float]:
        key = name.encode()
        found = (self._own.get(key) or self._inherited.get(key) or list(default))[: len(default)]
        if len(found) < len(default) or not all(
            isinstance(x, int | float) and abs(x) <= largest for x in found
        ):
            raise InputError(f"the property {quoted(name)} is not a number within ±{largest:g}")
        return found

    def number(self, name: str, default: float = 0, largest: float = LARGEST) -> float:
        return self.numbers(name, default, largest=largest)[0]


@dataclass(eq=False)
class Object:
    kind: str
    subtype: str
    name: str
    record: Record
    template: Properties | None
    inputs: list[tuple["Object", bytes]] = field(default_factory=list)
    """What is connected to it, each with the property that it drives, if any."""
    outputs: list[tuple["Object", bytes]] = field(default_factory=list)
    """What it is connected to."""

    @cached_property
    def fields(self) -> Fields:
        return self.record.fields()

    @cached_property
    def properties(self) -> Properties:
        return Properties(self.fields, self.template)

    def linked(self, kind: str, subtype: str | None = None) -> list["Object"]:
        """Its inputs of one kind, each once."""
        found = (each for each, _ in self.inputs if each.kind == kind and subtype in (None, each.subtype))
        return list(dict.fromkeys(found))


class Document:
    def __init__(self, data: bytes, encoding: str | None) -> None:
        file = File(data)
        top = file.top.fields()
        if b"Objects" not in top or b"Connections" not in top:
            raise InputError("it lists no objects or no connections: it is cut short or corrupt")
        self.settings = Properties(top.fields(b"GlobalSettings"))
        flags = top.fields(b"FBXHeaderExtension").fields(b"OtherFlags")
        self.ticks = (
            _TICKS if flags.value(b"TCDefinition", _KEEPS_OLD_TICKS) == _KEEPS_OLD_TICKS else _NEW_TICKS
        )
        templates = {
            kind: Properties(record.fields().fields(b"PropertyTemplate"))
            for record in top.children(b"Definitions")
            for kind in record.values()[:1]
        }
        self._objects: dict[int, Object] = {}
        for record in top.children(b"Objects"):
            match record.values():
                case [int(number), bytes(label), bytes(subtype), *_] if number not in self._objects:
                    name = stored_name(label.partition(b"\0\1")[0], "utf_8", encoding)
                    kind, template = record.name.decode("latin_1"), templates.get(record.name)
                    self._objects[number] = Object(kind, subtype.decode("latin_1"), name, record, template)
        for record in top.children(b"Connections"):
            match record.values():
                # Real files also connect objects that do not exist.
                case [b"OO" | b"OP", int(start), int(end), *rest] if {start, end} <= self._objects.keys():
                    source, target = self._objects[start], self._objects[end]
                    driven = rest[0] if rest and isinstance(rest[0], bytes) else b""
                    target.inputs.append((source, driven))
                    source.outputs.append((target, driven))

    def all(self, kind: str) -> list[Object]:
        """In the file's order."""
        return [each for each in self._objects.values() if each.kind == kind]
