"""What a QC script and its includes define: hitboxes, bones, and the files that they name."""

import re
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path, PureWindowsPath

from rayscope.errors import InputError
from rayscope.formats.files import digest
from rayscope.formats.words import number_at, whole_number_at
from rayscope.games.valve.hbox import Hbox
from rayscope.games.valve.qc_script import Command, Script, Word
from rayscope.geometry.transforms import vec3
from rayscope.hits.zone import MOST_ZONES
from rayscope.rig.blend import Parameter
from rayscope.rig.skeleton import MOST_BONES

DEFAULT_SET = "default"
MOST_FILE_NAMES = 16_384
_MOST_GUESSES = 128
_LONGEST_FOLDER = 512
_UNAPPLIED = ("$hierarchy", "$heirarchy", "$insertbone", "$mirrorbone", "$realignbones", "$forcerealign")
"""Commands that move bones."""
_UNAPPLIED_OPTIONS = ("delta", "predelta", "subtract", "presubtract", "addlayer", "blendlayer", "weightlist")
"""Options by which a sequence is not simply its file's poses."""
_STARTS_AS_NUMBER = re.compile(r"[-+−.\d]")
_HBOX_FORM = '$hbox group "bone" x y z x y z [pitch yaw roll radius] ["name"]'


@dataclass(frozen=True)
class HboxLine:
    value: Hbox
    head: Word
    group: Word
    bone: Word
    numbers: list[Word]
    """Two points, then perhaps three angles, then perhaps the radius."""
    name: Word | None

    @property
    def last(self) -> Word:
        return max(self.numbers[-1], self.name or self.head, key=lambda word: word.end)


@dataclass(frozen=True)
class Mesh:
    name: str
    file: Word
    folder: str
    group: str | None = None
    shown: bool = True


@dataclass(frozen=True)
class Animation:
    """A `$sequence` or an `$animation`."""

    guesses: list[Word]
    """What may name its files. Options and file names look alike, so only looking for them tells."""
    folder: str
    rate: float | None = None
    frames: tuple[int, int] | None = None
    """The first and the last that are used."""
    parameters: list[Parameter] = field(default_factory=list)
    width: int | None = None
    """Of the grid of files that it blends."""
    unapplied: str = ""


def _number(word: Word) -> float:
    return number_at(word.source, word.text, word.start)


def _whole_number(word: Word) -> int:
    return whole_number_at(word.source, word.text, word.start)


def _hbox_line(command: Command) -> HboxLine:
    head, words = command.head, command.words
    extra: list[Word] = []
    for word in words[8:]:
        if word.starts_line:
            if _STARTS_AS_NUMBER.match(word.keyword):
                raise word.error("a $hbox's angles and radius must be on the line of its last point")
            break
        extra.append(word)
    numbers = words[2:8] + [word for word in extra if _STARTS_AS_NUMBER.match(word.keyword)]
    names = [word for word in extra if not _STARTS_AS_NUMBER.match(word.keyword)]
    if len(numbers) not in (6, 9, 10) or len(names) > 1:
        raise head.error(f"expected {_HBOX_FORM}")
    values = [_number(word) for word in numbers]
    name = names[0] if names else None
    box = Hbox(
        group=_whole_number(words[0]),
        bone=words[1].text,
        min=vec3(values[:3]),
        max=vec3(values[3:6]),
        angles=vec3(values[6:9] or (0, 0, 0)),
        name=name.text if name else "",
        radius=values[9] if values[9:] else Hbox.radius,
    )
    return HboxLine(box, head, words[0], words[1], numbers, name)


class Contents:
    """What a script and its includes define. It opens no `.smd` file."""

    def __init__(self, path: Path, encoding: str | None = None) -> None:
        self.script = Script(path, encoding)
        self.sets: dict[str, list[HboxLine]] = {}
        self.set_names: dict[str, Word] = {}
        """Where each set is last named."""
        self.bones: dict[str, tuple[Word, Word, list[float]]] = {}
        """By name in lower case: name, parent, and position and angles."""
        self.meshes: list[Mesh] = []
        self.animations: dict[str, Animation] = {}
        self.sequences: list[tuple[str, Animation]] = []
        self.renamed: dict[str, str] = {}
        self.hit_groups: dict[str, int] = {}
        """Both by a bone's name in lower case."""
        self.warnings: dict[str, str] = {}
        """By the command that they are about, so that each is given once."""
        self._set, self._boxes, self._folders = DEFAULT_SET, 0, [""]
        is_script = False
        for command in self.script.commands():
            self._run(command)
            is_script = True
        if not is_script and not self.script.missing_includes:
            raise InputError("it holds no QC command, such as $hbox", path)

    def _warn(self, word: Word, cause: str) -> None:
        if word.keyword not in self.warnings:
            self.warnings[word.keyword] = str(word.error(cause))

    def _run(self, command: Command) -> None:
        head, words = command.head, command.words
        match head.keyword, words:
            case "$hbox", _:
                self._boxes += 1
                if self._boxes > MOST_ZONES:
                    raise head.error(f"there are more than {MOST_ZONES:,} hitboxes, the limit")
                self.sets.setdefault(self._set, []).append(_hbox_line(command))
            case "$hboxset", [name, *_]:
                self._set = name.text
                self.sets.setdefault(name.text, [])
                self.set_names[name.text] = name
            case "$definebone", _:
                self._define_bone(head, words)
            case "$renamebone", [old, new, *_]:
                self.renamed[old.text.casefold()] = new.text
            case "$hgroup", [group, bone, *_]:
                self.hit_groups[bone.text.casefold()] = _whole_number(group)
            case "$body" | "$model", [name, file, *_]:
                self.meshes.append(Mesh(name.text, file, self._folders[-1]))
            case "$bodygroup", [name, *entries]:
                first = next((word for word in entries if word.keyword in ("studio", "blank")), None)
                self.meshes += [
                    Mesh(
                        f"{name.text}/{PureWindowsPath(file.text).name.removesuffix('.smd')}",
                        file,
                        self._folders[-1],
                        name.text,
                        word is first,
                    )
                    for word, file in pairwise(entries)
                    if word.keyword == "studio"
                ]
            case "$sequence", [name, _, *_]:
                self.sequences.append((name.text, self._animation(command)))
            case "$animation", [name, _, *_]:
                self.animations[name.text.lower()] = self._animation(command)
            case "$cd", [folder, *_]:
                self._folders[-1] = folder.text
            case "$pushd", [folder, *_]:
                self._folders.append(str(PureWindowsPath(self._folders[-1], folder.text)))
            case "$popd", _:
                self._folders = self._folders[:-1] or [""]
            case "$scale", [scale, *_] if _number(scale) != 1:
                self._warn(head, f"$scale {scale.text} is not applied, so hitboxes and bones may not match")
            case keyword, _ if keyword in _UNAPPLIED:
                self._warn(head, f"{head.text} is not applied, so bones may lie elsewhere in the game")
            case "$if" | "$ifdef" | "$ifndef", _:
                self._warn(head, f"{head.text} is not evaluated: every branch is read")
        if max(len(self._folders), len(self._folders[-1])) > _LONGEST_FOLDER:
            raise head.error(f"this folder is over the limit of {_LONGEST_FOLDER} letters or levels")
        if len(self.meshes) + len(self.sequences) + len(self.animations) > MOST_FILE_NAMES:
            raise head.error(f"it names more than {MOST_FILE_NAMES:,} meshes and animations, the limit")

    def _define_bone(self, head: Word, words: list[Word]) -> None:
        if len(words) < 8:
            raise head.error('expected $definebone "name" "parent" x y z pitch yaw roll')
        if len(self.bones) == MOST_BONES:
            raise head.error(f"there are more than {MOST_BONES:,} bones, the limit")
        self.bones.setdefault(words[0].text.casefold(), (words[0], words[1], [*map(_number, words[2:8])]))

    def _animation(self, command: Command) -> Animation:
        # Deeper braces hold events, whose words are not options.
        words = [word for word, depth in zip(command.words, command.depths, strict=True) if depth <= 1][1:]

        def after(count: int, *keywords: str) -> list[list[Word]]:
            """What follows each use of an option, where it is all there and ends in a number."""
            found = (
                words[at + 1 : at + 1 + count] for at, word in enumerate(words) if word.keyword in keywords
            )
            return [each for each in found if len(each) == count and _STARTS_AS_NUMBER.match(each[-1].text)]

        rates = [rate for (word,) in after(1, "fps") if (rate := _number(word)) > 0]
        ranges = [(_whole_number(first), _whole_number(last)) for first, last in after(2, "frame", "frames")]
        widths = [_whole_number(word) for (word,) in after(1, "blendwidth")]
        parameters = [
            Parameter(name.text, _number(start), _number(end)) for name, start, end in after(3, "blend")
        ]
        # What follows an option is that option's, and never one of the animation's own files.
        takes_name = {
            *_UNAPPLIED_OPTIONS[2:],
            "blend",
            "blendref",
            "blendcomp",
            "blendcenter",
            "activity",
            "alignto",
            "match",
        }
        guesses = [
            word for before, word in pairwise([command.head, *words]) if before.keyword not in takes_name
        ]
        guesses = [
            word for word in guesses if word.is_quoted or not _STARTS_AS_NUMBER.match(word.text)
        ] or words[:1]
        return Animation(
            guesses[:_MOST_GUESSES],
            self._folders[-1],
            rates[-1] if rates else None,
            ranges[-1] if ranges else None,
            parameters[:2],
            widths[-1] if widths else None,
            ", ".join(dict.fromkeys(word.keyword for word in words if word.keyword in _UNAPPLIED_OPTIONS)),
        )

    @property
    def sources(self) -> dict[Path, str]:
        return {file.path: digest(file.data) for file in self.script.files}
