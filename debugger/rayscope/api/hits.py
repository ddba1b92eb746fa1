"""The API of the Hitpoints tab."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from rayscope.api.types import File, Report
from rayscope.games.unreal2.head_check import check_head
from rayscope.games.unreal2.pawn import pawn_of
from rayscope.geometry.ray import Ray
from rayscope.hits import reports
from rayscope.hits.audit import audit, audit_all_clips
from rayscope.hits.coverage import coverage
from rayscope.hits.grid import DEFAULT_SIZE
from rayscope.hits.match_report import match_report
from rayscope.hits.options import Test, TraceOptions
from rayscope.hits.rules import RuleName
from rayscope.reports import plain
from rayscope.scene.accepting import judged
from rayscope.scene.balance_tables import BalanceSettings
from rayscope.scene.balancing import scene_balance
from rayscope.scene.comparing import compare
from rayscope.scene.editing import posed, with_options
from rayscope.scene.opening import Opened, open_files
from rayscope.scene.reading import converted
from rayscope.scene.resolve import Setup
from rayscope.scene.rig_tables import RigSettings, Shot, TraceSettings
from rayscope.values import Vec3


def load(
    *files: File,
    clip: str | None = None,
    frame: int | None = None,
    time: float | None = None,
    squared_radius: bool | None = None,
    zones: str | None = None,
    blend: Sequence[float] | None = None,
    multipliers: str | dict[str, float] | None = None,
    show: Sequence[str] = (),
    hide: Sequence[str] = (),
    encoding: str | None = None,
) -> "Target":
    """A rig in one pose, from game files or a scene."""
    pose = {"clip": clip, "frame": frame, "time": time, "blend": blend}
    values = {"zone_set": zones, "multipliers": multipliers, "show": show, "hide": hide, "encoding": encoding}
    given = converted(pose | values, RigSettings)
    opened = open_files([Path(file) for file in files])
    scene = posed(opened.scene, given.clip, given.frame, given.time, given.blend)
    scene = with_options(scene, squared_radius=squared_radius, **{key: getattr(given, key) for key in values})
    return Target(replace(opened, scene=scene).setup(), opened)


class Target:
    """A posed rig to shoot at. Get one from `load`."""

    def __init__(self, setup: Setup, opened: Opened | None = None) -> None:
        self._setup = setup
        self._opened = opened or Opened(setup.scene)

    @property
    def warnings(self) -> tuple[str, ...]:
        """What the commands print on standard error."""
        return self._setup.warnings

    def _options(self, **values: object) -> TraceOptions:
        return self._setup.options(converted(values, TraceSettings))

    def pose(self) -> Report:
        """Its bones, zones and clips."""
        return plain(reports.pose_report(self._setup.body))

    def trace(
        self,
        origin: Sequence[float],
        direction: Sequence[float],
        *,
        length: float | None = None,
        test: Test | None = None,
        rule: RuleName | None = None,
        damage: float | None = None,
        round: str | None = None,
        health: float | None = None,
        online: bool | None = None,
        head_multiplier: float | None = None,
    ) -> Report:
        """What one ray hits and misses."""
        ray = {"origin": origin, "direction": direction, "length": length}
        weapon = {"test": test, "rule": rule, "damage": damage, "round": round, "health": health}
        head = {"online": online, "head_multiplier": head_multiplier}
        return plain(self._setup.shot_report(converted({**ray, **weapon, **head}, Shot)))

    def headshot(
        self,
        loc: Sequence[float],
        ray: Sequence[float],
        *,
        additional_scale: float | None = None,
        online: bool | None = None,
        decapitated: bool | None = None,
    ) -> Report:
        """The head check."""
        options = self._options(additional_scale=additional_scale, online=online, decapitated=decapitated)
        body = self._setup.body
        check = check_head(pawn_of(body.character), body, Ray.of(loc, ray, names=("loc", "ray")), options)
        return plain(reports.head_report(check, list(body.character.rests_on)))

    def coverage(self, direction: Sequence[float], *, size: int = DEFAULT_SIZE) -> Report:
        """The area in which parallel rays meet each zone first."""
        return plain(reports.coverage_report(coverage(self._setup.body, direction, self._options(), size)))

    def audit(self, *, all_clips: bool = False) -> Report:
        """The weak spots over the whole clip, or over all."""
        character, options = self._setup.character, self._options()
        found = (
            audit_all_clips(character, options) if all_clips else audit(character, self._setup.clip, options)
        )
        return plain(reports.audit_report(judged(found, self._setup)))

    def match(self, direction: Sequence[float] | None = None, *, all_clips: bool = False) -> Report:
        """How well the zones match the mesh."""
        return plain(match_report(self._setup.body, self._options(), _direction(direction), all_clips))

    def balance(
        self, weapons: Mapping[str, float] | None = None, direction: Sequence[float] | None = None
    ) -> Report:
        """Shots to kill for each weapon, given as its name and damage, against each part of the body."""
        scene = self._setup.scene
        values = structs.asdict(scene.balance or BalanceSettings())
        if weapons is not None:
            values["weapons"] = [{"name": name, "damage": damage} for name, damage in weapons.items()]
        values["direction"] = _direction(direction) or values["direction"]
        scene = structs.replace(scene, balance=converted(values, BalanceSettings))
        return plain(scene_balance(replace(self._opened, scene=scene), self._setup))

    def compare(self, new: "Target", direction: Sequence[float] | None = None) -> Report:
        """What differs from this version to a new one."""
        return plain(compare(self._setup, new._setup, _direction(direction)))


def _direction(direction: Sequence[float] | None) -> Vec3 | None:
    return converted({"direction": direction}, BalanceSettings).direction
