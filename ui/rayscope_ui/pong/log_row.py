"""The row under the playhead: its fields in full, and the Flight that starts from it."""

import math
from typing import Any

from rayscope.errors import InputError
from rayscope.pong.diagnosis.results import LogAnalysis
from rayscope.pong.diagnosis.view import velocity_at
from rayscope.pong.field import Field
from rayscope.values import figure
from rayscope_ui.pong.logs import Logs
from rayscope_ui.widgets.controls import button
from rayscope_ui.widgets.form import Section
from rayscope_ui.widgets.table import ROW_HEIGHT, Column, ResultTable, Row

_MOST_ROWS = 14


class RowSection(Section):
    def __init__(self) -> None:
        self._table = ResultTable("log_row", [Column("Field", 120), Column("Value")])
        self._table.horizontalHeader().hide()
        self._table.setProperty("boxed", True)
        tip = "Launches the ideal ball with this row's position and velocity"
        self.fly = button("log_fly", "Start a Flight from here", tip, lambda: None)
        super().__init__("log_row", "Row", self.fly, self._table)
        self._shown: tuple[LogAnalysis, int] | None = None
        self._most = 0

    def show_line(self, log: LogAnalysis, line: int) -> None:
        if self._shown == (log, line):
            return
        fields = log.recording.row(line) if log.recording.row else {}
        # It never shrinks within a log, so that what lies below keeps still.
        self._most = max(len(fields), self._most if self._shown and self._shown[0] is log else 1)
        self._shown = log, line
        self.heading.setText(f"Line {line:,}")
        self._table.show_rows([Row((name, _text(value))) for name, value in fields.items()])
        self._table.setFixedHeight(ROW_HEIGHT * min(self._most, _MOST_ROWS) + 4)


def _text(value: float | str) -> str:
    if isinstance(value, str):
        return value
    # The readers do not tell null, NaN and infinity apart.
    return repr(float(value)).removesuffix(".0") if math.isfinite(value) else "not finite"


def launch_at(logs: Logs, sample: int) -> tuple[dict[str, Any], str]:
    """The arguments of `predict`, and how their axes differ from the log's.

    A Flight's ball turns at its radius from 0, so a log that turns elsewhere is moved.
    """
    view, pitch = logs.views[0], logs.pitch
    velocity = velocity_at(logs.analysis.logs[0].game, view.samples.start + sample)[list(view.axes)]
    if not (speed := math.hypot(*velocity)):
        raise InputError("this part of the log shows no flight to start from")
    along = [seen if line is None else line for line, seen in zip(pitch.axes, pitch.outline[0], strict=True)]
    ranges = along, pitch.tile
    radius = pitch.tile[0] if 0 <= pitch.tile[0] < min(pitch.span, along[1] - along[0]) / 8 else 0.0
    shifts = [round(radius - low, 6) for low, _ in ranges]
    width, height = (round(high - low + 2 * radius, 9) for low, high in ranges)
    x, y = (
        round(float(at[sample]) + shift, 9)
        for at, shift in zip((view.along, view.across), shifts, strict=True)
    )
    launch = {
        "field": (width, height),
        "radius": radius,
        "position": Field(width, height, radius).inside((x, y)),
        "direction": tuple(float(f"{part / speed:.6g}") for part in velocity),
        "speed": float(f"{speed:.6g}"),
    }
    moved = [
        f"its {own} is the log's {letter}"
        + f" {'+' if shift > 0 else '−'} {figure(abs(shift), 4)}" * bool(shift)
        for own, letter, shift in zip("xy", pitch.letters, shifts, strict=True)
        if shift or own != letter
    ]
    return launch, " and ".join(moved)
