"""What the pages have in common."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QWidget

from rayscope.hits.zone import Zone
from rayscope_ui.hits.snapshot import Picture
from rayscope_ui.hits.view_model import ViewModel
from rayscope_ui.widgets.controls import Tone
from rayscope_ui.widgets.table import Column, ResultTable, Row

NO_ZONES = "This rig has no zones. Press “Fit zones” in the Zone section, or drop a .uc or .qc file here."
NO_SHOT = "With the Shoot tool, click the body to fire a shot."
_WIDEST_COLUMN = 200
_CHANGES_PER_PAINT = 6
_REPAINT_MS = 100


class Page(QWidget):
    """Refreshed only while it is in front."""

    title = ""

    def __init__(self, model: ViewModel) -> None:
        super().__init__()
        self.model = model

    def refresh(self) -> None:
        raise NotImplementedError

    @property
    def mark(self) -> str:
        """After its title, what the user should know even while it is not in front."""
        return ""

    @property
    def warnings(self) -> Sequence[str]:
        """About other files that it reads."""
        return ()

    def headline(self) -> tuple[str, Tone] | None:
        """In place of the shot's verdict."""
        return None

    def pictured(self, picture: Picture) -> Picture:
        """What the 3D view shows while it is in front."""
        return picture


class ZoneTable(ResultTable):
    """A table whose selection is the selection of zones."""

    def __init__(self, name: str, columns: Sequence[Column], model: ViewModel) -> None:
        super().__init__(name, columns, several=True)
        self._view_model = model
        self._zones: Sequence[Zone | None] = ()
        self._files = model.setup.files
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.chosen.connect(self._select)
        self._changes_in_a_row = 0
        self._repaint = QTimer(self, singleShot=True, interval=_REPAINT_MS)
        self._repaint.timeout.connect(self.viewport().update)

    def show_lazily(self, count: int, row_at: Callable[[int], Row]) -> None:
        """Rows that keep changing are not painted every time, which would take as long as the picture."""
        self._changes_in_a_row = self._changes_in_a_row + 1 if self._repaint.isActive() else 0
        self._repaint.start()
        if count == self._model.count and self._changes_in_a_row % _CHANGES_PER_PAINT:
            self._model.row_at = row_at
        else:
            super().show_lazily(count, row_at)

    def show_zones(self, rows: Sequence[tuple[Zone | None, Row]]) -> None:
        self._zones = [zone for zone, _ in rows]
        self.show_rows([row for _, row in rows])
        self._widen([row for _, row in rows])
        selected = {zone.index for zone in self._view_model.zones}
        places = [place for place, zone in enumerate(self._zones) if zone and zone.index in selected]
        self.select_rows(places, scroll=not self._view_model.playback.playing)

    def _widen(self, rows: Sequence[Row]) -> None:
        """Long names and sizes in metres need more room. It is given back only to another rig."""
        other_rig, self._files = self._files != self._view_model.setup.files, self._view_model.setup.files
        self.widen(rows, _WIDEST_COLUMN, from_scratch=other_rig)

    def _select(self, places: list[int]) -> None:
        # A row that is no zone, such as the total, must not stop the arrow keys on their way past it.
        zones = [zone.index for place in places if (zone := self._zones[place])]
        if zones or not places:
            self._view_model.select_zones(zones)
