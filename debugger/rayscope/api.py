"""The functions that `rayscope.__all__` lists. Bad input raises `InputError`."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from rayscope.geometry.ray import Ray
from rayscope.hits.audit import audit
from rayscope.hits.coverage import DEFAULT_SIZE, coverage
from rayscope.hits.damage import Rule
from rayscope.hits.headshot import check_head
from rayscope.hits.options import Test, TraceOptions
from rayscope.pong import trajectory
from rayscope.pong.recording import LogOptions
from rayscope.scene.checking import check_scene
from rayscope.scene.editing import posed, with_rig
from rayscope.scene.log_analysis import analyze_logs
from rayscope.scene.opening import open_files, open_scene
from rayscope.scene.pong_tables import PongSettings
from rayscope.scene.reading import converted
from rayscope.scene.reports import pose_report, shot_report
from rayscope.scene.resolve import Setup
from rayscope.scene.rig_tables import RigSettings, Shot, TraceSettings

File = str | PathLike[str]
Report = dict[str, Any]


def predict(
    position: Sequence[float],
    direction: Sequence[float],
    speed: float,
    *,
    field: Sequence[float] = (400, 300),
    radius: float = 0,
    timeout: float = trajectory.TIMEOUT,
    at: Iterable[float] = (),
) -> Report:
    """Where and when a ball meets a paddle's axis."""
    launch = {"position": position, "direction": direction, "speed": speed, "field": field}
    values = converted({**launch, "radius": radius, "timeout": timeout}, PongSettings)
    return values.flight().report(at)


def analyze(
    log: File,
    client_log: File | None = None,
    *,
    x: str | None = None,
    y: str | None = None,
    t: str | None = None,
    time_unit: Literal["s", "ms"] | None = None,
    field: Sequence[float] | None = None,
    radius: float | None = None,
) -> Report:
    """The limits, the wall rule and the findings of a game's log."""
    values = {"x": x, "y": y, "t": t, "time_unit": time_unit, "field": field, "radius": radius}
    paths = [Path(path) for path in (log, client_log) if path is not None]
    return analyze_logs(paths, converted(values, LogOptions)).report()


def check(scene: File) -> list[str]:
    """Runs a scene's expectations, and describes each difference. An empty list means that all hold."""
    checks = check_scene(open_scene(Path(scene))).checks
    return [f"{each.name}: {difference}" for each in checks for difference in each.differences]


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
