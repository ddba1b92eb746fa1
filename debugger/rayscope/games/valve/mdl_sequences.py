"""The sequences of a GoldSrc model, in the model itself or in the numbered files beside it."""

import math
import struct
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np

from rayscope.errors import InputError
from rayscope.formats.files import digest, read_bytes
from rayscope.formats.lookup import Finder
from rayscope.formats.model_file import first_of
from rayscope.formats.words import quoted
from rayscope.games.valve.mdl_bytes import ModelBytes, layout, sound
from rayscope.games.valve.smd import euler_turns
from rayscope.geometry.transforms import Floats, axis_rotation, matrix_quaternion
from rayscope.rig.blend import Parameter, blend
from rayscope.rig.clip import DEFAULT_RATE, Clip
from rayscope.rig.keyframes import Frame, keyframe_clip
from rayscope.rig.skeleton import Skeleton

MOST_SEQUENCES = 4096
MOST_SEQUENCE_FILES = 256
MOST_BLENDS = 16
MOST_FRAMES = 8192

_SEQUENCE = layout(
    176,
    name=(0, "S32"),
    rate=(32, "<f4"),
    frames=(56, "<i4"),
    motion=(68, "<i4"),
    motion_bone=(72, "<i4"),
    blends=(120, "<i4"),
    at=(124, "<i4"),
    blend_axes=(128, "<2i4"),
    blend_ends=(136, "<(2,2)f4"),
    file=(156, "<i4"),
)
_SEQUENCE_FILE = layout(104, name=(32, "S64"))
_OFFSETS = np.dtype("<6u2")
"""From a bone's record to the keys of each of its values, or 0 where that keeps the bone table's."""
_RUN, _KEY = struct.Struct("BB"), struct.Struct("<h")
_AXES = {1: "X", 2: "Y", 4: "Z", 8: "XR", 16: "YR", 32: "ZR"}
_TURNED_BACK = axis_rotation(2, -math.pi / 2)
"""The compiler turns each sequence a quarter, to face +X, and leaves the bone table facing −Y."""


def _key(data: bytes, at: int, frame: int) -> int:
    """Keys come in runs: how many are stored, how many frames they span, and the keys. The last one holds."""
    while True:
        stored, spanned = _RUN.unpack_from(data, at)
        if not spanned:
            raise struct.error
        if frame < spanned:
            return int(_KEY.unpack_from(data, at + 2 * min(frame + 1, stored))[0])
        frame, at = frame - spanned, at + 2 * (stored + 1)


class Sequences:
    def __init__(self, path: Path, file: ModelBytes, skeleton: Skeleton, rest: Floats, steps: Floats) -> None:
        """`rest` and `steps` are (bones, 6): the bone table's values, and what one unit of a key adds."""
        self._path, self._skeleton, self._rest, self._steps = path, skeleton, rest, steps
        self._model, self._finder = file, Finder()
        self._roots = np.array(skeleton.parents) < 0
        self._read: dict[Path, ModelBytes] = {}
        self.warnings: list[str] = []

    @property
    def sources(self) -> dict[Path, str]:
        return {path: digest(file.data) for path, file in self._read.items()}

    def clips(self, table: list[int], files: list[int]) -> tuple[Clip, ...]:
        """Each argument is the count and the offset of a table."""
        try:
            sequences = self._model.table(_SEQUENCE, table[0], table[1], "sequences", MOST_SEQUENCES)
            names = self._model.table(
                _SEQUENCE_FILE, files[0], files[1], "sequence files", MOST_SEQUENCE_FILES
            )
        except InputError as error:
            self.warnings.append(f"its sequences are left out: {error.cause}")
            return ()
        clips = []
        faults: dict[str, list[str]] = {}
        # Keys fit only the model that they were compiled with, so one misfit condemns its whole file.
        misfits = {
            int(each["file"]) for each in sequences if each["file"] and self._misfits(each, names["name"])
        }
        for number, sequence in enumerate(sequences):
            name = self._model.name(sequence["name"]) or f"sequence {number}"
            try:
                if sequence["file"] in misfits:
                    raise InputError("the numbered files beside the model were compiled with another one")
                clips.append(self._clip(name, sequence, self._file(int(sequence["file"]), names["name"])))
            except InputError as error:
                faults.setdefault(error.cause, []).append(name)
        self.warnings += [f"left out the sequence {first_of(lost)}: {why}" for why, lost in faults.items()]
        return tuple(clips)

    def _misfits(self, sequence: Any, stored_names: Any) -> bool:
        """Its keys start among their own offsets, as they do when these were written for fewer bones."""
        try:
            file = self._file(int(sequence["file"]), stored_names)
            offsets = file.table(_OFFSETS, len(self._rest), sequence["at"], "keys")
        except InputError:
            return False
        left = np.arange(len(offsets), 0, -1)[:, None] * _OFFSETS.itemsize
        return bool(((offsets > 0) & (offsets < left)).any())

    def _file(self, number: int, stored_names: Any) -> ModelBytes:
        """A renamed model may have its files under the new name, or under the one that it stores."""
        if not number:
            return self._model
        if not 0 < number < len(stored_names):
            raise InputError("it is in a file that the model does not list")
        own, stored = (
            f"{self._path.stem}{number:02}.mdl",
            PureWindowsPath(self._model.name(stored_names[number])),
        )
        path = self._finder.file(self._path.parent, own) or self._finder.file(self._path.parent, stored.name)
        if path is None:
            raise InputError(f"{own} is not beside the model")
        if path not in self._read:
            self._read[path] = ModelBytes(read_bytes(path))
        if not self._read[path].data.startswith(b"IDSQ"):
            raise InputError(f"{path.name} is not a file of sequences")
        return self._read[path]

    def _clip(self, name: str, sequence: Any, file: ModelBytes) -> Clip:
        count, frames, bones = int(sequence["blends"]), max(int(sequence["frames"]), 1), len(self._rest)
        if not 0 < count <= MOST_BLENDS or frames > MOST_FRAMES:
            raise InputError(f"it must blend 1 to {MOST_BLENDS} animations of up to {MOST_FRAMES:,} frames")
        file.table(_OFFSETS, count * bones, sequence["at"], "keys")
        rate = float(sequence["rate"]) if sequence["rate"] > 0 else DEFAULT_RATE
        starts = [int(sequence["at"]) + each * bones * _OFFSETS.itemsize for each in range(count)]
        clips = [
            keyframe_clip(
                name,
                rate,
                frames,
                partial(self._frame, sequence, file, at),
                self._skeleton.names,
                self._skeleton,
            )
            for at in starts
        ]
        if count == 1:
            return clips[0]
        # Half-Life blends a row or two by two, and Counter-Strike three by three.
        width = math.isqrt(count) if math.isqrt(count) ** 2 == count else count
        ranges = sound(sequence["blend_ends"], "its blend").T.tolist()
        parameters = [
            Parameter(_AXES.get(axis, unnamed), *(ends if ends[0] != ends[1] else (-(width % 2), 1.0)))
            for axis, ends, unnamed in zip(
                sequence["blend_axes"].tolist(), ranges, ("across", "down"), strict=True
            )
        ]
        grid = tuple(tuple(clips[at : at + width]) for at in range(0, count, width))
        return blend(name, grid, parameters[: 1 + (len(grid) > 1)])

    def _frame(self, sequence: Any, file: ModelBytes, at: int, frame: int) -> Frame:
        offsets = file.table(_OFFSETS, len(self._rest), at, "keys").tolist()
        try:
            keys = [
                [offset and _key(file.data, at + bone * _OFFSETS.itemsize + offset, frame) for offset in own]
                for bone, own in enumerate(offsets)
            ]
        except struct.error:
            name = quoted(self._model.name(sequence["name"]))
            raise InputError(
                f"the keys of the sequence {name} are cut short or corrupt", self._path
            ) from None
        values = self._rest + self._steps * keys
        positions, turns = values[:, :3], euler_turns(values[:, 3:])
        if 0 <= sequence["motion_bone"] < len(values):
            # The game moves the whole model along these axes instead.
            positions[sequence["motion_bone"], sequence["motion"] & np.array([1, 2, 4]) != 0] = 0
        positions[self._roots] = positions[self._roots] @ _TURNED_BACK.T
        turns[self._roots] = _TURNED_BACK @ turns[self._roots]
        return positions, matrix_quaternion(turns)
