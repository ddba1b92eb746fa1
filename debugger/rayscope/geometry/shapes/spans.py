"""Where a line crosses a slab or a tube: what the shapes' ray tests are made of."""

import numpy as np
from numpy.typing import NDArray

from rayscope.geometry.shapes.shape import Span, Triple
from rayscope.geometry.transforms import Floats

TOUCH = 1e-11
"""Relative rounding within which a line that passes outside still touches."""
PARALLEL = 1e-12
"""A direction with less than this across a face or an axis runs along it."""


def _any(flags: NDArray[np.bool_]) -> bool:
    """Parallel rays share one direction, and on a single flag `any` costs more than a pass over the rays."""
    return bool(flags.any() if flags.ndim else flags)


def slab(origin: Floats, direction: Floats, half: Floats) -> Span:
    parallel = abs(direction) < PARALLEL
    some_parallel = _any(parallel)
    per_unit = -1 / (direction + parallel if some_parallel else direction)
    middle, reach = origin * per_unit, half * abs(per_unit)
    if some_parallel:
        reach = np.where(parallel, np.where(abs(origin) <= half * (1 + TOUCH), np.inf, np.nan), reach)
    return middle - reach, middle + reach


@np.errstate(invalid="ignore")
def half_chord(distance_squared: Floats, radius: Floats) -> Floats:
    radius_squared = radius * radius
    room = radius_squared - distance_squared
    # The root of a negative number is the NaN of a miss, at less cost than choosing for each ray.
    return np.sqrt(np.copysign(room, room + TOUCH * radius_squared))


def tube(origin: Triple, direction: Triple, radius: Floats) -> Span:
    (_, oy, oz), (_, dy, dz) = origin, direction
    across_squared = dy * dy + dz * dz
    parallel = across_squared < PARALLEL * PARALLEL
    some_parallel = _any(parallel)
    per_unit = 1 / np.sqrt(across_squared + parallel if some_parallel else across_squared)
    y, z = dy * per_unit, dz * per_unit
    # Solving from the nearest point, not by the quadratic formula, keeps a far origin exact.
    middle, aside = oy * (-y * per_unit) - oz * (z * per_unit), oy * z - oz * y
    reach = half_chord(aside * aside, radius) * per_unit
    if some_parallel:
        reach = np.where(parallel, half_chord(oy * oy + oz * oz, radius) + np.inf, reach)
    return middle - reach, middle + reach


def overlap(first: Span, second: Span) -> Span:
    return np.maximum(first[0], second[0]), np.minimum(first[1], second[1])
