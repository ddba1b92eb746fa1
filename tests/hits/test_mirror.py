from dataclasses import replace

import numpy as np
import pytest

from rayscope.errors import InputError
from rayscope.games.unreal2.zone_formats import AREA_FORMAT
from rayscope.geometry.transforms import angles_matrix, normalised, quaternion_matrix
from rayscope.hits.character import Character
from rayscope.hits.mirror import mirrored, twin_zones
from rayscope.hits.zone import Zone
from rayscope.rig import standin
from rayscope.rig.anatomy import anatomy
from rayscope.rig.rig import Rig, Socket
from tests.hits.figures import changed, from_corpus, sample, with_axes

FLIP = np.array([1, -1, 1])
WAYS = normalised(np.random.default_rng(0).normal(size=(50, 3)))
RIGHT = np.array([name.startswith("right") for name in standin.skeleton().names])[:, None, None]
CONVENTIONS = {
    "along the bone": lambda axes: axes,
    "the world's": lambda axes: np.eye(3),
    "backwards on the right": lambda axes: np.where(RIGHT, axes * (-1, 1, -1), axes),
    "reordered on the right": lambda axes: np.where(RIGHT, axes[..., [1, 2, 0]], axes),
    "random": lambda axes: quaternion_matrix(np.random.default_rng(1).normal(size=(len(axes), 4))),
}
ZONE = Zone(
    index=1, bone="left_forearm", radius=3, height=7, size=(7, 3, 1), offset=(8, 1, -2), rotation=(10, 25, 40)
)


def assert_mirror_images(character, zone, twin):
    solids = replace(character, zones=(zone, twin)).body().solids
    reach = np.sum(solids.farthest(WAYS)[0] * WAYS, axis=1)
    np.testing.assert_allclose(
        np.sum(solids.farthest(WAYS * FLIP)[1] * WAYS * FLIP, axis=1), reach, atol=0.01
    )


@pytest.mark.parametrize("convention", CONVENTIONS)
@pytest.mark.parametrize("shape", ["cylinder", "box", "capsule", "sphere"])
@pytest.mark.parametrize("rotation", [(0, 0, 0), (10, 25, 40)])
def test_the_twin_is_a_mirror_image_whatever_the_axes(convention, shape, rotation):
    zone = replace(ZONE, shape=shape, rotation=rotation)
    character = Character(rig=Rig(skeleton=with_axes(CONVENTIONS[convention]), up="z"), zones=(zone,))
    twin = mirrored(character, zone)
    assert (twin.index, twin.bone) == (2, "right_forearm")
    assert_mirror_images(character, zone, twin)


@pytest.mark.parametrize("convention", list(CONVENTIONS)[:4])
def test_a_lopsided_reference_pose_changes_nothing(convention):
    even = with_axes(CONVENTIONS[convention])
    rest = even.rest.copy()
    for name, angles in (
        ("right_upper_arm", (30, -25, 15)),
        ("right_forearm", (0, 50, 10)),
        ("chest", (0, 0, 30)),
    ):
        rest[even.find(name), :3, :3] = rest[even.find(name), :3, :3] @ angles_matrix(angles)
    even_twin, lopsided_twin = (
        mirrored(Character(rig=Rig(skeleton=skeleton, up="z"), zones=(ZONE,)), ZONE)
        for skeleton in (even, replace(even, rest=rest))
    )
    assert lopsided_twin == even_twin


def test_a_hitpoint_keeps_the_games_names_and_gains_no_rotation():
    soldier = changed(sample("Soldier.uc"), 6, radius=7.25, offset=(8.125, 1.5, -2))
    zone = soldier.zones[6]
    assert mirrored(soldier, zone) == replace(zone, index=7, bone="rupperarm", offset=(8.125, -1.5, -2))
    assert mirrored(replace(soldier, zones=(zone,)), zone).bone == "rupperarm"


@pytest.mark.parametrize(
    "zone", [replace(ZONE, bone="watch"), replace(ZONE, format=AREA_FORMAT, rotation=(0, 0, 0))]
)
def test_sockets_and_areas(zone):
    rig = Rig(
        skeleton=standin.skeleton(), up="z", sockets=(Socket("watch", "left_hand", (1, 2, 3), (20, 0, 70)),)
    )
    character = Character(rig=rig, zones=(zone,))
    assert_mirror_images(character, zone, mirrored(character, zone))


@pytest.mark.parametrize(
    ("bone", "cause"), [("head", "has no twin"), ("wing", "no bone"), ("", "on no bone")]
)
def test_a_zone_without_a_twin_is_refused(bone, cause):
    with pytest.raises(InputError, match=cause):
        mirrored(sample("Soldier.uc"), replace(ZONE, bone=bone))


def test_from_a_crouch_it_lands_where_the_games_own_twin_is(shared):
    character = from_corpus(shared, "hl2mp")
    twins = twin_zones(character)
    assert len(twins) == 14
    for index, twin in twins.items():
        ours = mirrored(character, character.zones[index])
        assert (ours.offset, ours.rotation) == (pytest.approx(twin.offset, abs=0.6), (0, 0, 0))


@pytest.mark.parametrize("name", ["sas", "cesium", "grunt", "fox"])
def test_on_real_rigs_that_stand_evenly_it_is_the_mirror_image(shared, name):
    rig = from_corpus(shared, name).rig
    body, joints = anatomy(rig.skeleton), rig.pose().positions
    for bone in (bone for bone, part in enumerate(body.parts) if part and body.sides[bone]):
        zone = replace(ZONE, bone=rig.skeleton.bones[bone])
        character = Character(rig=rig, zones=(zone,))
        centres = replace(character, zones=(zone, mirrored(character, zone))).body().solids.centres
        own, other = centres - joints[[bone, body.twins[bone]]]
        assert other == pytest.approx(own * (-1, 1, 1), abs=0.45)
