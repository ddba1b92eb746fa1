"""A z-buffer of solids: which one is entered first at each pixel, and how deep."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rayscope.geometry.solids import Solids

_TIE = 0.02
"""Pixels of depth within which the lower row stays in front, so that faces in one plane do not speckle."""
_SINGLE_REACH = 2e4
"""Pixels. Up to this radius single precision, which is twice as quick, is finer than `_TIE`."""


def rasterise_solids(
    solids: Solids, width: int, height: int
) -> tuple[NDArray[np.int16], NDArray[np.float32]]:
    """The nearest one's row or -1, and its depth or infinity, each (height, width).

    The solids lie in the space of `raster.rasterise`: x and y in pixels, and the depth in pixels too.
    """
    rows, depths = np.full((height, width), -1, np.int16), np.full((height, width), np.inf, np.float32)
    extremes = solids.farthest(np.array([[-1.0, 0, 0], [0, -1, 0], [1, 0, 0], [0, 1, 0]]))
    edges = np.rint(extremes[:, range(4), [0, 1, 0, 1]]).clip(0, (width, height) * 2).astype(int)
    for row, (left, top, right, bottom) in enumerate(edges.tolist()):
        if left == right or top == bottom:
            continue
        precision: Any = np.float32 if solids.radii[row] < _SINGLE_REACH else np.float64
        x, y, depth = solids.centres[row].tolist()
        across, down, ahead = solids.axes[row].astype(precision)
        columns = (np.arange(left, right) + (0.5 - x)).astype(precision)
        lines = (np.arange(top, bottom) + (0.5 - y)).astype(precision)
        origins = (down[:, None] * lines)[..., None] + (across[:, None] * columns)[:, None]
        near, far = solids.shapes[row].span(origins, ahead, solids.sizes[row].astype(precision))
        area = slice(top, bottom), slice(left, right)
        nearer = (near <= far) & (near + (depth + _TIE) < depths[area])
        np.copyto(depths[area], near + depth, where=nearer)
        np.copyto(rows[area], row, where=nearer)
    return rows, depths
