"""A node of a running scene, with the values that each scene in turn has given it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from rayscope.errors import InputError
from rayscope.formats.words import quoted
from rayscope.games.godot.model_layout import SKELETON
from rayscope.games.godot.syntax import Document, Properties, Section
from rayscope.geometry.transforms import Floats, affine, normalised, quaternion_matrix
from rayscope.rig.skeleton import MOST_BONES, Skeleton
from rayscope.values import LARGEST

if TYPE_CHECKING:
    from rayscope.games.godot.model import Model

ATTACHMENT, PHYSICAL_BONE, SHAPE = "BoneAttachment3D", "PhysicalBone3D", "CollisionShape3D"
_BONE_KEY = re.compile(r"bones/(\d{1,9})/(\w+)")


@dataclass(eq=False)
class Node:
    """Its cached properties hold only once the tree is complete."""

    name: str
    parent: "Node | None"
    order: int
    """Nodes are numbered as they are made, which follows the order of the files' lines."""
    depth: int = 0
    type: str = ""
    """Empty if it is only known by a path that leads through it."""
    children: dict[str, "Node"] = field(default_factory=dict)
    sections: list[Section] = field(default_factory=list)
    """All that set its values, the strongest last."""
    declared: Section | None = None
    """The section that put it into the tree."""
    is_instance: bool = False
    unread: str = ""
    """Why the scene or model that it instances is not there."""

    model: "Model | None" = None
    """The one that it comes from, with `source`, its node there. A skeleton's is the one above it."""
    source: int = -1
    imported_transform: Floats | None = None
    imported_bone: str = ""

    @cached_property
    def properties(self) -> Properties:
        return Properties(pair for section in self.sections for pair in section.properties.items())

    @property
    def lineage(self) -> Iterator["Node"]:
        """Itself, then its ancestors."""
        node: Node | None = self
        while node:
            yield node
            node = node.parent

    def with_descendants(self) -> Iterator["Node"]:
        waiting = [self]
        while waiting:
            yield (node := waiting.pop())
            waiting += reversed(node.children.values())

    def is_hidden_below(self, skeleton: "Node") -> bool:
        """A character that is invisible as a whole waits for a script to show it."""
        shared = set(skeleton.lineage)
        return not all(node.properties.value("visible", True) for node in self.lineage if node not in shared)

    @property
    def path(self) -> str:
        return "/".join([node.name for node in self.lineage][-2::-1]) or "."

    @property
    def title(self) -> str:
        """Enough of its path to find it by."""
        return "/".join([node.name for node in self.lineage][2::-1])

    def section_in(self, document: Document) -> Section | None:
        return next((each for each in reversed(self.sections) if each.document is document), None)

    @property
    def section(self) -> Section:
        """Where a user would look for it."""
        return next(node.sections[-1] for node in self.lineage if node.sections)

    def error(self, cause: str) -> InputError:
        return self.section.error(f"{quoted(self.title)} {cause}")

    @property
    def transform(self) -> Floats:
        if "transform" in self.properties or self.imported_transform is None:
            return self.properties.transform("transform")
        return self.imported_transform

    @property
    def follows_parent(self) -> bool:
        """A plain `Node` has no transform, and so passes none on."""
        parent = self.parent
        return bool(parent and parent.type != "Node") and not self.properties.value("top_level", False)

    @property
    def is_mount(self) -> bool:
        """It follows a bone."""
        return self.type in (ATTACHMENT, PHYSICAL_BONE)

    @cached_property
    def skeleton(self) -> Skeleton | None:
        """That of a `Skeleton3D`, in the saved pose. Its `bind` is Godot's rest pose."""
        if self.type != SKELETON:
            return None
        bones: dict[int, Properties] = {}
        for key, each in self.properties.items():
            if found := _BONE_KEY.fullmatch(key):
                bones.setdefault(int(found[1]), Properties())[found[2]] = each
        try:
            base = self.model.skeleton(self.source) if self.model else _inline_skeleton(bones)
            return base and _posed(base, bones, self.properties.value("show_rest_only", False))
        except InputError as error:
            raise (error if error.path else self.error(f"cannot be used: {error.cause}")) from None


def _inline_skeleton(bones: dict[int, Properties]) -> Skeleton | None:
    """Until its pose is set, each bone sits at its parent's origin."""
    if len(bones) > MOST_BONES:
        raise InputError(f"{len(bones):,} bones are over the limit of {MOST_BONES:,}")
    if not bones:
        return None
    if missing := [index for index in range(len(bones)) if "name" not in bones.get(index, ())]:
        raise InputError(f"bone {missing[0]} has no name")
    listed = [bones[index] for index in range(len(bones))]
    return Skeleton(
        tuple(bone.value("name", "") for bone in listed),
        tuple(int(bone.value("parent", -1.0)) for bone in listed),
        np.tile(np.eye(4), (len(listed), 1, 1)),
        bind=np.array([bone.transform("rest") for bone in listed]),
    )


def _posed(base: Skeleton, bones: dict[int, Properties], rest_only: bool) -> Skeleton:
    assert base.bind is not None
    pose, rest = base.rest.copy(), base.bind.copy()
    for index, bone in bones.items():
        if index >= len(pose):
            continue
        move, turn, scale = taken_apart(pose[index])
        pose[index] = affine(
            bone["position"].numbers(3) if "position" in bone else move,
            quaternion_matrix(bone["rotation"].numbers(4)) if "rotation" in bone else turn,
            bone["scale"].numbers(3) if "scale" in bone else scale,
        )
        rest[index] = bone.transform("rest") if "rest" in bone else rest[index]
        pose[index] = pose[index] if bone.value("enabled", True) else rest[index]
    return Skeleton(base.names, base.parents, rest if rest_only else pose, bind=rest)


def taken_apart(matrices: Floats) -> tuple[Floats, Floats, Floats]:
    """(..., 4, 4) → the arguments of `affine`. As in Godot, a mirror negates all three scales."""
    linear = matrices[..., :3, :3]
    signs = np.where(np.linalg.det(linear) < 0, -1.0, 1.0)[..., None]
    turns = normalised(linear.swapaxes(-1, -2)).swapaxes(-1, -2) * signs[..., None]
    return matrices[..., :3, 3], turns, np.linalg.norm(linear, axis=-2) * signs


def bounded(matrix: Floats, node: Node) -> Floats:
    if not (np.abs(matrix) <= LARGEST).all():
        raise node.error(f"has a position or scale beyond ±{LARGEST:g}")
    return matrix
