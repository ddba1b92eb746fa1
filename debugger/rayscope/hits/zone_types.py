"""The type of zone that each bone of a body would carry."""

from rayscope.hits.zone import ZoneType
from rayscope.rig.anatomy import anatomy
from rayscope.rig.names import Part
from rayscope.rig.skeleton import Skeleton

PART_TYPES: dict[Part, ZoneType] = {
    "head": "head",
    **dict.fromkeys(("neck", "chest", "spine", "pelvis", "clavicle"), "torso"),
    **dict.fromkeys(("upper_arm", "forearm"), "arm"),
    "hand": "hand",
    **dict.fromkeys(("thigh", "calf"), "leg"),
    **dict.fromkeys(("foot", "toe"), "foot"),
    "tail": "none",
}


def bone_types(skeleton: Skeleton) -> list[ZoneType]:
    """A finger, a twist bone or a jaw has the type of the part that holds it."""
    body = anatomy(skeleton)
    pairs = zip(body.parts, body.holders, strict=True)
    parts = (part or (body.parts[holder] if holder >= 0 else None) for part, holder in pairs)
    return [PART_TYPES[part] if part else "none" for part in parts]
