"""A zone as its file or the scene defines it, before any pose."""

import math
from dataclasses import dataclass
from typing import Literal

from rayscope.geometry.shapes import Shape
from rayscope.values import Vec3

ZoneType = Literal["none", "head", "torso", "arm", "leg", "hand", "foot"]
ZoneKind = Literal["hitpoint", "area", "hitbox", "scene"]
"""A `.uc` Hitpoints entry, a `.uc` BallisticCollision entry, a `$hbox`, or one that no file can hold."""

ZERO: Vec3 = (0.0, 0.0, 0.0)
MOST_ZONES = 4096


@dataclass(frozen=True, kw_only=True)
class Zone:
    index: int
    kind: ZoneKind = "scene"
    bone: str = ""
    """A bone or socket. Empty switches the zone off, but puts an area on the actor."""
    type: ZoneType = "none"
    shape: Shape = "cylinder"
    radius: float = 0.0
    """As stored: before `scale`, and possibly squared."""
    height: float = 0.0
    """Half the length of a cylinder, or of a capsule between the centres of its caps."""
    size: Vec3 = ZERO
    """Half the edges of a box."""
    scale: float = 1.0
    """Multiplies radius, height and size, and an area's offset too."""
    offset: Vec3 = ZERO
    """The centre, in the bone's space. An area's is in the actor's."""
    rotation: Vec3 = ZERO
    """Pitch, yaw and roll in degrees, about the centre. With none, the axis is the bone's X."""
    multiplier: float = 1.0
    strength: float | None = None
    """Energy that the `energy` rule takes per mm² of the round. None: the type's default."""
    name: str = ""

    @property
    def bounds(self) -> bool:
        """It encloses the body as a pre-test, and is never a hit or a miss."""
        return self.kind == "hitpoint" and self.index == 0 and self.type == "none" and not self.multiplier

    @property
    def switched_off(self) -> bool:
        return not self.bone and self.kind != "area"

    @property
    def has_volume(self) -> bool:
        size = self.solid_size(squared_radius=False)
        return min(size[1:] if self.shape in ("capsule", "sphere") else size) > 0

    @property
    def impact_strength(self) -> float:
        if self.strength is not None:
            return self.strength
        return 5.5 if self.type == "head" else 8.0

    @property
    def label(self) -> str:
        return self.name or self.bone or ("actor" if self.kind == "area" else "off")

    def stores_squared(self, squared_radius: bool) -> bool:
        """Whether the switch applies: `$hbox` and area radii are plain beyond doubt."""
        return squared_radius and self.kind in ("hitpoint", "scene")

    def solid_size(self, squared_radius: bool) -> Vec3:
        """Its size as `geometry.shapes` defines it."""
        if self.shape == "box":
            return self.size[0] * self.scale, self.size[1] * self.scale, self.size[2] * self.scale
        radius = (math.sqrt(self.radius) if self.stores_squared(squared_radius) else self.radius) * self.scale
        return 0.0 if self.shape == "sphere" else self.height * self.scale, radius, radius
