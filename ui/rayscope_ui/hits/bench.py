"""What the Hitpoints tab is looking at: the clip, the selection and the tool. None of it is undone."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from PySide6.QtCore import QObject, Signal

from rayscope.errors import InputError
from rayscope.hits.character import Body
from rayscope.hits.options import TraceOptions
from rayscope.hits.trace import Trace, trace
from rayscope.hits.volley import Volley, fire_volley
from rayscope.hits.zone import Zone
from rayscope.rig.clip import DEFAULT_RATE, Clip
from rayscope.scene.editing import with_fired
from rayscope.scene.resolve import Moment, Setup
from rayscope.scene.rig_tables import CoverageColours, Shot, VolleySettings
from rayscope.scene.zone_edits import Edited
from rayscope_ui.document import Document
from rayscope_ui.playback import Playback

Tool = Literal["shoot", "move", "turn", "resize", "pose"]


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The results at one instant. Each is worked out when a view first asks for it."""

    setup: Setup
    moment: Moment
    shot: Shot | None

    @cached_property
    def body(self) -> Body:
        return self.setup.character.body(*self.moment)

    @property
    def is_bare(self) -> bool:
        """There is nothing to hit: no zone and no head check."""
        return not (self.body.zones or self.body.character.actor.has_head_settings)

    @cached_property
    def options(self) -> TraceOptions:
        return self.setup.options(self.shot)

    @cached_property
    def trace(self) -> Trace | None:
        return trace(self.body, self.shot.ray(), self.options) if self.shot else None

    @cached_property
    def server_body(self) -> Body | None:
        moment = self.setup.server_moment(*self.moment)
        return moment and self.setup.character.body(*moment)

    @cached_property
    def server_trace(self) -> Trace | None:
        body = self.server_body
        return trace(body, self.shot.ray(), self.options) if self.shot and body else None

    @cached_property
    def volley(self) -> Volley | None:
        settings = self.setup.scene.volley or VolleySettings()
        return (
            fire_volley(self.body, self.shot.ray(), self.options, **settings.given()) if self.shot else None
        )


class Bench(QObject):
    changed = Signal()
    outgrown = Signal()
    """The body may now lie outside the view."""

    def __init__(self, parent: QObject, document: Document, playback: Playback) -> None:
        super().__init__(parent)
        self.document, self.playback = document, playback
        self.tool: Tool = "shoot"
        self.page = "trace"
        self.coverage: CoverageColours | None = None
        self.all_bones = False
        self.collision = True
        self.bone_name: str | None = None
        self._clip_name: str | None = None
        self._scene_clip: str | None = None
        self._shot_place = 0
        self._zone_indices: tuple[int, ...] = ()
        self._snapshot: Snapshot | None = None

    @property
    def setup(self) -> Setup:
        return self.document.setup

    @property
    def clip(self) -> Clip | None:
        if self._clip_name == "":
            return None
        clips = self.setup.character.rig.clips
        return next((clip for clip in clips if clip.name == self._clip_name), self.setup.clip)

    @property
    def moment(self) -> Moment:
        clip = self.clip
        return clip, clip.clamped(self.playback.time) if clip else 0.0

    @property
    def shot_place(self) -> int | None:
        shots = self.setup.scene.shots
        return min(self._shot_place, len(shots) - 1) if shots else None

    @property
    def shot(self) -> Shot | None:
        return None if self.shot_place is None else self.setup.scene.shots[self.shot_place]

    @property
    def zones(self) -> list[Zone]:
        """The selected ones. The last is the one that carries the handles."""
        known = {zone.index: zone for zone in self.setup.character.zones}
        return [known[index] for index in self._zone_indices if index in known]

    @property
    def bone(self) -> int | None:
        return self.setup.character.rig.skeleton.find(self.bone_name) if self.bone_name else None

    @property
    def snapshot(self) -> Snapshot:
        old, now = self._snapshot, (self.setup, self.moment, self.shot)
        if old is None or (old.setup, old.moment, old.shot) != now:
            old = self._snapshot = Snapshot(*now)
        return old

    def restore(self) -> None:
        view = self.setup.scene.view
        self.tool, self.page, self.bone_name = "shoot", view.page or "trace", None
        self.coverage, self.all_bones, self.collision = view.coverage, view.all_bones, view.collision
        self._shot_place, self._zone_indices = view.shot, view.zones
        self._scene_clip = self.setup.clip.name if self.setup.clip else None
        self._go_to((self.setup.clip, self.setup.time))
        if not view.zones:
            self._select_struck()

    def follow_document(self) -> None:
        """Plays the clip that an edit has made the scene's, and fits the timeline to the clip."""
        scene_clip = self.setup.clip.name if self.setup.clip else None
        if scene_clip != self._scene_clip:
            self._scene_clip = scene_clip
            self._go_to((self.setup.clip, self.setup.time))
            self.outgrown.emit()
        else:
            self._go_to(self.moment)

    def _go_to(self, moment: Moment) -> None:
        clip, self.playback.time = moment
        self._clip_name = clip.name if clip else ""
        self.playback.set_range(clip.duration if clip else 0.0, 1 / (clip.rate if clip else DEFAULT_RATE))

    def go_to(self, moment: Moment) -> None:
        other_clip = moment[0] is not self.clip
        self.playback.pause()
        self._go_to(moment)
        if other_clip:
            self.outgrown.emit()
        self.changed.emit()

    def show(self, **state: object) -> None:
        """Sets any of `tool`, `page`, `coverage`, `all_bones`, `collision` and `bone_name`."""
        vars(self).update(state)
        self.changed.emit()

    def select_zones(self, indices: Iterable[int]) -> None:
        self._zone_indices = tuple(indices)
        self.changed.emit()

    def select_shot(self, place: int) -> None:
        """A shot that belongs to a pose takes the playhead there."""
        self._shot_place = place
        if (shot := self.shot) and (shot.expect or shot.has_own_pose):
            self.go_to(self.setup.moment(shot))
        self._select_struck()
        self.changed.emit()

    def fire(self, shot: Shot) -> None:
        scene, place = with_fired(self.setup.scene, shot)
        if self.document.edit(scene, "Fire a shot"):
            self.select_shot(place)

    def edit_zones(self, make: Callable[[], Edited], label: str) -> bool:
        """An edit that makes zones, which are then selected. False if it is refused."""
        try:
            scene, indices = make()
        except InputError as error:
            self.document.refuse(str(error))
            return False
        if done := self.document.edit(scene, label):
            self.select_zones(indices)
        return done

    def _select_struck(self) -> None:
        """The zone that the shot hits first, or else misses most narrowly."""
        result = self.snapshot.trace
        self._zone_indices = (
            tuple(each.zone.index for each in (result.hits or result.misses)[:1]) if result else ()
        )
