"""The one step that applies files, overrides and defaults, for the window and the commands alike."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from rayscope.errors import InputError
from rayscope.formats.asset import Asset, ZoneSet
from rayscope.games.unreal2.pawn import Pawn
from rayscope.hits.character import Body, Character
from rayscope.hits.options import TraceOptions
from rayscope.hits.reports import TraceReport, trace_report
from rayscope.hits.rounds import ROUNDS, Round
from rayscope.hits.trace import Trace, trace
from rayscope.rig.blend import blend_values, blended
from rayscope.rig.clip import Clip, Moment
from rayscope.rig.rig import Rig
from rayscope.scene.keys import KeyedError, KeyPath, blaming
from rayscope.scene.model import Scene
from rayscope.scene.overrides import overridden
from rayscope.scene.rig_tables import RigSettings, Shot, TraceSettings, ZoneSettings
from rayscope.scene.rigging import build_mesh, build_rig
from rayscope.scene.warnings import clip_warnings, scene_warnings
from rayscope.scene.zone_sets import chosen_set, entries_of, file_of, with_multipliers, zone_sets
from rayscope.values import require_not_negative

_LEAST_DRAW_SCALE = 1e-6
_STAND_IN = "the stand-in skeleton, which is a guess"


@dataclass(frozen=True, eq=False)
class Setup:
    """A scene's Hitpoints side, ready to pose and shoot at."""

    scene: Scene
    files: tuple[Asset, ...]
    zone_sets: tuple[ZoneSet, ...]
    zone_set: ZoneSet
    zone_file: Asset | None
    """Where changes to the zones can be saved."""
    file_actor: Pawn
    """As the files have it, before the scene's changes."""
    character: Character
    clip: Clip | None
    time: float
    strays: tuple[ZoneSettings, ...]
    """The scene's changes to zones that the files no longer have."""
    zone_warnings: tuple[str, ...]

    @property
    def settings(self) -> RigSettings:
        return self.scene.rig or RigSettings()

    @property
    def sources(self) -> list[Path]:
        """Every game file that was read."""
        return [source for file in self.files for source in file.sources]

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

    def shot_report(self, shot: Shot) -> TraceReport:
        return trace_report(self.trace(shot), self.server_trace(shot))

    @cached_property
    def _standing_warnings(self) -> tuple[str, ...]:
        own = scene_warnings(self.scene, self.character, self.zone_set, self.zone_file, self.zone_sets)
        return *(warning for file in self.files for warning in file.warnings), *own, *self.zone_warnings

    def warnings_in(self, clip: Clip | None) -> tuple[str, ...]:
        """While this clip plays."""
        playing = clip_warnings(self.settings, self.files, self.character.rig, clip)
        return tuple(dict.fromkeys((*self._standing_warnings, *playing)))

    @property
    def warnings(self) -> tuple[str, ...]:
        return self.warnings_in(self.clip)


def resolve(scene: Scene, files: Sequence[Asset]) -> Setup:
    settings = scene.rig or RigSettings()
    file_actor = Pawn(**{key: value for file in files for key, value in file.actor.items()})
    actor = replace(file_actor, **settings.actor.given())
    sets = zone_sets(files)
    with blaming("rig", "zone_set"):
        zone_set = chosen_set(sets, settings.zone_set)
    zone_file = file_of(zone_set, files)
    with blaming("rig", "multipliers"):
        zone_set, table = with_multipliers(zone_set, settings.multipliers)
    if actor.draw_scale < _LEAST_DRAW_SCALE:
        cause = f"DrawScale must be at least {_LEAST_DRAW_SCALE:g}, not {actor.draw_scale:g}"
        if settings.actor.draw_scale:
            raise KeyedError(cause, ("rig", "actor", "draw_scale"))
        raise InputError(cause, [file for file in files if "draw_scale" in file.actor][-1].path)
    rig, default_clip = build_rig(settings, files, zone_set, zone_file, actor)
    for place, entry in enumerate(settings.zones):
        if entry.index is None and entry.bone is None:
            cause = 'a zone in the scene needs a "bone", or the "index" of a zone of the files'
            raise KeyedError(cause, ("rig", "zones", place))
        if "height" not in zone_set.format.also_edits:
            with blaming("rig", "zones", place, "height"):
                require_not_negative("a zone's height", entry.height or 0)
    found = overridden(zone_set, entries_of(zone_set, sets, settings))
    rests_on = [_STAND_IN * rig.stand_in, *actor.rests_on(has_zones=bool(found.zones))]
    if found.zones:
        rests_on += [zone_set.format.rests_on, zone_set.rests_on, table and f"{table} multipliers"]
    character = Character(
        rig=rig,
        zones=found.zones,
        format=zone_set.format,
        actor=actor,
        mesh=build_mesh(settings, files, rig.skeleton),
        squared_radius=settings.squared_radius,
        rests_on=tuple(filter(None, rests_on)),
        misfit=actor.stand_in_misfit() if rig.stand_in else "",
    )
    clip, time = _moment(rig, default_clip, settings, ("rig",))
    setup = Setup(
        scene,
        tuple(files),
        sets,
        zone_set,
        zone_file,
        file_actor,
        character,
        clip,
        time,
        found.strays,
        found.warnings,
    )
    # Refuse a clip, frame or round that is named anywhere and missing now, not when it is first used.
    with blaming("trace", "round"):
        setup.options()
    with blaming("rig", "server", "clip"):
        setup.server_moment(setup.clip, 0.0)
    used = {setup.clip}
    for place, shot in enumerate(scene.shots):
        used.add(_moment(rig, setup.clip, shot, ("shots", place))[0])
        with blaming("shots", place, "round"):
            setup.options(shot)
    for each in filter(None, used):
        # Keys are parsed when they are first sampled, so this is where damaged ones show.
        each.sample(0.0)
    return setup


def _named_clip(rig: Rig, name: str | None, default: Clip | None) -> Clip | None:
    return default if name is None else rig.clip(name) if name else None


def _moment(rig: Rig, default: Clip | None, table: RigSettings | Shot, keys: KeyPath) -> Moment:
    """`keys` lead to the table."""
    with blaming(*keys, "clip"):
        clip = _named_clip(rig, table.clip, default)
    if clip and table.blend and blend_values(clip):
        clip = blended(rig.clip(clip.name), table.blend)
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
