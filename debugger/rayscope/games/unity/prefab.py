"""Unity's prefabs: their colliders, with the skeleton, mesh and clips of their models."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from rayscope.errors import InputError, located
from rayscope.formats.asset import Asset
from rayscope.formats.model_file import ModelFile, first_of
from rayscope.games.unity.clips import Clips
from rayscope.games.unity.colliders import Collider, Seat
from rayscope.games.unity.hierarchy import Hierarchy
from rayscope.games.unity.meshes import read_parts
from rayscope.games.unity.objects import COLLIDERS, OTHER_COLLIDERS, Object, Prefab
from rayscope.games.unity.writer import COLLIDER_FORMAT, ColliderSet, holder_name, layer_of
from rayscope.hits.zone import MOST_ZONES, Zone
from rayscope.hits.zone_types import PART_TYPES, bone_types
from rayscope.rig.names import part_of
from rayscope.values import counted

_DISABLED = "disabled"
_MOST_MISSING = 3


def read_prefab(path: Path, encoding: str | None = None) -> Asset:
    prefab = Prefab(path, encoding)
    try:
        hierarchy = Hierarchy(prefab)
    except InputError as error:
        if error in prefab.missing.values():
            raise InputError(f"what it is made from cannot be read: {error}", path) from None
        raise
    colliders = hierarchy.of_kind(*COLLIDERS)
    if len(colliders) > MOST_ZONES:
        raise InputError(f"it has more than {MOST_ZONES:,} colliders, the limit")
    if hierarchy.unplaced and prefab.missing and not colliders:
        cause = next(iter(prefab.missing.values()))
        raise InputError(f"its colliders hang from a model or prefab that cannot be read: {cause}")
    lesser: list[str] = []
    skeleton, parts = read_parts(hierarchy, lesser)
    hierarchy.skeleton = skeleton
    clips = Clips(hierarchy)
    asset = ModelFile.of(hierarchy.tree, skeleton, parts, [], lesser + clips.warnings, prefab.sources).asset
    return replace(
        asset,
        front="z",
        clips=tuple(clips.clips),
        clip_warnings=clips.clip_warnings,
        zone_sets=tuple(_sets(hierarchy, _zones(hierarchy, colliders))),
        warnings=(
            *(located(cause, path) for cause in _passed_over(hierarchy, colliders)),
            *asset.warnings,
            *(warning for model in hierarchy.models for warning in model.warnings),
        ),
    )


def _zones(hierarchy: Hierarchy, colliders: list[Object]) -> dict[Object, Zone]:
    """One on an object of its own is on the bone above that, and has that object's name if it tells any."""
    types, places = bone_types(hierarchy.skeleton), hierarchy.tree.places
    uses = Counter(hierarchy.holders[node].name for node in {hierarchy.nodes[each] for each in colliders})
    zones = {}
    for each in colliders:
        node = hierarchy.nodes[each]
        mount, name = hierarchy.mounts[node], hierarchy.holders[node].name
        bone, zone_type = hierarchy.tree.names[mount], types[places[mount]]
        if hierarchy.parents[mount] < 0 and mount not in hierarchy.rigged:
            # The root is no part of the body, whatever the prefab is called.
            part = part_of(name) if node != mount else None
            zone_type = PART_TYPES[part] if part else "none"
        is_telling = node != mount and uses[name] == 1 and name != holder_name(bone)
        blank = Zone(
            index=0, format=COLLIDER_FORMAT, bone=bone, type=zone_type, name=name * is_telling, record=each
        )
        zones[each] = Seat.of(hierarchy, node).zone(Collider.of(each), blank)
    return zones


def _sets(hierarchy: Hierarchy, zones: dict[Object, Zone]) -> Iterator[ColliderSet]:
    """All that are switched on, then those of each layer, which a ray's mask picks, and then the others."""

    def chosen(name: str, colliders: list[Object], rests_on: str, is_on: bool = True) -> ColliderSet:
        numbered = tuple(replace(zones[each], index=index) for index, each in enumerate(colliders))
        return ColliderSet(name, COLLIDER_FORMAT, numbered, rests_on, hierarchy=hierarchy, is_on=is_on)

    layers: dict[str, list[Object]] = {}
    for each in filter(hierarchy.is_on, zones):
        layers.setdefault(layer_of(hierarchy, each), []).append(each)
    yield chosen(
        "colliders", list(filter(hierarchy.is_on, zones)), "a mask of all layers" * (len(layers) > 1)
    )
    for layer in sorted(layers, key=lambda layer: (len(layer), layer)) if len(layers) > 1 else ():
        yield chosen(f"layer {layer}", layers[layer], f"a mask of layer {layer} alone")
    if off := [each for each in zones if not hierarchy.is_on(each)]:
        yield chosen(_DISABLED, off, "the game switching these colliders on", is_on=False)


def _passed_over(hierarchy: Hierarchy, colliders: list[Object]) -> Iterator[str]:
    def on(components: list[Object], noun: str = "collider") -> str:
        names = dict.fromkeys(hierarchy.tree.names[hierarchy.nodes[each]] for each in components)
        return f"{counted(len(components), noun)} on {first_of(list(names))}"

    missing = list(hierarchy.prefab.missing.values())
    for error in missing[:_MOST_MISSING]:
        yield f"a model or prefab in it is left out, with any colliders of its own: {error}"
    if more := missing[_MOST_MISSING:]:
        yield f"it lacks {counted(len(more), 'more model or prefab', 'more models or prefabs')}"
    if names := [
        path.name for guid in hierarchy.prefab.unmatched if (path := hierarchy.prefab.project.file(guid))
    ]:
        yield f"its overrides name nothing in {first_of(names)}, so that may stand elsewhere in Unity"
    if hierarchy.unplaced:
        yield f"left out {counted(len(hierarchy.unplaced), 'collider')} on objects that cannot be found"
    others: dict[str, list[Object]] = {}
    for each in filter(hierarchy.is_on, hierarchy.of_kind(*OTHER_COLLIDERS)):
        others.setdefault(OTHER_COLLIDERS[each.kind], []).append(each)
    for noun, found in others.items():
        yield f"left out {on(found, noun)}: only boxes, capsules and spheres are zones"
    for model in dict.fromkeys(holder.origin[0] for holder in hierarchy.holders if holder.origin):
        if model.importer["meshes"]["addColliders"].text == "1":
            yield f"left out the mesh colliders that Unity generates for {model.path.name}"
    if off := [each for each in colliders if not hierarchy.is_on(each)]:
        yield f'Unity has switched off {on(off)}; such colliders are only in the zones "{_DISABLED}"'
    if not hierarchy.holders[0].is_enabled:
        yield "its root is saved inactive, and is taken to be switched on by the game"
    live = list(filter(hierarchy.is_on, colliders))
    loose = [each for each in live if hierarchy.parents[hierarchy.mounts[hierarchy.nodes[each]]] < 0]
    if hierarchy.rigged and 0 < len(loose) < len(live):
        yield f"no bone moves {on(loose)}; such a collider is a zone even if it is only for walking"
