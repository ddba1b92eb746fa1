"""Where zones hang in each view, and the way between a solid in that space and a zone's own values."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rayscope.geometry.transforms import Floats, Indices, affine, angles_matrix, floats, matrix_angles, vec3
from rayscope.hits.character import Character
from rayscope.hits.fit.search import Solid
from rayscope.hits.fit.views import SIDE, Views
from rayscope.hits.mirror import aimed
from rayscope.hits.zone import ZERO, Limits, Zone
from rayscope.rig.anatomy import anatomy
from rayscope.rig.rig import Pose
from rayscope.rig.symmetry import SWAPS, nearest_swap, twin_map

_MOST_SQUARED = 6.0
"""Degrees by which an angle may be changed to make it a right one, or none."""


@dataclass(frozen=True, eq=False)
class Mount:
    """A zone's space in each view. A twin's is mirrored, so that one solid serves both sides."""

    zone: Zone
    """It has all its values but those of its solid."""
    bone: int
    segment: int
    frames: Floats
    """(views, 4, 4) from the solid's space to the world."""
    to_zone: Floats
    """(4, 4) from the solid's space to the zone's own."""

    def local_points(self, views: Views, samples: Indices) -> Floats:
        frames = self.frames[views.rays[samples] // SIDE**2, :3]
        return floats(np.einsum("nw,nwa->na", views.points[samples] - frames[..., 3], frames[..., :3]))

    def mapped(self, to_zone: Floats) -> "Mount":
        return replace(self, frames=self.frames @ np.linalg.inv(self.to_zone) @ to_zone, to_zone=to_zone)


@dataclass(frozen=True, eq=False)
class Mounting:
    character: Character
    poses: Sequence[Pose]
    views: Views
    segment_of: Indices
    """(bones + 1,) as the views were drawn."""

    def mount(self, zone: Zone) -> Mount:
        anchor, frames = (
            self.character.rig.anchor(zone.bone),
            [self._frame(zone, pose) for pose in self.poses],
        )
        bone = anchor.bone if anchor else -1
        return Mount(zone, bone, int(self.segment_of[bone]), floats(frames)[self.views.poses], np.eye(4))

    def _frame(self, zone: Zone, pose: Pose) -> Floats:
        frame = self.character.frame(zone, pose)
        return affine(frame.origins, frame.offset_axes)

    def mirrored(self, own: Mount, twin: Zone, near: Floats, limits: Limits) -> Mount:
        """The twin's, for a solid that will lie near a point."""
        other, pose = self.mount(twin), self.poses[0]
        own_in_bone, twin_in_bone = (
            np.linalg.inv(affine(pose.positions[each.bone], pose.rotations[each.bone])) @ each.frames[0]
            for each in (own, other)
        )
        mirror = affine(ZERO, twin_map(anatomy(self.character.rig.skeleton), own.bone))
        exact = np.linalg.inv(twin_in_bone) @ mirror @ own_in_bone
        if limits.turns:
            return other.mapped(exact)
        # Where the twin bone's axes are no mirror image of these, only the centre can be mirrored exactly.
        swaps = SWAPS[SWAPS[:, 0, 0] != 0] if any(shape.is_round for shape in limits.shapes) else SWAPS
        swap = nearest_swap(exact[:3, :3], swaps)
        return other.mapped(affine(exact[:3] @ (*near, 1) - swap @ near, swap))

    def solid(self, zone: Zone) -> Solid:
        """As it is, in its own space."""
        centre = floats(zone.offset) * self.character.placement(zone).offset_factors
        return Solid(zone.solid, centre, angles_matrix(zone.rotation), floats(self.character.size(zone)))

    def zone(self, mount: Mount, solid: Solid, decimals: int, unnoticed: float) -> Zone:
        """With short numbers and the least rotation. What moves no corner by `unnoticed` is left out."""
        shape, size, axes = solid.shape, solid.size, mount.to_zone[:3, :3] @ solid.axes
        if shape.is_round:
            # A capsule with next to no length is a ball, and lies in no direction.
            size = size * (size > unnoticed / 2)
            angles = floats(aimed(axes[:, 0]) if size[0] else ZERO)
        else:
            swap = nearest_swap(axes.T)
            size, angles = size @ np.abs(swap), floats(matrix_angles(axes @ swap))
        square = (angles / 90).round() * 90
        slack = min(np.degrees(unnoticed / solid.half_extents.max()), _MOST_SQUARED)
        placement, squared = self.character.placement(mount.zone), self.character.squared_radius
        offset = (
            mount.to_zone[:3]
            @ (*solid.centre, 1)
            / np.where(placement.offset_factors, placement.offset_factors, 1)
        )
        blank = replace(mount.zone, radius=0.0, height=0.0, size=ZERO)
        zone = blank.sized(shape, vec3((size / (placement.scale or 1.0)).round(decimals)), squared)
        return replace(
            zone,
            radius=round(zone.radius, 2 * decimals),
            offset=vec3(offset.round(decimals)),
            rotation=vec3(np.where(np.abs(angles - square) <= slack, square, angles.round())),
        )
