"""The shapes, by the names that scenes and the JSON give them."""

from typing import Literal

from rayscope.geometry.shapes.box import BOX
from rayscope.geometry.shapes.capsule import CAPSULE
from rayscope.geometry.shapes.cylinder import CYLINDER
from rayscope.geometry.shapes.shape import Shape
from rayscope.geometry.shapes.sphere import SPHERE

SHAPES = {shape.name: shape for shape in (CYLINDER, BOX, CAPSULE, SPHERE)}
ShapeName = Literal["cylinder", "box", "capsule", "sphere"]

__all__ = ["BOX", "CAPSULE", "CYLINDER", "SHAPES", "SPHERE", "Shape", "ShapeName"]
