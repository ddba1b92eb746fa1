"""The one step that applies files, overrides and defaults, for the window and the commands alike."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from rayscope.errors import InputError
from rayscope.formats.asset import Asset
from rayscope.hits.actor import Actor
from rayscope.hits.character import Body, Character
from rayscope.hits.damage import ROUNDS, Round
from rayscope.hits.options import TraceOptions
from rayscope.hits.trace import Trace, trace
from rayscope.rig import standin
from rayscope.rig.clip import Clip
from rayscope.rig.clip import Moment as Moment
from rayscope.rig.rig import Rig, Socket
from rayscope.rig.stance import standing_axis
from rayscope.scene.keys import KeyedError, KeyPath, blaming
from rayscope.scene.model import Scene
from rayscope.scene.rig_tables import RigSettings, Shot, TraceSettings
from rayscope.scene.warnings import scene_warnings
from rayscope.scene.zone_sets import ZoneSet, chosen_set, overridden, zone_sets

_LEAST_DRAW_SCALE = 1e-6

_standing_axis = lru_cache(maxsize=8)(standing_axis)


@dataclass(frozen=True, eq=False)
class Setup:
    """A scene's Hitpoints side, ready to pose and shoot at."""

    scene: Scene
    files: tuple[Asset, ...]
    zone_sets: tuple[ZoneSet, ...]
    zone_set: ZoneSet
    file_actor: Actor
    """As the files have it, before the scene's changes."""
    character: Character
    clip: Clip | None
    time: float

    @property
    def settings(self) -> RigSettings:
        return self.scene.rig or RigSettings()

    @cached_property
    def rounds(self) -> dict[str, Round]:
        return ROUNDS | {each.name: Round(**each.given()) for each in self.scene.rounds}

    @cached_property
    def body(self) -> Body:
        """In the scene's own pose."""
        return self.character.body(self.clip, self.time)

    def options(self, *overrides: TraceSettings | None) -> TraceOptions:
        """The scene's `[trace]`, under a shot's keys or a command's."""
        values = self.scene.trace.given()
        for table in filter(None, overrides):
            values |= {
                key: value for key, value in table.given().items() if key in TraceSettings.__struct_fields__
            }
        if name := values.pop("round", None):
            rounds = {known.casefold(): each for known, each in self.rounds.items()}
            if name.casefold() not in rounds:
                raise InputError(f'there is no round "{name}"; the rounds are {", ".join(self.rounds)}')
            values["round"] = rounds[name.casefold()]
        return TraceOptions(**values)

    def moment(self, shot: Shot) -> Moment:
        """The pose that a shot belongs to: its own, or else the scene's."""
        if not shot.has_own_pose:
            return self.clip, self.time
        return _moment(self.character.rig, self.clip, shot, ())

    def server_moment(self, clip: Clip | None, time: float) -> Moment | None:
        """What the server holds while the client shows this, if the scene has a server pose."""
        server = self.settings.server
        if server is None:
            return None
        return _named_clip(self.character.rig, server.clip, clip), time - server.age

    def trace(self, shot: Shot) -> Trace:
        body = self.character.body(*self.moment(shot)) if shot.has_own_pose else self.body
        return trace(body, shot.ray(), self.options(shot))

    def server_trace(self, shot: Shot) -> Trace | None:
        moment = self.server_moment(*self.moment(shot))
        return moment and trace(self.character.body(*moment), shot.ray(), self.options(shot))

    @cached_property
    def warnings(self) -> tuple[str, ...]:
        own = scene_warnings(self.scene, self.character, self.clip, self.zone_set, self.zone_sets)
        return tuple(dict.fromkeys((*(warning for file in self.files for warning in file.warnings), *own)))


def resolve(scene: Scene, files: Sequence[Asset]) -> Setup:
    settings = scene.rig or RigSettings()
    file_actor = Actor(**{key: value for file in files for key, value in file.actor.items()})
    actor = replace(file_actor, **settings.actor.given())
    sets = zone_sets(files)
    with blaming("rig", "zone_set"):
        zone_set = chosen_set(sets, settings.zone_set)
    if actor.draw_scale < _LEAST_DRAW_SCALE:
        cause = f"DrawScale must be at least {_LEAST_DRAW_SCALE:g}, not {actor.draw_scale:g}"
        if settings.actor.draw_scale:
            raise KeyedError(cause, ("rig", "actor", "draw_scale"))
        raise InputError(cause, [file for file in files if "draw_scale" in file.actor][-1].path)
    rig, default_clip = _rig(settings, files, actor.draw_scale)
    if rig.is_standin and zone_set.kind == "hitbox" and zone_set.file:
        cause = "it has no skeleton: name its .smd file too, or add $definebone lines"
        raise InputError(cause, zone_set.file.path)
    for place, entry in enumerate(settings.zones):
        if entry.index is None and entry.bone is None:
            cause = 'a zone in the scene needs a "bone", or the "index" of a zone of the files'
            raise KeyedError(cause, ("rig", "zones", place))
    zones = overridden(zone_set, zone_set.entries(settings, sets))
    character = Character(rig=rig, zones=zones, actor=actor, squared_radius=settings.squared_radius)
    moment = _moment(rig, default_clip, settings, ("rig",))
    setup = Setup(scene, tuple(files), sets, zone_set, file_actor, character, *moment)
    # Refuse a clip, frame or round that is named anywhere and missing now, not when it is first used.
    with blaming("trace", "round"):
        setup.options()
    with blaming("rig", "server", "clip"):
        setup.server_moment(setup.clip, 0.0)
    for place, shot in enumerate(scene.shots):
        _moment(rig, setup.clip, shot, ("shots", place))
        with blaming("shots", place, "round"):
            setup.options(shot)
    return setup


def _rig(settings: RigSettings, files: Sequence[Asset], scale: float) -> tuple[Rig, Clip | None]:
    """The rig, and the clip that plays unless another is named."""
    best = max((file for file in files if file.skeleton), key=lambda file: file.authority, default=None)
    if best is None and (animation := next((file for file in files if file.clips), None)):
        raise InputError(
            "it holds an animation but no hierarchy: name its mesh, such as the .psk, too", animation.path
        )
    skeleton = best.skeleton if best and best.skeleton else standin.skeleton()
    # A file given by name comes before a `$sequence` of the same name.
    ordered = sorted(files, key=lambda file: not file.is_animation)
    clips: dict[str, Clip] = {}
    for clip in [clip for file in ordered for clip in file.clips] if best else standin.clips():
        name = next(n for n in _numbered(clip.name) if n not in clips)
        clips[name] = clip if name == clip.name else replace(clip, name=name)
    rig = Rig(
        skeleton=skeleton,
        up=settings.up or _standing_axis(skeleton),
        clips=tuple(clips.values()),
        sockets=tuple(Socket(**socket.given()) for socket in settings.sockets),
        bone_map=settings.bone_map,
        joints=settings.joints,
        position=settings.position,
        yaw=settings.yaw,
        scale=scale,
    )
    plays = best is None or any(file.is_animation and file.clips for file in files)
    return rig, rig.clips[0] if plays else None


def _numbered(name: str) -> Iterator[str]:
    yield name
    number = 2
    while True:
        yield f"{name} ({number})"
        number += 1


def _named_clip(rig: Rig, name: str | None, default: Clip | None) -> Clip | None:
    return default if name is None else rig.clip(name) if name else None


def _moment(rig: Rig, default: Clip | None, table: RigSettings | Shot, keys: KeyPath) -> Moment:
    """`keys` lead to the table."""
    with blaming(*keys, "clip"):
        clip = _named_clip(rig, table.clip, default)
    with blaming(*keys, "frame"):
        if table.frame is not None and table.time is not None:
            raise InputError("give a frame or a time, not both")
        if clip:
            return clip, clip.clamped(table.time or 0.0) if table.frame is None else clip.time_of(table.frame)
        if table.frame:
            advice = f"; choose a clip, such as {rig.clips[0].name}" if rig.clips else ""
            raise InputError(
                f"frame {table.frame} is out of range: the reference pose has only frame 0{advice}"
            )
    return None, 0.0
