"""The functions that `rayscope.__all__` lists. Bad input raises `InputError`."""

from pathlib import Path

from rayscope.api.hits import Target, load
from rayscope.api.pong import analyze, predict
from rayscope.api.types import File
from rayscope.scene.checking import check_scene
from rayscope.scene.opening import open_scene

__all__ = ["Target", "analyze", "check", "load", "predict"]


def check(scene: File) -> list[str]:
    """Runs a scene's expectations, and describes each difference. An empty list means that all hold."""
    checks = check_scene(open_scene(Path(scene))).checks
    return [f"{each.name}: {difference}" for each in checks for difference in each.differences]
