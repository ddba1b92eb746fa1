"""A one-line banner for warnings, which opens them all."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from rayscope_ui.shell import dialogs
from rayscope_ui.widgets.controls import Line, ToolButton, fill, row


class Notices(QWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self._warnings: Sequence[str] = ()
        self._dismissed: Sequence[str] = ()
        self._line = Line(name=name)
        self._more = ToolButton(f"{name}_all", "Read the warnings in full", self._show_all, text="Show")
        close = ToolButton(f"{name}_close", "Hide these warnings", self._dismiss, icon_name="close")
        fill(self, row((self._line, 1), self._more, close, margins=(10, 1)))
        self.hide()

    def show_warnings(self, warnings: Sequence[str]) -> None:
        self._warnings = tuple(warnings)
        self._line.show_text(f"Warning: {warnings[0]}" if warnings else "", "warning")
        self._more.setText(f"Show all {len(warnings)}" if len(warnings) > 1 else "Show")
        self.setVisible(bool(warnings) and self._warnings != self._dismissed)

    def _dismiss(self) -> None:
        self._dismissed = self._warnings
        self.hide()

    def _show_all(self) -> None:
        dialogs.show_list(self, "Warnings", "\n\n".join(self._warnings))
