"""What a scene and its files say that has no effect, or not the one that was meant."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from rayscope.errors import located, suggestion
from rayscope.formats.asset import Asset, ZoneSet
from rayscope.hits.character import Character
from rayscope.rig.blend import Blend
from rayscope.rig.clip import Clip
from rayscope.rig.rig import Rig
from rayscope.scene.model import Scene
from rayscope.scene.rig_tables import RigSettings
from rayscope.scene.zone_sets import named_set
from rayscope.values import counted, figure

_MOST_BONES = 32
"""Unknown bones that are named one by one. Finding the nearest names is slow on a large skeleton."""


def clip_warnings(
    settings: RigSettings, files: Sequence[Asset], rig: Rig, clip: Clip | None
) -> Iterator[str]:
    if clip and (misfit := rig.playing(clip).misfit):
        yield f'clip "{clip.name}" {misfit}'
    if clip is None and settings.time and rig.clips:
        yield f"a time changes nothing in the reference pose; choose a clip, such as {rig.clips[0].name}"
    yield from (file.clip_warnings[clip.name] for file in files if clip and clip.name in file.clip_warnings)
    if settings.blend and clip and clip.name == (settings.clip or clip.name):
        parameters = clip.parameters if isinstance(clip, Blend) else ()
        if len(settings.blend) > len(parameters):
            had = counted(len(parameters), "blend parameter")
            yield f'clip "{clip.name}" has {had}, so any further value changes nothing'
        for each, value in zip(parameters, settings.blend, strict=False):
            if each.clamped(value) != value:
                yield f"{each.name} runs from {figure(each.start)} to {figure(each.end)}, so its end is used"


def scene_warnings(
    scene: Scene, character: Character, zone_set: ZoneSet, zone_file: Asset | None, sets: Sequence[ZoneSet]
) -> Iterator[str]:
    settings, form = scene.rig or RigSettings(), zone_set.format
    yield from _unknown_bones(character, zone_set, zone_file)
    yield from filter(None, [character.misfit])
    yield from character.mesh.warnings if character.mesh else ()
    if character.squared_radius and not form.may_be_squared:
        yield "squared radius changes nothing here: it applies to hitpoints only"
    if settings.multipliers is not None and not form.multiplier_tables:
        yield "a table of multipliers changes nothing here: these zones have their own"
    yield from _zone_entries(settings, character, zone_set, sets)
    for noun, tables in (("round", scene.rounds), ("socket", settings.sockets)):
        for name, count in Counter(table.name.casefold() for table in tables).items():
            if count > 1:
                yield f'the scene has {counted(count, noun)} named "{name}", and only one is used'


def _unknown_bones(character: Character, zone_set: ZoneSet, file: Asset | None) -> Iterator[str]:
    rig, unknown = character.rig, character.unknown_bones
    source = file.path if file else None
    in_source = {zone.bone for zone in zone_set.zones}
    for name in unknown[:_MOST_BONES]:
        hint = suggestion(name, (known for known in rig.anchor_names if known != name), count=3)
        cause = f'there is no bone "{name}", so what is on it is left out{hint}'
        yield located(cause, source if name in in_source else None)
    if more := len(unknown[_MOST_BONES:]):
        yield located(f"the skeleton lacks {counted(more, 'more bone')}; is it the right one?", source)
    named = [
        name for name in (*rig.joints, *(socket.bone for socket in rig.sockets)) if rig.bone(name) is None
    ]
    mapped = [target for name, target in rig.bone_map.items() if target and rig.anchor(name) is None]
    for name in [*named, *mapped][:_MOST_BONES]:
        yield f'the scene names a bone "{name}" that the skeleton lacks{suggestion(name, rig.skeleton.bones)}'


def _zone_entries(
    settings: RigSettings, character: Character, zone_set: ZoneSet, sets: Sequence[ZoneSet]
) -> Iterator[str]:
    for name in dict.fromkeys(entry.zone_set for entry in settings.zones):
        if name and named_set(sets, name) is None:
            hint = suggestion(name, (each.name for each in sets))
            yield f'the scene changes the zones "{name}", which the files lack{hint}'
    from_files = set(zone_set.zones)
    for zone in character.worn:
        if zone not in from_files and not character.has_volume(zone):
            needed = " and ".join(
                f'"{key}"' for key in zone.solid.dimensions if not np.all(getattr(zone, key))
            )
            yield f"zone {zone.index} has no volume: a {zone.shape} needs {needed or 'a scale'} above 0"
