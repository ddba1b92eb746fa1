"""A rig wearing zones, and the solids that they become in one pose."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rayscope.geometry.shapes import Shape
from rayscope.geometry.solids import Indices, Solids
from rayscope.geometry.transforms import Floats, angles_matrix, floats
from rayscope.hits.actor import Actor
from rayscope.hits.zone import Zone
from rayscope.rig.clip import Clip
from rayscope.rig.rig import Anchor, Pose, Rig

_UPRIGHT = np.array([[0.0, 0, -1], [0, 1, 0], [1, 0, 0]])
"""Stands a shape's X axis on the actor's Z."""
_ON_ACTOR = Anchor(-1)


class _Mounts(NamedTuple):
    """The anchors of n zones, as arrays."""

    bones: Indices
    offsets: Floats
    rotations: Floats
    with_actor: NDArray[np.bool_]
    """It turns with the actor, not with its bone."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Character:
    rig: Rig
    zones: tuple[Zone, ...] = ()
    """By index, with those that are switched off or on unknown bones."""
    actor: Actor = field(default_factory=Actor)
    squared_radius: bool = False

    @cached_property
    def anchors(self) -> dict[str, Anchor | None]:
        """For each bone name that a zone or the head check uses. None: the name is unknown."""
        names = dict.fromkeys([*(zone.bone for zone in self.zones), self.actor.head_bone])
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
    def location(self) -> Floats:
        """The actor's: the centre of its collision cylinder."""
        return floats(self.rig.position) + self.rig.up_vector * self.actor.collision_height

    @cached_property
    def unreal_flip(self) -> Floats:
        """Multiplies a `.uc` offset, for a skeleton that is mirrored in Y against the engine."""
        return floats((1, -1 if self.rig.skeleton.mirrored_y else 1, 1))

    def on_actor(self, offset: tuple[float, float, float]) -> Floats:
        """The world position of a `.uc` offset from the actor's location."""
        return self.location + self.rig.actor_axes @ (self.unreal_flip * offset)

    def size_factor(self, zone: Zone) -> float:
        """What multiplies a zone's size and strength beyond its own values."""
        return self.actor.draw_scale if zone.kind == "area" else 1.0

    def offset_factors(self, zone: Zone) -> Floats:
        """(3,) that turn the zone's stored offset into its frame's space."""
        if zone.kind == "area":
            return self.unreal_flip * zone.scale * self.actor.draw_scale
        return self.unreal_flip if zone.kind == "hitpoint" else np.ones(3)

    @cached_property
    def collision(self) -> Solids:
        """The collision cylinder and the extended one, as far as the class has them."""
        actor = self.actor
        cylinders = [(self.location, actor.collision_height, actor.collision_radius)]
        if actor.extended_collision:
            cylinders.append(
                (self.on_actor(actor.extended_offset), actor.extended_height, actor.extended_radius)
            )
        cylinders = [cylinder for cylinder in cylinders if min(cylinder[1:]) > 0]
        return Solids(
            tuple("cylinder" for _ in cylinders),
            floats([centre for centre, _, _ in cylinders]).reshape(-1, 3),
            np.tile(self.rig.actor_axes @ _UPRIGHT, (len(cylinders), 1, 1)),
            floats([(height, radius, radius) for _, height, radius in cylinders]).reshape(-1, 3),
        )

    @cached_property
    def _unposed(self) -> Solids:
        """Each worn zone in its frame's space."""
        zones = self.worn
        turns = angles_matrix(floats([zone.rotation for zone in zones]).reshape(-1, 3))
        upright = [zone.kind == "area" for zone in zones]
        turns[upright] = turns[upright] @ _UPRIGHT
        sizes = [floats(zone.solid_size(self.squared_radius)) * self.size_factor(zone) for zone in zones]
        return Solids(
            tuple(zone.shape for zone in zones),
            floats([self.offset_factors(zone) * zone.offset for zone in zones]).reshape(-1, 3),
            turns,
            floats(sizes).reshape(-1, 3),
        )

    def frame(self, zone: Zone, pose: Pose) -> tuple[Floats, Floats]:
        """The origin and axes in which a worn zone's offset and rotation are given."""
        origins, axes = self._frames(self._mounts_of([zone]), pose)
        return origins[0], axes[0]

    def _mounts_of(self, zones: Sequence[Zone]) -> _Mounts:
        anchors = [self.anchors.get(zone.bone) or _ON_ACTOR for zone in zones]
        return _Mounts(
            np.array([anchor.bone for anchor in anchors], np.intp),
            floats([anchor.offset for anchor in anchors]).reshape(-1, 3, 1),
            floats([anchor.rotation for anchor in anchors]).reshape(-1, 3, 3),
            np.array([zone.kind == "area" for zone in zones], bool),
        )

    @cached_property
    def _mounts(self) -> _Mounts:
        return self._mounts_of(self.worn)

    def _frames(self, mounts: _Mounts, pose: Pose) -> tuple[Floats, Floats]:
        """(n, 3) origins and (n, 3, 3) axes. The actor is appended as the bone -1."""
        turns = np.concatenate([pose.rotations, self.rig.actor_axes[None]])[mounts.bones]
        origins = np.concatenate([pose.positions, self.location[None]])[mounts.bones]
        axes = turns @ mounts.rotations
        axes[mounts.with_actor] = self.rig.actor_axes
        return origins + (turns @ mounts.offsets)[..., 0], axes

    def body(self, clip: Clip | None = None, time: float = 0.0) -> "Body":
        return self.in_pose(self.rig.pose(clip, time))

    def in_pose(self, pose: Pose) -> "Body":
        origins, axes = self._frames(self._mounts, pose)
        unposed = self._unposed
        centres = origins + (axes @ unposed.centres[..., None])[..., 0]
        return Body(self, pose, replace(unposed, centres=centres, axes=axes @ unposed.axes))


@dataclass(frozen=True, eq=False)
class Body:
    """A character in one pose."""

    character: Character
    pose: Pose
    worn: Solids
    """In the order of `Character.worn`."""

    @cached_property
    def _bounds_count(self) -> int:
        # The bounds have index 0, so they come first.
        return sum(zone.bounds for zone in self.character.worn[:1])

    @cached_property
    def zones(self) -> tuple[Zone, ...]:
        """Those that a shot can hit."""
        return self.character.worn[self._bounds_count :]

    @cached_property
    def solids(self) -> Solids:
        """In the order of `zones`."""
        return self.worn.take(range(self._bounds_count, len(self.worn)))

    @cached_property
    def bounds(self) -> Solids:
        """The bounds, or no solid at all."""
        return self.worn.take(range(self._bounds_count))

    @cached_property
    def spheres(self) -> Solids:
        """What the `distance` test sees: a sphere of each zone's radius. Boxes stay boxes."""
        solids = self.solids
        sizes = solids.sizes.copy()
        sizes[[shape != "box" for shape in solids.shapes], 0] = 0
        shapes: tuple[Shape, ...] = tuple("box" if shape == "box" else "sphere" for shape in solids.shapes)
        return replace(solids, shapes=shapes, sizes=sizes)
