"""What one game file, with all that it includes or extends, gives to a rig."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path
from typing import Any

from rayscope.hits.zone import PLAIN, Multipliers, Zone, ZoneFormat
from rayscope.rig.clip import Clip
from rayscope.rig.skeleton import Axis, Skeleton
from rayscope.rig.skin import Skin


class Authority(IntEnum):
    """Of files given together, the first with the highest supplies the skeleton."""

    IMPLIED = 1
    """A `.qc`'s `$definebone` lines or the mesh that it names."""
    ANIMATION = 2
    """A `.bvh`, a `.psa` or an `.smd` without a mesh."""
    MESH = 3
    """A `.psk`, a glTF or an `.smd` with a mesh."""


@dataclass(frozen=True, eq=False)
class ZoneSet:
    name: str
    format: ZoneFormat = PLAIN
    zones: tuple[Zone, ...] = ()
    """By index, with those that are switched off."""
    rests_on: str = ""
    """What verdicts on this set take for granted, beyond what its format does."""
    multipliers: Multipliers | None = None
    """The table in use, where the game and not the file sets them."""

    def multiplier(self, zone: Zone) -> float:
        """What a zone of this group and type pays, unless the user says otherwise."""
        table = self.multipliers
        return zone.multiplier if table is None else table.get(str(zone.group), table.get(zone.type, 1.0))


@dataclass(frozen=True, eq=False, kw_only=True)
class Asset:
    path: Path
    skeleton: Skeleton | None = None
    authority: Authority = Authority.IMPLIED
    front: Axis | None = None
    """Which way its game's characters face, for a skeleton whose bones do not tell."""
    skin: Skin | None = None
    clips: tuple[Clip, ...] = ()
    is_animation: bool = False
    """Given by name, its first clip is the one that plays by default."""
    zone_sets: tuple[ZoneSet, ...] = ()
    """A file that could hold zones and has none gives an empty set."""
    actor: Mapping[str, Any] = field(default_factory=dict)
    """The values of the actor that it sets, by their keys in a scene."""
    warnings: tuple[str, ...] = ()
    clip_warnings: Mapping[str, str] = field(default_factory=dict)
    """By the name of the clip, since they matter only while it plays."""
    sources: Mapping[Path, str] = field(default_factory=dict)
    """Every file that was read, with the `digest` of its bytes: to watch, and to save safely."""
    encoding: str | None = None
    """The one that the user named."""
