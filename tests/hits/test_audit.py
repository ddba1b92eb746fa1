import re
from dataclasses import replace

import numpy as np
import pytest

from rayscope.geometry.ray import Ray
from rayscope.hits.audit import audit
from rayscope.hits.options import TraceOptions
from rayscope.hits.trace import trace
from rayscope.progress import Cancelled
from tests.hits.figures import SHIPPED, changed, from_corpus, sample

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
    assert 6 < len(gaps) < 16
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
    monster = sample("Monster.uc")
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
        (13, {"bone": ""}, "asymmetry", (12,), "no twin"),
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
    assert len(findings) <= 8
    assert not any(shown(character, each).hits for each in findings if each.kind == "gap")
