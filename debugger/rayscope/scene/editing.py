"""Edits of a scene."""

from msgspec import structs

from rayscope.scene.model import Scene
from rayscope.scene.rig_tables import RigSettings


def posed(scene: Scene, clip: str | None, frame: int | None, time: float | None) -> Scene:
    """The scene with a command's pose in place of its own."""
    rig = scene.rig or RigSettings()
    if clip is not None:
        rig = structs.replace(rig, clip=clip, frame=None, time=None)
    if frame is not None or time is not None:
        rig = structs.replace(rig, frame=frame, time=time)
    return structs.replace(scene, rig=rig)
