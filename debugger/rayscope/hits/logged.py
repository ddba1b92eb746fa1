"""The shots that a game logged, against our trace of them: which test and radius is the game using?"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import get_args

import numpy as np
from msgspec import Struct

from rayscope.errors import InputError, located, suggestion
from rayscope.geometry.ray import Ray
from rayscope.geometry.transforms import Floats, Indices, floats
from rayscope.hits.character import Body, Character
from rayscope.hits.crossings import Flags
from rayscope.hits.options import Test, TraceOptions
from rayscope.hits.sightlines import Sightlines
from rayscope.hits.targets import Cast, target_places, targets
from rayscope.hits.trace import Trace, traces
from rayscope.hits.zone import Zone, ZoneType
from rayscope.progress import Progress, unwatched
from rayscope.rig.captured import BonePoses, captured_clip
from rayscope.rig.clip import Clip, Moment
from rayscope.values import counted, figure

MISS = "miss"
SAME_DAMAGE = 0.0501
"""A log prints few decimals. A whole number also agrees with any damage that rounds up or down to it."""
_BATCH_PAIRS = 1 << 15
"""Shots × zones, or × bones, that are worked out together."""
_MOST_WARNINGS = 5


@dataclass(frozen=True, eq=False, slots=True)
class LoggedShot:
    line: int
    ray: Ray
    frame: int | None = None
    time: float | None = None
    """Seconds into the clip. A frame goes before it."""
    zone: int | str | None = None
    """What the game hit: an index, the name of a bone, zone or type, or `MISS`. None: it did not say."""
    damage: float | None = None
    clip: str | None = None
    bones: BonePoses | None = None
    """The pose itself, which goes before a clip."""

    @property
    def said(self) -> str:
        """What the game reported, to show."""
        zone = f"zone {self.zone}" if isinstance(self.zone, int) else self.zone
        return ", ".join(filter(None, (zone, "" if self.damage is None else f"{figure(self.damage)} damage")))


@dataclass(frozen=True, eq=False, slots=True)
class ComparedShot:
    shot: LoggedShot
    clip: Clip | None
    time: float
    """With `clip`, the pose that it was traced in."""
    zone: Zone | None
    """The first that our trace hits."""
    damage: float
    agrees: bool | None
    """None when the row names neither a zone nor a damage."""

    @property
    def found(self) -> str:
        """Our result, to show beside `LoggedShot.said`."""
        return f"{self.zone.label}, {figure(self.damage)} damage" if self.zone else MISS


class Agreement(Struct, frozen=True):
    test: Test
    squared_radius: bool
    agreeing: int

    @property
    def label(self) -> str:
        return f"{self.test} test, {'squared' if self.squared_radius else 'plain'} radius"


@dataclass(frozen=True, eq=False)
class LoggedShots:
    character: Character
    options: TraceOptions
    rows: tuple[ComparedShot, ...]
    """In the log's order, under the settings in use."""
    judged: int
    """How many rows say what the game found."""
    settings: tuple[Agreement, ...]
    """Each test with each reading of the radius."""
    warnings: tuple[str, ...]

    @property
    def current(self) -> Agreement:
        in_use = self.options.test, self.character.squared_radius
        return next(each for each in self.settings if (each.test, each.squared_radius) == in_use)

    @property
    def best(self) -> Agreement:
        """The settings that agree with the game most. Those in use win a tie."""
        return max((self.current, *self.settings), key=lambda each: each.agreeing)

    @property
    def disagreeing(self) -> int:
        return self.judged - self.current.agreeing

    @property
    def verdict(self) -> str:
        if not self.judged:
            return f"{counted(len(self.rows), 'shot')} traced. The log names no zone or damage."
        share = f"{self.current.agreeing:,} of {counted(self.judged, 'shot')}"
        now = f"{share} agree with the {self.current.label}."
        if self.best != self.current:
            return f"{now} The best is the {self.best.label}, with {self.best.agreeing:,}."
        return f"{now} No other setting does better." if self.disagreeing else now

    def traces(self) -> Iterator[Trace]:
        """Each row's full account."""
        for batch, bodies, poses in _batches(self.character, [(row.clip, row.time) for row in self.rows]):
            yield from traces(bodies, poses, [row.shot.ray for row in self.rows[batch]], self.options)


def compare_shots(
    character: Character,
    clip: Clip | None,
    time: float,
    shots: Sequence[LoggedShot],
    options: TraceOptions,
    progress: Progress = unwatched,
) -> LoggedShots:
    """`clip` and `time` pose the rows that name no pose. Errors and warnings give a line but no file.

    A named zone agrees when the damage rule counts it: any that pays under `sum`, the nearest under `first`.
    """
    sent, doubts = _sent_poses(character, shots)
    moments = [next(sent) if shot.bones else moment_of(character, clip, time, shot) for shot in shots]
    readings = {squared: replace(character, squared_radius=squared).body() for squared in (False, True)}
    aims = {
        (test, squared): targets(body, replace(options, test=test))
        for squared, body in readings.items()
        for test in get_args(Test)
    }
    in_use = options.test, character.squared_radius
    zones, agreeing = aims[in_use].zones, dict.fromkeys(aims, 0)
    claims = _Claims(character, zones, shots)
    rows: list[ComparedShot] = []
    for batch, bodies, poses in _batches(character, moments):
        progress(len(rows) / len(shots))
        places = [target_places(body, options) for body in bodies]
        lines = Sightlines.of(places, poses, [shot.ray for shot in shots[batch]])
        for setting, aim in aims.items():
            result = aim.paid(aim.rule.admitted(aim.tested(lines.crossings(aim.solids))))
            agrees = claims.hold(batch, result)
            agreeing[setting] += int(np.count_nonzero(agrees & claims.made[batch]))
            if setting == in_use:
                ours = (each.tolist() for each in (result.first, result.damage, agrees, claims.made[batch]))
                rows += [
                    ComparedShot(
                        shot,
                        moment[0],
                        moment[1],
                        zones[row] if row >= 0 else None,
                        damage,
                        holds if made else None,
                    )
                    for shot, moment, row, damage, holds, made in zip(
                        shots[batch], moments[batch], *ours, strict=True
                    )
                ]
    return LoggedShots(
        character,
        options,
        tuple(rows),
        int(np.count_nonzero(claims.made)),
        tuple(Agreement(*setting, count) for setting, count in agreeing.items()),
        (*claims.warnings, *doubts, *_clamped(rows)),
    )


def _batches(character: Character, moments: Sequence[Moment]) -> Iterator[tuple[slice, list[Body], Indices]]:
    """Some rows at a time, with a body for each of their poses, and each row's place among those."""
    step = max(_BATCH_PAIRS // max(len(character.worn), len(character.rig.skeleton.names)), 1)
    for start in range(0, len(moments), step):
        batch = slice(start, start + step)
        by_clip: dict[Clip | None, list[float]] = defaultdict(list)
        for clip, time in dict.fromkeys(moments[batch]):
            by_clip[clip].append(time)
        places = {
            moment: at
            for at, moment in enumerate((clip, time) for clip, times in by_clip.items() for time in times)
        }
        bodies = character.in_poses([pose for each in by_clip.items() for pose in character.rig.poses(*each)])
        yield batch, bodies, np.array([places[moment] for moment in moments[batch]])


def _clamped(rows: Iterable[ComparedShot]) -> list[str]:
    """A warning of times that lie outside their clip, as those of the game's own clock would."""
    lines = [
        row.shot.line
        for row in rows
        if row.clip
        and not row.shot.bones
        and row.shot.frame is None
        and row.shot.time is not None
        and abs(row.shot.time - row.time) > 1 / row.clip.rate
    ]
    cause = f"the time is outside the clip in {counted(len(lines), 'row')}, where its nearest end is used"
    return [located(cause, line=min(lines))] if lines else []


def _sent_poses(character: Character, shots: Sequence[LoggedShot]) -> tuple[Iterator[Moment], list[str]]:
    """Of the shots that bring their bones, each as a frame of one clip; and warnings."""
    posed = [(shot.line, shot.bones) for shot in shots if shot.bones]
    if not posed:
        return iter(()), []
    rig, warnings = character.rig, []
    carrying = {anchor.bone for anchor in character.anchors.values() if anchor}
    for names, line in {bones.names: line for line, bones in reversed(posed)}.items():
        known = [rig.bone(name) for name in names]
        unknown = [name for name, bone in zip(names, known, strict=True) if bone is None]
        missing = [rig.skeleton.names[bone] for bone in sorted(carrying.difference(known))]
        if unknown:
            cause = f'the rig lacks {counted(len(unknown), "bone")} of the pose, such as "{unknown[0]}"'
            warnings.append(located(cause + suggestion(unknown[0], rig.skeleton.bones), line=line))
        if missing:
            cause = f'the pose lacks {counted(len(missing), "bone")} with a zone, such as "{missing[0]}"'
            warnings.append(located(f"{cause}; each rests on its parent", line=line))
    clip = captured_clip(rig, [bones for _, bones in posed])
    return ((clip, clip.time_of(frame)) for frame in range(len(posed))), warnings[:_MOST_WARNINGS]


def moment_of(character: Character, clip: Clip | None, time: float, shot: LoggedShot) -> Moment:
    """Of a shot that brings no bones. Raises InputError if it names a pose that the rig does not have."""
    try:
        if shot.clip:
            clip, time = character.rig.clip(shot.clip), 0.0
        if clip is None:
            if shot.frame:
                raise InputError(f"frame {shot.frame} needs a clip: the reference pose has only frame 0")
            return None, 0.0
        if shot.frame is not None:
            return clip, clip.time_of(shot.frame)
        return clip, clip.clamped(time if shot.time is None else shot.time)
    except InputError as error:
        raise InputError(error.cause, line=shot.line) from None


class _Claims:
    """What the game said of each shot, as arrays."""

    def __init__(self, character: Character, zones: Sequence[Zone], shots: Sequence[LoggedShot]) -> None:
        self.warnings: list[str] = []
        # Each different word gets a number, and the set of zones that it may mean.
        numbers: dict[int | str | None, int] = {None: 0, MISS: 1}
        numbers |= {zone.index: 1 for zone in character.zones if zone.bounds}
        meanings: list[list[int]] = [[], []]
        for shot in shots:
            if shot.zone is not None and shot.zone not in numbers:
                numbers[shot.zone] = len(meanings)
                meanings.append(_meant(character, zones, shot.zone))
                if not meanings[-1] and len(self.warnings) < _MOST_WARNINGS:
                    hint = suggestion(str(shot.zone), [*(zone.label for zone in zones), *get_args(ZoneType)])
                    cause = f'the rig has no zone "{shot.zone}", so its rows disagree{hint}'
                    self.warnings.append(located(cause, line=shot.line))
        self._width = len(zones)
        self._pairs = np.array(
            [word * len(zones) + row for word, rows in enumerate(meanings) for row in rows]
        )
        self._words = np.array([numbers[shot.zone] for shot in shots], np.intp)
        self._damages: Floats = floats([np.nan if shot.damage is None else shot.damage for shot in shots])
        self.made: Flags = (self._words > 0) | ~np.isnan(self._damages)

    def hold(self, places: slice, result: Cast) -> Flags:
        words, damages = self._words[places], self._damages[places]
        zone_holds: Flags = (words == 0) | ((words == 1) & (result.first < 0))
        named = result.counts & np.isin(words[result.rays] * self._width + result.rows, self._pairs)
        zone_holds[result.rays[named]] = True
        allowed = np.where(damages == damages.round(), 1 - 1e-6, SAME_DAMAGE)
        return zone_holds & ~(np.abs(damages - result.damage) > allowed)


def _meant(character: Character, zones: Sequence[Zone], word: int | str) -> list[int]:
    """The rows of the zones that a log's word may stand for."""
    if isinstance(word, int):
        return [row for row, zone in enumerate(zones) if zone.index == word]
    name = word.casefold()
    rows = [
        row
        for row, zone in enumerate(zones)
        if name in (zone.bone.casefold(), zone.name.casefold(), zone.format.type_name(zone.type).casefold())
        or name.removeprefix("php_") == zone.type
    ]
    if not rows and (anchor := character.rig.anchor(word)):
        held = [character.anchors.get(zone.bone) for zone in zones]
        return [row for row, holder in enumerate(held) if holder and holder.bone == anchor.bone]
    return rows
