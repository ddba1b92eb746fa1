"""A cylinder. Its size is half its length, and its radius twice."""

import math

import numpy as np

from rayscope.geometry.shapes.shape import Outline, Shape, Span, Triple, arc, shrink
from rayscope.geometry.shapes.spans import PARALLEL, overlap, slab, tube
from rayscope.geometry.transforms import Floats

_RIM = np.linspace(0, math.tau, 48, endpoint=False)


class Cylinder(Shape):
    name = "cylinder"
    dimensions = ("radius", "height")

    def span(self, origin: Triple, direction: Triple, size: Triple) -> Span:
        return overlap(tube(origin, direction, size[1]), slab(origin[0], direction[0], size[0]))

    def closest(self, point: Triple, size: Triple) -> Triple:
        x, y, z = point
        share = shrink(np.hypot(y, z), size[1])
        return np.clip(x, -size[0], size[0]), y * share, z * share

    def farthest(self, direction: Triple, size: Triple) -> Triple:
        x, y, z = direction
        to_rim = size[1] / np.maximum(np.hypot(y, z), PARALLEL)
        return np.copysign(size[0], x), y * to_rim, z * to_rim

    def bounding_radius(self, size: Triple) -> Floats:
        return np.hypot(size[0], size[1])

    def outline(self, size: Floats, sight: Floats) -> Outline:
        near = -1.0 if sight[0] > 0 else 1.0
        return Outline([arc(near * size[0], size[1], _RIM)])


CYLINDER = Cylinder()
