"""Upright areas, for a format whose zones turn with the actor: three of them round a body's other zones."""

import math
from dataclasses import replace

import numpy as np

from rayscope.geometry.transforms import vec3
from rayscope.hits.character import Body, Character
from rayscope.hits.fit.builds import placing_decimals
from rayscope.hits.zone import Zone, ZoneFormat, ZoneType
from rayscope.rig.anatomy import anatomy

_AREA_GROUPS: tuple[tuple[str, ZoneType, set[ZoneType]], ...] = (
    ("head", "head", {"head"}),
    ("trunk", "torso", {"torso", "none"}),
    ("legs", "torso", {"leg", "foot"}),
)
_AREA_RIM = np.linspace(0, math.tau, 16, endpoint=False)


def areas_round(body: Body, upright: ZoneFormat, first_index: int) -> tuple[Zone, ...]:
    """Upright cylinders round a body's head, trunk and legs."""
    character, axes = body.character, body.character.rig.actor_axes
    rim = np.column_stack([np.cos(_AREA_RIM), np.sin(_AREA_RIM), np.zeros(len(_AREA_RIM))])
    outline = body.solids.farthest(np.vstack([rim, (0, 0, 1), (0, 0, -1)]) @ axes.T) @ axes
    decimals = placing_decimals(2 * body.solids.enclosure[1] / character.rig.scale or 1.0)
    areas: list[Zone] = []
    for name, area_type, types in _AREA_GROUPS:
        rows = [row for row, zone in enumerate(body.zones) if zone.type in types]
        if rows:
            points = outline[rows].reshape(-1, 3)
            low, high = points.min(axis=0), points.max(axis=0)
            centre = (low + high) / 2
            bone = _central(character, body.zones[rows[0]].bone)
            area = Zone(index=first_index + len(areas), format=upright, type=area_type, name=name, bone=bone)
            frame, placement = character.frame(area, body.pose), character.placement(area)
            offset = (axes @ centre - frame.origins) @ frame.offset_axes / placement.offset_factors
            size = np.array([np.hypot(*(points - centre)[:, :2].T).max(), high[2] - centre[2]])
            radius, height = (size / placement.scale).round(decimals).tolist()
            areas.append(replace(area, radius=radius, height=height, offset=vec3(offset.round(decimals))))
    return tuple(areas)


def _central(character: Character, name: str) -> str:
    """The bone of the trunk that this one hangs from, or itself."""
    anchor, body = character.anchors.get(name), anatomy(character.rig.skeleton)
    line = body.tree.lineage(anchor.bone) if anchor else ()
    return next((body.tree.names[bone] for bone in line if not body.sides[bone]), name)
