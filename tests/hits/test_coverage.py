import math
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from rayscope.errors import InputError
from rayscope.geometry.ray import Ray
from rayscope.geometry.transforms import normalised
from rayscope.hits import grid as module
from rayscope.hits.coverage import coverage
from rayscope.hits.options import TraceOptions
from rayscope.hits.reports import coverage_report
from rayscope.hits.targets import targets
from rayscope.hits.trace import trace
from tests.geometry.peer import World
from tests.hits.figures import changed, sample, still_life

RULES = ["sum", "first", "highest", "energy"]


def ray_at(result, row, column):
    across, down = (np.array([column, row]) + 0.5 - result.grid.size / 2) * (
        result.grid.side / result.grid.size
    )
    point = result.grid.centre + across * result.grid.axes[0] + down * result.grid.axes[1]
    return Ray(point - 4 * result.grid.side * result.grid.axes[2], result.grid.axes[2])


@pytest.fixture(scope="module")
def body():
    soldier = changed(sample("Soldier.uc"), 2, shape="box", size=(13, 12, 9))
    soldier = changed(changed(soldier, 4, shape="capsule"), 6, multiplier=0)
    return soldier.body(soldier.rig.clip("crouch"))


@pytest.mark.parametrize(
    ("zone", "direction", "area"),
    [
        ({"shape": "sphere", "radius": 2}, (1, 2, 3), math.pi * 4),
        ({"shape": "cylinder", "radius": 2, "height": 5}, (0, 1, 0), 40),
        ({"shape": "cylinder", "radius": 2, "height": 5}, (1, 0, 0), math.pi * 4),
        ({"shape": "capsule", "radius": 2, "height": 5}, (0, 0, -1), 40 + math.pi * 4),
        ({"shape": "box", "size": (1, 1, 1)}, (1, 1, 1), 4 * math.sqrt(3)),
    ],
)
def test_areas_are_those_of_geometry(zone, direction, area):
    assert coverage(still_life(zone).body(), direction, TraceOptions()).areas == pytest.approx(
        [area], rel=0.01
    )


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("test", ["shape", "distance"])
def test_each_pixel_is_its_rays_trace(body, rule, test):
    options = TraceOptions(rule=rule, test=test)
    result = coverage(body, (-1, 0.6, -0.2), options, size=100)
    pixels = [(row, column) for row in range(3, 100, 9) for column in range(20, 85, 7)]
    rays = [ray_at(result, *pixel) for pixel in pixels]
    cast = targets(body, options).cast(
        np.array([r.origin for r in rays]), np.array([r.direction for r in rays])
    )
    for place, (pixel, ray) in enumerate(zip(pixels, rays, strict=True)):
        traced = trace(body, ray, options)
        first = body.zones.index(traced.hits[0].zone) if traced.hits else -1
        assert result.first[pixel] == cast.first[place] == first
        assert [result.damage[pixel], cast.damage[place]] == pytest.approx([traced.damage] * 2)
        assert result.overlap[pixel] == (sum(hit.damage > 0 for hit in traced.hits) > 1)
    assert len(set(cast.first)) > 6


def test_arbitrary_rays_agree_with_mujoco(body):
    eye = np.array([150.0, 40, 90])
    directions = normalised(np.random.default_rng(0).normal((0, 0, 45), 25, (120_000, 3)) - eye)
    result = targets(body, TraceOptions()).cast(np.tile(eye, (len(directions), 1)), directions)
    rows, distances = World(body.solids).cast(eye, directions)
    np.testing.assert_array_equal(result.first, rows)
    np.testing.assert_allclose(result.entry, np.where(rows < 0, np.inf, distances))


def test_the_map_is_upright_and_a_tie_goes_to_the_lower_index():
    box = {"shape": "box", "size": (1, 1, 1)}
    character = still_life(box, box | {"offset": (3, 0, 3)}, box | {"size": (0.5, 1, 0.5)})
    result = coverage(character.body(), (0, 1, 0), TraceOptions(), size=20, up=(0, 0, 1))
    assert (result.first[16, 3], result.first[3, 16], result.first[3, 3]) == (0, 1, -1)
    assert result.shares == pytest.approx([0.5, 0.5, 0])
    assert coverage(character.body(), (0.2, 1, 0.1), TraceOptions()).areas[2] == 0
    assert not result.first.flags.writeable


@pytest.mark.parametrize("rule", RULES)
def test_bands_leave_no_seam(body, rule, monkeypatch):
    whole = coverage(body, (1, 1, 0), TraceOptions(rule=rule), size=150)
    monkeypatch.setattr(module, "BAND_VALUES", 5000)
    banded = coverage(body, (1, 1, 0), TraceOptions(rule=rule), size=150)
    for name in ("first", "damage", "overlap"):
        np.testing.assert_array_equal(getattr(banded, name), getattr(whole, name))


def test_the_largest_map_needs_little_beyond_itself(body):
    tracemalloc.start()
    result = coverage(body, (1, 0, 0), TraceOptions(), size=4096)
    coverage_report(result)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak - result.first.nbytes - result.damage.nbytes - result.overlap.nbytes < 50e6


@pytest.mark.parametrize("radius", [1e-30, 1e24])
def test_areas_hold_at_any_size(radius):
    result = coverage(
        still_life({"shape": "sphere", "radius": radius}).body(), (1, 0, 0), TraceOptions(), 128
    )
    assert result.areas[0] / radius**2 == pytest.approx(math.pi, rel=0.01)


def test_no_zones_and_bad_input(body):
    bare = replace(body.character, zones=()).body()
    assert coverage_report(coverage(bare, (1, 0, 0), TraceOptions(), size=8)).silhouette == 0
    assert targets(bare, TraceOptions(rule="energy")).cast(
        np.zeros((1, 3)), np.eye(3)[:1]
    ).first.tolist() == [-1]
    with pytest.raises(InputError, match="size must be 1 to 4096"):
        coverage(body, (1, 0, 0), TraceOptions(), size=4097)
    with pytest.raises(InputError, match="direction"):
        coverage(body, (0, 0, 0), TraceOptions())


@pytest.mark.parametrize("rule", ["highest", "energy"])
def test_a_deep_pile_of_zones_pays_as_its_traces_do(rule):
    dice = np.random.default_rng(2)
    zones = [
        {
            "shape": "sphere",
            "radius": 3,
            "type": dice.choice(["head", "torso"]),
            "offset": tuple(dice.integers(-2, 3, 3).tolist()),
            "multiplier": float(dice.integers(-2, 3)),
            "strength": float(dice.choice([0, 2, 8, 1e12], p=[0.1, 0.4, 0.45, 0.05])),
        }
        for _ in range(60)
    ]
    pile, options = still_life(*zones).body(), TraceOptions(rule=rule)
    result = coverage(pile, (1, 0.3, 0.2), options, size=9)
    rays = [ray_at(result, *pixel) for pixel in np.ndindex(9, 9)]
    cast = targets(pile, options).cast(
        np.array([r.origin for r in rays]), np.array([r.direction for r in rays])
    )
    traces = [trace(pile, ray, options) for ray in rays]
    assert result.damage.ravel().tolist() == cast.damage.tolist() == [each.damage for each in traces]
    assert result.overlap.ravel().tolist() == [sum(hit.damage != 0 for hit in t.hits) > 1 for t in traces]
    assert max(len(each.hits) for each in traces) > 30
