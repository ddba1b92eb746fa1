"""Godot 4 scenes: the zones on a skeleton's bones, with its mesh and clips."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from rayscope.errors import InputError, located
from rayscope.formats.asset import Asset, Authority
from rayscope.formats.model_file import MeasuredAsset, first_of
from rayscope.formats.words import quoted
from rayscope.games.godot.animations import Animations
from rayscope.games.godot.figure import SCALES_ZONES, scaled_bones
from rayscope.games.godot.meshes import scene_parts
from rayscope.games.godot.project import Project
from rayscope.games.godot.scene_format import format_of
from rayscope.games.godot.tree import Tree
from rayscope.games.godot.zones import Colliders, SceneZones
from rayscope.rig.clip import Clip
from rayscope.rig.skin import Skin

_GUESSED = "the bones as they lay when the scene was saved, without their skeleton"


class _ClipWarnings(Mapping[str, str]):
    """Found when a clip plays, as that takes its keys."""

    def __init__(self, colliders: Colliders, clips: list[Clip], known: dict[str, str]) -> None:
        self._colliders, self._known = colliders, known
        self._unchecked = {clip.name: clip for clip in clips}

    def __getitem__(self, name: str) -> str:
        colliders, clip = self._colliders, self._unchecked.pop(name, None)
        if clip and (
            bones := scaled_bones(colliders.figure.skeleton, clip, [each.bone for each in colliders.all])
        ):
            cause = f'the clip "{name}" scales the bone {first_of(bones)}: {SCALES_ZONES}'
            self._known.setdefault(name, located(cause, colliders.tree.document.source.path))
        return self._known[name]

    def __iter__(self) -> Iterator[str]:
        return iter([name for name in {**self._unchecked, **self._known} if name in self])

    def __len__(self) -> int:
        return sum(1 for _ in self)


def _without_skeleton(colliders: Colliders) -> str:
    node = colliders.mounts.node
    holder = next((each for each in node.lineage if each.unread or each.model), None)
    if holder and not node.type:
        cause = holder.unread or f"{quoted(holder.name)} has no skeleton at {quoted(node.title)}"
        cause += ". The turn and scale of the nodes within the model are unknown"
    else:
        cause = f"{quoted(node.title)} is no Skeleton3D"
    advice = "The zones stay where they were when the scene was saved, with no mesh and no clips"
    return str((holder or node).section.error(f"{cause}. {advice}"))


def read_tscn(path: Path, encoding: str | None = None) -> Asset:
    project = Project(path, encoding)
    try:
        colliders = Colliders(Tree(project.document(path), project))
    except RecursionError:
        raise InputError("its skeletons hang from each other's bones, in a circle or too deep") from None
    figure, is_guessed = colliders.figure, colliders.mounts.is_guessed
    zone_set = SceneZones.of(colliders, format_of(colliders), _GUESSED * is_guessed)
    warnings = [_without_skeleton(colliders)] if is_guessed else []
    warnings += colliders.warnings()
    warnings += [*figure.model.warnings(), *figure.model.asset.warnings] if figure.model else []
    animations = Animations(colliders)
    clips = list(animations.clips.values())
    try:
        skin = Skin.of([*figure.parts, *scene_parts(colliders, warnings)])
    except InputError as error:
        skin = None
        warnings.append(located(f"its mesh is left out: {error.cause}", path))
    return MeasuredAsset(
        path=path,
        unit=1.0,
        skeleton=figure.skeleton,
        authority=Authority.IMPLIED if is_guessed else Authority.MESH,
        front="z",
        skin=skin,
        clips=tuple(clips),
        zone_sets=(zone_set,),
        warnings=(*warnings, *animations.warnings()),
        clip_warnings=_ClipWarnings(colliders, clips, animations.clip_warnings),
        sources=project.sources,
    )
