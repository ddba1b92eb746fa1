"""A capsule. Its size is half the length between the centres of its caps, and its radius twice."""

import numpy as np

from rayscope.geometry.shapes.shape import Outline, Shape, Span, Triple, arc, near_half
from rayscope.geometry.shapes.spans import tube
from rayscope.geometry.shapes.sphere import SPHERE
from rayscope.geometry.transforms import Floats
from rayscope.values import Vec3


class Capsule(Shape):
    name = "capsule"
    dimensions = ("radius", "height")

    def half_extents(self, size: Vec3) -> Vec3:
        return size[0] + size[1], size[1], size[1]

    def size_within(self, half_extents: Vec3) -> Vec3:
        length, radius, _ = super().size_within(half_extents)
        return max(length - radius, 0.0), radius, radius

    @np.errstate(invalid="ignore")
    def span(self, origin: Triple, direction: Triple, size: Triple) -> Span:
        # A line enters by the ball round the core's point that is level with where it enters the tube,
        # and leaves likewise. Along the axis those places are infinitely far, which picks the two caps.
        x, y, z = origin
        ends = x + np.array(tube(origin, direction, size[1])) * direction[0]
        near, far = SPHERE.span((x - ends.clip(-size[0], size[0]), y, z), direction, size)
        return near[0], far[1]

    def closest(self, point: Triple, size: Triple) -> Triple:
        core = np.clip(point[0], -size[0], size[0])
        x, y, z = SPHERE.closest((point[0] - core, point[1], point[2]), size)
        return core + x, y, z

    def farthest(self, direction: Triple, size: Triple) -> Triple:
        x, y, z = SPHERE.farthest(direction, size)
        return np.copysign(size[0], direction[0]) + x, y, z

    def bounding_radius(self, size: Triple) -> Floats:
        return np.add(size[0], size[1])

    def outline(self, size: Floats, sight: Floats) -> Outline:
        return Outline(seams=[arc(end, size[1], near_half(sight)) for end in (size[0], -size[0])])


CAPSULE = Capsule()
