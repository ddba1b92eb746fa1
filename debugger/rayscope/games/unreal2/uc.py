"""UnrealScript classes: hitpoints, ballistic areas and the head check's values, through `extends`."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from rayscope.errors import InputError, located, nearest
from rayscope.formats.asset import Asset
from rayscope.formats.files import MEGABYTE, digest
from rayscope.formats.lookup import Finder
from rayscope.formats.text import read_text
from rayscope.formats.words import quoted
from rayscope.games.unreal2.uc_fields import (
    ACTOR_PROPERTIES,
    ARRAY_NAMES,
    AXES,
    ZONE_DEFAULTS,
    ZONE_PROPERTIES,
    Form,
    Property,
    meaning,
)
from rayscope.games.unreal2.uc_syntax import ClassText, Key, parse_class
from rayscope.hits.zone import Zone, ZoneKind

SIZE_LIMIT = 4 * MEGABYTE
MOST_ANCESTORS = 64
_ENGINE_ROOTS = ("object", "actor", "pawn")
"""Nobody has their source at hand, and they set no zones."""
_MOST_FIELDS_CHECKED = 50


class Lineage:
    """A class and the ancestors that could be found, nearest first."""

    def __init__(self, path: Path) -> None:
        self.warnings: list[str] = []
        self._finder = Finder()
        self.classes = [parse_class(read_text(path, SIZE_LIMIT))]
        while parent := self._find_parent(self.classes[-1]):
            if len(self.classes) > MOST_ANCESTORS:
                raise InputError(f"it has more than {MOST_ANCESTORS} ancestors, the limit", path)
            self.classes.append(parse_class(read_text(parent, SIZE_LIMIT)))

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
        for each in self.classes:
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
            return meaning(known.form, setter.written(key))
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

    def zone_fields(self, kind: ZoneKind) -> dict[int, dict[str, Any]]:
        """By index, in order."""
        array = ARRAY_NAMES[kind].lower()
        keys = (key for each in self.classes for key in (*each.values, *each.structs))
        indices = sorted({int(key[1]) for key in keys if key[0] == array})
        for index in indices:
            self.require_struct((array, index), f"{ARRAY_NAMES[kind]}({index})=(…)")
        return {index: self.fields((array, index), ZONE_PROPERTIES[kind]) for index in indices}

    @property
    def sources(self) -> dict[Path, str]:
        return {each.source.path: digest(each.source.data) for each in self.classes}


def zones_of(kind: ZoneKind, entries: Mapping[int, Mapping[str, Any]]) -> tuple[Zone, ...]:
    """The game spawns no area whose class is None."""
    zones = (
        Zone(index=index, kind=kind, **{**ZONE_DEFAULTS[kind], **fields}) for index, fields in entries.items()
    )
    return tuple(zone for zone in zones if kind != "area" or zone.type != "none")


def _passed_over(found: ClassText) -> Iterator[str]:
    """Warnings about what looks like ours and is not read."""
    source = found.source
    if found.vehicle_at is not None:
        yield located("vehicle hitpoints are not read", source.path, source.line_at(found.vehicle_at))
    for kind, properties in ZONE_PROPERTIES.items():
        names = {known.key: known.name for known in properties.values()}
        unknown = {
            str(key[2]): span
            for key, span in (found.values | found.structs).items()
            if key[0] == ARRAY_NAMES[kind].lower() and len(key) == 3 and key[2] not in names
        }
        for name, span in list(unknown.items())[:_MOST_FIELDS_CHECKED]:
            if meant := nearest(name[:40], names.values(), count=1, cutoff=0.85):
                cause = f'the field {quoted(name)} is not read; did you mean "{meant[0]}"?'
                yield located(cause, source.path, source.line_at(span.start))
    vectors = {
        known.key: known.name
        for properties in (ACTOR_PROPERTIES, *ZONE_PROPERTIES.values())
        for known in properties.values()
        if known.form == "vector"
    }
    strays = [key for key in found.values if key[1:] and key[-2] in vectors and key[-1] not in AXES]
    for key in strays[:_MOST_FIELDS_CHECKED]:
        cause = f"{vectors[str(key[-2])]} has X, Y and Z, so {quoted(str(key[-1]).upper())} is not read"
        yield located(cause, source.path, source.line_at(found.values[key].start))


def read_uc(path: Path) -> Asset:
    lineage = Lineage(path)
    hitpoints, areas = lineage.zone_fields("hitpoint"), lineage.zone_fields("area")
    warnings = lineage.warnings + [warning for each in lineage.classes for warning in _passed_over(each)]
    if unscaled := [index for index, set_ in hitpoints.items() if set_.get("bone") and "scale" not in set_]:
        listed = ", ".join(map(str, unscaled))
        warnings.append(located(f"Hitpoints({listed}): no PointScale. The engine reads 0; 1 is used", path))
    actor = lineage.fields((), ACTOR_PROPERTIES)
    for field in ("health", "draw_scale"):
        if actor.get(field) == 0:
            del actor[field]
            warnings.append(located(f"{ACTOR_PROPERTIES[field].name} is 0, so its default is used", path))
    return Asset(
        path=path,
        hitpoints=zones_of("hitpoint", hitpoints),
        areas=zones_of("area", areas),
        actor=actor,
        warnings=tuple(warnings),
        sources=lineage.sources,
    )
