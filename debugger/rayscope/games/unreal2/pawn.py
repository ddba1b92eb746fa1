"""A class's own values, and the rules that its game brings: collision and the head check."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

from rayscope.games.unreal2 import head_check, monster
from rayscope.geometry.ray import Ray
from rayscope.geometry.shapes import CYLINDER
from rayscope.geometry.solids import Solids
from rayscope.hits.actor import Actor, Gate, HeadCheck
from rayscope.hits.character import X_TO_Z, Body, Character
from rayscope.hits.options import TraceOptions
from rayscope.hits.targets import Targets
from rayscope.hits.zone import ZERO
from rayscope.rig import standin
from rayscope.values import Vec3, figure

if TYPE_CHECKING:
    from rayscope.hits.audit.check import Check

RulesName = Literal["pawn", "red-orchestra", "killing-floor-player", "vehicle"]

_LIKELY_HEIGHTS = (0.85, 1.25)
"""The top of a class's collision over the stand-in's height, for the stand-in to be of its build."""


class Rules(NamedTuple):
    title: str
    checks_head: bool = False
    whip: tuple[float, float] | None = None
    """The radius and half height of the attachment that starts a trace, in place of the collision."""
    bounds_along_z: bool = False


RULES: dict[RulesName, Rules] = {
    "pawn": Rules("", checks_head=True),
    "red-orchestra": Rules("Red Orchestra's rules", whip=(150, 150), bounds_along_z=True),
    "killing-floor-player": Rules("Killing Floor's rules for players", whip=(60, 80)),
    "vehicle": Rules(""),
}


@dataclass(frozen=True, kw_only=True)
class Pawn(Actor):
    rules: RulesName = "pawn"
    health_max: float = 0.0
    """0: its health."""
    draw_scale: float = 1.0
    pre_pivot: Vec3 = ZERO
    head_bone: str = ""
    head_point: str = ""
    """A bone or socket whose origin is the head's centre, in place of `head_bone` and `head_height`."""
    head_radius: float = 0.0
    head_height: float = 0.0
    head_scale: float = 1.0
    head_health: float = 0.0
    """0: the head does not come off."""
    online_offset: Vec3 = ZERO
    online_scale: float = 1.0
    collision_radius: float = 0.0
    collision_height: float = 0.0
    extended_collision: bool = False
    extended_offset: Vec3 = ZERO
    extended_radius: float = 0.0
    extended_height: float = 0.0

    @property
    def centre_height(self) -> float:
        return self.collision_height

    @property
    def checks_head(self) -> bool:
        return RULES[self.rules].checks_head and bool(self.head_bone or self.head_radius)

    @property
    def bones(self) -> Sequence[str]:
        return [self.head_point or self.head_bone] if self.checks_head and self.head_bone else []

    @property
    def _cylinders(self) -> list[tuple[Vec3, float, float]]:
        """The offset, radius and half height of each collision cylinder that it has."""
        cylinders = [(ZERO, self.collision_radius, self.collision_height)]
        if self.extended_collision:
            cylinders.append((self.extended_offset, self.extended_radius, self.extended_height))
        return [each for each in cylinders if min(each[1:]) > 0]

    def collision(self, character: Character) -> Solids:
        return _upright(character, self._cylinders)

    def gate(self, character: Character) -> Gate | None:
        if whip := RULES[self.rules].whip:
            solids = _upright(character, [(ZERO, *whip)])
            return Gate("the bullet whip attachment", solids, "Enlarge the attachment's collision")
        if self.rules == "vehicle" or not self._cylinders:
            return None
        remedy = "Enlarge CollisionRadius, CollisionHeight or the extended collision"
        return Gate("the collision", self.collision(character), remedy, on_floor=True)

    def check_head(self, body: Body, ray: Ray, options: TraceOptions) -> HeadCheck | None:
        return head_check.check_shot(self, body, ray, options) if self.checks_head else None

    def targets(self, body: Body, options: TraceOptions) -> Targets | None:
        return monster.monster_targets(self, body, options) if self.checks_head else None

    def audit_checks(self) -> Sequence[type["Check"]]:
        from rayscope.games.unreal2.online_head import OnlineHead

        return [OnlineHead]

    def stand_in_misfit(self) -> str:
        """Why the stand-in, an upright human, says nothing about this class, if so."""
        if self.rules == "vehicle":
            return "the stand-in has every bone of a vehicle at its origin: open the vehicle's .psk too"
        tops = [self.collision_height + offset[2] + height for offset, _, height in self._cylinders]
        height = standin.HEIGHT * self.draw_scale + self.pre_pivot[2]
        if not tops or _LIKELY_HEIGHTS[0] * height <= max(tops) <= _LIKELY_HEIGHTS[1] * height:
            return ""
        return (
            f"the stand-in skeleton does not fit this class: it is {figure(height, 3)} tall, and the class's "
            f"collision {figure(max(tops), 3)}. Open the character's own skeleton too"
        )

    def rests_on(self, *, has_zones: bool) -> list[str]:
        bare = self.checks_head and not has_zones
        return [
            RULES[self.rules].title,
            "Killing Floor's rules for one player on Normal, with no perk" * bare,
        ]


def _upright(character: Character, cylinders: list[tuple[Vec3, float, float]]) -> Solids:
    centres = [character.on_actor(offset) for offset, _, _ in cylinders]
    sizes = [(height, radius, radius) for _, radius, height in cylinders]
    return Solids.of(CYLINDER, centres, character.rig.actor_axes @ X_TO_Z, sizes)


def pawn_of(character: Character) -> Pawn:
    return character.actor if isinstance(character.actor, Pawn) else Pawn(health=character.actor.health)
