"""What each engine is given, and what it cannot hold."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np

from rayscope.errors import InputError
from rayscope.geometry.transforms import angles_matrix, matrix_quaternion
from rayscope.hits.zone import PLAIN, Zone
from rayscope.scene.exporting.on_bones import Export, OnBones, about_zones
from rayscope.values import figure

_LONGEST_GOLDSRC_NAME = 31
_ALONG_X = np.cos(np.radians(0.05))
_CONVENTIONS = (
    "Each zone is in its bone's space: from the bone's origin, along its axes, and without its scale. "
    "A capsule or cylinder lies along the first of its axes. Its height is half its length, "
    "for a capsule between the centres of its caps. A box's size is half its edges. "
    "A quaternion is x, y, z, w."
)


def godot_scene(source: OnBones, output: Path) -> Export:
    from rayscope.games.godot.new_scene import new_scene

    if source.asset is None:
        raise InputError(
            "a Godot scene needs the character's model: open its .glb, .gltf or .fbx with the zones"
        )
    scene = new_scene(source.asset, list(zip(source.bones, source.zones, strict=True)), output)
    odd_types = (zone for zone in source.zones if zone.type not in PLAIN.types)
    notes = about_zones(odd_types, "Rayscope will not read this type back from the metadata")
    return Export(scene.files, scene.zones, [*scene.notes, *notes])


def _unconverted(source: OnBones, engine_unit: str) -> Iterator[str]:
    if source.unit:
        yield (
            f"sizes stay in the model's unit of {figure(source.unit)} m, and in its bones' axes. "
            f"{engine_unit}, so if you convert the model for it, open the result and export from that"
        )


def _text_file(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()


def hbox_lines(source: OnBones, output: Path) -> Export:
    from rayscope.games.valve.hbox import nearest_hbox
    from rayscope.games.valve.qc_writer import SCRIPT_FORMAT, hbox_line

    zones = source.zones
    boxes = [(zone, nearest_hbox(zone, SCRIPT_FORMAT.group_for(zone))) for zone in zones]
    reshaped = (zone for zone in zones if zone.solid not in SCRIPT_FORMAT.shapes and zone.height)
    notes = [
        *about_zones(reshaped, "a $hbox cannot have this shape, so it becomes the nearest capsule"),
        *about_zones(
            (zone for zone, box in boxes if not box.is_plain),
            "capsules and turned boxes need CS:GO's compiler; GoldSrc and older Source hold only plain boxes",
        ),
        *about_zones(
            (zone for zone, box in boxes if SCRIPT_FORMAT.type_of(box.group) != zone.type),
            "no hit group means this type, so it gets the nearest one",
        ),
        *about_zones(
            (zone for zone in zones if zone.multiplier != 1),
            "the multiplier is lost, as the game sets one for each hit group",
        ),
        *about_zones(
            (zone for zone in zones if len(zone.bone.encode()) > _LONGEST_GOLDSRC_NAME),
            f"GoldSrc cuts a bone's name after {_LONGEST_GOLDSRC_NAME} letters",
        ),
        *_unconverted(source, "Valve's unit is about an inch"),
    ]
    return Export({output: _text_file(map(hbox_line, zones))}, len(zones), notes)


def unreal_class(source: OnBones, output: Path) -> Export:
    from rayscope.games.unreal2.zone_formats import HITPOINT_FORMAT, uc_line

    zones, held = source.zones, HITPOINT_FORMAT.shapes[0]
    # A hitpoint's size is in the world, whatever the DrawScale.
    scale, mirror = source.rig.scale, -1 if source.rig.skeleton.mirrored_y else 1
    lines = [
        uc_line(
            replace(
                zone,
                index=index,
                format=PLAIN,
                type=zone.type if zone.type in HITPOINT_FORMAT.types else "none",
                scale=scale,
                offset=(zone.offset[0] * scale, zone.offset[1] * scale * mirror, zone.offset[2] * scale),
            )
        )
        for index, zone in enumerate(zones, HITPOINT_FORMAT.first_index)
    ]
    lines += [f"DrawScale={scale:g}"] * (scale != 1)
    turned = (zone for zone in zones if any(zone.size) or zone.height)
    notes = [
        *about_zones(
            (zone for zone in zones if zone.solid is not held),
            f"a hitpoint cannot have this shape, so it becomes the nearest {held.name}",
        ),
        *about_zones(
            (zone for zone in turned if abs(angles_matrix(zone.rotation)[0, 0]) < _ALONG_X),
            "the rotation is lost, as a hitpoint lies along its bone's X. "
            f"For a closer result, open the model with {output.name} and fit there",
        ),
        *about_zones(
            (zone for zone in zones if zone.type not in HITPOINT_FORMAT.types), "a hitpoint has no such type"
        ),
        *about_zones((zone for zone in zones if zone.name), "the name is lost"),
        *about_zones(
            (zone for zone in zones if not re.fullmatch(r"[\w -]+", zone.bone, re.ASCII)),
            "the bone's name has signs that Unreal's names do not allow",
        ),
        "hitpoints count from 1, as Hitpoints(0) is the game's bounds. Every one that a shot crosses pays",
        *_unconverted(source, "Unreal's unit is about 2 cm"),
    ]
    name = re.sub(r"\W|^(?=\d)", "_", output.stem, flags=re.ASCII)
    text = [
        f"class {name} extends Pawn;",
        "",
        "defaultproperties",
        "{",
        *(f"    {each}" for each in lines),
        "}",
    ]
    return Export({output: _text_file(text)}, len(zones), notes)


def _json_zone(zone: Zone) -> dict[str, object]:
    turn = angles_matrix(zone.rotation)
    return {
        **{
            key: getattr(zone, key)
            for key in ("index", "name", "bone", "type", "group", "multiplier", "shape")
        },
        **{key: getattr(zone, key) for key in zone.solid.dimensions},
        "offset": zone.offset,
        "axes": (turn.T.round(9) + 0.0).tolist(),
        "quaternion": (matrix_quaternion(turn).round(9) + 0.0).tolist(),
    }


def json_zones(source: OnBones, output: Path) -> Export:
    rig = replace(source.rig, yaw=0.0)
    forward = int(np.abs(rig.forward).argmax())
    document = {
        "model": source.asset.path.name if source.asset else None,
        "space": "bone",
        "units": {"length": "the model's own", "metres": source.unit},
        "axes": {
            "handedness": "left" if rig.skeleton.left_handed else "right",
            "up": rig.up,
            "forward": "-" * bool(rig.forward[forward] < 0) + "xyz"[forward],
        },
        "conventions": _CONVENTIONS,
        "zones": [*map(_json_zone, source.zones)],
    }
    notes = [] if source.unit else ["the model's file states no unit, so units.metres is null"]
    return Export(
        {output: msgspec.json.format(msgspec.json.encode(document)) + b"\n"}, len(source.zones), notes
    )
