"""A zone format that a game's file holds, and that can be written back."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from rayscope.errors import InputError, suggestion
from rayscope.formats.asset import Asset, ZoneSet
from rayscope.formats.patch import Patch
from rayscope.formats.spelling import DECIMALS
from rayscope.formats.words import quoted
from rayscope.hits.character import Character
from rayscope.hits.zone import ZERO, Zone, ZoneFormat

Settings = Iterable[tuple[str, str]]
"""`KEY=VALUE` as a person types it."""

_UNCHANGED = 0.5 * 10**-DECIMALS


@dataclass(frozen=True)
class SavePlan:
    patches: tuple[Patch, ...] = ()
    """One for each file that changes."""
    unsaved: tuple[str, ...] = ()
    """Sentences on what the format cannot hold, and so stays in the scene."""

    def __add__(self, other: "SavePlan") -> "SavePlan":
        return SavePlan(self.patches + other.patches, self.unsaved + other.unsaved)


class FileFormat(ZoneFormat, ABC):
    """Nothing here writes: each method gives patches, which `apply_patches` carries out."""

    noun: ClassVar[str]
    """What the game calls one such zone."""
    precedence: ClassVar[int] = 1
    """Of the sets that files offer together, those with the lowest come first."""
    by_position: ClassVar[bool] = True
    """A zone's index is its place in the file, so deleting one renumbers those after it."""
    holds_actor: ClassVar[bool] = False
    may_be_squared = False

    @abstractmethod
    def plan_save(
        self, asset: Asset, zone_set: ZoneSet, character: Character, actor: Mapping[str, Any]
    ) -> SavePlan:
        """What makes the set hold the character's zones. `actor` is empty unless it `holds_actor`."""

    @abstractmethod
    def edit(self, asset: Asset, zone_set: ZoneSet, index: int, settings: Settings) -> tuple[Patch, ...]:
        """Sets one zone's values, under the file's own keys."""

    def edit_actor(self, asset: Asset, settings: Settings) -> tuple[Patch, ...]:
        raise InputError(f"this file has no class values: name a {self.noun} with --zone", asset.path)

    def saved_indices(self, zone_set: ZoneSet, zones: Iterable[Zone]) -> dict[int, int]:
        """The index of each of these zones → the one that it has once they are saved."""
        if not self.by_position:
            return {zone.index: zone.index for zone in zones}
        return {zone.index: place for place, zone in enumerate(zone for zone in zones if zone.bone)}


def about(zone: Zone, sentence: str) -> str:
    return f"Zone {zone.index} ({zone.label}): {sentence}."


def settled(value: Any, old: Any) -> Any:
    """Numbers are rounded, and those that differ from the file's only by rounding stay the file's."""
    if isinstance(value, tuple | list):
        return tuple(settled(part, was) for part, was in zip(value, old or ZERO, strict=True))
    if isinstance(value, bool) or not isinstance(value, int | float):
        return value
    return old if old is not None and abs(value - old) < _UNCHANGED else round(value, DECIMALS) + 0.0


def typed_values(
    settings: Settings,
    keys: Mapping[str, tuple[str, Callable[[str], Any]]],
    hint: Callable[[str], str | None] = lambda key: None,
) -> dict[str, Any]:
    """By field. `keys` gives each key's field and parser, and `hint` knows those that belong elsewhere."""
    folded = {key.lower(): target for key, target in keys.items()}
    values = {}
    for key, text in settings:
        if key.lower() not in folded:
            advice = suggestion(key[:40], keys) or f"; the keys are {', '.join(keys)}"
            raise InputError(hint(key) or f"there is no key {quoted(key)}{advice}")
        field, parse = folded[key.lower()]
        try:
            values[field] = parse(text)
        except InputError as error:
            raise InputError(f"{key}: {error.cause}") from None
    return values
