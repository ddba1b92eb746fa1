import re
from dataclasses import replace

import numpy as np
import pytest

from rayscope.geometry.ray import Ray
from rayscope.hits.audit import audit
from rayscope.hits.character import Character
from rayscope.hits.coverage import coverage
from rayscope.hits.options import TraceOptions
from rayscope.hits.trace import trace
from rayscope.hits.zone import Zone
from rayscope.progress import Cancelled
from rayscope.rig.rig import Rig
from tests.hits.figures import SHIPPED, changed, from_corpus, jointed, sample, still_life

PLAIN = TraceOptions()


@pytest.fixture(scope="module")
def soldier():
    return sample("Soldier.uc")


def found(*arguments):
    return audit(*arguments).findings


def shown(character, finding, options=PLAIN):
    """The trace of a finding's shot, which must start outside the body."""
    clip = finding.clip and character.rig.clip(finding.clip)
    body = character.body(clip, clip.time_of(finding.frame) if clip else 0)
    assert (body.solids.distances(np.array([finding.origin])) > 0).all()
    return trace(body, Ray.of(finding.origin, finding.direction), options)


def test_the_soldier_is_sound(soldier):
    assert [found(soldier, clip, PLAIN) for clip in soldier.rig.clips] == [[]] * 5


@pytest.mark.parametrize("scale", [1, 0.0254])
def test_a_gap_is_measured_and_shown_in_any_unit(soldier, scale):
    # The thighs end 1 past the knee, and these calves start 6 past it.
    short = changed(changed(soldier, 8, height=8), 9, height=8)
    zones = tuple(replace(z, scale=scale, offset=tuple(np.multiply(z.offset, scale))) for z in short.zones)
    short = replace(short, zones=zones, rig=replace(short.rig, scale=scale))
    findings = found(short, None, PLAIN)
    assert sorted((each.kind, tuple(each.zones)) for each in findings) == [("gap", (4, 8)), ("gap", (5, 9))]
    for finding in findings:
        assert float(re.search(r"up to ([\d.]+)", finding.message)[1]) == pytest.approx(5 * scale, rel=0.15)
        assert not shown(short, finding).hits


def test_a_gap_across_a_joint_is_one_finding(soldier):
    bones = {zone.index: zone.bone for zone in soldier.zones}
    findings = found(changed(changed(soldier, 4, height=6), 8, height=8), None, PLAIN)
    (knee,) = (each for each in findings if set(each.zones) == {4, 8})
    assert {*map(soldier.rig.bone, knee.bones)} == {soldier.rig.bone(bones[4]), soldier.rig.bone(bones[8])}


def test_the_last_zone_of_a_limb_may_leave_a_gap(soldier):
    loose = changed(changed(soldier, 12, offset=(10, 0, 0)), 13, offset=(10, 0, 0))
    assert sorted(tuple(each.zones) for each in found(loose, None, PLAIN)) == [(10, 12), (11, 13)]


@pytest.mark.parametrize("test", ["shape", "distance"])
def test_every_gaps_shot_hits_nothing(soldier, test):
    small = replace(
        soldier, zones=tuple(replace(zone, scale=0.7 if zone.index else 1) for zone in soldier.zones)
    )
    options = TraceOptions(test=test)
    gaps = [each for each in found(small, small.rig.clip("walk"), options) if each.kind == "gap"]
    assert 4 <= len(gaps) < 16
    assert not any(shown(small, each, options).hits for each in gaps)


def test_a_blocked_head_matters_only_where_the_rule_pays_less(soldier):
    tall = changed(soldier, 2, height=22)
    assert not found(tall, None, PLAIN)
    options = TraceOptions(rule="first")
    (finding,) = (each for each in found(tall, None, options) if each.kind == "head_blocked")
    assert finding.zones == [1, 2]
    result = shown(tall, finding, options)
    assert (result.damage, [hit.zone.index for hit in result.hits]) == (100, [2, 1])


def test_a_zone_outside_the_bounds_is_shown_by_a_dropped_shot(soldier):
    tight = changed(soldier, 0, radius=30)
    assert not found(tight, None, PLAIN)
    (finding,) = found(tight, tight.rig.clip("walk"), PLAIN)
    assert finding.kind == "outside_bounds"
    assert {14, 15} <= set(finding.zones)
    assert "not the bounds, so the game would drop" in shown(tight, finding).warnings[0]


def test_a_zone_outside_the_collision(soldier):
    boxed = replace(soldier, actor=replace(soldier.actor, collision_radius=40, collision_height=50))
    (finding,) = found(boxed, None, PLAIN)
    assert (finding.kind, finding.zones) == ("outside_bounds", [1])
    assert "not the collision" in shown(boxed, finding).warnings[0]


def test_areas_are_actors_of_their_own_and_need_no_collision_round_them():
    monster = sample("Ballistic.uc")
    assert found(monster, monster.rig.clip("prone"), PLAIN) == []


def test_the_online_offset_that_it_suggests_mends_the_monster():
    guessed = sample("Monster.uc")
    monster = replace(guessed, rig=replace(guessed.rig, stand_in=False))
    walk = monster.rig.clip("walk")
    (finding,) = found(monster, walk, PLAIN)
    assert finding.kind == "online_head"
    assert [shown(monster, finding, TraceOptions(online=on)).headshot.hit for on in (False, True)] == [
        True,
        False,
    ]
    offset = tuple(map(float, re.findall(r"[XYZ]=([-\d.]+)", finding.cause)))
    assert not found(replace(monster, actor=replace(monster.actor, online_offset=offset)), walk, PLAIN)


@pytest.mark.parametrize(
    ("index", "values", "kind", "zones", "words"),
    [
        (7, {"radius": 7}, "asymmetry", (6, 7), "radius 5 against 7"),
        (7, {"multiplier": 3}, "asymmetry", (6, 7), "multiplier 0.3 against 3"),
        (9, {"bone": ""}, "asymmetry", (8,), "no twin"),
        (8, {"type": "arm"}, "wrong_group", (8,), "of the type PHP_Arm"),
        (1, {"type": "torso"}, "wrong_group", (1,), "no head shot"),
        (1, {"bone": "haed"}, "unreachable", (1,), 'did you mean "head"'),
        (1, {"scale": 0}, "unreachable", (1,), "no volume"),
    ],
)
def test_faults_in_the_numbers(soldier, index, values, kind, zones, words):
    (finding,) = (
        each for each in found(changed(soldier, index, **values), None, PLAIN) if each.kind != "gap"
    )
    assert (finding.kind, tuple(finding.zones)) == (kind, zones)
    assert words in finding.message


def test_a_buried_zone_is_unreachable_unless_it_still_pays(soldier):
    heart = replace(soldier.zones[2], index=16, radius=3, height=3, multiplier=5)
    character = replace(soldier, zones=(*soldier.zones, heart))
    assert not found(character, None, PLAIN)
    findings = found(character, None, TraceOptions(rule="first"))
    assert [tuple(each.zones) for each in findings if each.kind == "unreachable"] == [(16, 2)]


def test_what_rests_on_the_stand_in_says_so_and_advises_no_change(soldier):
    monster = sample("Monster.uc")
    findings = [
        *found(monster, monster.rig.clip("walk"), PLAIN),
        *found(changed(changed(soldier, 8, height=8), 9, height=8), None, PLAIN),
        *found(changed(soldier, 15, bone="Backpack"), None, PLAIN),
    ]
    assert {each.kind for each in findings} == {"online_head", "gap", "unreachable"}
    for each in findings:
        assert "stand-in" in each.message
        assert "own skeleton" in each.cause
        assert not re.search("Set|Rename|Lengthen", each.cause)


def test_checks_that_need_a_mesh_say_what_to_open(soldier):
    unchecked = audit(soldier, None, PLAIN).unchecked
    assert [each.kind for each in unchecked] == ["uncovered", "in_the_air"]
    assert "open the character's model" in unchecked[0].why


@pytest.mark.parametrize("seed", range(4))
def test_unreachable_agrees_with_coverage(seed):
    dice = np.random.default_rng(seed)
    boxes = (
        {"shape": "box", "size": tuple(dice.uniform(0.2, 3, 3)), "offset": tuple(dice.uniform(-1, 1, 3))}
        for _ in range(14)
    )
    character = still_life(*boxes)
    buried = {index for each in found(character, None, PLAIN) for index in each.zones[:1]}
    seen = sum(coverage(character.body(), way, PLAIN, 128).areas for way in dice.normal(size=(20, 3)))
    assert buried
    assert not seen[list(buried)].any()


def test_a_thin_band_between_two_zones_is_reachable():
    ends = ({"shape": "box", "size": (5, 5, 5), "offset": (0, 0, z)} for z in (5.02, -5.02))
    assert not found(still_life(*ends, {"shape": "box", "size": (2, 2, 8)}), None, PLAIN)


def test_zones_that_were_not_shot_at_enough_are_unchecked_and_not_called_buried():
    character = still_life(*({"shape": "sphere", "radius": radius} for radius in (9, *[1] * 150)))
    result = audit(character, None, PLAIN)
    assert len({index for each in result.findings for index in each.zones} - {0}) == 128
    assert "22 more may be buried" in result.unchecked[-1].why


def test_bones_of_no_length_are_no_trouble():
    joints = {"Pelvis": ("", (0, 0, 0)), "Spine": ("Pelvis", (0, 0, 0)), "Head": ("Spine", (0, 0, 9))}
    box = {"shape": "box", "size": (5, 5, 5), "offset": (5 + 1e-13, 0, 0)}
    zones = tuple(Zone(index=index, bone=bone, **box) for index, bone in enumerate(joints))
    result = audit(Character(rig=Rig(skeleton=jointed(joints), up="z"), zones=zones), None, PLAIN)
    assert "gap" in result.checked


def test_progress_can_cancel(soldier):
    shares = []

    def progress(share):
        shares.append(share)
        if share > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        found(soldier, soldier.rig.clip("walk"), PLAIN, progress)
    assert shares == sorted(shares)
    assert len(shares) > 16


@pytest.mark.parametrize("name", SHIPPED)
def test_a_shipped_rig_gives_a_short_true_list(shared, name):
    character = from_corpus(shared, name)
    findings = found(character, next(iter(character.rig.clips), None), PLAIN)
    assert len(findings) <= 1
    assert not any(shown(character, each).hits for each in findings if each.kind == "gap")
