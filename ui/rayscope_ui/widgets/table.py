"""A read-only table of results. It reads only the rows in view, so they may be made on demand."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QItemSelection, QItemSelectionModel, QModelIndex, Qt, Signal
from PySide6.QtCore import QPersistentModelIndex as Persistent
from PySide6.QtGui import QColor, QFontMetrics, QKeyEvent, QKeySequence, QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import (
    QAbstractItemView,
    QApplication,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from rayscope_ui.theme import font, theme
from rayscope_ui.widgets.controls import plain_tip, restyle

ROW_HEIGHT = 22
_CELL_PADDING = 16
_ROOT = QModelIndex()


@dataclass(frozen=True)
class Column:
    title: str
    width: int = 80
    """The last column takes what is left."""
    number: bool = False
    tip: str = ""


@dataclass(frozen=True)
class Row:
    cells: Sequence[str]
    colour: str = ""
    """Of the text."""
    swatch: QColor | None = None
    """Drawn in the first cell."""
    tip: str = ""
    """The row's tooltip; without one, a cell's is its own text."""
    bold: bool = False
    cell_colours: Mapping[int, str] = field(default_factory=dict)
    """By column, in place of `colour`."""


class _Model(QAbstractTableModel):
    def __init__(self, parent: QTableView, columns: Sequence[Column]) -> None:
        super().__init__(parent)
        self.columns = columns
        self._fonts = {(b, f): font(bold=b, figures=f) for b in (False, True) for f in (False, True)}
        self.count = 0
        self.row_at: Callable[[int], Row] = lambda _: Row(())

    def rowCount(self, parent: QModelIndex | Persistent = _ROOT) -> int:
        return self.count

    def columnCount(self, parent: QModelIndex | Persistent = _ROOT) -> int:
        return len(self.columns)

    def _alignment(self, place: int) -> Qt.AlignmentFlag:
        side = Qt.AlignmentFlag.AlignRight if self.columns[place].number else Qt.AlignmentFlag.AlignLeft
        return side | Qt.AlignmentFlag.AlignVCenter

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation != Qt.Orientation.Horizontal:
            return None
        if role == _DISPLAY:
            return self.columns[section].title
        if role == _TIP:
            return plain_tip(self.columns[section].tip)
        return self._alignment(section) if role == _ALIGNMENT else None

    def data(self, index: QModelIndex | Persistent, role: int = 0) -> Any:
        if role == _ALIGNMENT:
            return self._alignment(index.column())
        if role not in _FROM_ROW:
            return None
        row = self.row_at(index.row())
        if role == _DISPLAY:
            return row.cells[index.column()]
        if role == _TIP:
            return plain_tip(row.tip or row.cells[index.column()])
        if role == _FONT:
            return self._fonts[row.bold, self.columns[index.column()].number]
        if role == _COLOUR:
            ink = row.cell_colours.get(index.column(), row.colour)
            return QColor(ink) if ink else None
        return row.swatch if index.column() == 0 else None


_roles = Qt.ItemDataRole
_DISPLAY, _TIP, _COLOUR = _roles.DisplayRole.value, _roles.ToolTipRole.value, _roles.ForegroundRole.value
_ALIGNMENT, _FONT = _roles.TextAlignmentRole.value, _roles.FontRole.value
_FROM_ROW = {_DISPLAY, _TIP, _COLOUR, _FONT, _roles.DecorationRole.value}


class _KeptColours(QStyledItemDelegate):
    def initStyleOption(self, option: QStyleOptionViewItem, index: QModelIndex | Persistent) -> None:
        super().initStyleOption(option, index)
        if ink := index.data(_COLOUR):
            palette = option.palette
            palette.setColor(QPalette.ColorRole.HighlightedText, ink)
            option.palette = palette


class ResultTable(QTableView):
    chosen = Signal(list)
    """The user selected these rows, or clicked the selected one again."""

    def __init__(self, name: str, columns: Sequence[Column], *, several: bool = False) -> None:
        super().__init__()
        self.setObjectName(name)
        self.setAccessibleName(name.replace("_", " "))
        self.empty_text = ""
        """Says what to do while there are no rows."""
        self._model = _Model(self, columns)
        self._by_user = True
        self.setModel(self._model)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        modes = QAbstractItemView.SelectionMode
        self.setSelectionMode(modes.ExtendedSelection if several else modes.SingleSelection)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(ROW_HEIGHT)
        self.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setSectionsClickable(False)
        self._set_widths()
        self.selectionModel().selectionChanged.connect(self._announce)
        self.clicked.connect(self._announce)

    def keep_colours(self) -> None:
        """What is red stays red while it is selected. Painting then takes longer."""
        self.setItemDelegate(_KeptColours(self))

    def set_columns(self, columns: Sequence[Column]) -> None:
        """Other columns empty the table."""
        if list(columns) != list(self._model.columns):
            self._model.beginResetModel()
            self._model.columns, self._model.count = columns, 0
            self._model.endResetModel()
            self._set_widths()

    def _set_widths(self) -> None:
        # The stretched column keeps the width that it had when it was first stretched, as its least.
        self.horizontalHeader().setStretchLastSection(False)
        for place, each in enumerate(self._model.columns):
            self.setColumnWidth(place, each.width)
        self.horizontalHeader().setStretchLastSection(True)

    def widen(self, rows: Sequence[Row], widest: int, *, from_scratch: bool) -> None:
        """Gives each column the room that these rows need. Only `from_scratch` takes any back."""
        for place, each in enumerate(self._model.columns[:-1]):
            if self.isColumnHidden(place):
                continue
            longest = max((row.cells[place] for row in rows), key=len, default="")
            needed = QFontMetrics(font(figures=each.number)).horizontalAdvance(longest) + _CELL_PADDING
            least = 0 if from_scratch else self.columnWidth(place)
            self.setColumnWidth(place, max(least, each.width, min(needed, widest)))

    def show_rows(self, rows: Sequence[Row]) -> None:
        self.show_lazily(len(rows), rows.__getitem__)

    def show_lazily(self, count: int, row_at: Callable[[int], Row]) -> None:
        """The selection stays while the count does."""
        if count == self._model.count:
            self._model.row_at = row_at
            self.viewport().update()
            return
        self._model.beginResetModel()
        self._model.count, self._model.row_at = count, row_at
        self._model.endResetModel()

    def texts(self) -> list[list[str]]:
        """Every cell, as shown."""
        return [list(self._model.row_at(place).cells) for place in range(self._model.count)]

    def selected_rows(self) -> list[int]:
        return sorted({index.row() for index in self.selectedIndexes()})

    def select_cell(self, row: int, column: int) -> None:
        """Without emitting `chosen`."""
        self._by_user = False
        self.setCurrentIndex(self._model.index(row, column))
        self._by_user = True

    def select_rows(self, rows: Iterable[int], *, scroll: bool = True) -> None:
        """Without emitting `chosen`."""
        wanted = sorted(rows)
        if wanted == self.selected_rows():
            return
        selection = QItemSelection()
        for place in wanted:
            selection.select(self._model.index(place, 0), self._model.index(place, 0))
        flags = QItemSelectionModel.SelectionFlag
        self._by_user = False
        self.selectionModel().select(selection, flags.ClearAndSelect | flags.Rows)
        if wanted and scroll:
            self.selectionModel().setCurrentIndex(self._model.index(wanted[0], 0), flags.NoUpdate)
            self.scrollTo(self._model.index(wanted[0], 0))
        self._by_user = True

    def _announce(self) -> None:
        if self._by_user:
            self.chosen.emit(self.selected_rows())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not event.matches(QKeySequence.StandardKey.Copy):
            super().keyPressEvent(event)
            return
        text = io.StringIO()
        rows = self.selected_rows() or range(self._model.count)
        cells = [
            [each.title for each in self._model.columns],
            *(self._model.row_at(row).cells for row in rows),
        ]
        shown = [place for place in range(len(cells[0])) if not self.isColumnHidden(place)]
        csv.writer(text, "excel-tab", lineterminator="\n").writerows(
            [_not_formula(row[place]) for place in shown] for row in cells
        )
        QApplication.clipboard().setText(text.getvalue())

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self._model.count:
            with QPainter(self.viewport()) as painter:
                painter.setPen(QColor(theme().muted))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.viewport().rect().adjusted(24, 0, -24, 0), flags, self.empty_text)


class ShortList(ResultTable):
    """Three rows in a box, for the side panel."""

    def __init__(self, name: str, columns: Sequence[Column]) -> None:
        super().__init__(name, columns)
        self.horizontalHeader().hide()
        self.setFixedHeight(3 * ROW_HEIGHT + 2)
        self.keep_colours()
        restyle(self, "boxed", True)


def _not_formula(text: str) -> str:
    """A spreadsheet would run a pasted cell that starts like a formula."""
    return f"'{text}" if re.match(r"\s*[=+\-@]", text) and not re.fullmatch(r"[-+][\d.e+-]+", text) else text
