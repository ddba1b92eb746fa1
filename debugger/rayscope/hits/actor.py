"""What a game knows of a character beyond its zones. As it stands, this is for a game that adds nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from rayscope.geometry.ray import Ray
from rayscope.geometry.solids import Solids
from rayscope.geometry.transforms import Floats

if TYPE_CHECKING:
    from rayscope.hits.audit.check import Check
    from rayscope.hits.character import Body, Character
    from rayscope.hits.options import TraceOptions
    from rayscope.hits.targets import Targets

Branch = Literal["behind", "along", "beyond"]
Steps = tuple[tuple[str, str], ...]
"""Each a title and its arithmetic."""


@dataclass(frozen=True, eq=False)
class Gate:
    """Solids that a shot must meet before the game tests any zone."""

    name: str
    solids: Solids
    remedy: str
    """For a zone that sticks out."""
    on_floor: bool = False


@dataclass(frozen=True, eq=False)
class HeadSphere:
    centre: Floats
    radius: float
    steps: Steps


@dataclass(frozen=True, eq=False)
class HeadCheck:
    """A game's separate test for a head shot, with every number that it works through."""

    sphere: HeadSphere | None
    """None when the check ends at its first step."""
    steps: Steps
    checked: bool = True
    """False when the game never asks."""
    segment: tuple[Floats, Floats] | None = None
    nearest: Floats | None = None
    """The point from which the distance to the centre is measured."""
    distance_squared: float | None = None
    branch: Branch | None = None
    hit: bool = False
    why_not: str = ""

    @property
    def verdict(self) -> str:
        verdict = "head shot" if self.hit else "no head shot" if self.checked else "head not checked"
        return f"{verdict}: {self.why_not}" if self.why_not else verdict


@dataclass(frozen=True, kw_only=True)
class Actor:
    health: float = 100.0

    @property
    def centre_height(self) -> float:
        """Of its location, above the floor."""
        return 0.0

    @property
    def bones(self) -> Sequence[str]:
        """Those that it names."""
        return ()

    @property
    def checks_head(self) -> bool:
        return False

    def gate(self, character: "Character") -> Gate | None:
        return None

    def check_head(self, body: "Body", ray: Ray, options: "TraceOptions") -> HeadCheck | None:
        return None

    def targets(self, body: "Body", options: "TraceOptions") -> "Targets | None":
        """What shots are judged against on a body that wears no zone."""
        return None

    def audit_checks(self) -> Sequence[type["Check"]]:
        return ()
