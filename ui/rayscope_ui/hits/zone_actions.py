"""What can be done to the selected zones, from the panel and from the menus."""

from collections.abc import Callable

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QWidget

from rayscope.hits.zone import Zone
from rayscope.scene import zone_edits
from rayscope.values import counted
from rayscope_ui.hits.view_model import ViewModel
from rayscope_ui.widgets.controls import action
from rayscope_ui.widgets.keys import ADD_KEYS, DELETE_KEYS


class ZoneActions:
    def __init__(self, parent: QWidget, model: ViewModel) -> None:
        self._parent, self._model, self._document = parent, model, model.document

        def entry(name: str, text: str, act: Callable[[], object], keys: str = "") -> QAction:
            return action(parent, name, text, act, keys)

        self._on_selection = [
            entry("zone_duplicate", "&Duplicate zone", self.duplicate, "Ctrl+D"),
            entry("zone_mirror", "&Mirror zone", self.mirror, "Ctrl+M; Ctrl+Shift+M"),
            entry("zone_delete", "De&lete zone", self.delete, DELETE_KEYS),
            entry("copy_uc", "Copy zone as a .u&c line", self._copy_uc),
            entry("copy_hbox", "Copy zone as a $&hbox line", self._copy_hbox),
        ]
        self.edit_menu = [
            entry("zone_fit", "&Fit zones to the skeleton", self.fit),
            entry("zone_add", "&Add zone", self.add, ADD_KEYS),
            entry("select_all", "&Select all zones", self._select_all, "Ctrl+A"),
            *self._on_selection,
        ]

    def refresh(self) -> None:
        for entry in self._on_selection:
            entry.setEnabled(bool(self._model.zones))

    def add(self) -> None:
        model = self._model
        bone = model.state.bone_name if model.bone is not None else None
        model.edit_zones(lambda: zone_edits.with_new_zone(model.setup, bone), "Add a zone")

    def fit(self) -> None:
        model = self._model
        replaced = sum(not zone.bounds for zone in model.setup.character.zones)
        if model.edit_zones(lambda: (zone_edits.with_fitted(model.setup), []), "Fit zones"):
            model.outgrown.emit()
            instead = f" in place of {replaced}. Undo brings those back" if replaced else ""
            self._document.noted.emit(f"Fitted {counted(len(model.snapshot.body.zones), 'zone')}{instead}")

    def duplicate(self) -> None:
        model = self._model
        model.edit_zones(lambda: zone_edits.with_duplicates(model.setup, model.zones), "Duplicate a zone")

    def mirror(self) -> None:
        model = self._model
        if model.edit_zones(lambda: zone_edits.with_mirrored(model.setup, model.zones), "Mirror a zone"):
            self._document.noted.emit(f"Mirrored onto {', '.join(zone.label for zone in model.zones)}")

    def delete(self) -> None:
        model = self._model
        model.edit_zones(lambda: (zone_edits.without(model.setup, model.zones), []), "Delete a zone")

    def _select_all(self) -> None:
        self._model.select_zones(zone.index for zone in self._model.snapshot.body.zones)

    def _copy_uc(self) -> None:
        from rayscope.games.unreal2.zone_formats import uc_line

        self._copy(uc_line)

    def _copy_hbox(self) -> None:
        from rayscope.games.valve.qc_writer import hbox_line

        self._copy(hbox_line)

    def _copy(self, line: Callable[[Zone, bool], str]) -> None:
        squared = self._model.setup.character.squared_radius
        lines = [line(zone, squared) for zone in self._model.zones]
        QApplication.clipboard().setText("\n".join(lines))
        self._document.noted.emit(f"Copied {lines[0] if len(lines) == 1 else counted(len(lines), 'line')}")
