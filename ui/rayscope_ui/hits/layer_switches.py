"""What the picture shows: entries for the View menu, of which the two main ones are also in sight."""

from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from rayscope_ui.hits.view_model import ViewModel
from rayscope_ui.widgets.controls import action, fill, plain_tip, row
from rayscope_ui.widgets.fields import Switch

_LAYERS = {
    "draw_mesh": ("Mesh", "M"),
    "draw_zones": ("Zones", "Z"),
    "all_bones": ("All bo&nes", "B"),
    "collision": ("B&ounds and collision", "O"),
}
_IN_SIGHT = ("draw_mesh", "draw_zones")


class LayerSwitches(QWidget):
    def __init__(self, model: ViewModel) -> None:
        super().__init__()
        self._model = model
        self._entries: dict[str, QAction] = {}
        self._switches: dict[str, Switch] = {}
        for name, (text, key) in _LAYERS.items():
            entry = self._entries[name] = action(self, name, text, partial(self._toggle, name), key)
            entry.setCheckable(True)
            if name in _IN_SIGHT:
                switch = self._switches[name] = Switch(text)
                switch.setObjectName(name)
                switch.setToolTip(plain_tip(f"Draw the {text.lower()} ({key}). It changes no result"))
                switch.edited.connect(entry.trigger)
        fill(self, row(*self._switches.values(), spacing=10))

    @property
    def menu_actions(self) -> list[QAction]:
        return list(self._entries.values())

    def _toggle(self, name: str) -> None:
        self._model.switch(**{name: not getattr(self._model.state, name)})

    def refresh(self) -> None:
        for name, entry in self._entries.items():
            entry.setChecked(getattr(self._model.state, name))
        for name, switch in self._switches.items():
            switch.show_value(getattr(self._model.state, name))
        character = self._model.setup.character
        for name, has_any in (("draw_mesh", character.mesh), ("draw_zones", character.zones)):
            self._entries[name].setEnabled(bool(has_any))
            self._switches[name].setVisible(bool(has_any))
