"""Source's compiled models: their bones and their sets of hitboxes. The mesh is in other files."""

from pathlib import Path

from rayscope.errors import InputError, located
from rayscope.formats.asset import Asset, Authority
from rayscope.formats.files import digest
from rayscope.formats.model_file import first_of
from rayscope.games.valve.hbox import HitboxFormat
from rayscope.games.valve.mdl_bytes import ModelBytes, distinct, layout, sound
from rayscope.games.valve.mdl_hitboxes import HitboxTable
from rayscope.games.valve.mdl_writer import CompiledFormat, hitbox_set
from rayscope.hits.zone import MOST_ZONES
from rayscope.rig.keyframes import frame_matrices
from rayscope.rig.skeleton import MOST_BONES, Skeleton

MOST_SETS = 256

_HEADER = layout(180, version=(4, "<i4"), bones=(156, "<2i4"), sets=(172, "<2i4"))
_BONE = layout(
    216,
    name=(0, "<i4"),
    parent=(4, "<i4"),
    position=(32, "<3f4"),
    turn=(44, "<4f4"),
    flags=(160, "<i4"),
    procedure=(164, "<i4"),
)
_SET = layout(12, name=(0, "<i4"), count=(4, "<i4"), offset=(8, "<i4"))
_BOX = {"bone": (0, "<i4"), "group": (4, "<i4"), "min": (8, "<3f4"), "max": (20, "<3f4"), "name": (32, "<i4")}
_PLAIN_HITBOX = layout(68, **_BOX)
_NEWEST_HITBOX = layout(68, **_BOX, angles=(36, "<3f4"), radius=(48, "<f4"))
"""CS:GO put these where the other games of its version leave zeros."""
_NEWEST = 49
_POSED_FOR_HITBOXES = 0x100
"""The flag of the bones that the engine works out when it tests a shot."""


class _CapsuleFormat(CompiledFormat):
    shapes = HitboxFormat.shapes
    turns = True


_BOXES, _CAPSULES = CompiledFormat(), _CapsuleFormat()


def _format(table: HitboxTable) -> CompiledFormat:
    """Games that know no capsules share CS:GO's version, so only the hitboxes tell what a fit may use."""
    return _BOXES if all(box.is_plain for box in table.boxes) else _CAPSULES


def read_source(path: Path, file: ModelBytes) -> Asset:
    header = file.header(_HEADER)
    bone_count, bones_at = header["bones"].tolist()
    bones = file.table(_BONE, bone_count, bones_at, "bones", MOST_BONES)
    skeleton = Skeleton(
        distinct(file.name_at(bones_at + at * _BONE.itemsize, name) for at, name in enumerate(bones["name"])),
        tuple(bones["parent"].tolist()),
        frame_matrices((sound(bones["position"], "a bone"), sound(bones["turn"], "a bone"))),
    )
    set_count, sets_at = header["sets"].tolist()
    sets = file.table(_SET, set_count, sets_at, "sets of hitboxes", MOST_SETS).tolist()
    if sum(max(count, 0) for _, count, _ in sets) > MOST_ZONES:
        raise InputError(f"it has more than {MOST_ZONES:,} hitboxes, the limit")
    record = _NEWEST_HITBOX if header["version"] == _NEWEST else _PLAIN_HITBOX
    unposed = frozenset(
        skeleton.bones[at] for at, bone in enumerate(bones) if not bone["flags"] & _POSED_FOR_HITBOXES
    )
    tables: dict[str, HitboxTable] = {}
    for place, (name_offset, count, offset) in enumerate(sets or [(0, 0, 0)]):
        at = sets_at + place * _SET.itemsize
        name = file.name_at(at, name_offset) or "default"
        table = HitboxTable(path, file, record, count, at + offset, skeleton.bones, unposed)
        tables[f"{name} ({place})" if name in tables else name] = table
    used = {box.bone for table in tables.values() for box in table.boxes}
    driven = [
        name for name, bone in zip(skeleton.bones, bones, strict=True) if bone["procedure"] and name in used
    ]
    cause = (
        driven and f"the game moves {first_of(driven)} by a rule of its own, which is not applied to hitboxes"
    )
    return Asset(
        path=path,
        skeleton=skeleton,
        authority=Authority.MESH,
        front="-y",
        zone_sets=tuple(hitbox_set(name, table, _format(table)) for name, table in tables.items()),
        warnings=(located(cause, path),) if cause else (),
        sources={path: digest(file.data)},
    )
