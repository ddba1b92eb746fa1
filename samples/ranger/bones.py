"""The skeleton at rest. Each bone's Y runs along it, and the left side is +X."""

from dataclasses import dataclass

import numpy as np

from rayscope.geometry.transforms import Floats, affine, floats, normalised
from rayscope.values import Vec3

THIGH, SHIN, ANKLE_HEIGHT = 0.42, 0.41, 0.1
HIP_HEIGHT = THIGH + SHIN + ANKLE_HEIGHT
UPPER_ARM, FOREARM = 0.29, 0.26


@dataclass(frozen=True, eq=False)
class Bone:
    parent: str | None
    world: Floats


def frame(origin: Vec3 | Floats, along: Vec3 | Floats = (0, 1, 0)) -> Floats:
    """(4, 4) with its Y along a direction, and its Z forwards or, failing that, up."""
    y = normalised(along)
    x = normalised(np.cross(y, (0, 1, 0) if abs(y[2]) > 0.8 else (0, 0, 1)))
    return affine(origin, np.column_stack([x, y, np.cross(x, y)]))


def _bones() -> dict[str, Bone]:
    spine = {"Hips": 0.97, "Spine": 1.08, "Chest": 1.25, "Neck": 1.5, "Head": 1.59}
    bones = {
        name: Bone(parent, frame((0, height, 0)))
        for (name, height), parent in zip(spine.items(), [None, *spine], strict=False)
    }
    shoulder, arm, down = floats((0.2, 1.44, -0.01)), normalised((0.6, -0.8, 0)), floats((0, -1, 0))
    limbs: list[tuple[str, str, Vec3 | Floats, Vec3 | Floats]] = [
        ("Shoulder", "Chest", (0.04, 1.45, -0.01), (1, -0.06, 0)),
        ("UpperArm", "Shoulder", shoulder, arm),
        ("LowerArm", "UpperArm", shoulder + arm * UPPER_ARM, arm),
        ("Hand", "LowerArm", shoulder + arm * (UPPER_ARM + FOREARM), arm),
        ("UpperLeg", "Hips", (0.1, HIP_HEIGHT, 0), down),
        ("LowerLeg", "UpperLeg", (0.1, HIP_HEIGHT - THIGH, 0), down),
        ("Foot", "LowerLeg", (0.1, ANKLE_HEIGHT, 0), (0, 0, 1)),
        ("Toes", "Foot", (0.1, 0.03, 0.13), (0, 0, 1)),
    ]
    for side, mirror in (("Left", floats((1, 1, 1))), ("Right", floats((-1, 1, 1)))):
        for name, parent, origin, along in limbs:
            world = frame(floats(origin) * mirror, floats(along) * mirror)
            bones[side + name] = Bone(parent if parent in spine else side + parent, world)
    return bones


BONES = _bones()
"""Parents come first."""


def local(name: str) -> Floats:
    bone = BONES[name]
    return floats(np.linalg.inv(BONES[bone.parent].world) @ bone.world) if bone.parent else bone.world
