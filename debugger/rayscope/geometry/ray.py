"""A ray with an origin, a unit direction and a length."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from rayscope.errors import InputError
from rayscope.geometry.transforms import Floats, floats, normalised
from rayscope.values import require_finite, require_positive


def _checked(name: str, numbers: ArrayLike) -> Floats:
    try:
        x, y, z = map(float, floats(numbers).tolist())
    except (TypeError, ValueError):
        raise InputError(f"{name} must be three numbers") from None
    require_finite(name, x, y, z)
    return floats((x, y, z))


@dataclass(frozen=True, eq=False)
class Ray:
    origin: Floats
    direction: Floats
    length: float = math.inf

    @classmethod
    def of(
        cls,
        origin: ArrayLike,
        direction: ArrayLike,
        length: float | None = None,
        names: tuple[str, str] = ("origin", "direction"),
    ) -> Self:
        """From a user's numbers, which go by `names`: checked, normalised, and endless without a length."""
        start, heading = map(_checked, names, (origin, direction))
        if not heading.any():
            raise InputError(f"{names[1]} must not be zero")
        if length is not None:
            require_positive("length", length)
        return cls(start, normalised(heading), math.inf if length is None else float(length))

    def at(self, distance: ArrayLike) -> Floats:
        """(...) distances → (..., 3) points."""
        return self.origin + floats(distance)[..., None] * self.direction

    def nearest(self, points: Floats) -> Floats:
        """(..., 3) points → how far along the ray its nearest point to each is, ends included."""
        return np.clip((points - self.origin) @ self.direction, 0.0, self.length)
