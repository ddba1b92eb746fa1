"""A ray with an origin, a unit direction and a length."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from rayscope.errors import InputError
from rayscope.geometry.transforms import Floats, floats, normalised
from rayscope.values import require_finite, require_positive


@dataclass(frozen=True, eq=False)
class Ray:
    origin: Floats
    direction: Floats
    length: float = math.inf

    @classmethod
    def of(cls, origin: ArrayLike, direction: ArrayLike, length: float | None = None) -> Self:
        """From a user's numbers: checked, normalised, and endless without a length."""
        start, heading = floats(origin), floats(direction)
        for name, vector in (("origin", start), ("direction", heading)):
            if vector.shape != (3,):
                raise InputError(f"{name} must be three numbers")
            require_finite(name, *vector.tolist())
        if not heading.any():
            raise InputError("direction must not be zero")
        if length is not None:
            require_positive("length", length)
        return cls(start, normalised(heading), math.inf if length is None else float(length))

    def at(self, distance: ArrayLike) -> Floats:
        """(...) distances → (..., 3) points."""
        return self.origin + floats(distance)[..., None] * self.direction

    def nearest(self, points: Floats) -> Floats:
        """(..., 3) points → how far along the ray its nearest point to each is, ends included."""
        return np.clip((points - self.origin) @ self.direction, 0.0, self.length)
