"""Running a scene's expectations."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from msgspec.structs import replace

from rayscope.errors import InputError
from rayscope.reports import plain
from rayscope.scene.editing import with_shot
from rayscope.scene.expectation import Difference, differences, updated
from rayscope.scene.model import Scene
from rayscope.scene.opening import Opened
from rayscope.scene.pong_tables import PongSettings, play_rally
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


def shot_report(setup: Setup, shot: Shot) -> dict[str, Any]:
    return plain(setup.shot_report(shot))


def shot_differences(setup: Setup, shot: Shot) -> list[Difference] | None:
    """None for a shot that is not pinned."""
    return differences(shot.expect, shot_report(setup, shot), shot.tolerance) if shot.expect else None


def expectation_names(opened: Opened) -> list[str]:
    """In the order in which they are checked. A scene without any is bad input."""
    scene = opened.scene
    names = [name for name, table in (("pong", scene.pong), ("rally", scene.rally)) if table and table.expect]
    names += [shot_title(shot, place) for place, shot in enumerate(scene.shots) if shot.expect]
    if not names:
        cause = 'there is no expectation to check: add an "expect", or use "Pin this result" in the window'
        raise InputError(cause, opened.path)
    return names


def check_scene(opened: Opened) -> Checked:
    scene, names = opened.scene, expectation_names(opened)
    checks: list[Check] = []

    def checked(table: Any, report: Callable[[], dict[str, Any]]) -> Expectation | None:
        """The table's expectation, brought up to date."""
        expect: Expectation | None = table and table.expect
        if not expect:
            return None
        actual = report()
        checks.append(Check(names[len(checks)], tuple(differences(expect, actual, table.tolerance))))
        if checks[-1].passed:
            return expect
        fresh: Expectation = updated(expect, actual)
        # A tolerance tighter than the digits that are usually kept needs them all.
        return updated(expect, actual, digits=17) if differences(fresh, actual, table.tolerance) else fresh

    pong, rally = scene.pong or PongSettings(), scene.rally
    if expect := checked(pong, lambda: pong.flight().report(_times(pong.expect))):
        scene = replace(scene, pong=replace(pong, expect=expect))
    if rally and (expect := checked(rally, lambda: play_rally(pong, rally).report())):
        scene = replace(scene, rally=replace(rally, expect=expect))
    warnings: tuple[str, ...] = ()
    if any(shot.expect for shot in scene.shots):
        setup = opened.setup()
        warnings = setup.warnings
        for place, shot in enumerate(scene.shots):
            if expect := checked(shot, partial(shot_report, setup, shot)):
                scene = with_shot(scene, place, expect=expect)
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
