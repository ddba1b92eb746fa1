"""A log as just the numbers that its diagnosis reads.

All that is shared of a log comes from here, and none from the file's text, which may hold tokens or chat.
"""

import math
import re
from dataclasses import dataclass

import numpy as np

from rayscope.formats.logs.names import coordinate
from rayscope.pong.recording import Floats, Indices, Recording

TIME, PREDICTION, BALL_ID = "t", "prediction", "ball_id"
MOST_LOST_ROWS = 200
"""Of one run of rows without a finite position."""


@dataclass(frozen=True, eq=False)
class Rows:
    names: tuple[str, ...]
    lines: Indices
    """(n,) in the log, never decreasing."""
    values: Floats
    """(n, names): NaN where the log has no number, and infinite for a position that is not finite."""

    def texts(self, decimals: int | None = None) -> list[list[str]]:
        """Without `decimals`, each reads back as the very same number."""
        rows = self.values.tolist()
        return [
            [_text(value if decimals is None else round(value, decimals)) for value in row] for row in rows
        ]

    def csv(self) -> str:
        """Row i is on line i + 2. The last column leads back to the whole log."""
        rows = ([*row, str(line)] for row, line in zip(self.texts(), self.lines.tolist(), strict=True))
        return "".join(",".join(row) + "\n" for row in ([*self.names, "source_line"], *rows))


def _text(value: float) -> str:
    return "" if math.isnan(value) else "NaN" if math.isinf(value) else repr(value).removesuffix(".0")


def rows_between(recording: Recording, first: int, last: int, ball: int | None = None) -> Rows:
    """From line `first` to line `last`, of one ball or of all."""
    columns = _columns(recording)
    wanted = (recording.lines >= first) & (recording.lines <= last)
    owner = np.searchsorted(recording.starts, np.arange(len(wanted)), side="right") - 1
    if ball is not None:
        wanted &= owner == ball
    elif recording.starts[1:]:
        columns[BALL_ID] = owner.astype(float) + 1
    lines, values = [recording.lines[wanted]], [np.column_stack([each[wanted] for each in columns.values()])]
    position = [f"ball_{letter}" for letter in recording.fields.axes]
    for sample, start, stop in recording.lost:
        lost = np.arange(max(start, first), min(stop, last, start + MOST_LOST_ROWS - 1) + 1)
        if ball in (None, owner[sample]):
            known = dict.fromkeys(position, math.inf) | {BALL_ID: owner[sample] + 1.0}
            lines.append(lost)
            values.append(np.tile([known.get(name, math.nan) for name in columns], (len(lost), 1)))
    order = np.argsort(np.concatenate(lines), kind="stable")
    return Rows(tuple(columns), np.concatenate(lines)[order], np.concatenate(values)[order])


def _columns(recording: Recording) -> dict[str, Floats]:
    """Under names that a reader takes for the same things. Times are in seconds."""
    fields = recording.fields
    axes = sorted(range(len(fields.axes)), key=lambda axis: fields.axes[axis])
    columns = {TIME: recording.time.round(6)} if fields.t else {}
    columns |= {f"ball_{fields.axes[axis]}": recording.position[axis] for axis in axes}
    if recording.heading is not None:
        columns |= {f"ball_v{fields.axes[axis]}": recording.heading[axis] for axis in axes}
    columns |= {plain_name(name): values for name, values in recording.velocity_fields}
    for thing in recording.things:
        own = coordinate(thing.name)
        for axis, values in thing.position.items():
            kin = (name for name in fields.available if (found := coordinate(name)) and own
                   and (found.stem, found.axis) == (own.stem, fields.axes[axis]))  # fmt: skip
            columns[plain_name(next(kin, thing.name))] = values
    if recording.prediction is not None:
        columns[PREDICTION] = recording.prediction
    return columns


def plain_name(name: str) -> str:
    """With nothing that splits a cell, or that a spreadsheet would run."""
    return re.sub(r"[^\w.\[\]]", "_", name)
