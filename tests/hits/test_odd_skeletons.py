"""Whatever the skeleton, each analysis gives a result or a clear refusal."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace

import numpy as np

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
from tests.hits.figures import FORMATS

SKELETONS = 150
WORDS = "Bone Bone Hips Spine Chest Neck Head Tail Shoulder Arm ForeArm Hand UpLeg Leg Foot Toe Finger Twist"


def odd_skeleton(dice):
    count = int(dice.integers(1, 24))
    names = [f"{dice.choice(['', '', 'Left', 'Right'])}{dice.choice(WORDS.split())}{n}" for n in range(count)]
    parents = [int(dice.choice([n - 1, dice.integers(-1, n)])) for n in range(count)]
    moves = dice.integers(-1, 2, (count, 3)) * dice.integers(0, 3, (count, 1))
    turns = quaternion_matrix(dice.normal(size=(count, 4))) if dice.random() < 0.5 else np.eye(3)
    tips = tuple((bone, (float(dice.integers(2)), 0.0, 0.0)) for bone in range(count) if dice.random() < 0.1)
    return Skeleton(tuple(names), tuple(parents), affine(moves, turns), tips=tips)


def has_length(skeleton):
    return any(
        parent >= 0 and rest[:3, 3].any()
        for parent, rest in zip(skeleton.parents, skeleton.rest, strict=True)
    )


def check(seed):
    """Yields the name of each result that it has checked."""
    dice = np.random.default_rng(seed)
    rig = Rig(skeleton=odd_skeleton(dice), up="z")
    twins = anatomy(rig.skeleton).twins
    assert all(twin is None or (twin != bone and twins[twin] == bone) for bone, twin in enumerate(twins))
    character = Character(rig=rig, format=FORMATS[dice.choice(["hitpoint", "hitbox", "area"])])
    try:
        character = replace(character, zones=fit_zones(character, 1))
    except InputError:
        assert not has_length(rig.skeleton), f"seed {seed} was refused"
    if character.zones:
        yield "fit"
    for zone in character.zones:
        assert np.isfinite([*zone.offset, *zone.rotation, zone.height]).all()
        with suppress(InputError):
            assert np.isfinite(mirrored(character, zone).offset).all()
            yield "mirror"
    for finding in audit(character, None, TraceOptions()).findings:
        if finding.kind == "gap":
            assert not trace(character.body(), Ray.of(finding.origin, finding.direction), TraceOptions()).hits
            yield "gap"


def test_random_skeletons():
    checked = Counter(result for seed in range(SKELETONS) for result in check(seed))
    assert checked["fit"] >= 0.9 * SKELETONS
    assert checked["mirror"] and checked["gap"]
