"""The selected zones' values. An edit applies to all of them."""

from collections.abc import Sequence
from typing import Any

from rayscope.geometry.shapes import SHAPES
from rayscope.hits.zone import Zone
from rayscope.scene.zone_edits import applies_to, type_multiplier, with_value
from rayscope.values import figure
from rayscope_ui.hits.colours import group_name
from rayscope_ui.hits.panels.fit import FitBox
from rayscope_ui.hits.panels.panel import Panel, same_words
from rayscope_ui.hits.view_model import ViewModel
from rayscope_ui.hits.zone_actions import ZoneActions
from rayscope_ui.widgets.controls import Line, ToolButton, button, keep_room, plain_tip, row
from rayscope_ui.widgets.fields import MIXED, Choice, NumberField, TextField, VectorField
from rayscope_ui.widgets.form import Form
from rayscope_ui.widgets.keys import DELETE_KEYS, key_name

_RADII_LETTERS = 16
_CHOOSER_TIP = "The zone to edit. Rows of the tables, and clicks in the view, select it too"


class ZonePanel(Panel):
    def __init__(self, model: ViewModel, actions: ZoneActions) -> None:
        super().__init__(model)
        self._chooser = Choice()
        self._chooser.setObjectName("zone")
        self._chooser.edited.connect(lambda index: model.select_zones([index]))
        add = ToolButton(
            "zone_add", "Add a zone, on the selected joint if there is one", actions.add, icon_name="add"
        )
        self._on_selection = [
            ToolButton(
                "zone_duplicate",
                f"Duplicate ({key_name('Ctrl+D')})",
                actions.duplicate,
                icon_name="duplicate",
            ),
            ToolButton(
                "zone_mirror",
                f"Mirror onto the other side ({key_name('Ctrl+Shift+M')})",
                actions.mirror,
                icon_name="mirror",
            ),
            ToolButton(
                "zone_delete", f"Delete ({key_name(DELETE_KEYS)})", actions.delete, icon_name="delete"
            ),
        ]
        self._actions, self._fit = actions, FitBox(model, actions)
        self._make_hit = button(
            "shot_make_hit",
            "Make this shot hit",
            "Grow or move this zone by the least that makes the shot count for it and keeps every other pin",
            actions.make_hit,
        )

        keep_room(self._make_hit)
        model.playback.moved.connect(self._offer_hit)
        self._form = form = Form("zone", self.document)
        self._radii = Line(name="zone_radii")
        form.add(
            "radius",
            "Radius",
            NumberField(),
            "Up and Down step it. In a .uc, PointRadius",
            beside=self._radii,
        )
        form.add("height", "Height", NumberField(), "Half the length. In a .uc, PointHeight")
        form.add("size", "Size", VectorField(3), "Half of each edge of the box")
        form.add("scale", "Scale", NumberField(), "Multiplies the size. In a .uc, PointScale")
        form.add("offset", "Offset", VectorField(3), "The centre, in the bone's space. In a .uc, PointOffset")
        self._retyped: list[int] = []
        """The zones whose type was just changed."""
        self._offer = button(
            "zone_type_multiplier", "", "What zones of the new type usually pay", self._take_offer
        )
        form.add("multiplier", "Multiplier", NumberField(), "Multiplies a shot's damage", beside=self._offer)
        self._type = form.add("type", "Type", Choice(), "The part of the body that it stands for")
        self._group = form.add(
            "group",
            "Hit group",
            Choice(),
            "What the game is told was hit. It sets the type and the multiplier",
        )
        self._more = ToolButton(
            "zone_more", "Scale, bone, shape, rotation, strength and name", self.refresh, text="More"
        )
        self._more.setCheckable(True)
        self._bone = form.add("bone", "Bone", Choice(), "The bone or socket that carries it")
        form.add(
            "shape",
            "Shape",
            Choice(same_words(SHAPES)),
            "A .uc file holds cylinders, and a .qc boxes and capsules",
        )
        form.add("rotation", "Rotation", VectorField(3), "Pitch, yaw and roll in degrees")
        form.add(
            "strength",
            "Strength",
            NumberField("by type"),
            "AreaImpactStrength: the energy that it takes from a round",
        )
        form.add("name", "Name", TextField("the bone's"), "Shown in place of the bone's name")
        form.edited.connect(self._edit)
        choosing = row((self._chooser, 1), add, *self._on_selection, spacing=1)
        content = choosing, self._fit, actions.fitting, form, self._make_hit, actions.making_hit
        self.arrange("zone", "Zone", *content, expanded=True)
        for work in (actions.fitting, actions.making_hit):
            work.started.connect(self.section.expand)
        self.section.add_to_heading(self._fit.opener)
        self.section.add_to_heading(self._more)

    def refresh(self) -> None:
        character, zones = self.model.setup.character, self.model.zones
        self._chooser.set_options({zone.index: f"{zone.index}  {zone.label}" for zone in character.zones})
        self._chooser.show_value(zones[0].index if len(zones) == 1 else None)
        self._chooser.setPlaceholderText(
            f"{len(zones)} zones" if zones else "Select a zone" if character.zones else "No zones"
        )
        self._chooser.setToolTip(plain_tip("\n".join([*(zone.label for zone in zones[-1:]), _CHOOSER_TIP])))
        self._fit.refresh()
        self._offer_hit()
        for widget in self._on_selection:
            widget.setEnabled(bool(zones))
        # It keeps its room without a selection, so that a shot, which selects a zone, moves nothing.
        self._form.setVisible(bool(character.zones))
        self._form.setEnabled(bool(zones))
        self._more.setVisible(bool(character.zones))
        self._show_rows(zones or character.hittable[:1] or character.zones[:1])
        self._show_offer(zones)
        if not zones:
            self._form.show_values(dict.fromkeys(self._form.fields))
            self._radii.show_text("")
            return
        self._bone.set_options(
            self.bone_options(
                "(the actor)" if character.format.upright else "(switched off)", [zones[0].bone]
            )
        )
        self._type.set_options(same_words([*character.format.types, *(zone.type for zone in zones)]))
        groups = sorted({*character.format.groups, *(zone.group for zone in character.zones if zone.group)})
        self._group.set_options({group: group_name(character.format, group) for group in groups})
        self._form.show_values({key: _shared(zones, key) for key in self._form.fields})
        radii = {character.size(zone)[1] for zone in zones}
        self._radii.show_text("" if len(radii) > 1 else _radii_text(min(radii), zones[0].radius), "muted")

    def _offer_hit(self) -> None:
        result, zones = self.model.snapshot.trace, self.model.zones
        pays = result and any(hit.damage and hit.zone in zones for hit in result.hits)
        self._make_hit.setVisible(self._actions.can_make_hit and not pays)

    def _show_rows(self, zones: Sequence[Zone]) -> None:
        more, snapshot = self._more.isChecked(), self.model.snapshot
        shown = {key: any(applies_to(zone, key) for zone in zones) for key in self._form.fields}
        shown |= dict.fromkeys(("bone", "shape", "rotation", "strength", "name"), more)
        shown["rotation"] |= self.model.state.tool == "turn"
        shown["scale"] &= more or snapshot.has_class or any(zone.scale != 1 for zone in zones)
        for key, visible in shown.items():
            self._form.show_row(key, visible)
        is_scaled = any(snapshot.body.character.size(zone)[1] != zone.radius for zone in zones)
        self._radii.setVisible(snapshot.shows_squares or is_scaled)

    def _show_offer(self, zones: Sequence[Zone]) -> None:
        if self._retyped != [zone.index for zone in zones]:
            self._retyped = []
        usual = type_multiplier(self.model.setup, zones) if self._retyped else None
        self._offer.setVisible(usual is not None and any(zone.multiplier != usual for zone in zones))
        self._offer.setText("" if usual is None else f"Use ×{figure(usual)}")

    def _take_offer(self) -> None:
        self._edit("multiplier", type_multiplier(self.model.setup, self.model.zones))

    def _edit(self, key: str, value: Any) -> None:
        if zones := self.model.zones:
            self._retyped = [zone.index for zone in zones if key in ("type", "group")]
            self.document.try_edit(
                lambda: with_value(self.model.setup, zones, key, value), f"Change a zone's {key}"
            )


def _radii_text(radius: float, stored: float) -> str:
    """Long figures leave no room to repeat an r that the field beside them shows."""
    squared = f"r² {figure(radius**2, 4)}"
    both = f"r {figure(radius, 3)}  {squared}"
    return squared if len(both) > _RADII_LETTERS and radius == stored else both


def _shared(zones: Sequence[Zone], key: str) -> Any:
    first, *others = (getattr(zone, key) for zone in zones)
    return first if all(value == first for value in others) else MIXED
