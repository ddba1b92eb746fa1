"""Which bone each attachment and physical bone follows, and so where every node is in the saved pose."""

from collections import Counter
from functools import cache
from itertools import islice

import numpy as np

from rayscope.errors import InputError
from rayscope.games.godot.model_layout import SKELETON
from rayscope.games.godot.nodes import ATTACHMENT, PHYSICAL_BONE, SHAPE, Node, bounded
from rayscope.games.godot.tree import Tree
from rayscope.geometry.transforms import Floats, affine
from rayscope.hits.zone import MOST_ZONES
from rayscope.rig.skeleton import Skeleton

_MOST_COMPARED = 32


def bone_name(mount: Node) -> str:
    return mount.properties.value("bone_name", mount.imported_bone)


def mount_of(node: Node) -> Node | None:
    return next((each for each in node.lineage if each.is_mount), None)


def _orthonormalised(matrix: Floats) -> Floats:
    """As Godot does it: X keeps its direction, then Y as far as it can."""
    axes, stretch = np.linalg.qr(matrix[:3, :3])
    return affine(matrix[:3, 3], axes * np.where(np.diagonal(stretch) < 0, -1, 1))


class Mounts:
    """Of the tree's skeletons, it takes the one with the most collision shapes, or else the most bones."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.world = cache(self._world)
        """A node's (4, 4) transform in the scene."""
        self._bones_in_world = cache(self._bones_of)
        self.owners = {node: self._owner(node) for node in tree.nodes if node.is_mount}
        """The node that should be each mount's skeleton."""
        self.shapes = {node: mount for node in tree.nodes if node.type == SHAPE and (mount := mount_of(node))}
        """Each collision shape below a mount, with that mount."""
        self.node = self._chosen()
        self.own = [mount for mount, owner in self.owners.items() if owner is self.node]
        if sum(self.owners[mount] is self.node for mount in self.shapes.values()) > MOST_ZONES:
            raise InputError(
                f"its skeleton has more than {MOST_ZONES:,} collision shapes, which is the limit"
            )
        self.is_guessed = self.node.skeleton is None
        """There is no skeleton, so the bones are where the mounts were when the scene was saved."""
        stored = {bone_name(mount) or mount.name: mount for mount in self.own}
        self.skeleton = self.node.skeleton or Skeleton(
            tuple(stored), (-1,) * len(stored), np.array([*map(_stored_bone, stored.values())])
        )

    def _owner(self, mount: Node) -> Node:
        parent, path = mount.parent or mount, mount.properties.path("external_skeleton")
        if parent.type == "PhysicalBoneSimulator3D":
            return parent.parent or parent
        if mount.properties.value("use_external_skeleton", False):
            if not path and mount.parent and parent.type == ATTACHMENT:
                return self._owner(parent)
            found = self.tree.find(mount, path)
            return found if found and found.type == SKELETON else parent
        return parent

    def _chosen(self) -> Node:
        shapes = Counter(self.owners[mount] for mount in self.shapes.values())
        if shapes:
            return max(shapes, key=lambda node: (shapes[node], node.type == SKELETON))
        first = islice((node for node in self.tree.nodes if node.type == SKELETON), _MOST_COMPARED)
        if sizes := {node: len(node.skeleton.bones) for node in first if node.skeleton}:
            return max(sizes, key=sizes.__getitem__)
        causes = [node.unread for node in self.tree.nodes if node.unread]
        causes += [f"{node.model.path.name} has no skin" for node in self.tree.nodes if node.model]
        raise InputError(": ".join(["it has no Skeleton3D, and no collision shape on a bone", *causes[:1]]))

    def bone(self, mount: Node) -> int | None:
        """Its index in its skeleton. An attachment's own index wins over its bone's name."""
        owner, name = self.owners[mount], bone_name(mount)
        skeleton = self.skeleton if owner is self.node else owner.skeleton
        if skeleton is None:
            return None
        if owner.skeleton is None:
            name = name or mount.name
        elif (index := int(mount.properties.value("bone_idx", -1.0))) >= 0 and mount.type == ATTACHMENT:
            return index if index < len(skeleton.bones) else None
        return skeleton.bones.index(name) if name in skeleton.bones else None

    @property
    def bones_in_world(self) -> Floats:
        """(bones, 4, 4), with their scale."""
        return self._bones_in_world(self.node)

    def _bones_of(self, node: Node) -> Floats:
        skeleton = node.skeleton or self.skeleton
        return bounded(self.world(node) @ skeleton.in_world(skeleton.rest), node)

    def _world(self, node: Node) -> Floats:
        bone = self.bone(node) if node.is_mount and self.owners[node].skeleton else None
        if bone is not None:
            world = self._bones_in_world(self.owners[node])[bone]
            world = world @ node.properties.transform("body_offset")
        else:
            above = self.world(node.parent) if node.parent and node.follows_parent else np.eye(4)
            world = above @ node.transform
        if node is self.node and self.is_guessed:
            world = np.eye(4) if node.is_mount else world @ self._lost_scale(world)
        return bounded(_orthonormalised(world) if node.type == PHYSICAL_BONE else world, node)

    def _lost_scale(self, world: Floats) -> Floats:
        """A physical bone has no scale in the world, so its stored one undoes that of the missing nodes."""
        for mount in self.own:
            size = np.linalg.norm((world @ mount.transform)[:3, 0])
            if mount.type == PHYSICAL_BONE and size:
                return affine((0, 0, 0), np.eye(3) / size)
        return np.eye(4)


def _stored_bone(mount: Node) -> Floats:
    return mount.transform @ np.linalg.pinv(mount.properties.transform("body_offset"))
