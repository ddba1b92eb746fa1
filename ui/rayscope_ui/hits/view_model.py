"""What the Hitpoints tab is looking at: the clip, the selection and the tool. None of it is undone."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal

from PySide6.QtCore import QObject, Signal

from rayscope.errors import InputError
from rayscope.hits.match import has_mesh
from rayscope.hits.zone import Zone
from rayscope.rig.blend import blend_values, blended
from rayscope.rig.clip import DEFAULT_RATE, Clip, Moment
from rayscope.scene.editing import with_fired
from rayscope.scene.resolve import Setup
from rayscope.scene.rig_tables import Shot
from rayscope.scene.view import CoverageColours, MatchedPart, ViewSettings
from rayscope.scene.zone_edits import Edited
from rayscope_ui.document import Document
from rayscope_ui.hits.snapshot import Focus, Picture, Snapshot
from rayscope_ui.playback import Playback

Tool = Literal["shoot", "move", "turn", "resize", "pose"]

_FOCUS_BY_PAGE: dict[str, Focus] = {"trace": "passing", "head": "head", "volley": "volley"}
_LAYERS = ("coverage", "match", "all_bones", "collision", "draw_mesh", "draw_zones")
"""What the state, the picture and the scene's `[view]` all hold under these names."""


def layers(holder: "ViewState | ViewSettings") -> dict[str, Any]:
    return {name: getattr(holder, name) for name in _LAYERS}


@dataclass(frozen=True, kw_only=True)
class ViewState:
    tool: Tool = "shoot"
    page: str = "trace"
    coverage: CoverageColours | None = None
    match: MatchedPart | None = None
    all_bones: bool = False
    collision: bool = True
    draw_mesh: bool = True
    draw_zones: bool = True
    bone_name: str | None = None


class ViewModel(QObject):
    changed = Signal()
    outgrown = Signal()
    """The body may now lie outside the view."""

    def __init__(self, parent: QObject, document: Document, playback: Playback) -> None:
        super().__init__(parent)
        self.document, self.playback = document, playback
        self.state = ViewState()
        self._clip_name: str | None = None
        self._blend: tuple[float, ...] | None = None
        self._scene_clip: str | None = None
        self._shot_place = 0
        self._zone_indices: tuple[int, ...] = ()
        self._snapshot: Snapshot | None = None
        self.pictured_by_page: dict[str, Callable[[Picture], Picture]] = {}
        """What each page makes of the picture."""

    @property
    def setup(self) -> Setup:
        return self.document.setup

    @property
    def clip(self) -> Clip | None:
        if self._clip_name == "":
            return None
        clips = self.setup.character.rig.clips
        found = (blended(clip, self._blend) for clip in clips if clip.name == self._clip_name)
        return next(found, self.setup.clip)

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
        return self.setup.character.rig.skeleton.find(self.state.bone_name) if self.state.bone_name else None

    @property
    def snapshot(self) -> Snapshot:
        old, now = self._snapshot, (self.setup, self.moment, self.shot)
        if old is None or (old.setup, old.moment, old.shot) != now:
            old = self._snapshot = Snapshot(*now)
        return old

    @property
    def match(self) -> MatchedPart | None:
        """The match map that is in sight. It waits while there is no mesh."""
        return self.state.match if has_mesh(self.setup.character) else None

    @property
    def picture(self) -> Picture:
        state = replace(self.state, match=self.match)
        picture = Picture(
            snapshot=self.snapshot,
            selected=tuple(zone.index for zone in self.zones),
            focus=_FOCUS_BY_PAGE.get(state.page),
            shooting=state.tool == "shoot",
            posing=state.tool == "pose",
            joint=self.bone,
            **layers(state),
        )
        return self.pictured_by_page.get(state.page, lambda same: same)(picture)

    def restore(self) -> None:
        view = self.setup.scene.view
        self.state = ViewState(page=view.page or "trace", **layers(view))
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
        self._clip_name, self._blend = clip.name if clip else "", blend_values(clip)
        self.playback.set_range(clip.duration if clip else 0.0, 1 / (clip.rate if clip else DEFAULT_RATE))

    def go_to(self, moment: Moment) -> None:
        other_clip = (moment[0].name if moment[0] else "") != self._clip_name
        self.playback.pause()
        self._go_to(moment)
        if other_clip:
            self.outgrown.emit()
        self.changed.emit()

    def show(self, state: ViewState) -> None:
        self.state = state
        self.changed.emit()

    def switch(self, **values: Any) -> None:
        """Changes these parts of the state."""
        self.show(replace(self.state, **values))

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
