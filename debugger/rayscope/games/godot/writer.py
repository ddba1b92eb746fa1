"""Changing, adding and deleting the zones of a scene."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from rayscope.formats.patch import Change, Stored
from rayscope.formats.words import quoted
from rayscope.games.file_format import SavePlan, about
from rayscope.games.godot.homes import Home, collider, homes
from rayscope.games.godot.mounts import mount_of
from rayscope.games.godot.nodes import ATTACHMENT, PHYSICAL_BONE, SHAPE, Node, taken_apart
from rayscope.games.godot.scene_editor import SceneEditor
from rayscope.games.godot.shape_resources import ShapeResources
from rayscope.games.godot.shapes import Measures, class_of
from rayscope.games.godot.syntax import float_text, number_text, string_text, transform_text
from rayscope.games.godot.zones import MULTIPLIER_KEY, TYPE_KEY, Collider, SceneZones, is_uneven
from rayscope.geometry.transforms import Floats, affine, angles_matrix, floats, vec3
from rayscope.hits.zone import Zone
from rayscope.values import Vec3, figure

_ROUNDING = 2.5e-6
"""In metres or radians: the most by which reading rounds anything, such as a capsule's whole height."""
_COPIED_ATTRIBUTES = ("type", "node_paths", "groups", "instance")
_NOT_COPIED = ("transform", "unique_name_in_owner", TYPE_KEY, MULTIPLIER_KEY)
_LAYERS = ("collision_layer", "collision_mask")


def _is_same(first: Floats | Vec3, second: Floats | Vec3) -> bool:
    return bool(np.allclose(first, second, 0, _ROUNDING))


def _transform_value(matrix: Floats, always: bool = False) -> dict[str, str]:
    return {"transform": transform_text(matrix)} if always or not _is_same(matrix, np.eye(4)) else {}


def _stored(value: Floats) -> Stored:
    numbers = [float(number_text(each)) for each in value]
    return numbers[0] if len(numbers) == 1 else vec3(numbers)


def _size(zone: Zone) -> Vec3:
    return vec3(floats(zone.unscaled_size(squared_radius=False)) * zone.scale)


def _even_scales(world: Floats) -> Floats:
    return np.full(3, np.abs(taken_apart(world)[2]).mean() or 1.0)


class ZoneWriter:
    """It serves one plan."""

    def __init__(self, zone_set: SceneZones, is_tagged: bool) -> None:
        """`is_tagged`: types and multipliers are written, as metadata."""
        self._set, self._is_tagged = zone_set, is_tagged
        self._colliders, self._mounts = zone_set.colliders, zone_set.colliders.mounts
        self._editor = SceneEditor(self._colliders.tree)
        self._shapes = ShapeResources(self._editor)
        self._changes: list[Change] = []
        self._notes: list[str] = []
        self._zones_in: Counter[Node | None] = Counter()
        """By body, once it is saved."""
        self._attachments: dict[int, Node | str] = {}
        """By bone: where new areas go."""

    def plan(self, zones: Sequence[Zone]) -> SavePlan:
        found = homes(self._set, zones)
        self._zones_in.update(home.body for home in found)
        by_node = {home.shape: home.zone for home in found}
        for old in self._set.stored:
            if collider(old).node not in by_node:
                self._delete(old)
        for home in found:
            if home.body and (mount := mount_of(home.body)) and mount.type == ATTACHMENT:
                self._attachments.setdefault(home.bone, mount)
        for home in found:
            (self._change if home.shape else self._add)(home)
            self._notes += [about(home.zone, each) for each in self._lost(home)]
        for split, reference in self._shapes.write():
            zone = by_node[split.node]
            self._changes.append(
                Change("resource", split.node.properties["shape"].written, reference, zone.index)
            )
            self._notes.append(about(zone, "its shape is shared or lies in another file, so it gets its own"))
        housed = {home.zone.index for home in found}
        cause = "its bone is not in the scene's skeleton, so it is not saved"
        self._notes += [about(zone, cause) for zone in zones if zone.index not in housed]
        return SavePlan(self._editor.patches(self._changes), tuple(self._notes))

    def _lost(self, home: Home) -> Iterator[str]:
        zone = home.zone
        if not self._is_tagged and zone.type != self._colliders.bone_types[home.bone]:
            yield f"a zone's type comes from its bone, so {zone.type} stays in the scene"
        if not self._is_tagged and zone.multiplier != self._set.multiplier(zone):
            yield f"this file holds no damage, so ×{figure(zone.multiplier)} stays in the scene"
        if zone.name and home.body and zone.name != (home.was.name if home.was else home.body.name):
            yield "scripts may know its node by name, so the new name stays in the scene"
        if zone.strength is not None:
            yield "a collision shape has no impact strength, so that stays in the scene"

    def _placed(self, home: Home, scales: Floats) -> Floats:
        """(4, 4) in the world: where the zone's node has to be."""
        turn = angles_matrix(home.zone.rotation) @ class_of(home.zone.solid).axes.T
        return floats(self._colliders.bone_frames[home.bone] @ affine(home.zone.offset, turn, scales))

    def _tags(self, zone: Zone, was: Zone | None = None) -> dict[str, str]:
        """The metadata that has to be written."""
        tags, was = {}, was if self._colliders.is_tagged else None
        if not was or (was.type, was.bone) != (zone.type, zone.bone):
            tags[TYPE_KEY] = string_text(zone.type)
        if not was or was.multiplier != zone.multiplier:
            tags[MULTIPLIER_KEY] = float_text(zone.multiplier)
        return tags if self._is_tagged else {}

    def _change(self, home: Home) -> None:
        zone, was, node, body = home.zone, home.was, home.shape, home.body
        assert node and body
        before = len(self._changes)
        for key in ("bone", "shape", "offset", "rotation", *(("type", "multiplier") * self._is_tagged)):
            if getattr(zone, key) != getattr(was, key, None):
                self._changes.append(Change(key, getattr(was, key, None), getattr(zone, key), zone.index))
        scales = self._move(home, node, body)
        measures = class_of(zone.solid).measures(_size(zone), scales)
        if was is None:
            self._editor.set(node, "shape", self._shapes.add(class_of(zone.solid), measures))
        elif (was.shape, _size(was), was.bone) != (zone.shape, _size(zone), zone.bone):
            self._resize(zone, collider(was), measures, scales)
        for key, text in self._tags(zone, was).items():
            self._editor.set(node if key in node.properties or self._zones_in[body] > 1 else body, key, text)
        if self._changes[before:]:
            self._say_if_inherited(zone, node)

    def _move(self, home: Home, node: Node, body: Node) -> Floats:
        """Gives the node's scales in the world. It keeps them, unless they would distort a new shape."""
        zone, kind, old = home.zone, class_of(home.zone.solid), collider(home.was) if home.was else None
        above = self._mounts.world(body)
        if old and old.bone != home.bone:
            above = self._rehung(old.mount, home.bone) @ np.linalg.pinv(self._mounts.world(old.mount)) @ above
        current = above @ node.transform
        scales = np.abs(taken_apart(current)[2])
        is_evened = not scales.all() or (is_uneven(current) and not (old and old.kind is kind))
        wanted = self._placed(home, scales := _even_scales(current) if is_evened else scales)
        offset, turn = self._colliders.on_bone(current, kind, home.bone)
        if not is_evened and (not kind.has_axes or _is_same(turn, angles_matrix(zone.rotation))):
            wanted[:3, :3] = current[:3, :3]
        if _is_same(offset, zone.offset):
            wanted[:3, 3] = current[:3, 3]
        if (wanted != current).any():
            text = transform_text(np.linalg.pinv(above) @ wanted, node.properties.get("transform"))
            self._editor.set(node, "transform", text)
        return scales

    def _resize(self, zone: Zone, old: Collider, measures: Measures, scales: Floats) -> None:
        kind = class_of(zone.solid)
        stored = old.measures if old.kind is kind else {}
        changed = {
            key: value
            for key, value in measures.items()
            if key not in stored or not _is_same(value * scales.min(), stored[key] * scales.min())
        }
        for key, value in changed.items():
            self._changes.append(
                Change(key, _stored(stored[key]) if stored else None, _stored(value), zone.index)
            )
        if changed:
            self._shapes.change(old, kind, {**stored, **changed})

    def _say_if_inherited(self, zone: Zone, node: Node) -> None:
        source, own = node.properties["shape"].document.source.path, self._editor.document.source.path
        if source != own:
            self._changes.append(Change("set in", source.name, own.name, zone.index))
            note = f"it comes from {source.name}, which stays as it is; {own.name} overrides it"
            self._notes.append(about(zone, note))

    def _attachment_values(self, parent: Node, bone: int) -> dict[str, str]:
        """The transform is what stands in for the bone when the model is missing."""
        stored = np.linalg.pinv(self._mounts.world(parent)) @ self._mounts.bones_in_world[bone]
        return _transform_value(stored, always=True) | {
            "bone_name": string_text(self._mounts.skeleton.bones[bone])
        }

    def _rehung(self, mount: Node, bone: int) -> Floats:
        """Gives an attachment another bone. Returns where it is then."""
        values = self._attachment_values(mount.parent or mount, bone)
        if "bone_idx" in mount.properties:
            values["bone_idx"] = "-1" if self._mounts.is_guessed else str(bone)
        for key, text in values.items():
            self._editor.set(mount, key, text)
        return floats(self._mounts.bones_in_world[bone])

    def _add(self, home: Home) -> None:
        zone, like, editor, kind = home.zone, home.like, self._editor, class_of(home.zone.solid)
        self._changes.append(Change("zone", None, f"{zone.shape} on {zone.bone}", zone.index))
        above = self._mounts.world(home.body) if home.body else self._colliders.bone_frames[home.bone]
        copied = like if like and not home.body and self._can_be_copied(like) else None
        brought = copied.node if copied and not editor.owns(copied.node) else None
        scales = _even_scales(above)
        values = _transform_value(np.linalg.pinv(above) @ self._placed(home, scales), always=bool(brought))
        values["shape"] = self._shapes.add(kind, kind.measures(_size(zone), scales))
        if home.body and self._zones_in[home.body] > 1:
            values |= self._tags(zone)
        elif home.body:
            for key, text in self._tags(zone).items():
                editor.set(home.body, key, text)
        if brought:
            editor.override(area := self._new_area(home, copied), brought.name, values)
            editor.make_editable(area)
        else:
            editor.add_node(home.body or self._new_area(home, copied), SHAPE, [f'type="{SHAPE}"'], values)

    def _can_be_copied(self, like: Collider) -> bool:
        """Its body stands in this file, and brings no other shape from a scene that it instances."""
        owns, body = self._editor.owns, like.body
        brought = (each for each in body.with_descendants() if each.type == SHAPE and not owns(each))
        return body.type != PHYSICAL_BONE and owns(body) and all(each is like.node for each in brought)

    def _new_area(self, home: Home, copied: Collider | None) -> str:
        """It undoes its bone's scale, so that its shapes are in metres and no physics engine scales them."""
        editor, mounts, zone, like = self._editor, self._mounts, home.zone, home.like
        if home.bone not in self._attachments:
            name, values = mounts.skeleton.bones[home.bone], self._attachment_values(mounts.node, home.bone)
            self._attachments[home.bone] = editor.add_node(
                mounts.node, name, [f'type="{ATTACHMENT}"'], values
            )
        unscaled = np.linalg.pinv(mounts.bones_in_world[home.bone]) @ self._colliders.bone_frames[home.bone]
        attributes = ['type="Area3D"']
        values = _transform_value(unscaled, always=bool(copied and copied.body.is_instance))
        if copied and (section := copied.body.declared):
            attributes = [
                each.statement for key, each in section.attributes.items() if key in _COPIED_ATTRIBUTES
            ]
            values |= {
                key: each.written for key, each in section.properties.items() if key not in _NOT_COPIED
            }
            if not self._is_plain(copied.body):
                note = f"its area is a copy of {quoted(copied.body.title)}; see that its settings suit it"
                self._notes.append(about(zone, note))
        elif like:
            values |= {key: each.written for key, each in like.body.properties.items() if key in _LAYERS}
            note = f"it gets a plain Area3D, with only the layers of {quoted(like.body.title)}"
            self._notes.append(about(zone, note))
        parent = self._attachments[home.bone]
        path = editor.add_node(parent, zone.name or "Hitbox", attributes, values | self._tags(zone))
        if copied:
            editor.connect_like(copied.body, path)
        return path

    def _is_plain(self, node: Node) -> bool:
        """Nothing would be lost with it, and nothing in the file leads to it."""
        editor, section = self._editor, node.declared
        if (
            not (section and node.parent and editor.owns(node))
            or node.is_instance
            or node.type == PHYSICAL_BONE
        ):
            return False
        is_used = editor.is_mentioned(node) or editor.connections(node) or "groups" in section.attributes
        return not is_used and not section.properties.keys() & {"script", "unique_name_in_owner"}

    def _delete(self, zone: Zone) -> None:
        """Its nodes go while they are plain and empty. If its own has to stay, that loses its shape."""
        old, editor = collider(zone), self._editor
        self._changes.append(Change("zone", f"{zone.shape} on {zone.bone}", None, zone.index))
        self._shapes.release(old)
        self._say_if_inherited(zone, old.node)
        for node in dict.fromkeys((old.node, old.body, old.mount)):
            is_empty = all(map(editor.is_removed, node.children.values())) and node not in self._zones_in
            if not (is_empty and self._is_plain(node)):
                break
            for section in node.sections:
                editor.remove(section)
        if not editor.is_removed(old.node):
            editor.set(old.node, "shape", "null")
