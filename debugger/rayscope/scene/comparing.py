"""Two versions of a character: which zones differ, and what that does to shots."""

from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import numpy as np
from msgspec import Struct
from numpy.typing import ArrayLike

from rayscope.errors import InputError
from rayscope.geometry.solids import Solids
from rayscope.hits.coverage import coverage, coverage_on
from rayscope.hits.grid import DEFAULT_SIZE, Grid, view_axes
from rayscope.hits.targets import Targets, targets
from rayscope.hits.trace import Trace
from rayscope.hits.verdict import verdict
from rayscope.hits.zone import Zone, ZoneType
from rayscope.progress import Progress, unwatched
from rayscope.rig.blend import blend_values, blended
from rayscope.rig.clip import Moment
from rayscope.scene.checking import shot_title
from rayscope.scene.editing import at_moment, with_rig
from rayscope.scene.opening import is_scene, open_files
from rayscope.scene.resolve import Setup, resolve
from rayscope.values import counted, figure, figures

_PROBES = np.array(
    [[1, 0, 0], [0, 1, 0], [0, 0, 1], [0.6, 0.48, 0.64], [0.64, -0.6, 0.48], [-0.48, 0.64, 0.6]]
)
"""How far a solid reaches along these tells it from another, however its rotation is written."""
_VALUES = (
    "shape",
    "type",
    "group",
    "multiplier",
    "radius",
    "height",
    "size",
    "scale",
    "offset",
    "rotation",
    "strength",
)
_SAME_PLACE = 1e-5
"""Of the body's size: what a file's few decimals leave open."""


class TypeChange(Struct, frozen=True):
    type: ZoneType
    before: float
    after: float


class ZoneChange(Struct, frozen=True):
    old_index: int | None
    """None: it is new."""
    index: int | None
    """None: it is gone."""
    label: str
    before: str
    after: str


class ShotChange(Struct, frozen=True):
    name: str
    before: str
    after: str


class CompareReport(Struct, frozen=True):
    changed: list[int]
    """Of the zones that differ or are new, their new indices. Of those that are gone, their old ones."""
    differing: list[int]
    added: list[int]
    removed: list[int]
    zones: list[ZoneChange]
    types: list[TypeChange]
    damage_changed_area: float
    """Where the same ray pays something else."""
    shots: list[ShotChange]
    shots_compared: int
    rests_on: list[str]


def zone_changes(old: Targets, new: Targets) -> list[ZoneChange]:
    """The zones that differ or are new, and then those that are gone.

    A zone that only has another index is the same zone.
    """
    tolerance = _SAME_PLACE * Solids.joined([old.solids, new.solids]).enclosure[1]
    probes = np.concatenate([_PROBES, -_PROBES])
    before, after = (np.einsum("npw,pw->np", each.solids.farthest(probes), probes) for each in (old, new))
    left: dict[str, list[int]] = defaultdict(list)
    for row, zone in enumerate(old.zones):
        left[zone.bone.casefold()].append(row)
    unmatched = []
    for zone, reach in zip(new.zones, after, strict=True):
        rows = left[zone.bone.casefold()]
        near = np.abs(before[rows] - reach).max(axis=1, initial=0) <= tolerance
        same = [
            row
            for row, close in zip(rows, near, strict=True)
            if close and _meaning(old.zones[row]) == _meaning(zone)
        ]
        if same:
            rows.remove(same[0])
        else:
            unmatched.append(zone)
    changes = []
    for zone in unmatched:
        if rows := left[zone.bone.casefold()]:
            changes.append(_differing(old.zones[rows.pop(0)], zone))
        else:
            changes.append(
                ZoneChange(None, zone.index, zone.label, "none", f"a new {zone.type} {zone.shape}")
            )
    gone = (old.zones[row] for row in sorted(row for rows in left.values() for row in rows))
    return changes + [
        ZoneChange(zone.index, None, zone.label, f"{zone.type} {zone.shape}", "gone") for zone in gone
    ]


def _differing(old: Zone, new: Zone) -> ZoneChange:
    keys = [key for key in _VALUES if getattr(old, key) != getattr(new, key)]
    before, after = (
        "; ".join(f"{key} {_written(getattr(zone, key))}" for key in keys) for zone in (old, new)
    )
    return ZoneChange(
        old.index, new.index, new.label, before, after or "the same values, placed or sized otherwise"
    )


def _written(value: object) -> str:
    if isinstance(value, tuple):
        return figures(value, 5)
    return figure(value, 6) if isinstance(value, float) else str("unset" if value is None else value)


def growth(change: TypeChange) -> str:
    return (
        f"{change.after / change.before - 1:+.1%}" if change.before and change.after != change.before else ""
    )


def _meaning(zone: Zone) -> object:
    return zone.shape, zone.type, zone.group, zone.multiplier, zone.strength


def _outcome(result: Trace) -> object:
    hits = [(hit.zone.bone.casefold(), hit.zone.type) for hit in result.hits]
    return hits[:1], result.damage, result.shots_to_kill, result.headshot and result.headshot.hit


def _told(result: Trace) -> str:
    return f"{result.hits[0].zone.label}: {verdict(result)}" if result.hits else verdict(result)


def open_counterpart(path: Path, like: Setup) -> Setup:
    """Something to compare `like` with. A game's file with no skeleton is worn on `like`'s, as its own is."""
    alone = open_files([path]).setup()
    if is_scene(path) or any(file.skeleton for file in alone.files):
        return alone
    files = [*alone.files, *(file for file in like.files if file is not like.zone_file)]
    scene = with_rig(like.scene, zones=(), actor=alone.settings.actor, zone_set=None, multipliers=None)
    with suppress(InputError):
        worn = resolve(scene, files)
        if len(worn.character.unknown_bones) <= len(alone.character.unknown_bones):
            return worn
    return alone


def share_a_skeleton(old: Setup, new: Setup) -> bool:
    """Most of their bones have the same names, and they stand and face alike."""
    first, second = ({bone.casefold() for bone in each.character.rig.skeleton.bones} for each in (old, new))
    return _face_alike(old, new) and 2 * len(first & second) > max(len(first), len(second))


def _face_alike(old: Setup, new: Setup) -> bool:
    first, second = old.character.rig, new.character.rig
    return np.allclose([first.forward, first.up_vector], [second.forward, second.up_vector], atol=1e-3)


def moment_like(setup: Setup, moment: Moment) -> Moment | None:
    """Another character's moment in this one's clips, if it has a clip of that name."""
    clip, time = moment
    if clip is None:
        return moment
    own = next((each for each in setup.character.rig.clips if each.name == clip.name), None)
    return (blended(own, blend_values(clip)), own.clamped(time)) if own else None


def posed_alike(old: Setup, new: Setup) -> tuple[Setup, Setup]:
    """Both in the pose that the new scene names, or else the old one, or else with no clip at all."""
    leaders = sorted((new, old), key=lambda each: each.settings.clip is None)
    wanted = [(each.clip, each.time) for each in leaders if each.clip or each.settings.clip == ""]
    moment = next((each for each in wanted if moment_like(old, each) and moment_like(new, each)), (None, 0.0))
    first, second = (resolve(at_moment(each.scene, each, moment), each.files) for each in (old, new))
    return first, second


def compare(
    old: Setup, new: Setup, direction: ArrayLike | None = None, progress: Progress = unwatched
) -> CompareReport:
    """In one pose, over one square of rays. The shots are those of both scenes."""
    old, new = posed_alike(old, new)
    aims = [targets(each.body, each.options()) for each in (old, new)]
    rig = new.character.rig
    axes = view_axes(rig, -rig.forward if direction is None else direction)
    grid = Grid.round(axes, Solids.joined([aim.solids for aim in aims]), DEFAULT_SIZE)
    maps = [coverage_on(grid, aim) for aim in aims]
    damage_changed = int(np.count_nonzero(maps[0].damage != maps[1].damage)) * grid.step**2
    if direction is None and not share_a_skeleton(old, new):
        # They may face other ways or differ much in size, so each is measured from its own front.
        maps = [coverage(each.body, -each.character.rig.forward, each.options()) for each in (old, new)]
    areas: dict[ZoneType, list[float]] = defaultdict(lambda: [0.0, 0.0])
    for side, each in enumerate(maps):
        for zone, area in zip(each.rule.zones, each.areas.tolist(), strict=True):
            areas[zone.type][side] += area
    zones = zone_changes(*aims)
    differing = [each.index for each in zones if each.index is not None and each.old_index is not None]
    added = [each.index for each in zones if each.index is not None and each.old_index is None]
    removed = [each.old_index for each in zones if each.index is None and each.old_index is not None]
    shots, compared, left_out = _shot_changes(old, new, progress)
    pose = f"frame {new.clip.frame_at(new.time)} of {new.clip.name}" if new.clip else "the reference pose"
    rests_on = (
        f"{pose}, seen from {'the front' if direction is None else 'the direction given'}",
        left_out and f"leaving out {counted(left_out, 'shot')} whose clip or round only one of them has",
        not share_a_skeleton(old, new) and "each file's own unit, and zones paired by their bones' names",
        *old.character.rests_on,
        *new.character.rests_on,
    )
    return CompareReport(
        sorted({*differing, *added, *removed}),
        differing,
        added,
        removed,
        zones,
        [TypeChange(zone_type, *pair) for zone_type, pair in areas.items()],
        damage_changed,
        shots,
        compared,
        [each for each in dict.fromkeys(rests_on) if isinstance(each, str)],
    )


def _shot_changes(old: Setup, new: Setup, progress: Progress) -> tuple[list[ShotChange], int, int]:
    """With how many shots were compared, and how many could not be fired at both."""
    shots = {
        (shot.origin, shot.direction, shot.length, shot.clip, shot.frame, shot.time): (
            shot_title(shot, place),
            shot,
        )
        for setup in (old, new)
        for place, shot in enumerate(setup.scene.shots)
    }
    changes, compared = [], 0
    for done, (name, shot) in enumerate(shots.values()):
        progress(done / len(shots))
        with suppress(InputError):
            was, now = old.trace(shot), new.trace(shot)
            compared += 1
            if _outcome(was) != _outcome(now):
                changes.append(ShotChange(name, _told(was), _told(now)))
    return changes, compared, len(shots) - compared
