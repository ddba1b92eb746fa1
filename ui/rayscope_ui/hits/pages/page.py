"""What the pages have in common."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from rayscope.hits.zone import Zone
from rayscope_ui.hits.bench import Bench
from rayscope_ui.widgets.table import Column, ResultTable, Row


class Page(QWidget):
    """Refreshed only while it is in front."""

    title = ""

    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self.bench = bench

    def refresh(self) -> None:
        raise NotImplementedError


class ZoneTable(ResultTable):
    """A table whose selection is the selection of zones."""

    def __init__(self, name: str, columns: Sequence[Column], bench: Bench) -> None:
        super().__init__(name, columns, several=True)
        self._bench = bench
        self._zones: Sequence[Zone | None] = ()
        self.chosen.connect(self._select)

    def show_zones(self, rows: Sequence[tuple[Zone | None, Row]]) -> None:
        self._zones = [zone for zone, _ in rows]
        self.show_rows([row for _, row in rows])
        selected = {zone.index for zone in self._bench.zones}
        places = [place for place, zone in enumerate(self._zones) if zone and zone.index in selected]
        self.select_rows(places, scroll=not self._bench.playback.playing)

    def _select(self, places: list[int]) -> None:
        # A row that is no zone, such as the total, must not stop the arrow keys on their way past it.
        if zones := [zone.index for place in places if (zone := self._zones[place])]:
            self._bench.select_zones(zones)
