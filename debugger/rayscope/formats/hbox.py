"""A `$hbox` line's numbers, and the zone that they describe."""

from dataclasses import dataclass, replace

import numpy as np

from rayscope.geometry.transforms import angles_matrix, floats, matrix_angles, rotation_between, vec3
from rayscope.hits.zone import ZERO, Zone, ZoneType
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
