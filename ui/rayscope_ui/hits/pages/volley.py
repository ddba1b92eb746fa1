"""A volley's damage by body and zone, and a chart of each strategy's work."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from rayscope.hits.strategies import Work, strategy_work
from rayscope.hits.volley import Volley
from rayscope.values import figure
from rayscope_ui.hits.pages.page import NO_SHOT, NO_ZONES, Page
from rayscope_ui.hits.view_model import ViewModel
from rayscope_ui.jobs import Job
from rayscope_ui.theme import SMALL_FONT_SIZE, font, theme
from rayscope_ui.widgets.controls import fill, plain_tip, row
from rayscope_ui.widgets.table import Column, ResultTable, Row

_COLUMNS = (
    Column("Body", 62),
    Column("Zone", 130),
    Column("Pellets", 60, True),
    Column("Damage", 70, True),
    Column(""),
)
_MEASURES = {
    "bone_transforms": "Bone transforms",
    "shape_tests": "Shape tests",
    "spawned_objects": "Spawned objects",
}
_SHORT_TITLES = {
    "recompute": "Recompute per pellet",
    "cached": "Cached pose, bounds",
    "attached": "Attached areas",
}
_TITLE_WIDTH = 146
_BAR_PITCH = 30


class WorkChart(QWidget):
    """A column of bars for each measure, and a row for each strategy."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("volley_chart")
        self.setMinimumWidth(380)
        self.works: Sequence[Work] = ()

    def show_work(self, works: Sequence[Work]) -> None:
        self.works = works
        lines = ["The server's work, counted by running each strategy:", *(work.title for work in works)]
        self.setToolTip(plain_tip("\n".join(lines)))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        look, middle = theme(), Qt.AlignmentFlag.AlignVCenter
        width = (self.width() - _TITLE_WIDTH - 8) / len(_MEASURES)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(look.canvas))
            painter.setFont(font(SMALL_FONT_SIZE + 1))
            for column, ((measure, heading), ink) in enumerate(
                zip(_MEASURES.items(), (look.accent, look.teal, look.amber), strict=True)
            ):
                left = _TITLE_WIDTH + column * width
                most = max((getattr(work, measure) for work in self.works), default=0)
                painter.setPen(QColor(look.muted))
                painter.drawText(QRectF(left, 0, width, 22), middle, heading if self.works else "")
                painter.setPen(QColor(look.text))
                for line, work in enumerate(self.works):
                    count = getattr(work, measure)
                    bar = QRectF(left, 32 + line * _BAR_PITCH, max((width - 52) * count / (most or 1), 1), 16)
                    painter.fillRect(bar, QColor(ink))
                    painter.drawText(QRectF(bar.right() + 5, bar.top(), 60, 16), middle, f"{count:,}")
                    if column == 0:
                        painter.drawText(
                            QRectF(10, bar.top(), _TITLE_WIDTH, 16), middle, _SHORT_TITLES[work.strategy]
                        )


class VolleyPage(Page):
    title = "Volley"

    def __init__(self, model: ViewModel) -> None:
        super().__init__(model)
        self._table = ResultTable("volley_table", _COLUMNS)
        self._chart, self._job = WorkChart(), Job(self)
        fill(self, row((self._table, 4), (self._chart, 5), spacing=1))

    def refresh(self) -> None:
        volley = self.model.snapshot.volley
        self._table.empty_text = (
            f"{NO_SHOT} The pellets fly along it." if self.model.snapshot.targets.zones else NO_ZONES
        )
        self._table.show_rows(_rows(volley) if volley else [])
        if volley is None:
            self._job.drop()
            self._chart.show_work(())
        else:
            self._job.ask(volley, lambda _: strategy_work(volley), self._chart.show_work)


def _rows(volley: Volley) -> list[Row]:
    """Each body's total first, then the zones of each."""
    totals = zip(volley.body_pellets.tolist(), volley.body_damage.tolist(), strict=True)
    rows = [
        Row(
            (
                str(number),
                "all zones",
                str(pellets),
                figure(damage),
                "   killed" * (damage >= volley.targets.rule.health),
            ),
            bold=True,
        )
        for number, (pellets, damage) in enumerate(totals, 1)
    ]
    pellets, damage = volley.zone_pellets, volley.zone_damage
    for body, zone in np.argwhere(pellets).tolist():
        rows.append(
            Row(
                (
                    str(body + 1),
                    volley.targets.zones[zone].label,
                    str(pellets[body, zone]),
                    figure(damage[body, zone]),
                    "",
                )
            )
        )
    return rows
