"""QC model scripts: hitboxes, bones, and the `.smd` files that they name."""

import re
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path, PureWindowsPath

from rayscope.errors import InputError, located
from rayscope.formats.asset import Asset
from rayscope.formats.files import digest
from rayscope.formats.words import number_at, quoted, whole_number_at
from rayscope.games.valve.hbox import Hbox
from rayscope.games.valve.qc_script import Command, Script, Word
from rayscope.games.valve.smd import Model, read_model
from rayscope.geometry.transforms import affine, angles_matrix, floats, vec3
from rayscope.hits.zone import MOST_ZONES
from rayscope.rig.clip import DEFAULT_RATE, Clip
from rayscope.rig.skeleton import MOST_BONES, Skeleton
from rayscope.values import counted

DEFAULT_SET = "default"
MOST_FILE_NAMES = 16_384
_NAMES_LISTED = 3
_MOST_GUESSES = 8
_LONGEST_FOLDER = 512
_OTHER_MODEL_FORMATS = (".dmx", ".fbx", ".obj", ".vrm", ".xsi")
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
class _Reference:
    """What may name an `.smd` file. Options and file names look alike, so there can be several."""

    guesses: list[Word]
    folder: str
    rate: float | None = None


def _number(word: Word) -> float:
    return number_at(word.source, word.text, word.start)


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
        group=whole_number_at(words[0].source, words[0].text, words[0].start),
        bone=words[1].text,
        min=vec3(values[:3]),
        max=vec3(values[3:6]),
        angles=vec3(values[6:9] or (0, 0, 0)),
        name=name.text if name else "",
        radius=values[9] if values[9:] else Hbox.radius,
    )
    return HboxLine(box, head, words[0], words[1], numbers, name)


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - _NAMES_LISTED:,} more" if len(names) > _NAMES_LISTED else ""
    return ", ".join(map(quoted, names[:_NAMES_LISTED])) + more


class Contents:
    """What a script and its includes define. It opens no `.smd` file."""

    def __init__(self, path: Path) -> None:
        self.script = Script(path)
        self.sets: dict[str, list[HboxLine]] = {}
        self.set_names: dict[str, Word] = {}
        """Where each set is last named."""
        self.bones: dict[str, tuple[Word, Word, list[float]]] = {}
        """By name in lower case: name, parent, and position and angles."""
        self.meshes: list[_Reference] = []
        self.animations: dict[str, _Reference] = {}
        self.sequences: list[tuple[str, _Reference]] = []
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
            case "$body" | "$model", [_, file, *_]:
                self.meshes.append(_Reference([file], self._folders[-1]))
            case "$bodygroup", _:
                files = [file for word, file in pairwise(words[1:]) if word.keyword == "studio"]
                self.meshes += [_Reference([file], self._folders[-1]) for file in files]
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

    def _animation(self, command: Command) -> _Reference:
        # Deeper braces hold events, whose words are not options.
        words = [word for word, depth in zip(command.words, command.depths, strict=True) if depth <= 1][1:]
        pairs = pairwise(words)
        rates = [_number(value) for word, value in pairs if word.keyword == "fps"]
        guesses = [word for word in words if word.text.lower().endswith(".smd")][:1]
        if not guesses:
            guesses = words[:1] + [word for word in words[1:] if word.starts_line]
            guesses = [word for word in guesses if word.is_quoted][:1] or guesses[:_MOST_GUESSES]
        return _Reference(guesses, self._folders[-1], rates[-1] if rates and rates[-1] > 0 else None)

    @property
    def sources(self) -> dict[Path, str]:
        return {file.path: digest(file.data) for file in self.script.files}


class _Models:
    """The `.smd` files of one script, each read once. One that is missing or broken is a warning."""

    def __init__(self, contents: Contents) -> None:
        self._contents = contents
        self._top = contents.script.top.path
        self.read: dict[Path, Model | None] = {}
        self._missing: dict[str, None] = {}
        self._faults: list[InputError] = []

    def _find(self, folder: str, name: str) -> Path | None:
        if name.lower().endswith(_OTHER_MODEL_FORMATS):
            return None
        file = name if name.lower().endswith(".smd") else f"{name}.smd"
        # `$cd` often names a folder on its author's machine.
        tries = (str(PureWindowsPath(folder, file)), file, PureWindowsPath(file).name)
        for attempt in tries[: 3 if PureWindowsPath(file).drive else 2]:
            if found := self._contents.script.finder.file(self._top.parent, attempt):
                return found
        return None

    def model(self, reference: _Reference) -> Model | None:
        path = next(
            filter(None, (self._find(reference.folder, word.text) for word in reference.guesses)), None
        )
        if path is None:
            self._missing |= dict.fromkeys(word.text for word in reference.guesses[:1])
            return None
        if path not in self.read:
            try:
                self.read[path] = read_model(path)
            except InputError as error:
                self.read[path] = None
                self._faults.append(error)
        return self.read[path]

    def clip(self, name: str, sequence: _Reference) -> Clip | None:
        named = (self._contents.animations.get(word.text.lower()) for word in sequence.guesses)
        animation = next(filter(None, named), sequence)
        model = self.model(animation)
        return model.clip(name, sequence.rate or animation.rate or DEFAULT_RATE) if model else None

    def warnings(self) -> list[str]:
        found = []
        if names := list(self._missing):
            cause = f"found no .smd for {counted(len(names), 'mesh or animation', 'meshes and animations')}"
            found.append(located(f"{cause}: {_listed(names)}", self._top))
        if faults := self._faults:
            others = f", like {counted(len(faults) - 1, 'other')}" if faults[1:] else ""
            found.append(f"{faults[0]}; this file is left out{others}")
        return found


def _defined_skeleton(contents: Contents, warnings: list[str]) -> Skeleton:
    places = {name: place for place, name in enumerate(contents.bones)}
    names, parents, poses = zip(*contents.bones.values(), strict=True)
    if orphan := next((word for word in parents if word.text and word.text.casefold() not in places), None):
        cause = f"the parent {quoted(orphan.text)} has no $definebone, so its children start at the origin"
        warnings.append(str(orphan.error(cause)))
    return Skeleton(
        tuple(name.text for name in names),
        tuple(places.get(parent.text.casefold(), -1) for parent in parents),
        affine(floats(poses)[:, :3], angles_matrix(floats(poses)[:, 3:])),
    )


def _skeleton(contents: Contents, models: _Models, clips: list[Clip], warnings: list[str]) -> Skeleton | None:
    needed = {line.value.bone.casefold() for lines in contents.sets.values() for line in lines}
    needed |= {parent.text.casefold() for _, parent, _ in contents.bones.values() if parent.text}
    lacking = needed - contents.bones.keys()
    if contents.bones and not lacking:
        return _defined_skeleton(contents, warnings)
    meshes = [model.skeleton for model in map(models.model, contents.meshes) if model]
    others = list(dict.fromkeys(meshes or [clip.source for clip in clips[:1] if clip.source]))
    # Of a body's parts, some carry only their own bones. Some scripts define only a few.
    best = min(others, key=lambda each: len(needed - {*map(str.casefold, each.bones)}), default=None)
    if contents.bones and not (best and len(needed - {*map(str.casefold, best.bones)}) < len(lacking)):
        return _defined_skeleton(contents, warnings)
    return best


def read_qc(path: Path) -> Asset:
    contents = Contents(path)
    models = _Models(contents)
    warnings = list(contents.warnings.values())
    if includes := contents.script.missing_includes:
        cause = f"cannot find {counted(len(includes), 'included file')}: {_listed(list(includes))}"
        warnings.append(str(next(iter(includes.values())).error(cause)))
    clips = [clip for name, sequence in contents.sequences if (clip := models.clip(name, sequence))]
    skeleton = _skeleton(contents, models, clips, warnings)
    return Asset(
        path=path,
        skeleton=skeleton,
        clips=tuple(clips),
        hitbox_sets={
            name: tuple(line.value.zone(index) for index, line in enumerate(lines))
            for name, lines in contents.sets.items()
        },
        warnings=tuple(warnings + models.warnings()),
        sources=contents.sources | {file: model.digest for file, model in models.read.items() if model},
    )
