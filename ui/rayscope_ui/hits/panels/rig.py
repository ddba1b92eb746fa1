"""The rig's files, its set of zones, its up axis and its place in the world."""

from pathlib import Path
from typing import Any, get_args

from rayscope.games.registry import read_asset
from rayscope.rig.skeleton import Axis
from rayscope.scene.editing import with_rig, without_rig_file
from rayscope.scene.intake import with_rig_files
from rayscope.scene.model import Scene
from rayscope.scene.zone_sets import set_key
from rayscope_ui.hits.panels.panel import Panel, in_words
from rayscope_ui.hits.view_model import ViewModel
from rayscope_ui.shell import dialogs
from rayscope_ui.widgets.controls import ToolButton, column, row
from rayscope_ui.widgets.fields import Choice, NumberField, TextField, VectorField
from rayscope_ui.widgets.form import Form
from rayscope_ui.widgets.table import Column, Row, ShortList


class RigPanel(Panel):
    def __init__(self, model: ViewModel) -> None:
        super().__init__(model)
        self._files = ShortList("rig_files", (Column("File"),))
        self._files.empty_text = "Drop a skeleton, zones or an animation on the window."
        add = ToolButton("rig_add", "Add files: they combine by bone name", self._add, icon_name="add")
        self._remove = ToolButton(
            "rig_remove", "Take this file out of the rig", self._take_out, icon_name="remove"
        )
        self._form = form = Form("rig", self.document)
        self._sets = form.add("zone_set", "Zones", Choice(), "The files offer several sets of zones")
        self._up = form.add("up", "Up axis", Choice(), "The axis that the skeleton stands along")
        axes = {axis: axis.upper() for axis in get_args(Axis)}
        form.add(
            "front",
            "Faces",
            Choice({None: "automatic"} | axes),
            "The axis that the body looks along, which is an actor's X",
        )
        form.add(
            "position",
            "Position",
            VectorField(3),
            "Of the skeleton's origin in the world, to paste in logged shots",
        )
        form.add("yaw", "Yaw", NumberField(), "Degrees about the up axis")
        form.add(
            "encoding",
            "Encoding",
            TextField("detected"),
            "Of the text files, such as cp1251, if names look wrong",
        )
        form.edited.connect(self._edit)
        self.arrange(
            "rig", "Files and placement", row((self._files, 1), column(add, self._remove, None)), form
        )

    def refresh(self) -> None:
        setup = self.model.setup
        settings = setup.settings
        self._files.show_rows([Row((Path(name).name,), tip=name) for name in settings.files])
        self._files.select_rows(self._files.selected_rows() or range(len(settings.files))[-1:])
        self._remove.setEnabled(bool(settings.files))
        self._sets.set_options({set_key(each, setup.zone_sets): each.name for each in setup.zone_sets})
        self._form.show_row("zone_set", len(setup.zone_sets) > 1)
        found = "automatic" if settings.up else f"automatic ({setup.character.rig.up.upper()})"
        self._up.set_options({None: found} | {axis: axis.upper() for axis in get_args(Axis)})
        self._form.show_values(
            settings.given()
            | {
                "up": settings.up,
                "zone_set": set_key(setup.zone_set, setup.zone_sets),
                "front": settings.front,
                "encoding": settings.encoding or "",
            }
        )

    def _edit(self, key: str, value: Any) -> None:
        if self.document.edit(
            with_rig(self.document.scene, **{key: None if value == "" else value}),
            f"Change the {in_words(key)}",
        ):
            self.model.outgrown.emit()

    def _add(self) -> None:
        if paths := dialogs.choose_files(self, "Add files to the rig", self.document.folder):
            self.document.try_edit(lambda: self._with_files(paths), f"Add {paths[0].name}")

    def _with_files(self, paths: list[Path]) -> Scene:
        files = [read_asset(path, self.model.setup.settings.encoding) for path in paths]
        self.document.keep(files)
        return with_rig_files(self.model.setup, files)

    def _take_out(self) -> None:
        for place in self._files.selected_rows():
            self.document.edit(without_rig_file(self.model.setup, place), "Take out a file")
