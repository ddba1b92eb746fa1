"""One ray test per shape, in the shape's own space: centred on the origin, its axis along X.

Points, directions and sizes are (x, y, z) triples of separate arrays, so each function broadcasts
over zones, over rays or over both. A size is (half length, radius, radius) for a cylinder or a
capsule, whose caps come on top; (0, radius, radius) for a sphere; and the half edges for a box.

A span is the (near, far) at which an endless line with a unit direction enters and leaves the solid.
From a start inside, near is negative. A touch is a span of no length, and a miss is NaN.
"""

from collections.abc import Callable
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from rayscope.geometry.transforms import Floats

Shape = Literal["cylinder", "box", "capsule", "sphere"]
Triple = tuple[Floats, Floats, Floats] | Floats
Span = tuple[Floats, Floats]

TOUCH = 1e-11
"""Relative rounding within which a line that passes outside still touches."""
PARALLEL = 1e-12
"""A direction with less than this across a face or an axis runs along it."""


def _any(flags: NDArray[np.bool_]) -> bool:
    """Parallel rays share one direction, and on a single flag `any` costs more than a pass over the rays."""
    return bool(flags.any() if flags.ndim else flags)


def _slab(origin: Floats, direction: Floats, half: Floats) -> Span:
    parallel = abs(direction) < PARALLEL
    some_parallel = _any(parallel)
    per_unit = -1 / (direction + parallel if some_parallel else direction)
    middle, reach = origin * per_unit, half * abs(per_unit)
    if some_parallel:
        reach = np.where(parallel, np.where(abs(origin) <= half * (1 + TOUCH), np.inf, np.nan), reach)
    return middle - reach, middle + reach


@np.errstate(invalid="ignore")
def _half_chord(distance_squared: Floats, radius: Floats) -> Floats:
    radius_squared = radius * radius
    room = radius_squared - distance_squared
    # The root of a negative number is the NaN of a miss, at less cost than choosing for each ray.
    return np.sqrt(np.copysign(room, room + TOUCH * radius_squared))


def _tube(origin: Triple, direction: Triple, radius: Floats) -> Span:
    (_, oy, oz), (_, dy, dz) = origin, direction
    across_squared = dy * dy + dz * dz
    parallel = across_squared < PARALLEL * PARALLEL
    some_parallel = _any(parallel)
    per_unit = 1 / np.sqrt(across_squared + parallel if some_parallel else across_squared)
    y, z = dy * per_unit, dz * per_unit
    # Solving from the nearest point, not by the quadratic formula, keeps a far origin exact.
    middle, aside = oy * (-y * per_unit) - oz * (z * per_unit), oy * z - oz * y
    reach = _half_chord(aside * aside, radius) * per_unit
    if some_parallel:
        reach = np.where(parallel, _half_chord(oy * oy + oz * oz, radius) + np.inf, reach)
    return middle - reach, middle + reach


def _overlap(first: Span, second: Span, size: Floats) -> Span:
    near, far = np.maximum(first[0], second[0]), np.minimum(first[1], second[1])
    near = np.where(near <= far + TOUCH * size, near, np.nan)
    return near, np.maximum(near, far)


def sphere_span(origin: Triple, direction: Triple, size: Triple) -> Span:
    (ox, oy, oz), (dx, dy, dz) = origin, direction
    middle = -(ox * dx + oy * dy + oz * dz)
    x, y, z = ox + middle * dx, oy + middle * dy, oz + middle * dz
    reach = _half_chord(x * x + y * y + z * z, size[1])
    return middle - reach, middle + reach


def cylinder_span(origin: Triple, direction: Triple, size: Triple) -> Span:
    return _overlap(_tube(origin, direction, size[1]), _slab(origin[0], direction[0], size[0]), size[1])


def box_span(origin: Triple, direction: Triple, size: Triple) -> Span:
    x, y, z = (_slab(origin[axis], direction[axis], size[axis]) for axis in range(3))
    return _overlap((np.maximum(x[0], y[0]), np.minimum(x[1], y[1])), z, size[2])


def capsule_span(origin: Triple, direction: Triple, size: Triple) -> Span:
    near, far = cylinder_span(origin, direction, size)
    for end in (size[0], -size[0]):
        cap_near, cap_far = sphere_span((origin[0] - end, origin[1], origin[2]), direction, size)
        near, far = np.fmin(near, cap_near), np.fmax(far, cap_far)
    return near, far


def _closest_in_cylinder(point: Triple, size: Triple) -> Triple:
    x, y, z = point
    shrink = _shrink(np.hypot(y, z), size[1])
    return np.clip(x, -size[0], size[0]), y * shrink, z * shrink


def _closest_in_box(point: Triple, size: Triple) -> Triple:
    x, y, z = (np.clip(point[axis], -size[axis], size[axis]) for axis in range(3))
    return x, y, z


def _closest_in_capsule(point: Triple, size: Triple) -> Triple:
    x, y, z = point
    core = np.clip(x, -size[0], size[0])
    shrink = _shrink(np.sqrt((x - core) ** 2 + y * y + z * z), size[1])
    return core + (x - core) * shrink, y * shrink, z * shrink


def _shrink(distance: Floats, radius: Floats) -> Floats:
    return radius / np.maximum(distance, np.maximum(radius, np.finfo(float).tiny))


SPAN: dict[Shape, Callable[[Triple, Triple, Triple], Span]] = {
    "cylinder": cylinder_span,
    "box": box_span,
    "capsule": capsule_span,
    "sphere": sphere_span,
}

CLOSEST: dict[Shape, Callable[[Triple, Triple], Triple]] = {
    "cylinder": _closest_in_cylinder,
    "box": _closest_in_box,
    "capsule": _closest_in_capsule,
    "sphere": _closest_in_capsule,
}
"""The solid's point that is closest to a given one, which is that one itself when it is inside."""


def farthest(shape: Shape, direction: Triple, size: Triple) -> Triple:
    """The solid's point that lies farthest along a unit direction."""
    x, y, z = direction
    end = np.copysign(size[0], x)
    if shape == "box":
        return end, np.copysign(size[1], y), np.copysign(size[2], z)
    if shape == "cylinder":
        to_rim = size[1] / np.maximum(np.hypot(y, z), PARALLEL)
        return end, y * to_rim, z * to_rim
    return end + x * size[1], y * size[1], z * size[1]


def bounding_radius(shape: Shape, size: Triple) -> Floats:
    if shape == "box":
        return np.sqrt(size[0] ** 2 + size[1] ** 2 + size[2] ** 2)
    return np.hypot(size[0], size[1]) if shape == "cylinder" else size[0] + size[1]
