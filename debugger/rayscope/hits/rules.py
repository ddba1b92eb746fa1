"""The damage rules: what each crossing pays."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Literal

import numpy as np

from rayscope.geometry.transforms import Floats, floats
from rayscope.hits.character import Character
from rayscope.hits.crossings import Crossings
from rayscope.hits.rounds import Round
from rayscope.hits.zone import Zone

_ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class DamageRule(ABC):
    """One weapon against some zones."""

    name: ClassVar[str]
    hides: ClassVar[bool] = False
    """A zone in front takes damage away from the one behind it."""
    whole: ClassVar[bool] = False
    """It pays whole numbers."""
    pays_alone: ClassVar[bool] = False
    """It admits every crossing, and each pays `alone`: all of them, or if it `hides` only the first."""

    character: Character
    zones: tuple[Zone, ...]
    damage: float
    round: Round
    health: float

    @cached_property
    def multipliers(self) -> Floats:
        return floats([zone.multiplier for zone in self.zones])

    @cached_property
    def alone(self) -> Floats:
        """(zones,): what each pays when a ray crosses no other."""
        return self.damage * self.multipliers

    def admitted(self, crossings: Crossings) -> Crossings:
        """Those that the game takes for hits at all."""
        return crossings

    @abstractmethod
    def paid(self, crossings: Crossings) -> Floats:
        """(k,) for admitted crossings."""

    def energies(self, crossings: Crossings) -> tuple[Floats, Floats] | None:
        """(k,) joules before and after each, under a rule that lets a round go on to the next body."""
        return None

    def shots_to_kill(self, damage: float, row: int = -1) -> int | None:
        """Of shots that each pay this much, and meet the zone of that row first."""
        return math.ceil(self.health / damage * (1 - _ROUNDING)) if damage > _ROUNDING else None


def truncated(damage: float, multipliers: Floats) -> Floats:
    """As an engine does it that keeps damage in an int and multiplies in float32, where 100 × 0.29 is 29."""
    return floats(np.trunc(np.float32(damage) * multipliers.astype(np.float32)))


class Sum(DamageRule):
    name = "sum"
    whole = pays_alone = True

    @cached_property
    def alone(self) -> Floats:
        return truncated(self.damage, self.multipliers)

    def paid(self, crossings: Crossings) -> Floats:
        return self.alone.take(crossings.rows)


class First(DamageRule):
    name = "first"
    hides = pays_alone = True

    def paid(self, crossings: Crossings) -> Floats:
        return np.where(crossings.is_first, self.alone.take(crossings.rows), 0.0)


class Highest(DamageRule):
    name = "highest"

    def paid(self, crossings: Crossings) -> Floats:
        offers, best = self.multipliers.take(crossings.rows), np.full(crossings.count, -np.inf)
        np.maximum.at(best, crossings.rays, offers)
        pays = offers == best.take(crossings.rays)
        pays[pays] = crossings.only(pays).is_first
        return np.where(pays, self.alone.take(crossings.rows), 0.0)


class Energy(DamageRule):
    name = "energy"
    hides = whole = True

    @cached_property
    def multipliers(self) -> Floats:
        return floats([self.round.head_multiplier if zone.type == "head" else 1.0 for zone in self.zones])

    @cached_property
    def alone(self) -> Floats:
        return _half_up(self.damage * self.multipliers)

    @cached_property
    def _losses(self) -> Floats:
        strengths = floats([zone.format.strength(zone, self.character) for zone in self.zones])
        return np.minimum(strengths * self.round.loss_per_strength, self.round.energy)

    def energies(self, crossings: Crossings) -> tuple[Floats, Floats]:
        order, losses = crossings.order, self._losses.take(crossings.rows)
        # Summed in whole steps, so that what earlier rays have lost cancels exactly.
        step = self.round.energy / 2.0**40
        steps = np.ceil(losses.take(order) / step).astype(np.int64)
        lost = steps.cumsum() - steps
        starts = np.flatnonzero(np.diff(crossings.rays.take(order), prepend=-1))
        lost -= np.repeat(lost[starts], np.diff(starts, append=len(order)))
        before = np.empty(len(order))
        before[order] = np.maximum(self.round.energy - lost * step, 0.0)
        return before, np.maximum(before - losses, 0.0)

    def paid(self, crossings: Crossings) -> Floats:
        # The factors √((E − loss) / E) of the zones before multiply to √(E here / E at the muzzle).
        speed = np.sqrt(self.energies(crossings)[0] / self.round.energy)
        return _half_up(self.damage * speed * self.multipliers.take(crossings.rows))


def _half_up(values: Floats) -> Floats:
    return np.floor(values + 0.5 + _ROUNDING)


RULES: dict[str, type[DamageRule]] = {rule.name: rule for rule in (Sum, First, Highest, Energy)}
RuleName = Literal["sum", "first", "highest", "energy"]
