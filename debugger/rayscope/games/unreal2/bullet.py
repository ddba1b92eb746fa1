"""The damage of a projectile's class, or of a weapon's fire mode."""

from pathlib import Path

from rayscope.errors import InputError
from rayscope.games.unreal2.lineage import Lineage
from rayscope.games.unreal2.uc_fields import DAMAGE_PROPERTIES


def bullet_damage(path: Path, encoding: str | None = None) -> float:
    lineage = Lineage(path, encoding)
    found = lineage.fields((), DAMAGE_PROPERTIES)
    if not found:
        raise InputError("; ".join(["neither it nor its parents set Damage", *lineage.warnings]), path)
    return float(next(iter(found.values())))
