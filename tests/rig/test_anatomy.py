from dataclasses import replace

import pytest

from rayscope.geometry.transforms import affine, angles_matrix
from rayscope.rig import standin
from rayscope.rig.anatomy import anatomy, major_bones
from rayscope.rig.names import other_sides
from rayscope.rig.stance import standing_axis
from tests.hits.figures import CORPUS, dog, from_corpus, jointed, skeleton_of


def test_a_body_is_understood_without_its_names():
    named = standin.skeleton()
    found = anatomy(replace(named, names=tuple(f"Bone.{n:03}" for n in range(len(named.names)))))
    for bone, name in enumerate(named.names):
        side = next((side for side in ("left", "right") if name.startswith(side)), None)
        assert (found.sides[bone], found.parts[bone]) == (side, name.removeprefix(f"{side}_"))
        assert found.twins[bone] == (
            side and named.find(name.replace(side, {"left": "right", "right": "left"}[side]))
        )
    assert found.size == pytest.approx(110, rel=0.05)


def test_an_animal_has_four_limbs_and_a_tail():
    parts = anatomy(dog()).parts
    assert parts[:8] == (None, "pelvis", "spine", "chest", "neck", "head", "tail", "tail")
    assert parts[8:] == ("thigh", "calf", "foot") * 2 + ("upper_arm", "forearm", "hand") * 2


def legs(*chain, holder="Hips", x=0):
    """Left and right, with each bone as (name, height)."""
    joints = {}
    for side, y in (("L", 1), ("R", -1)):
        parent = holder
        for name, z in chain:
            joints[f"{name}.{side}"], parent = (parent, (x, y, z)), f"{name}.{side}"
    return joints


def test_a_rig_with_controls_and_more_legs():
    joints = {"Root": ("", (0, 0, 0)), "HeadAim": ("Root", (40, 0, 9)), "Hips": ("Root", (0, 0, 8))}
    joints |= {"Neck_Middle": ("Hips", (20, 0, 8)), "Head": ("Neck_Middle", (30, 0, 8))}
    joints |= legs(("UpperLeg", 8), ("LowerLeg", 4)) | legs(("Foot", 0), holder="Root")
    joints |= legs(("upper_leg_middle", 8), ("lower_leg_middle", 6), x=9) | legs(("UpperLeg_FK", 8))
    skeleton = jointed(joints)
    parts = dict(zip(skeleton.bones, anatomy(skeleton).parts, strict=True))
    named = ("HeadAim", "Neck_Middle", "Head", "Foot.L", "lower_leg_middle.R", "UpperLeg_FK.L")
    assert [parts[name] for name in named] == [None, "neck", "head", "foot", "calf", None]


def test_the_hand_is_the_bone_with_fingers_and_not_one_that_smooths_the_wrist():
    joints = {"Chest": ("", (0, 0, 50)), "L UpperArm": ("Chest", (0, 8, 50))}
    joints |= {"L Forearm": ("L UpperArm", (0, 18, 50)), "L Wrist": ("L Forearm", (0, 28.1, 50))}
    joints |= {"L Hand": ("L Forearm", (0, 28, 50)), "L Finger": ("L Hand", (0, 32, 50))}
    assert anatomy(jointed(joints)).parts[3:] == (None, "hand", None)


def test_a_beast_whose_head_hangs_as_low_as_its_knees_still_stands():
    joints = {"Hips": ("", (0, 0, 8)), "Neck": ("Hips", (12, 0, 4))}
    assert standing_axis(jointed(joints | legs(("Thigh", 8), ("Calf", 4), ("Foot", 0)))) == "z"


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
def test_a_beast_without_names_has_its_left_by_its_head(degrees):
    beast, turn = dog(), affine((0, 0, 0), angles_matrix((0, degrees, 0)))
    world = beast.in_world(beast.rest)
    sides = anatomy(skeleton_of(beast.names, beast.parents, turn @ world)).sides
    assert list(sides) == [{1: "left", 0: None, -1: "right"}[y] for y in world[:, 1, 3]]


def numbered(joints):
    """The anatomy of these joints under names that say nothing, as name → (part, twin)."""
    names = list(joints)
    blank = tuple(name if name == "Dummy" else f"Bone{at:02}" for at, name in enumerate(names))
    found = anatomy(replace(jointed(joints), names=blank, up="z"))
    return {
        name: (part, twin and names[twin])
        for name, part, twin in zip(names, found.parts, found.twins, strict=True)
    }


def chain(name, parent, *places):
    return {f"{name}{at}": (f"{name}{at - 1}" if at else parent, place) for at, place in enumerate(places)}


def test_a_beast_under_a_dummy_with_a_tail_as_long_as_a_leg_that_lacks_its_tip():
    joints = {"Dummy": ("", (0, 0, 0)), "hips": ("Dummy", (0, 0, 30))}
    joints |= chain("tail", "hips", (-9, 0, 30), (-17, 0, 33), (-25, 0, 36), (-33, 0, 39))
    joints |= chain("left", "hips", (0, 9, 30), (0, 14, 30), (0, 14, 18), (0, 14, 9), (0, 14, 0))
    joints |= chain("right", "hips", (0, -9, 30), (0, -14, 30), (0, -14, 18), (0, -14, 9))
    joints |= chain("back", "hips", (5, 0, 45), (12, 0, 45))
    joints |= chain("neck", "back0", (12, 0, 55), (22, 0, 58))
    for name, y in (("arm", 1), ("other arm", -1)):
        joints |= chain(name, "back1", (12, 6 * y, 45), (22, 8 * y, 40), (32, 8 * y, 40))
    found = numbered(joints)
    assert [found[name] for name in ("tail1", "left1", "right1", "arm0", "neck1")] == [
        ("tail", None),
        ("thigh", "right1"),
        ("thigh", "left1"),
        ("upper_arm", "other arm0"),
        ("head", None),
    ]


def test_a_bone_of_no_length_on_one_side_does_not_shift_the_twins():
    joints = {"body": ("", (0, 0, 9))} | chain("left", "body", (0, 3, 9), (0, 3, 9), (0, 4, 5), (0, 3, 0))
    found = numbered(joints | chain("right", "body", (0, -3, 9), (0, -4, 5), (0, -3, 0)))
    assert [found[f"right{at}"][1] for at in range(3)] == ["left1", "left2", "left3"]


@pytest.mark.parametrize("palms", [("PalmR.{}", "PalmP.{}"), ("Palm1{}_{}", "Palm2{}_{}")])
def test_of_several_palms_twins_take_the_same_for_the_hand(palms):
    joints = {"Chest": ("", (0, 0, 50))}
    for side, y in (("L", 1), ("R", -1)):
        joints[f"UpperArm.{side}"] = "Chest", (0, 8 * y, 50)
        joints[f"LowerArm.{side}"] = f"UpperArm.{side}", (0, 18 * y, 50)
        for palm, longer in zip(palms, (y, -y), strict=True):
            joints[palm.format(side, len(joints))] = f"LowerArm.{side}", (0, 28 * y + y * longer / 100, 50)
    found = anatomy(jointed(joints))
    assert (found.twins[3:5], found.sides[3:5]) == ((7, 8), ("left", "left"))
    assert found.parts[3:5] == found.parts[7:9] in (("hand", None), (None, "hand"))


def test_helpers_and_fingers_are_not_major():
    skeleton = jointed(
        {
            "Chest": ("", (0, 0, 50)),
            "LeftArm": ("Chest", (0, 8, 50)),
            "LeftArmRoll": ("LeftArm", (0, 14, 50)),
            "LeftForeArm": ("LeftArmRoll", (0, 20, 50)),
            "LeftWrist": ("LeftForeArm", (0, 28, 50)),
            "LeftHand": ("LeftForeArm", (0, 30, 50)),
            "LeftHandIndex1": ("LeftHand", (0, 34, 50)),
            "Rifle": ("LeftHand", (30, 30, 50)),
        }
    )
    major = [name for name, is_major in zip(skeleton.bones, major_bones(skeleton), strict=True) if is_major]
    assert major == ["Chest", "LeftArm", "LeftForeArm", "LeftHand"]


@pytest.mark.parametrize(
    ("name", "twin"),
    [("Bip01 L Arm", "Bip01 R Arm"), ("lfarm", "rfarm"), ("CHR_RCalf", "CHR_LCalf"), ("LeftLeg", "RightLeg")],
)
def test_the_other_side_is_spelt_alike(name, twin):
    assert other_sides(name) == [twin]


@pytest.mark.parametrize(
    ("rig", "bone", "part", "twin"),
    [
        ("cesium", "Skeleton_arm_joint_L__2_", "hand", "Skeleton_arm_joint_R__3_"),
        ("cesium", "Skeleton_neck_joint_2", "head", None),
        ("zombie", "Bip01 L Arm", "clavicle", "Bip01 R Arm"),
        ("zombie", "Bip01 L Leg", "thigh", "Bip01 R Leg"),
        ("xsens", "LeftShoulder", "upper_arm", "RightShoulder"),
        ("fox", "b_LeftLeg01_015", "thigh", "b_RightLeg01_019"),
        ("fox", "b_Root_00", None, None),
        ("sas", "arm_lower_L_TWIST", None, "arm_lower_R_TWIST"),
    ],
)
def test_names_that_mislead(shared, rig, bone, part, twin):
    skeleton = from_corpus(shared, rig).rig.skeleton
    found, place = anatomy(skeleton), skeleton.find(bone)
    assert (found.parts[place], found.twins[place]) == (part, twin and skeleton.find(twin))


@pytest.mark.parametrize("rig", CORPUS)
def test_real_rigs_have_one_head_and_few_major_bones(shared, rig):
    skeleton = from_corpus(shared, rig).rig.skeleton
    assert anatomy(skeleton).parts.count("head") == 1
    assert major_bones(skeleton).sum() <= 26
