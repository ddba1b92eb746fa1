"""Some zones fitted to the mesh anew, on their own bones and round the others, which stay as they are."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from rayscope.hits.character import Character
from rayscope.hits.fit.fitter import FEWEST_POINTS, Fitter, Wanted
from rayscope.hits.fit.layout import Piece
from rayscope.hits.fit.options import FitOptions
from rayscope.hits.mirror import twin_zones
from rayscope.hits.zone import Zone
from rayscope.progress import Progress, part_of
from rayscope.rig.anatomy import anatomy
from rayscope.rig.rig import Pose


def refit_to_mesh(
    character: Character,
    poses: Sequence[Pose],
    chosen: Sequence[Zone],
    options: FitOptions,
    progress: Progress,
) -> list[Zone]:
    """It leaves out a zone that none of the mesh follows. Twins that are both chosen come out alike."""
    fit = Fitter(
        character, poses, _segments(character, chosen), options.generosity, part_of(progress, 0, 0.4)
    )
    layout, mounting = fit.layout, fit.mounting
    pieces = [
        Piece(mounts, limits, mounting.solid(mounts[0].zone))
        for mounts, limits in fit.mounted(_wanted(character, chosen, options))
    ]
    free, limits = (
        {mount.zone.index for piece in pieces for mount in piece.mounts},
        options.limits(character.format),
    )
    fixed = [
        Piece((mounting.mount(zone),), limits, mounting.solid(zone))
        for zone in character.hittable
        if zone.index not in free
    ]
    layout.lay(*fixed, *pieces)

    def replaced(piece: Piece) -> Piece:
        """From where it is or from its surface, whichever ends better: it may be nowhere near."""
        solid = piece.solid if piece.limits.turns else replace(piece.solid, axes=np.eye(3))
        tried, points = [layout.reshaped(piece.with_solid(solid))], fit.surface(piece.mounts)
        if len(points) >= FEWEST_POINTS:
            tried.append(layout.reshaped(*layout.guessed(piece.mounts, piece.limits, points)))
        return max(tried, key=layout.worth)

    fit.sweep(replaced, part_of(progress, 0.4, 0.7), fixed)
    fit.polish(part_of(progress, 0.7, 1), fixed)
    return [zone for piece in layout.pieces if piece not in fixed for zone in fit.zones(piece)]


def _segments(character: Character, chosen: Sequence[Zone]) -> list[list[int]]:
    """For each bone of a chosen zone: itself, and what hangs from it down to the next bone with a zone."""

    def bones(zones: Sequence[Zone]) -> set[int]:
        return {anchor.bone for zone in zones if (anchor := character.anchors.get(zone.bone))}

    tree, worn = anatomy(character.rig.skeleton).tree, bones(character.hittable)
    found: dict[int, list[int]] = {bone: [] for bone in sorted(bones(chosen))}
    for bone in tree.order:
        if (holder := next((each for each in tree.lineage(bone) if each in worn), -1)) in found:
            found[holder].append(bone)
    return list(found.values())


def _wanted(character: Character, chosen: Sequence[Zone], options: FitOptions) -> Iterator[Wanted]:
    twins = twin_zones(character)
    for zone in chosen:
        twin = twins.get(zone.index)
        if twin is None or twin not in chosen:
            yield [zone], options.limits(character.format, zone)
        elif zone.index < twin.index:
            yield [zone, twin], options.limits(character.format, zone)
