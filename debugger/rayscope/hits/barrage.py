"""Many rays against one body, in chunks of bounded memory: what each hits, and what it pays."""

from dataclasses import dataclass, replace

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
_CHUNK_RAYS = 1 << 13
"""Few enough that a chunk's arrays stay in the processor's cache."""
_CHUNK_PAIRS = 1 << 20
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
        part = _cast_chunk(solids, tariff, options, origins[chunk], directions[chunk], reach[chunk])
        first[chunk], entry[chunk], damage[chunk] = part.first, part.entry, part.damage
        hits.append((part.rays + start, part.rows, part.counts))
    return Barrage(first, entry, damage, *map(np.concatenate, zip(*hits, strict=True)))


def narrowed(tariff: Tariff, rows: Indices) -> Tariff:
    """The tariff of some of its zones."""
    return replace(tariff, multipliers=tariff.multipliers[rows], losses=tariff.losses[rows])


def _cast_chunk(
    solids: Solids,
    tariff: Tariff,
    options: TraceOptions,
    origins: Floats,
    directions: Floats,
    lengths: Floats,
) -> Barrage:
    rows, rays, entries, exits = solids.meetings(origins, directions, lengths)
    if options.test == "distance":
        # distance² < radius² is strict, so here a touch is a miss.
        boxes = np.array([shape == "box" for shape in solids.shapes], dtype=bool)
        kept = boxes[rows] | (exits - entries > TOUCH * solids.sizes[rows, 1])
        rows, rays, entries = rows[kept], rays[kept], entries[kept]
    count = len(origins)
    entry, first = np.full(count, np.inf), np.full(count, len(solids))
    np.minimum.at(entry, rays, entries)
    np.minimum.at(first, rays, np.where(entries <= entry[rays] + TIE, rows, len(solids)))
    crossed = np.bincount(rays, minlength=count)
    entry[crossed == 0], first[crossed == 0] = np.nan, -1

    # Only where a ray crosses several zones is there anything for the rule to decide.
    paid = tariff.alone[rows]
    shared = np.flatnonzero(crossed[rays] > 1)
    if len(shared):
        columns = np.cumsum(crossed > 1) - 1
        cells = rows[shared], columns[rays[shared]]
        table = np.full((len(solids), columns[-1] + 1), np.nan)
        table[cells] = entries[shared]
        paid[shared] = tariff.paid(table)[cells]
    damage = np.bincount(rays, paid, minlength=count).astype(np.float64)
    counts = (paid != 0) | ((damage[rays] == 0) & (rows == first[rays]))
    return Barrage(first, entry, damage, rays, rows, counts)
