"""What opening some files means for the work that is already open."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from msgspec import structs

from rayscope.errors import InputError
from rayscope.formats.asset import Asset
from rayscope.formats.files import require_file
from rayscope.rig.clip import Playing
from rayscope.scene.log import LogSettings
from rayscope.scene.model import Scene, Tab
from rayscope.scene.opening import Opened, is_rig_file, is_scene, open_files
from rayscope.scene.resolve import Setup


@dataclass(frozen=True)
class Intake:
    opened: Opened
    setup: Setup | None
    """Resolved already, unless the files join."""
    joins: bool
    """The files complete the open work, and do not replace it."""
    tab: Tab
    files: tuple[Asset, ...]
    """The rig files that were read."""


def take_in(paths: Sequence[Path], current: Opened, setup: Setup, *, is_sample: bool) -> Intake:
    """Sorts files into a scene, rig files, ball logs and a log of shots."""
    for path in paths:
        require_file(path)
    documents = [path for path in paths if is_scene(path) or is_rig_file(path)]
    others = [path for path in paths if path not in documents]
    shot_logs = [path for path in others if _is_shot_log(path)]
    logs = [path for path in others if path not in shot_logs]
    if len(shot_logs) > 1 or len(logs) > 2:
        raise InputError("open one log of shots, and one ball log or a server's and a client's", others[-1])

    own_work = not is_sample and current.scene != Scene()
    if documents:
        opened = open_files(documents)
        files = opened.rig_files()
        joins = own_work and not opened.path and _completes(setup, files)
        if joins:
            opened = replace(current, scene=with_rig_files(setup, files))
    else:
        files = ()
        joins = bool(shot_logs) or own_work
        opened = current if joins else Opened(Scene())
    scene = opened.scene
    if logs:
        scene = structs.replace(scene, log=LogSettings(files=tuple(str(path.absolute()) for path in logs)))
    if shot_logs:
        scene = structs.replace(scene, shot_log=str(shot_logs[0].absolute()))
    opened = replace(opened, scene=scene)
    only_scene = all(map(is_scene, paths))
    tab: Tab = scene.first_tab if only_scene else "pong" if logs else "hits"
    return Intake(opened, None if joins else opened.setup(files), joins, tab, files)


def _is_shot_log(path: Path) -> bool:
    from rayscope.formats.shots import is_shot_log

    return is_shot_log(path)


def _completes(setup: Setup, files: Sequence[Asset]) -> bool:
    """Zones for a bare skeleton, a skeleton for the stand-in's zones, or a clip for this skeleton."""
    rig = setup.character.rig
    has_zones = any(file.actor or any(each.zones for each in file.zone_sets) for file in files)
    has_skeleton = any(file.skeleton for file in files)
    if has_zones:
        return bool(setup.files) and not (has_skeleton or setup.character.zones or setup.zone_file)
    if rig.stand_in:
        return bool(setup.files) and has_skeleton
    clips = [clip for file in files if file.is_animation for clip in file.clips]
    fitting = [clip for clip in clips if 2 * len(Playing(clip, rig.skeleton).nodes) > len(clip.nodes)]
    return all(file.is_animation for file in files) and bool(fitting)


def with_rig_files(setup: Setup, added: Sequence[Asset]) -> Scene:
    """The scene with more rig files. The last animation among them plays."""
    known = {file.path.resolve() for file in setup.files}
    files = [file for file in added if file.path.resolve() not in known]
    rig = structs.replace(
        setup.settings, files=setup.settings.files + tuple(str(file.path.absolute()) for file in files)
    )
    clips = [file.clips[0].name for file in files if file.is_animation and file.clips]
    if clips or (setup.character.rig.stand_in and any(file.skeleton for file in files)):
        rig = structs.replace(rig, clip=clips[-1] if clips else None, frame=None, time=None, blend=None)
    return structs.replace(setup.scene, rig=rig)
