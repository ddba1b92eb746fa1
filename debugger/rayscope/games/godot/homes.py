"""Which nodes will hold each zone once it is saved."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from rayscope.games.godot.mounts import mount_of
from rayscope.games.godot.nodes import ATTACHMENT, PHYSICAL_BONE, SHAPE, Node
from rayscope.games.godot.zones import Collider, SceneZones
from rayscope.hits.zone import Zone


@dataclass(frozen=True)
class Home:
    """What is None has to be made."""

    zone: Zone
    bone: int
    shape: Node | None = None
    body: Node | None = None
    was: Zone | None = None
    """The zone of the file that the shape's node holds."""
    like: Collider | None = None
    """A new body is a copy of this one's."""


class _Vacancy(NamedTuple):
    shape: Node | None
    body: Node
    was: Zone | None = None


def collider(zone: Zone) -> Collider:
    assert isinstance(zone.record, Collider)
    return zone.record


def homes(zone_set: SceneZones, zones: Iterable[Zone]) -> list[Home]:
    """In the order in which they will be read again. A zone on a bone that the skeleton lacks has none.

    A new zone takes over nodes that stand empty on its bone, so that their scripts go on serving.
    """
    skeleton, olds = zone_set.colliders.mounts.skeleton, dict(enumerate(zone_set.stored))
    exact = {name: bone for bone, name in enumerate(skeleton.bones)}
    placed = [
        (zone, bone) for zone in zones if (bone := exact.get(zone.bone, skeleton.find(zone.bone))) is not None
    ]
    found, homeless = [], []
    for zone, bone in placed:
        old = olds.get(zone.index)
        if old and (collider(old).bone == bone or _has_its_own_attachment(collider(old))):
            found.append(Home(zone, bone, collider(old).node, collider(old).body, olds.pop(zone.index)))
        else:
            homeless.append((zone, bone))
    vacant = _vacant(zone_set, olds.values())
    patterns = _Patterns(zone_set)
    for zone, bone in homeless:
        free = vacant.get(bone, [])
        if free:
            free.sort(key=lambda each: not (each.was and each.was.type == zone.type))
            found.append(Home(zone, bone, *free.pop(0)))
        else:
            like = patterns.like(zone, bone)
            is_ragdoll = like is None or like.body.type == PHYSICAL_BONE
            found.append(
                Home(zone, bone, body=patterns.physical.get(bone) if is_ragdoll else None, like=like)
            )
    return sorted(
        found, key=lambda home: home.shape.order if home.shape else len(zone_set.colliders.tree.nodes)
    )


def _has_its_own_attachment(old: Collider) -> bool:
    """Then it is enough to give that another bone."""
    only_children = [*old.mount.children.values(), *old.body.children.values()]
    return old.mount.type == ATTACHMENT and not old.mount.model and only_children == [old.body, old.node]


def _vacant(zone_set: SceneZones, deleted: Iterable[Zone]) -> dict[int, list[_Vacancy]]:
    """By bone."""
    colliders = zone_set.colliders
    vacant: dict[int, list[_Vacancy]] = {}
    for zone in deleted:
        old = collider(zone)
        vacant.setdefault(old.bone, []).append(_Vacancy(old.node, old.body, zone))
    for body in colliders.tree.nodes:
        mount = mount_of(body) if body.type in ("Area3D", PHYSICAL_BONE) else None
        if (
            not mount
            or colliders.mounts.owners[mount] is not colliders.mounts.node
            or colliders.hindrance(body, mount)
        ):
            continue
        shapes = [each for each in body.children.values() if each.type in (SHAPE, "CollisionPolygon3D")]
        emptied = [each for each in shapes if _is_emptied(each)]
        vacant.setdefault(colliders.mounts.bone(mount) or 0, []).extend(
            _Vacancy(each, body) for each in (emptied if shapes else [None])
        )
    return vacant


def _is_emptied(node: Node) -> bool:
    shape = node.properties.get("shape")
    return shape is not None and shape.value is None and not node.properties.value("disabled", False)


class _Patterns:
    """The zones that new ones are modelled on. A weapon's, on other layers, is no good one."""

    def __init__(self, zone_set: SceneZones) -> None:
        self._stored, colliders = zone_set.stored, zone_set.colliders
        self._first: dict[tuple[object, object], Collider] = {}
        for zone in self._stored:
            if (own := collider(zone)).layers == colliders.usual_layers:
                for key in self._keys(zone, own.bone):
                    self._first.setdefault(key, own)
        mounts = colliders.mounts
        self.physical = {mounts.bone(each): each for each in mounts.own if each.type == PHYSICAL_BONE}

    def _keys(self, zone: Zone, bone: int) -> list[tuple[object, object]]:
        return [(zone.type, bone), (zone.type, None), (None, None)]

    def like(self, zone: Zone, bone: int) -> Collider | None:
        """Its own, for a zone that changes its bone."""
        if zone.index < len(self._stored):
            return collider(self._stored[zone.index])
        return next((self._first[key] for key in self._keys(zone, bone) if key in self._first), None)
