"""The API of the Hitpoints tab."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from rayscope.api.types import File, Report
from rayscope.geometry.ray import Ray
from rayscope.hits.audit import audit
from rayscope.hits.coverage import DEFAULT_SIZE, coverage
from rayscope.hits.damage import Rule
from rayscope.hits.headshot import check_head
from rayscope.hits.options import Test, TraceOptions
from rayscope.scene.editing import posed, with_rig
from rayscope.scene.opening import open_files
from rayscope.scene.reading import converted
from rayscope.scene.reports import pose_report, shot_report
from rayscope.scene.resolve import Setup
from rayscope.scene.rig_tables import RigSettings, Shot, TraceSettings


def load(
    *files: File,
    clip: str | None = None,
    frame: int | None = None,
    time: float | None = None,
    squared_radius: bool | None = None,
    zones: str | None = None,
) -> "Target":
    """A rig in one pose, from game files or a scene."""
    given = converted({"clip": clip, "frame": frame, "time": time, "zone_set": zones}, RigSettings)
    opened = open_files([Path(file) for file in files])
    changes = {"squared_radius": squared_radius, "zone_set": given.zone_set}
    scene = posed(opened.scene, given.clip, given.frame, given.time)
    scene = with_rig(scene, **{key: value for key, value in changes.items() if value is not None})
    return Target(replace(opened, scene=scene).setup())


class Target:
    """A posed rig to shoot at. Get one from `load`."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup

    @property
    def warnings(self) -> tuple[str, ...]:
        """What the commands print on standard error."""
        return self._setup.warnings

    def _options(self, **values: object) -> TraceOptions:
        return self._setup.options(converted(values, TraceSettings))

    def pose(self) -> Report:
        """Its bones, zones and clips."""
        return pose_report(self._setup)

    def trace(
        self,
        origin: Sequence[float],
        direction: Sequence[float],
        *,
        length: float | None = None,
        test: Test | None = None,
        rule: Rule | None = None,
        damage: float | None = None,
        round: str | None = None,
        health: float | None = None,
        online: bool | None = None,
    ) -> Report:
        """What one ray hits and misses."""
        ray = {"origin": origin, "direction": direction, "length": length}
        weapon = {"test": test, "rule": rule, "damage": damage, "round": round, "health": health}
        return shot_report(self._setup, converted({**ray, **weapon, "online": online}, Shot))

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
        return check_head(self._setup.body, Ray.of(loc, ray, names=("loc", "ray")), options).report()

    def coverage(self, direction: Sequence[float], *, size: int = DEFAULT_SIZE) -> Report:
        """The area in which parallel rays meet each zone first."""
        return coverage(self._setup.body, direction, self._options(), size).report()

    def audit(self) -> Report:
        """The weak spots over the whole clip."""
        findings = audit(self._setup.character, self._setup.clip, self._options())
        return {"findings": [finding.report() for finding in findings]}
