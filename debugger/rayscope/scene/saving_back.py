"""Moving the scene's changes into the game's own files."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from rayscope.errors import InputError
from rayscope.games.write_back import SavePlan, plan_save
from rayscope.hits.zone import Zone
from rayscope.scene.editing import with_rig
from rayscope.scene.model import Scene
from rayscope.scene.resolve import Setup
from rayscope.scene.rig_tables import ActorSettings
from rayscope.scene.zone_edits import with_zones

_AS_WRITTEN = 1e-5
"""Files hold a few decimals, so a value this near was saved."""
_NEWER_HBOX = (
    "This file had only plain boxes. A turned box or a capsule adds angles and a radius to $hbox, "
    "which older model compilers do not read."
)


def _plain(zones: Iterable[Zone]) -> bool:
    return all(zone.shape == "box" and not any(zone.rotation) for zone in zones)


def plan(setup: Setup) -> SavePlan:
    """The patches to the `.uc` or `.qc` files. Nothing is written."""
    zone_set, character = setup.zone_set, setup.character
    if zone_set.file is None:
        raise InputError(
            "this rig has no .uc or .qc file to save into; its zones are kept by saving the scene"
        )
    actor = setup.settings.actor.given()
    classes = [file for file in setup.files if file.path.suffix.lower() == ".uc"]
    holder = next(
        (file for file in reversed(classes) if file.actor), classes[-1] if classes else zone_set.file
    )
    zones = plan_save(
        zone_set.file,
        character.zones,
        actor if holder is zone_set.file else {},
        kind=zone_set.kind,
        hitbox_set=zone_set.name if zone_set.kind == "hitbox" and zone_set.zones else None,
        squared_radius=character.squared_radius,
    )
    if (
        zone_set.kind == "hitbox"
        and zone_set.zones
        and _plain(zone_set.zones)
        and not _plain(character.zones)
    ):
        zones = SavePlan(zones.patches, (*zones.unsaved, _NEWER_HBOX))
    if holder is zone_set.file:
        return zones
    values = plan_save(holder, holder.hitpoints, actor, kind="hitpoint")
    return SavePlan(zones.patches + values.patches, zones.unsaved + values.unsaved)


def renumbered(setup: Setup) -> dict[int, Zone]:
    """The zones by the index that each has once saved: a `$hbox`'s is its place in the file."""
    zones = setup.character.zones
    if setup.zone_set.kind == "hitbox":
        return dict(enumerate(zone for zone in zones if zone.bone))
    return {zone.index: zone for zone in zones}


def renumbers(setup: Setup) -> bool:
    """Whether saving gives some zone's index another meaning."""
    kept = {zone.index for index, zone in renumbered(setup).items() if index == zone.index}
    in_use = {zone.index for zone in (*setup.zone_set.zones, *setup.character.zones)}
    return setup.zone_set.kind == "hitbox" and kept != in_use


def after_saving(before: Setup, after: Setup) -> Scene:
    """The scene with only what the files could not hold. `after` has the files as they are now."""
    wanted = renumbered(before)
    zones = {index: replace(zone, index=index) for index, zone in wanted.items()}
    for saved in after.zone_set.zones:
        zone = wanted.get(saved.index, saved)
        turned = saved.kind != "hitbox" and zone.shape == "cylinder"
        kept = ("name", "type", "multiplier", "strength", *(["rotation"] if turned else []))
        zones[saved.index] = replace(saved, **{key: getattr(zone, key) for key in kept})
    actor = {
        key: value
        for key, value in before.settings.actor.given().items()
        if not _same(value, getattr(after.file_actor, key))
    }
    return with_rig(with_zones(after, zones.values()), actor=ActorSettings(**actor))


def _same(wanted: object, saved: object) -> bool:
    if isinstance(wanted, str):
        return wanted == saved
    return bool(np.allclose(np.array(wanted), np.array(saved), rtol=0, atol=_AS_WRITTEN))
