"""Cutting a mesh's polygons into triangles."""

import numpy as np

from rayscope.errors import InputError
from rayscope.geometry.transforms import Floats, Indices

_MOST_TESTS = 5_000_000
"""Of a corner against a triangle, in all the concave polygons of one mesh."""

_Point = tuple[float, float]


def triangulated(vertices: Floats, corners: Indices, sizes: Indices) -> Indices:
    """The polygons' corners in a row, and how many each has → (triangles, 3)."""
    firsts, counts = np.cumsum(sizes) - sizes, np.maximum(sizes - 2, 0)
    polygons, rows = np.repeat(np.arange(len(sizes)), counts), np.cumsum(counts) - counts
    steps = np.arange(len(polygons)) - rows[polygons]
    fans = np.column_stack([np.zeros_like(steps), steps + 1, steps + 2])
    faces: Indices = corners[firsts[polygons, None] + fans]
    # A fan from the first corner is right unless one of its triangles folds back over the others.
    a, b, c = vertices[faces.T]
    areas = np.cross(b - a, c - a)
    normals = np.column_stack([np.bincount(polygons, each, len(sizes)) for each in areas.T])
    folded = np.unique(polygons[(areas * normals[polygons]).sum(axis=1) < 0])
    clipper = _EarClipper()
    for polygon in folded.tolist():
        ring, axis = corners[firsts[polygon] :][: sizes[polygon]], np.abs(normals[polygon]).argmax()
        flat = vertices[ring][:, [(axis + 1) % 3, (axis + 2) % 3]] * (np.sign(normals[polygon, axis]), 1)
        faces[rows[polygon] :][: counts[polygon]] = ring[
            clipper.triangles([(x, y) for x, y in flat.tolist()])
        ]
    return faces


def _turn(a: _Point, b: _Point, c: _Point) -> float:
    """Above 0 when anticlockwise."""
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


class _EarClipper:
    def __init__(self) -> None:
        self._tests = 0

    def triangles(self, points: list[_Point]) -> list[list[int]]:
        """Of an anticlockwise polygon. One that crosses itself still gets its full number of triangles."""
        ring, found, at, misses = list(range(len(points))), [], 0, 0
        while len(ring) > 2:
            ear = [ring[(at + step) % len(ring)] for step in (-1, 0, 1)]
            if misses == len(ring) or self._is_ear(ear, points):
                found.append(ear)
                del ring[at]
                misses = 0
            else:
                at, misses = at + 1, misses + 1
            at %= len(ring)
        return found

    def _is_ear(self, corners: list[int], points: list[_Point]) -> bool:
        a, b, c = (points[each] for each in corners)
        self._tests += len(points)
        if self._tests > _MOST_TESTS:
            raise InputError("its concave polygons have too many corners; export it with triangles")
        return _turn(a, b, c) > 0 and not any(
            _turn(c, a, point) >= 0 and _turn(a, b, point) >= 0 and _turn(b, c, point) >= 0
            for point in points
            if point not in (a, b, c)
        )
