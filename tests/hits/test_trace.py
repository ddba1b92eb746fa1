"""Expected values are worked out by hand from bodies simple enough for it."""

import math

import numpy as np
import pytest

from rayscope.games.unreal2.head_check import check_head
from rayscope.games.unreal2.pawn import Pawn
from rayscope.games.unreal2.zone_formats import AREA_FORMAT, HITPOINT_FORMAT
from rayscope.geometry.ray import Ray
from rayscope.hits.character import Character
from rayscope.hits.options import TraceOptions
from rayscope.hits.reports import head_report, trace_report
from rayscope.hits.rounds import ROUNDS
from rayscope.hits.trace import trace
from rayscope.hits.zone import Zone
from rayscope.reports import plain
from rayscope.rig.rig import Rig, Socket
from rayscope.rig.skeleton import Skeleton

POST = Skeleton(("root",), (-1,), np.eye(4)[None])


def body(*zones, actor=None, squared=False, **rig):
    zones = tuple(
        Zone(**{"index": i, "format": HITPOINT_FORMAT, "bone": "ROOT"} | z) for i, z in enumerate(zones, 1)
    )
    rig = Rig(**{"skeleton": POST, "up": "z"} | rig)
    return Character(
        rig=rig,
        zones=zones,
        format=zones[0].format if zones else HITPOINT_FORMAT,
        actor=actor or Pawn(),
        squared_radius=squared,
    ).body()


def disc(x, multiplier, **more):
    return {"radius": 2, "height": 1, "offset": (x, 0, 0), "multiplier": multiplier, **more}


ROW = disc(20, 2), disc(10, 0.29), disc(30, 2)
ALONG = Ray.of((0, 0, 0), (5, 0, 0))


@pytest.mark.parametrize(
    ("rule", "paid"),
    [("sum", [29, 200, 200]), ("first", [pytest.approx(29), 0, 0]), ("highest", [0, 200, 0])],
)
def test_hits_come_in_order_and_pay_by_the_rule(rule, paid):
    result = trace(body(*ROW), ALONG, TraceOptions(rule=rule, health=400))
    assert [(hit.zone.index, hit.entry, hit.exit) for hit in result.hits] == [
        (2, 9, 11),
        (1, 19, 21),
        (3, 29, 31),
    ]
    assert [hit.damage for hit in result.hits] == paid
    assert result.shots_to_kill == {"sum": 1, "first": 14, "highest": 2}[rule]


def test_a_ray_that_starts_and_ends_inside():
    result = trace(body(*ROW), Ray.of((10, 0, 0), (1, 0, 0), 10), TraceOptions())
    assert [(hit.entry, hit.exit) for hit in result.hits] == [(0, 1), (9, 10)]
    assert [(miss.miss_by, miss.distance_squared) for miss in result.misses] == [(pytest.approx(9), 100)]


def test_a_tie_goes_to_the_lower_index():
    result = trace(body(disc(10, 1), disc(10, 3)), ALONG, TraceOptions(rule="first"))
    assert [(hit.zone.index, hit.damage) for hit in result.hits] == [(1, 100), (2, 0)]


def test_a_touch_hits_the_shape_but_fails_the_strict_distance_test():
    grazing = Ray.of((10, 2, -5), (0, 0, 1))
    (hit,) = trace(body(disc(10, 1)), grazing, TraceOptions()).hits
    assert hit.tests_disagree
    assert not trace(body(disc(10, 1)), grazing, TraceOptions(test="distance")).hits


def test_a_squared_radius_is_rooted_before_the_scale():
    zone = {"radius": 9, "height": 1, "scale": 2}
    across = Ray.of((0, -50, 0), (0, 1, 0))
    assert trace(body(zone, squared=True), across, TraceOptions()).hits[0].entry == 44
    assert trace(body(zone), across, TraceOptions()).hits[0].entry == 32


def test_the_bounds_are_no_hit_and_warn_when_they_are_missed():
    bounds = {"index": 0, "radius": 5, "height": 5, "multiplier": 0}
    result = trace(body(bounds, disc(10, 1)), Ray.of((10, -9, 0), (0, 1, 0)), TraceOptions())
    assert ([hit.zone.index for hit in result.hits], result.misses) == ([2], ())
    assert "not the bounds" in result.warnings[0]
    assert not trace(body(bounds, disc(10, 1)), ALONG, TraceOptions()).warnings


def test_sockets_the_bone_map_and_the_placement_move_a_zone():
    socket = Socket("muzzle", "root", (10, 0, 0), (0, 90, 0))
    placed = body(
        disc(5, 1, bone="gun"), sockets=(socket,), bone_map={"GUN": "muzzle"}, position=(100, 0, 0), yaw=90
    )
    assert placed.solids.centres[0] == pytest.approx((95, 10, 0))


def test_energy_agrees_with_a_walk_through_the_areas():
    strengths = [2.0, 1.0, 3.0, 8.0]
    areas = [
        disc(10 * n, 1, format=AREA_FORMAT, bone="", strength=s, type="head" if n == 2 else "torso")
        for n, s in enumerate(strengths, 1)
    ]
    for fired in ROUNDS.values():
        damage, energy, expected = fired.damage, fired.mass * fired.speed**2 / 2000, []
        for area in areas:
            expected.append(
                math.floor(damage * (fired.head_multiplier if area["type"] == "head" else 1) + 0.5)
            )
            left = max(energy - area["strength"] * math.pi * fired.diameter**2 / 4 * fired.expansion, 0)
            damage, energy = damage * math.sqrt(left / energy) if left else 0, left
        assert [hit.damage for hit in trace(body(*areas), ALONG, TraceOptions(round=fired)).hits] == expected


HEAD = Pawn(
    head_bone="root", head_radius=5, head_height=2, head_scale=2, collision_radius=20, collision_height=30,
    online_offset=(10, 0, 5), online_scale=1.5,
)  # fmt: skip


@pytest.mark.parametrize(
    ("loc", "branch", "distance_squared", "hit"),
    [
        ((4, 6, 3), "behind", 45, True),
        ((4, -50, 9), "along", 81, True),
        ((4, -50, 10), "along", 100, False),
        ((4, -108, 0), "beyond", 64, True),
        ((4, -130, 0), "beyond", 900, False),
    ],
)
def test_each_branch_of_the_head_check(loc, branch, distance_squared, hit):
    check = check_head(HEAD, body(actor=HEAD), Ray.of(loc, (0, 3, 0)), TraceOptions())
    assert plain(head_report(check)) == {
        "hit": hit,
        "centre": [4, 0, 0],
        "distance_squared": distance_squared,
        "threshold": 100,
        "branch": branch,
        "checked": True,
    }


def test_online_the_sphere_turns_with_the_actor_and_melee_widens_it():
    options = TraceOptions(online=True, additional_scale=1.25)
    report = plain(head_report(check_head(HEAD, body(actor=HEAD, yaw=90), ALONG, options)))
    assert report["centre"] == pytest.approx([0, 10, 35])
    assert report["threshold"] == (5 * 2 * 1.25 * 1.5) ** 2


def test_a_decapitated_body_has_no_numbers():
    report = plain(head_report(check_head(HEAD, body(actor=HEAD), ALONG, TraceOptions(decapitated=True))))
    assert report == dict.fromkeys(("centre", "distance_squared", "threshold", "branch")) | {
        "hit": False,
        "checked": True,
    }


def test_a_shot_past_the_collision_is_never_checked_though_it_crosses_the_head():
    head = plain(trace_report(trace(body(actor=HEAD), Ray.of((4, -90, -3), (0, 1, 0)), TraceOptions())))[
        "headshot"
    ]
    assert (head["checked"], head["hit"], head["distance_squared"]) == (False, False, 9)
