"""The type and the hit group that suit a zone's place on the body."""

from dataclasses import replace

import numpy as np

from rayscope.hits.character import Character
from rayscope.hits.zone import Zone, ZoneType
from rayscope.rig.anatomy import anatomy
from rayscope.rig.names import Part, Side
from rayscope.rig.rig import Rig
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


def bone_parts(skeleton: Skeleton) -> list[Part | None]:
    """A finger, a twist bone or a jaw belongs to the part that holds it."""
    body = anatomy(skeleton)
    pairs = zip(body.parts, body.holders, strict=True)
    return [part or (body.parts[holder] if holder >= 0 else None) for part, holder in pairs]


def bone_types(skeleton: Skeleton) -> list[ZoneType]:
    return [PART_TYPES[part] if part else "none" for part in bone_parts(skeleton)]


def bone_side(rig: Rig, bone: int) -> Side | None:
    """Where names do not tell, the rig's own front goes before a guess."""
    body = anatomy(rig.skeleton)
    side = body.sides[bone]
    if side is None or any(body.tree.named_sides) or (body.tells_front and not rig.front):
        return side
    left, right = (body.tree.positions[[each == own for each in body.sides]] for own in ("left", "right"))
    is_right_way_round = (right.mean(axis=0) - left.mean(axis=0)) @ (rig.rightward @ rig.turn) >= 0
    return side if is_right_way_round else "left" if side == "right" else "right"


def sided_group(character: Character, zone: Zone) -> int | None:
    """A hit group of the zone's type and side. Its own is kept if it suits."""
    anchor = character.rig.anchor(zone.bone)
    side = bone_side(character.rig, anchor.bone) if anchor else None
    # A format reads the side from the bone's name, which a numbered bone does not give.
    return zone.format.group_for(replace(zone, bone=side or zone.bone), by_side=True)


def new_group(character: Character, zone: Zone) -> int | None:
    """The same for a zone that has had none. On the trunk, the half towards the hips is the stomach."""
    stomach = next((group for group, meaning in zone.format.groups.items() if meaning == "stomach"), None)
    parts = anatomy(character.rig.skeleton).parts
    hips, shoulders = ([part == own for part in parts] for own in ("thigh", "upper_arm"))
    if stomach is not None and zone.type == "torso" and any(hips) and any(shoulders):
        body = replace(character, rig=character.rig.neutral(), zones=(zone,)).body()
        ends = [body.pose.positions[chosen].mean(axis=0) for chosen in (hips, shoulders)]
        if any(np.linalg.norm(ends - centre, axis=1).argmin() == 0 for centre in body.solids.centres):
            return stomach
    return sided_group(character, zone)
