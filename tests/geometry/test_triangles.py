"""Rays and the z-buffer, against solving each triangle's equations and against exact arithmetic."""

import hashlib
import tracemalloc

import numpy as np
import pytest

from rayscope.geometry.raster import rasterise
from rayscope.geometry.ray import Ray
from rayscope.geometry.transforms import normalised
from rayscope.geometry.triangles import first_hit, first_hits

SQUARE = np.array([[0, 1, 2], [2, 3, 0]])


def solved(origin, direction, corners):
    """The distance to each of (triangles, 3, 3), or infinity."""
    a, b, c = corners.transpose(1, 0, 2)
    system = np.stack([b - a, c - a, np.broadcast_to(-direction, a.shape)], axis=-1)
    u, v, distance = np.linalg.solve(system, (origin - a)[..., None])[..., 0].T
    return np.where((u >= 0) & (v >= 0) & (u + v <= 1) & (distance >= 0), distance, np.inf)


def test_rays_stop_at_the_nearest_triangle_ahead():
    chance = np.random.default_rng(1)
    vertices, faces = chance.normal(size=(3000, 3)), np.arange(3000).reshape(-1, 3)
    origins, directions = chance.normal(size=(100, 3)) * 2, normalised(chance.normal(size=(100, 3)))
    expected = np.array([solved(*ray, vertices[faces]) for ray in zip(origins, directions, strict=True)])
    distances, triangles = first_hits(origins, directions, vertices, faces)
    assert 10 < np.isinf(distances).sum() < 90
    assert distances == pytest.approx(expected.min(axis=1))
    assert (triangles == np.where(np.isinf(distances), -1, expected.argmin(axis=1))).all()


def test_a_ray_has_a_length_and_cannot_slip_through_an_edge():
    vertices = np.array([[0, 0, 0], [0.3, 0, 0], [0.3, 0.7, 0], [0, 0.7, 0]])
    assert first_hit(Ray.of((0.2, 0.1, 2), (0, 0, -1)), vertices, SQUARE) == (pytest.approx(2), 0)
    assert first_hit(Ray.of((0.2, 0.1, 2), (0, 0, -1), 1.9), vertices, SQUARE) is None
    assert first_hit(Ray.of((-1, 0.1, 0), (1, 0, 0)), vertices, SQUARE) is None
    assert first_hit(Ray.of((0, 0, 0), (1, 0, 0)), vertices[:0], SQUARE[:0]) is None
    on_edge = np.linspace(0.01, 0.99, 500)[:, None] * vertices[2]
    direction = normalised((1, 2, 3))
    assert first_hits(on_edge - direction, direction, vertices, SQUARE)[0] == pytest.approx(np.ones(500))


def test_pixels_hold_what_rays_through_their_centres_meet():
    chance = np.random.default_rng(2)
    centres = np.repeat(chance.uniform((-5, -5, 1), (45, 35, 9), (150, 3)), 3, axis=0)
    points = np.rint((centres + chance.normal(size=(450, 3)) * (5, 5, 0.2)) * 16) / 16
    faces = np.arange(450).reshape(-1, 3)
    raster = rasterise(points, faces, 40, 30)
    # A centre on a left or top edge is inside, so a ray a hair to the right and below sees the same.
    rows, columns = np.indices((30, 40)).reshape(2, -1)
    origins = np.column_stack([columns + 0.5 + 1e-7, rows + 0.5 + 1e-11, np.zeros(1200)])
    distances, triangles = first_hits(origins, (0, 0, 1), points, faces)
    assert 0.5 < raster.covered.mean() < 0.98
    assert (raster.triangles.ravel() == triangles).all()
    assert raster.depth.ravel() == pytest.approx(distances, abs=1e-5)


@pytest.mark.parametrize("size", [12, 12.3, 1e5, 1e11, 1e300])
def test_a_fan_covers_each_pixel_once_at_any_zoom(size):
    rim = [(1, 0), (1, 1), (0.3, 1), (-1, 1), (-1, -0.7), (-1, -1), (0, -1), (1, -1)]
    points = np.array([(8.5 + x * size, 8.5 + y * size, 0) for x, y in [*rim, (0, 0)]])
    faces = np.array([(8, place, (place + 1) % 8) for place in range(8)])
    assert (sum(rasterise(points, face[None], 16, 16).covered.astype(int) for face in faces) == 1).all()


def test_huge_triangles_take_little_more_memory_than_the_image():
    corners = [[-1e6, -1e6, 0], [1e6, -1e6, 0], [0, 1e6, 0]]
    points = np.concatenate([np.add(corners, (0, 0, 60 - layer)) for layer in range(60)])
    tracemalloc.start()
    raster = rasterise(points, np.arange(180).reshape(-1, 3), 600, 400)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (raster.triangles == 59).all()
    assert peak < 8 << 20


def test_nothing_to_draw():
    line = np.array([[0.5, 0.5, 0], [2.5, 2.5, 0], [1.5, 1.5, 1]])
    for points, faces in ((line, SQUARE[:1]), (line[:0], SQUARE[:0])):
        raster = rasterise(points, faces, 3, 4)
        assert (raster.triangles.tolist(), raster.depth.min()) == ([[-1] * 3] * 4, np.inf)


def test_every_machine_gives_the_same_bits():
    points = np.arange(900).reshape(-1, 3) ** 2 % 1009 / 7
    raster = rasterise(points, np.arange(300).reshape(-1, 3), 128, 128)
    digest = hashlib.sha256(raster.triangles.astype("<i8").tobytes() + raster.depth.astype("<f8").tobytes())
    assert digest.hexdigest()[:16] == "abc8a00f6f486a26"
