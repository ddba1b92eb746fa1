"""Unreal's ActorX files: `.psk` meshes with their skeletons, and `.psa` animations."""

import ctypes
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from psk_psa_py.psa.data import Psa
from psk_psa_py.psa.reader import PsaReader
from psk_psa_py.psk.reader import read_psk as read_psk_stream
from psk_psa_py.shared.data import PsxBone, Section

from rayscope.errors import InputError, located
from rayscope.formats.asset import Asset, Authority
from rayscope.formats.files import digest, read_bytes
from rayscope.formats.stored_names import stored_name
from rayscope.formats.words import quoted
from rayscope.games.unreal2.psa_config import PsaConfig
from rayscope.geometry.transforms import floats, normalised
from rayscope.rig.clip import DEFAULT_RATE
from rayscope.rig.keyframes import Frame, frame_matrices, keyframe_clip
from rayscope.rig.skeleton import MOST_BONES, Skeleton
from rayscope.rig.skin import Part, Skin, Weights, require_drawable
from rayscope.values import LARGEST

MOST_SEQUENCES = 16_384
_MOST_SECTIONS = 256
_HEADER = ctypes.sizeof(Section)
_SAME_SCALE = 1e-3
_BONE = ctypes.sizeof(PsxBone)
_WEIGHT = np.dtype([("amount", "<f4"), ("point", "<i4"), ("bone", "<i4")])
_RECORDS = {
    b"PNTS0000": np.dtype(("<f4", 3)),
    b"VTXW0000": np.dtype([("point", "<u4"), ("texture", "V12")]),
    b"FACE0000": np.dtype([("wedges", "<u2", 3), ("material", "V6")]),
    b"FACE3200": np.dtype([("wedges", "<u4", 3), ("material", "V6")]),
    b"RAWWEIGHTS": _WEIGHT,
    b"RAWW0000": _WEIGHT,
    b"ANIMKEYS": np.dtype(("<f4", 8)),
    b"SCALEKEYS": np.dtype(("<f4", 4)),
}


class _Sections:
    """The library trusts every count and prints what it does not know, so it gets only checked sections."""

    def __init__(self, data: bytes, first: bytes, what: str) -> None:
        if not data.startswith(first):
            raise InputError(f"this is not an ActorX {what}: it does not start with {first.decode()}")
        self._found: dict[bytes, tuple[Any, memoryview]] = {}
        self.fault = self._find(data)
        """Why not all of the file could be divided into sections. Those before the fault are sound."""

    def _find(self, data: bytes) -> str | None:
        at = 0
        for _ in range(_MOST_SECTIONS):
            if len(data) - at < _HEADER:
                return "the file is cut short"
            header = Section.from_buffer_copy(data, at)
            end = at + _HEADER + header.data_size * header.data_count
            if min(header.data_size, header.data_count) < 0 or end > len(data):
                name = quoted(header.name.decode("latin_1"))
                return f"the section {name} does not fit in the file, which is cut short or corrupt"
            self._found[header.name] = (header, memoryview(data)[at:end])
            if (at := end) == len(data):
                return None
        return f"it has more than {_MOST_SECTIONS} sections, the limit"

    def checked(self, name: bytes, size: int, most: int = int(LARGEST)) -> memoryview:
        """With its header."""
        if name not in self._found:
            raise InputError(self.fault or f"it has no {name.decode()} section")
        header, section = self._found[name]
        if not 0 < header.data_count <= most:
            raise InputError(f"{name.decode()} has {header.data_count:,} entries, and needs 1 to {most:,}")
        if header.data_size != size:
            raise InputError(f"{name.decode()} has entries of an unknown size, {header.data_size} bytes")
        return section

    def records(self, name: bytes) -> NDArray[Any]:
        return np.frombuffer(self.checked(name, _RECORDS[name].itemsize), _RECORDS[name], offset=_HEADER)

    def holds(self, name: bytes) -> bool:
        return name in self._found and self._found[name][0].data_count > 0


def _usable(values: NDArray[Any]) -> NDArray[Any]:
    if not (np.isfinite(values).all() and np.abs(values).max() <= LARGEST):
        raise InputError(f"it holds a position or turn that is not a number within ±{LARGEST:g}")
    return values


def _frame(values: NDArray[Any]) -> Frame:
    """From (bones, 7) positions and quaternions as stored: all but the root's are conjugated."""
    turns = normalised(values[:, 3:])
    turns[1:, :3] *= -1
    return floats(values[:, :3]), turns


def _names(bones: Sequence[Any], encoding: str | None) -> tuple[str, ...]:
    return tuple(stored_name(bone.name, "cp1252", encoding).strip() for bone in bones)


def _parents(bones: Sequence[Any]) -> tuple[int, ...]:
    """The root names itself as its parent."""
    return tuple(
        -1 if place in (0, bone.parent_index) else bone.parent_index for place, bone in enumerate(bones)
    )


def _mesh(name: str, sections: _Sections, skeleton: Skeleton) -> Part:
    points = _usable(sections.records(b"PNTS0000"))
    wedges = sections.records(b"VTXW0000")["point"]
    faces = sections.records(b"FACE3200" if sections.holds(b"FACE3200") else b"FACE0000")["wedges"]
    require_drawable(len(faces))
    if faces.max() >= len(wedges):
        raise InputError("a triangle names a vertex that does not exist")
    # Old exporters write 16 bits of a point's number, and leave rubbish in the other 16.
    wedges = wedges & 0xFFFF if len(points) <= 1 << 16 else wedges
    pulls = np.empty(0, _WEIGHT)
    if len(skeleton.bones) > 1:
        pulls = sections.records(b"RAWW0000" if sections.holds(b"RAWW0000") else b"RAWWEIGHTS")
        _usable(pulls["amount"])
    weights = Weights(pulls["point"].astype(np.intp), pulls["bone"].astype(np.intp), floats(pulls["amount"]))
    return Part.in_rest_pose(name, floats(points), wedges[faces].astype(np.intp), weights, skeleton)


def read_psk(path: Path, encoding: str | None = None) -> Asset:
    data = read_bytes(path)
    sections = _Sections(data, b"ACTRHEAD", "mesh")
    bones = read_psk_stream(BytesIO(sections.checked(b"REFSKELT", _BONE, MOST_BONES))).bones
    rest = floats([[*bone.location, *(getattr(bone.rotation, part) for part in "xyzw")] for bone in bones])
    skeleton = Skeleton(
        _names(bones, encoding), _parents(bones), frame_matrices(_frame(_usable(rest))), mirrored_y=True
    )
    skin, warnings = None, []
    try:
        if sections.holds(b"PNTS0000"):
            skin = Skin.of([_mesh(path.stem, sections, skeleton)])
    except InputError as error:
        warnings.append(located(f"the mesh is left out: {error.cause}", path))
    return Asset(
        path=path,
        skeleton=skeleton,
        skin=skin,
        authority=Authority.MESH,
        warnings=tuple(warnings),
        sources={path: digest(data)},
    )


def _key_frame(keys: NDArray[np.float32], frame: int) -> Frame:
    return _frame(keys[frame])


def read_psa(path: Path, encoding: str | None = None) -> Asset:
    data = read_bytes(path)
    sections = _Sections(data, b"ANIMHEAD", "animation")
    if sections.fault:
        raise InputError(sections.fault)
    tables = [(b"BONENAMES", _BONE, MOST_BONES), (b"ANIMINFO", ctypes.sizeof(Psa.Sequence), MOST_SEQUENCES)]
    try:
        reader = PsaReader(BytesIO(b"".join(sections.checked(*table) for table in tables)))
    except UnicodeDecodeError:
        raise InputError("a sequence's name is not UTF-8 text") from None
    names = _names(reader.bones, encoding)
    config = PsaConfig(path, names, encoding)
    keys = _usable(sections.records(b"ANIMKEYS")[:, :7])
    frames = keys[: len(keys) - len(keys) % len(names)].reshape(-1, len(names), 7)
    clips = []
    for name, sequence in reader.sequences.items():
        first, count = sequence.frame_start_index, sequence.frame_count
        if min(first, count) < 0 or first + count > len(frames):
            raise InputError(f"the sequence {quoted(name.strip())} names frames that the file does not hold")
        if count:
            rate = sequence.fps or DEFAULT_RATE
            decode = partial(_key_frame, frames[first : first + count])
            clip = keyframe_clip(name.strip() or path.stem, rate, count, decode, names, None)
            clips.append(replace(clip, left_to_skeleton=config.left_to_skeleton(name)))
    if not clips:
        raise InputError("none of its sequences has a frame")
    warnings = list(config.warnings)
    if sections.holds(b"SCALEKEYS"):
        scales = _usable(sections.records(b"SCALEKEYS")[:, :3])
        if np.abs(scales - 1).max() > _SAME_SCALE:
            warnings.append(located("its scale keys are not applied", path))
    parents = _parents(reader.bones)
    # Many exporters write no hierarchy here: every bone's parent is then the root, or rubbish.
    in_order = all(-1 <= parent < place for place, parent in enumerate(parents))
    has_hierarchy = in_order and (max(parents) > 0 or len(parents) < 3)
    return Asset(
        path=path,
        skeleton=Skeleton(names, parents, clips[0].sample(0), mirrored_y=True) if has_hierarchy else None,
        authority=Authority.ANIMATION,
        clips=tuple(clips),
        is_animation=True,
        warnings=tuple(warnings),
        sources={path: digest(data)} | config.sources,
    )
