"""The scene's `[view]` table."""

from typing import Annotated, Literal

from msgspec import Meta

from rayscope.scene.table import Count, Table
from rayscope.values import Vec3


class CameraSettings(Table, frozen=True, kw_only=True):
    yaw: float = 35.0
    """Degrees round the body, from its front."""
    pitch: Annotated[float, Meta(ge=-90, le=90)] = 15.0
    target: Vec3 | None = None
    """None: the middle of the body."""
    height: Annotated[float, Meta(ge=1e-9)] | None = None
    """How much of the world the view spans, bottom to top. None: the whole body."""


CoverageColours = Literal["zone", "damage", "shots_to_kill"]
MatchedPart = Literal["body", "head"]
Tab = Literal["pong", "hits"]


class ViewSettings(Table, frozen=True, kw_only=True):
    """What the window showed. None of it changes a result."""

    tab: Tab | None = None
    camera: CameraSettings = CameraSettings()
    shot: Count = 0
    """The selected shot's place in `shots`, from 0."""
    zones: tuple[Count, ...] = ()
    """The selected zones' indices."""
    page: str | None = None
    """The results page in front, on the Hitpoints tab."""
    coverage: CoverageColours | None = None
    match: MatchedPart | None = None
    """The map of the zones against the mesh. It takes the place of the coverage map."""
    all_bones: bool = False
    collision: bool = True
    draw_mesh: bool = True
    draw_zones: bool = True
