"""What can be done to the selected zones, from the panel and from the menus."""

import json
from collections.abc import Callable
from pathlib import Path

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QWidget

from rayscope.errors import InputError
from rayscope.formats.files import replace_file
from rayscope.scene import zone_edits
from rayscope.scene.reports import zones_report
from rayscope.values import counted
from rayscope_ui.hits.bench import Bench
from rayscope_ui.shell import dialogs
from rayscope_ui.widgets.controls import action


class ZoneActions:
    def __init__(self, parent: QWidget, bench: Bench) -> None:
        self._parent, self._bench, self._document = parent, bench, bench.document

        def entry(name: str, text: str, act: Callable[[], object], keys: str = "") -> QAction:
            return action(parent, name, text, act, keys)

        self._on_selection = [
            entry("zone_duplicate", "&Duplicate zone", self.duplicate, "Ctrl+D"),
            entry("zone_mirror", "&Mirror zone", self.mirror, "Ctrl+M"),
            entry("zone_delete", "De&lete zone", self.delete, "Del"),
            entry("copy_uc", "Copy zone as a .u&c line", lambda: self._copy("uc_line")),
            entry("copy_hbox", "Copy zone as a $&hbox line", lambda: self._copy("hbox_line")),
        ]
        self.edit_menu = [
            entry("zone_fit", "&Fit zones to the skeleton", self.fit),
            entry("zone_add", "&Add zone", self.add, "Ins"),
            entry("select_all", "&Select all zones", self._select_all, "Ctrl+A"),
            *self._on_selection,
        ]
        self.export = entry("export_zones", "Export &zones as JSON…", self._export)

    def refresh(self) -> None:
        for entry in self._on_selection:
            entry.setEnabled(bool(self._bench.zones))

    def add(self) -> None:
        bench = self._bench
        bone = bench.bone_name if bench.bone is not None else None
        bench.edit_zones(lambda: zone_edits.with_new_zone(bench.setup, bone), "Add a zone")

    def fit(self) -> None:
        bench = self._bench
        replaced = sum(not zone.bounds for zone in bench.setup.character.zones)
        if bench.edit_zones(lambda: (zone_edits.with_fitted(bench.setup), []), "Fit zones"):
            bench.outgrown.emit()
            instead = f" in place of {replaced}. Undo brings those back" if replaced else ""
            self._document.noted.emit(f"Fitted {counted(len(bench.snapshot.body.zones), 'zone')}{instead}")

    def duplicate(self) -> None:
        bench = self._bench
        bench.edit_zones(lambda: zone_edits.with_duplicates(bench.setup, bench.zones), "Duplicate a zone")

    def mirror(self) -> None:
        bench = self._bench
        if bench.edit_zones(lambda: zone_edits.with_mirrored(bench.setup, bench.zones), "Mirror a zone"):
            self._document.noted.emit(f"Mirrored onto {', '.join(zone.label for zone in bench.zones)}")

    def delete(self) -> None:
        bench = self._bench
        bench.edit_zones(lambda: (zone_edits.without(bench.setup, bench.zones), []), "Delete a zone")

    def _select_all(self) -> None:
        self._bench.select_zones(zone.index for zone in self._bench.snapshot.body.zones)

    def _copy(self, writer: str) -> None:
        from rayscope.games import write_back

        squared = self._bench.setup.character.squared_radius
        lines = [getattr(write_back, writer)(zone, squared) for zone in self._bench.zones]
        QApplication.clipboard().setText("\n".join(lines))
        self._document.noted.emit(f"Copied {lines[0] if len(lines) == 1 else counted(len(lines), 'line')}")

    def _export(self) -> None:
        folder = Path.cwd() if self._document.is_sample else self._document.folder
        if path := dialogs.choose_target(self._parent, "Export zones", folder / "zones.json"):
            try:
                replace_file(
                    path, json.dumps({"zones": zones_report(self._bench.snapshot.body)}, indent=2).encode()
                )
            except InputError as error:
                dialogs.show_error(self._parent, str(error))
            else:
                self._document.noted.emit(f"Exported {path.name}")
