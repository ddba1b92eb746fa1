"""How a shot is judged: the test, the weapon, and the state of the body."""

from dataclasses import dataclass
from typing import Literal

from rayscope.geometry.solids import Solids
from rayscope.geometry.transforms import floats
from rayscope.hits.character import Body, Character
from rayscope.hits.damage import DEFAULT_DAMAGE, DEFAULT_ROUND, ROUNDS, Round, Rule, Tariff, default_rule
from rayscope.values import require_not_negative, require_positive

Test = Literal["shape", "distance"]

MELEE_SCALE = 1.25


@dataclass(frozen=True, kw_only=True)
class TraceOptions:
    test: Test = "shape"
    rule: Rule | None = None
    """None: the usual one for the kind of zones."""
    damage: float | None = None
    """None: the round's, else 100."""
    round: Round | None = None
    health: float | None = None
    """None: the class's."""
    online: bool = False
    decapitated: bool = False
    additional_scale: float = 1.0

    def __post_init__(self) -> None:
        require_not_negative("damage", self.damage or 0)
        require_positive("health", 1 if self.health is None else self.health)
        require_positive("additional-scale", self.additional_scale)

    def health_of(self, character: Character) -> float:
        return character.actor.health if self.health is None else self.health

    def solids(self, body: Body) -> Solids:
        """What the test sees of `body.zones`."""
        return body.solids if self.test == "shape" else body.spheres

    def tariff(self, *bodies: Body) -> Tariff:
        """For the zones of these bodies, one body after another."""
        rule = self.rule or default_rule(bodies[0].character.zones)
        fired = self.round or ROUNDS[DEFAULT_ROUND]
        usual = fired.damage if self.round or rule == "energy" else DEFAULT_DAMAGE
        zones = [zone for body in bodies for zone in body.zones]
        strengths = [
            zone.impact_strength * body.character.size_factor(zone) for body in bodies for zone in body.zones
        ]
        return Tariff.of(zones, floats(strengths), rule, usual if self.damage is None else self.damage, fired)
