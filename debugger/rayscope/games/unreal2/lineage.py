"""A class with its ancestors, and the values that they set between them."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from rayscope.errors import InputError, located
from rayscope.formats.files import MEGABYTE, digest
from rayscope.formats.lookup import Finder
from rayscope.formats.text import read_text
from rayscope.formats.words import quoted
from rayscope.games.unreal2.uc_fields import (
    AREAS,
    AXES,
    DRAW_SCALE_3D,
    IMPACT_STRENGTH,
    Form,
    Property,
    ZoneArray,
    unquoted,
)
from rayscope.games.unreal2.uc_syntax import ClassText, Key, parse_class

SIZE_LIMIT = 4 * MEGABYTE
MOST_ANCESTORS = 64
_ENGINE_ROOTS = ("object", "actor", "pawn")
"""Nobody has their source at hand, and they set no zones."""
_KNOWN_STRENGTHS = {"um_pawnbodycollision": 7.5, "um_pawnheadcollision": 5.5}
"""UnlimaginMod's, for when its classes are not at hand."""


class Lineage:
    """A class and the ancestors that could be found, nearest first."""

    def __init__(self, path: Path, encoding: str | None = None) -> None:
        self.warnings: list[str] = []
        self._finder, self._encoding = Finder(), encoding
        self.classes = [parse_class(read_text(path, SIZE_LIMIT, encoding))]
        while parent := self._find_parent(self.classes[-1]):
            if len(self.classes) > MOST_ANCESTORS:
                raise InputError(f"it has more than {MOST_ANCESTORS} ancestors, the limit", path)
            self.classes.append(parse_class(read_text(parent, SIZE_LIMIT, encoding)))

    @property
    def names(self) -> list[str]:
        """In lower case, up to the first ancestor that could not be found."""
        names = [*(each.name for each in self.classes), self.classes[-1].parent.rpartition(".")[2]]
        return [name.lower() for name in names]

    @property
    def is_cut_short(self) -> bool:
        """An ancestor that may set values is missing."""
        return self.names[-1] not in ("", "object", "actor") and "pawn" not in self.names[:-1]

    def _heard(self, key: Key) -> Iterator[ClassText]:
        """The classes that have a say in a value. One that gives a whole array silences its ancestors."""
        for each in self.classes:
            yield each
            if key[0] in each.whole_arrays:
                return

    def _candidates(self, folder: Path, package: str, name: str) -> Iterator[Path]:
        """The package that is named comes first, then the file's own folder, then the other packages."""
        packages = self._finder.entries(Path(os.path.normpath(folder / ".." / "..")))
        named = [each for each in packages if each.name.casefold() == package.casefold()]
        in_package = f"Classes/{name}.uc"
        places = [(each, in_package) for each in named] + [(folder, f"{name}.uc")]
        for place, file_name in places + [(each, in_package) for each in packages]:
            if found := self._finder.file(place, file_name):
                yield found

    def _find_parent(self, child: ClassText) -> Path | None:
        package, _, name = child.parent.rpartition(".")
        if not name:
            return None
        path, line = child.source.path, child.source.line_at(child.parent_at)
        seen = {each.source.path.resolve() for each in self.classes}
        own_name = name.casefold() in (child.name.casefold(), path.stem.casefold())
        for candidate in self._candidates(path.parent, package, name):
            if candidate.resolve() not in seen:
                return candidate
            if not own_name:
                raise InputError(f"the classes extend each other in a loop, through {name}", path, line)
        if name.lower() not in _ENGINE_ROOTS:
            cause = (
                f"the parent class {quoted(child.parent)} is not beside this file or in ../../*/Classes, "
                "so the values that it sets are missing"
            )
            self.warnings.append(located(cause, path, line))
        return None

    def setter(self, key: Key, form: Form) -> ClassText | None:
        """The nearest class that sets a value. Only a name is set by writing nothing."""
        for each in self._heard(key):
            if key in each.values and (form == "name" or each.written(key)):
                return each
        return None

    def _single(self, key: Key, known: Property) -> Any:
        for each in self.classes:
            if key in each.structs:
                raise each.source.error(f"{known.name} cannot hold a list here", each.structs[key].start)
        setter = self.setter(key, known.form)
        if setter is None:
            return None
        try:
            return known.meaning(setter.written(key))
        except InputError as error:
            raise setter.source.error(f"{known.name}: {error.cause}", setter.values[key].start) from None

    def require_struct(self, key: Key, example: str) -> None:
        if setter := self.setter(key, "number"):
            cause = f"expected {example}, but found {quoted(setter.written(key))}"
            raise setter.source.error(cause, setter.values[key].start)

    def fields(self, entry: Key, properties: Mapping[str, Property]) -> dict[str, Any]:
        """The merged values of those properties that any of the classes sets."""
        found = {}
        for field, known in properties.items():
            key = (*entry, known.key)
            if known.form == "vector":
                self.require_struct(key, f"{known.name}=(X=…,Y=…,Z=…)")
                parts = [self._single((*key, axis), known) for axis in AXES]
                value = None if parts == [None] * 3 else tuple(part or 0.0 for part in parts)
            else:
                value = self._single(key, known)
            if value is not None:
                found[field] = value
        return found

    def zone_fields(self, array: ZoneArray) -> dict[int, dict[str, Any]]:
        """By index, in order."""
        keys = (key for each in self._heard((array.key,)) for key in (*each.values, *each.structs))
        indices = sorted({int(key[1]) for key in keys if key[0] == array.key})
        for index in indices:
            self.require_struct((array.key, index), f"{array.name}({index})=(…)")
        return {index: self.fields((array.key, index), array.properties) for index in indices}

    def draw_scale_3d(self) -> tuple[float, ...]:
        parts = (self._single((DRAW_SCALE_3D.key, axis), DRAW_SCALE_3D) for axis in AXES)
        return tuple(1.0 if part is None else part for part in parts)

    def area_class(self, index: int) -> str | None:
        key = (AREAS.key, index, AREAS.properties["type"].key)
        setter = self.setter(key, "class")
        return unquoted(setter.written(key)) if setter else None

    def impact_strength(self, area_class: str) -> float | None:
        """The default of an area's class, if that is known."""
        package, _, name = area_class.rpartition(".")
        folders = dict.fromkeys(each.source.path.parent for each in self.classes)
        found = (path for folder in folders for path in self._candidates(folder, package, name))
        if path := next(found, None):
            strength: float | None = Lineage(path, self._encoding)._single(
                (IMPACT_STRENGTH.key,), IMPACT_STRENGTH
            )
            return strength
        return _KNOWN_STRENGTHS.get(name.lower())

    @property
    def sources(self) -> dict[Path, str]:
        return {each.source.path: digest(each.source.data) for each in self.classes}
