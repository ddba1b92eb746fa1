"""File → Export zones: for another engine, or for another program."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import msgspec
from PySide6.QtWidgets import QMenu, QWidget

from rayscope.errors import InputError
from rayscope.formats.files import replace_file
from rayscope.hits.reports import zones_report
from rayscope.values import counted
from rayscope_ui.cli.output import require_replaceable
from rayscope_ui.hits.view_model import ViewModel
from rayscope_ui.shell import dialogs
from rayscope_ui.widgets.controls import action

_ENTRIES = {
    "godot": "As a &Godot scene…",
    "qc": "As $hbox lines for a &QC…",
    "uc": "As an &UnrealScript class…",
    "json": "As JSON, in the &bones' space…",
}


class ExportActions:
    def __init__(self, parent: QWidget, model: ViewModel) -> None:
        self._parent, self._model, self._document = parent, model, model.document
        menu = QMenu("Export &zones", parent)
        for target, text in _ENTRIES.items():
            menu.addAction(action(parent, f"export_{target}", text, partial(self._export, target)))
        menu.addAction(action(parent, "export_zones", "As JSON, in this &pose…", self._export_posed))
        self.file_menu = [menu.menuAction()]

    def _ask_and_write(self, suggested: Path, write: Callable[[Path], None]) -> None:
        folder = Path.cwd() if self._document.is_sample else suggested.parent
        if path := dialogs.choose_target(self._parent, "Export zones", folder / suggested.name):
            try:
                require_replaceable(path, self._model.setup.sources)
                write(path)
            except InputError as error:
                dialogs.show_error(self._parent, str(error))

    def _export(self, target: str) -> None:
        from rayscope.scene.exporting import TARGETS, export

        setup = self._model.setup
        if not setup.character.hittable:
            dialogs.show_note(self._parent, "There are no zones to export yet. Fit makes some.")
            return

        def write(path: Path) -> None:
            result = export(setup, target, path)
            for each, data in result.files.items():
                replace_file(each, data)
            done = f"Exported {counted(result.zones, 'zone')} to {path.name}"
            self._document.noted.emit(done)
            notes = [f"• {note[0].upper()}{note[1:]}." for note in result.notes]
            dialogs.show_note(self._parent, "\n\n".join([f"{done}. {TARGETS[target].next_step}", *notes]))

        first = setup.files[0].path if setup.files else self._document.folder / "character"
        self._ask_and_write(first.with_name(f"{first.stem}_zones{TARGETS[target].suffixes[0]}"), write)

    def _export_posed(self) -> None:
        def write(path: Path) -> None:
            zones = zones_report(self._model.snapshot.body)
            replace_file(path, msgspec.json.format(msgspec.json.encode({"zones": zones})))
            self._document.noted.emit(f"Exported {path.name}")

        self._ask_and_write(self._document.folder / "zones.json", write)
