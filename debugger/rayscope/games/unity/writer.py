"""Saving zones as a prefab's colliders."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, ClassVar

import numpy as np

from rayscope.errors import InputError
from rayscope.formats.asset import Asset, ZoneSet
from rayscope.formats.files import digest, read_bytes
from rayscope.formats.model_file import first_of
from rayscope.formats.patch import Change, Patch, require_unchanged
from rayscope.formats.words import quoted
from rayscope.games.file_format import FileFormat, SavePlan, Settings, about, typed_values
from rayscope.games.replacing import replacements
from rayscope.games.unity.colliders import KEYS, Collider, Seat
from rayscope.games.unity.editor import PrefabEditor
from rayscope.games.unity.hierarchy import Hierarchy
from rayscope.games.unity.objects import COLLIDERS, ROTATION, Object
from rayscope.geometry.shapes import BOX, CAPSULE, SPHERE
from rayscope.geometry.transforms import matrix_quaternion, quaternion_matrix
from rayscope.hits.character import Character
from rayscope.hits.zone import Zone
from rayscope.values import counted, parse_number, parse_vector, require_not_negative

_TURN_DECIMALS = 8
_GEOMETRY = ("bone", "shape", "radius", "height", "size", "scale", "offset", "rotation")


@dataclass(frozen=True, eq=False, kw_only=True)
class ColliderSet(ZoneSet):
    """The `record` of each zone is its collider."""

    hierarchy: Hierarchy
    is_on: bool


def holder_name(bone: str) -> str:
    """Of an object that is made to hold a collider."""
    return f"{bone} Collider"


def layer_of(hierarchy: Hierarchy, each: Object) -> str:
    layer = hierarchy.holders[hierarchy.nodes[each]].text("m_Layer")
    return layer if layer.isdecimal() and len(layer) < 3 else "0"


def _component(zone: Zone) -> Object:
    assert isinstance(zone.record, Object)
    return zone.record


def _changes(index: int, old: Collider | None, new: Collider | None) -> list[Change]:
    if old and new and old.kind == new.kind:
        values = ((key, getattr(old, key), getattr(new, key)) for key in KEYS[new.kind])
        return [Change(*each, index) for each in values if each[1] != each[2]]
    was, now = (COLLIDERS[each.kind] if each else None for each in (old, new))
    return [Change("collider", was, now, index)]


class _Save:
    """One save. A collider keeps its id wherever it can, since scripts and variants name it by that."""

    def __init__(self, zone_set: ZoneSet, zones: Iterable[Zone]) -> None:
        assert isinstance(zone_set, ColliderSet)
        self._set, self._hierarchy = zone_set, zone_set.hierarchy
        self._editor = PrefabEditor(self._hierarchy)
        self._changes: list[Change] = []
        self._notes: list[str] = []
        self._on_children: list[str] = []
        self._beyond_geometry = False
        olds, placed, appended = zone_set.zones, [], []
        staying: dict[int, int | None] = {}
        """Each collider that keeps its place, with the zone that it becomes."""
        for zone in zones:
            if refusal := self._refusal(zone):
                self._notes.append(about(zone, f"it stays in the scene, as {refusal}"))
                staying |= {zone.index: None} if zone.index < len(olds) else {}
            else:
                placed.append(zone)
        heirs = replacements(zone_set, [*placed, *(olds[index] for index in staying)])
        for zone in placed:
            old = olds[index] if (index := heirs.get(zone.index, zone.index)) < len(olds) else None
            if self._save(zone, old):
                staying[index] = zone.index
            else:
                appended.append(zone.index)
        for old in olds:
            if old.index not in staying:
                self._editor.remove(_component(old))
                self._left(_component(old))
                self._changes += _changes(old.index, Collider.of(_component(old)), None)
        self._adds = len(appended)
        order = [*(staying[index] for index in sorted(staying)), *appended]
        self.indices = {index: place for place, index in enumerate(order) if index is not None}

    def _node(self, zone: Zone) -> int | None:
        bone = self._hierarchy.skeleton.find(zone.bone)
        return None if bone is None else self._hierarchy.tree.bones[bone]

    def _refusal(self, zone: Zone) -> str:
        if (node := self._node(zone)) is None:
            return f"the prefab has no bone {quoted(zone.bone)}"
        if self._set.is_on and not self._hierarchy.active[node]:
            return "its bone is inactive"
        is_unchanged = zone.index < len(self._set.zones) and zone == self._set.zones[zone.index]
        return "its bone has a scale of 0" * (Seat.of(self._hierarchy, node).is_flat and not is_unchanged)

    def _save(self, zone: Zone, old: Zone | None) -> bool:
        """True if the old collider keeps its place in the file."""
        self._beyond_geometry |= (zone.multiplier, zone.strength) != (self._set.multiplier(zone), None)
        self._beyond_geometry |= bool(
            old and zone.index == old.index and (zone.type, zone.name) != (old.type, old.name)
        )
        if old and all(getattr(zone, key) == getattr(old, key) for key in _GEOMETRY):
            return True
        if zone.solid not in self._set.format.shapes:
            self._notes.append(
                about(zone, f"no collider is a {zone.shape}, so it is saved as a capsule of its length")
            )
        hierarchy, editor, bone = self._hierarchy, self._editor, self._node(zone)
        assert bone is not None
        component = _component(old) if old else None
        before = Collider.of(component) if component else None
        like = component or self._model(zone)
        node = hierarchy.nodes[component] if component else bone
        if hierarchy.mounts[node] != bone or Seat.of(hierarchy, node).is_flat:
            node = bone
        new = None
        if not like or layer_of(hierarchy, like) == layer_of(hierarchy, hierarchy.holders[node]):
            new = Seat.of(hierarchy, node).collider(zone, before) or self._by_turning(node, zone, before)
        is_home = bool(new and component and node == hierarchy.nodes[component])
        is_own = bool(component and not component.instance)
        if new and component and is_home and new.kind == component.kind:
            editor.change(component, new)
            self._changes += _changes(zone.index, before, new)
            return True
        file_id = component.file_id if component and is_own else editor.fresh_id()
        if component and is_own:
            editor.detach(component)
        if new:
            holder = editor.attach(node, new.kind, file_id)
        else:
            holder, new = self._on_a_child(bone, zone, file_id, like)
        if component and is_own and not is_home:
            self._left(component)
        editor.write(file_id, holder, new, like, self._set.is_on)
        self._changes += _changes(zone.index, before if is_own else None, new)
        return is_own

    def _model(self, zone: Zone) -> Object | None:
        """The collider that a new one takes after: one on its bone, or else one of the commonest layer."""
        own = (each for each in self._set.zones if each.bone.casefold() == zone.bone.casefold())
        return next(map(_component, own), self._usual)

    @cached_property
    def _usual(self) -> Object | None:
        colliders = [_component(zone) for zone in self._set.zones]
        layers = Counter(layer_of(self._hierarchy, each) for each in colliders)
        return max(colliders, key=lambda each: layers[layer_of(self._hierarchy, each)], default=None)

    def _holds_only_a_collider(self, node: int) -> bool:
        """Scripts aside, so that nothing else turns with it."""
        hierarchy = self._hierarchy
        return (
            hierarchy.mounts[node] != node
            and node not in hierarchy.branches
            and len(hierarchy.components[node]) == 1
        )

    def _lined_up(
        self, parent: int, zone: Zone, node: int | None, old: Collider | None
    ) -> tuple[list[float], Collider | None]:
        """The rotation of a child of that parent, which is new unless it is `node`, and its collider."""
        hierarchy, seat = self._hierarchy, Seat.of(self._hierarchy, parent)
        if node is None:
            child, position, scale = seat, np.zeros(3), np.ones(3)
        else:
            child, position, scale = (
                Seat.of(hierarchy, node),
                hierarchy.positions[node],
                hierarchy.scales[node],
            )
        turn = matrix_quaternion(seat.turn_for(zone, child, scale)).round(_TURN_DECIMALS)
        return turn.tolist(), seat.child(position, quaternion_matrix(turn), scale).collider(zone, old)

    def _by_turning(self, node: int, zone: Zone, old: Collider | None) -> Collider | None:
        if not self._holds_only_a_collider(node):
            return None
        turn, new = self._lined_up(self._hierarchy.parents[node], zone, node, old)
        for path, part in zip(ROTATION, turn, strict=True):
            self._editor.set(self._hierarchy.transforms[node], path, part)
        return new

    def _on_a_child(self, bone: int, zone: Zone, file_id: int, like: Object | None) -> tuple[int, Collider]:
        hierarchy = self._hierarchy
        turn, new = self._lined_up(bone, zone, None, None)
        assert new
        model = (
            like if like and hierarchy.mounts[hierarchy.nodes[like]] == bone else hierarchy.transforms[bone]
        )
        tag = hierarchy.holders[hierarchy.nodes[model]].text("m_TagString", "Untagged")
        name = zone.name or holder_name(hierarchy.tree.names[bone])
        self._on_children.append(name)
        return self._editor.add_child(
            bone, name, turn, layer_of(hierarchy, like or model), tag, (new.kind, file_id)
        ), new

    def _left(self, component: Object) -> None:
        """An object that was made only for this collider goes with it."""
        hierarchy = self._hierarchy
        node = hierarchy.nodes[component]
        holder = hierarchy.holders[node]
        if (
            holder.document
            and not holder.instance
            and holder.name == holder_name(hierarchy.tree.names[hierarchy.mounts[node]])
            and self._holds_only_a_collider(node)
            and len(holder.document.body["m_Component"].entries) == 2
        ):
            self._editor.remove_child(node)

    def plan(self) -> SavePlan:
        patches, notes = self._editor.patches(self._changes), []
        if self._on_children:
            notes.append(
                "A collider has no rotation or layer of its own, so these are added to hold one: "
                f"{first_of(self._on_children)}. A script that looks for it on the bone will not find it."
            )
        if self._adds:
            notes.append(
                "A new collider takes the layer, material and trigger of one nearby, but no scripts."
            )
        if cleared := self._editor.cleared_links:
            notes.append(f"This clears {counted(cleared, 'reference')} to deleted colliders, as Unity would.")
        if self._beyond_geometry:
            notes.append(
                "A prefab holds no zone's type, multiplier, strength or name, so those stay in the scene."
            )
        return SavePlan(patches, (*notes, *self._notes))


def _length(text: str) -> float:
    require_not_negative("it", length := parse_number(text))
    return length


def _direction(text: str) -> int:
    for direction, axis in enumerate("xyz"):
        if text.strip().lower() in (axis, str(direction)):
            return direction
    raise InputError("it must be x, y or z, or 0, 1 or 2")


_vector = partial(parse_vector, size=3)
_PARSERS: dict[str, Callable[[str], Any]] = {
    "center": _vector, "size": _vector, "radius": _length, "height": _length, "direction": _direction,
}  # fmt: skip


class ColliderFormat(FileFormat):
    noun = "collider"
    shapes = (CAPSULE, BOX, SPHERE)
    multiplier_tables: ClassVar = {"equal": {}}
    rests_on = "rays that hit triggers too"

    def saved_indices(self, zone_set: ZoneSet, zones: Iterable[Zone]) -> dict[int, int]:
        return _Save(zone_set, zones).indices

    def plan_save(
        self, asset: Asset, zone_set: ZoneSet, character: Character, actor: Mapping[str, Any]
    ) -> SavePlan:
        require_unchanged(asset.sources, {path: digest(read_bytes(path)) for path in asset.sources})
        return _Save(zone_set, character.zones).plan()

    def edit(self, asset: Asset, zone_set: ZoneSet, index: int, settings: Settings) -> tuple[Patch, ...]:
        assert isinstance(zone_set, ColliderSet)
        component = _component(zone_set.zones[index])
        old, own = Collider.of(component), KEYS[component.kind]

        def hint(key: str) -> str | None:
            if key.lower() in ("multiplier", "type"):
                return f"a collider holds no {key.lower()}, so that lives in the scene"
            return f"a {COLLIDERS[old.kind]} has no {quoted(key)}; its keys are {', '.join(own)}"

        keys = {name: (field, _PARSERS[field]) for field, key in own.items() for name in (field, key)}
        new = replace(old, **typed_values(settings, keys | {"centre": keys["center"]}, hint))
        editor = PrefabEditor(zone_set.hierarchy)
        editor.change(component, new)
        return editor.patches(_changes(index, old, new))


COLLIDER_FORMAT = ColliderFormat()
