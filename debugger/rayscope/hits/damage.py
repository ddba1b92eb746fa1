"""What the zones that a ray crosses pay, under each rule. All of it works on many rays at once."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from rayscope.geometry.solids import Indices
from rayscope.geometry.transforms import Floats, floats
from rayscope.hits.zone import Zone

Rule = Literal["sum", "first", "highest", "energy"]

TIE_DECIMALS = 9
"""Distances that agree to this many decimals are a tie, which the lower index wins."""
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Round:
    name: str
    diameter: float
    """mm"""
    mass: float
    """grams"""
    speed: float
    """m/s"""
    expansion: float
    damage: float
    head_multiplier: float
    cross_section: float | None = None
    """mm². None: that of its diameter."""

    @property
    def energy(self) -> float:
        """Joules at the muzzle."""
        return self.mass * self.speed**2 / 2000

    @property
    def loss_per_strength(self) -> float:
        area = math.pi * self.diameter**2 / 4 if self.cross_section is None else self.cross_section
        return area * self.expansion


ROUNDS = {
    each.name: each
    for each in (
        Round("9mm", 9.01, 8, 400, 1.86, 36, 1.2),
        Round("buck", 8.38, 3.4862, 380, 1, 36, 1.5),
        Round("5.56", 5.7, 4.0175, 940, 1, 45, 1.1),
        Round("7.62", 7.92, 7.9, 720, 1, 64, 1.1),
    )
}
DEFAULT_ROUND = "5.56"
DEFAULT_DAMAGE = 100.0


def default_rule(zones: Sequence[Zone]) -> Rule:
    kinds = {zone.kind for zone in zones}
    return "sum" if "hitpoint" in kinds else "energy" if "area" in kinds else "first"


def shots_to_kill(health: float, damage: float) -> int | None:
    return math.ceil(health / damage * (1 - _ROUNDING)) if damage > _ROUNDING else None


def hit_order(entries: Floats) -> Indices:
    """(n, m) entries, NaN for a miss → for each ray the rows, nearest first and misses last."""
    return np.argsort(entries.round(TIE_DECIMALS), axis=0, kind="stable")


@dataclass(frozen=True, eq=False)
class Tariff:
    """One weapon against n zones."""

    rule: Rule
    damage: float
    round: Round
    multipliers: Floats
    """(n,). Under `energy`, the round's head multiplier on heads and 1 elsewhere."""
    losses: Floats
    """(n,) joules that each zone takes under `energy`."""

    @classmethod
    def of(
        cls, zones: Sequence[Zone], strengths: Floats, rule: Rule, damage: float, round: Round
    ) -> "Tariff":
        if rule == "energy":
            multipliers = [round.head_multiplier if zone.type == "head" else 1.0 for zone in zones]
        else:
            multipliers = [zone.multiplier for zone in zones]
        return cls(rule, damage, round, floats(multipliers), strengths * round.loss_per_strength)

    @property
    def alone(self) -> Floats:
        """(n,): what each zone pays when a ray crosses no other."""
        if self.rule == "sum":
            # The engine multiplies in float32, where 100 × 0.29 reaches 29.
            return floats(np.trunc(np.float32(self.damage) * self.multipliers.astype(np.float32)))
        paid = self.damage * self.multipliers
        return _half_up(paid) if self.rule == "energy" else paid

    def paid(self, entries: Floats) -> Floats:
        """(n, m) entries, NaN for a miss → (n, m) damage. A hit that does not count pays 0."""
        hit = ~np.isnan(entries)
        if self.rule == "energy":
            return np.where(hit, self._slowed(self.energy_arriving(entries), self.multipliers[:, None]), 0.0)
        if self.rule != "sum" and len(entries):
            if self.rule == "highest":
                offers = np.where(hit, self.multipliers[:, None], -np.inf)
                hit &= offers == offers.max(axis=0)
            nearest = np.where(hit, entries.round(TIE_DECIMALS), np.inf).argmin(axis=0)
            hit &= np.arange(len(entries))[:, None] == nearest
        return floats(np.where(hit, self.alone[:, None], 0.0))

    def energy_arriving(self, entries: Floats) -> Floats:
        """(n, m) joules with which the round reaches each zone; 0 once it has stopped."""
        order = hit_order(entries)
        arriving = np.empty(entries.shape)
        np.put_along_axis(arriving, order, self._arriving_in_turn(order), axis=0)
        return arriving

    def paid_in_turn(self, rows: Indices) -> Floats:
        """Under `energy`: (k, m) zones in the order in which each ray meets them → (k, m) damage."""
        return self._slowed(self._arriving_in_turn(rows), self.multipliers[rows])

    @property
    def most_paying(self) -> int:
        """Under `energy`: no round reaches more zones than this."""
        return int(np.searchsorted(np.sort(self.losses).cumsum(), self.round.energy)) + 1

    def _arriving_in_turn(self, rows: Indices) -> Floats:
        lost = np.zeros(rows.shape)
        np.cumsum(self.losses[rows[:-1]], axis=0, out=lost[1:])
        return np.maximum(self.round.energy - lost, 0.0)

    def _slowed(self, arriving: Floats, multipliers: Floats) -> Floats:
        # The factors √((E − loss) / E) of the zones before multiply to √(E here / E at the muzzle).
        return _half_up(self.damage * np.sqrt(arriving / self.round.energy) * multipliers)


def _half_up(values: Floats) -> Floats:
    return np.floor(values + 0.5 + _ROUNDING)
