"""What is fired."""

import math
from dataclasses import dataclass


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
