"""Saving zones into a compiled model, which has a fixed number of records for them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from rayscope.errors import InputError
from rayscope.formats.asset import Asset, ZoneSet
from rayscope.formats.files import digest, read_bytes
from rayscope.formats.patch import Patch, require_unchanged
from rayscope.games.file_format import SavePlan, Settings, about
from rayscope.games.replacing import replacements
from rayscope.games.valve.hbox import Hbox, HitboxFormat, nearest_hbox, typed_hbox
from rayscope.games.valve.mdl_hitboxes import HitboxTable
from rayscope.geometry.shapes import BOX, Shape
from rayscope.geometry.transforms import angles_matrix, floats, vec3
from rayscope.hits.character import Character
from rayscope.hits.zone import ZERO, Limits, Zone
from rayscope.values import counted

_ONLY_CSGO = (
    "This model had only plain boxes. Of the games of its version, only CS:GO reads angles and radii."
)


@dataclass(frozen=True, eq=False, kw_only=True)
class _CompiledSet(ZoneSet):
    table: HitboxTable


def _table(zone_set: ZoneSet) -> HitboxTable:
    assert isinstance(zone_set, _CompiledSet)
    return zone_set.table


def _unturned_box(zone: Zone) -> Zone:
    """A box keeps its size, since its rotation stays in the scene. A round shape gets the box round it."""
    size = zone.unscaled_size(False)
    if zone.solid is not BOX:
        directions = angles_matrix(zone.rotation).T
        size = vec3(np.sum(floats(zone.solid.farthest(directions, floats(size))) * directions, axis=0))
    return replace(zone, shape=BOX.name, size=size, rotation=ZERO)


class CompiledFormat(HitboxFormat):
    """As it stands, this is for the plain boxes of most Source games."""

    shapes: ClassVar[tuple[Shape, ...]] = (BOX,)
    turns = False
    compilers: ClassVar[dict[str, Limits]] = {}

    def saved_indices(self, zone_set: ZoneSet, zones: Iterable[Zone]) -> dict[int, int]:
        """An added zone takes the record of a deleted one: on its own bone, or anywhere if all find room."""
        table = _table(zone_set)
        placed = [zone for zone in zones if not table.refusal(zone.bone)]
        indices = {zone.index: zone.index for zone in placed if zone.index < table.count}
        indices |= replacements(zone_set, placed)
        added = [zone.index for zone in placed if zone.index not in indices]
        free = sorted({*range(table.count)} - {*indices.values()})
        return indices | (dict(zip(added, free, strict=False)) if len(added) <= len(free) else {})

    def plan_save(
        self, asset: Asset, zone_set: ZoneSet, character: Character, actor: Mapping[str, Any]
    ) -> SavePlan:
        require_unchanged(asset.sources, {asset.path: digest(read_bytes(asset.path))})
        table, indices = _table(zone_set), self.saved_indices(zone_set, character.zones)
        boxes, left, lost = {}, [], []
        for zone in character.zones:
            if (index := indices.get(zone.index)) is not None:
                held = zone if table.holds_capsules else _unturned_box(zone)
                boxes[index] = nearest_hbox(held, self.group_for(zone), table.boxes[index])
                lost += [about(zone, each) for each in self._lost(zone, index, boxes[index], zone_set)]
            elif refusal := table.refusal(zone.bone):
                lost.append(about(zone, f"it stays in the scene, as {refusal}"))
            else:
                left.append(zone)
        staying = [zone for zone in zone_set.zones if zone.index not in boxes]
        fixed = f"Only compiling changes the model's count of {counted(table.count, 'hitbox', 'hitboxes')}"
        counts = [
            f"{fixed}, so the game {outcome}: {', '.join(zone.label for zone in zones)}."
            for zones, outcome in (
                (left, "will lack these, which stay in the scene"),
                (staying, "will still have these"),
            )
            if zones
        ]
        is_newer = not self.turns and not all(box.is_plain for box in boxes.values())
        return SavePlan(table.patches(boxes), (*counts, *[_ONLY_CSGO] * is_newer, *lost))

    def _lost(self, zone: Zone, index: int, box: Hbox, zone_set: ZoneSet) -> Iterator[str]:
        table = _table(zone_set)
        yield from self.lost(zone, box, zone_set)
        if zone.solid is BOX and any(zone.rotation) and not table.holds_capsules:
            yield "this model cannot turn a box, so it is saved unturned, and the rotation stays in the scene"
        if zone.name != table.boxes[index].name:
            yield "a compiled model's names cannot change, so the name stays in the scene"

    def edit(self, asset: Asset, zone_set: ZoneSet, index: int, settings: Settings) -> tuple[Patch, ...]:
        table = _table(zone_set)
        box = typed_hbox(table.boxes[index], settings)
        if box.name != table.boxes[index].name:
            raise InputError("a compiled model's names cannot change; change the QC for that", asset.path)
        if not (box.is_plain or table.holds_capsules):
            raise InputError(
                "this version of a model holds only boxes, without angles or a radius", asset.path
            )
        if refusal := table.refusal(box.bone):
            raise InputError(refusal, asset.path)
        return table.patches({index: box})


def hitbox_set(name: str, table: HitboxTable, form: CompiledFormat) -> ZoneSet:
    zones = tuple(box.zone(index, form) for index, box in enumerate(table.boxes))
    return _CompiledSet(name, form, zones, table=table)
