"""The stand-in: an approximate soldier for `.uc` files that come without a skeleton.

It is in Unreal's units and axes: Z up, facing +X, +Y to its right, feet at the origin. Each bone's X
runs toward its child. Its lengths suit the offsets that Red Orchestra and Killing Floor use.
"""

import math
from functools import cache

import numpy as np

from rayscope.geometry.transforms import Floats, affine, matrix_quaternion, rotation_between, vec3
from rayscope.rig.clip import DEFAULT_RATE, Clip
from rayscope.rig.keyframes import Frame, keyframe_clip
from rayscope.rig.names import part_of, side_of, unsided
from rayscope.rig.skeleton import Skeleton
from rayscope.values import Vec3

HEIGHT = 110.0

_UP, _DOWN, _FORWARD = (0, 0, 1), (0, 0, -1), (1, 0, 0)

# Name, parent, position when standing, and the direction of its X.
_TRUNK = (
    ("pelvis", "", (0, 0, 61), _UP),
    ("spine", "pelvis", (0, 0, 70), _UP),
    ("chest", "spine", (0, 0, 79), _UP),
    ("neck", "chest", (0, 0, 94), _UP),
    ("head", "neck", (0, 0, 99), _UP),
)
_RIGHT_SIDE = (
    ("clavicle", "chest", (0, 3, 90), (0, 1, 0)),
    ("upper_arm", "clavicle", (0, 16, 90), (0, 4, -17)),
    ("forearm", "upper_arm", (0, 20, 73), (2, 2, -16)),
    ("hand", "forearm", (2, 22, 57), (2, 1, -16)),
    ("thigh", "pelvis", (0, 7, 60), (0, 1, -28)),
    ("calf", "thigh", (0, 8, 32), (0, 1, -27)),
    ("foot", "calf", (0, 9, 5), (5, 0, -1)),
    ("toe", "foot", (5, 9, 4), _FORWARD),
)
_TIP_LENGTHS = {"head": 10, "hand": 9, "toe": 7}
_LOWEST_JOINT = 4
_WALK_FRAMES = 32

# Names whose usual meaning differs in Red Orchestra, Killing Floor or 3ds Max's biped.
_OWN_MEANINGS = {"lthigh": "left_calf", "rthigh": "right_calf"}
_CHEST_ENDINGS = ("spine2", "spine3", "spine4", "spine02", "spine03")

Directions = dict[str, Vec3]


def _bones() -> list[tuple[str, str, Vec3, Vec3]]:
    bones = [(name, parent, vec3(position), vec3(axis)) for name, parent, position, axis in _TRUNK]
    trunk = {bone[0] for bone in bones}
    for side, flip in (("left", np.array([1, -1, 1])), ("right", np.ones(3))):
        for name, parent, position, axis in _RIGHT_SIDE:
            holder = parent if parent in trunk else f"{side}_{parent}"
            bones.append((f"{side}_{name}", holder, vec3(flip * position), vec3(flip * axis)))
    return bones


def _standing_axes(direction: Vec3) -> Floats:
    """X along the bone, and Y to the body's right wherever the bone allows it."""
    upright = np.array([[0.0, 0, -1], [0, 1, 0], [1, 0, 0]])
    start = upright if direction[2] > 0 else upright.T
    axes: Floats = rotation_between(start[:, 0], direction) @ start
    return axes


def _local(world: Floats, parents: tuple[int, ...]) -> Floats:
    above = np.array([world[parent] if parent >= 0 else np.eye(4) for parent in parents])
    local: Floats = np.linalg.inv(above) @ world
    return local


@cache
def skeleton() -> Skeleton:
    names, holders, positions, axes = zip(*_bones(), strict=True)
    parents = tuple(names.index(holder) if holder else -1 for holder in holders)
    world = affine(positions, [_standing_axes(axis) for axis in axes])
    lengths = [_TIP_LENGTHS.get(name.rpartition("_")[2]) for name in names]
    tips = tuple((bone, (float(length), 0.0, 0.0)) for bone, length in enumerate(lengths) if length)
    return Skeleton(names, parents, _local(world, parents), tips=tips, left_handed=True)


def _posed(directions: Directions) -> Floats:
    """Local transforms that point the named bones along their directions, resting on the ground."""
    body = skeleton()
    world = body.rest.copy()
    for bone, (name, parent) in enumerate(zip(body.names, body.parents, strict=True)):
        if parent >= 0:
            world[bone] = world[parent] @ body.rest[bone]
        if name in directions:
            world[bone, :3, :3] = rotation_between(world[bone, :3, 0], directions[name]) @ world[bone, :3, :3]
    world[:, 2, 3] += _LOWEST_JOINT - world[:, 2, 3].min()
    return _local(world, body.parents)


def _swung(degrees: float, outward: float = 0.0) -> Vec3:
    """Hanging down, then swung forward."""
    return math.sin(math.radians(degrees)), outward, -math.cos(math.radians(degrees))


def _stride(phase: float) -> Directions:
    directions: Directions = {"spine": (0.06, 0, 1), "head": (0.05 + 0.03 * math.cos(2 * phase), 0, 1)}
    for side, outward, turn in (("left", -1, phase), ("right", 1, phase + math.pi)):
        thigh, arm = 4 + 24 * math.sin(turn), -22 * math.sin(turn)
        knee = 6 + 42 * max(math.cos(turn + 0.5), 0) ** 2
        directions |= {
            f"{side}_thigh": _swung(thigh, 0.03 * outward),
            f"{side}_calf": _swung(thigh - knee, 0.03 * outward),
            f"{side}_foot": _swung(79 + 0.5 * (thigh - knee)),
            f"{side}_upper_arm": _swung(arm, 0.2 * outward),
            f"{side}_forearm": _swung(arm + 24, 0.1 * outward),
        }
    return directions


_RIFLE: Directions = {
    "left_upper_arm": (0.8, 0.15, -0.55),
    "left_forearm": (0.8, 0.6, 0.3),
    "right_upper_arm": (0.25, 0.45, -0.8),
    "right_forearm": (0.7, -0.7, 0.45),
    "right_hand": (1, -0.3, 0.1),
}
_STILLS: dict[str, Directions] = {
    "stand": {},
    "aim": {
        **_RIFLE,
        "spine": (0.12, 0, 1),
        "head": (0.2, 0.08, 1),
        "left_thigh": _swung(18, -0.08),
        "left_calf": _swung(0, -0.05),
        "right_thigh": _swung(-6, 0.12),
        "right_calf": _swung(-18, 0.1),
        "right_foot": (5, 2, -1),
    },
    "crouch": {
        **_RIFLE,
        "spine": (0.5, 0, 1),
        "neck": (0.25, 0, 1),
        "left_thigh": _swung(84, -0.2),
        "left_calf": _swung(-24),
        "left_foot": (5, 0, -1),
        "right_thigh": _swung(36, 0.2),
        "right_calf": _swung(-82),
        "right_foot": _swung(10),
        "right_toe": _swung(60),
    },
    "prone": {
        "pelvis": (1, 0, 0.05),
        "chest": (1, 0, 0.4),
        "neck": (0.6, 0, 1),
        "left_upper_arm": (0.6, -0.15, -0.75),
        "left_forearm": (1, 0.6, 0.3),
        "right_upper_arm": (0.4, 0.3, -0.8),
        "right_forearm": (1, -0.8, 0.35),
        "left_thigh": (-1, -0.15, -0.12),
        "left_calf": (-1, -0.1, 0.03),
        "left_foot": (-0.5, -0.8, -0.3),
        "right_thigh": (-1, 0.25, -0.12),
        "right_calf": (-1, 0.1, 0.03),
        "right_foot": (-0.5, 0.8, -0.3),
    },
}


def _clip(name: str, frames: list[Directions]) -> Clip:
    def posed(frame: int) -> Frame:
        local = _posed(frames[frame])
        return local[:, :3, 3], matrix_quaternion(local[:, :3, :3])

    return keyframe_clip(name, DEFAULT_RATE, len(frames), cache(posed), skeleton().names, None)


@cache
def clips() -> tuple[Clip, ...]:
    walk = [_stride(math.tau * frame / _WALK_FRAMES) for frame in range(_WALK_FRAMES + 1)]
    return (*(_clip(name, [directions]) for name, directions in _STILLS.items()), _clip("walk", walk))


def match(name: str) -> int | None:
    """The stand-in's bone for a name from any game or tool."""
    body = skeleton()
    part, side = part_of(name), side_of(name)
    if own := _OWN_MEANINGS.get(name.casefold()):
        return body.find(own)
    if part is None:
        return None
    if part == "spine" and unsided(name).endswith(_CHEST_ENDINGS):
        part = "chest"
    return body.find(f"{side}_{part}" if side else part)
