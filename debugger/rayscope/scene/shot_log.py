"""A file of the game's own shots, traced against a resolved scene."""

from dataclasses import replace
from pathlib import Path

from rayscope.errors import InputError
from rayscope.formats.shots import read_shots
from rayscope.hits.logged import LoggedShots, compare_shots
from rayscope.progress import Progress, unwatched
from rayscope.rig.clip import Moment
from rayscope.scene.resolve import Setup


def compare_log(setup: Setup, path: Path, moment: Moment, progress: Progress = unwatched) -> LoggedShots:
    """`moment` poses the rows that name no pose of their own."""
    shots = read_shots(path)
    try:
        comparison = compare_shots(setup.character, *moment, shots, setup.options(), progress)
    except InputError as error:
        raise InputError(error.cause, path, error.line) from None
    return replace(comparison, warnings=tuple(f"{path}, {warning}" for warning in comparison.warnings))
