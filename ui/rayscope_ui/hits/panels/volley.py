"""A volley's pellets, spread, bodies and seed."""

from typing import Any

from msgspec.structs import replace

from rayscope.hits.volley import MOST_BODIES, MOST_PELLETS
from rayscope.scene.rig_tables import VolleySettings
from rayscope_ui.hits.panels.panel import Panel
from rayscope_ui.hits.view_model import ViewModel
from rayscope_ui.widgets.fields import NumberField
from rayscope_ui.widgets.form import Form


class VolleyPanel(Panel):
    page = "volley"

    def __init__(self, model: ViewModel) -> None:
        super().__init__(model)
        self._form = form = Form("volley", self.document)
        form.add("pellets", "Pellets", NumberField(whole=True), f"Up to {MOST_PELLETS}")
        form.add("spread", "Spread", NumberField(), "The cone's half angle, in degrees")
        form.add("bodies", "Bodies", NumberField(whole=True), f"Up to {MOST_BODIES}, one behind another")
        form.add("seed", "Seed", NumberField(whole=True), "The same seed gives the same pellets")
        form.edited.connect(self._edit)
        self.arrange("volley", "Volley", form, expanded=True)

    def refresh(self) -> None:
        self._form.show_values((self.document.scene.volley or VolleySettings()).given())

    def _edit(self, key: str, value: Any) -> None:
        scene = self.document.scene
        volley = replace(scene.volley or VolleySettings(), **{key: value})
        if (
            self.document.edit(replace(scene, volley=volley), f"Change the volley's {key}")
            and key == "bodies"
        ):
            self.model.outgrown.emit()
