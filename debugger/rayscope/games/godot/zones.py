"""The collision shapes on a skeleton's bones, as zones, and what is passed over among them."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

import numpy as np

from rayscope.formats.asset import ZoneSet
from rayscope.formats.model_file import first_of
from rayscope.formats.words import quoted
from rayscope.games.godot.figure import Figure
from rayscope.games.godot.model_layout import node_name
from rayscope.games.godot.mounts import Mounts, bone_name, mount_of
from rayscope.games.godot.nodes import ATTACHMENT, PHYSICAL_BONE, SHAPE, Node, taken_apart
from rayscope.games.godot.shapes import SHAPE_CLASSES, Measures, ShapeClass, unmirrored
from rayscope.games.godot.syntax import Property, Section
from rayscope.games.godot.tree import Tree
from rayscope.geometry.transforms import Floats, affine, floats, matrix_angles, vec3, without_scale
from rayscope.hits.zone import PLAIN, ZERO, Zone, ZoneFormat, ZoneType
from rayscope.hits.zone_types import bone_types
from rayscope.values import counted

TYPE_KEY, MULTIPLIER_KEY = "metadata/zone_type", "metadata/multiplier"
_DECIMALS = 6
"""Of a metre, to which a zone is read."""

_ANGLE_DECIMALS = 4
_UNEVEN = 0.01
_UNEVEN_SCALE = "scaled unevenly, which only some physics engines apply; the nearest regular shape is used"
_LEAST_SCALE = 1e-9
_MOST_WARNINGS = 12
_BODIES = ("Area3D", "StaticBody3D", "AnimatableBody3D", "RigidBody3D", "CharacterBody3D", PHYSICAL_BONE)
_PLAIN_NAME = re.compile(
    r"(?:collisionshape3d|\w*body3d|area(?:3d)?|(?:hit|hurt)_?box(?:3d)?)\d*|physical bone.*"
)
_MODIFIER = re.compile(r"\w*(?:IK|Modifier|Constraint|SpringBoneSimulator|Disperser)3D")


def _stretches(world: Floats) -> Floats:
    return floats(np.linalg.svd(world[:3, :3], compute_uv=False))


def is_uneven(world: Floats) -> bool:
    stretches = _stretches(world)
    return bool(stretches.max() > stretches.min() * (1 + _UNEVEN))


@dataclass(frozen=True, eq=False)
class Collider:
    """A `CollisionShape3D` that is a zone. It is that zone's `record`."""

    node: Node
    body: Node
    mount: Node
    bone: int
    resource: Section
    kind: ShapeClass
    world: Floats

    @property
    def measures(self) -> Measures:
        return self.kind.after_setting(self.kind.defaults, self.kind.stored(self.resource))

    @property
    def scales(self) -> Floats:
        return taken_apart(self.world)[2]

    @property
    def layers(self) -> float:
        return self.body.properties.value("collision_layer", 1.0)

    def tag(self, key: str) -> Property | None:
        """Its own metadata, or else its body's."""
        return self.node.properties.get(key) or self.body.properties.get(key)


class Colliders:
    """All that is read of one scene's skeleton."""

    def __init__(self, tree: Tree) -> None:
        self.tree, self.mounts = tree, Mounts(tree)
        self.figure = Figure(self.mounts)
        self._faults: dict[str, list[Node]] = {}
        shapes = [(node, mount) for node, mount in self.mounts.shapes.items() if self._is_ours(node, mount)]
        self.all = [found for pair in shapes if (found := self._collider(*pair))]

    def _note(self, node: Node, fault: str) -> None:
        self._faults.setdefault(fault, []).append(node)

    def _is_ours(self, node: Node, mount: Node) -> bool:
        if not (is_ours := self.mounts.owners[mount] is self.mounts.node):
            self._note(node, f"left out, as only the zones of {quoted(self.mounts.node.title)} are read")
        return is_ours

    def hindrance(self, body: Node, mount: Node) -> str:
        """Why the shapes directly below this node are no zones, if so."""
        if self.mounts.bone(mount) is None:
            return f"left out, as its bone {quoted(bone_name(mount))} is not in the skeleton"
        if body.type and body.type not in _BODIES:
            return "left out, as a shape collides only directly below an Area3D or a body"
        if not all(each.follows_parent for each in takewhile(lambda each: each is not mount, body.lineage)):
            return "left out, as Top Level or a plain Node keeps it from following its bone"
        return ""

    def _collider(self, node: Node, mount: Node) -> Collider | None:
        shape, body, bone = node.properties.get("shape"), node.parent, self.mounts.bone(mount)
        assert body
        if shape and shape.value is None:
            return None
        resource = self.tree.project.resource(shape.document, shape.value) if shape else None
        kind = next((each for each in SHAPE_CLASSES if resource and each.name == resource.type), None)
        world = self.mounts.world(node)
        if bone is None or self.hindrance(body, mount):
            self._note(node, self.hindrance(body, mount))
        elif node.properties.value("disabled", False):
            self._note(node, "disabled, and so left out")
        elif resource is None:
            cause = (
                "its shape is missing, or is no .tres file"
                if shape
                else "no shape is set, unless by a script"
            )
            self._note(node, f"left out, as {cause}")
        elif kind is None:
            self._note(node, f"left out, as a zone cannot be a {quoted(resource.type)}")
        elif _stretches(world).min() < _LEAST_SCALE:
            self._note(node, "left out, as the scale is 0")
        else:
            if is_uneven(world):
                self._note(node, _UNEVEN_SCALE)
            return Collider(node, body, mount, bone, resource, kind, world)
        return None

    @cached_property
    def bone_frames(self) -> Floats:
        """(bones, 4, 4) in the world, without scale: the space of a zone's offset and rotation."""
        bones = self.mounts.bones_in_world
        return affine(bones[:, :3, 3], without_scale(bones[:, :3, :3]))

    def on_bone(self, world: Floats, kind: ShapeClass, bone: int) -> tuple[Floats, Floats]:
        """The offset and the (3, 3) axes of the zone that a shape with this transform is."""
        local = np.linalg.inv(self.bone_frames[bone]) @ world
        return local[:3, 3], unmirrored(without_scale(local[None, :3, :3])[0] @ kind.axes)

    @cached_property
    def bone_types(self) -> list[ZoneType]:
        return bone_types(self.figure.skeleton)

    @cached_property
    def is_tagged(self) -> bool:
        """It holds types or multipliers as metadata, as an exported scene does."""
        return any(each.tag(TYPE_KEY) or each.tag(MULTIPLIER_KEY) for each in self.all)

    def _type(self, collider: Collider) -> ZoneType:
        if tag := collider.tag(TYPE_KEY):
            if known := next((each for each in PLAIN.types if each == str(tag.value).lower()), None):
                return known
            self._note(
                collider.node, f"the zone_type {quoted(tag.written)} is unknown, so the bone's is used"
            )
        return self.bone_types[collider.bone]

    def _multiplier(self, collider: Collider) -> float:
        if tag := collider.tag(MULTIPLIER_KEY):
            if isinstance(tag.value, float):
                return tag.of(float)
            self._note(collider.node, f"the multiplier {quoted(tag.written)} is no number, so 1 is used")
        return 1.0

    def zone(self, index: int, collider: Collider, form: ZoneFormat) -> Zone:
        bone, kind = self.mounts.skeleton.bones[collider.bone], collider.kind
        offset, turn = self.on_bone(collider.world, kind, collider.bone)
        names = (each.name for each in (collider.node, collider.body) if each.name != node_name(bone))
        zone = Zone(
            index=index,
            format=form,
            bone=bone,
            type=self._type(collider),
            offset=vec3(offset.round(_DECIMALS)),
            rotation=vec3(np.round(matrix_angles(turn), _ANGLE_DECIMALS)) if kind.has_axes else ZERO,
            multiplier=self._multiplier(collider),
            name=next((name for name in names if not _PLAIN_NAME.fullmatch(name.lower())), ""),
            record=collider,
        )
        size = np.round(kind.size(collider.measures, collider.scales), _DECIMALS)
        return zone.sized(kind.solid, vec3(size), squared_radius=False)

    def _note_surroundings(self) -> None:
        """What else in the scene moves a zone, or may be one."""
        mounts, used = self.mounts, {each.mount: None for each in self.all}
        for mount in used:
            name, parent = mounts.skeleton.bones[mounts.bone(mount) or 0], mount.parent
            if bone_name(mount) not in (name, ""):
                self._note(mount, "its bone_idx and its bone_name disagree, and Godot follows the index")
            if mount.type == ATTACHMENT and mount.properties.value("override_pose", False):
                self._note(mount, "Override Pose is not applied, so it follows its bone")
            switch = "animate_physical_bones" if parent is mounts.node else "active"
            if mount.type == PHYSICAL_BONE and parent and not parent.properties.value(switch, True):
                self._note(parent, f"{switch} is off, so no ray in Godot meets its bones until that is set")
        for node in self.tree.nodes:
            if node.type == "CollisionPolygon3D" and mount_of(node):
                self._note(node, "left out, as a zone cannot be a CollisionPolygon3D")
            elif node.type == "RemoteTransform3D" and mount_of(node) and self._drives_a_shape(node):
                self._note(node, "the shapes that a RemoteTransform3D moves are left out")
            elif node.parent is mounts.node and _MODIFIER.fullmatch(node.type):
                self._note(node, "inverse kinematics and other modifiers of the pose are not applied")
        if unread := [node for node in self.tree.unread_scenes if node not in self.figure.places]:
            self._faults[f"any zones within are left out; {unread[0].unread}"] = unread

    def _drives_a_shape(self, remote: Node) -> bool:
        target = self.tree.find(remote, remote.properties.path("remote_path"))
        return target is not None and any(each.type == SHAPE for each in (target, *target.children.values()))

    def warnings(self) -> Iterator[str]:
        self._note_surroundings()
        for collider in self.all:
            if not collider.layers:
                self._note(collider.body, "on no collision layer, so no ray in Godot meets it")
        if others := [each.body for each in self.all if each.layers not in (0, self.usual_layers)]:
            self._faults["on other collision layers than most zones, yet every shot here can hit it"] = others
        for fault, nodes in list(self._faults.items())[:_MOST_WARNINGS]:
            titles = [node.title for node in dict.fromkeys(nodes)]
            yield str(nodes[0].section.error(f"{first_of(titles)}: {fault}"))
        if more := len(list(self._faults)[_MOST_WARNINGS:]):
            yield f"{self.tree.document.source.path}: there are {counted(more, 'more warning')}"

    @cached_property
    def usual_layers(self) -> float:
        counts = Counter(each.layers for each in self.all if each.layers)
        return max(counts, key=counts.__getitem__, default=0.0)


@dataclass(frozen=True, eq=False, kw_only=True)
class SceneZones(ZoneSet):
    colliders: Colliders
    stored: tuple[Zone, ...]
    """With the multipliers of the file, whichever table is in use."""

    @classmethod
    def of(cls, colliders: Colliders, form: ZoneFormat, rests_on: str = "") -> "SceneZones":
        zones = tuple(colliders.zone(index, each, form) for index, each in enumerate(colliders.all))
        return cls("hitboxes", form, zones, rests_on, colliders=colliders, stored=zones)

    def multiplier(self, zone: Zone) -> float:
        """Without a table, the one in its metadata. A new zone pays as the first of its type does."""
        if self.multipliers:
            return super().multiplier(zone)
        alike = (*self.stored[zone.index : zone.index + 1], *self._first_of_types)
        return next((each.multiplier for each in alike if each.type == zone.type), 1.0)

    @cached_property
    def _first_of_types(self) -> list[Zone]:
        return list({zone.type: zone for zone in reversed(self.stored)}.values())
