"""The findings, what the chosen one means, and the file's own lines."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QScrollArea, QSplitter, QWidget

from rayscope.pong.diagnosis.results import LogAnalysis, LogFinding
from rayscope_ui.pong.log_drawing import Logs, kind_text
from rayscope_ui.theme import theme
from rayscope_ui.widgets.controls import Label, Line, Tone, column, fill
from rayscope_ui.widgets.table import Column, ResultTable, Row

_CONTEXT = 100
"""Lines read either side of the current one."""
_MARGIN = 12
"""Lines are read again when the current one comes this near to the end of those read."""
_NUMBER_WIDTH = 76


class FileLines(QWidget):
    chosen = Signal(int)
    """The user clicked this line."""

    def __init__(self) -> None:
        super().__init__()
        self._title = Line(name="log_lines_title")
        self._title.setContentsMargins(8, 3, 4, 3)
        self._title.setFixedHeight(22)
        self._table = ResultTable("log_lines", [Column("Line", _NUMBER_WIDTH, number=True), Column("Text")])
        self._table.horizontalHeader().hide()
        self._table.chosen.connect(self._announce)
        fill(self, column(self._title, (self._table, 1)))
        self.clear()

    def _announce(self, rows: list[int]) -> None:
        if rows:
            self.chosen.emit(self._lines[rows[0]][0])

    def clear(self) -> None:
        self._log: LogAnalysis | None = None
        self._lines: list[tuple[int, str]] = []
        self._rows: dict[int, int] = {}
        self._centre = self._line = 0
        self._bad = range(0)
        self._title.show_text("")
        self._table.show_rows([])

    def show_line(self, log: LogAnalysis, line: int, finding: LogFinding | None, *, centred: bool) -> None:
        bad = range(finding.line, finding.last_line + 1) if finding else range(0)
        far = line not in self._rows or abs(line - self._centre) > _CONTEXT - _MARGIN
        stale, moved, self._line = far or log is not self._log, line != self._line, line
        if log is not self._log:
            self._title.show_text(_title(log), "muted")
        if stale:
            self._log, self._centre = log, line if far else self._centre
            self._lines = log.recording.source.around(self._centre, _CONTEXT)
            self._rows = {number: place for place, (number, _) in enumerate(self._lines)}
            longest = max((text for _, text in self._lines), key=len, default="")
            self._table.setColumnWidth(1, self.fontMetrics().horizontalAdvance(longest) + 40)
        if stale or bad != self._bad:
            self._bad = bad
            self._table.show_lazily(len(self._lines), self._row)
        if line in self._rows:
            sideways = self._table.horizontalScrollBar().value()
            self._table.select_rows([self._rows[line]])
            if far or (centred and moved):
                index = self._table.model().index(self._rows[line], 0)
                self._table.scrollTo(index, ResultTable.ScrollHint.PositionAtCenter)
            self._table.horizontalScrollBar().setValue(sideways)

    def _row(self, place: int) -> Row:
        number, text = self._lines[place]
        bad = number in self._bad
        return Row((f"{'! ' * bad}{number}", "   " + text.replace("\t", "   ")), theme().amber if bad else "")


def _title(log: LogAnalysis) -> str:
    """The file's name and, for a table, its header, which gives the lines their meaning."""
    recording, first = log.recording, int(log.recording.lines[0])
    before = [text for number, text in recording.source.around(first, 3) if number < first and text.strip()]
    header = before[-1] if before and recording.fields.x.casefold() in before[-1].casefold() else ""
    return f"{recording.path.name}:  {header.replace(chr(9), '   ')}" if header else recording.path.name


class FindingsPage(QSplitter):
    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal, handleWidth=1, childrenCollapsible=False)
        columns = [Column("Line", 62, number=True), Column("Time, s", 62, number=True), Column("Finding")]
        self.table = ResultTable("log_findings", columns)
        self.lines = FileLines()
        self._evidence = Label(name="log_evidence", wrap=True)
        self._cause = Label(name="log_cause", wrap=True)
        for label in (self._evidence, self._cause):
            label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            label.setMinimumWidth(1)
        words = QScrollArea(widgetResizable=True)
        words.setFrameShape(QScrollArea.Shape.NoFrame)
        words.setWidget(column(self._evidence, self._cause, None, margins=(10, 6), spacing=6))
        for part in (self.table, words, self.lines):
            self.addWidget(part)
        self.setSizes([2600, 3800, 3600])

    def show_findings(self, logs: Logs | None) -> None:
        findings = logs.analysis.findings if logs else ()
        self.table.empty_text = "No findings" if logs else ""

        def row_at(place: int) -> Row:
            assert logs is not None
            found = findings[place]
            whose = (" (server)", " (client)")[found.log] if len(logs.analysis.logs) > 1 else ""
            time = logs.time_of_finding(found)
            return Row((str(found.line), f"{time:.2f}", kind_text(found) + whose), tip=found.message)

        self.table.show_lazily(len(findings), row_at)
        if logs is None:
            self.lines.clear()

    def explain(self, text: str, advice: str = "", tone: Tone = "") -> None:
        self._evidence.show_text(text, tone)
        self._cause.show_text(advice, "muted")
