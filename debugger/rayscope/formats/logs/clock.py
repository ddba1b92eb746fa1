"""A log's time in seconds, whatever its unit."""

from typing import NamedTuple

import numpy as np

from rayscope.formats.logs.names import MILLISECONDS, SECONDS, words
from rayscope.pong.recording import ROWS_PER_SECOND, Floats, TimeUnit

LONGEST_TICK = 1.5
LONGEST_FLIGHT = 60.0
"""Seconds between rows, and between trajectory messages. A longer usual interval means milliseconds."""
_EPOCHS = ((1e17, 1e9, "nanoseconds"), (1e14, 1e6, "microseconds"))
_EPOCH_MS, _EPOCH_S = 1e11, 1e9
_SAMPLED = 5000
_BURST_ROWS = 30
_DAY = 86_400


class Clock(NamedTuple):
    name: str | None
    seconds: Floats
    unit: TimeUnit | None = None
    warning: str | None = None


def counted_rows(count: int, warning: str | None = None) -> Clock:
    return Clock(None, np.arange(count) / ROWS_PER_SECOND, None, warning)


def read_clock(name: str, values: Floats, unit: TimeUnit | None, messages: bool) -> Clock:
    """`values` (n,) in `unit`, or else in the one that their name, size and intervals point to."""
    intervals = np.diff(values[:_SAMPLED])
    rising = intervals[intervals > 0]
    if not messages and 5 * len(rising) < len(intervals):
        return counted_rows(
            len(values), f"{name} seldom advances from row to row, so rows are counted instead"
        )
    if unit is None:
        size, named = abs(float(values[0])), set(words(name))
        usual = _usual_interval(values[:_SAMPLED], 1 if messages else _BURST_ROWS)
        for least, per_second, spelled in _EPOCHS:
            if size >= least:
                return Clock(name, values / per_second, None, f"{name} was read as {spelled}")
        if named & MILLISECONDS or size >= _EPOCH_MS:
            unit = "ms"
        elif named & SECONDS or (size >= _EPOCH_S and usual < LONGEST_FLIGHT and (messages or usual < 2)):
            unit = "s"
        elif not messages and 0 < usual < LONGEST_TICK and np.median(rising) == 1:
            note = f"{name} counts in ones, so it was read as ticks, {ROWS_PER_SECOND:g} a second"
            return Clock(name, values / ROWS_PER_SECOND, None, note)
        else:
            unit = "ms" if usual > (LONGEST_FLIGHT if messages else LONGEST_TICK) else "s"
    return Clock(name, values / 1000 if unit == "ms" else _past_midnight(values), unit)


def _past_midnight(seconds: Floats) -> Floats:
    """A time of day that runs on into the next."""
    if not _DAY - LONGEST_FLIGHT < seconds.max() < _DAY:
        return np.ascontiguousarray(seconds)
    return seconds + _DAY * np.cumsum(np.diff(seconds, prepend=0) < LONGEST_FLIGHT - _DAY)


def _usual_interval(values: Floats, rows: int) -> float:
    """Taken over several rows, since those of one burst are stamped almost together."""
    rows = max(min(rows, len(values) // 2), 1)
    spans = values[rows:] - values[:-rows]
    return float(np.median(spans[spans > 0])) / rows if (spans > 0).any() else 0.0
