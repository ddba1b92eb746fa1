"""One table of hitboxes in a compiled model: read, listed, and patched where it lies."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from rayscope.errors import InputError, suggestion
from rayscope.formats.patch import Change, Patch
from rayscope.formats.words import quoted
from rayscope.games.valve.hbox import Hbox
from rayscope.games.valve.mdl_bytes import ModelBytes, Records, sound
from rayscope.hits.zone import MOST_ZONES

_NUMBERS = ("min", "max", "angles", "radius")
_HIGHEST_GROUP = 2**31 - 1


def _as_typed(stored: Records) -> Any:
    """The shortest decimals that give these 32 bits: 4.2, and not 4.19999980926."""
    sound(stored, "a hitbox")
    return tuple(float(str(part)) for part in stored) if stored.ndim else float(str(stored))


def _listed(value: Any) -> str:
    return " ".join(np.format_float_positional(part, trim="-") for part in np.ravel(value))


@dataclass(frozen=True, eq=False)
class HitboxTable:
    path: Path
    file: ModelBytes
    record: np.dtype[Any]
    count: int
    at: int
    bones: tuple[str, ...]
    unposed: frozenset[str] = frozenset()
    """The bones that the engine leaves out when it tests a shot."""

    @cached_property
    def _numbers(self) -> list[str]:
        return [key for key in _NUMBERS if key in (self.record.names or ())]

    @property
    def holds_capsules(self) -> bool:
        return "radius" in self._numbers

    @cached_property
    def boxes(self) -> list[Hbox]:
        boxes = []
        for index, row in enumerate(
            self.file.table(self.record, self.count, self.at, "hitboxes", MOST_ZONES)
        ):
            if not 0 <= row["bone"] < len(self.bones):
                raise InputError(f"hitbox {index} is on bone {row['bone']}, which does not exist")
            name = row["name"] if "name" in row.dtype.names else 0
            boxes.append(
                Hbox(
                    group=int(row["group"]),
                    bone=self.bones[row["bone"]],
                    name=self.file.name_at(self.at + index * self.record.itemsize, name),
                    **{key: _as_typed(row[key]) for key in self._numbers},
                )
            )
        return boxes

    @cached_property
    def _bone_numbers(self) -> dict[str, int]:
        return {name.casefold(): number for number, name in enumerate(self.bones)}

    def refusal(self, bone: str) -> str:
        """Why no hitbox can go on that bone, if so."""
        if (number := self._bone_numbers.get(bone.casefold())) is None:
            return f"the model has no bone {quoted(bone)}{suggestion(bone, self.bones)}"
        if self.bones[number] in self.unposed and all(box.bone != self.bones[number] for box in self.boxes):
            return f"the game poses {quoted(bone)} for shots only if it is compiled with a hitbox"
        return ""

    def _of(self, data: bytes) -> "HitboxTable":
        return replace(self, file=replace(self.file, data=data))

    def _listing(self, data: bytes) -> list[str]:
        return [
            f"hitbox {index}  {quoted(box.bone)}  group {box.group}  "
            + "  ".join(f"{key} {_listed(getattr(box, key))}" for key in self._numbers)
            for index, box in enumerate(self._of(data).boxes)
        ]

    def patches(self, boxes: Mapping[int, Hbox]) -> tuple[Patch, ...]:
        """Puts these in the records of their indices. Names are not written."""
        data = bytearray(self.file.data)
        rows = np.frombuffer(data, self.record, self.count, self.at if self.count else 0)
        for index, box in boxes.items():
            if abs(box.group) > _HIGHEST_GROUP:
                raise InputError(f"a hit group must be at most {_HIGHEST_GROUP:,}", self.path)
            rows["bone"][index], rows["group"][index] = self._bone_numbers[box.bone.casefold()], box.group
            for key in self._numbers:
                # An equal value may have other bits, as −0 has.
                new, old = np.float32(getattr(box, key)), rows[key][index]
                rows[key][index] = np.where(new == old, old, new)
        after = bytes(data)
        changes = tuple(
            Change(key, getattr(old, key), getattr(new, key), index)
            for index, (old, new) in enumerate(zip(self.boxes, self._of(after).boxes, strict=True))
            for key in ("group", "bone", *self._numbers)
            if getattr(old, key) != getattr(new, key)
        )
        return (Patch(self.path, self.file.data, after, changes, "", self._listing),) if changes else ()
