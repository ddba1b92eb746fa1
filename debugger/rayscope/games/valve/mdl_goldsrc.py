"""GoldSrc's compiled models: their bones, hitboxes and mesh."""

from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import Any, ClassVar

import numpy as np

from rayscope.errors import InputError, located
from rayscope.formats.asset import Asset, Authority, ZoneSet
from rayscope.formats.files import digest
from rayscope.games.valve.mdl_bytes import ModelBytes, Records, distinct, layout, sound
from rayscope.games.valve.mdl_hitboxes import HitboxTable
from rayscope.games.valve.mdl_sequences import Sequences
from rayscope.games.valve.mdl_writer import CompiledFormat, hitbox_set
from rayscope.games.valve.smd import euler_turns
from rayscope.geometry.transforms import Indices, affine
from rayscope.hits.zone import ZoneType
from rayscope.rig.skeleton import Skeleton
from rayscope.rig.skin import Part, Skin, Weights, require_drawable

MOST_BONES = 256
"""A vertex names its bone in one byte."""

_SHIELD, _HITBOXES_WITH_SHIELD = 8, 21
_HEADER = layout(
    212,
    bones=(140, "<2i4"),
    hitboxes=(156, "<2i4"),
    sequences=(164, "<2i4"),
    sequence_files=(172, "<2i4"),
    textures=(180, "<i4"),
    body_groups=(204, "<2i4"),
)
_BONE = layout(112, name=(0, "S32"), parent=(32, "<i4"), values=(64, "<6f4"), steps=(88, "<6f4"))
_HITBOX = layout(32, bone=(0, "<i4"), group=(4, "<i4"), min=(8, "<3f4"), max=(20, "<3f4"))
_BODY_GROUP = layout(76, name=(0, "S64"), count=(64, "<i4"), at=(72, "<i4"))
_CHOICE = layout(
    112,
    name=(0, "S64"),
    meshes=(72, "<2i4"),
    count=(80, "<i4"),
    bones_at=(84, "<i4"),
    vertices_at=(88, "<i4"),
)
_MESH = layout(20, at=(4, "<i4"))
_SHORT, _BYTE, _VERTEX, _CORNER = np.dtype("<i2"), np.dtype("u1"), np.dtype("<3f4"), np.dtype("<4u2")


class _GoldSrcFormat(CompiledFormat):
    """The group that Source gives the neck is the shield's here."""

    groups: ClassVar = {**CompiledFormat.groups, _SHIELD: "shield"}

    def type_of(self, group: int) -> ZoneType:
        return "none" if group == _SHIELD else super().type_of(group)


_FORMAT = _GoldSrcFormat()


def read_goldsrc(path: Path, file: ModelBytes) -> Asset:
    header = file.header(_HEADER)
    bones = file.table(_BONE, header["bones"][0], header["bones"][1], "bones", MOST_BONES)
    if not len(bones) and header["textures"]:
        raise InputError("it holds only textures; open the model that it belongs to, whose name lacks the T")
    values = sound(bones["values"], "a bone")
    skeleton = Skeleton(
        distinct(map(file.name, bones["name"])),
        tuple(bones["parent"].tolist()),
        affine(values[:, :3], euler_turns(values[:, 3:])),
    )
    count, at = header["hitboxes"].tolist()
    hitboxes = HitboxTable(path, file, _HITBOX, count, at, skeleton.bones)
    sequences = Sequences(path, file, skeleton, values, sound(bones["steps"], "a bone"))
    clips = sequences.clips(header["sequences"].tolist(), header["sequence_files"].tolist())
    warnings = sequences.warnings
    try:
        skin = Skin.of(_Meshes(file, skeleton).parts(*header["body_groups"]))
    except InputError as error:
        skin = None
        warnings.append(f"the mesh is left out: {error.cause}")
    return Asset(
        path=path,
        skeleton=skeleton,
        authority=Authority.MESH,
        front="-y",
        skin=skin,
        clips=clips,
        zone_sets=_sets(hitboxes, warnings),
        warnings=tuple(located(cause, path) for cause in warnings),
        sources={path: digest(file.data)} | sequences.sources,
    )


def _sets(table: HitboxTable, warnings: list[str]) -> tuple[ZoneSet, ...]:
    """Counter-Strike's players end with a hitbox that the game tests only while they carry a shield."""
    if table.count != _HITBOXES_WITH_SHIELD or table.boxes[-1].group != _SHIELD:
        return (hitbox_set("default", table, _FORMAT),)
    warnings.append('its last hitbox is Counter-Strike\'s shield, which is only in the zones "shield"')
    return hitbox_set("default", replace(table, count=table.count - 1), _FORMAT), hitbox_set(
        "shield", table, _FORMAT
    )


class _Meshes:
    def __init__(self, file: ModelBytes, skeleton: Skeleton) -> None:
        self._file, self._skeleton = file, skeleton
        self._triangles = 0

    def _count(self, triangles: int) -> None:
        """Tables may overlap, so the file's size is no limit to the work. What is empty counts too."""
        self._triangles += max(triangles, 1)
        require_drawable(self._triangles)

    def parts(self, count: int, at: int) -> list[Part]:
        """One for each choice of each body group, named as a QC's are."""
        groups = self._file.table(_BODY_GROUP, count, at, "body groups")
        require_drawable(0, int(np.maximum(groups["count"], 1).sum()))
        parts = []
        for group in groups:
            name = self._file.name(group["name"]) or "body"
            for place, choice in enumerate(self._file.table(_CHOICE, group["count"], group["at"], "meshes")):
                own = PureWindowsPath(self._file.name(choice["name"])).name.removesuffix(".smd") or place
                label, shared = (f"{name}/{own}", name) if group["count"] > 1 else (name, None)
                if len(faces := self._faces(choice)):
                    parts.append(self._part(choice, faces, label, shared, place == 0))
        return parts

    def _part(self, choice: Any, faces: Indices, name: str, group: str | None, shown: bool) -> Part:
        """Its vertices are stored in their bones' spaces."""
        vertices = self._file.table(_VERTEX, choice["count"], choice["vertices_at"], "vertices")
        owners = self._file.table(_BYTE, choice["count"], choice["bones_at"], "vertices")
        used, corners = np.unique(faces, return_inverse=True)
        if used[-1] >= len(vertices):
            raise InputError("a triangle names a vertex that does not exist")
        joints, pulls = np.unique(owners[used], return_inverse=True)
        return Part(
            name=name,
            vertices=sound(vertices[used], "a vertex"),
            faces=corners.reshape(-1, 3),
            weights=Weights.table(pulls),
            skeleton=self._skeleton,
            joints=joints.astype(np.intp),
            inverse_binds=np.tile(np.eye(4), (len(joints), 1, 1)),
            shown=shown,
            group=group,
        )

    def _faces(self, choice: Records) -> Indices:
        """Each mesh is a run of strips, whose length is positive, and fans, which a length of 0 ends."""
        faces: list[tuple[int, int, int]] = []
        count, table_at = choice["meshes"].tolist()
        for at in self._file.table(_MESH, count, table_at, "meshes")["at"].tolist():
            self._count(0)
            while length := int(self._file.table(_SHORT, 1, at, "triangles")[0]):
                self._count(abs(length) - 2)
                corners = self._file.table(_CORNER, abs(length), at + 2, "triangles")[:, 0].tolist()
                firsts = corners if length > 0 else corners[:1] * len(corners)
                faces += zip(firsts, corners[1:], corners[2:], strict=False)
                at += 2 + abs(length) * _CORNER.itemsize
        return np.array(faces, np.intp)
