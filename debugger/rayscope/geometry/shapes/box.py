"""A box. Its size is half of each edge."""

import numpy as np

from rayscope.geometry.shapes.shape import Outline, Shape, Span, Triple
from rayscope.geometry.shapes.spans import overlap, slab
from rayscope.geometry.transforms import Floats

_FACE = np.array([[1, 1, 1], [1, 1, -1], [1, -1, -1], [1, -1, 1]])


class Box(Shape):
    name = "box"
    dimensions = ("size",)

    def span(self, origin: Triple, direction: Triple, size: Triple) -> Span:
        x, y, z = (slab(origin[axis], direction[axis], size[axis]) for axis in range(3))
        return overlap(overlap(x, y), z)

    def closest(self, point: Triple, size: Triple) -> Triple:
        x, y, z = (np.clip(point[axis], -size[axis], size[axis]) for axis in range(3))
        return x, y, z

    def farthest(self, direction: Triple, size: Triple) -> Triple:
        x, y, z = (np.copysign(size[axis], direction[axis]) for axis in range(3))
        return x, y, z

    def bounding_radius(self, size: Triple) -> Floats:
        return np.sqrt(size[0] ** 2 + size[1] ** 2 + size[2] ** 2)

    def outline(self, size: Floats, sight: Floats) -> Outline:
        near = np.where(sight > 0, -1.0, 1.0)
        return Outline([np.roll(_FACE, at, axis=1) * near * size for at in range(3)])


BOX = Box()
