"""Beside the Compare page: what the character is compared with, and how that is drawn."""

from pathlib import Path
from typing import Any

from rayscope_ui.hits.compare_model import CompareModel, Source
from rayscope_ui.hits.panels.panel import Panel
from rayscope_ui.hits.view_model import ViewModel
from rayscope_ui.shell import dialogs
from rayscope_ui.widgets.controls import button, row
from rayscope_ui.widgets.fields import Choice
from rayscope_ui.widgets.form import Form


class ComparePanel(Panel):
    page = "compare"

    def __init__(self, model: ViewModel, comparing: CompareModel) -> None:
        super().__init__(model)
        self._comparing = comparing
        self._form = form = Form("compare", self.document)
        self._source = form.add("source", "With", Choice(), "What stands as “before”")
        self._drawn = form.add(
            "drawn",
            "Drawn",
            Choice({False: "as a ghost", True: "side by side"}),
            "A ghost needs the same skeleton",
        )
        form.edited.connect(self._edit)
        other = button("compare_open", "Another file…", "An older version, or another character", self._open)
        self.arrange("compare", "Compare", form, row(other, None), expanded=True)

    def refresh(self) -> None:
        comparing, setup = self._comparing, self.model.setup
        sources: list[Source] = ["saved"]
        if setup.zone_file or comparing.source == "files":
            sources.append("files")
        if isinstance(comparing.source, Path):
            sources.append(comparing.source)
        self._source.set_options({source: comparing.name_of(source) for source in sources})
        self._form.show_values({"source": comparing.source, "drawn": comparing.side_by_side})
        self._drawn.setEnabled(comparing.can_overlay)

    def _edit(self, key: str, value: Any) -> None:
        if key == "source":
            self._comparing.choose_source(value)
        else:
            self._comparing.draw_side_by_side(value)

    def _open(self) -> None:
        if paths := dialogs.choose_files(self, "Compare with", self.document.folder, several=False):
            self._comparing.choose_source(paths[0])
