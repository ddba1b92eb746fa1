"""Which parts of the mesh count as the character: a choice for each body group, and a switch for the rest."""

from functools import partial
from itertools import compress

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QShortcut
from PySide6.QtWidgets import QListWidget, QVBoxLayout, QWidget

from rayscope.rig.skin import Part
from rayscope.scene.editing import with_parts
from rayscope.values import counted
from rayscope_ui.hits.panels.panel import Panel
from rayscope_ui.hits.view_model import ViewModel
from rayscope_ui.theme import theme
from rayscope_ui.widgets.controls import Line, plain_tip
from rayscope_ui.widgets.fields import MIXED, Choice
from rayscope_ui.widgets.form import Form
from rayscope_ui.widgets.icons import icon
from rayscope_ui.widgets.table import ROW_HEIGHT

_MOST_ROWS = 7


class MeshPanel(Panel):
    """The body groups' widgets are `mesh_group_0`, `mesh_group_1` and so on."""

    def __init__(self, model: ViewModel) -> None:
        super().__init__(model)
        self._parts: tuple[Part, ...] = ()
        self._loose: list[Part] = []
        """Those of no body group, as the list has them."""
        self._marked: object = None
        """The mesh and the theme that the list was last marked for."""
        self._groups: dict[Choice, list[Part]] = {}
        self._form, self._count = Form("mesh", self.document), Line(name="mesh_triangles")
        holder = QWidget()
        self._holder = QVBoxLayout(holder)
        self._holder.setContentsMargins(0, 0, 0, 0)
        self._holder.addWidget(self._form)
        self._list = QListWidget()
        self._list.setObjectName("mesh_parts")
        self._list.setAccessibleName("Parts of the mesh")
        self._list.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self._list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._list.itemClicked.connect(self._toggle_current)
        QShortcut(
            Qt.Key.Key_Return, self._list, self._toggle_current, context=Qt.ShortcutContext.WidgetShortcut
        )
        self.arrange("mesh", "Parts of the mesh", holder, self._list, self._count)

    @property
    def _shown(self) -> set[Part]:
        mesh = self.model.setup.character.mesh
        return set(compress(mesh.skin.parts, mesh.shown)) if mesh else set()

    def refresh(self) -> None:
        mesh, shown = self.model.setup.character.mesh, self._shown
        self.setVisible(mesh is not None)
        if (parts := mesh.skin.parts if mesh else ()) is not self._parts:
            self._build(parts)
        if self._marked != (mesh, theme()):
            self._marked = mesh, theme()
            for place, part in enumerate(self._loose):
                item, state = self._list.item(place), "shown" if part in shown else "hidden"
                item.setSizeHint(QSize(0, ROW_HEIGHT))
                item.setIcon(icon(state))
                item.setForeground(QColor(theme().text if part in shown else theme().muted))
                item.setToolTip(plain_tip(f"{part.name}: {counted(len(part.faces), 'triangle')}, {state}"))
        for choice, members in self._groups.items():
            first, *others = [part for part in members if part in shown] or (None,)
            choice.show_value(MIXED if others else first)
        self._count.show_text(f"{counted(len(mesh.faces), 'triangle')} shown" if mesh else "", "muted")

    def _build(self, parts: tuple[Part, ...]) -> None:
        self._form.setParent(None)
        self._form.deleteLater()
        self._parts, self._form, self._groups = parts, Form("mesh", self.document), {}
        self._holder.addWidget(self._form)
        groups: dict[str | None, list[Part]] = {}
        for part in parts:
            groups.setdefault(part.group, []).append(part)
        self._loose = groups.pop(None, [])
        for number, (group, members) in enumerate(groups.items()):
            names: dict[Part | None, str] = {part: part.name.removeprefix(f"{group}/") for part in members}
            choice = Choice(names | {None: "blank"})
            choice.edited.connect(partial(self._choose, members))
            self._form.add(f"group_{number}", group or "group", choice, f"The body group {group}")
            self._groups[choice] = members
        self._list.clear()
        self._list.addItems([part.name for part in self._loose])
        self._list.setVisible(bool(self._loose))
        self._list.setFixedHeight(min(len(self._loose), _MOST_ROWS) * ROW_HEIGHT + 4)

    def _toggle_current(self) -> None:
        part = self._loose[self._list.currentRow()]
        self._choose([part], None if part in self._shown else part)

    def _choose(self, among: list[Part], chosen: Part | None) -> None:
        wanted = self._shown.difference(among).union([chosen] if chosen else [])
        self.document.edit(with_parts(self.model.setup, wanted), "Choose the mesh's parts")
