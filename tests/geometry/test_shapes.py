import numpy as np
import pytest

from rayscope.geometry.ray import Ray
from rayscope.geometry.shapes import SHAPES
from rayscope.geometry.solids import Solids
from rayscope.geometry.transforms import normalised, quaternion_matrix
from rayscope.hits.sightlines import Sightlines
from tests.geometry.peer import first_surface

# Each reaches 3 along its X, and 1 along its Y.
SIZES = {"cylinder": (3, 1, 1), "box": (3, 1, 1), "capsule": (2, 1, 1), "sphere": (0, 1, 1)}
every_shape = pytest.mark.parametrize("shape", SIZES)


def random_solids(shapes, dice, spread=2.0):
    sizes = dice.uniform(0.3, 2, (len(shapes), 3))
    for size, shape in zip(sizes, shapes, strict=True):
        size[2] = size[2] if shape == "box" else size[1]
        size[0] *= shape != "sphere"
    turns = quaternion_matrix(dice.normal(size=(len(shapes), 4)))
    return Solids(
        tuple(SHAPES[shape] for shape in shapes), dice.normal(0, spread, (len(shapes), 3)), turns, sizes
    )


def random_rays(dice, count, distance=20.0):
    origins = normalised(dice.normal(size=(count, 3))) * distance
    return origins, normalised(dice.normal(0, 2, (count, 3)) - origins)


def span(shape, origin, direction, length=np.inf, scale=1):
    """One ray's entry and exit, or None. The dense and the culled test must both give it."""
    solid = Solids(
        (SHAPES[shape],), np.zeros((1, 3)), np.eye(3)[None], np.array([SIZES[shape]], float) * scale
    )
    ray = np.array([origin], float), normalised([direction])
    dense = np.ravel(solid.spans(*ray, length))
    # So many copies of the ray are enough to be culled.
    _, _, entries, exits = solid.meetings(*np.repeat(ray, 5000, axis=1), np.full(5000, length))
    assert [*entries[:1], *exits[:1]] == pytest.approx(dense[~np.isnan(dense)])
    return None if np.isnan(dense).all() else tuple(dense)


@every_shape
def test_entry_and_exit_agree_with_mujoco(shape):
    dice = np.random.default_rng(1)
    solids = random_solids([shape] * 5, dice, spread=1)
    origins, directions = random_rays(dice, 400)
    entries, exits = solids.spans(origins, directions)
    rays = list(zip(origins, directions, strict=True))
    for row in range(len(solids)):
        forth = [first_surface(solids, row, origin, heading) for origin, heading in rays]
        back = [40 - first_surface(solids, row, origin + 40 * heading, -heading) for origin, heading in rays]
        np.testing.assert_allclose(entries[row], forth, atol=1e-9)
        np.testing.assert_allclose(exits[row], back, atol=1e-9)
    assert 50 < np.count_nonzero(~np.isnan(entries)) < entries.size - 50


@every_shape
@pytest.mark.parametrize(
    ("origin", "direction", "length", "expected"),
    [
        pytest.param((0, -5, 0), (0, 1, 0), np.inf, (4, 6), id="through"),
        pytest.param((0, 0.5, 0), (0, 1, 0), np.inf, (0, 0.5), id="from inside"),
        pytest.param((0, -5, 0), (0, 1, 0), 4.5, (4, 4.5), id="ending inside"),
        pytest.param((0, -5, 0), (0, 1, 0), 4, (4, 4), id="ending on the surface"),
        pytest.param((0, -5, 0), (0, 1, 0), 3.9, None, id="ending short"),
        pytest.param((0, 1, 0), (0, 1, 0), np.inf, (0, 0), id="leaving from the surface"),
        pytest.param((0, 5, 0), (0, 1, 0), np.inf, None, id="behind"),
        pytest.param((-9, 1.001, 0), (1, 0, 0), np.inf, None, id="beside the axis"),
        pytest.param((0, -5, 1 + 1e-7), (0, 1, 0), np.inf, None, id="only just past"),
        pytest.param((0, -1e9, 0), (0, 1, 0), np.inf, (1e9 - 1, 1e9 + 1), id="from far away"),
        pytest.param((0, -1e9, 1.001), (0, 1, 0), np.inf, None, id="past from far away"),
    ],
)
def test_edge_cases(shape, origin, direction, length, expected):
    assert span(shape, origin, direction, length) == (expected and pytest.approx(expected, abs=1e-6))


@every_shape
def test_a_touch_is_a_hit(shape):
    assert span(shape, (0, -5, 1), (0, 1, 0)) == pytest.approx((4, 6) if shape == "box" else (5, 5))


@every_shape
@pytest.mark.parametrize("tilt", [0, 1e-17, 1e-12, 1e-9])
def test_along_the_axis(shape, tilt):
    expected = (8, 10) if shape == "sphere" else (6, 12)
    assert span(shape, (-9, 0, 0), (1, tilt, 0)) == pytest.approx(expected)


@every_shape
def test_zero_size_is_a_point(shape):
    assert span(shape, (0, -5, 0), (0, 1, 0), scale=0) == (5, 5)
    assert span(shape, (0, -5, 1e-6), (0, 1, 0), scale=0) is None


@pytest.mark.parametrize(("distance", "shift"), [(3, 0), (20, 0), (300, 0), (1e7, 0), (20, 300), (20, 1e7)])
def test_the_cull_loses_no_hit(distance, shift):
    dice = np.random.default_rng(2)
    solids = random_solids(list(SIZES) * 4, dice)
    solids = Solids(solids.shapes, solids.centres + shift, solids.axes, solids.sizes)
    origins, directions = random_rays(dice, 20_000, distance)
    lengths = dice.uniform(0.8, 2, len(origins)) * distance
    expected, _ = solids.spans(origins + shift, directions, lengths)
    rows, rays, entries, _ = solids.meetings(origins + shift, directions, lengths)
    found = np.full(expected.shape, np.nan)
    found[rows, rays] = entries
    assert len(rows) > 5000
    np.testing.assert_allclose(found, expected, atol=1e-4)


def surface_points(solids, dice, count=6000):
    """Found by MuJoCo, from the centre outwards."""
    ways = normalised(dice.normal(size=(count, 3)))
    reaches = np.array([first_surface(solids, 0, solids.centres[0], way) for way in ways])
    return solids.centres[0] + ways * reaches[:, None]


@every_shape
def test_distances_agree_with_a_search_of_the_surface(shape):
    dice = np.random.default_rng(3)
    solids = random_solids([shape], dice, spread=0.5)
    surface = surface_points(solids, dice)
    misses = 0
    for origin, direction in zip(*random_rays(dice, 40, 8), strict=True):
        ray = Ray.of(origin, direction, dice.uniform(4, 14))
        if np.isnan(solids.spans(origin[None], direction[None], ray.length)[0]).all():
            along, on_solid = Sightlines.of([solids], np.zeros(1, int), [ray]).approach(solids)
            searched = np.linalg.norm(ray.at(ray.nearest(surface)) - surface, axis=1).min()
            assert searched - 0.12 < np.linalg.norm(ray.at(along) - on_solid) <= searched + 1e-9
            misses += 1
        searched = (surface @ direction).max()
        assert searched - 1e-9 <= solids.farthest(direction[None])[0, 0] @ direction < searched + 0.12
    assert misses > 10
    assert np.linalg.norm(surface - solids.centres[0], axis=1).max() <= solids.radii[0] + 1e-9
