import math

import numpy as np
import pytest

from rayscope.errors import InputError
from rayscope.geometry.ray import Ray
from rayscope.hits.options import TraceOptions
from rayscope.hits.rounds import ROUNDS
from rayscope.hits.strategies import strategy_work
from rayscope.hits.trace import trace
from rayscope.hits.volley import fire_volley
from tests.hits.figures import sample, still_life

RAY = Ray.of((150, 10, 80), (-1, -0.05, -0.02))


def traces(volley, pellet):
    """The pellet at each body in turn, as single rays."""
    rays = (Ray(RAY.origin - offset, volley.directions[pellet]) for offset in volley.offsets)
    return [trace(volley.body, ray, volley.options) for ray in rays]


@pytest.mark.parametrize("name", ["buck", "7.62"])
def test_energy_goes_on_into_the_next_body(name):
    fired = ROUNDS[name]
    volley = fire_volley(
        sample("Ballistic.uc").body(), RAY, TraceOptions(round=fired), pellets=20, spread=9, bodies=5
    )
    for pellet in range(20):
        energy, damage, expected, stop = fired.energy, fired.damage, np.zeros(5), math.inf
        for place, hit in ((at, hit) for at, each in enumerate(traces(volley, pellet)) for hit in each.hits):
            expected[place] += math.floor(
                damage * (fired.head_multiplier if hit.zone.type == "head" else 1) + 0.5
            )
            loss = hit.zone.strength * math.pi * fired.diameter**2 / 4
            if loss >= energy:
                stop = hit.entry
                break
            damage, energy = damage * math.sqrt((energy - loss) / energy), energy - loss
        assert volley.paid[..., pellet].sum(axis=1).tolist() == expected.tolist()
        assert volley.stops[pellet] == pytest.approx(stop)
    assert name == "buck" or volley.body_damage[2] > 0


@pytest.mark.parametrize("rule", ["sum", "first", "highest"])
def test_other_rules_stop_a_pellet_in_the_first_body_that_it_meets(rule):
    volley = fire_volley(
        sample("Soldier.uc").body(), RAY, TraceOptions(rule=rule), pellets=15, spread=12, bodies=3
    )
    for pellet in range(15):
        struck = [(at, each) for at, each in enumerate(traces(volley, pellet)) if each.hits][:1]
        assert volley.stopped_in[pellet] == (struck[0][0] if struck else -1)
        assert volley.paid[..., pellet].sum() == pytest.approx(sum(each.damage for _, each in struck))
    assert {0, -1} <= set(volley.stopped_in)


def test_pellets_fill_the_cone_evenly_and_follow_the_seed():
    def directions(seed, pellets=30):
        return fire_volley(
            still_life().body(), RAY, TraceOptions(), pellets=pellets, spread=10, seed=seed
        ).directions

    angles = np.degrees(np.arccos(np.vstack([directions(seed) for seed in range(40)]) @ RAY.direction))
    assert 9.9 < angles.max() <= 10
    assert np.mean(angles < 5) == pytest.approx(0.25, abs=0.04)
    np.testing.assert_allclose(directions(1)[:9], directions(1, pellets=9))


def test_the_strategies_counts():
    options = TraceOptions(rule="energy", round=ROUNDS["7.62"])
    volley = fire_volley(sample("Ballistic.uc").body(), RAY, options, pellets=4, spread=0, bodies=2)
    counts = [(w.bone_transforms, w.shape_tests, w.spawned_objects, w.hits) for w in strategy_work(volley)]
    # Each of 4 pellets crosses one of the 3 areas in each of 2 bodies. One area is on a bone.
    assert counts == [(8, 24, 0, 8), (2, 32, 0, 8), (2, 32, 6, 8)]


def test_a_pre_test_saves_work_on_pellets_that_fly_wide():
    volley = fire_volley(sample("Soldier.uc").body(), RAY, TraceOptions(), pellets=30, spread=40, bodies=5)
    recomputed, cached, attached = strategy_work(volley)
    assert recomputed.hits == cached.hits == volley.zone_pellets.sum()
    assert recomputed.shape_tests > 2 * cached.shape_tests > 2 * attached.shape_tests


@pytest.mark.parametrize(
    "bad", [{"pellets": 0}, {"pellets": 31}, {"bodies": 6}, {"spread": -1}, {"spread": 90}]
)
def test_limits(bad):
    with pytest.raises(InputError, match=f"{next(iter(bad))} must be"):
        fire_volley(still_life().body(), RAY, TraceOptions(), **bad)
