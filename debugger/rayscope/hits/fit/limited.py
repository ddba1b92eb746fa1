"""Starter zones from a bare skeleton, held to what the user has asked for."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rayscope.geometry.solids import Solids
from rayscope.geometry.transforms import angles_matrix, floats, vec3
from rayscope.hits.character import Character
from rayscope.hits.fit.options import FitOptions
from rayscope.hits.mirror import twin_zones
from rayscope.hits.zone import ZERO, Zone
from rayscope.values import rounded

_THICKER = 0.25
"""The share by which a generosity of 1 thickens a zone."""


def limited(character: Character, starters: Sequence[Zone], options: FitOptions) -> list[Zone]:
    """Past the most zones, the smallest go, each with its twin, and the head last."""
    zones = [_held(character, zone, options) for zone in starters]
    twins = twin_zones(replace(character, zones=tuple(zones)))
    for zone in sorted(zones, key=lambda each: (each.type == "head", _volume(character, each))):
        kept = [each for each in zones if each not in (zone, twins.get(zone.index))]
        if kept and len(zones) > (options.max_zones or len(zones)):
            zones = kept
    return zones


def _volume(character: Character, zone: Zone) -> float:
    return float(np.prod(zone.solid.half_extents(character.size(zone))))


def _held(character: Character, zone: Zone, options: FitOptions) -> Zone:
    limits = options.limits(character.format)
    shape = zone.solid if zone.solid in limits.shapes else limits.shapes[0]
    if shape is zone.solid and not options.generosity:
        return zone
    size, turn = zone.unscaled_size(character.squared_radius), angles_matrix(zone.rotation)
    half = floats(zone.solid.half_extents(size))
    if not (limits.turns or shape.is_round):
        half = np.diagonal(Solids.of(zone.solid, ZERO, turn, size).farthest(np.eye(3))[0])
        zone = replace(zone, rotation=ZERO)
    half = half + _THICKER * options.generosity * half.min()
    blank = replace(zone, radius=0.0, height=0.0)
    sized = blank.sized(shape, vec3([*map(rounded, shape.size_within(vec3(half)))]), character.squared_radius)
    return replace(sized, radius=rounded(sized.radius, 4))
