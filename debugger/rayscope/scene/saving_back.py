"""Moving the scene's changes into the game's own files."""

from dataclasses import replace

import numpy as np

from rayscope.errors import InputError
from rayscope.formats.asset import Asset
from rayscope.games.file_format import FileFormat, SavePlan
from rayscope.hits.zone import Zone
from rayscope.scene.editing import with_rig
from rayscope.scene.model import Scene
from rayscope.scene.overrides import next_index
from rayscope.scene.resolve import Setup, resolve
from rayscope.scene.rig_tables import ActorSettings
from rayscope.scene.zone_edits import with_zones
from rayscope.scene.zone_sets import set_key

_AS_WRITTEN = 1e-5
"""Files hold a few decimals, so a value this near was saved."""
_ON_STAND_IN = (
    "These values were seen only on the stand-in skeleton, which is a guess at the character's own."
)


def actor_file(files: tuple[Asset, ...]) -> tuple[Asset, FileFormat] | None:
    """Where the actor's values are saved: the last file that sets any, or else the last that could."""
    able = [
        (file, form)
        for file in files
        for each in file.zone_sets[:1]
        if isinstance(form := each.format, FileFormat) and form.holds_actor
    ]
    return next((each for each in reversed(able) if each[0].actor), able[-1] if able else None)


def plan(setup: Setup) -> SavePlan:
    """The patches to the game's files. Nothing is written."""
    file, form, character = setup.zone_file, setup.zone_set.format, setup.character
    if file is None or not isinstance(form, FileFormat):
        raise InputError("no file of this rig can hold zones; they are kept by saving the scene")
    actor, holder = setup.settings.actor.given(), actor_file(setup.files)
    result = form.plan_save(file, setup.zone_set, character, actor if holder and holder[0] is file else {})
    if holder is None:
        result += SavePlan((), tuple(f"{file.path.name} holds no {key.replace('_', ' ')}." for key in actor))
    elif holder[0] is not file:
        own = holder[0].zone_sets[0]
        result += holder[1].plan_save(holder[0], own, replace(character, zones=own.zones), actor)
    return result + SavePlan((), (_ON_STAND_IN,) if character.rig.stand_in and result.patches else ())


def without_changes(scene: Scene) -> Scene:
    """With the zones and the actor as the files have them."""
    return with_rig(scene, zones=(), actor=ActorSettings()) if scene.rig else scene


class Rebase:
    """Restates scenes that were written against the files before a save, against the files after it."""

    def __init__(self, before: Setup, files: tuple[Asset, ...]) -> None:
        """`files` are those of `before`, read again."""
        form = before.zone_set.format
        assert isinstance(form, FileFormat)
        self._before, self._files = before, files
        self._indices = form.saved_indices(before.zone_set, before.character.zones)
        self._after = self._resolved(without_changes(before.scene), files)
        self._in_files = {zone.index: zone for zone in self._after.zone_set.zones}

    def _resolved(self, scene: Scene, files: tuple[Asset, ...]) -> Setup:
        """With the set that was saved, whichever the scene shows."""
        return resolve(
            with_rig(scene, zone_set=set_key(self._before.zone_set, self._before.zone_sets)), files
        )

    def _as_saved(self, zone: Zone) -> Zone:
        """The file's own numbers, with what the format could not hold."""
        saved = self._in_files.get(self._indices[zone.index])
        if saved is None:
            return replace(zone, index=self._indices[zone.index])
        turned = not saved.format.turns and zone.shape == saved.shape
        kept = ("name", "type", "multiplier", "strength", *(["rotation"] if turned else []))
        return replace(saved, **{key: getattr(zone, key) for key in kept})

    def __call__(self, scene: Scene) -> Scene:
        """The same zones and actor as it gave. A scene of other files is left as it is."""
        if scene.rig is None or scene.rig.files != self._before.settings.files:
            return scene
        try:
            old = self._resolved(scene, self._before.files)
        except InputError:
            # It no longer fitted the old files either, and undo says so when it gets there.
            return scene
        written = {zone.index: zone for zone in self._before.character.zones if zone.index in self._indices}
        zones, free = [], next_index(self._after.zone_set, self._indices.values())
        for zone in old.character.zones:
            if zone == written.get(zone.index):
                zones.append(self._as_saved(zone))
            elif zone.index in self._indices or self._is_switched_off(zone.index):
                zones.append(replace(zone, index=self._indices.get(zone.index, zone.index)))
            else:
                zones.append(replace(zone, index=free))
                free += 1
        present = {zone.index for zone in zones}
        zones += [zone for zone in self._in_files.values() if zone.switched_off and zone.index not in present]
        actor = {
            key: value
            for key in ActorSettings.__struct_fields__
            if not _same(value := getattr(old.character.actor, key), getattr(self._after.file_actor, key))
        }
        others = replace(self._after, scene=scene, strays=old.strays)
        return with_rig(with_zones(others, zones), actor=ActorSettings(**actor))

    def _is_switched_off(self, index: int) -> bool:
        return index in self._in_files and self._in_files[index].switched_off


def _same(wanted: object, saved: object) -> bool:
    if isinstance(wanted, str):
        return wanted == saved
    return bool(np.allclose(np.array(wanted), np.array(saved), rtol=0, atol=_AS_WRITTEN))
