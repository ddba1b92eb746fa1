"""A zone before any pose, and what the format that holds it makes of its values."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, ClassVar, Literal

from rayscope.geometry.shapes import CAPSULE, SHAPES, Shape
from rayscope.values import Vec3

if TYPE_CHECKING:
    from rayscope.hits.character import Character
    from rayscope.hits.rules import RuleName

ZoneType = Literal["none", "head", "torso", "arm", "leg", "hand", "foot", "driver", "engine", "ammo"]
Multipliers = Mapping[str, float]
"""By the number of a hit group, or else by type. What it leaves out pays 1."""

ZERO: Vec3 = (0.0, 0.0, 0.0)
MOST_ZONES = 4096


@dataclass(frozen=True, kw_only=True)
class Placement:
    """How a zone's values become a solid on its bone."""

    scale: float = 1.0
    """Multiplies its size."""
    offset_factors: Vec3 = (1.0, 1.0, 1.0)
    offset_on_actor: bool = False
    """Its offset turns with the actor, not with the bone."""
    lead: Vec3 = ZERO
    """In the bone's space: where its offset starts."""
    along_z: bool = False
    """With no rotation, its axis is Z and not X."""


@dataclass(frozen=True)
class Limits:
    """The zones that one tool can take."""

    shapes: tuple[Shape, ...]
    turns: bool


class ZoneFormat:
    """What one kind of file means by its zones. As it stands, this is for zones that only a scene holds."""

    shapes: ClassVar[tuple[Shape, ...]] = (CAPSULE, *(shape for shape in SHAPES.values() if shape != CAPSULE))
    """Those that it can hold, the usual one first."""
    turns: ClassVar[bool] = True
    """It can hold a rotation."""
    compilers: ClassVar[Mapping[str, Limits]] = {}
    """By name, where the tools that read it differ in what they can take."""
    upright: ClassVar[bool] = False
    """Its zones turn with the actor, whatever their bones do. One without a bone sits on the actor."""
    types: ClassVar[tuple[ZoneType, ...]] = ("none", "head", "torso", "arm", "leg", "hand", "foot")
    rule: ClassVar["RuleName"] = "first"
    may_be_squared: ClassVar[bool] = True
    """The switch for squared radii applies to it."""
    covers_body: ClassVar[bool] = True
    """Its zones are the whole target, and not weak points within it."""
    behind_collision: ClassVar[bool] = True
    """A shot must meet the actor's collision, where there is one, before its zones are tested."""
    also_edits: ClassVar[tuple[str, ...]] = ()
    """Values of a zone that mean something to it, though they do not measure the zone's shape."""
    first_index: ClassVar[int] = 0
    groups: ClassVar[Mapping[int, str]] = {}
    """Its hit groups, with what each means."""
    multiplier_tables: ClassVar[Mapping[str, Multipliers]] = {}
    """Where the game and not the file sets the multipliers: by the game's name, the default first."""
    needs_skeleton: ClassVar[str] = ""
    """How to give one, where the stand-in cannot serve."""
    rests_on: ClassVar[str] = ""
    """What every verdict on such zones takes for granted."""

    def placement(self, zone: "Zone", character: "Character") -> Placement:
        return Placement(scale=zone.scale, along_z=self.upright)

    def is_bounds(self, zone: "Zone") -> bool:
        return False

    def strength(self, zone: "Zone", character: "Character") -> float:
        """Joules that the zone takes for each mm² of a round."""
        return (5.5 if zone.type == "head" else 8.0) if zone.strength is None else zone.strength

    def group_for(self, zone: "Zone", *, by_side: bool = False) -> int | None:
        """A hit group of the zone's type and, `by_side`, of its side. Its own is kept if it suits."""
        return None

    def type_name(self, zone_type: ZoneType) -> str:
        """As the game spells it."""
        return zone_type

    def type_of(self, group: int) -> ZoneType:
        return "none"


PLAIN = ZoneFormat()


@dataclass(frozen=True, kw_only=True)
class Zone:
    """Its numbers are those that the user edits, in its format's own terms."""

    index: int
    format: ZoneFormat = PLAIN
    bone: str = ""
    """A bone or socket."""
    type: ZoneType = "none"
    group: int | None = None
    shape: str = "cylinder"
    radius: float = 0.0
    """Before `scale`, and possibly squared."""
    height: float = 0.0
    """Half the length of a cylinder, or of a capsule between the centres of its caps."""
    size: Vec3 = ZERO
    """Half the edges of a box."""
    scale: float = 1.0
    offset: Vec3 = ZERO
    """The centre, in the bone's space."""
    rotation: Vec3 = ZERO
    """Pitch, yaw and roll in degrees, about the centre. With none, the axis is the bone's X."""
    multiplier: float = 1.0
    strength: float | None = None
    """Energy that the `energy` rule takes per mm² of the round. None: the format's default."""
    name: str = ""
    record: object = field(default=None, compare=False)
    """Whatever else its format needs to know of it."""

    @property
    def solid(self) -> Shape:
        return SHAPES[self.shape]

    @property
    def bounds(self) -> bool:
        """It encloses the body as a pre-test, and is never a hit or a miss."""
        return self.format.is_bounds(self)

    @property
    def switched_off(self) -> bool:
        return not self.bone and not self.format.upright

    @property
    def label(self) -> str:
        return self.name or self.bone or ("off" if self.switched_off else "actor")

    def stores_squared(self, squared_radius: bool) -> bool:
        return squared_radius and self.format.may_be_squared

    def unscaled_size(self, squared_radius: bool) -> Vec3:
        """As its shape defines a size."""
        radius = math.sqrt(self.radius) if self.stores_squared(squared_radius) else self.radius
        return self.solid.size(radius, self.height, self.size)

    def sized(self, shape: Shape, size: Vec3, squared_radius: bool) -> "Zone":
        """The inverse of `unscaled_size`. Values that do not measure the shape stay as they are."""
        radius = size[1] ** 2 if self.stores_squared(squared_radius) else size[1]
        values: dict[str, object] = {"radius": radius, "height": size[0], "size": size}
        return replace(self, shape=shape.name, **{key: values[key] for key in shape.dimensions})  # type: ignore[arg-type]
