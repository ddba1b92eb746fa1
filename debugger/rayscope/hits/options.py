"""How a shot is judged: the test, the weapon, and the state of the body."""

from dataclasses import dataclass
from typing import Literal

from rayscope.hits.rounds import Round
from rayscope.hits.rules import RuleName
from rayscope.values import require_not_negative, require_positive

Test = Literal["shape", "distance"]


@dataclass(frozen=True, kw_only=True)
class TraceOptions:
    test: Test = "shape"
    rule: RuleName | None = None
    """None: the usual one for the zones' format."""
    damage: float | None = None
    """None: the round's, else 100."""
    round: Round | None = None
    head_multiplier: float | None = None
    """The weapon's, for a game that has one. None: the round's."""
    health: float | None = None
    """None: the actor's."""
    online: bool = False
    decapitated: bool = False
    additional_scale: float = 1.0

    def __post_init__(self) -> None:
        require_not_negative("damage", self.damage or 0)
        require_not_negative("head-multiplier", self.head_multiplier or 0)
        require_positive("health", 1 if self.health is None else self.health)
        require_positive("additional-scale", self.additional_scale)
