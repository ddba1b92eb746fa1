"""File → Export: the zones, for another program."""

from pathlib import Path

import msgspec
from PySide6.QtWidgets import QWidget

from rayscope.errors import InputError
from rayscope.formats.files import replace_file
from rayscope.hits.reports import zones_report
from rayscope_ui.hits.view_model import ViewModel
from rayscope_ui.shell import dialogs
from rayscope_ui.widgets.controls import action


class ExportActions:
    def __init__(self, parent: QWidget, model: ViewModel) -> None:
        self._parent, self._model, self._document = parent, model, model.document
        self.file_menu = [action(parent, "export_zones", "Export &zones as JSON…", self._export)]

    def _export(self) -> None:
        folder = Path.cwd() if self._document.is_sample else self._document.folder
        if path := dialogs.choose_target(self._parent, "Export zones", folder / "zones.json"):
            try:
                replace_file(
                    path,
                    msgspec.json.format(
                        msgspec.json.encode({"zones": zones_report(self._model.snapshot.body)})
                    ),
                )
            except InputError as error:
                dialogs.show_error(self._parent, str(error))
            else:
                self._document.noted.emit(f"Exported {path.name}")
