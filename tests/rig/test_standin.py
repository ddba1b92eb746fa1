import numpy as np
import pytest

from rayscope.geometry.transforms import affine, angles_matrix
from rayscope.rig import standin
from rayscope.rig.clip import Clip
from rayscope.rig.rig import Rig
from rayscope.rig.skeleton import Skeleton

RIG = Rig(skeleton=standin.skeleton(), up="z", clips=standin.clips())

NAMES = {
    "pelvis": ["HIP", "CHR_Pelvis", "Bip01 Pelvis", "mixamorig:Hips"],
    "spine": ["spine", "CHR_Spine1"],
    "chest": ["upperspine", "CHR_Spine3", "mixamorig:Spine2"],
    "head": ["head", "Bip01_Head", "CHR_Head"],
    "left_thigh": ["lupperthigh", "CHR_LThigh", "Bip01 L Thigh", "mixamorig:LeftUpLeg"],
    "left_calf": ["lthigh", "CHR_LCalf", "mixamorig:LeftLeg"],
    "right_foot": ["rfoot", "Bip01 R Foot"],
    "left_toe": ["CHR_LToe1"],
    "left_upper_arm": [
        "lupperarm",
        "CHR_LArmUpper",
        "Bip01 L UpperArm",
        "mixamorig:LeftArm",
        "chr_larmupper",
    ],
    "right_forearm": ["rfarm", "CHR_RArmForeArm", "RFARM"],
    "left_hand": ["lhand", "CHR_LArmPalm"],
}


@pytest.mark.parametrize(("name", "bone"), [(name, bone) for bone, names in NAMES.items() for name in names])
def test_it_answers_to_each_games_names(name, bone):
    assert RIG.skeleton.bones[RIG.bone(name)] == bone


def test_a_name_that_is_no_body_part_matches_nothing():
    assert [RIG.bone(name) for name in ("weapon", "Bip01 L Finger0", "turret", "arm")] == [None] * 4


@pytest.mark.parametrize("clip", RIG.clips, ids=lambda clip: clip.name)
def test_in_every_pose_it_rests_on_the_ground_and_limbs_run_along_x(clip):
    for frame in range(0, clip.frames, 4):
        pose = RIG.pose(clip, clip.time_of(frame))
        assert 0 < pose.positions[:, 2].min() < 6
        for parent, child in (
            ("thigh", "calf"),
            ("calf", "foot"),
            ("upper_arm", "forearm"),
            ("forearm", "hand"),
        ):
            start, end = (RIG.bone(f"left_{part}") for part in (parent, child))
            along = pose.positions[end] - pose.positions[start]
            assert pose.rotations[start][:, 0] == pytest.approx(along / np.linalg.norm(along))


def test_the_poses_differ_as_their_names_say():
    heights = {clip.name: RIG.pose(clip).positions[RIG.bone("head"), 2] for clip in RIG.clips}
    assert heights["prone"] < 35 < heights["crouch"] < 80 < heights["aim"] <= heights["stand"] < 110
    assert RIG.forward.tolist() == [1, 0, 0]


def test_a_clip_made_for_another_hierarchy_puts_the_bones_where_it_had_them():
    local = affine([(0, 0, 5), (3, 0, 0), (2, 0, 0)], angles_matrix([(0, 90, 0), (0, 90, 0), (0, 0, 0)]))
    source = Skeleton(("a", "between", "b"), (-1, 0, 1), local)
    clip = Clip("c", 30, 0, source.names, lambda _: local, source)
    target = Skeleton(("A", "B", "tip"), (-1, 0, 1), affine([(0, 0, 0), (1, 0, 0), (1, 0, 0)], np.eye(3)))
    assert Rig(skeleton=target, up="z").pose(clip).positions == pytest.approx(
        np.array([(0, 0, 5), (-2, 3, 5), (-3, 3, 5)])
    )
