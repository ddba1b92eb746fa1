"""The scene's `[balance]` table."""

from typing import Annotated

from msgspec import Meta

from rayscope.errors import InputError
from rayscope.hits.zone import ZoneType
from rayscope.scene.table import NotNegative, Table
from rayscope.values import Vec3


class Weapon(Table, frozen=True, kw_only=True):
    name: str
    damage: NotNegative | None = None
    """None: its file's, or else its round's."""
    file: str | None = None
    """A bullet's class, which gives the damage."""
    round: str | None = None
    head_multiplier: NotNegative | None = None

    def __post_init__(self) -> None:
        if (self.damage, self.file, self.round) == (None, None, None):
            raise InputError(f'the weapon "{self.name}" needs a damage, a file or a round')


class BalanceTarget(Table, frozen=True, kw_only=True):
    """Such weapons kill in exactly so many shots, on at least this share of this part of the body."""

    type: ZoneType
    shots: Annotated[int, Meta(ge=1)]
    share: Annotated[float, Meta(gt=0, le=1)] = 0.95
    weapons: str = "*"
    """A pattern for their names."""


class BalanceSettings(Table, frozen=True, kw_only=True):
    weapons: tuple[Weapon, ...] = ()
    targets: tuple[BalanceTarget, ...] = ()
    direction: Vec3 | None = None
    """None: at each body's front."""
    characters: tuple[str, ...] = ()
    """Scenes or game files that join the scene's own character in the table."""
