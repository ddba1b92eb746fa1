"""Running a scene's expectations."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from msgspec.structs import replace

from rayscope.errors import InputError
from rayscope.scene.editing import with_shot
from rayscope.scene.expectation import Difference, differences, updated
from rayscope.scene.model import Scene
from rayscope.scene.opening import Opened
from rayscope.scene.pong_tables import PongSettings, play_rally
from rayscope.scene.reports import shot_report
from rayscope.scene.resolve import Setup
from rayscope.scene.rig_tables import Shot
from rayscope.scene.table import Expectation


@dataclass(frozen=True)
class Check:
    """One expectation of a scene, and how it came out."""

    name: str
    differences: tuple[Difference, ...]

    @property
    def passed(self) -> bool:
        return not self.differences


@dataclass(frozen=True)
class Checked:
    checks: tuple[Check, ...]
    updated: Scene
    """With each failed expectation rewritten to what happens now."""
    warnings: tuple[str, ...]


def shot_title(shot: Shot, place: int) -> str:
    return shot.name or f"shot {place + 1}"


def shot_differences(setup: Setup, shot: Shot) -> list[Difference] | None:
    """None for a shot that is not pinned."""
    return differences(shot.expect, shot_report(setup, shot), shot.tolerance) if shot.expect else None


def check_scene(opened: Opened) -> Checked:
    scene = opened.scene
    checks: list[Check] = []

    def checked(name: str, table: Any, report: Callable[[], dict[str, Any]]) -> Expectation | None:
        """The table's expectation, brought up to date."""
        expect: Expectation | None = table and table.expect
        if not expect:
            return None
        actual = report()
        checks.append(Check(name, tuple(differences(expect, actual, table.tolerance))))
        if checks[-1].passed:
            return expect
        fresh: Expectation = updated(expect, actual)
        # A tolerance tighter than the digits that are usually kept needs them all.
        return updated(expect, actual, digits=17) if differences(fresh, actual, table.tolerance) else fresh

    pong, rally = scene.pong or PongSettings(), scene.rally
    if expect := checked("pong", pong, lambda: pong.flight().report(_times(pong.expect))):
        scene = replace(scene, pong=replace(pong, expect=expect))
    if rally and (expect := checked("rally", rally, lambda: play_rally(pong, rally).report())):
        scene = replace(scene, rally=replace(rally, expect=expect))
    warnings: tuple[str, ...] = ()
    if any(shot.expect for shot in scene.shots):
        setup = opened.setup()
        warnings = setup.warnings
        for place, shot in enumerate(scene.shots):
            if expect := checked(shot_title(shot, place), shot, partial(shot_report, setup, shot)):
                scene = with_shot(scene, place, expect=expect)
    if not checks:
        cause = 'there is no expectation to check: add an "expect", or use "Pin this result" in the window'
        raise InputError(cause, opened.path)
    return Checked(tuple(checks), scene, warnings)


def _times(expect: Expectation | None) -> list[float]:
    """The instants that an expectation of `at` asks about."""
    instants = (expect or {}).get("at")
    times = (
        [each.get("time") for each in instants if isinstance(each, dict)]
        if isinstance(instants, list)
        else []
    )
    return [time for time in times if isinstance(time, int | float)]
