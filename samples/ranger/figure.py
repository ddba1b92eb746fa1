"""The ranger's body and gear. Only the left of each pair is drawn."""

from dataclasses import dataclass

from ranger.bones import BONES, FOREARM, THIGH, UPPER_ARM, frame
from ranger.loft import Density, Handover, Lofter, Piece
from rayscope.geometry.transforms import Floats
from rayscope.values import Vec3

COLOURS = {
    "skin": (0.72, 0.45, 0.3),
    "cloth": (0.2, 0.25, 0.13),
    "webbing": (0.36, 0.28, 0.15),
    "leather": (0.09, 0.06, 0.04),
    "steel": (0.07, 0.08, 0.09),
    "scarf": (0.5, 0.12, 0.06),
}

_UPRIGHT = frame((0, 0, 0))
_SIDEWAYS: Vec3 = (1, 0, 0)
_FORWARDS: Vec3 = (0, 0, 1)
_SPINE: tuple[Handover, ...] = (("Spine", 1.0, 1.14), ("Chest", 1.14, 1.3))


@dataclass(frozen=True)
class Part:
    name: str
    pieces: list[Piece]
    held_by: str | None = None
    """The bone that it hangs from, in whose space it is drawn. None: it is skinned."""


def figure(density: Density) -> list[Part]:
    shop = Lofter(density)
    return [
        Part("Body", [*_trunk(shop), *_head(shop), *_both(*_arm(shop), *_leg(shop))]),
        Part("Helmet", _helmet(shop)),
        Part("Pack", _pack(shop)),
        Part("Rifle", _rifle(shop), "RightHand"),
    ]


def _both(*pieces: Piece) -> list[Piece]:
    return [*pieces, *(piece.mirrored() for piece in pieces)]


def _on(bone: str, origin: Vec3 = (0, 0, 0), along: Vec3 = (0, 1, 0)) -> Floats:
    return BONES[bone].world @ frame(origin, along)


def _trunk(shop: Lofter) -> list[Piece]:
    torso = [
        (0.83, 0.05, 0.06), (0.88, 0.15, 0.1, -0.005), (0.96, 0.172, 0.115, -0.01), (1.03, 0.155, 0.105),
        (1.1, 0.148, 0.1), (1.2, 0.16, 0.108), (1.32, 0.178, 0.115), (1.42, 0.195, 0.105, -0.005),
        (1.48, 0.17, 0.08, -0.012), (1.525, 0.07, 0.055, -0.012),
    ]  # fmt: skip
    vest = [
        (1.1, 0.15, 0.104), (1.11, 0.166, 0.122, 0.004), (1.2, 0.176, 0.13, 0.006), (1.3, 0.183, 0.14, 0.01),
        (1.38, 0.172, 0.136, 0.008), (1.45, 0.135, 0.115), (1.46, 0.12, 0.09),
    ]  # fmt: skip
    belt = [(0.985, 0.165, 0.11), (0.99, 0.179, 0.127, -0.007), (1.04, 0.168, 0.118), (1.045, 0.15, 0.1)]
    scarf = [
        (-0.035, 0.08, 0.08), (-0.015, 0.103, 0.106), (0.015, 0.098, 0.1), (0.04, 0.074, 0.076),
        (0.042, 0.05, 0.05),
    ]  # fmt: skip
    strap = [
        (-0.13, 0.03, 0.012, -0.075), (-0.09, 0.03, 0.012, -0.012), (-0.02, 0.03, 0.012, 0.012),
        (0.055, 0.03, 0.012, 0.002), (0.108, 0.03, 0.018, -0.04), (0.138, 0.03, 0.026, -0.1),
    ]  # fmt: skip
    return [
        shop.loft(_UPRIGHT, torso, "cloth", "Hips", *_SPINE, sides=16, power=2.5),
        shop.loft(_UPRIGHT, vest, "webbing", "Hips", *_SPINE, sides=16, power=3),
        shop.loft(_UPRIGHT, belt, "leather", "Hips", *_SPINE, sides=16, power=2.5),
        shop.loft(frame((0, 1.515, 0), (0, 1, 0.3)), scarf, "scarf", "Chest", ("Neck", -0.02, 0.06)),
        shop.block(frame((0, 1.015, 0.118)), (0.06, 0.05, 0.02), "steel", "Hips"),
        *(
            piece
            for x, z in ((-0.085, 0.142), (0, 0.152), (0.085, 0.142))
            for piece in (
                shop.block(
                    frame((x, 1.185, z)), (0.072, 0.115, 0.045), "cloth", "Spine", ("Chest", -0.1, 0.1)
                ),
                shop.block(
                    frame((x, 1.23, z + 0.003)),
                    (0.078, 0.04, 0.052),
                    "cloth",
                    "Spine",
                    ("Chest", -0.145, 0.055),
                ),
            )
        ),
        *_both(
            shop.loft(frame((0.115, 1.5, 0), _FORWARDS), strap, "leather", "Chest", sides=4),
            shop.block(frame((0.18, 0.995, -0.035)), (0.05, 0.095, 0.09), "webbing", "Hips"),
        ),
    ]


def _head(shop: Lofter) -> list[Piece]:
    skull = [
        (1.562, 0.024, 0.02, 0.068), (1.578, 0.047, 0.052, 0.046), (1.61, 0.068, 0.08, 0.02),
        (1.655, 0.078, 0.093, 0.008), (1.69, 0.079, 0.091, 0.001), (1.715, 0.08, 0.099, 0.004),
        (1.76, 0.072, 0.088), (1.79, 0.04, 0.052),
    ]  # fmt: skip
    neck = [(1.49, 0.056, 0.056, -0.008), (1.55, 0.049, 0.052, -0.005), (1.62, 0.052, 0.056)]
    nose = [(1.634, 0.01, 0.006, 0.1), (1.643, 0.017, 0.015, 0.108), (1.696, 0.006, 0.006, 0.094)]
    return [
        shop.loft(_UPRIGHT, skull, "skin", "Head", sides=14, power=2.3),
        shop.loft(_UPRIGHT, neck, "skin", "Chest", ("Neck", 1.48, 1.54), ("Head", 1.55, 1.62), sides=8),
        shop.loft(_UPRIGHT, nose, "skin", "Head", sides=6),
        shop.block(frame((0, 1.612, 0.098)), (0.044, 0.009, 0.014), "leather", "Head"),
        *_both(
            shop.block(frame((0.08, 1.665, 0)), (0.016, 0.048, 0.028), "skin", "Head"),
            shop.block(frame((0.034, 1.68, 0.088)), (0.026, 0.013, 0.014), "steel", "Head"),
            shop.block(
                frame((0.035, 1.701, 0.093), (1, 0.14, -0.25)), (0.01, 0.046, 0.016), "leather", "Head"
            ),
        ),
    ]


def _arm(shop: Lofter) -> list[Piece]:
    """On the left arm, a bone's X points in towards the body."""
    elbow, wrist = UPPER_ARM, UPPER_ARM + FOREARM
    sleeve = [
        (-0.06, 0.03, 0.035), (-0.03, 0.06, 0.062), (0.04, 0.07, 0.072), (0.13, 0.062, 0.068),
        (elbow - 0.06, 0.053, 0.058), (elbow, 0.052, 0.054), (elbow + 0.04, 0.052, 0.054),
        (elbow + 0.045, 0.061, 0.063), (elbow + 0.085, 0.06, 0.062), (elbow + 0.09, 0.045, 0.047),
    ]  # fmt: skip
    forearm = [
        (elbow + 0.07, 0.047, 0.05), (elbow + 0.13, 0.043, 0.048), (wrist - 0.03, 0.029, 0.035),
        (wrist, 0.026, 0.032),
    ]  # fmt: skip
    pad = [
        (-0.05, 0.02, 0.035), (-0.025, 0.045, 0.068), (0.04, 0.056, 0.082), (0.105, 0.046, 0.076),
        (0.11, 0.03, 0.06),
    ]  # fmt: skip
    glove = [
        (-0.04, 0.036, 0.042), (-0.005, 0.031, 0.038), (0.005, 0.025, 0.035), (0.05, 0.029, 0.048),
        (0.095, 0.022, 0.047),
    ]  # fmt: skip
    fingers = [(-0.024, 0.01, 0.042), (-0.012, 0.022, 0.048), (0.022, 0.022, 0.047), (0.04, 0.011, 0.041)]
    thumb = [(0, 0.018, 0.018), (0.045, 0.014, 0.014), (0.078, 0.009, 0.009)]
    arm: tuple[Handover, ...] = (("LeftUpperArm", -0.09, 0.04), ("LeftLowerArm", elbow - 0.06, elbow + 0.04))
    return [
        shop.loft(_on("LeftUpperArm"), sleeve, "cloth", "LeftShoulder", *arm, sides=10),
        shop.loft(_on("LeftUpperArm"), forearm, "skin", "LeftLowerArm", sides=10),
        shop.loft(
            _on("LeftUpperArm", (-0.028, 0, 0)), pad, "webbing", "LeftShoulder", arm[0], sides=10, power=2.4
        ),
        shop.loft(
            _on("LeftHand"), glove, "leather", "LeftLowerArm", ("LeftHand", -0.03, 0.02), sides=8, power=3
        ),
        shop.loft(
            _on("LeftHand", (0.006, 0.102, 0), (1, 0.55, 0)), fingers, "leather", "LeftHand", sides=8, power=4
        ),
        shop.loft(
            _on("LeftHand", (0.008, 0.022, 0.028), (0.55, 1, 0.45)), thumb, "leather", "LeftHand", sides=6
        ),
    ]


def _leg(shop: Lofter) -> list[Piece]:
    knee = THIGH
    trousers = [
        (-0.06, 0.055, 0.08), (0.02, 0.082, 0.104), (0.11, 0.092, 0.102, 0.004), (0.24, 0.084, 0.094, 0.008),
        (knee - 0.07, 0.07, 0.076, 0.006), (knee, 0.066, 0.07, 0.004), (knee + 0.06, 0.066, 0.072, -0.004),
        (knee + 0.14, 0.071, 0.079, -0.012), (knee + 0.2, 0.068, 0.074, -0.01),
        (knee + 0.225, 0.05, 0.054, -0.008),
    ]  # fmt: skip
    shaft = [
        (0.2, 0.054, 0.058, -0.008), (0.205, 0.062, 0.067, -0.008), (0.24, 0.06, 0.065, -0.008),
        (0.245, 0.054, 0.06, -0.008), (0.36, 0.046, 0.054, -0.004), (0.45, 0.05, 0.066),
    ]  # fmt: skip
    boot = [
        (-0.078, 0.032, 0.03, -0.05), (-0.06, 0.05, 0.048, -0.035), (0.03, 0.053, 0.06, -0.022),
        (0.09, 0.056, 0.041, -0.042), (0.14, 0.058, 0.033, -0.05), (0.19, 0.048, 0.029, -0.053),
        (0.212, 0.03, 0.016, -0.064),
    ]  # fmt: skip
    sole = [
        (y, width, 0.013, -0.087)
        for y, width in (
            (-0.084, 0.036),
            (-0.06, 0.055),
            (0.09, 0.06),
            (0.14, 0.063),
            (0.195, 0.053),
            (0.22, 0.032),
        )
    ]
    pad = [
        (-0.065, 0.03, 0.012, -0.006), (-0.04, 0.052, 0.028), (0.025, 0.055, 0.032),
        (0.075, 0.034, 0.014, -0.008),
    ]  # fmt: skip
    leg: tuple[Handover, ...] = (("LeftUpperLeg", -0.08, 0.1), ("LeftLowerLeg", knee - 0.07, knee + 0.07))
    toes: Handover = ("LeftToes", 0.09, 0.16)
    return [
        shop.loft(_on("LeftUpperLeg"), trousers, "cloth", "Hips", *leg),
        shop.loft(_on("LeftLowerLeg"), shaft, "leather", "LeftLowerLeg", ("LeftFoot", 0.35, 0.45)),
        shop.loft(_on("LeftFoot"), boot, "leather", "LeftFoot", toes, sides=10, power=3),
        shop.loft(_on("LeftFoot"), sole, "steel", "LeftFoot", toes, sides=4),
        shop.loft(
            _on("LeftLowerLeg", (0, 0, 0.058)),
            pad,
            "webbing",
            "LeftUpperLeg",
            ("LeftLowerLeg", -0.07, 0.07),
            sides=8,
        ),
        shop.block(_on("LeftUpperLeg", (-0.083, 0.22, 0.008)), (0.04, 0.13, 0.11), "cloth", "LeftUpperLeg"),
    ]


def _helmet(shop: Lofter) -> list[Piece]:
    dome = [
        (-0.002, 0.085, 0.1), (0, 0.112, 0.136, 0.004), (0.008, 0.112, 0.136, 0.004), (0.022, 0.103, 0.122),
        (0.06, 0.098, 0.116), (0.095, 0.08, 0.096), (0.118, 0.05, 0.06), (0.127, 0.016, 0.02),
    ]  # fmt: skip
    band = [(0.034, 0.105, 0.124), (0.058, 0.102, 0.12)]
    lens = [(-0.015, 0.036, 0.026), (0.016, 0.034, 0.024), (0.016, 0.027, 0.017), (0.01, 0.026, 0.016)]
    tilted = frame((0, 1.706, -0.004), (0, 1, -0.2))
    return [
        shop.loft(tilted, dome, "cloth", "Head", sides=16, power=2.15),
        shop.loft(tilted, band, "leather", "Head", sides=16, power=2.15),
        *_both(
            shop.loft(
                tilted @ frame((0.037, 0.05, 0.117), (0.25, 0.15, 1)), lens, "steel", "Head", sides=8, power=3
            )
        ),
    ]


def _pack(shop: Lofter) -> list[Piece]:
    sack = [
        (1.08, 0.11, 0.045), (1.11, 0.145, 0.075, -0.005), (1.25, 0.15, 0.082, -0.008), (1.39, 0.14, 0.072),
        (1.43, 0.11, 0.05, 0.01),
    ]  # fmt: skip
    roll = [(-0.2, 0.025, 0.025), (-0.19, 0.045, 0.045), (-0.205, 0.048, 0.048), (-0.19, 0.06, 0.06)]
    roll += [(-y, width, depth) for y, width, depth in reversed(roll)]
    tie = [(-0.013, 0.064, 0.064), (0.013, 0.064, 0.064)]
    return [
        shop.loft(frame((0, 0, -0.195)), sack, "webbing", "Spine", ("Chest", 1.0, 1.25), power=4),
        shop.block(frame((0, 1.365, -0.205)), (0.27, 0.11, 0.155), "cloth", "Chest"),
        shop.block(frame((0, 1.2, -0.29)), (0.18, 0.13, 0.05), "cloth", "Chest"),
        shop.loft(frame((0, 1.485, -0.195), _SIDEWAYS), roll, "scarf", "Chest", sides=10),
        *_both(
            shop.loft(frame((0.1, 1.485, -0.195), _SIDEWAYS), tie, "leather", "Chest", sides=10),
            shop.block(frame((0.162, 1.2, -0.2)), (0.05, 0.15, 0.09), "cloth", "Chest"),
        ),
    ]


def _rifle(shop: Lofter) -> list[Piece]:
    """It is carried by its middle, with the barrel along the hand's Z and its top towards the wrist."""
    body = [
        (-0.4, 0.016, 0.058, 0.028), (-0.22, 0.016, 0.03, 0.008), (-0.17, 0.02, 0.036), (0.1, 0.02, 0.036),
        (0.11, 0.022, 0.027, -0.006), (0.33, 0.019, 0.022, -0.008),
    ]  # fmt: skip
    barrel = [(0.3, 0.009, 0.009), (0.5, 0.009, 0.009), (0.5, 0.014, 0.014), (0.55, 0.014, 0.014)]
    bone = "RightHand"

    def at(forwards: float, below: float, along: Vec3 = _FORWARDS) -> Floats:
        return frame((-0.035, 0.1 + below, forwards), along)

    return [
        shop.loft(at(0, 0), body, "leather", bone, sides=8, power=5),
        shop.loft(at(0, -0.012), barrel, "steel", bone, sides=6),
        shop.block(at(0.075, 0.08, (0, 1, 0.25)), (0.026, 0.13, 0.06), "steel", bone),
        shop.block(at(-0.12, 0.07, (0, 1, -0.35)), (0.028, 0.1, 0.036), "steel", bone),
        shop.block(at(-0.11, -0.048), (0.02, 0.07, 0.03), "steel", bone),
        shop.block(at(0.4, -0.035), (0.008, 0.018, 0.04), "steel", bone),
    ]
