"""A skeleton with its clips, sockets and place in the world, and the poses that it takes."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from rayscope.errors import InputError, choices, place_of
from rayscope.geometry.transforms import (
    Floats,
    affine,
    angles_matrix,
    floats,
    rotation_about,
    without_scale,
)
from rayscope.rig import standin
from rayscope.rig.clip import Clip, Playing
from rayscope.rig.skeleton import Axis, Skeleton, axis_vector
from rayscope.rig.stance import facing, neutral, standing_axis, usual_facing
from rayscope.values import Vec3

_PASSING_CLIPS = 16
"""Kept bound to the skeleton besides its own, such as blends and the poses that a game sends."""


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
    matrices: Floats
    """(nodes, 4, 4), with their scale: what moves a mesh."""

    def frame(self, anchor: Anchor) -> tuple[Floats, Floats]:
        """The origin and axes of a bone or socket."""
        turn = self.rotations[anchor.bone]
        return self.positions[anchor.bone] + turn @ anchor.offset, turn @ anchor.rotation


@dataclass(frozen=True, eq=False, kw_only=True)
class Rig:
    skeleton: Skeleton
    up: Axis
    front: Axis | None = None
    """None: as its bones tell, or else `usual_front`."""
    usual_front: Axis | None = None
    stand_in: bool = False
    """The skeleton is a guess, for files that come without one."""
    clips: tuple[Clip, ...] = ()
    sockets: tuple[Socket, ...] = ()
    bone_map: Mapping[str, str] = field(default_factory=dict)
    """A name that the zones use → a bone or socket."""
    joints: Mapping[str, Vec3] = field(default_factory=dict)
    """Hand posing: pitch, yaw and roll in the bone's own space, on top of the clip."""
    position: Vec3 = (0.0, 0.0, 0.0)
    yaw: float = 0.0
    scale: float = 1.0
    shift: Vec3 = (0.0, 0.0, 0.0)
    """Of the skeleton, in the actor's space."""

    def neutral(self) -> "Rig":
        """With nothing posed by hand, and with its bind pose for its reference pose."""
        skeleton = neutral(self.skeleton)
        up = self.up if skeleton is self.skeleton else standing_axis(skeleton)
        return replace(self, skeleton=skeleton, up=up, joints={})

    @cached_property
    def up_vector(self) -> Floats:
        return axis_vector(self.up)

    @cached_property
    def turn(self) -> Floats:
        """(3, 3): the yaw, about the up axis."""
        return rotation_about(self.up_vector, math.radians(self.yaw))

    @cached_property
    def _told_facing(self) -> Floats | None:
        return facing(self.skeleton, self.up_vector)

    @cached_property
    def forward(self) -> Floats:
        """The way that the body faces in the world."""
        if self.front or self._told_facing is None:
            return self.turn @ usual_facing(self.up_vector, self.front or self.usual_front)
        return self.turn @ self._told_facing

    @cached_property
    def rightward(self) -> Floats:
        return np.cross(self.forward, self.up_vector) * (-1 if self.skeleton.left_handed else 1)

    @cached_property
    def actor_axes(self) -> Floats:
        """(3, 3): the space of an actor's offsets, with X ahead, Y to its right and Z up.

        Nothing tells a body without sides from its mirror image, so there the file's own Y is kept.
        """
        sided = self.skeleton.mirrored_y or self._told_facing is not None
        right = self.rightward if sided else np.cross(self.up_vector, self.forward)
        return np.column_stack([self.forward, right, self.up_vector])

    @property
    def anchor_names(self) -> list[str]:
        return [*self.skeleton.bones, *(socket.name for socket in self.sockets)]

    def bone(self, name: str) -> int | None:
        found = self.skeleton.find(name)
        return standin.match(name) if found is None and self.skeleton is standin.skeleton() else found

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
        return self.poses(clip, [time])[0]

    def poses(self, clip: Clip | None, times: Sequence[float]) -> list[Pose]:
        """Many at once cost far less than one by one."""
        skeleton = self.skeleton
        local = self.playing(clip).locals(times) if clip else np.tile(skeleton.rest, (len(times), 1, 1, 1))
        for bone, turn in self._hand_turns:
            local[:, bone] = local[:, bone] @ turn
        nodes = self.placement @ skeleton.in_world(local)
        world = nodes[:, : len(skeleton.bones), :3]
        points = floats([(*point, 1.0) for _, point in skeleton.tips]).reshape(-1, 4, 1)
        tips = (world[:, [bone for bone, _ in skeleton.tips]] @ points)[..., 0]
        return list(map(Pose, world[..., 3], without_scale(world[..., :3]), tips, nodes))

    def require_playable(self, clip: Clip) -> None:
        """Raises for a clip that cannot be read, or that is not for this skeleton."""
        self.pose(clip)
        if misfit := self.playing(clip).misfit:
            raise InputError(f"it {misfit}")

    def playing(self, clip: Clip) -> Playing:
        if clip not in self._playing:
            if len(self._playing) > len(self.clips) + _PASSING_CLIPS:
                self._playing.clear()
            self._playing[clip] = Playing(clip, self.skeleton)
        return self._playing[clip]

    @cached_property
    def _playing(self) -> dict[Clip, Playing]:
        return {}

    @cached_property
    def _mapped(self) -> dict[str, str]:
        return {name.casefold(): target for name, target in self.bone_map.items()}

    @cached_property
    def placement(self) -> Floats:
        """(4, 4): the skeleton's space → the world."""
        shift = self.actor_axes @ self.shift if any(self.shift) else 0.0
        return affine(floats(self.position) + shift, self.turn, [self.scale] * 3)

    @cached_property
    def _hand_turns(self) -> list[tuple[int, Floats]]:
        bones = ((self.bone(name), angles) for name, angles in self.joints.items())
        return [
            (bone, affine((0, 0, 0), angles_matrix(angles))) for bone, angles in bones if bone is not None
        ]
