"""Many rays against one body, in chunks of bounded memory: what each hits, and what it pays."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rayscope.geometry.shapes import TOUCH
from rayscope.geometry.solids import Indices, Solids
from rayscope.geometry.transforms import Floats
from rayscope.hits.character import Body
from rayscope.hits.damage import TIE_DECIMALS, Tariff
from rayscope.hits.options import TraceOptions

Flags = NDArray[np.bool_]

TIE = 10.0**-TIE_DECIMALS
_CHUNK_RAYS = 1 << 16
_CHUNK_PAIRS = 1 << 22
"""Zones × rays in a chunk, at most."""


@dataclass(frozen=True, eq=False)
class Barrage:
    """m rays, and the k hits among them. A row is a place in `Body.zones`."""

    first: Indices
    """(m,) the row that each ray enters first, or -1."""
    entry: Floats
    """(m,) how far along the ray that is, or NaN."""
    damage: Floats
    """(m,)"""
    rays: Indices
    """(k,) each hit's ray."""
    rows: Indices
    """(k,) each hit's zone."""
    counts: Flags
    """(k,) whether the rule counts the hit: it pays, or it is the first on a ray where none does."""


def cast_rays(
    body: Body, origins: Floats, directions: Floats, options: TraceOptions, lengths: float | Floats = np.inf
) -> Barrage:
    """(m, 3) rays with unit directions. The results are those of `trace`, without its account of misses."""
    solids, tariff = options.solids(body), options.tariff(body)
    count = len(origins)
    reach = np.broadcast_to(lengths, count)
    first, entry, damage = np.empty(count, np.intp), np.empty(count), np.empty(count)
    hits = [(first[:0], first[:0], np.empty(0, bool))]
    step = min(_CHUNK_RAYS, _CHUNK_PAIRS // max(len(solids), 1))
    for start in range(0, count, step):
        chunk = slice(start, start + step)
        rows, rays, entries, exits = solids.meetings(origins[chunk], directions[chunk], reach[chunk])
        if options.test == "distance":
            kept = ~only_touches(solids, rows, exits - entries)
            rows, rays, entries = rows[kept], rays[kept], entries[kept]
        is_first = _find_first(rows, rays, entries, first[chunk], entry[chunk])
        paid = _paid(tariff, rows, rays, entries, is_first)
        damage[chunk] = 0
        np.add.at(damage[chunk], rays, paid)
        rays += start
        hits.append((rays, rows, (paid != 0) | (is_first & (damage[rays] == 0))))
    return Barrage(first, entry, damage, *map(np.concatenate, zip(*hits, strict=True)))


def only_touches(solids: Solids, rows: Indices, chords: Floats) -> Flags:
    """Which hits the `distance` test rejects: distance² < radius² is strict. Boxes keep the shape test."""
    spheres = np.array([shape != "box" for shape in solids.shapes], dtype=bool)
    touches: Flags = spheres[rows] & (chords <= TOUCH * solids.sizes[rows, 1])
    return touches


def _find_first(rows: Indices, rays: Indices, entries: Floats, first: Indices, entry: Floats) -> Flags:
    """Fill in each ray's `first` and `entry` from the hits, and say which hits those are."""
    first[:], entry[:] = -1, np.nan
    entry[rays] = np.inf
    np.minimum.at(entry, rays, entries)
    nearest = np.flatnonzero(entries <= entry[rays] + TIE)
    nearest_rays, nearest_rows = rays[nearest], rows[nearest]
    first[nearest_rays] = nearest_rows
    np.minimum.at(first, nearest_rays, nearest_rows)
    return np.equal(rows, first[rays])


def _paid(tariff: Tariff, rows: Indices, rays: Indices, entries: Floats, is_first: Flags) -> Floats:
    """(k,) what each hit pays."""
    paid = tariff.alone[rows]
    if tariff.rule == "first":
        paid *= is_first
    elif tariff.rule != "sum":
        # Only where a ray crosses several zones is there anything for the rule to decide.
        shared = np.flatnonzero(np.bincount(rays)[rays] > 1)
        keys = [rows[shared], entries[shared].round(TIE_DECIMALS), rays[shared]]
        if tariff.rule == "highest":
            keys.insert(2, -tariff.multipliers[rows[shared]])
        shared = shared[np.lexsort(keys)]
        starts = np.diff(rays[shared], prepend=-1) > 0
        if tariff.rule == "highest":
            paid[shared] *= starts
        elif len(shared):
            columns = starts.cumsum() - 1
            turns = np.arange(len(shared)) - np.flatnonzero(starts)[columns]
            # What fills a column past its last hit comes too late to change anything.
            table = np.zeros((turns.max() + 1, columns[-1] + 1), np.intp)
            table[turns, columns] = rows[shared]
            paid[shared] = tariff.paid_in_turn(table)[turns, columns]
    return paid
