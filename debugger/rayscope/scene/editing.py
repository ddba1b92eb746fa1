"""Edits of a scene's rig and shots. Each gives a new scene."""

import glob
from collections.abc import Collection, Sequence
from typing import Any

from msgspec.structs import replace

from rayscope.errors import InputError
from rayscope.hits.rounds import Round
from rayscope.reports import plain
from rayscope.rig.blend import blend_values
from rayscope.rig.clip import ON_FRAME, Moment
from rayscope.rig.skin import Part
from rayscope.scene.expectation import pinned
from rayscope.scene.model import Scene
from rayscope.scene.resolve import Setup
from rayscope.scene.rig_tables import POSE_KEYS, RigSettings, RoundSettings, Shot
from rayscope.values import Vec3

LATEST_SHOT = "latest shot"
"""The name of the shot that the next one fired replaces."""


def with_rig(scene: Scene, **values: Any) -> Scene:
    return replace(scene, rig=replace(scene.rig or RigSettings(), **values))


def with_options(scene: Scene, show: Sequence[str] = (), hide: Sequence[str] = (), **values: Any) -> Scene:
    """The scene with a command's options over its own `[rig]`. None stands for one that was not given."""
    rig = scene.rig or RigSettings()
    patterns = {"show": (*rig.show, *show), "hide": (*(each for each in rig.hide if each not in show), *hide)}
    return with_rig(scene, **patterns, **{key: value for key, value in values.items() if value is not None})


def with_parts(setup: Setup, wanted: Collection[Part]) -> Scene:
    """The scene that shows just these parts of the mesh. It names only those that differ from the files."""
    parts = setup.character.mesh.skin.parts if setup.character.mesh else ()
    # Naming one choice of a body group hides those that are not named.
    chosen = {part.group for part in wanted if not part.shown} - {None}
    show = (part for part in parts if part in wanted and (not part.shown or part.group in chosen))
    hide = (part for part in parts if part not in wanted and part.shown and part.group not in chosen)
    show_names, hide_names = (tuple(glob.escape(part.name) for part in each) for each in (show, hide))
    return with_rig(setup.scene, show=show_names, hide=hide_names)


def posed(
    scene: Scene,
    clip: str | None,
    frame: int | None,
    time: float | None,
    blend: tuple[float, ...] | None = None,
) -> Scene:
    """The scene with a command's pose in place of its own."""
    if clip is not None:
        scene = with_rig(scene, **dict.fromkeys(POSE_KEYS) | {"clip": clip})
    if blend is not None:
        scene = with_rig(scene, blend=blend)
    return scene if frame is None and time is None else with_rig(scene, frame=frame, time=time)


def moment_keys(moment: Moment) -> dict[str, Any]:
    """The `POSE_KEYS` as a scene writes them: a frame wherever the time falls on one."""
    clip, time = moment
    if clip is None:
        return dict.fromkeys(POSE_KEYS) | {"clip": ""}
    frame, values = clip.frame_at(time), blend_values(clip)
    keys = dict.fromkeys(POSE_KEYS) | {"clip": clip.name, "blend": values if values and any(values) else None}
    on_frame = abs(time * clip.rate - frame) <= ON_FRAME
    return keys | ({"frame": frame or None} if on_frame else {"time": round(time, 6)})


def at_moment(scene: Scene, setup: Setup, moment: Moment) -> Scene:
    """The scene in another pose. Its pinned shots stay with the pose that they were true in."""
    if moment == (setup.clip, setup.time):
        return scene
    held = moment_keys((setup.clip, setup.time))
    shots = tuple(replace(s, **held) if s.expect and not s.has_own_pose else s for s in scene.shots)
    return with_rig(replace(scene, shots=shots), **moment_keys(moment))


def with_actor(setup: Setup, **values: Any) -> Scene:
    """A value that equals the files' is no override."""
    overrides = {
        key: None if value == getattr(setup.file_actor, key) else value for key, value in values.items()
    }
    return with_rig(setup.scene, actor=replace(setup.settings.actor, **overrides))


def with_joint(setup: Setup, bone: str, angles: Vec3 | None) -> Scene:
    rig = setup.character.rig
    joints = {name: turn for name, turn in setup.settings.joints.items() if rig.bone(name) != rig.bone(bone)}
    return with_rig(setup.scene, joints=joints | ({bone: angles} if angles and any(angles) else {}))


def spliced(items: Sequence[Any], place: int, *new: Any) -> tuple[Any, ...]:
    """The items with `new` instead of the one at `place`."""
    return (*items[:place], *new, *items[place + 1 :])


def with_shot(scene: Scene, place: int, **values: Any) -> Scene:
    return replace(scene, shots=spliced(scene.shots, place, replace(scene.shots[place], **values)))


def without_trial(scene: Scene) -> Scene:
    """Without the `LATEST_SHOT`, which is no work to keep until it is named or pinned."""
    return replace(
        scene, shots=tuple(shot for shot in scene.shots if shot.name != LATEST_SHOT or shot.expect)
    )


def with_fired(scene: Scene, shot: Shot) -> tuple[Scene, int]:
    """The scene with this as its last shot, and its place. It replaces the `LATEST_SHOT`."""
    kept = without_trial(scene).shots
    return replace(scene, shots=(*kept, shot)), len(kept)


def free_name(stem: str, taken: Sequence[str]) -> str:
    return next(name for number in range(1, len(taken) + 2) if (name := f"{stem} {number}") not in taken)


def with_trace(scene: Scene, place: int | None, key: str, value: Any) -> Scene:
    """Changes how shots are judged: for the shot at `place` if it has its own value, else for all."""
    if place is not None and getattr(scene.shots[place], key) is not None:
        return with_shot(scene, place, **{key: value})
    return replace(scene, trace=replace(scene.trace, **{key: value}))


def with_pin(setup: Setup, place: int, moment: Moment) -> Scene:
    """Pins what the shot does in this pose: the zones, the damage and the head check's verdict."""
    scene = setup.scene
    name = scene.shots[place].name
    if name in ("", LATEST_SHOT):
        name = free_name("shot", [shot.name for shot in scene.shots])
    pose = moment_keys(moment) if setup.character.rig.clips else {}
    scene = with_shot(scene, place, name=name, **pose)
    report = plain(setup.shot_report(scene.shots[place]))
    return with_shot(scene, place, expect=_outcome(report))


def _outcome(report: dict[str, Any]) -> dict[str, Any]:
    expect = pinned(report, ["damage"]) | {"hits": [pinned(hit, ["bone", "type"]) for hit in report["hits"]]}
    if report["headshot"]:
        expect["headshot"] = pinned(report["headshot"], ["hit"])
    return expect | ({"server": _outcome(report["server"])} if "server" in report else {})


def with_own_round(setup: Setup, like: Round) -> Scene:
    """One more round of the user's own, last in the scene's."""
    own = replace(RoundSettings(**vars(like)), name=free_name("round", list(setup.rounds)))
    return replace(setup.scene, rounds=(*setup.scene.rounds, own))


def with_round(setup: Setup, old: RoundSettings, new: RoundSettings | None) -> Scene:
    """Changes or deletes a round of the user's own. Whatever fires it follows a new name."""
    scene, name = setup.scene, new.name if new else None
    if name is not None and name != old.name and name.casefold() in ("", *map(str.casefold, setup.rounds)):
        raise InputError(f'a round needs a name of its own, and "{name}" is not one')

    def following(table: Any) -> Any:
        return replace(table, round=name) if (table.round or "").casefold() == old.name.casefold() else table

    rounds = spliced(scene.rounds, scene.rounds.index(old), *filter(None, [new]))
    if scene.balance:
        # A weapon whose round is deleted keeps that round's damage.
        weapons = (
            replace(each, damage=old.damage)
            if not (new or each.file)
            and each.damage is None
            and (each.round or "").casefold() == old.name.casefold()
            else each
            for each in scene.balance.weapons
        )
        scene = replace(scene, balance=replace(scene.balance, weapons=tuple(map(following, weapons))))
    return replace(
        scene, rounds=rounds, trace=following(scene.trace), shots=tuple(map(following, scene.shots))
    )


def without_rig_file(setup: Setup, place: int) -> Scene:
    """Also forgets the scene's pose and set of zones, if that file may have held them."""
    scene, file = with_rig(setup.scene, files=spliced(setup.settings.files, place)), setup.files[place]
    if file.skin:
        scene = with_rig(scene, show=(), hide=())
    if file.skeleton or file.clips:
        server = setup.settings.server and replace(setup.settings.server, clip=None)
        scene = with_rig(scene, **dict.fromkeys(POSE_KEYS), server=server)
    return with_rig(scene, zone_set=None, multipliers=None) if file is setup.zone_file else scene
