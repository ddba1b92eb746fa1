"""The findings, what the chosen one means, the file's own lines, and what was checked."""

from collections import Counter
from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QScrollArea, QSplitter, QWidget

from rayscope.pong.diagnosis.results import Analysis, LogAnalysis, LogFinding
from rayscope_ui.pong.logs import Logs, kind_text
from rayscope_ui.theme import theme
from rayscope_ui.widgets.controls import Label, Line, Tone, button, column, fill, row
from rayscope_ui.widgets.fields import Choice
from rayscope_ui.widgets.table import Column, ResultTable, Row

_CONTEXT = 100
"""Lines read either side of the current one."""
_MARGIN = 12
"""Lines are read again when the current one comes this near to the end of those read."""
_NUMBER_WIDTH = 68
_NARROW = 760
_ACCEPTED = "accepted"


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
    is_header = before and not recording.elapsed and recording.fields.x.casefold() in before[-1].casefold()
    header = before[-1] if is_header else ""
    return f"{recording.path.name}:  {header.replace(chr(9), '   ')}" if header else recording.path.name


def _words(*labels: Label) -> QScrollArea:
    for label in labels:
        label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        label.setMinimumWidth(1)
    words = QScrollArea(widgetResizable=True)
    words.setFrameShape(QScrollArea.Shape.NoFrame)
    words.setMinimumHeight(30)
    words.setWidget(column(*labels, None, margins=(10, 5), spacing=4))
    return words


def _kinds_text(kinds: Sequence[str]) -> str:
    return ", ".join(kind.replace("_", " ") for kind in kinds)


def checked_text(analysis: Analysis) -> str:
    text = f"Checked: {_kinds_text(analysis.checked) or 'nothing in full'}."
    ignored = analysis.logs[0].game.options.ignore
    return f"{text} Ignored: {_kinds_text(ignored)}." if ignored else text


def unchecked_text(analysis: Analysis) -> str:
    reasons: dict[str, list[str]] = {}
    for each in analysis.unchecked:
        reasons.setdefault(each.why, []).append(each.kind)
    lines = [f"• {kind_text(', '.join(kinds))}: {why}." for why, kinds in reasons.items()]
    return "\n".join(["Not checked, or only in part:", *lines]) if lines else ""


class ChecksPage(QWidget):
    def __init__(self) -> None:
        super().__init__()
        names = "log_checked", "log_unchecked", "log_warnings", "log_wall_rule"
        self._labels = [Label(name=name, wrap=True) for name in names]
        fill(self, _words(*self._labels))

    def show_checks(self, analysis: Analysis, warnings: Sequence[str]) -> None:
        warned = "\n".join(f"Warning: {warning}" for warning in warnings)
        rule = f"Wall rule: {analysis.logs[0].wall_rule[1]}" * analysis.logs[0].fits
        texts = checked_text(analysis), unchecked_text(analysis), warned, rule
        tones: tuple[Tone, ...] = "", "warning", "warning", "muted"
        for label, text, tone in zip(self._labels, texts, tones, strict=True):
            label.show_text(text, tone)
            label.setVisible(bool(text))


class FindingsPage(QSplitter):
    chosen = Signal(object)
    """The user clicked this finding."""
    filtered = Signal()

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal, handleWidth=1, childrenCollapsible=False)
        columns = [Column("Line", 58, number=True), Column("Time, s", 58, number=True), Column("Finding")]
        self._table = ResultTable("log_findings", columns)
        self._table.chosen.connect(self._announce)
        self._logs: Logs | None = None
        self._kind: str | None = None
        self.listed: list[LogFinding] = []
        """Those that pass the filter, by kind."""
        self.filter = Choice()
        self.filter.setObjectName("log_filter")
        self.filter.setAccessibleName("Kind of finding")
        self.filter.setFixedWidth(180)
        self.filter.edited.connect(self.show_kind)
        self.lines = FileLines()
        self._evidence = Label(name="log_evidence", wrap=True)
        self._cause = Label(name="log_cause", wrap=True)
        tip = "Keep this finding in the scene as known. It then fails no check"
        self.accept = button("log_accept", "Accept", tip, lambda: None)
        tip = "Leave out every finding of this kind. Bring it back under Declare the game → Ignore"
        self.ignore = button("log_ignore_kind", "Ignore kind", tip, lambda: None)
        self._actions = row(self.accept, self.ignore, None, margins=(8, 3))
        for part in (
            self._table,
            column((_words(self._evidence, self._cause), 1), self._actions),
            self.lines,
        ):
            self.addWidget(part)
        self._table.setMinimumWidth(250)
        self.setCollapsible(2, True)
        self._narrow: bool | None = None

    def resizeEvent(self, event: QResizeEvent) -> None:
        """In a narrow window the file's lines give way, and can be pulled out again."""
        super().resizeEvent(event)
        if self._narrow != (self.width() < _NARROW):
            self._narrow = self.width() < _NARROW
            self.setSizes([3500, 6500, 0] if self._narrow else [2700, 4400, 2900])

    def _announce(self, rows: list[int]) -> None:
        if rows:
            self.chosen.emit(self.listed[rows[0]])

    def add_action(self, widget: QWidget) -> None:
        """Beside Accept. It shows while a finding is selected."""
        layout = self._actions.layout()
        assert isinstance(layout, QHBoxLayout)
        layout.insertWidget(layout.count() - 1, widget)

    def show_kind(self, kind: str | None) -> None:
        self._kind = kind
        self.show_findings(self._logs)
        self.filtered.emit()

    def show_findings(self, logs: Logs | None) -> None:
        self._logs = logs
        findings, accepted = (logs.analysis.findings, logs.analysis.accepted) if logs else ((), ())
        counts = Counter(found.kind for found in findings)
        kinds: dict[str | None, str] = {None: f"All kinds ({len(findings):,})"}
        kinds |= {kind: f"{kind_text(kind)} ({count:,})" for kind, count in counts.items()}
        kinds |= {_ACCEPTED: f"Accepted ({len(accepted):,})"} if accepted else {}
        self._kind = self._kind if self._kind in kinds else None
        self.filter.set_options(kinds)
        self.filter.show_value(self._kind)
        self.filter.setVisible(len(kinds) > 1)
        if self._kind == _ACCEPTED:
            findings, counts = accepted, Counter(found.kind for found in accepted)
        elif self._kind:
            findings = tuple(found for found in findings if found.kind == self._kind)
        order = list(counts)
        self.listed = listed = sorted(findings, key=lambda found: order.index(found.kind))

        def row_at(place: int) -> Row:
            assert logs is not None
            found = listed[place]
            leads = place == 0 or listed[place - 1].kind != found.kind
            text = kind_text(found.kind) + f" ×{counts[found.kind]:,}" * (leads and counts[found.kind] > 1)
            text += f", ball {found.ball + 1}" * (len(logs.analysis.logs[found.log].recording.starts) > 1)
            text += (" (server)", " (client)")[found.log] * (len(logs.analysis.logs) > 1)
            cells = str(found.line), f"{logs.time_of_finding(found):.2f}", ("  " if leads else "     ") + text
            return Row(cells, tip=found.message, bold=leads)

        self._table.show_lazily(len(listed), row_at)
        self._table.setVisible(bool(listed))
        self.lines.setVisible(logs is not None)
        if logs is None:
            self.lines.clear()

    def select(self, found: LogFinding | None) -> None:
        """One of those listed, or else the log as a whole."""
        assert self._logs is not None
        analysis = self._logs.analysis
        self._table.select_rows([self.listed.index(found)] if found else [])
        if found:
            self.explain(
                f"{kind_text(found.kind)}. {found.message}", found.cause and f"Usual cause: {found.cause}"
            )
            self.accept.setText("Take back" if self._kind == _ACCEPTED else "Accept")
            self._actions.show()
        elif self.listed:
            self.explain("Click a finding to go to its instant and its lines.")
        else:
            self.explain(f"No findings. {checked_text(analysis)}", unchecked_text(analysis))

    def explain(self, text: str, advice: str = "", tone: Tone = "") -> None:
        self._evidence.show_text(text, tone)
        self._cause.show_text(advice, "muted")
        self._actions.hide()
