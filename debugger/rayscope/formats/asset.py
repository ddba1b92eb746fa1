"""What one game file, with all that it includes or extends, gives to a rig."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path
from typing import Any

from rayscope.hits.zone import Zone
from rayscope.rig.clip import Clip
from rayscope.rig.skeleton import Skeleton
from rayscope.rig.skin import Skin


class Authority(IntEnum):
    """Of files given together, the first with the highest supplies the skeleton."""

    IMPLIED = 1
    """A `.qc`'s `$definebone` lines or the mesh that it names."""
    ANIMATION = 2
    """A `.bvh`, a `.psa` or an `.smd` without a mesh."""
    MESH = 3
    """A `.psk`, a glTF or an `.smd` with a mesh."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Asset:
    path: Path
    skeleton: Skeleton | None = None
    skin: Skin | None = None
    authority: Authority = Authority.IMPLIED
    clips: tuple[Clip, ...] = ()
    is_animation: bool = False
    """Given by name, its first clip is the one that plays by default."""
    hitpoints: tuple[Zone, ...] = ()
    """By index, those that are switched off included."""
    areas: tuple[Zone, ...] = ()
    hitbox_sets: Mapping[str, tuple[Zone, ...]] = field(default_factory=dict)
    """The first is the default."""
    actor: Mapping[str, Any] = field(default_factory=dict)
    """The fields of `Actor` that it sets."""
    warnings: tuple[str, ...] = ()
    sources: Mapping[Path, str] = field(default_factory=dict)
    """Every file that was read, with the `digest` of its bytes: to watch, and to save safely."""
