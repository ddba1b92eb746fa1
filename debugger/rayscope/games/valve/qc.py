"""QC model scripts: their hitboxes, with the skeleton, mesh and clips of the files that they name."""

import math
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from rayscope.errors import InputError, located
from rayscope.formats.asset import Asset, ZoneSet
from rayscope.formats.words import quoted
from rayscope.games.valve.auto_boxes import automatic_boxes
from rayscope.games.valve.qc_contents import DEFAULT_SET, Animation, Contents, Mesh
from rayscope.games.valve.qc_fbx import FbxModel
from rayscope.games.valve.qc_writer import SCRIPT_FORMAT
from rayscope.games.valve.smd import Model, read_model
from rayscope.geometry.transforms import affine, angles_matrix, floats
from rayscope.rig.blend import Parameter, blend
from rayscope.rig.clip import Clip
from rayscope.rig.skeleton import Skeleton
from rayscope.rig.skin import Skin
from rayscope.values import counted

_NAMES_LISTED = 3
_OTHER_MODEL_FORMATS = (".dmx", ".obj", ".vrm", ".xsi")
_MODEL_FORMATS = (".smd", ".fbx")


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - _NAMES_LISTED:,} more" if len(names) > _NAMES_LISTED else ""
    return ", ".join(map(quoted, names[:_NAMES_LISTED])) + more


class _Models:
    """The model files of one script, each read once. One that is missing or broken is a warning."""

    def __init__(self, contents: Contents) -> None:
        self._contents = contents
        self._top = contents.script.top.path
        self.read: dict[Path, Model | FbxModel | None] = {}
        self._missing: dict[str, None] = {}
        self._faults: list[InputError] = []
        self._mesh_warnings: list[str] = []
        self.clip_warnings: dict[str, str] = {}

    def _find(self, folder: str, name: str) -> Path | None:
        if name.lower().endswith(_OTHER_MODEL_FORMATS):
            return None
        for file in (
            [name] if name.lower().endswith(_MODEL_FORMATS) else [name + end for end in _MODEL_FORMATS]
        ):
            # `$cd` often names a folder on its author's machine.
            tries = (str(PureWindowsPath(folder, file)), file, PureWindowsPath(file).name)
            for attempt in tries[: 3 if PureWindowsPath(file).drive else 2]:
                if found := self._contents.script.finder.file(self._top.parent, attempt):
                    return found
        return None

    def _model(self, path: Path) -> Model | FbxModel | None:
        if path not in self.read:
            reader = FbxModel if path.suffix.lower() == ".fbx" else read_model
            try:
                self.read[path] = reader(path, self._contents.script.encoding)
            except InputError as error:
                self.read[path] = None
                self._faults.append(error)
        return self.read[path]

    def _rename(self, name: str) -> str:
        return self._contents.renamed.get(name.casefold(), name)

    def _renamed(self, skeleton: Skeleton) -> Skeleton:
        return skeleton.renamed(self._rename) if self._contents.renamed else skeleton

    def mesh(self, mesh: Mesh) -> tuple[Skeleton, Skin | None] | None:
        path = self._find(mesh.folder, mesh.file.text)
        if path is None:
            self._missing[mesh.file.text] = None
        if path is None or (model := self._model(path)) is None:
            return None
        self._mesh_warnings += model.warnings
        skin = model.skin and model.skin.as_choice(mesh.name, mesh.group, mesh.shown)
        return self._renamed(model.skeleton), skin and skin.with_nodes_renamed(self._rename)

    def _clips(self, name: str, animation: Animation, sequence: Animation) -> list[Clip]:
        """Of each file that an animation names, in order. A sequence may also name `$animation`s."""
        clips: list[Clip] = []
        for word in animation.guesses:
            if animation is sequence and (named := self._contents.animations.get(word.text.lower())):
                clips += self._clips(name, named, sequence)[:1]
            elif (path := self._find(animation.folder, word.text)) and (model := self._model(path)):
                clip = model.clip(name, sequence.rate or animation.rate or model.rate)
                source = self._renamed(model.skeleton)
                clips.append(_cut(replace(clip, nodes=source.names, source=source), animation.frames))
                if unapplied := sequence.unapplied or animation.unapplied:
                    self._warn(name, f"plays its file as it is: {unapplied} is not applied")
            elif not path and word.text.lower().endswith((*_MODEL_FORMATS, *_OTHER_MODEL_FORMATS)):
                self._missing[word.text] = None
            if clips and not (animation.parameters or animation.width):
                break
        if not clips and not any(word.text in self._missing for word in animation.guesses):
            lost = (
                word.text for word in animation.guesses[:1] if not self._find(animation.folder, word.text)
            )
            self._missing |= dict.fromkeys(
                each for each in lost if each.lower() not in self._contents.animations
            )
        return clips

    def _warn(self, clip: str, cause: str) -> None:
        self.clip_warnings[clip] = located(f'the sequence "{clip}" {cause}', self._top)

    def clip(self, name: str, sequence: Animation) -> Clip | None:
        clips, parameters = self._clips(name, sequence, sequence), sequence.parameters
        if not clips or not (parameters or sequence.width):
            return next(iter(clips), None)
        width = sequence.width or (math.isqrt(len(clips)) if parameters[1:] else len(clips))
        try:
            if width < 1 or len(clips) < 2 or len(clips) % width:
                raise InputError(f"{counted(len(clips), 'file')} could be found, which make no whole grid")
            grid = tuple(tuple(clips[at : at + width]) for at in range(0, len(clips), width))
            unnamed = [Parameter(axis, -1.0, 1.0) for axis in ("across", "down")]
            return blend(name, grid, [*parameters, *unnamed[len(parameters) :]][: 1 + (len(grid) > 1)])
        except InputError as error:
            self._warn(name, f"plays only the first file of its blend: {error.cause}")
            return clips[0]

    def warnings(self) -> list[str]:
        found = list(self._mesh_warnings)
        if names := list(self._missing):
            lost = counted(len(names), "mesh or animation", "meshes and animations")
            found.append(located(f"found no .smd or .fbx for {lost}: {_listed(names)}", self._top))
        if faults := self._faults:
            others = f", like {counted(len(faults) - 1, 'other')}" if faults[1:] else ""
            found.append(f"{faults[0]}; this file is left out{others}")
        return found


def _cut(clip: Clip, frames: tuple[int, int] | None) -> Clip:
    if frames is None:
        return clip
    start, end = sorted(clip.clamped(frame / clip.rate) for frame in frames)
    return replace(clip, duration=end - start, sample=lambda time: clip.sample(start + time))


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


def _skeleton(
    contents: Contents, meshes: list[Skeleton], clips: list[Clip], warnings: list[str]
) -> Skeleton | None:
    needed = {line.value.bone.casefold() for lines in contents.sets.values() for line in lines}
    needed |= {parent.text.casefold() for _, parent, _ in contents.bones.values() if parent.text}
    lacking = needed - contents.bones.keys()
    if contents.bones and not lacking:
        return _defined_skeleton(contents, warnings)
    others = list(dict.fromkeys(meshes or [clip.source for clip in clips[:1] if clip.source]))
    # Of a body's parts, some carry only their own bones. Some scripts define only a few.
    best = min(others, key=lambda each: len(needed - {*map(str.casefold, each.bones)}), default=None)
    if contents.bones and not (best and len(needed - {*map(str.casefold, best.bones)}) < len(lacking)):
        return _defined_skeleton(contents, warnings)
    return best


def read_qc(path: Path, encoding: str | None = None) -> Asset:
    contents = Contents(path, encoding)
    models = _Models(contents)
    warnings = list(contents.warnings.values())
    if includes := contents.script.missing_includes:
        cause = f"cannot find {counted(len(includes), 'included file')}: {_listed(list(includes))}"
        warnings.append(str(next(iter(includes.values())).error(cause)))
    clips = [clip for name, sequence in contents.sequences if (clip := models.clip(name, sequence))]
    meshes = [found for mesh in contents.meshes if (found := models.mesh(mesh))]
    skeleton = _skeleton(contents, [skeleton for skeleton, _ in meshes], clips, warnings)
    try:
        skin = Skin.joined(skin for _, skin in meshes)
    except InputError as error:
        skin = None
        warnings.append(located(f"its mesh is left out: {error.cause}", path))
    boxes = {name: [line.value for line in lines] for name, lines in contents.sets.items() if lines}
    rests_on = ""
    if not boxes:
        made = automatic_boxes(skeleton, skin, contents.hit_groups) if skeleton and skin else []
        boxes = {next(iter(contents.sets), DEFAULT_SET): made}
        rests_on = "the boxes that GoldSrc's compiler makes for a script without $hbox" if made else ""
    return Asset(
        path=path,
        skeleton=skeleton,
        front="-y",
        skin=skin,
        clips=tuple(clips),
        clip_warnings=models.clip_warnings,
        zone_sets=tuple(
            ZoneSet(
                name,
                SCRIPT_FORMAT,
                tuple(box.zone(at, SCRIPT_FORMAT) for at, box in enumerate(each)),
                rests_on,
            )
            for name, each in boxes.items()
        ),
        warnings=tuple(warnings + models.warnings()),
        sources=contents.sources | {file: model.digest for file, model in models.read.items() if model},
    )
