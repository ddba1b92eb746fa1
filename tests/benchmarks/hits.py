"""The speed of coverage, arbitrary rays, volleys and the audit, each as a ratio within one run.

The peer is MuJoCo's `mj_multiRay` on the same 20-zone body, and its results must equal ours. It casts
from one point, so for coverage that point is far enough away to send a ray through every pixel. Our
`Targets.cast` is given a separate origin for every ray all the same.
"""

import tracemalloc
from dataclasses import replace
from importlib.resources import files
from itertools import cycle, islice
from pathlib import Path

import numpy as np

from rayscope.geometry.ray import Ray
from rayscope.geometry.transforms import normalised, vec3
from rayscope.hits.audit import audit
from rayscope.hits.coverage import coverage
from rayscope.hits.options import TraceOptions
from rayscope.hits.targets import targets
from rayscope.hits.trace import trace
from rayscope.hits.volley import fire_volley
from rayscope.hits.zone import MOST_ZONES, Zone
from rayscope.scene.opening import open_files
from tests.benchmarks.timing import time_ratio
from tests.geometry.peer import World

SIZE = 512
RAYS = SIZE * SIZE
VIEW = (-1, 0.4, -0.15)
FAR = 1e6
OPTIONS = TraceOptions()


def soldier():
    """The sample's 15 cylinders, and five zones of the other shapes."""
    character = open_files([Path(str(files("rayscope_samples") / "Soldier.uc"))]).setup().character
    more = [
        {"bone": "neck", "shape": "capsule", "radius": 4, "height": 2},
        {"bone": "left_clavicle", "shape": "capsule", "radius": 4.5, "height": 5, "offset": (8, 0, 0)},
        {"bone": "right_clavicle", "shape": "capsule", "radius": 4.5, "height": 5, "offset": (8, 0, 0)},
        {"bone": "pelvis", "shape": "sphere", "radius": 10, "offset": (-5, 0, 0)},
        {"bone": "chest", "shape": "box", "size": (9, 8, 4), "offset": (2, 0, 14)},
    ]
    zones = [
        Zone(index=index, format=character.format, type="torso", **zone)
        for index, zone in enumerate(more, 16)
    ]
    return replace(character, zones=(*character.zones, *zones))


def crowded(character, count=200):
    """Its zones over and over, each shifted a little."""
    dice = np.random.default_rng(0)
    zones = islice(cycle(character.hittable), count)
    shifted = (
        replace(zone, index=index, offset=vec3(zone.offset + dice.uniform(-1, 1, 3)))
        for index, zone in enumerate(zones, 1)
    )
    return replace(character, zones=tuple(shifted))


def peak_megabytes(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def coverage_rows(body, world):
    def ours():
        return coverage(body, VIEW, OPTIONS, SIZE)

    result = ours()
    ticks = (np.arange(SIZE) + 0.5 - SIZE / 2) * result.grid.side / SIZE
    pixels = (
        result.grid.centre
        + ticks[None, :, None] * result.grid.axes[0]
        + ticks[:, None, None] * result.grid.axes[1]
    )
    eye = result.grid.centre - FAR * result.grid.axes[2]
    directions = normalised(pixels.reshape(-1, 3) - eye)
    rows, _ = world.cast(eye, directions)
    # The peer's rays fan out by a few hundredths of a milliradian, which moves a few pixels on edges.
    differing = np.count_nonzero(rows != result.first.ravel())
    assert differing < 1e-3 * np.count_nonzero(rows >= 0), f"{differing} pixels differ from MuJoCo's"
    return [
        (
            "512×512 coverage: rays a second over MuJoCo's",
            time_ratio(lambda: world.cast(eye, directions), ours),
            ">=",
            3.0,
        ),
        ("512×512 coverage: extra MB", peak_megabytes(ours), "<=", 50.0),
    ]


def ray_rows(body, world):
    """Rays in no order, through random points of a cube that just holds the body."""
    centre, radius = body.solids.enclosure
    eye = centre - 4 * radius * normalised(VIEW)
    directions = normalised(centre + np.random.default_rng(1).uniform(-radius, radius, (RAYS, 3)) - eye)
    origins = np.tile(eye, (RAYS, 1))

    def ours():
        return targets(body, OPTIONS).cast(origins, directions)

    result, (rows, distances) = ours(), world.cast(eye, directions)
    assert np.array_equal(result.first, rows), "the first zones differ from MuJoCo's"
    assert np.allclose(result.entry[rows >= 0], distances[rows >= 0]), "the distances differ from MuJoCo's"
    return [
        (
            "262,144 arbitrary rays: rays a second over MuJoCo's",
            time_ratio(lambda: world.cast(eye, directions), ours),
            ">=",
            0.4,
        ),
        ("262,144 arbitrary rays: extra MB", peak_megabytes(ours), "<=", 50.0),
    ]


def volley_rows(body):
    ray, options = Ray.of((150, 0, 80), (-1, 0, 0)), TraceOptions(rule="energy")
    ratio = time_ratio(
        lambda: fire_volley(body, ray, options, pellets=30, spread=5, bodies=5),
        lambda: trace(body, ray, options),
        100,
    )
    return [("30 pellets × 5 bodies: time over one trace's", ratio, "<=", 5.0)]


def scaling_rows(character, body):
    crowd, walk = crowded(character).in_pose(body.pose), character.rig.clip("walk")
    # The same walk, sampled ten times as often.
    slow_walk = replace(walk, rate=(10 * walk.frames - 1) / walk.duration)

    def mapped(subject, size, rule=None):
        return lambda: coverage(subject, VIEW, TraceOptions(rule=rule), size)

    def audited(clip):
        return lambda: audit(character, clip, OPTIONS)

    ratios = {
        "zones (coverage)": time_ratio(mapped(crowd, SIZE), mapped(body, SIZE)),
        "zones (coverage, energy rule)": time_ratio(
            mapped(crowd, SIZE, "energy"), mapped(body, SIZE, "energy")
        ),
        "frames (audit)": time_ratio(audited(slow_walk), audited(walk), 4),
        "pixels (coverage)": time_ratio(mapped(body, round(SIZE * 10**0.5)), mapped(body, SIZE)),
    }
    return [(f"Ten times the {what}: time", ratio, "<=", 12.0) for what, ratio in ratios.items()]


def audit_rows(character):
    """In a crowd nearly every zone is buried and every shot crosses hundreds, which is the worst case."""

    def audited(count):
        crowd = crowded(character, count)
        return lambda: audit(crowd, None, TraceOptions(rule="first"))

    most = audited(MOST_ZONES)
    return [
        ("An audit of 4,096 zones: extra MB", peak_megabytes(most), "<=", 400.0),
        ("Ten times the zones (audit): time", time_ratio(most, audited(MOST_ZONES // 10), 2), "<=", 12.0),
    ]


def measure() -> list[tuple[str, float, str, float]]:
    """Each row is the work, the value measured, "<=" or ">=", and the target."""
    character = soldier()
    body = character.body(character.rig.clip("walk"), 0.2)
    assert len(body.zones) == 20
    world = World(body.solids)
    return [
        *coverage_rows(body, world),
        *ray_rows(body, world),
        *volley_rows(body),
        *scaling_rows(character, body),
        *audit_rows(character),
    ]
