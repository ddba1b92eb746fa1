"""A character's zones with nothing of their own game left in them: each a solid in its bone's space."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rayscope.formats.model_file import MeasuredAsset
from rayscope.games.godot.shapes import unmirrored
from rayscope.geometry.transforms import matrix_angles, vec3
from rayscope.hits.zone import Zone
from rayscope.scene.resolve import Setup

_DECIMALS = 6
_MOST_LISTED = 8


class Export(NamedTuple):
    files: dict[Path, bytes]
    """The file that was asked for comes first."""
    zones: int
    notes: list[str]
    """What the engine cannot hold, and what else its user has to know."""


def about_zones(zones: Iterable[Zone], sentence: str) -> Iterator[str]:
    """One note for all of them, or none without any."""
    if indices := [str(zone.index) for zone in zones]:
        more = f" and {len(indices) - _MOST_LISTED:,} more" if indices[_MOST_LISTED:] else ""
        yield f"{'zones' if indices[1:] else 'zone'} {', '.join(indices[:_MOST_LISTED])}{more}: {sentence}"


class OnBones:
    """Sizes are in the skeleton's own unit, with no bone's scale and no pose in them."""

    def __init__(self, setup: Setup) -> None:
        character = replace(setup.character, rig=replace(setup.character.rig, joints={}))
        self.rig, body = character.rig, character.body()
        self.asset = next((file for file in setup.files if file.skeleton is self.rig.skeleton), None)
        """The file of the skeleton."""
        self.unit = self.asset.unit if isinstance(self.asset, MeasuredAsset) else None
        """In metres, if that file states it."""
        self.zones: list[Zone] = []
        self.bones: list[int] = []
        for zone, centre, axes in zip(body.zones, body.solids.centres, body.solids.axes, strict=True):
            if anchor := character.anchors.get(zone.bone):
                to_bone = body.pose.rotations[anchor.bone].T
                offset = to_bone @ (centre - body.pose.positions[anchor.bone]) / self.rig.scale
                # The stand-in answers to the game's names for its bones, which are the ones to keep.
                is_socket = zone.bone.casefold() in (each.name.casefold() for each in self.rig.sockets)
                keeps_name = self.rig.stand_in and not is_socket
                plain = replace(
                    zone,
                    bone=zone.bone if keeps_name else self.rig.skeleton.bones[anchor.bone],
                    radius=0.0,
                    height=0.0,
                    scale=1.0,
                    offset=vec3(offset.round(_DECIMALS)),
                    rotation=vec3(np.round(matrix_angles(unmirrored(to_bone @ axes)), _DECIMALS)),
                    strength=None,
                )
                size = vec3(np.round(np.divide(character.size(zone), self.rig.scale), _DECIMALS))
                self.zones.append(plain.sized(zone.solid, size, squared_radius=False))
                self.bones.append(anchor.bone)
        exported = {zone.index for zone in self.zones}
        kept = [zone for zone in character.zones if zone.index in exported]
        others = [zone for zone in character.zones if zone.index not in exported and not zone.switched_off]
        self.notes = [
            *about_zones((zone for zone in others if zone.bounds), "left out, as the bounds are no target"),
            *about_zones((zone for zone in others if not zone.bounds), "left out, for want of a bone"),
            *about_zones(
                (zone for zone in kept if zone.format.upright or character.placement(zone).offset_on_actor),
                "turning with the actor is lost, so this is right only in the reference pose",
            ),
            *about_zones((zone for zone in kept if zone.strength is not None), "the impact strength is lost"),
            *(["the offsets were seen only on the stand-in skeleton, which is a guess"] * self.rig.stand_in),
            *(["the head check is no zone, and is left out"] * character.actor.checks_head),
        ]
