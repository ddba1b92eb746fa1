"""Runs, groups and ranges in arrays, so that no stage loops over a log's rows."""

import numpy as np

from rayscope.pong.recording import Floats, Indices, Mask

SAMPLED = 20_000
"""A statistic of a long log is taken from this many values."""
TINY = 1e-30
"""Keeps a divisor from being 0."""


def runs(mask: Mask) -> tuple[Indices, Indices]:
    """Start and stop, as for a slice, of each run of True."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return edges[::2], edges[1::2]


def groups(indices: Indices, gap: int) -> list[Indices]:
    """The sorted `indices`, split wherever neighbours are more than `gap` apart."""
    return np.split(indices, np.flatnonzero(np.diff(indices) > gap) + 1) if len(indices) else []


def spread(starts: Indices, stops: Indices) -> tuple[Indices, Indices]:
    """Every index of some ranges, and which range each came from."""
    sizes = np.maximum(stops - starts, 0)
    owner = np.repeat(np.arange(len(sizes)), sizes)
    return np.arange(len(owner)) + (starts + sizes - np.cumsum(sizes))[owner], owner


def count_within(indices: Indices, first: Indices, last: Indices) -> Indices:
    """How many of the sorted `indices` lie in each range, both ends included."""
    return np.searchsorted(indices, last, side="right") - np.searchsorted(indices, first)


def before(indices: Indices, places: Indices, otherwise: int) -> Indices:
    """The last of the sorted `indices` below each place."""
    return np.append(otherwise, indices)[np.searchsorted(indices, places)]


def after(indices: Indices, places: Indices, otherwise: int) -> Indices:
    """The first of the sorted `indices` above each place."""
    return np.append(indices, otherwise)[np.searchsorted(indices, places, side="right")]


def typical(values: Floats, share: float = 0.5) -> float:
    """The value that this share of them lie below, or 0 if there are none."""
    ordered = np.sort(values[:: len(values) // SAMPLED + 1])
    return float(ordered[round(share * (len(ordered) - 1))]) if len(ordered) else 0.0


def norm(vectors: Floats) -> Floats:
    """Of (axes, k) vectors."""
    lengths: Floats = np.sqrt(np.einsum("i...,i...->...", vectors, vectors))
    return lengths
