"""Over the sample that a start shows: the last files, each a click away."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from rayscope_ui.widgets.controls import Label, ToolButton, button, fill, plain_menu_text, row

_MOST_OFFERED = 3
_WIDEST_NAME = 130


class RecentBar(QWidget):
    def __init__(
        self,
        recent: Sequence[list[Path]],
        open_files: Callable[[list[Path]], None],
        choose: Callable[[], None],
    ) -> None:
        super().__init__()
        self.setObjectName("recent_bar")
        present = [paths for paths in recent if all(map(os.path.isfile, paths))][:_MOST_OFFERED]
        offers = [
            button(
                f"recent_{number}",
                self._caption(paths),
                "\n".join(map(str, paths)),
                partial(open_files, paths),
            )
            for number, paths in enumerate(present, 1)
        ]
        invitation = "Go on with" if offers else "This is a sample. Drop a character or a log here, or"
        other = button("recent_open", "Open…", "A character, a scene or a log", choose)
        close = ToolButton("recent_close", "Hide this line", self.hide, icon_name="close")
        fill(self, row(Label(invitation, "muted"), *offers, other, None, close, margins=(10, 3), spacing=6))

    def _caption(self, paths: list[Path]) -> str:
        name = self.fontMetrics().elidedText(paths[0].name, Qt.TextElideMode.ElideMiddle, _WIDEST_NAME)
        return plain_menu_text(name) + (f" +{len(paths) - 1}" if paths[1:] else "")
