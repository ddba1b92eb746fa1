"""A sphere. Its size is 0, and its radius twice."""

import numpy as np

from rayscope.geometry.shapes.shape import Outline, Shape, Span, Triple, arc, near_half, shrink
from rayscope.geometry.shapes.spans import half_chord
from rayscope.geometry.transforms import Floats
from rayscope.values import Vec3


class Sphere(Shape):
    name = "sphere"
    dimensions = ("radius",)

    def half_extents(self, size: Vec3) -> Vec3:
        return size[1], size[1], size[1]

    def span(self, origin: Triple, direction: Triple, size: Triple) -> Span:
        (ox, oy, oz), (dx, dy, dz) = origin, direction
        middle = -(ox * dx + oy * dy + oz * dz)
        x, y, z = ox + middle * dx, oy + middle * dy, oz + middle * dz
        reach = half_chord(x * x + y * y + z * z, size[1])
        return middle - reach, middle + reach

    def closest(self, point: Triple, size: Triple) -> Triple:
        x, y, z = point
        share = shrink(np.sqrt(x * x + y * y + z * z), size[1])
        return x * share, y * share, z * share

    def farthest(self, direction: Triple, size: Triple) -> Triple:
        return direction[0] * size[1], direction[1] * size[1], direction[2] * size[1]

    def bounding_radius(self, size: Triple) -> Floats:
        return np.asarray(size[1])

    def outline(self, size: Floats, sight: Floats) -> Outline:
        return Outline(seams=[arc(0, size[1], near_half(sight))])


SPHERE = Sphere()
