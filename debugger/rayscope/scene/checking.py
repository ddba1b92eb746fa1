"""Running a scene's expectations."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from rayscope.errors import InputError
from rayscope.reports import plain
from rayscope.scene.editing import with_shot
from rayscope.scene.expectation import Difference, differences, updated
from rayscope.scene.log import LogSettings
from rayscope.scene.model import Scene
from rayscope.scene.opening import Opened
from rayscope.scene.pong_tables import PongSettings, play_rally
from rayscope.scene.resolve import Setup
from rayscope.scene.rig_tables import Shot
from rayscope.scene.table import Expectation

if TYPE_CHECKING:
    from rayscope.pong.diagnosis.results import Analysis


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
    tables = ("pong", scene.pong), ("rally", scene.rally), ("log", scene.log)
    names = [name for name, table in tables if table and table.expect]
    names += [shot_title(shot, place) for place, shot in enumerate(scene.shots) if shot.expect]
    if scene.balance and scene.balance.targets:
        names.append("balance")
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
    if (log := scene.log) and log.expect:
        analysis = _analysed(opened, log)
        scene, warnings = (
            replace(scene, log=replace(log, expect=checked(log, analysis.report))),
            analysis.warnings,
        )
        if log.strict:
            doubts = [Difference("warnings", "none", warning) for warning in analysis.warnings]
            doubts += [
                Difference("unchecked", "none", f"{each.kind}: {each.why}") for each in analysis.unchecked
            ]
            checks[-1] = Check(checks[-1].name, (*checks[-1].differences, *doubts))
    has_targets = scene.balance and scene.balance.targets
    if has_targets or any(shot.expect for shot in scene.shots):
        setup = opened.setup()
        warnings += setup.warnings
        for place, shot in enumerate(scene.shots):
            if expect := checked(shot, partial(shot_report, setup, shot)):
                scene = with_shot(scene, place, expect=expect)
        if has_targets:
            missed, doubts_of_table = _judged_targets(opened, setup)
            checks.append(Check(names[-1], missed))
            warnings = tuple(dict.fromkeys((*warnings, *doubts_of_table)))
    return Checked(tuple(checks), scene, warnings)


def _judged_targets(opened: Opened, setup: Setup) -> tuple[tuple[Difference, ...], list[str]]:
    """A target is the designer's rule, and not a record of what happened, so no update rewrites it."""
    from rayscope.scene.balancing import scene_balance

    report = scene_balance(opened, setup)
    missed = tuple(Difference("targets", "all met", sentence) for sentence in report.missed)
    return missed, [*report.warnings, *(f"a target was not checked: {each.why}" for each in report.unchecked)]


def _analysed(opened: Opened, log: LogSettings) -> "Analysis":
    from rayscope.scene.log_analysis import analyze_logs

    if not log.files:
        raise InputError("[log] has an expectation, but no files", opened.path)
    return analyze_logs([opened.file(name, ("log", "files", at)) for at, name in enumerate(log.files)], log)


def _times(expect: Expectation | None) -> list[float]:
    """The instants that an expectation of `at` asks about."""
    instants = (expect or {}).get("at")
    times = (
        [each.get("time") for each in instants if isinstance(each, dict)]
        if isinstance(instants, list)
        else []
    )
    return [time for time in times if isinstance(time, int | float)]
