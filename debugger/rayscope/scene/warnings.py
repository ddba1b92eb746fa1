"""What a scene and its files say that has no effect, or not the one that was meant."""

from collections import Counter
from collections.abc import Iterator, Sequence

from rayscope.errors import located, suggestion
from rayscope.hits.character import Character
from rayscope.rig.clip import Clip
from rayscope.scene.model import Scene
from rayscope.scene.rig_tables import RigSettings
from rayscope.scene.zone_sets import ZoneSet, named_set
from rayscope.values import counted

_MOST_BONES = 32
"""Unknown bones that are named one by one. Finding the nearest names is slow on a large skeleton."""
_DIMENSIONS = {
    "cylinder": '"radius" and "height"',
    "box": '"size"',
    "capsule": '"radius"',
    "sphere": '"radius"',
}


def scene_warnings(
    scene: Scene, character: Character, clip: Clip | None, zone_set: ZoneSet, sets: Sequence[ZoneSet]
) -> Iterator[str]:
    settings, rig = scene.rig or RigSettings(), character.rig
    yield from _unknown_bones(character, zone_set)
    if clip and not len(rig.playing(clip).nodes):
        yield f'clip "{clip.name}" moves none of this skeleton\'s bones'
    if clip is None and settings.time and rig.clips:
        yield f"a time changes nothing in the reference pose; choose a clip, such as {rig.clips[0].name}"
    if character.squared_radius and zone_set.kind in ("area", "hitbox"):
        yield "squared radius changes nothing here: it applies to hitpoints only"
    yield from _zone_entries(settings, character, zone_set, sets)
    for noun, tables in (("round", scene.rounds), ("socket", settings.sockets)):
        for name, count in Counter(table.name.casefold() for table in tables).items():
            if count > 1:
                yield f'the scene has {counted(count, noun)} named "{name}", and only one is used'


def _unknown_bones(character: Character, zone_set: ZoneSet) -> Iterator[str]:
    rig, unknown = character.rig, character.unknown_bones
    source = zone_set.file.path if zone_set.file else None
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
    known = {zone.index for zone in character.zones}
    changed = Counter(entry.index for entry in zone_set.entries(settings, sets) if not entry.deleted)
    for index, count in changed.items():
        if index is not None and index not in known:
            yield f"the scene changes zone {index}, which the files lack"
        elif index is not None and count > 1:
            yield f"the scene has {count} entries for zone {index}, and the later values win"
    from_files = set(zone_set.zones)
    for zone in character.worn:
        if zone not in from_files and not zone.has_volume:
            yield f"zone {zone.index} has no volume: a {zone.shape} needs {_DIMENSIONS[zone.shape]} above 0"
