"""The skeleton, clips and mesh that a scene's files give between them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import count

import numpy as np

from rayscope.errors import InputError, choices
from rayscope.formats.asset import Asset, ZoneSet
from rayscope.games.unreal2.pawn import Pawn
from rayscope.rig import standin
from rayscope.rig.clip import DEFAULT_RATE, Clip
from rayscope.rig.rig import Rig, Socket
from rayscope.rig.skeleton import Skeleton
from rayscope.rig.skin import BoundSkin, Part, Skin
from rayscope.rig.stance import standing_axis
from rayscope.scene.keys import KeyedError
from rayscope.scene.rig_tables import RigSettings
from rayscope.values import name_matches

BIND_POSE = "bind pose"


def build_rig(
    settings: RigSettings, files: Sequence[Asset], zone_set: ZoneSet, zone_file: Asset | None, actor: Pawn
) -> tuple[Rig, Clip | None]:
    """The rig, and the clip that plays unless another is named."""
    best = max((file for file in files if file.skeleton), key=lambda file: file.authority, default=None)
    whole_body = zone_set.format.covers_body
    if best and best.skeleton:
        # A file given by name comes before a `$sequence` of the same name.
        ordered = sorted(files, key=lambda file: not file.is_animation)
        skeleton, clips = best.skeleton, [clip for file in ordered for clip in file.clips]
        clips += [] if skeleton.bind is None else [_bind_clip(skeleton)]
    elif animation := next((file for file in files if file.clips), None):
        cause = "it holds an animation but no hierarchy: name its mesh, such as the .psk, too"
        raise InputError(cause, animation.path)
    elif zone_file and zone_set.format.needs_skeleton:
        raise InputError(f"it has no skeleton: {zone_set.format.needs_skeleton}", zone_file.path)
    elif whole_body:
        skeleton, clips = standin.skeleton(), list(standin.clips())
    else:
        skeleton, clips = _at_origin(tuple(zone.bone for zone in zone_set.zones)), []
    named: dict[str, Clip] = {}
    for clip in clips:
        name = next(each for each in _numbered(clip.name) if each not in named)
        named[name] = clip if name == clip.name else _renamed(clip, name)
    game_file = zone_file or best
    rig = Rig(
        skeleton=skeleton,
        up=settings.up or (standing_axis(skeleton) if whole_body else skeleton.up),
        front=settings.front or (None if whole_body else "x"),
        usual_front=game_file.front if game_file else None,
        stand_in=best is None,
        clips=tuple(named.values()),
        sockets=tuple(Socket(**socket.given()) for socket in settings.sockets),
        bone_map=settings.bone_map,
        joints=settings.joints,
        position=settings.position,
        yaw=settings.yaw,
        scale=actor.draw_scale,
        shift=actor.pre_pivot,
    )
    plays = best is None or any(file.is_animation and file.clips for file in files)
    return rig, rig.clips[0] if plays and rig.clips else None


def _numbered(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name} ({number})" for number in count(2))


@lru_cache(maxsize=256)
def _renamed(clip: Clip, name: str) -> Clip:
    return replace(clip, name=name)


@lru_cache(maxsize=8)
def _bind_clip(skeleton: Skeleton) -> Clip:
    local = skeleton.rest if skeleton.bind is None else skeleton.bind
    return Clip(BIND_POSE, DEFAULT_RATE, 0.0, skeleton.names, lambda _time: local)


@lru_cache(maxsize=8)
def _at_origin(bones: tuple[str, ...]) -> Skeleton:
    """The stand-in for what is no human: the bones that its zones name, all at its origin."""
    names = tuple({name.casefold(): name for name in bones if name}.values()) or ("body",)
    return Skeleton(names, (-1,) * len(names), np.tile(np.eye(4), (len(names), 1, 1)), left_handed=True)


def build_mesh(settings: RigSettings, files: Sequence[Asset], skeleton: Skeleton) -> BoundSkin | None:
    """A file that another one reads, as a QC does its `.smd`, gives its mesh only through that."""
    read = {source.resolve() for file in files if file.skin for source in file.sources if source != file.path}
    skin = _joined(tuple(file.skin for file in files if file.skin and file.path.resolve() not in read))
    parts = skin.parts if skin else ()
    shown, hidden = (_matching(parts, key, getattr(settings, key)) for key in ("show", "hide"))
    # A body group shows one choice, so the one that is asked for takes the place of its first.
    chosen = {part.group for part in shown} - {None}
    flags = (
        part not in hidden and (part in shown or (part.shown and part.group not in chosen)) for part in parts
    )
    return _bound(skin, skeleton, tuple(flags)) if skin else None


def _matching(parts: Sequence[Part], key: str, patterns: Sequence[str]) -> set[Part]:
    found: set[Part] = set()
    for place, pattern in enumerate(patterns):
        if not (matched := [part for part in parts if name_matches(part.name, pattern)]):
            hint = choices(pattern, [part.name for part in parts], "parts") if parts else "; there is no mesh"
            raise KeyedError(f'no part of the mesh is called "{pattern}"{hint}', ("rig", key, place))
        found.update(matched)
    return found


_joined = lru_cache(maxsize=2)(Skin.joined)
_bound = lru_cache(maxsize=4)(BoundSkin)
