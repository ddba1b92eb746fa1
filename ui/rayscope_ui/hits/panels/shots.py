"""The list of shots, the selected one's ray, and its pin."""

from functools import partial
from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QKeyEvent

from rayscope.geometry.transforms import vec3
from rayscope.progress import Progress
from rayscope.scene.checking import shot_differences, shot_report, shot_title
from rayscope.scene.editing import free_name, spliced, with_pin, with_shot
from rayscope.scene.expectation import Difference
from rayscope.scene.model import Scene
from rayscope.scene.resolve import Setup
from rayscope.scene.rig_tables import POSE_KEYS, Shot
from rayscope.values import decimals_for
from rayscope_ui.hits.body_painting import body_size, shown_bones
from rayscope_ui.hits.panels.panel import Panel
from rayscope_ui.hits.view_model import ViewModel
from rayscope_ui.jobs import SETTLE_MS, Job
from rayscope_ui.theme import theme
from rayscope_ui.widgets.controls import ToolButton, column, row
from rayscope_ui.widgets.fields import NumberField, TextField, VectorField
from rayscope_ui.widgets.form import Form
from rayscope_ui.widgets.keys import is_delete
from rayscope_ui.widgets.pin import PinBox
from rayscope_ui.widgets.table import Column, Row, ShortList

Pin = list[Difference] | None
"""How a shot falls short of its pin. None: it has no pin, or that is yet to be checked."""
_MOST_AT_ONCE = 4


class _ShotList(ShortList):
    """With the focus here, Delete means the shot and not the selected zone."""

    delete_pressed = Signal()

    def event(self, event: QEvent) -> bool:
        if not (isinstance(event, QKeyEvent) and is_delete(event)):
            return super().event(event)
        event.accept()
        if event.type() == QEvent.Type.KeyPress:
            self.delete_pressed.emit()
        return True


class ShotsPanel(Panel):
    def __init__(self, model: ViewModel) -> None:
        super().__init__(model)
        self._checked: Setup | None = None
        self._pins: list[Pin] = []
        self._job = Job(self)
        self._list = _ShotList("shots", (Column("Shot", 156), Column("Pin", 60)))
        self._list.empty_text = "Click the body to fire."
        self._list.delete_pressed.connect(self._remove)
        self._list.chosen.connect(lambda places: model.select_shot(places[0]) if places else self.refresh())
        add = ToolButton(
            "shot_add", "Add a named shot: a copy of the selected one", self._add, icon_name="add"
        )
        self._delete = ToolButton("shot_delete", "Delete this shot", self._remove, icon_name="delete")
        self._form = form = Form("shot", self.document)
        form.add(
            "name",
            "Name",
            TextField(),
            "Name a shot to keep it: the next click replaces only the latest shot",
        )
        form.add(
            "origin", "Origin", VectorField(3), "Where the ray starts. Paste 1,2,3 or 1 2 3 or (X=1,Y=2,Z=3)"
        )
        form.add("direction", "Direction", VectorField(3), "Any length but zero")
        form.add("length", "Length", NumberField("endless"), "How far the ray goes")
        form.edited.connect(self._edit)
        self._pin = PinBox("shot")
        self._pin.pin.connect(self._pin_result)
        self._pin.unpin.connect(self._unpin)
        listing = row((self._list, 1), column(add, self._delete, None))
        self.arrange("shots", "Shots", listing, form, self._pin, expanded=True)
        self._more = ToolButton("shot_more", "The ray's length", self.refresh, text="More")
        self._more.setCheckable(True)
        self.section.add_to_heading(self._more)

    def _check_pins(self, setup: Setup) -> None:
        """A few changed shots are checked at once, and the rest after a pause: a drag must not wait."""
        before, self._checked = self._checked.scene.shots if self._checked else (), setup
        shots, known = setup.scene.shots, self._pins
        changed = {at for at, shot in enumerate(shots) if (shot,) != before[at : at + 1]}
        at_once = set(sorted(changed)[:_MOST_AT_ONCE])
        self._pins = [
            _pin_of(setup, shot) if at in at_once else None if at in changed else known[at]
            for at, shot in enumerate(shots)
        ]
        if any(shot.expect and at not in at_once for at, shot in enumerate(shots)):
            self._job.start(partial(_pins_of, setup), self._show_pins, after_ms=SETTLE_MS)
        else:
            self._job.cancel()

    def _show_pins(self, pins: list[Pin]) -> None:
        self._pins = pins
        self.refresh()

    def refresh(self) -> None:
        setup, place, shot = self.model.setup, self.model.shot_place, self.model.shot
        if self._checked is not setup:
            self._check_pins(setup)
        pins, shots = self._pins, setup.scene.shots
        if shot and place is not None and pins[place] is None:
            pins[place] = _pin_of(setup, shot)
        self._list.show_lazily(len(shots), lambda at: _row(shots[at], at, pins[at]))
        self._list.select_rows([] if place is None else [place])
        self._delete.setEnabled(shot is not None)
        # They keep their room without a shot, so that the first click moves nothing.
        self._form.setEnabled(shot is not None)
        self._pin.setEnabled(shot is not None)
        self._form.show_values({key: getattr(shot, key, None) for key in self._form.fields})
        self._form.show_row("length", self._more.isChecked() or bool(shot and shot.length))
        self._pin.show_differences(None if place is None else pins[place])

    def _edit(self, key: str, value: Any) -> None:
        if (place := self.model.shot_place) is not None:
            self.document.try_edit(
                lambda: with_shot(self.document.scene, place, **{key: value}), f"Change a shot's {key}"
            )

    def _add(self) -> None:
        scene = self.document.scene
        name = free_name("shot", [shot.name for shot in scene.shots])

        def added() -> Scene:
            like = self.model.shot or self._head_on()
            shot = replace(like, name=name, expect=None, **dict.fromkeys(POSE_KEYS))
            return replace(scene, shots=(*scene.shots, shot))

        if self.document.try_edit(added, "Add a shot"):
            self.model.select_shot(len(scene.shots))

    def _head_on(self) -> Shot:
        body = self.model.snapshot.body
        forward, size = body.character.rig.forward, body_size(body)
        origin = body.pose.positions[shown_bones(body, everything=False)].mean(axis=0) + forward * size
        return Shot(origin=vec3(origin.round(decimals_for(size, 3))), direction=vec3(-forward.round(4)))

    def _remove(self) -> None:
        scene = self.document.scene
        if (place := self.model.shot_place) is not None:
            self.document.edit(replace(scene, shots=spliced(scene.shots, place)), "Delete a shot")

    def _pin_result(self) -> None:
        self.model.playback.pause()
        if (place := self.model.shot_place) is not None:
            self.document.edit(with_pin(self.model.setup, place, self.model.moment), "Pin a result")

    def _unpin(self) -> None:
        if (place := self.model.shot_place) is not None:
            free = dict.fromkeys(("expect", "tolerance", *POSE_KEYS))
            self.document.edit(with_shot(self.document.scene, place, **free), "Unpin a result")


def _row(shot: Shot, place: int, pin: Pin) -> Row:
    state = "" if not shot.expect else "checking" if pin is None else "✗ broken" if pin else "✓ pinned"
    return Row((shot_title(shot, place), state), theme().red if pin else "")


def _pins_of(setup: Setup, progress: Progress) -> list[Pin]:
    pins = []
    for place, shot in enumerate(setup.scene.shots):
        progress(place / len(setup.scene.shots))
        pins.append(_pin_of(setup, shot))
    return pins


def _pin_of(setup: Setup, shot: Shot) -> Pin:
    """A list of hits is given by its bones: as JSON it would fill the panel."""
    found = shot_differences(setup, shot)
    if not (found and shot.expect):
        return found
    for place, difference in enumerate(found):
        if difference.where == "hits":
            expected, actual = (_bones(each["hits"]) for each in (shot.expect, shot_report(setup, shot)))
            found[place] = Difference("hits", expected or difference.expected, actual)
    return found


def _bones(hits: object) -> str:
    """Empty for an expectation, written by hand, that does not name them."""
    if not isinstance(hits, list | tuple) or not all(isinstance(hit, dict) and "bone" in hit for hit in hits):
        return ""
    return " + ".join(str(hit["bone"] or "actor") for hit in hits) or "none"
