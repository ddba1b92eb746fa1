"""A `$hbox` line's numbers, and the zone that they describe."""

from dataclasses import dataclass, replace

import numpy as np

from rayscope.geometry.transforms import angles_matrix, floats, matrix_angles, rotation_between, vec3
from rayscope.hits.zone import ZERO, Zone, ZoneType
from rayscope.rig.names import side_of
from rayscope.values import Vec3

_TYPES: dict[int, ZoneType] = {
    1: "head",
    8: "head",
    2: "torso",
    3: "torso",
    4: "arm",
    5: "arm",
    6: "leg",
    7: "leg",
}
_MULTIPLIERS = {1: 4.0, 3: 1.25, 6: 0.75, 7: 0.75}
_NEAREST_TYPES: dict[ZoneType, ZoneType] = {"hand": "arm", "foot": "leg"}
_LIMBS = {"arm": 4, "leg": 6}
"""The left one's group. The right one's is the next."""
_SAME_TURN = 1e-9
NO_RADIUS = -1.0


@dataclass(frozen=True, kw_only=True)
class Hbox:
    group: int
    bone: str
    min: Vec3
    max: Vec3
    angles: Vec3 = ZERO
    """They turn both points about the bone's origin."""
    radius: float = NO_RADIUS
    name: str = ""

    @property
    def numbers(self) -> tuple[float, ...]:
        """In the order in which they are written."""
        return (*self.min, *self.max, *self.angles, self.radius)

    def zone(self, index: int) -> Zone:
        turn = angles_matrix(self.angles)
        half = (floats(self.max) - floats(self.min)) / 2
        zone = Zone(
            index=index,
            kind="hitbox",
            bone=self.bone,
            type=group_type(self.group),
            offset=vec3(turn @ (floats(self.min) + half)),
            multiplier=_MULTIPLIERS.get(self.group, 1.0),
            name=self.name,
        )
        if self.radius <= 0:
            return replace(zone, shape="box", size=vec3(np.abs(half)), rotation=self.angles)
        height = float(np.linalg.norm(half))
        rotation = matrix_angles(turn @ rotation_between((1, 0, 0), half)) if height else self.angles
        return replace(zone, shape="capsule", radius=self.radius, height=height, rotation=rotation)


def group_type(group: int) -> ZoneType:
    return _TYPES.get(group, "none")


def _group(zone: Zone, old: Hbox | None) -> int:
    zone_type = _NEAREST_TYPES.get(zone.type, zone.type)
    side = side_of(zone.bone)
    if old and group_type(old.group) == zone_type and (zone_type not in _LIMBS or side == side_of(old.bone)):
        return old.group
    if zone_type in _LIMBS:
        return _LIMBS[zone_type] + (side == "right")
    if zone_type == "torso":
        return 3 if zone.multiplier == _MULTIPLIERS[3] else 2
    return 1 if zone_type == "head" else 0


def nearest_hbox(zone: Zone, old: Hbox | None = None, squared_radius: bool = False) -> Hbox:
    """A cylinder becomes a capsule of its length. What the zone leaves open is as in `old`."""
    size = floats(zone.solid_size(squared_radius))
    old_angles = old.angles if old else ZERO
    turn = angles_matrix(zone.rotation)
    if zone.shape == "box" or not size[1]:
        angles = old_angles if np.allclose(turn, angles_matrix(old_angles), 0, _SAME_TURN) else zone.rotation
        radius = old.radius if old and old.radius <= 0 else NO_RADIUS
        half = np.where(floats(old.max) < floats(old.min), -size, size) if old and old.radius <= 0 else size
    else:
        angles, radius = old_angles, float(size[1])
        height = max(size[0] - radius, 0.0) if zone.shape == "cylinder" else size[0]
        half = angles_matrix(angles).T @ turn[:, 0] * height
    centre = angles_matrix(angles).T @ floats(zone.offset) * (zone.scale if zone.kind == "area" else 1)
    return Hbox(
        group=_group(zone, old),
        bone=zone.bone,
        min=vec3(centre - half),
        max=vec3(centre + half),
        angles=angles,
        radius=radius,
        name=zone.name,
    )
