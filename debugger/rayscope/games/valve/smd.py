"""Studiomdl data files: a skeleton and its frames. The mesh is not read."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rayscope.errors import InputError
from rayscope.formats.asset import Asset, Authority
from rayscope.formats.files import digest
from rayscope.formats.text import TextFile, read_text
from rayscope.formats.words import lines, numbers_at, quoted, whole_number_at
from rayscope.geometry.solids import Indices
from rayscope.geometry.transforms import Floats, angles_matrix, matrix_quaternion
from rayscope.rig.clip import DEFAULT_RATE, MOST_FRAMES, Clip
from rayscope.rig.keyframes import Frame, frame_matrices, keyframe_clip
from rayscope.rig.skeleton import MOST_BONES, Skeleton
from rayscope.values import LARGEST

_NODE = re.compile(r'(\S++)\s++(?:"([^"]*+)"|(\S++))\s*+([^\s/#;]++)')
_COMMENT = re.compile(r"//|[#;]")
_KEY_WORDS = 7
"""A bone's number, its position and its angles."""
_BATCH = 4096


@dataclass(frozen=True, eq=False)
class _Keys:
    """The keys that are written, sorted by bone and then by frame."""

    places: Indices
    """(keys,): bone × frames + frame."""
    values: Floats
    """(keys, 6)"""
    bones: int
    frames: int

    def decode(self, frame: int) -> Frame:
        """A bone that the frame leaves out keeps its last value."""
        firsts = np.arange(self.bones) * self.frames
        latest = np.searchsorted(self.places, firsts + frame, side="right") - 1
        written = (latest >= 0) & (self.places[latest] >= firsts)
        values = np.where(written[:, None], self.values[latest], 0.0)
        return values[:, :3], matrix_quaternion(angles_matrix(np.degrees(values[:, [4, 5, 3]])))


@dataclass(frozen=True, eq=False)
class Model:
    skeleton: Skeleton
    has_mesh: bool
    digest: str
    keys: _Keys

    def clip(self, name: str, rate: float = DEFAULT_RATE) -> Clip:
        return keyframe_clip(
            name, rate, self.keys.frames, self.keys.decode, self.skeleton.names, self.skeleton
        )


class _Parser:
    def __init__(self, source: TextFile) -> None:
        self._source = source
        self._lines = (line for line in lines(source) if not line[0].startswith(("//", "#", ";")))
        self._times: set[int] = set()

    def has_triangles(self) -> bool:
        first = next(self._lines, None) if self._reaches("triangles") else None
        return first is not None and _plain(first[0]).lower() != "end"

    def _reaches(self, section: str) -> bool:
        initials = section[0] + section[0].upper()
        return any(line[0][0] in initials and _plain(line[0]).lower() == section for line in self._lines)

    def _section(self, name: str) -> Iterator[re.Match[str]]:
        if not self._reaches(name):
            raise InputError(f'it has no "{name}" section: it is cut short, or not an SMD file')
        for line in self._lines:
            if line[0][0] in "eE" and _plain(line[0]).lower() == "end":
                return
            yield line
        raise self._source.error(f'"{name}" has no "end": the file is cut short', len(self._source.text) - 1)

    def nodes(self) -> tuple[dict[int, int], tuple[str, ...], tuple[int, ...]]:
        """Each node's place by its number in the file, and their names and parents."""
        source = self._source
        nodes: dict[int, tuple[str, int, int]] = {}
        for line in self._section("nodes"):
            at, node = line.start(), _NODE.match(line[0])
            if node is None:
                raise source.error(f'expected number "name" parent, but found {quoted(line[0])}', at)
            own, parent = whole_number_at(source, node[1], at), whole_number_at(source, node[4], at)
            if own in nodes:
                raise source.error(f"two bones have the number {own}", at)
            if len(nodes) == MOST_BONES:
                raise source.error(f"there are more than {MOST_BONES:,} bones, the limit", at)
            nodes[own] = (node[2] or node[3] or f"bone {own}", parent, at)
        places = {own: place for place, own in enumerate(nodes)}
        for _, parent, at in nodes.values():
            if parent != -1 and parent not in places:
                raise source.error(f"no bone has the parent's number, {parent}", at)
        parents = tuple(places.get(parent, -1) for _, parent, _ in nodes.values())
        return places, tuple(name for name, _, _ in nodes.values()), parents

    def _batches(self) -> Iterator[tuple[list[list[str]], list[int], list[int]]]:
        """The words of some keys, with each one's time and offset in the text."""
        rows: list[list[str]] = []
        times: list[int] = []
        offsets: list[int] = []
        time = None
        for line in self._section("skeleton"):
            words = _plain(line[0]).split(maxsplit=_KEY_WORDS)
            if len(words) == 2 and words[0].lower() == "time":
                time = whole_number_at(self._source, words[1], line.start())
                self._times.add(time)
            elif time is None or len(words) != _KEY_WORDS:
                wanted = '"time 0"' if time is None else "a bone's number, position and angles"
                raise self._source.error(f"expected {wanted}, but found {quoted(line[0])}", line.start())
            else:
                rows.append(words)
                times.append(time)
                offsets.append(line.start())
                if len(rows) == _BATCH:
                    yield rows, times, offsets
                    rows, times, offsets = [], [], []
        if rows:
            yield rows, times, offsets

    def _table(self, rows: list[list[str]], offsets: list[int], places: dict[int, int]) -> Floats:
        """(rows, 7), with each bone's place for its number."""
        try:
            table = np.array(rows, dtype=np.float64)
        except ValueError:
            table = np.array(np.nan)
        if not np.abs(table).max() <= LARGEST:
            table = np.array([numbers_at(self._source, *row) for row in zip(rows, offsets, strict=True)])
        bones = [places.get(number, -1) for number in table[:, 0].tolist()]
        if -1 in bones:
            row = bones.index(-1)
            raise self._source.error(f"no bone has the number {rows[row][0]}", offsets[row])
        table[:, 0] = bones
        return table

    def keys(self, places: dict[int, int]) -> _Keys:
        batches = [
            np.column_stack([times, self._table(rows, offsets, places)])
            for rows, times, offsets in self._batches()
        ]
        if not batches:
            raise InputError('its "skeleton" section holds no pose')
        first, last = min(self._times), max(self._times)
        if last - first >= MOST_FRAMES:
            raise InputError(f"times {first:,} to {last:,} are more than {MOST_FRAMES:,} frames, the limit")
        table, frames = np.concatenate(batches), last - first + 1
        keys = (table[:, 1] * frames + table[:, 0] - first).astype(np.intp)
        order = np.argsort(keys, kind="stable")
        return _Keys(keys[order], table[order, 2:], len(places), frames)


def _plain(line: str) -> str:
    return _COMMENT.split(line, maxsplit=1)[0].strip()


def read_model(path: Path) -> Model:
    source = read_text(path)
    parser = _Parser(source)
    try:
        places, names, parents = parser.nodes()
        keys = parser.keys(places)
        skeleton = Skeleton(names, parents, frame_matrices(keys.decode(0)))
    except InputError as error:
        raise InputError(error.cause, path, error.line) from None
    return Model(skeleton, parser.has_triangles(), digest(source.data), keys)


def read_smd(path: Path) -> Asset:
    model = read_model(path)
    moves = not model.has_mesh or model.keys.frames > 1
    return Asset(
        path=path,
        skeleton=model.skeleton,
        authority=Authority.MESH if model.has_mesh else Authority.ANIMATION,
        clips=(model.clip(path.stem),) if moves else (),
        is_animation=moves,
        sources={path: model.digest},
    )
