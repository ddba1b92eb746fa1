from dataclasses import replace

import numpy as np
import pytest

from rayscope.errors import InputError
from rayscope.geometry.ray import Ray
from rayscope.geometry.transforms import matrix_quaternion
from rayscope.hits.logged import LoggedShot, compare_shots
from rayscope.hits.options import TraceOptions
from rayscope.hits.trace import trace
from rayscope.rig.captured import BonePoses
from rayscope.scene.opening import open_scene
from rayscope_samples import sample_path
from tests.hits.figures import sample, still_life

THROUGH_BOTH = Ray.of((-20, 0, 0), (1, 0, 0))
BALL = {"shape": "sphere", "radius": 2}
PAIR = still_life(
    BALL | {"type": "arm", "multiplier": 0.305}, BALL | {"type": "head", "offset": (6, 0, 0), "name": "Skull"}
)


@pytest.mark.parametrize(
    ("rule", "said", "agrees"),
    [
        ("first", {}, None),
        ("first", {"zone": 0}, True),
        ("first", {"zone": 1}, False),
        ("highest", {"zone": "skull"}, True),
        ("highest", {"zone": "arm"}, False),
        ("sum", {"zone": "PHP_Head", "damage": 130}, True),
        ("sum", {"zone": "ROOT", "damage": 131}, False),
        ("sum", {"zone": "miss"}, False),
        ("first", {"damage": 30}, True),
        ("first", {"damage": 31}, True),
        ("first", {"damage": 30.7}, False),
    ],
)
def test_what_agrees(rule, said, agrees):
    result = compare_shots(PAIR, None, 0, [LoggedShot(2, THROUGH_BOTH, **said)], TraceOptions(rule=rule))
    assert result.rows[0].agrees is agrees


@pytest.mark.parametrize("test", ["shape", "distance"])
@pytest.mark.parametrize("squared", [False, True])
def test_it_finds_the_setting_that_the_game_uses(test, squared):
    soldier, dice = sample("Soldier.uc"), np.random.default_rng(0)
    walk, game = soldier.rig.clip("walk"), replace(soldier, squared_radius=squared)
    shots = []
    for line in range(40):
        frame, ray = line % 3 * 8, Ray.of((100, dice.uniform(-14, 14), dice.uniform(20, 105)), (-1, 0, 0))
        found = trace(game.body(walk, frame / 30), ray, TraceOptions(test=test))
        zone = found.hits[0].zone.index if found.hits else "miss"
        shots.append(LoggedShot(line, ray, frame=frame, zone=zone, damage=found.damage))
    result = compare_shots(soldier, walk, 0, shots, TraceOptions())
    assert (result.best.test, result.best.squared_radius, result.best.agreeing) == (test, squared, 40)
    assert [row.shot for row in result.rows] == shots
    assert [each.damage for each in result.traces()] == [row.damage for row in result.rows]


def test_unknown_zones_and_frames_name_their_line():
    result = compare_shots(PAIR, None, 0, [LoggedShot(7, THROUGH_BOTH, zone="skul")], TraceOptions())
    assert result.disagreeing == 1
    assert result.warnings == (
        'line 7: the rig has no zone "skul", so its rows disagree; did you mean "Skull"?',
    )
    with pytest.raises(InputError, match="line 7: frame 3 needs a clip"):
        compare_shots(PAIR, None, 0, [LoggedShot(7, THROUGH_BOTH, frame=3)], TraceOptions())


def test_times_from_the_games_clock_are_warned_of():
    soldier = sample("Soldier.uc")
    shots = [LoggedShot(2, THROUGH_BOTH, time=0.5), LoggedShot(3, THROUGH_BOTH, time=812.4)]
    (warning,) = compare_shots(soldier, soldier.rig.clip("walk"), 0, shots, TraceOptions()).warnings
    assert warning.startswith("line 3: the time is outside the clip in 1 row")


def test_bones_that_a_game_sends_give_the_pose_of_the_clip_that_they_came_from():
    character = open_scene(sample_path("ranger")).setup().character
    rig = character.rig
    pose, away = rig.pose(rig.clip("walk"), 0.4), np.array([30.0, 0, -7])
    bones = BonePoses(rig.skeleton.bones, pose.positions + away, matrix_quaternion(pose.rotations))
    few = BonePoses(("Hips", "Tail"), bones.positions[:2], bones.rotations[:2])
    ray = Ray.of((30, 1.6, -3), (0, 0, -1), None)
    shots = [LoggedShot(1, ray, zone="Head", bones=bones), LoggedShot(2, ray, bones=few)]
    result = compare_shots(character, None, 0.0, shots, TraceOptions())
    sent = rig.pose(result.rows[0].clip, result.rows[0].time)
    assert result.rows[0].agrees and sent.positions == pytest.approx(pose.positions + away)
    assert sent.rotations == pytest.approx(pose.rotations)
    assert '"Tail"' in result.warnings[0] and "rests on its parent" in result.warnings[1]
