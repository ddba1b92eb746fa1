"""Runs and neighbours in arrays of indices."""

import numpy as np

from rayscope.pong.recording import Indices, Mask


def runs(mask: Mask) -> tuple[Indices, Indices]:
    """Start and stop, as for a slice, of each run of True."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return edges[::2], edges[1::2]


def groups(indices: Indices, gap: int) -> tuple[Indices, Indices]:
    """Start and stop, within the sorted `indices`, of each group whose neighbours are at most `gap` apart."""
    if not len(indices):
        return indices, indices
    splits = np.flatnonzero(np.diff(indices) > gap) + 1
    return np.append(0, splits), np.append(splits, len(indices))


def count_within(indices: Indices, first: Indices, last: Indices) -> Indices:
    """How many of the sorted `indices` lie in each range, both ends included."""
    return np.searchsorted(indices, last, side="right") - np.searchsorted(indices, first)


def before(indices: Indices, places: Indices, otherwise: int) -> Indices:
    """The last of the sorted `indices` below each place."""
    return np.append(otherwise, indices)[np.searchsorted(indices, places)]


def after(indices: Indices, places: Indices, otherwise: int) -> Indices:
    """The first of the sorted `indices` above each place."""
    return np.append(indices, otherwise)[np.searchsorted(indices, places, side="right")]


def merged(*indices: Indices) -> Indices:
    """All the indices in order, each once."""
    ordered = np.sort(np.concatenate(indices))
    return ordered[np.diff(ordered, prepend=ordered[:1] - 1) > 0]
