"""Pins a result as the scene's expectation, and shows whether it still holds."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from rayscope.scene.expectation import Difference
from rayscope_ui.widgets.controls import Label, button, column, fill, plain_tip, row

_MOST_SHOWN = 2


class PinBox(QWidget):
    """Its widgets are `NAME_pin`, `NAME_unpin`, `NAME_pin_state` and `NAME_pin_differences`."""

    pin = Signal()
    unpin = Signal()

    def __init__(self, name: str) -> None:
        super().__init__()
        tip = "Keep this result in the scene. `rayscope check` then fails if it changes"
        self._pin = button(f"{name}_pin", "Pin this result", tip, self.pin.emit)
        self._unpin = button(f"{name}_unpin", "Unpin", "Remove the expectation", self.unpin.emit)
        self._state = Label(name=f"{name}_pin_state")
        self._differences = Label(name=f"{name}_pin_differences", wrap=True)
        self._differences.setMinimumWidth(1)
        fill(
            self,
            column(row(self._pin, self._state, None, self._unpin, spacing=6), self._differences, spacing=4),
        )
        self.show_differences(None)

    def show_differences(self, found: Sequence[Difference] | None) -> None:
        """None: nothing is pinned."""
        lines = [str(each) for each in found or ()]
        self._pin.setVisible(found is None or bool(found))
        self._pin.setText("Pin again" if found else "Pin this result")
        self._unpin.setVisible(found is not None)
        self._state.setVisible(found is not None)
        self._state.show_text(*(("✗ Pin broken", "bad") if found else ("✓ Pinned, and it holds", "good")))
        self._differences.setVisible(bool(found))
        more = [f"… and {len(lines) - _MOST_SHOWN} more"] if len(lines) > _MOST_SHOWN else []
        self._differences.show_text("\n".join([*lines[:_MOST_SHOWN], *more]), "bad")
        self._differences.setToolTip(plain_tip("\n".join(lines[:20])))
