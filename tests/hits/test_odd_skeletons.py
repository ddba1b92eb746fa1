"""Whatever the skeleton, each analysis gives a result or a clear refusal."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest

from rayscope.errors import InputError
from rayscope.geometry.ray import Ray
from rayscope.geometry.transforms import affine, quaternion_matrix
from rayscope.hits.audit import audit
from rayscope.hits.character import Character
from rayscope.hits.fit import fit_zones
from rayscope.hits.mirror import mirrored
from rayscope.hits.options import TraceOptions
from rayscope.hits.trace import trace
from rayscope.rig.anatomy import anatomy
from rayscope.rig.rig import Rig
from rayscope.rig.skeleton import Skeleton

WORDS = "Bone Bone Hips Spine Chest Neck Head Tail Shoulder Arm ForeArm Hand UpLeg Leg Foot Toe Finger Twist"


def odd_skeleton(dice):
    count = int(dice.integers(1, 24))
    names = [f"{dice.choice(['', '', 'Left', 'Right'])}{dice.choice(WORDS.split())}{n}" for n in range(count)]
    parents = [int(dice.choice([n - 1, dice.integers(-1, n)])) for n in range(count)]
    moves = dice.integers(-1, 2, (count, 3)) * dice.integers(0, 3, (count, 1))
    turns = quaternion_matrix(dice.normal(size=(count, 4))) if dice.random() < 0.5 else np.eye(3)
    tips = tuple((bone, (float(dice.integers(2)), 0.0, 0.0)) for bone in range(count) if dice.random() < 0.1)
    return Skeleton(tuple(names), tuple(parents), affine(moves, turns), tips=tips)


def check(seed):
    dice = np.random.default_rng(seed)
    rig = Rig(skeleton=odd_skeleton(dice), up="z")
    twins = anatomy(rig.skeleton).twins
    assert all(twin is None or (twin != bone and twins[twin] == bone) for bone, twin in enumerate(twins))
    character = Character(rig=rig)
    with suppress(InputError):
        character = replace(character, zones=fit_zones(rig, dice.choice(["hitpoint", "scene", "area"]), 1))
    for zone in character.zones:
        assert np.isfinite([*zone.offset, *zone.rotation, zone.height]).all()
        with suppress(InputError):
            assert np.isfinite(mirrored(character, zone).offset).all()
    for finding in audit(character, None, TraceOptions()):
        if finding.kind == "gap":
            assert not trace(character.body(), Ray.of(finding.origin, finding.direction), TraceOptions()).hits


@pytest.mark.parametrize("first_seed", [0, 50, 100])
def test_random_skeletons(first_seed):
    for seed in range(first_seed, first_seed + 50):
        check(seed)
