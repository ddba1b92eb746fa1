"""The ranger's clips. Each loops, and stays on the spot."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from ranger.bones import ANKLE_HEIGHT, BONES, HIP_HEIGHT, SHIN, THIGH, local
from rayscope.geometry.transforms import Floats, axis_rotation, floats
from rayscope.values import Vec3

_SIDES = (("Left", 1), ("Right", -1))
_BALL = (0.13, 0.03 - ANKLE_HEIGHT)
"""Where the toes bend, forwards and up from the ankle."""


@dataclass
class Stance:
    hips: Vec3 = (0, 0, 0)
    """How far they are from their rest."""
    turns: dict[str, Floats] = field(default_factory=dict)
    """Each bone's against its parent, about the axes of the body at rest."""

    def turn(self, bone: str, nod: float = 0, twist: float = 0, tilt: float = 0) -> None:
        """Degrees: a tilt about Z, then a nod about X, then a twist about Y."""
        x, y, z = (axis_rotation(axis, math.radians(angle)) for axis, angle in enumerate((nod, twist, tilt)))
        self.turns[bone] = y @ x @ z

    def arm(self, side: str, sign: int, swing: float, bend: float, spread: float = 13) -> None:
        """Degrees forwards at the shoulder and the elbow, and out from the body."""
        self.turn(f"{side}UpperArm", nod=-swing, tilt=sign * (spread - 37))
        axes = BONES[f"{side}LowerArm"].world[:3, :3]
        self.turns[f"{side}LowerArm"] = axes @ axis_rotation(0, math.radians(bend)) @ axes.T

    def leg(
        self, side: str, sign: int, ahead: float, lift: float = 0, heel: float = 0, out: float = 0.03
    ) -> None:
        """Puts the foot so far ahead, up and out, with its heel raised by some degrees."""
        raised = max(math.radians(heel), 0)
        ahead += _BALL[0] * (1 - math.cos(raised)) - _BALL[1] * math.sin(raised) - self.hips[2]
        lift += _BALL[0] * math.sin(raised) + _BALL[1] * (1 - math.cos(raised))
        below, aside = HIP_HEIGHT - ANKLE_HEIGHT + self.hips[1] - lift, sign * out - self.hips[0]
        reach = min(math.hypot(ahead, below, aside), THIGH + SHIN - 1e-6)
        at_hip = math.acos((THIGH**2 + reach**2 - SHIN**2) / (2 * THIGH * reach))
        at_knee = math.pi - math.acos((THIGH**2 + SHIN**2 - reach**2) / (2 * THIGH * SHIN))
        swing = at_hip + math.atan2(ahead, math.hypot(below, aside))
        thigh = axis_rotation(2, math.atan2(aside, below)) @ axis_rotation(0, -swing)
        knee = axis_rotation(0, at_knee)
        foot = axis_rotation(1, sign * 0.12) @ axis_rotation(0, math.radians(heel))
        self.turns[f"{side}UpperLeg"], self.turns[f"{side}LowerLeg"] = thigh, knee
        self.turns[f"{side}Foot"] = (thigh @ knee).T @ foot
        self.turns[f"{side}Toes"] = axis_rotation(0, -raised)

    def local_turn(self, bone: str) -> Floats:
        axes = BONES[bone].world[:3, :3]
        return floats(local(bone)[:3, :3] @ axes.T @ self.turns.get(bone, np.eye(3)) @ axes)


def _idle(phase: float) -> Stance:
    breath, sway = math.sin(2 * phase), math.sin(phase)
    stance = Stance((0.012 * sway, -0.007 + 0.001 * breath, 0))
    stance.turn("Spine", nod=1, twist=-3, tilt=1.2 * sway)
    stance.turn("Chest", nod=-1 - breath, twist=-2)
    stance.turn("Head", nod=1, twist=5 + 16 * sway)
    for side, sign in _SIDES:
        stance.arm(side, sign, swing=-5 + breath, bend=22 + 2 * breath, spread=16)
        stance.leg(side, sign, ahead=0.05 * sign, out=0.055)
    return stance


def _walk(phase: float) -> Stance:
    stance = Stance((-0.015 * math.sin(phase), -0.032 - 0.018 * math.cos(2 * phase), 0))
    stance.turn("Spine", nod=4, twist=3 * math.cos(phase))
    stance.turn("Chest", twist=5 * math.cos(phase))
    stance.turn("Head", nod=-3, twist=-7 * math.cos(phase))
    for side, sign in _SIDES:
        ahead, rising = sign * math.cos(phase), -sign * math.sin(phase)
        stance.arm(side, sign, swing=-4 - 22 * ahead, bend=28 - 12 * ahead)
        heel = 36 * max(-0.9 * ahead + 0.44 * rising, 0) ** 2 - 14 * max(ahead, 0) ** 3
        lift = 0.075 * max(rising, 0) ** 2 + 0.017 * max(ahead, 0) ** 3
        stance.leg(side, sign, 0.27 * ahead - 0.02, lift, heel, out=0)
    return stance


def _crouch(phase: float) -> Stance:
    """Down, a pause, and up again."""
    low = min(0.62 * (1 - math.cos(phase)), 1)
    low = low * low * (3 - 2 * low)
    stance = Stance((0, -0.016 - 0.37 * low, -0.1 * low))
    stance.turn("Spine", nod=20 * low)
    stance.turn("Chest", nod=12 * low)
    stance.turn("Neck", nod=-12 * low)
    stance.turn("Head", nod=-16 * low)
    for side, sign in _SIDES:
        stance.arm(side, sign, swing=-5 + (34 + 10 * sign) * low, bend=22 + 42 * low, spread=16 + 6 * low)
        stance.leg(side, sign, ahead=0.14 * sign - 0.02, heel=(20 - 20 * sign) * low, out=0.055)
    return stance


CLIPS: dict[str, tuple[int, Callable[[float], Stance]]] = {
    "idle": (120, _idle),
    "walk": (32, _walk),
    "crouch": (72, _crouch),
}
"""Each with the frames of one loop at 30 a second, and its stance at an angle round that loop."""
