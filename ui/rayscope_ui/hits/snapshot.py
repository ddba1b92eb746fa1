"""All that the view shows, as values: a picture can be painted from them with no window."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple

from rayscope.hits.character import Body
from rayscope.hits.marks import Marks
from rayscope.hits.options import TraceOptions
from rayscope.hits.targets import Targets, targets
from rayscope.hits.trace import Trace, trace
from rayscope.hits.volley import Volley, fire_volley
from rayscope.rig.clip import Moment
from rayscope.scene.resolve import Setup
from rayscope.scene.rig_tables import Shot, VolleySettings
from rayscope.scene.saving_back import actor_file
from rayscope.scene.view import CoverageColours, MatchedPart

Focus = Literal["passing", "head", "volley"]
"""What the picture explains: how the ray passes the selected zone, the head check, or a volley."""


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The results at one instant. Each is worked out when a view first asks for it."""

    setup: Setup
    moment: Moment
    shot: Shot | None

    @cached_property
    def body(self) -> Body:
        return self.setup.character.body(*self.moment)

    @cached_property
    def options(self) -> TraceOptions:
        return self.setup.options(self.shot)

    @cached_property
    def has_class(self) -> bool:
        """An UnrealScript class, or the scene in its place, gives the actor."""
        setup = self.setup
        return bool(actor_file(setup.files) or setup.settings.actor.given()) or setup.character.rig.stand_in

    @property
    def shows_squares(self) -> bool:
        """d² and r² mean something only where a game compares them."""
        return self.has_class or self.options.test == "distance" or self.setup.character.squared_radius

    @cached_property
    def targets(self) -> Targets:
        return targets(self.body, self.options)

    @cached_property
    def trace(self) -> Trace | None:
        return trace(self.body, self.shot.ray(), self.options) if self.shot else None

    @cached_property
    def server_body(self) -> Body | None:
        moment = self.setup.server_moment(*self.moment)
        return moment and self.setup.character.body(*moment)

    @cached_property
    def server_trace(self) -> Trace | None:
        body = self.server_body
        return trace(body, self.shot.ray(), self.options) if self.shot and body else None

    @cached_property
    def volley(self) -> Volley | None:
        settings = self.setup.scene.volley or VolleySettings()
        return (
            fire_volley(self.body, self.shot.ray(), self.options, **settings.given()) if self.shot else None
        )


@lru_cache(maxsize=2)
def still(setup: Setup, moment: Moment) -> Snapshot:
    """With no shot. It is the same object each time, so a view can tell that nothing has changed."""
    return Snapshot(setup, moment, None)


class Ghost(NamedTuple):
    """An earlier version's zones that differ from today's."""

    snapshot: Snapshot
    indices: frozenset[int]


class PartMap(NamedTuple):
    """Narrows the coverage map to one weapon, where the nearest zone is of one type."""

    type: str
    options: TraceOptions
    counts: frozenset[float]
    """The shots to kill that the colours must tell apart, on this character or on the one beside it."""


@dataclass(frozen=True, kw_only=True)
class Picture:
    snapshot: Snapshot
    selected: tuple[int, ...] = ()
    """Indices of zones."""
    focus: Focus | None = None
    shooting: bool = True
    posing: bool = False
    joint: int | None = None
    """The bone that is being posed."""
    coverage: CoverageColours | None = None
    match: MatchedPart | None = None
    """The map of the zones against the mesh, which must then have a part that is shown."""
    all_bones: bool = False
    collision: bool = True
    draw_mesh: bool = True
    draw_zones: bool = True
    marks: Marks | None = None
    part: PartMap | None = None
    before: Ghost | None = None
    beside: "Picture | None" = None
    """Another character, which has a view of its own next to this one."""
    unit: float = 1.0
    """Of a picture that is beside another: how many of that one's units its own unit is drawn as."""
    name: str = ""
    """Tells it from the one next to it."""

    @property
    def struck(self) -> set[int]:
        """The indices of the zones that the shot hits, while shooting."""
        result = self.snapshot.trace if self.shooting else None
        return {hit.zone.index for hit in result.hits} if result else set()

    @property
    def volley(self) -> Volley | None:
        return self.snapshot.volley if self.focus == "volley" else None
