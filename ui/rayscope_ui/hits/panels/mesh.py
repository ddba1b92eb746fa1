"""Which parts of the mesh count as the character: a choice for each body group, and a switch for the rest."""

from functools import partial

from PySide6.QtWidgets import QVBoxLayout, QWidget

from rayscope.rig.skin import Part, Skin
from rayscope.scene.editing import with_parts
from rayscope.values import counted
from rayscope_ui.hits.panels.panel import Panel
from rayscope_ui.hits.view_model import ViewModel
from rayscope_ui.widgets.controls import Line, plain_menu_text
from rayscope_ui.widgets.fields import MIXED, Choice, Switch
from rayscope_ui.widgets.form import Form

_BLANK = -1


class MeshPanel(Panel):
    """Its fields are `mesh_group_0` … and `mesh_part_0` …, the latter by the part's place in the mesh."""

    def __init__(self, model: ViewModel) -> None:
        super().__init__(model)
        self._skin: Skin | None = None
        self._groups: dict[str, list[int]] = {}
        """By each one's field: the places of its choices among the parts."""
        self._form, self._count = Form("mesh", self.document), Line(name="mesh_triangles")
        holder = QWidget()
        self._holder = QVBoxLayout(holder)
        self._holder.setContentsMargins(0, 0, 0, 0)
        self._holder.addWidget(self._form)
        self.arrange("mesh", "Parts of the mesh", holder, self._count)
        self.section.heading.toggled.connect(self.refresh)

    def refresh(self) -> None:
        mesh = self.model.setup.character.mesh
        self.setVisible(mesh is not None)
        # A mesh may have thousands of parts, so their fields wait until the section is unfolded.
        if mesh is None or not self.section.heading.isChecked():
            return
        if mesh.skin is not self._skin:
            self._build(mesh.skin)
        self._form.show_values({f"part_{place}": shown for place, shown in enumerate(mesh.shown)})
        for key, places in self._groups.items():
            first, *others = [place for place in places if mesh.shown[place]] or [_BLANK]
            self._form.fields[key].show_value(MIXED if others else first)
        self._count.show_text(f"{counted(len(mesh.faces), 'triangle')} shown", "muted")

    def _build(self, skin: Skin) -> None:
        self._form.setParent(None)
        self._form.deleteLater()
        self._skin, self._form, self._groups = skin, Form("mesh", self.document), {}
        groups: dict[str, dict[int, str]] = {}
        for place, part in enumerate(skin.parts):
            if part.group is not None:
                groups.setdefault(part.group, {})[place] = part.name
        for number, (group, names) in enumerate(groups.items()):
            key, tip = f"group_{number}", f"The choice for the body group {group}"
            self._groups[key] = list(names)
            choice = self._form.add(key, group or "group", Choice(names | {_BLANK: "blank"}), tip)
            choice.edited.connect(partial(self._choose, list(names)))
        for place, part in enumerate(skin.parts):
            if part.group is None:
                switch = self._form.add(f"part_{place}", "", Switch(plain_menu_text(part.name)), _tip(part))
                switch.setMinimumWidth(1)
                switch.edited.connect(partial(self._switch, place))
        self._holder.addWidget(self._form)

    def _switch(self, place: int, on: bool) -> None:
        self._choose([place], place if on else _BLANK)

    def _choose(self, among: list[int], chosen: int) -> None:
        setup = self.model.setup
        if mesh := setup.character.mesh:
            places = {place for place, shown in enumerate(mesh.shown) if shown} - {*among} | {chosen} - {
                _BLANK
            }
            self.document.edit(with_parts(setup, {mesh.skin.parts[each] for each in places}), "Choose parts")


def _tip(part: Part) -> str:
    return (
        f"{part.name}: {counted(len(part.faces), 'triangle')}. A hidden part is left out of shots and matches"
    )
