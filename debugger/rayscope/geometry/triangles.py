"""Rays against two-sided triangles. For a whole grid of parallel rays, `raster.py` is far quicker."""

import numpy as np
from numpy.typing import ArrayLike

from rayscope.geometry.ray import Ray
from rayscope.geometry.transforms import Floats, Indices, floats, normalised

_PAIRS_AT_ONCE = 1 << 16


def first_hit(ray: Ray, vertices: Floats, faces: Indices) -> tuple[float, int] | None:
    """How far along the ray the nearest triangle is, and its row in the faces."""
    (distance,), (triangle,) = first_hits(ray.origin, ray.direction, vertices, faces, ray.length)
    return None if triangle < 0 else (float(distance), int(triangle))


def first_hits(
    origins: ArrayLike, directions: ArrayLike, vertices: Floats, faces: Indices, length: float = np.inf
) -> tuple[Floats, Indices]:
    """For (rays, 3) origins and unit directions, or one of either for all: distances and triangles.

    A miss has an infinite distance and the triangle -1.
    """
    starts, headings = np.broadcast_arrays(*np.atleast_2d(floats(origins), floats(directions)))
    distances, triangles = np.full(len(starts), np.inf), np.full(len(starts), -1)
    across = normalised(np.cross(headings, np.eye(3)[np.abs(headings).argmin(axis=1)]))
    axes = np.stack([across, np.cross(headings, across), headings])
    points, corners = np.ascontiguousarray(vertices.T), np.ascontiguousarray(faces.T)
    at_once = max(_PAIRS_AT_ONCE // max(len(vertices), len(faces), 1), 1)
    for first in range(0, len(starts), at_once):
        batch = slice(first, first + at_once)
        rays, met, depths = _crossings(starts[batch], axes[:, batch], points, corners)
        order = np.flatnonzero((depths >= 0) & (depths <= length))
        order = order[np.argsort(depths[order], kind="stable")]
        hit, nearest = np.unique(rays[order], return_index=True)
        distances[first + hit], triangles[first + hit] = depths[order[nearest]], met[order[nearest]]
    return distances, triangles


def _crossings(
    starts: Floats, axes: Floats, points: Floats, corners: Indices
) -> tuple[Indices, Indices, Floats]:
    """Each ray and triangle that its line passes through, with the distance.

    Seen along the ray, the line is the point (0, 0). Triangles that share an edge work out the same
    number for it, so no ray slips between them.
    """
    offsets = points[:, None] - starts.T[..., None]
    x, y, z = (
        offsets[0] * axis[:, :1] + offsets[1] * axis[:, 1:2] + offsets[2] * axis[:, 2:] for axis in axes
    )
    sides = sum(side.view(np.uint8) << bit for bit, side in enumerate((x > 0, x < 0, y > 0, y < 0)))
    first, second, third = (np.take(sides, corner, axis=1) for corner in corners)
    rays, met = np.nonzero(first & second & third == 0)
    x, y, z = (each[rays, corners[:, met]] for each in (x, y, z))
    shares = x[[1, 2, 0]] * y[[2, 0, 1]] - x[[2, 0, 1]] * y[[1, 2, 0]]
    inside = (shares.min(axis=0) >= 0) != (shares.max(axis=0) <= 0)
    shares, z = shares[:, inside], z[:, inside]
    return rays[inside], met[inside], (shares * z).sum(axis=0) / shares.sum(axis=0)
