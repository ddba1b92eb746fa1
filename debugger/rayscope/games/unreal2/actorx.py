"""Unreal's ActorX files: `.psk` skeletons and `.psa` animations."""

import ctypes
from collections.abc import Sequence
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
from rayscope.formats.words import quoted
from rayscope.geometry.transforms import floats, normalised
from rayscope.rig.clip import DEFAULT_RATE
from rayscope.rig.keyframes import Frame, frame_matrices, keyframe_clip
from rayscope.rig.skeleton import MOST_BONES, Skeleton
from rayscope.values import LARGEST

MOST_SEQUENCES = 16_384
_MOST_SECTIONS = 256
_HEADER = ctypes.sizeof(Section)
_SAME_SCALE = 1e-3


class _Sections:
    """The library trusts every count and prints what it does not know, so it gets only checked sections."""

    def __init__(self, data: bytes, first: bytes, what: str) -> None:
        if not data.startswith(first):
            raise InputError(f"this is not an ActorX {what}: it does not start with {first.decode()}")
        self._found: dict[bytes, tuple[Any, memoryview]] = {}
        at = 0
        for _ in range(_MOST_SECTIONS):
            if len(data) - at < _HEADER:
                raise InputError("the file is cut short")
            header = Section.from_buffer_copy(data, at)
            end = at + _HEADER + header.data_size * header.data_count
            if min(header.data_size, header.data_count) < 0 or end > len(data):
                name = quoted(header.name.decode("latin_1"))
                raise InputError(
                    f"the section {name} does not fit in the file, which is cut short or corrupt"
                )
            self._found[header.name] = (header, memoryview(data)[at:end])
            if (at := end) == len(data):
                return
        raise InputError(f"it has more than {_MOST_SECTIONS} sections, the limit")

    def checked(self, name: bytes, record: Any, most: int) -> memoryview:
        """With its header."""
        if name not in self._found:
            raise InputError(f"it has no {name.decode()} section")
        header, section = self._found[name]
        if not 0 < header.data_count <= most:
            raise InputError(f"{name.decode()} has {header.data_count:,} entries, and needs 1 to {most:,}")
        if header.data_size != ctypes.sizeof(record):
            raise InputError(f"{name.decode()} has entries of an unknown size, {header.data_size} bytes")
        return section

    def numbers(self, name: bytes, record: Any) -> NDArray[np.float32]:
        """(records, numbers in one)"""
        values = np.frombuffer(self.checked(name, record, int(LARGEST)), "<f4", offset=_HEADER)
        return values.reshape(-1, ctypes.sizeof(record) // values.itemsize)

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


def _names(bones: Sequence[Any]) -> tuple[str, ...]:
    return tuple(bone.name.decode("cp1252", "replace").strip() for bone in bones)


def _parents(bones: Sequence[Any]) -> tuple[int, ...]:
    """The root names itself as its parent."""
    return tuple(
        -1 if place in (0, bone.parent_index) else bone.parent_index for place, bone in enumerate(bones)
    )


def read_psk(path: Path) -> Asset:
    data = read_bytes(path)
    section = _Sections(data, b"ACTRHEAD", "mesh").checked(b"REFSKELT", PsxBone, MOST_BONES)
    bones = read_psk_stream(BytesIO(section)).bones
    rest = floats([[*bone.location, *(getattr(bone.rotation, part) for part in "xyzw")] for bone in bones])
    skeleton = Skeleton(
        _names(bones), _parents(bones), frame_matrices(_frame(_usable(rest))), mirrored_y=True
    )
    return Asset(path=path, skeleton=skeleton, authority=Authority.MESH, sources={path: digest(data)})


def _key_frame(keys: NDArray[np.float32], frame: int) -> Frame:
    return _frame(keys[frame])


def read_psa(path: Path) -> Asset:
    data = read_bytes(path)
    sections = _Sections(data, b"ANIMHEAD", "animation")
    tables = [(b"BONENAMES", PsxBone, MOST_BONES), (b"ANIMINFO", Psa.Sequence, MOST_SEQUENCES)]
    try:
        reader = PsaReader(BytesIO(b"".join(sections.checked(*table) for table in tables)))
    except UnicodeDecodeError:
        raise InputError("a sequence's name is not UTF-8 text") from None
    names = _names(reader.bones)
    keys = _usable(sections.numbers(b"ANIMKEYS", Psa.Key)[:, :7])
    frames = keys[: len(keys) - len(keys) % len(names)].reshape(-1, len(names), 7)
    clips = []
    for name, sequence in reader.sequences.items():
        first, count = sequence.frame_start_index, sequence.frame_count
        if min(first, count) < 0 or first + count > len(frames):
            raise InputError(f"the sequence {quoted(name.strip())} names frames that the file does not hold")
        if count:
            rate = sequence.fps or DEFAULT_RATE
            decode = partial(_key_frame, frames[first : first + count])
            clips.append(keyframe_clip(name.strip() or path.stem, rate, count, decode, names, None))
    if not clips:
        raise InputError("none of its sequences has a frame")
    warnings = []
    if sections.holds(b"SCALEKEYS"):
        scales = _usable(sections.numbers(b"SCALEKEYS", Psa.ScaleKey)[:, :3])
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
        sources={path: digest(data)},
    )
