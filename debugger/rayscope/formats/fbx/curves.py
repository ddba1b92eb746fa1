"""FBX animation curves: each is one number over time, with held, straight or cubic spans."""

from collections.abc import Sequence

import numpy as np

from rayscope.errors import InputError
from rayscope.formats.fbx.records import Fields
from rayscope.geometry.transforms import Floats, Indices, floats
from rayscope.values import LARGEST

_HELD, _CUBIC, _HOLDS_NEXT = 0x2, 0x8, 0x100
_BY_HAND, _FLAT_BESIDE_EQUAL, _NO_OVERSHOOT = 0x400, 0x1000, 0x4000
_WEIGHTED = np.array([0x1000000, 0x2000000])
"""Bits of a key's flags, which are about the span that it starts."""
_WHOLE_WEIGHT = 10_000
_HALVINGS = 30
_ON_KEY = 1e-7
"""Seconds within which a time is a key's."""


def _keys(curve: Fields, ticks: int) -> Floats:
    """(7, keys): time, value, flags, and for the span after the key the slope and weight at each end."""
    times, values = curve.whole_numbers(b"KeyTime") / ticks, curve.numbers(b"KeyValueFloat")[:, 0]
    # Runs of keys share their flags and four more numbers.
    runs, flags = curve.whole_numbers(b"KeyAttrRefCount"), curve.whole_numbers(b"KeyAttrFlags")
    shared = curve.array(b"KeyAttrDataFloat")
    if not len(times) == len(values) > 0 or (np.diff(times) < 0).any():
        raise InputError("a curve's times go backwards, or do not match its values")
    if len(flags) != len(runs) or shared.nbytes != 16 * len(runs) or not len(runs) or runs.min() < 0:
        raise InputError("a curve does not say how to pass between its keys")
    run = np.minimum(np.searchsorted(np.cumsum(runs), np.arange(len(times)), side="right"), len(runs) - 1)
    flags = flags[run]
    with np.errstate(invalid="ignore"):
        slopes = np.clip(np.nan_to_num(floats(shared.view("<f4").reshape(-1, 4)[run, :2])), -LARGEST, LARGEST)
    weights = np.minimum(shared.view("<u2").reshape(-1, 8)[run, 4:6] / _WHOLE_WEIGHT, 1)
    weights = np.where(flags[:, None] & _WEIGHTED, weights, 1 / 3)
    if (automatic := flags & (_CUBIC | _BY_HAND) == _CUBIC).any():
        found = _automatic_slopes(times, values, flags)
        slopes[automatic, 0] = found[automatic]
        slopes[:-1][automatic[1:], 1] = found[1:][automatic[1:]]
    return np.vstack([times, values, flags, slopes.T, weights.T])


def _automatic_slopes(times: Floats, values: Floats, flags: Indices) -> Floats:
    """Unless a key's slope was set by hand, none is stored: it follows the line between its neighbours."""
    places = np.arange(len(times))
    before, after = np.maximum(places - 1, 0), np.minimum(places + 1, len(times) - 1)
    through, arriving, leaving = (
        (values[end] - values[start]) / np.maximum(times[end] - times[start], _ON_KEY)
        for start, end in ((before, after), (before, places), (places, after))
    )
    # Within three times the gentler side's slope, a cubic does not overshoot its keys.
    gentlest = np.where(arriving * leaving > 0, 3 * np.minimum(np.abs(arriving), np.abs(leaving)), 0)
    slopes = np.where(flags & _NO_OVERSHOOT, np.clip(through, -gentlest, gentlest), through)
    is_level = ((arriving == 0) & (before < places)) | ((leaving == 0) & (after > places))
    return np.where((flags & _FLAT_BESIDE_EQUAL > 0) & is_level, 0, slopes)


def _bezier(share: Floats, *points: Floats | float) -> Floats:
    rest = 1 - share
    return rest**2 * (rest * points[0] + 3 * share * points[1]) + share**2 * (
        3 * rest * points[2] + share * points[3]
    )


class Curves:
    """Several, sampled together. Before its first key and after its last, a curve holds its value."""

    def __init__(self, curves: Sequence[Fields], ticks: int) -> None:
        tables = [_keys(curve, ticks) for curve in curves]
        counts = np.array([table.shape[1] for table in tables])
        self._table = np.concatenate(tables, axis=1)
        self._lasts = np.cumsum(counts) - 1
        self._firsts = self._lasts - counts + 1
        # Complex numbers sort by their real part first, so one search finds the time in every curve.
        self._order = np.repeat(np.arange(len(counts)), counts) + 1j * self._table[0]

    @property
    def span(self) -> tuple[float, float]:
        return float(self._table[0].min()), float(self._table[0].max())

    def at(self, time: float) -> Floats:
        """(curves,)"""
        passed = np.searchsorted(self._order, np.arange(len(self._lasts)) + 1j * (time + _ON_KEY), "right")
        before, after = np.maximum(passed - 1, self._firsts), np.minimum(passed, self._lasts)
        start, value, flags, slope, next_slope, weight, next_weight = self._table[:, before]
        end, next_value = self._table[:2, after]
        length, kind = end - start, flags.astype(np.int64)
        share = np.clip((time - start) / np.maximum(length, _ON_KEY), 0, 1)
        along = share
        if (weight != 1 / 3).any() or (next_weight != 1 / 3).any():
            along = np.full_like(share, 0.5)
            for halving in range(2, _HALVINGS):
                along += np.sign(share - _bezier(along, 0, weight, 1 - next_weight, 1)) / (1 << halving)
        handles = value + slope * weight * length, next_value - next_slope * next_weight * length
        held = np.where((kind & _HOLDS_NEXT > 0) & (share * length > _ON_KEY), next_value, value)
        cubic, straight = _bezier(along, value, *handles, next_value), value + (next_value - value) * share
        return floats(np.select([kind & _HELD > 0, kind & _CUBIC > 0], [held, cubic], straight))
