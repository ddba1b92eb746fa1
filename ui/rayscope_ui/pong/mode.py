"""What the Pong tab needs of Flight, Rally and Log, and what it lends them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QHBoxLayout, QTabWidget, QWidget

from rayscope.scene.pong_tables import PongMode, PongSettings
from rayscope_ui.document import Document
from rayscope_ui.playback import Playback
from rayscope_ui.pong.strip import Strip
from rayscope_ui.pong.views import Views
from rayscope_ui.widgets.notices import Notices


@dataclass(frozen=True)
class Stage:
    tab: QWidget
    document: Document
    playback: Playback
    views: Views
    strip: Strip
    notices: Notices
    show_mode: Callable[[PongMode], None]


class Mode(QObject):
    """Only the mode in front draws on the stage."""

    hint = ""
    panel: QWidget
    """Its part of the side panel."""

    def __init__(self, stage: Stage, name: str) -> None:
        super().__init__(stage.tab)
        self.stage = stage
        self.document, self.playback, self.views = stage.document, stage.playback, stage.views
        self.in_front = False
        self.time = 0.0
        """Its own playhead, which outlasts a visit to another mode and the wait for a log."""
        self.pages = QTabWidget()
        self.pages.setObjectName(f"{name}_pages")
        self.pages.currentChanged.connect(self._page_turned)
        corner = QWidget()
        self._corner = QHBoxLayout(corner)
        self._corner.setContentsMargins(0, 0, 6, 2)
        self.pages.setCornerWidget(corner, Qt.Corner.TopRightCorner)

    def add_beside_pages(self, widget: QWidget) -> None:
        self._corner.addWidget(widget)

    def _page_turned(self) -> None:
        if self.in_front:
            self.show_time()

    def refresh(self) -> None:
        """Show the document as it is now."""
        raise NotImplementedError

    def show_time(self) -> None:
        """Show the instant of the playhead."""
        raise NotImplementedError

    def describe(self, time: float) -> str:
        return f"{time:.2f} s of {self.playback.duration:.2f}"

    def leave(self) -> None:
        """Another mode comes to the front."""

    def forget(self) -> None:
        """Another scene was opened."""

    def restore(self, pong: PongSettings) -> None:
        """Take what `stamp` saved."""

    def stamp(self, pong: PongSettings) -> PongSettings:
        """With what it shows, beside the playhead and the cameras."""
        return pong

    def set_range(self, duration: float, step_size: float = 1 / 60, stops: Sequence[float] = ()) -> None:
        self.playback.time = self.time
        self.playback.set_range(duration, step_size, stops)
        self.show_time()
