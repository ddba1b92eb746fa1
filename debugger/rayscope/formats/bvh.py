"""Biovision hierarchy files: a skeleton and one clip."""

import re
from array import array
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from rayscope.errors import InputError, located
from rayscope.formats.asset import Asset, Authority
from rayscope.formats.files import digest
from rayscope.formats.text import TextFile, read_text
from rayscope.formats.words import lines, number_at, numbers_at, quoted, whole_number_at
from rayscope.geometry.transforms import Floats, matrix_quaternion, quaternion_matrix
from rayscope.rig.clip import DEFAULT_RATE, MOST_FRAMES
from rayscope.rig.keyframes import Frame, frame_matrices, keyframe_clip
from rayscope.rig.skeleton import MOST_BONES, Skeleton
from rayscope.values import Vec3, counted

_START = re.compile(r"\bHIERARCHY\s+(?=ROOT\b)|^[ \t]*+(?=ROOT\b)", re.I | re.M)
_WORD = re.compile(r"[{}]|[^\s{}:]+|\Z")
_NAME = re.compile(r"[^\r\n{]*")
_CHANNEL = re.compile(r"([xyz])(position|rotation|scale)")
_MOST_CHANNELS = 9


@dataclass
class _Joint:
    name: str
    parent: int
    offset: Vec3 = (0.0, 0.0, 0.0)
    moves: dict[int, int] = field(default_factory=dict)
    """Axis → its column in a frame."""
    turns: list[tuple[int, int]] = field(default_factory=list)
    """Axis and column, in the order in which they apply."""


class _Parser:
    def __init__(self, source: TextFile) -> None:
        self.source = source
        self.joints: list[_Joint] = []
        self.tips: list[tuple[int, Vec3]] = []
        self.columns = 0
        self.warnings: list[str] = []
        start = _START.search(source.text)
        if start is None:
            raise InputError("this is not a BVH file: it has no HIERARCHY with a ROOT", source.path)
        self.at = start.end()

    def word(self) -> str:
        """Empty at the end of the file."""
        match = _WORD.search(self.source.text, self.at)
        assert match
        self.at = match.end()
        return match[0]

    def unexpected(self, word: str, wanted: str) -> InputError:
        found = f"found {quoted(word)}" if word else "the file is cut short"
        return self.source.error(f"expected {wanted}, but {found}", self.at)

    def expect(self, *words: str) -> None:
        for wanted in words:
            if (word := self.word()).lower() != wanted.lower():
                raise self.unexpected(word, f'"{wanted}"')

    def numeral(self) -> str:
        if word := self.word():
            return word
        raise self.unexpected(word, "a number")

    def vector(self) -> Vec3:
        x, y, z = (number_at(self.source, self.numeral(), self.at) for _ in range(3))
        return x, y, z

    def name(self) -> str:
        """Up to the brace or the line's end, since names hold spaces."""
        match = _NAME.match(self.source.text, self.at)
        assert match
        self.at = match.end()
        self.expect("{")
        return match[0].strip().strip('"')

    def hierarchy(self) -> bool:
        """Whether a MOTION section follows."""
        current = -1
        while True:
            word = self.word()
            keyword = word.upper()
            if max(len(self.joints), len(self.tips)) > MOST_BONES:
                raise self.source.error(f"there are more than {MOST_BONES:,} joints, the limit", self.at)
            if keyword in ("ROOT", "JOINT"):
                self.joints.append(_Joint(self.name() or f"joint {len(self.joints)}", current))
                current = len(self.joints) - 1
            elif current < 0:
                if keyword not in ("MOTION", ""):
                    raise self.unexpected(word, "MOTION")
                return bool(keyword)
            elif keyword == "OFFSET":
                self.joints[current].offset = self.vector()
            elif keyword == "CHANNELS":
                self.channels(self.joints[current])
            elif keyword in ("END", "ENDSITE"):
                self.name()
                self.expect("OFFSET")
                self.tips.append((current, self.vector()))
                self.expect("}")
            elif keyword == "}":
                current = self.joints[current].parent
            else:
                raise self.unexpected(word, 'OFFSET, CHANNELS, JOINT, End Site or "}"')

    def channels(self, joint: _Joint) -> None:
        count = whole_number_at(self.source, self.numeral(), self.at)
        if not 0 <= count <= _MOST_CHANNELS or joint.moves or joint.turns:
            raise self.source.error(f"a joint has one list of 0 to {_MOST_CHANNELS} channels", self.at)
        for _ in range(count):
            word = self.word()
            channel = _CHANNEL.fullmatch(word.lower())
            if channel is None:
                raise self.unexpected(word, "a channel such as Xrotation")
            axis = "xyz".index(channel[1])
            if channel[2] == "position":
                joint.moves[axis] = self.columns
            elif channel[2] == "rotation":
                joint.turns.append((axis, self.columns))
            self.columns += 1

    def motion(self) -> tuple[float, Floats]:
        """Frames a second, and (frames, columns)."""
        source = self.source
        self.expect("Frames")
        stated, stated_at = whole_number_at(source, self.numeral(), self.at), self.at
        if not 0 <= stated <= MOST_FRAMES:
            raise source.error(f"Frames must be 0 to {MOST_FRAMES:,}, not {stated:,}", self.at)
        self.expect("Frame", "Time")
        step = number_at(source, self.numeral(), self.at)
        if step <= 0 and stated > 1:
            raise source.error(f"Frame Time must be above 0, not {step:g}", self.at)
        frames = self.rows()
        mismatch = f"it states {counted(stated, 'frame')} and holds {len(frames):,}"
        # Several exporters miscount by one.
        if self.columns and len(frames) < stated - 1:
            raise source.error(f"{mismatch}: the file is cut short", stated_at)
        if len(frames) != stated:
            self.warnings.append(located(mismatch, source.path, source.line_at(stated_at)))
        return 1 / step if step > 0 else DEFAULT_RATE, frames

    def rows(self) -> Floats:
        """A frame may be wrapped over several lines, but it ends where a line ends."""
        values = array("d")
        pending, frame_at = 0, self.at
        for line in lines(self.source, self.at):
            words = line[0].rstrip("\0\x1a").split(maxsplit=self.columns)
            frame_at = frame_at if pending else line.start()
            pending += len(words)
            if pending > self.columns:
                break
            if len(values) >= MOST_FRAMES * self.columns:
                raise self.source.error(f"there are more than {MOST_FRAMES:,} frames, the limit", frame_at)
            values.frombytes(numbers_at(self.source, words, line.start()).tobytes())
            pending %= self.columns
        if pending:
            cause = f"this frame does not hold {counted(self.columns, 'number')}, one for each channel"
            raise self.source.error(cause, frame_at)
        return np.frombuffer(values).reshape(-1, max(self.columns, 1))


def _frame_decoder(joints: list[_Joint], frames: Floats) -> Callable[[int], Frame]:
    offsets = np.array([joint.offset for joint in joints])
    moves = np.array([[joint.moves.get(axis, -1) for axis in range(3)] for joint in joints])
    slots = max(len(joint.turns) for joint in joints) or 1
    turns = np.array([joint.turns + [(0, -1)] * (slots - len(joint.turns)) for joint in joints])
    axes = np.eye(3)[turns[..., 0]]

    def decode(frame: int) -> Frame:
        row = np.append(frames[frame], 0.0)  # Column −1 is a turn that the joint lacks.
        halves = np.radians(row[turns[..., 1:]]) / 2
        steps = quaternion_matrix(np.concatenate([axes * np.sin(halves), np.cos(halves)], axis=-1))
        rotation = steps[:, 0]
        for slot in range(1, slots):
            rotation = rotation @ steps[:, slot]
        return np.where(moves < 0, offsets, row[moves]), matrix_quaternion(rotation)

    return decode


def read_bvh(path: Path, encoding: str | None = None) -> Asset:
    source = read_text(path, encoding=encoding)
    parser = _Parser(source)
    rate, frames = parser.motion() if parser.hierarchy() else (DEFAULT_RATE, np.empty((0, 0)))
    joints = parser.joints
    if not len(frames):
        parser.warnings.append(located("it has no motion, so the offsets are its pose", path))
        joints = [_Joint(joint.name, joint.parent, joint.offset) for joint in joints]
    decode = _frame_decoder(joints, frames if len(frames) else np.empty((1, 0)))
    names = tuple(joint.name for joint in joints)
    parents = tuple(joint.parent for joint in joints)
    skeleton = Skeleton(names, parents, frame_matrices(decode(0)), up="y", tips=tuple(parser.tips))
    clips = (keyframe_clip(path.stem, rate, len(frames), decode, names, skeleton),) if len(frames) else ()
    return Asset(
        path=path,
        skeleton=skeleton,
        authority=Authority.ANIMATION,
        clips=clips,
        is_animation=bool(clips),
        warnings=tuple(parser.warnings),
        sources={path: digest(source.data)},
    )
