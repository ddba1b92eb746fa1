"""The Fit button, with its options folded away."""

from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QGridLayout, QWidget

from rayscope.errors import InputError
from rayscope.geometry.shapes import SHAPES
from rayscope.hits.fit.options import USUAL_MOST, limits_of
from rayscope_ui.hits.panels.panel import same_words
from rayscope_ui.hits.view_model import ViewModel
from rayscope_ui.hits.zone_actions import ZoneActions
from rayscope_ui.widgets.controls import ToolButton, button, column, fill, plain_tip, row
from rayscope_ui.widgets.fields import Choice, NumberField, Switch
from rayscope_ui.widgets.form import Form

_GENEROSITIES = {
    -1.0: "very tight",
    -0.5: "tight",
    0.0: "best overlap",
    0.5: "generous",
    1.0: "very generous",
}


class FitBox(QWidget):
    def __init__(self, model: ViewModel, actions: ZoneActions) -> None:
        super().__init__()
        self._model, self._actions = model, actions
        self.opener = ToolButton("zone_fit_options", "Fit zones to the character", self.refresh, text="Fit…")
        self.opener.setCheckable(True)
        self._form = form = Form("fit", model.document)
        form.add(
            "max_zones",
            "Most zones",
            NumberField(str(USUAL_MOST), whole=True),
            "Fewer are made if more add nothing",
        )
        form.add(
            "generosity",
            "Generosity",
            Choice(_GENEROSITIES),
            "Generous zones miss less of the character, and take in more air",
        )
        self._compiler = form.add("compiler", "Compiler", Choice(), "Only what this model compiler reads")
        form.edited.connect(self._choose)
        self._shapes, self._switches = QWidget(), {name: Switch(name) for name in SHAPES}
        grid = QGridLayout(self._shapes)
        grid.setContentsMargins(0, 0, 0, 0)
        for place, (name, switch) in enumerate(self._switches.items()):
            switch.setObjectName(f"fit_{name}")
            switch.setToolTip(plain_tip(f"A zone may be a {name}"))
            switch.edited.connect(self._choose_shapes)
            grid.addWidget(switch, 0, place)
        self._fit = button(
            "zone_fit",
            "Fit zones",
            "New zones for the whole character, from its mesh or else its bones",
            actions.fit,
        )
        self._refit = button(
            "zone_refit", "Refit selected", "Fit the selected zones anew, and leave the others", actions.refit
        )
        fill(self, column(self._shapes, form, row(self._fit, self._refit), spacing=4))

    def refresh(self) -> None:
        form, options = self._model.setup.character.format, self._actions.fit_options
        is_open, has_zones = self.opener.isChecked(), bool(self._model.snapshot.body.zones)
        self.setVisible(is_open or not has_zones)
        for widget in (self._shapes, self._form):
            widget.setVisible(is_open)
        self._refit.setVisible(has_zones)
        self._refit.setEnabled(bool(self._model.zones))
        self._compiler.set_options({None: "any: the best shapes"} | same_words(form.compilers))
        self._form.show_row("compiler", bool(form.compilers))
        self._form.show_values(vars(options))
        held, chosen = limits_of(form, options.compiler).shapes, options.limits(form).shapes
        for name, switch in self._switches.items():
            switch.setVisible(SHAPES[name] in held)
            switch.show_value(SHAPES[name] in chosen)

    def _choose_shapes(self) -> None:
        shown = {name: switch.isChecked() for name, switch in self._switches.items() if not switch.isHidden()}
        self._choose("shapes", None if all(shown.values()) else tuple(filter(shown.get, shown)))

    def _choose(self, key: str, value: Any) -> None:
        try:
            self._actions.fit_options = replace(self._actions.fit_options, **{key: value})
        except InputError as error:
            self._model.document.refuse(str(error))
        self.refresh()
