"""Setting values in an UnrealScript class, byte for byte."""

import re
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from rayscope.errors import InputError
from rayscope.formats.patch import Change, Edit, Patch, Stored, make_patch
from rayscope.formats.spelling import (
    cased_like,
    indentation,
    line_end,
    line_start,
    lines_after,
    name_like,
    number_like,
)
from rayscope.formats.words import quoted
from rayscope.games.unreal2.lineage import Lineage
from rayscope.games.unreal2.uc_fields import (
    ACTOR_PROPERTIES,
    ARRAYS,
    AXES,
    Form,
    Property,
    ZoneArray,
    unquoted,
)
from rayscope.games.unreal2.uc_syntax import Key
from rayscope.hits.zone import ZERO
from rayscope.values import require_not_negative, require_positive

_Tree = dict[str, "_Tree | str"]
"""Text to add, by name. A nested one is a struct."""

_PROPERTIES = [
    *ACTOR_PROPERTIES.values(),
    *(each for array in ARRAYS for each in array.properties.values()),
]
_SPELLINGS = {
    name.lower(): name
    for name in (*(each.name for each in ARRAYS), *(each.name for each in _PROPERTIES), "X", "Y", "Z")
}
_CLASS = re.compile(r"[A-Za-z_]\w*(?:\.\w+)*")
_PLAIN_NUMBER = "0.0"


def spelled(known: Property, value: Any, model: str = "") -> str:
    """One value, or one component of a vector, in the style of the text that it replaces."""
    form = known.form
    if form == "name":
        return name_like(value, model)
    if form == "class":
        if not _CLASS.fullmatch(value):
            raise InputError(f"{quoted(value)} is not a class name, such as Mod.HeadCollision")
        return "None" if value.lower() == "none" else f"Class'{value}'"
    bare = unquoted(model).strip()
    if form == "flag":
        text = str(int(value)) if bare.isdigit() else cased_like(str(value), bare)
    elif form == "type":
        text = (
            str(list(known.enum).index(value))
            if bare.isdigit()
            else cased_like(known.enum.get(value, next(iter(known.enum.values()))), bare)
        )
    else:
        text = number_like(value, bare or _PLAIN_NUMBER)
    return f'"{text}"' if model.startswith('"') else text


def _stored(known: Property, value: Any) -> Stored:
    stored: Stored = known.enum.get(value, value) if known.enum else value
    return stored


class ClassEditor:
    """Collects changes to the first class of a lineage. What it inherits, it overrides."""

    def __init__(self, lineage: Lineage) -> None:
        self._lineage = lineage
        self._class = lineage.classes[0]
        self._edits: list[Edit] = []
        self._changes: list[Change] = []
        self._added: dict[Key, _Tree] = {}
        """By the struct that they go into, or by () for new statements."""

    def set_actor(self, field: str, value: Any) -> None:
        known = ACTOR_PROPERTIES[field]
        if field in ("health", "draw_scale"):
            require_positive(known.name, value)
        if field == "health" and value % 1:
            raise InputError(f"Health must be a whole number, not {value:g}")
        self._set((), known, value, known.name)

    def set_zone(self, array: ZoneArray, index: int, values: Mapping[str, Any]) -> None:
        """By the fields of `Zone`, except that an area's `type` is the name of its class."""
        for field, known in array.properties.items():
            if field in values:
                label = "class" if known.form == "class" else field
                self._set((array.key, index), known, values[field], label)

    def _set(self, entry: Key, known: Property, value: Any, label: str) -> None:
        index = int(entry[1]) if entry else None
        if known.form == "class" and index is not None:
            old: Any = self._lineage.area_class(index)
        else:
            old = self._lineage.fields(entry, {label: known}).get(label)
        if old == value or (known.form == "vector" and (old or ZERO) == value):
            return
        if known.form == "size":
            require_not_negative(label, value)
        key = (*entry, known.key)
        if known.form == "vector":
            for axis, was, part in zip(AXES, old or ZERO, value, strict=True):
                if was != part:
                    self._put((*key, axis), known, part)
        else:
            self._put(key, known, value)
        self._changes.append(Change(label, _stored(known, old), _stored(known, value), index))

    @cached_property
    def _models(self) -> dict[Key, str]:
        """How the nearest class writes each property, whatever the index. () has any decimal number."""
        models: dict[Key, str] = {}
        for each in self._lineage.classes:
            for key in each.values:
                written = each.written(key)
                models.setdefault(key[:1] + key[2:], written)
                if re.fullmatch(r"-?\d+(\.\d+)?", written) and key != ("health",):
                    models.setdefault((), written)
        return models

    def _model(self, key: Key, form: Form) -> str:
        if setter := self._lineage.setter(key, form):
            return setter.written(key)
        if key == ("health",):
            return "0"
        is_number = form in ("number", "size", "vector")
        return self._models.get(key[:1] + key[2:]) or (self._models.get((), "") if is_number else "")

    def _put(self, key: Key, known: Property, value: Any) -> None:
        text = spelled(known, value, self._model(key, known.form))
        if len(key) > 1 and known.form in ("number", "size", "vector"):
            text = text.replace(",", ".")  # Within a struct, a comma ends the field.
        if key in self._class.values:
            self._edits.append(Edit(*self._class.values[key], text))
            return
        struct = next(
            (key[:size] for size in range(len(key), 0, -1) if key[:size] in self._class.structs), ()
        )
        names = [self._name(part) for part in key[len(struct) :] if isinstance(part, str)]
        if not struct and len(key) > 1 and isinstance(key[1], int):
            names[0] += f"[{key[1]}]" if re.match(r"\w+\s*\[", self._first_statement) else f"({key[1]})"
        tree = self._added.setdefault(struct, {})
        for name in names[:-1]:
            branch = tree.setdefault(name, {})
            assert isinstance(branch, dict)
            tree = branch
        tree[names[-1]] = text

    @cached_property
    def _first_statement(self) -> str:
        """An array's, if there is one: it shows the most of the author's habits."""
        spans = sorted(self._class.statements.items(), key=lambda item: len(item[0]) == 1)
        return self._class.code[slice(*spans[0][1])] if spans else ""

    def _name(self, name: str) -> str:
        last_name = re.findall(r"\b([A-Za-z]\w++)[ \t]*+=", self._first_statement)[-1:]
        return cased_like(_SPELLINGS[name], "".join(last_name))

    def _joined(self, tree: _Tree, comma: str) -> str:
        return comma.join(
            f"{name}={text if isinstance(text, str) else f'({self._joined(text, comma)})'}"
            for name, text in tree.items()
        )

    def _new_fields(self, struct: Key, tree: _Tree, comma: str) -> Edit:
        start, end = self._class.structs[struct]
        kept = self._class.code[start : end - 1].rstrip(" \t\r\n,")
        # An empty last value may be filled in after the spaces that follow its "=".
        at = end - 1 if kept.endswith("=") else start + len(kept)
        return Edit(at, at, ("" if kept == "(" else comma) + self._joined(tree, comma))

    def _new_statements(self, tree: _Tree, comma: str) -> list[Edit]:
        found, source = self._class, self._class.source
        by_anchor: dict[int | None, list[str]] = {}
        last_of = {key[0]: span for key, span in sorted(found.statements.items(), key=lambda item: item[1])}
        for name, text in tree.items():
            sibling = last_of.get(re.split(r"\W", name.lower())[0])
            lines = by_anchor.setdefault(sibling.end if sibling else None, [])
            lines.append(self._indent + self._joined({name: text}, comma))
        at_end = by_anchor.pop(None, [])
        edits = [lines_after(source, anchor or 0, lines) for anchor, lines in by_anchor.items()]
        return edits + ([self._at_block_end(at_end)] if at_end else [])

    @cached_property
    def _indent(self) -> str:
        block, text = self._class.block, self._class.source.text
        first = block and re.compile(r"\S").search(self._class.code, *block)
        if block and first and (line_start(text, first.start()) >= block.start):
            return indentation(text, first.start())
        return "\t" if "\n\t" in text else "    "

    def _at_block_end(self, lines: list[str]) -> Edit:
        block, source = self._class.block, self._class.source
        if block is None:
            return lines_after(source, len(source.text), ["", "defaultproperties", "{", *lines, "}"])
        start = line_start(source.text, block.end)
        text = "".join(line + line_end(source) for line in lines)
        if start < block.start or source.text[start : block.end].strip():
            return Edit(block.end, block.end, line_end(source) + text)
        return Edit(start, start, text)

    def patches(self) -> tuple[Patch, ...]:
        """One, or none if nothing changes."""
        if not self._changes:
            return ()
        comma = ", " if ", " in self._first_statement else ","
        edits = list(self._edits)
        for struct, tree in self._added.items():
            edits += [self._new_fields(struct, tree, comma)] if struct else []
        edits += self._new_statements(self._added.get((), {}), comma)
        return (make_patch(self._class.source, edits, self._changes),)
