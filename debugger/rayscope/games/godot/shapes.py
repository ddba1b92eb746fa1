"""Godot's shape resources, and the solids that they become under a transform."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from rayscope.games.godot.syntax import Section
from rayscope.geometry.shapes import BOX, CAPSULE, CYLINDER, SPHERE, Shape
from rayscope.geometry.transforms import Floats, floats, vec3
from rayscope.values import Vec3

Measures = Mapping[str, Floats]
"""The values of a shape resource, by their keys. Each is an array, of three numbers or of one."""

_X_ALONG_Y = np.array([[0.0, -1, 0], [1, 0, 0], [0, 0, 1]])
_DEFAULTS = {"radius": floats([0.5]), "height": floats([2]), "size": floats([1, 1, 1])}


@dataclass(frozen=True)
class ShapeClass:
    """A height or a size is a whole length, and a capsule's includes its caps. The axis is Y."""

    name: str
    solid: Shape

    @property
    def axes(self) -> Floats:
        """(3, 3): a zone's axes in the shape's own space."""
        return _X_ALONG_Y if "height" in self.solid.dimensions else np.eye(3)

    @property
    def has_axes(self) -> bool:
        """Turning it makes a difference."""
        return self.solid is not SPHERE

    @property
    def defaults(self) -> Measures:
        return {key: _DEFAULTS[key] for key in self.solid.dimensions}

    def stored(self, resource: Section) -> Measures:
        """In the order in which Godot sets them. What the file leaves out is left out."""
        found = {}
        for key, each in resource.properties.items():
            if key in self.solid.dimensions:
                found[key] = each.numbers(3) if key == "size" else floats([each.of(float)])
                if found[key].min() < 0:
                    raise each.error("must be 0 or more")
        return found

    def after_setting(self, measures: Measures, values: Measures) -> Measures:
        """A capsule's height is never less than its width, and the value that is set last wins."""
        result = dict(measures)
        for key, value in values.items():
            result[key] = value
            if self.solid is CAPSULE and result["height"] < 2 * result["radius"]:
                result |= {"height": 2 * value} if key == "radius" else {"radius": value / 2}
        return result

    def stretch(self, scales: Floats) -> Floats:
        """(3,) along a zone's axes: the nearest to a node's own scales that leaves the shape its kind."""
        along = np.abs(scales @ self.axes)
        if self.solid.is_round:
            first = int("height" in self.solid.dimensions)
            along[first:] = along[first:].mean()
        return along

    def size(self, measures: Measures, scales: Floats) -> Vec3:
        """As a zone's shape defines a size."""
        if "size" in measures:
            return self.solid.size_within(vec3(measures["size"] / 2 * self.stretch(scales)))
        radius = measures["radius"]
        reach = np.concatenate([measures.get("height", 2 * radius) / 2, radius, radius])
        return self.solid.size_within(vec3(reach * self.stretch(scales)))

    def measures(self, size: Vec3, scales: Floats) -> Measures:
        """The inverse of `size`."""
        reach = floats(self.solid.half_extents(size)) / self.stretch(scales)
        every = {"radius": reach[1:2], "height": 2 * reach[:1], "size": 2 * reach}
        return {key: every[key] for key in self.solid.dimensions}


SHAPE_CLASSES = (
    ShapeClass("CapsuleShape3D", CAPSULE),
    ShapeClass("BoxShape3D", BOX),
    ShapeClass("SphereShape3D", SPHERE),
    ShapeClass("CylinderShape3D", CYLINDER),
)


def class_of(solid: Shape) -> ShapeClass:
    return next(each for each in SHAPE_CLASSES if each.solid is solid)


def unmirrored(axes: Floats) -> Floats:
    """(3, 3): a rotation that gives the same solid, since every shape is its own mirror image."""
    return floats(axes * (1, 1, np.sign(np.linalg.det(axes))))
