"""From a log's rows to each ball's samples."""

from typing import NamedTuple

import numpy as np

from rayscope.formats.logs.fields import Choice
from rayscope.pong.diagnosis.arrays import runs
from rayscope.pong.recording import Floats, Indices, Mask
from rayscope.values import LARGEST

LATEST_TIME = 1e20
CUT_SHORT_STEPS = 1.5
"""An unfinished last line that moves the ball by more than this many steps has lost digits."""


class Samples(NamedTuple):
    rows: Indices
    position: Floats
    starts: tuple[int, ...]
    lost: tuple[tuple[int, int, int], ...]
    """As in a `Recording`."""
    skipped: Mask
    """For each row, whether it gave nothing."""


def samples_of(
    field: dict[str, Floats], lines: Indices, choice: Choice, unfinished: int | None, *, is_table: bool
) -> Samples:
    """`unfinished` is the number of a last line that may be cut short."""
    complete = np.ones(len(lines), bool)
    for name in choice.needed[len(choice.position) :]:
        complete &= np.abs(field[name]) <= (LATEST_TIME if name == choice.time else LARGEST)
    finished = lines != unfinished
    parts = []
    for slot, (names, id_name) in enumerate(choice.balls):
        position = np.array([field[name] for name in names])
        sound = (np.abs(position) <= LARGEST).all(axis=0) & complete
        lost: Mask = np.zeros(len(lines), bool)
        if not sound.all():
            lost |= (np.abs([*position, *(field[name] for name in choice.heading)]) > LARGEST).any(axis=0)
            # Spreadsheets and data frames write NaN as an empty cell. One such row may just be damaged.
            partly = np.isnan(position).any(axis=0) & ~np.isnan(position).all(axis=0) & is_table
            lost |= partly & (np.roll(partly, 1) | np.roll(partly, -1))
            # Before its first position, the ball is not in play.
            lost &= finished & (np.cumsum(sound) > 0)
        if len(lines) and not finished[-1] and sound[-1] and not choice.heading:
            sound[-1] = not _cut_short(position, field.get(choice.time or ""), field.get(id_name or ""))
        rows = np.flatnonzero(sound | lost)
        ids = np.nan_to_num(field[id_name][rows]) if id_name else np.full(len(rows), float(slot))
        parts.append((rows, position if len(rows) == len(lines) else position[:, rows], ids, lost[rows]))
    rows, position, ids, lost = (np.concatenate(arrays, axis=-1) for arrays in zip(*parts, strict=True))
    skipped = finished.copy()
    skipped[rows] = False
    if (ids != ids[:1]).any():
        _, first, which = np.unique(ids, return_index=True, return_inverse=True)
        order = np.lexsort((rows, first[which]))
        rows, position, ids, lost = rows[order], position[:, order], ids[order], lost[order]
    before = np.cumsum(~lost) - 1 if lost.any() else rows
    gaps = tuple(
        (int(before[start]), int(lines[rows[start]]), int(lines[rows[start:stop].max()]))
        for start, stop in zip(*runs(lost), strict=True)
    )
    if gaps:
        rows, position, ids = rows[~lost], position.compress(~lost, axis=1), ids[~lost]
    starts = (0, *(np.flatnonzero(ids[1:] != ids[:-1]) + 1).tolist())
    return Samples(rows, position, starts, gaps, skipped)


def _cut_short(position: Floats, time: Floats | None, ids: Floats | None) -> bool:
    """Whether the last sample breaks with those before it, as a number that lost its last digits does."""
    own = position[:, -8:] if ids is None else position[:, -100:][:, ids[-100:] == ids[-1]][:, -8:]
    steps = np.linalg.norm(np.diff(np.nan_to_num(own, posinf=0, neginf=0).clip(-LARGEST, LARGEST)), axis=0)
    if len(steps) < 2:
        return not len(steps) and position.shape[1] > 8
    return bool(steps[-1] > CUT_SHORT_STEPS * steps[:-1].max() or (time is not None and time[-1] < time[-2]))
