"""A class's own values: health, the head check and the collision cylinders."""

from dataclasses import dataclass

from rayscope.hits.zone import ZERO
from rayscope.values import Vec3


@dataclass(frozen=True, kw_only=True)
class Actor:
    health: float = 100.0
    draw_scale: float = 1.0
    head_bone: str = ""
    head_radius: float = 0.0
    head_height: float = 0.0
    head_scale: float = 1.0
    online_offset: Vec3 = ZERO
    online_scale: float = 1.0
    collision_radius: float = 0.0
    collision_height: float = 0.0
    extended_collision: bool = False
    extended_offset: Vec3 = ZERO
    extended_radius: float = 0.0
    extended_height: float = 0.0

    @property
    def has_head_settings(self) -> bool:
        return bool(self.head_bone or self.head_radius)


PROPERTY_NAMES = {
    "health": "Health",
    "draw_scale": "DrawScale",
    "head_bone": "HeadBone",
    "head_radius": "HeadRadius",
    "head_height": "HeadHeight",
    "head_scale": "HeadScale",
    "online_offset": "OnlineHeadshotOffset",
    "online_scale": "OnlineHeadshotScale",
    "collision_radius": "CollisionRadius",
    "collision_height": "CollisionHeight",
    "extended_collision": "bUseExtendedCollision",
    "extended_offset": "ColOffset",
    "extended_radius": "ColRadius",
    "extended_height": "ColHeight",
}
"""What UnrealScript calls each field."""
