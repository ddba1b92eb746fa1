"""The scene's tables for the Hitpoints tab. They hold only what the game files do not."""

from typing import Annotated

from msgspec import Meta

from rayscope.games.unreal2.pawn import RulesName
from rayscope.geometry.ray import Ray
from rayscope.geometry.shapes import ShapeName
from rayscope.hits.options import Test
from rayscope.hits.rules import RuleName
from rayscope.hits.volley import MOST_BODIES, MOST_PELLETS, MOST_SPREAD
from rayscope.hits.zone import ZERO, ZoneType
from rayscope.rig.skeleton import Axis
from rayscope.scene.table import Count, Expectation, NotNegative, Positive, Table
from rayscope.values import Vec3

POSE_KEYS = ("clip", "frame", "time", "blend")


class ZoneSettings(Table, frozen=True, kw_only=True):
    """With the index of a zone of the files, its changed values. Otherwise a new zone."""

    index: Count | None = None
    zone_set: str | None = None
    """None: the files' first."""
    was: str | None = None
    """Tells that zone of the files from any that takes its index."""
    added: bool = False
    """It is a new zone, even if the files come to have one with its index."""
    name: str | None = None
    bone: str | None = None
    type: ZoneType | None = None
    group: Count | None = None
    shape: ShapeName | None = None
    radius: NotNegative | None = None
    height: float | None = None
    """Below 0 only where it is no measure, as on a vehicle's point."""
    size: tuple[NotNegative, NotNegative, NotNegative] | None = None
    scale: NotNegative | None = None
    offset: Vec3 | None = None
    rotation: Vec3 | None = None
    multiplier: float | None = None
    strength: NotNegative | None = None
    deleted: bool = False


class ActorSettings(Table, frozen=True, kw_only=True):
    rules: RulesName | None = None
    health: Positive | None = None
    health_max: NotNegative | None = None
    draw_scale: Positive | None = None
    pre_pivot: Vec3 | None = None
    head_bone: str | None = None
    head_point: str | None = None
    head_health: NotNegative | None = None
    head_radius: NotNegative | None = None
    head_height: float | None = None
    head_scale: NotNegative | None = None
    online_offset: Vec3 | None = None
    online_scale: NotNegative | None = None
    collision_radius: NotNegative | None = None
    collision_height: NotNegative | None = None
    extended_collision: bool | None = None
    extended_offset: Vec3 | None = None
    extended_radius: NotNegative | None = None
    extended_height: NotNegative | None = None


class SocketSettings(Table, frozen=True, kw_only=True):
    name: str
    bone: str
    offset: Vec3 = ZERO
    rotation: Vec3 = ZERO


class ServerSettings(Table, frozen=True, kw_only=True):
    age: NotNegative = 0.0
    """Seconds by which the server's pose lags."""
    clip: str | None = None
    """None: the client's."""


class AcceptedFinding(Table, frozen=True, kw_only=True):
    """A finding of the audit that the user has looked at, and lives with."""

    kind: str
    zones: tuple[str, ...] = ()
    """Each as its bone, with marks that tell it from the others there."""
    bones: tuple[str, ...] = ()
    zone_set: str | None = None
    """None: the files' first."""
    seen_in: str | None = None
    """The clip, or empty for the reference pose. None: it shows in every pose."""
    note: str | None = None


class RigSettings(Table, frozen=True, kw_only=True):
    files: tuple[str, ...] = ()
    encoding: str | None = None
    clip: str | None = None
    """None: an animation file's. Empty: the reference pose."""
    frame: Count | None = None
    time: float | None = None
    blend: tuple[float, ...] | None = None
    """The values of a blended clip's parameters. None: 0."""
    squared_radius: bool = False
    zone_set: str | None = None
    """`hitpoints`, `areas` or a `$hboxset`. None: the files' first."""
    multipliers: str | dict[str, float] | None = None
    """Where the game sets them: its name, or a table by hit group or type. None: the format's first."""
    show: tuple[str, ...] = ()
    hide: tuple[str, ...] = ()
    """Both are patterns for the names of the mesh's parts."""
    up: Axis | None = None
    front: Axis | None = None
    position: Vec3 = ZERO
    yaw: float = 0.0
    bone_map: dict[str, str] = {}  # noqa: RUF012 (msgspec copies an empty default)
    joints: dict[str, Vec3] = {}  # noqa: RUF012
    actor: ActorSettings = ActorSettings()
    server: ServerSettings | None = None
    sockets: tuple[SocketSettings, ...] = ()
    zones: tuple[ZoneSettings, ...] = ()
    accepted: tuple[AcceptedFinding, ...] = ()


class TraceSettings(Table, frozen=True, kw_only=True):
    test: Test | None = None
    rule: RuleName | None = None
    damage: NotNegative | None = None
    round: str | None = None
    head_multiplier: NotNegative | None = None
    health: Positive | None = None
    online: bool | None = None
    decapitated: bool | None = None
    additional_scale: Positive | None = None


class Shot(TraceSettings, frozen=True, kw_only=True):
    """Its trace keys override the scene's. With a clip, frame or time it belongs to that pose."""

    name: str = ""
    origin: Vec3
    direction: Vec3
    length: Positive | None = None
    clip: str | None = None
    frame: Count | None = None
    time: float | None = None
    blend: tuple[float, ...] | None = None
    expect: Expectation | None = None
    tolerance: NotNegative | None = None

    def __post_init__(self) -> None:
        self.ray()

    def ray(self) -> Ray:
        return Ray.of(self.origin, self.direction, self.length)

    @property
    def has_own_pose(self) -> bool:
        return any(getattr(self, key) is not None for key in POSE_KEYS)


class RoundSettings(Table, frozen=True, kw_only=True):
    name: str
    diameter: Positive
    mass: Annotated[float, Meta(ge=1e-6)]
    speed: Annotated[float, Meta(ge=1e-6)]
    expansion: Positive = 1.0
    damage: NotNegative
    head_multiplier: NotNegative = 1.0
    cross_section: Positive | None = None


class VolleySettings(Table, frozen=True, kw_only=True):
    """Fired along the selected shot."""

    pellets: Annotated[int, Meta(ge=1, le=MOST_PELLETS)] = 9
    spread: Annotated[float, Meta(ge=0, le=MOST_SPREAD)] = 3.0
    bodies: Annotated[int, Meta(ge=1, le=MOST_BODIES)] = 1
    seed: Count = 0
