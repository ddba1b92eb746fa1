"""A rig wearing zones, and the solids that they become in one pose."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rayscope.geometry.solids import Solids
from rayscope.geometry.transforms import Floats, Indices, angles_matrix, floats, vec3
from rayscope.hits.actor import Actor, Gate
from rayscope.hits.zone import PLAIN, Placement, Zone, ZoneFormat
from rayscope.rig.clip import Clip
from rayscope.rig.rig import Anchor, Pose, Rig
from rayscope.rig.skin import BoundSkin
from rayscope.values import Vec3

X_TO_Z = np.array([[0.0, 0, -1], [0, 1, 0], [1, 0, 0]])
"""Lays a shape's axis along Z."""
_ON_ACTOR = Anchor(-1)


class _Mounts(NamedTuple):
    """Where n zones hang, as arrays."""

    bones: Indices
    offsets: Floats
    rotations: Floats
    offset_on_actor: NDArray[np.bool_]
    upright: NDArray[np.bool_]


class Frames(NamedTuple):
    """In the world: where offsets start, the axes of offsets, and the axes of rotations."""

    origins: Floats
    offset_axes: Floats
    rotation_axes: Floats


@dataclass(frozen=True, eq=False, kw_only=True)
class Character:
    rig: Rig
    zones: tuple[Zone, ...] = ()
    """By index, with those that are switched off or on unknown bones."""
    format: ZoneFormat = PLAIN
    """Its zones'."""
    actor: Actor = field(default_factory=Actor)
    mesh: BoundSkin | None = None
    squared_radius: bool = False
    rests_on: tuple[str, ...] = ()
    """The guesses and defaults that verdicts on it depend on."""
    misfit: str = ""
    """Why its stand-in skeleton says nothing about it, if so."""

    @cached_property
    def anchors(self) -> dict[str, Anchor | None]:
        """For each bone name that a zone or the actor uses. None: the name is unknown."""
        names = dict.fromkeys([*(zone.bone for zone in self.zones), *self.actor.bones])
        return {name: self.rig.anchor(name) for name in names if name}

    @property
    def unknown_bones(self) -> list[str]:
        return [name for name, anchor in self.anchors.items() if anchor is None]

    @cached_property
    def worn(self) -> tuple[Zone, ...]:
        """The zones that have a place on the body, the bounds included."""
        return tuple(
            zone for zone in self.zones if (self.anchors[zone.bone] if zone.bone else not zone.switched_off)
        )

    @cached_property
    def hittable(self) -> tuple[Zone, ...]:
        return tuple(zone for zone in self.worn if not zone.bounds)

    @property
    def is_bare(self) -> bool:
        """There is nothing to hit."""
        return not (self.hittable or self.actor.checks_head)

    @cached_property
    def location(self) -> Floats:
        """The actor's."""
        return floats(self.rig.position) + self.rig.up_vector * self.actor.centre_height

    def on_actor(self, offset: ArrayLike) -> Floats:
        """The world position of a point in the actor's space."""
        return self.location + self.rig.actor_axes @ floats(offset)

    @cached_property
    def gate(self) -> Gate | None:
        """The actor's."""
        return self.actor.gate(self)

    def placement(self, zone: Zone) -> Placement:
        return zone.format.placement(zone, self)

    def size(self, zone: Zone) -> Vec3:
        """In the world, as its shape defines a size."""
        return vec3(floats(zone.unscaled_size(self.squared_radius)) * self.placement(zone).scale)

    def has_volume(self, zone: Zone) -> bool:
        return min(zone.solid.half_extents(self.size(zone))) > 0

    @cached_property
    def _unposed(self) -> Solids:
        """Each worn zone in its own frames."""
        zones, placements = self.worn, [self.placement(zone) for zone in self.worn]
        turns = angles_matrix(floats([zone.rotation for zone in zones]).reshape(-1, 3))
        along_z = [each.along_z for each in placements]
        turns[along_z] = turns[along_z] @ X_TO_Z
        offsets = floats([zone.offset for zone in zones]) * floats(
            [each.offset_factors for each in placements]
        )
        sizes = floats([self.size(zone) for zone in zones])
        return Solids(
            tuple(zone.solid for zone in zones), offsets.reshape(-1, 3), turns, sizes.reshape(-1, 3)
        )

    def frame(self, zone: Zone, pose: Pose) -> Frames:
        """Of one worn zone."""
        return Frames(*(each[0, 0] for each in self._frames(self._mounts_of([zone]), [pose])))

    def _mounts_of(self, zones: Sequence[Zone]) -> _Mounts:
        anchors = [(self.anchors.get(zone.bone) or self.rig.anchor(zone.bone)) or _ON_ACTOR for zone in zones]
        pairs = list(zip(anchors, map(self.placement, zones), strict=True))
        return _Mounts(
            np.array([anchor.bone for anchor in anchors], np.intp),
            floats([anchor.offset + anchor.rotation @ each.lead for anchor, each in pairs]).reshape(-1, 3, 1),
            floats([anchor.rotation for anchor in anchors]).reshape(-1, 3, 3),
            np.array([each.offset_on_actor for _, each in pairs], bool),
            np.array([zone.format.upright for zone in zones], bool),
        )

    @cached_property
    def _mounts(self) -> _Mounts:
        return self._mounts_of(self.worn)

    def _frames(self, mounts: _Mounts, poses: Sequence[Pose]) -> Frames:
        """Each is (poses, n, …). The actor is appended to the bones as the bone -1."""
        actor, shape = self.rig.actor_axes, (len(poses), len(self.rig.skeleton.bones) + 1, 3)
        turns, origins = np.empty((*shape, 3)), np.empty(shape)
        turns[:, :-1], turns[:, -1] = [pose.rotations for pose in poses], actor
        origins[:, :-1], origins[:, -1] = [pose.positions for pose in poses], self.location
        turns, origins = turns[:, mounts.bones], origins[:, mounts.bones]
        axes = turns @ mounts.rotations
        return Frames(
            origins + (turns @ mounts.offsets)[..., 0],
            np.where(mounts.offset_on_actor[:, None, None], actor, axes),
            np.where(mounts.upright[:, None, None], actor, axes),
        )

    def body(self, clip: Clip | None = None, time: float = 0.0) -> "Body":
        return self.in_pose(self.rig.pose(clip, time))

    def in_pose(self, pose: Pose) -> "Body":
        return self.in_poses([pose])[0]

    def in_poses(self, poses: Sequence[Pose]) -> list["Body"]:
        frames, unposed = self._frames(self._mounts, poses), self._unposed
        centres = frames.origins + (frames.offset_axes @ unposed.centres[..., None])[..., 0]
        places = zip(poses, centres, frames.rotation_axes @ unposed.axes, strict=True)
        return [
            Body(self, pose, Solids(unposed.shapes, at, axes, unposed.sizes)) for pose, at, axes in places
        ]


@dataclass(frozen=True, eq=False)
class Body:
    """A character in one pose."""

    character: Character
    pose: Pose
    worn: Solids
    """In the order of `Character.worn`."""

    @property
    def zones(self) -> tuple[Zone, ...]:
        """Those that a shot can hit."""
        return self.character.hittable

    @cached_property
    def solids(self) -> Solids:
        """In the order of `zones`. The bounds have index 0, so they are what comes before."""
        skipped = len(self.worn) - len(self.zones)
        return _part(self.worn, slice(skipped, None)) if skipped else self.worn

    @cached_property
    def bounds(self) -> Solids:
        """The bounds, or no solid at all."""
        return _part(self.worn, slice(len(self.worn) - len(self.zones)))

    @cached_property
    def gates(self) -> list[Gate]:
        """All that a shot must meet for the zones to count."""
        character = self.character
        bounds = [Gate("the bounds", self.bounds, "Enlarge zone 0")] if len(self.bounds) else []
        return bounds + ([character.gate] if character.gate and character.format.behind_collision else [])

    @cached_property
    def vertices(self) -> Floats:
        """(vertices, 3) of the character's mesh, or none without one."""
        mesh = self.character.mesh
        return mesh.pose(self.pose.matrices) if mesh else np.empty((0, 3))


def _part(solids: Solids, rows: slice) -> Solids:
    return Solids(solids.shapes[rows], solids.centres[rows], solids.axes[rows], solids.sizes[rows])
