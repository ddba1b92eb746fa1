"""A fit from start to end: to the mesh where one is shown, and otherwise to the bones."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from rayscope.errors import InputError
from rayscope.hits.character import Character
from rayscope.hits.fit.areas import areas_round
from rayscope.hits.fit.from_bones import fit_zones, require_fittable
from rayscope.hits.fit.from_mesh import fit_to_mesh
from rayscope.hits.fit.limited import limited
from rayscope.hits.fit.options import MOST_FITTED, FitOptions
from rayscope.hits.fit.poses import Poses, choose_poses
from rayscope.hits.fit.refit import refit_to_mesh
from rayscope.hits.fit.report import FitReport, measured, unmeasured
from rayscope.hits.zone import PLAIN, Zone
from rayscope.progress import Progress, part_of, unwatched


@dataclass(frozen=True)
class Fit:
    zones: tuple[Zone, ...]
    """A whole set, numbered from 1, or else the chosen ones that could be refitted."""
    is_whole: bool
    report: FitReport
    warnings: tuple[str, ...]


def shows_mesh(character: Character) -> bool:
    return bool(character.mesh and len(character.mesh.faces))


def fit(
    character: Character, options: FitOptions, only: Sequence[Zone] = (), progress: Progress = unwatched
) -> Fit:
    """A whole set of zones, or `only` some of the character's own, which keep all but their solids."""
    require_fittable(character)
    options.limits(character.format)
    if len(only) > MOST_FITTED:
        raise InputError(f"at most {MOST_FITTED} zones can be refitted at once, not {len(only):,}")
    for zone in only:
        if zone not in character.hittable:
            raise InputError(f"zone {zone.index} cannot be refitted: no shot can hit it")
    poses = choose_poses(character.rig, part_of(progress, 0, 0.1)) if shows_mesh(character) else None
    if poses and only and not character.format.upright:
        zones = refit_to_mesh(character, poses.fitted, only, options, part_of(progress, 0.1, 0.9))
    else:
        new = _new_zones(
            character,
            poses,
            replace(options, max_zones=None) if only else options,
            part_of(progress, 0.1, 0.9),
        )
        zones = list(_in_place_of(character, only, new)) if only else new
    done = {zone.index for zone in zones}
    worn = [*zones, *(zone for zone in character.hittable if only and zone.index not in done)]
    wearer = replace(character, zones=tuple(worn))
    report = measured(wearer, poses, part_of(progress, 0.9, 1)) if poses else unmeasured(character)
    left = (
        f"zone {zone.index} stays as it is: {zone.label} holds nothing to fit it to"
        for zone in only
        if zone.index not in done
    )
    warnings = [
        *(poses.warnings if poses else ()),
        *left,
        *_doubts(character, zones, options, whole=not only),
    ]
    return Fit(tuple(zones), not only, report, tuple(warnings))


def _new_zones(
    character: Character, poses: Poses | None, options: FitOptions, progress: Progress
) -> list[Zone]:
    if poses is None:
        zones = limited(character, fit_zones(character, 1), options)
    elif character.format.upright:
        plain = replace(character, format=PLAIN, squared_radius=False)
        close = fit_to_mesh(plain, poses.fitted, FitOptions(generosity=options.generosity), progress)
        body = replace(plain, rig=character.rig.neutral(), zones=tuple(close)).body()
        zones = limited(character, areas_round(body, character.format, 1), replace(options, generosity=0))
    else:
        zones = fit_to_mesh(character, poses.fitted, options, progress)
    return [replace(zone, index=index) for index, zone in enumerate(zones, 1)]


def _in_place_of(character: Character, only: Sequence[Zone], new: Sequence[Zone]) -> Iterator[Zone]:
    """Each with the solid of the new zone on its bone."""
    rig = character.rig
    for zone in only:
        for each in new:
            if rig.bone(each.bone) == rig.bone(zone.bone):
                yield replace(each, **{key: getattr(zone, key) for key in _KEPT})
                break


_KEPT = ("index", "bone", "type", "group", "multiplier", "strength", "name", "record")


def _doubts(character: Character, zones: Sequence[Zone], options: FitOptions, whole: bool) -> Iterator[str]:
    if whole and not any(zone.type == "head" for zone in zones):
        yield "no zone is the head; if one should be, set its type"
    unable = [
        name
        for name, limits in character.format.compilers.items()
        if any(zone.solid not in limits.shapes or (any(zone.rotation) and not limits.turns) for zone in zones)
    ]
    if unable and options.compiler is None:
        yield f"the compilers {' and '.join(unable)} cannot read these zones; choose one to fit for it"
