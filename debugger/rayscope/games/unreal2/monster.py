"""Damage to a Killing Floor monster, which has no zones: only its collision and the head check."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from rayscope.games.unreal2.head_check import head_sphere, segment_length
from rayscope.geometry.shapes import SPHERE
from rayscope.geometry.solids import Solids
from rayscope.geometry.transforms import Floats
from rayscope.hits.character import X_TO_Z, Body
from rayscope.hits.crossings import Crossings
from rayscope.hits.options import TraceOptions
from rayscope.hits.rules import DamageRule, truncated
from rayscope.hits.targets import Targets, weapon
from rayscope.hits.zone import Zone

if TYPE_CHECKING:
    from rayscope.games.unreal2.pawn import Pawn

_DECAPITATION_SHARE = 0.25
"""Of `HealthMax`, dealt on top of the last shot's damage when the head comes off."""


@dataclass(frozen=True, eq=False)
class HeadCheckRule(DamageRule):
    """A shot that meets the collision pays once: as a head shot if the check says so."""

    name = "head check"
    whole = True

    pawn: "Pawn"

    @cached_property
    def alone(self) -> Floats:
        return truncated(self.damage, self.multipliers)

    def admitted(self, crossings: Crossings) -> Crossings:
        on_head = np.array([zone.type == "head" for zone in self.zones], bool)[crossings.rows]
        body, head = crossings.only(~on_head), crossings.only(on_head)
        loc = body.nearest[head.rays]
        kept = np.empty(len(on_head), bool)
        kept[on_head] = (head.exits > loc) & (head.entries < loc + segment_length(self.pawn))
        kept[~on_head] = body.is_first & ~np.isin(body.rays, head.rays[kept[on_head]])
        return crossings.only(kept)

    def paid(self, crossings: Crossings) -> Floats:
        return self.alone.take(crossings.rows)

    def shots_to_kill(self, damage: float, row: int = -1) -> int | None:
        """As `KFMonster.TakeDamage` counts, but for bleeding to death without a head."""
        shots = super().shots_to_kill(damage)
        if shots is None or row < 0 or self.zones[row].type != "head" or not self.pawn.head_health:
            return shots
        to_decapitate = -int(-self.pawn.head_health // damage)
        # Losing the head deals damage of its own, which is multiplied like every hit from then on.
        extra = int(damage + _DECAPITATION_SHARE * (self.pawn.health_max or self.health))
        left = self.health - float(truncated(extra, self.multipliers[row]))
        return min(shots, max(to_decapitate, -int(-left // damage)))


def monster_targets(pawn: "Pawn", body: Body, options: TraceOptions) -> Targets:
    character, solids = body.character, pawn.collision(body.character)
    fired = weapon(character, options)
    head_multiplier = fired["round"].head_multiplier
    on_body = Zone(index=0, type="torso", multiplier=head_multiplier if options.decapitated else 1.0)
    names = ("collision", "extended collision")[: len(solids)]
    zones = [replace(on_body, index=index, name=name) for index, name in enumerate(names)]
    if not isinstance(sphere := head_sphere(pawn, body, options), str):
        size, axes = (0, sphere.radius, sphere.radius), character.rig.actor_axes @ X_TO_Z
        solids = Solids.joined([solids, Solids.of(SPHERE, sphere.centre, axes, size)])
        head = Zone(index=len(zones), type="head", name="head", bone=pawn.head_bone, shape=SPHERE.name)
        zones.append(replace(head, multiplier=head_multiplier))
    return Targets(solids, HeadCheckRule(character, tuple(zones), **fired, pawn=pawn), strict=True)
