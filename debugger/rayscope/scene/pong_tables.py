"""The scene's tables for the Pong tab."""

from typing import TYPE_CHECKING, Any, Literal

from msgspec.structs import replace

from rayscope.pong.field import Field
from rayscope.pong.rally_rules import RallyRules
from rayscope.pong.recording import Axis
from rayscope.pong.trajectory import TIMEOUT, Flight, predict
from rayscope.progress import Progress, unwatched
from rayscope.scene.table import Count, Expectation, NotNegative, Positive, Table
from rayscope.values import Vec2

if TYPE_CHECKING:
    from rayscope.pong.rally import Rally

PongMode = Literal["flight", "rally", "log"]


class PictureCamera(Table, frozen=True, kw_only=True):
    """One of the two views, zoomed or panned."""

    target: Vec2
    """The point in its middle: from paddle to paddle, then from wall to wall."""
    span: Positive
    """How much of the world it shows from wall to wall."""


class PongSettings(Table, frozen=True, kw_only=True):
    field: tuple[Positive, Positive] = (400.0, 300.0)
    radius: NotNegative = 0.0
    position: Vec2 = (200.0, 150.0)
    direction: Vec2 = (1.0, 3.0)
    speed: Positive = 200.0
    timeout: Positive = TIMEOUT
    time: NotNegative = 0.0
    """The playhead."""
    got: Vec2 | None = None
    """Where the user's own function put the ball at `time`."""
    expect: Expectation | None = None
    tolerance: NotNegative | None = None
    mode: PongMode | None = None
    """What the Pong tab shows. If None: the log, or else the rally, or else the flight."""
    y_up: bool = False
    unfolded_camera: PictureCamera | None = None
    mirrored_camera: PictureCamera | None = None
    """If None, the view frames all."""
    ball: Count = 0
    """Which of a log's balls is followed."""
    plane: Axis | None = None
    """In a 3D log, the axis that is shown from wall to wall."""

    def launch(self) -> dict[str, Any]:
        """The arguments of `predict`."""
        return {
            key: getattr(self, key)
            for key in ("position", "direction", "speed", "field", "radius", "timeout")
        }

    def flight(self) -> Flight:
        return predict(**self.launch())

    def relaunched(self, **changes: Any) -> "PongSettings":
        """With other arguments of `predict`. A field that shrinks takes the ball with it."""
        new = replace(self, **changes)
        if "position" not in changes:
            new = replace(new, position=Field(*new.field, new.radius).inside(new.position))
        # The user's function answered for the old launch only.
        return self if new == self else replace(new, got=None)


class RallyTable(RallyRules, Table, frozen=True, kw_only=True):
    expect: Expectation | None = None
    tolerance: NotNegative | None = None


def play_rally(
    pong: PongSettings | None, rally: RallyTable | None, progress: Progress = unwatched
) -> "Rally":
    """The rally whose field and first serve are those of `pong`."""
    from rayscope.pong.rally_server import play

    pong = pong or PongSettings()
    return play(pong.flight(), pong.timeout, rally or RallyTable(), progress)
