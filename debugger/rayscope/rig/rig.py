"""A skeleton with its clips, sockets and place in the world, and the poses that it takes."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from rayscope.errors import InputError, choices, place_of
from rayscope.geometry.transforms import (
    Floats,
    affine,
    angles_matrix,
    floats,
    rotation_about,
    rotation_between,
    without_scale,
)
from rayscope.rig import standin
from rayscope.rig.clip import Clip, Playing
from rayscope.rig.skeleton import Axis, Skeleton, axis_vector
from rayscope.rig.stance import facing
from rayscope.values import Vec3


@dataclass(frozen=True)
class Socket:
    name: str
    bone: str
    offset: Vec3 = (0.0, 0.0, 0.0)
    rotation: Vec3 = (0.0, 0.0, 0.0)


@dataclass(frozen=True, eq=False)
class Anchor:
    """What a name stands for: a bone, and for a socket a frame in that bone's space."""

    bone: int
    offset: Floats = field(default_factory=lambda: np.zeros(3))
    rotation: Floats = field(default_factory=lambda: np.eye(3))


@dataclass(frozen=True, eq=False)
class Pose:
    """Every bone in the world."""

    positions: Floats
    """(bones, 3)"""
    rotations: Floats
    """(bones, 3, 3), without scale: a bone's scale moves joints and sizes nothing."""
    tips: Floats
    """(tips, 3), in the order of `Skeleton.tips`."""

    def frame(self, anchor: Anchor) -> tuple[Floats, Floats]:
        """The origin and axes of a bone or socket."""
        turn = self.rotations[anchor.bone]
        return self.positions[anchor.bone] + turn @ anchor.offset, turn @ anchor.rotation


@dataclass(frozen=True, eq=False, kw_only=True)
class Rig:
    skeleton: Skeleton
    up: Axis
    clips: tuple[Clip, ...] = ()
    sockets: tuple[Socket, ...] = ()
    bone_map: Mapping[str, str] = field(default_factory=dict)
    """A name that the zones use → a bone or socket."""
    joints: Mapping[str, Vec3] = field(default_factory=dict)
    """Hand posing: pitch, yaw and roll in the bone's own space, on top of the clip."""
    position: Vec3 = (0.0, 0.0, 0.0)
    yaw: float = 0.0
    scale: float = 1.0

    @property
    def is_standin(self) -> bool:
        return self.skeleton is standin.skeleton()

    @cached_property
    def up_vector(self) -> Floats:
        return axis_vector(self.up)

    @cached_property
    def turn(self) -> Floats:
        """(3, 3): the yaw, about the up axis."""
        return rotation_about(self.up_vector, math.radians(self.yaw))

    @cached_property
    def actor_axes(self) -> Floats:
        """(3, 3): the space of an actor's offsets, whose Z is up whichever way the file stands."""
        return self.turn @ rotation_between((0, 0, 1), self.up_vector)

    @cached_property
    def forward(self) -> Floats:
        """The way that the body faces in the world."""
        return self.turn @ facing(self.skeleton, self.up_vector)

    @property
    def anchor_names(self) -> list[str]:
        return [*self.skeleton.bones, *(socket.name for socket in self.sockets)]

    def bone(self, name: str) -> int | None:
        found = self.skeleton.find(name)
        return standin.match(name) if found is None and self.is_standin else found

    def anchor(self, name: str) -> Anchor | None:
        """The socket or bone that a zone's name stands for, in any letter case."""
        name = self._mapped.get(name.casefold(), name)
        socket = next((each for each in self.sockets if each.name.casefold() == name.casefold()), None)
        bone = self.bone(socket.bone if socket else name)
        if bone is None:
            return None
        return Anchor(bone, floats(socket.offset), angles_matrix(socket.rotation)) if socket else Anchor(bone)

    def clip(self, name: str) -> Clip:
        names = [clip.name for clip in self.clips]
        if (place := place_of(name, names)) is None:
            hint = choices(name, names, "clips") if names else "; these files hold none"
            raise InputError(f'there is no clip "{name}"{hint}')
        return self.clips[place]

    def pose(self, clip: Clip | None = None, time: float = 0.0) -> Pose:
        """The clip at that second, or without one the reference pose."""
        local = self.playing(clip).local(time) if clip else self.skeleton.rest.copy()
        for bone, turn in self._hand_turns:
            local[bone] = local[bone] @ turn
        world = self._placement @ self.skeleton.in_world(local)[: len(self.skeleton.bones)]
        tips = [world[bone, :3] @ (*point, 1.0) for bone, point in self.skeleton.tips]
        return Pose(world[:, :3, 3], without_scale(world[:, :3, :3]), floats(tips).reshape(-1, 3))

    def playing(self, clip: Clip) -> Playing:
        if clip not in self._playing:
            self._playing[clip] = Playing(clip, self.skeleton)
        return self._playing[clip]

    @cached_property
    def _playing(self) -> dict[Clip, Playing]:
        return {}

    @cached_property
    def _mapped(self) -> dict[str, str]:
        return {name.casefold(): target for name, target in self.bone_map.items()}

    @cached_property
    def _placement(self) -> Floats:
        return affine(self.position, self.turn, [self.scale] * 3)

    @cached_property
    def _hand_turns(self) -> list[tuple[int, Floats]]:
        bones = ((self.bone(name), angles) for name, angles in self.joints.items())
        return [
            (bone, affine((0, 0, 0), angles_matrix(angles))) for bone, angles in bones if bone is not None
        ]
