"""Light and lines from a z-buffer alone, so that triangles and every shape are shaded alike.

The arrays are worked on flat, where the sample below is one width on. A row's end then meets the next
row's start, which is harmless in the margin of `Samples`.
"""

import numpy as np
from numpy.typing import NDArray

from rayscope_ui.hits.samples import Depths

SHADES = 64

_LIGHT = (-0.48, -0.58, 0.66)
"""Toward the light: right, down and toward the viewer. It is above the viewer's left shoulder."""
_FAR = 1e12
"""Stands in for an infinite depth, whose differences are no numbers."""
_LEAST_BEND = 0.3
"""Radians from one sample to the next, above which a surface has a crease there."""

Floats32 = NDArray[np.float32]


class Relief:
    def __init__(self, depths: Depths, density: float) -> None:
        self._shape = depths.shape
        step = max(round(density / 2), 1)
        row = step * depths.shape[1]
        padded = np.full(depths.size + 2 * row, _FAR, np.float32)
        depths.ravel().clip(-_FAR, _FAR, out=padded[row:-row])
        padded *= 0.5 / step
        self._here, self._left, self._right, self._above, self._below = (
            padded[row + shift :][: depths.size] for shift in (0, -step, step, -row, row)
        )
        # The normal is (across, down, 1) over its length.
        self._across, self._down = self._right - self._left, self._below - self._above
        self._length_squared = self._across * self._across + self._down * self._down + 1

    @property
    def light(self) -> Floats32:
        """From 0 to 1. It falls where a surface turns away, which also darkens each step in depth."""
        facing = 1 / np.sqrt(self._length_squared)
        lit = (self._across * _LIGHT[0] + self._down * _LIGHT[1] + _LIGHT[2]) * facing
        light: Floats32 = (lit * 0.45 + 0.55) * np.minimum(facing * 4 + 0.25, 1)
        return light.reshape(self._shape)

    @property
    def creases(self) -> NDArray[np.bool_]:
        twice = self._here + self._here
        bend = np.abs(self._left + self._right - twice) + np.abs(self._above + self._below - twice)
        return np.asarray(bend > self._length_squared * (_LEAST_BEND / 2)).reshape(self._shape)


def borders(labels: NDArray[np.integer], density: float) -> NDArray[np.bool_]:
    """Lines about a pixel wide where labels differ, on the side of the greater."""
    flat, step = labels.ravel(), max(round(density), 1)
    least = flat.copy()
    for shift in (step, step * labels.shape[1]):
        np.minimum(least[shift:], flat[:-shift], out=least[shift:])
        np.minimum(least[:-shift], flat[shift:], out=least[:-shift])
    return np.asarray(flat > least).reshape(labels.shape)
