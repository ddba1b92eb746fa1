"""Two versions of a character: which zones differ, and what that does to shots."""

from collections import defaultdict

import numpy as np
from msgspec import Struct
from numpy.typing import ArrayLike

from rayscope.geometry.solids import Solids
from rayscope.hits.coverage import DEFAULT_SIZE, Grid, coverage_on, view_axes
from rayscope.hits.targets import Targets, targets
from rayscope.hits.trace import Trace
from rayscope.hits.verdict import verdict
from rayscope.hits.zone import Zone
from rayscope.scene.checking import shot_title
from rayscope.scene.editing import at_moment
from rayscope.scene.resolve import Setup, resolve

_PROBES = np.array(
    [[1, 0, 0], [0, 1, 0], [0, 0, 1], [0.6, 0.48, 0.64], [0.64, -0.6, 0.48], [-0.48, 0.64, 0.6]]
)
"""How far a solid reaches along these tells it from another, however its rotation is written."""
_SAME_PLACE = 1e-5
"""Of the body's size: what a file's few decimals leave open."""


class TypeChange(Struct, frozen=True):
    type: str
    before: float
    after: float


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
    types: list[TypeChange]
    damage_changed_area: float
    """Where the same ray pays something else."""
    shots: list[ShotChange]
    shots_compared: int
    rests_on: list[str]


def zone_changes(old: Targets, new: Targets) -> tuple[list[Zone], list[Zone], list[Zone]]:
    """The new zones that differ from an old one, those that are added, and the old ones that are gone.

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
    differing: list[Zone] = []
    added: list[Zone] = []
    for zone in unmatched:
        rows = left[zone.bone.casefold()]
        (differing if rows else added).append(zone)
        del rows[:1]
    return differing, added, [old.zones[row] for row in sorted(row for rows in left.values() for row in rows)]


def _meaning(zone: Zone) -> object:
    return zone.shape, zone.type, zone.group, zone.multiplier, zone.strength


def _outcome(result: Trace) -> object:
    hits = [(hit.zone.bone.casefold(), hit.zone.type) for hit in result.hits]
    return hits[:1], result.damage, result.shots_to_kill, result.headshot and result.headshot.hit


def _told(result: Trace) -> str:
    return f"{result.hits[0].zone.label}: {verdict(result)}" if result.hits else verdict(result)


def posed_alike(old: Setup, new: Setup) -> tuple[Setup, Setup]:
    """Both in the pose that the new scene names, or else the old one, or else with no clip at all."""
    shared = set.intersection(*({clip.name for clip in each.character.rig.clips} for each in (old, new)))
    leaders = sorted((new, old), key=lambda each: each.settings.clip is None)
    moment = next(
        ((each.clip, each.time) for each in leaders if each.clip and each.clip.name in shared), (None, 0.0)
    )
    first, second = (resolve(at_moment(each.scene, each, moment), each.files) for each in (old, new))
    return first, second


def compare(old: Setup, new: Setup, direction: ArrayLike | None = None) -> CompareReport:
    """In one pose, over one square of rays. The shots are those of both scenes."""
    old, new = posed_alike(old, new)
    aims = [targets(each.body, each.options()) for each in (old, new)]
    rig = new.character.rig
    axes = view_axes(rig, -rig.forward if direction is None else direction)
    grid = Grid.round(axes, Solids.joined([aim.solids for aim in aims]), DEFAULT_SIZE)
    maps = [coverage_on(grid, aim) for aim in aims]
    areas: dict[str, list[float]] = defaultdict(lambda: [0.0, 0.0])
    for side, each in enumerate(maps):
        for zone, area in zip(each.rule.zones, each.areas.tolist(), strict=True):
            areas[zone.type][side] += area
    differing, added, removed = ([zone.index for zone in zones] for zones in zone_changes(*aims))
    shots = {
        (shot.origin, shot.direction, shot.length, shot.clip, shot.frame, shot.time): (
            shot_title(shot, place),
            shot,
        )
        for setup in (old, new)
        for place, shot in enumerate(setup.scene.shots)
    }
    traces = [(name, old.trace(shot), new.trace(shot)) for name, shot in shots.values()]
    return CompareReport(
        sorted({*differing, *added, *removed}),
        differing,
        added,
        removed,
        [TypeChange(zone_type, *pair) for zone_type, pair in areas.items()],
        int(np.count_nonzero(maps[0].damage != maps[1].damage)) * grid.step**2,
        [
            ShotChange(name, _told(was), _told(now))
            for name, was, now in traces
            if _outcome(was) != _outcome(now)
        ],
        len(traces),
        list(dict.fromkeys((*old.character.rests_on, *new.character.rests_on))),
    )
