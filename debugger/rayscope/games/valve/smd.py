"""Studiomdl data files: a skeleton, its frames and perhaps a mesh."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from rayscope.errors import InputError, located
from rayscope.formats.asset import Asset, Authority
from rayscope.formats.files import digest
from rayscope.formats.text import TextFile, read_text
from rayscope.formats.words import numbers_at, quoted, whole_number_at
from rayscope.games.valve.smd_mesh import read_triangles
from rayscope.games.valve.smd_text import Outline, Section, without_comment
from rayscope.geometry.transforms import Floats, Indices, affine, angles_matrix, matrix_quaternion
from rayscope.rig.clip import DEFAULT_RATE, MOST_FRAMES, Clip
from rayscope.rig.keyframes import Frame, keyframe_clip
from rayscope.rig.skeleton import MOST_BONES, Skeleton
from rayscope.rig.skin import Skin
from rayscope.values import LARGEST

_NODE = re.compile(r'(\S++)\s++(?:"([^"]*+)"|(\S++))\s*+([^\s/#;]++)')
_KEY_WORDS = 7
"""A bone's number, its position and its angles."""
_BATCH = 4096


def euler_turns(radians: Floats) -> Floats:
    """(bones, 3) about X, Y and Z → (bones, 3, 3)."""
    return angles_matrix(np.degrees(radians[:, [1, 2, 0]]))


@dataclass(frozen=True, eq=False)
class _Keys:
    """The keys that are written, sorted by bone and then by frame."""

    places: Indices
    """(keys,): bone × frames + frame."""
    values: Floats
    """(keys, 6)"""
    bones: int
    frames: int

    def pose(self, frame: int) -> tuple[Floats, Floats]:
        """Positions and (bones, 3, 3) turns. A bone that the frame leaves out keeps its last value."""
        firsts = np.arange(self.bones) * self.frames
        latest = np.searchsorted(self.places, firsts + frame, side="right") - 1
        written = (latest >= 0) & (self.places[latest] >= firsts)
        values = np.where(written[:, None], self.values[latest], 0.0)
        return values[:, :3], euler_turns(values[:, 3:])


class Model:
    """Its bones, first frame and count of frames are read at once, and the rest when it is first used."""

    rate = DEFAULT_RATE
    """The file states none."""

    def __init__(self, source: TextFile) -> None:
        self.path, self.digest = source.path, digest(source.data)
        outline = Outline(replace(source, data=b""))
        self._places, names, parents = _nodes(outline.required("nodes"))
        self._keys = outline.required("skeleton")
        times = outline.times(self._keys)
        self._first, last = min(times, default=(0, 0))[0], max(times, default=(0, 0))[0]
        self.frames = last - self._first + 1
        if self.frames > MOST_FRAMES:
            raise InputError(
                f"times {self._first:,} to {last:,} are more than {MOST_FRAMES:,} frames, the limit"
            )
        opening = max((at for time, at in times if time == self._first), default=0)
        stop = next((at for _, at in times if at > opening), self._keys.stop)
        keys = self._read_keys(replace(self._keys, stop=stop)) or self.keys
        self.skeleton = Skeleton(names, parents, affine(*keys.pose(0)))
        self._triangles = outline.optional("triangles")
        self.has_mesh = bool(self._triangles and any(self._triangles.lines()))

    @cached_property
    def keys(self) -> _Keys:
        """A fault in them is an `InputError` that names the file and the line."""
        if keys := self._read_keys(self._keys):
            return keys
        raise InputError('its "skeleton" section holds no pose', self.path)

    def clip(self, name: str, rate: float = DEFAULT_RATE) -> Clip:
        return keyframe_clip(name, rate, self.frames, self._frame, self.skeleton.names, self.skeleton)

    def _frame(self, frame: int) -> Frame:
        positions, turns = self.keys.pose(frame)
        return positions, matrix_quaternion(turns)

    @property
    def skin(self) -> Skin | None:
        """One part, named after the file."""
        return self._mesh[0]

    @property
    def warnings(self) -> tuple[str, ...]:
        """About the mesh, which this reads."""
        return self._mesh[1]

    @cached_property
    def _mesh(self) -> tuple[Skin | None, tuple[str, ...]]:
        if not (self._triangles and self.has_mesh):
            return None, ()
        try:
            part = read_triangles(self.path.stem, self._triangles, self._places, self.skeleton)
        except InputError as error:
            return None, (located(f"the mesh is left out: {error.cause}", self.path, error.line),)
        unclosed = located('"triangles" has no "end", so the mesh may be cut short', self.path)
        return Skin.of([part]), () if self._triangles.is_closed else (unclosed,)

    def _read_keys(self, section: Section) -> _Keys | None:
        batches = [
            np.column_stack([times, _table(section.source, rows, offsets, self._places)])
            for rows, times, offsets in _batches(section)
        ]
        if not batches:
            return None
        table = np.concatenate(batches)
        keys = (table[:, 1] * self.frames + table[:, 0] - self._first).astype(np.intp)
        order = np.argsort(keys, kind="stable")
        return _Keys(keys[order], table[order, 2:], len(self._places), self.frames)


@lru_cache(maxsize=1)
def _nodes(section: Section) -> tuple[dict[int, int], tuple[str, ...], tuple[int, ...]]:
    """Each node's place by its number in the file, and their names and parents.

    The animations of one model all list the same nodes, so the last answer is kept.
    """
    source = section.source
    nodes: dict[int, tuple[str, int, int]] = {}
    for line in section.lines():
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


def _batches(section: Section) -> Iterator[tuple[list[list[str]], list[int], list[int]]]:
    """The words of some keys, with each one's time and offset in the text."""
    rows: list[list[str]] = []
    times: list[int] = []
    offsets: list[int] = []
    time = None
    for line in section.lines():
        words = without_comment(line[0]).split(maxsplit=_KEY_WORDS)
        if len(words) == 2 and words[0].lower() == "time":
            time = whole_number_at(section.source, words[1], line.start())
        elif time is None or len(words) != _KEY_WORDS:
            wanted = '"time 0"' if time is None else "a bone's number, position and angles"
            raise section.source.error(f"expected {wanted}, but found {quoted(line[0])}", line.start())
        else:
            rows.append(words)
            times.append(time)
            offsets.append(line.start())
            if len(rows) == _BATCH:
                yield rows, times, offsets
                rows, times, offsets = [], [], []
    if rows:
        yield rows, times, offsets


def _table(source: TextFile, rows: list[list[str]], offsets: list[int], places: dict[int, int]) -> Floats:
    """(rows, 7), with each bone's place for its number."""
    try:
        table = np.array(rows, dtype=np.float64)
    except ValueError:
        table = np.array(np.nan)
    if not np.abs(table).max() <= LARGEST:
        table = np.array([numbers_at(source, *row) for row in zip(rows, offsets, strict=True)])
    bones = [places.get(number, -1) for number in table[:, 0].tolist()]
    if -1 in bones:
        row = bones.index(-1)
        raise source.error(f"no bone has the number {rows[row][0]}", offsets[row])
    table[:, 0] = bones
    return table


def read_model(path: Path, encoding: str | None = None) -> Model:
    try:
        return Model(read_text(path, encoding=encoding))
    except InputError as error:
        raise InputError(error.cause, path, error.line) from None


def read_smd(path: Path, encoding: str | None = None) -> Asset:
    model = read_model(path, encoding)
    # Asking for the keys reads them all, so a file that is given by name shows its faults as it opens.
    moves = model.keys.frames > 1 or not model.has_mesh
    return Asset(
        path=path,
        skeleton=model.skeleton,
        skin=model.skin,
        authority=Authority.MESH if model.has_mesh else Authority.ANIMATION,
        clips=(model.clip(path.stem),) if moves else (),
        is_animation=moves,
        warnings=model.warnings,
        sources={path: model.digest},
    )
