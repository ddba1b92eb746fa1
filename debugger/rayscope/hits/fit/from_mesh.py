"""Zones fitted to the mesh's silhouettes: one for each segment of the body, and then more where they help."""

from collections.abc import Sequence

from rayscope.errors import InputError
from rayscope.geometry.transforms import Indices
from rayscope.hits.character import Character
from rayscope.hits.fit.builds import BUILDS, usual_multiplier
from rayscope.hits.fit.extras import add_extras, drop_spares
from rayscope.hits.fit.fitter import Fitter
from rayscope.hits.fit.layout import Piece
from rayscope.hits.fit.mounts import Mount
from rayscope.hits.fit.options import USUAL_MOST, FitOptions
from rayscope.hits.fit.segments import can_carry, segments, surface_shares
from rayscope.hits.match import shown_mesh
from rayscope.hits.zone import Zone
from rayscope.hits.zone_types import PART_TYPES, bone_parts
from rayscope.progress import Progress, part_of
from rayscope.rig.anatomy import anatomy
from rayscope.rig.names import Part
from rayscope.rig.rig import Pose

_FOR_SEGMENTS = 0.85
_ALL_FOR_SEGMENTS = 16
"""Past this many zones, segments may take that share of them, and the rest go wherever they add the most."""


def fit_to_mesh(
    character: Character, poses: Sequence[Pose], options: FitOptions, progress: Progress
) -> list[Zone]:
    """From the head down, with each zone's twin after it. Their indices mean nothing."""
    rig, form, most = character.rig, character.format, options.max_zones or USUAL_MOST
    body, limits = anatomy(rig.skeleton), options.limits(form)
    shares = surface_shares(shown_mesh(character), rig)
    cut = segments(rig, shares, max(min(most, _ALL_FOR_SEGMENTS), int(most * _FOR_SEGMENTS)))
    sides = [side for segment in cut for side in segment.sides]
    fit = Fitter(
        character, poses, [side.bones for side in sides], options.generosity, part_of(progress, 0, 0.2)
    )
    layout, parts = fit.layout, bone_parts(rig.skeleton)
    for segment in cut:
        for side in segment.sides:
            for bone in side.bones:
                parts[bone] = segment.part if bone == side.bone else parts[bone] or segment.part

    def blank(bone: int, part: Part | None) -> Zone:
        zone_type, multiplier = PART_TYPES[part] if part else "none", usual_multiplier(part, form)
        return Zone(
            index=1, format=form, bone=rig.skeleton.bones[bone], type=zone_type, multiplier=multiplier
        )

    def mounts_on(bone: int, samples: Indices) -> tuple[Mount, ...]:
        twin, taken = body.twins[bone], {mount.bone for piece in layout.pieces for mount in piece.mounts}
        if not can_carry(rig, bone) or (pays_each and (bone in taken or parts[bone] == "head")):
            return ()
        own = fit.mounting.mount(blank(bone, parts[bone]))
        if twin is None or not shares[twin] or not can_carry(rig, twin):
            return (own,)
        return fit.paired(own, blank(twin, parts[bone]), own.local_points(layout.views, samples), limits)

    # Where every zone that is crossed pays, a second one on a bone would pay for it twice.
    pays_each = form.rule == "sum"
    mounted = fit.mounted(([blank(side.bone, each.part) for side in each.sides], limits) for each in cut)
    guesses = dict(layout.guessed(mounts, limits, fit.surface(mounts)) for mounts, _ in mounted)
    if not guesses:
        raise InputError("no zones can be fitted: no bone moves any part of the mesh that is shown")
    layout.lay(*guesses)
    fit.sweep(lambda piece: layout.reshaped(piece, guesses[piece]), part_of(progress, 0.2, 0.4))
    fit.sweep(layout.nudged, part_of(progress, 0.4, 0.45))
    if layout.count < most:
        add_extras(layout, mounts_on, limits, most, not pays_each, part_of(progress, 0.45, 0.65))
        fit.sweep(layout.nudged, part_of(progress, 0.65, 0.7))
        drop_spares(layout, part_of(progress, 0.7, 0.75))
    fit.polish(part_of(progress, 0.75, 1))

    def place(piece: Piece) -> tuple[int, int, int]:
        bone = min(mount.bone for mount in piece.mounts)
        return [*BUILDS, None].index(parts[bone]), bone, -piece.rays

    def is_right(zone: Zone) -> bool:
        return body.sides[rig.skeleton.bones.index(zone.bone)] == "right"

    return [
        zone for piece in sorted(layout.pieces, key=place) for zone in sorted(fit.zones(piece), key=is_right)
    ]
