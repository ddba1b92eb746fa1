"""Spending the zones that the segments leave over, wherever one adds the most: on a pack, a tail, a snout."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from rayscope.geometry.transforms import Floats, Indices
from rayscope.hits.fit.fitter import FEWEST_POINTS
from rayscope.hits.fit.layout import Layout, Piece
from rayscope.hits.fit.mounts import Mount
from rayscope.hits.fit.search import ROUGH, Block
from rayscope.hits.zone import Limits
from rayscope.progress import Progress

_OVERLAPS, _LEAST_GAINS = (0.85, 0.9), (0.0015, 0.004)
"""The share of the silhouette that one more zone must add to be worth having. A poor fit asks less."""
_PATCHES, _SPLITS = 4, 2
"""How many of each are tried in a round."""
_MOST_ROUNDS = 5
_BONES_SEARCHED = 10
_FEWEST_SAMPLES, _MOST_SAMPLES = 30, 300
_PATCH_STEPS = 2.5
"""Bare points within so many rays' widths of each other belong to one patch."""
_HALF = 0.6
"""Of its length: each half of a split zone, so that the two overlap."""

MountsOn = Callable[[int, Indices], tuple[Mount, ...]]
"""For a bone and (n,) samples of the views: its mount and its twin's, or none if it can carry no zone."""


class _Change(NamedTuple):
    gain: float
    """For each zone that it adds."""
    old: list[Piece]
    new: list[Piece]


def add_extras(
    layout: Layout, mounts_on: MountsOn, limits: Limits, most: int, may_split: bool, progress: Progress
) -> None:
    """Each round tries a few changes on their own, and makes the best ones that touch different zones."""
    first = layout.count
    for _ in range(min(most - first, _MOST_ROUNDS + most // _PATCHES)):
        room, changes = most - layout.count, []
        tries = [partial(_patched, layout, *each, limits) for each in _bare_patches(layout, mounts_on, room)]
        roomy = sorted((each for each in layout.pieces if len(each.mounts) <= room), key=layout.air_of)
        tries += [partial(_split, layout, each) for each in roomy[::-1][: _SPLITS * may_split]]
        for attempt in tries:
            progress((layout.count - first) / (most - first))
            before, (old, new) = layout.score, attempt()
            changes.append(_Change((layout.score - before) / len(new[0].mounts), old, new))
            layout.lift(*new)
            layout.lay(*old)
        least = max([_least_gain(layout), *(change.gain / 3 for change in changes)])
        for gain, old, new in sorted(changes, key=lambda change: -change.gain):
            added = new[0]
            if gain < least or layout.count + len(added.mounts) > most:
                continue
            if {*old} <= {*layout.pieces}:
                layout.lift(*old)
                layout.lay(*new)
            elif layout.worth(added) >= least * len(added.mounts):
                # Several legs may hang from the zone that has just changed.
                layout.lay(added)
        if most - layout.count in (0, room):
            return


def drop_spares(layout: Layout, progress: Progress) -> None:
    """Takes away each zone whose neighbour in its segment can do its work nearly as well, smallest first."""
    least, left = _least_gain(layout), sorted(layout.pieces, key=lambda each: each.rays)
    for done in range(len(left)):
        progress(done / len(left))
        spare, before = left[done], layout.score
        others = [each for each in layout.pieces if each is not spare and each.segments == spare.segments]
        if not others:
            continue
        host = _nearest(layout, spare, others)
        layout.lift(spare, host)
        points, blocks = layout.surface(host.mounts[0]), [host.solid.block]
        if len(points) >= FEWEST_POINTS:
            blocks += layout.guessed(host.mounts, host.limits, points)[1]
        layout.lay(grown := layout.nudged(layout.reshaped(host, blocks)))
        if before - layout.score < least * len(spare.mounts):
            left[left.index(host)] = grown
        else:
            layout.lift(grown)
            layout.lay(host, spare)


def _least_gain(layout: Layout) -> float:
    return float(np.interp(layout.overlap, _OVERLAPS, _LEAST_GAINS))


def _nearest(layout: Layout, piece: Piece, others: list[Piece]) -> Piece:
    """The one that shares the most rays with it."""
    return max(others, key=lambda each: np.count_nonzero(layout.among(piece.met[0], each.met)))


def _bare_patches(layout: Layout, mounts_on: MountsOn, room: int) -> list[tuple[tuple[Mount, ...], Floats]]:
    """The thickest stretches of surface that no zone covers, at most one on a bone, as (n, 3) points."""
    views, found = layout.views, []
    bare = np.flatnonzero((layout.covers[views.rays] == 0) & (views.bones >= 0))
    counts, seen = np.bincount(views.bones[bare]), set[int]()
    for bone in np.argsort(-counts, kind="stable")[: 2 * _BONES_SEARCHED].tolist():
        if bone in seen or counts[bone] < _FEWEST_SAMPLES:
            continue
        mounts = mounts_on(bone, bare[views.bones[bare] == bone])
        seen |= {mount.bone for mount in mounts}
        if 0 < len(mounts) <= room:
            points = np.concatenate(
                [each.local_points(views, bare[views.bones[bare] == each.bone]) for each in mounts]
            )
            count, points = len(points), points[:: len(points) // _MOST_SAMPLES + 1]
            near = np.linalg.norm(points[:, None] - points, axis=2) < _PATCH_STEPS * layout.step
            patch = near[near[near.sum(axis=1).argmax()]].any(axis=0)
            found.append((patch.mean() * count / len(mounts), mounts, points[patch]))
    return [(mounts, points) for _, mounts, points in sorted(found, key=lambda each: -each[0])[:_PATCHES]]


def _patched(
    layout: Layout, mounts: tuple[Mount, ...], points: Floats, limits: Limits
) -> tuple[list[Piece], list[Piece]]:
    """Lays a piece on the points, and lets the nearest zone draw back. Gives the old and the new."""
    added = layout.nudged(layout.reshaped(*layout.guessed(mounts, limits, points)), ROUGH[1:])
    hosts = [each for each in layout.pieces if mounts[0].segment in each.segments]
    layout.lay(added)
    if not hosts:
        return [], [added]
    host = _nearest(layout, added, hosts)
    layout.lift(host)
    layout.lay(smaller := layout.nudged(host))
    return [host], [added, smaller]


def _split(layout: Layout, piece: Piece) -> tuple[list[Piece], list[Piece]]:
    """Lays two halves in place of a piece, as what tapers or bends needs."""
    first, second = (piece.with_solid(half.filled(piece.solid.shape)) for half in _halves(piece.solid.block))
    layout.lift(piece)
    layout.lay(second)
    layout.lay(first := layout.reshaped(first))
    layout.lift(second)
    layout.lay(second := layout.reshaped(second))
    return [piece], [first, second]


def _halves(block: Block) -> Iterator[Block]:
    longest = np.eye(3)[block.half_extents.argmax()] * block.half_extents * (1 - _HALF)
    return (
        Block(block.centre + way * block.axes @ longest, block.axes, block.half_extents - longest)
        for way in (1, -1)
    )
