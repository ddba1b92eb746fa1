"""A zone's counterpart on the other side of the body."""

import math
from dataclasses import replace

import numpy as np

from rayscope.errors import InputError
from rayscope.geometry.transforms import Floats, angles_matrix, floats, matrix_angles, vec3
from rayscope.hits.character import Character
from rayscope.hits.zone import ZERO, Zone
from rayscope.hits.zone_types import sided_group
from rayscope.rig.anatomy import anatomy
from rayscope.rig.names import other_sides
from rayscope.rig.rig import Anchor
from rayscope.rig.symmetry import SWAPS, twin_map
from rayscope.values import Vec3

_DIGITS = 4
"""Of the largest number in a mirrored offset, unless the original has more."""
_ANGLE_DECIMALS = 2
_UNTURNED = math.cos(math.radians(0.05))


def twin_zones(character: Character) -> dict[int, Zone]:
    """A zone's index → its twin. Where twin bones carry several zones, they pair up in order."""
    by_bone: dict[int, list[Zone]] = {}
    for zone in character.worn:
        if (anchor := character.anchors.get(zone.bone)) and not zone.bounds:
            by_bone.setdefault(anchor.bone, []).append(zone)
    twins = anatomy(character.rig.skeleton).twins
    return {
        zone.index: other
        for bone, zones in by_bone.items()
        if (twin := twins[bone]) is not None
        for zone, other in zip(zones, by_bone.get(twin, []), strict=False)
    }


def mirrored(character: Character, zone: Zone) -> Zone:
    """The zone as it should be on the twin bone, with the index of the twin zone or else a free one."""
    rig, body = character.rig, anatomy(character.rig.skeleton)
    anchor = rig.anchor(zone.bone) if zone.bone else None
    if anchor is None:
        cause = f'the skeleton has no bone "{zone.bone}"' if zone.bone else "it is on no bone"
        raise InputError(f"zone {zone.index} cannot be mirrored: {cause}")
    twin = body.twins[anchor.bone]
    if twin is None:
        raise InputError(f'zone {zone.index} cannot be mirrored: "{zone.bone}" has no twin on the other side')
    existing = twin_zones(character).get(zone.index)
    name, target = _twin_anchor(
        character, [*([existing.bone] if existing else []), *other_sides(zone.bone)], twin
    )
    placement = character.placement(zone)
    factors, mirror = floats(placement.offset_factors), twin_map(body, anchor.bone)
    if placement.offset_on_actor:
        offset = floats(zone.offset) * (1, -1, 1)
    else:
        centre = mirror @ (anchor.offset + anchor.rotation @ (factors * zone.offset))
        offset = (centre - target.offset) @ target.rotation / np.where(factors == 0, 1, factors)
    axes = target.rotation.T @ mirror @ anchor.rotation @ angles_matrix(zone.rotation)
    rotation, size = (zone.rotation, zone.size) if zone.format.upright else _turned(zone, axes)
    copy = replace(
        zone,
        index=existing.index if existing else max(each.index for each in (zone, *character.zones)) + 1,
        name=existing.name if existing else next(iter(other_sides(zone.name)), ""),
        bone=name,
        offset=_tidy(offset, zone.offset),
        rotation=rotation,
        size=size,
    )
    return replace(copy, group=sided_group(character, copy))


def aimed(axis: Floats) -> Vec3:
    """The pitch and yaw that lay a round shape along a unit axis, which it can do either way round."""
    x, y, z = axis if axis[0] >= 0 else -axis
    if x > _UNTURNED:
        return ZERO
    level = math.hypot(x, y)
    return vec3(np.degrees([math.atan2(-z, level), math.atan2(y, x) if abs(z) < _UNTURNED else 0, 0]))


def _twin_anchor(character: Character, names: list[str], twin: int) -> tuple[str, Anchor]:
    """The first name that stands for the twin bone. The game's own name goes before the stand-in's."""
    for name in names:
        if (anchor := character.rig.anchor(name)) and anchor.bone == twin:
            return name, anchor
    return character.rig.skeleton.bones[twin], Anchor(twin)


def _turned(zone: Zone, axes: Floats) -> tuple[Vec3, Vec3]:
    """The smallest rotation, and the size, that give the same solid as these mirrored axes."""
    if zone.solid.is_round:
        rotation = aimed(axes[:, 0]) if "height" in zone.solid.dimensions else ZERO
        return vec3(np.round(rotation, _ANGLE_DECIMALS)), zone.size
    # A box is the same with its axes flipped, or reordered along with its sizes.
    swaps = SWAPS[np.linalg.det(axes @ SWAPS) > 0]
    traces = np.trace(axes @ swaps, axis1=1, axis2=2)
    if traces.max() > 1 + 2 * _UNTURNED:
        return ZERO, vec3(floats(zone.size) @ np.abs(swaps[traces.argmax()]))
    flips_only = np.abs(np.diagonal(swaps, axis1=1, axis2=2)).all(axis=1)
    turn = axes @ swaps[np.where(flips_only, traces, -np.inf).argmax()]
    return vec3(np.round(matrix_angles(turn), _ANGLE_DECIMALS)), zone.size


def _tidy(offset: Floats, original: Vec3) -> Vec3:
    """Numbers that were only moved or negated stay exact, and the others lose their noise."""
    largest = float(np.abs(offset).max())
    decimals = _DIGITS - 1 - math.floor(math.log10(largest)) if largest else 0
    kept = {abs(part) for part in original}
    return vec3([part if abs(part) in kept else round(part, decimals) for part in offset.tolist()])
