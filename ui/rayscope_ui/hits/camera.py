"""An orthographic camera that orbits a body. Its rays are parallel, like those of a coverage map."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from rayscope.geometry.solids import Solids
from rayscope.geometry.transforms import Floats, floats
from rayscope.rig.rig import Rig

_MARGIN = 1.16
_HEIGHTS = (1e-6, 1e9)


@dataclass(frozen=True, eq=False)
class Camera:
    rig: Rig
    """It says which way is up, where the front is, and whether space is left-handed."""
    yaw: float
    pitch: float
    target: Floats
    height: float
    """World units from the bottom of the view to its top."""
    pixels: tuple[int, int]

    @cached_property
    def axes(self) -> Floats:
        """Rows: the screen's right, the screen's up, and the direction of sight."""
        rig = self.rig
        yaw, pitch = math.radians(self.yaw), math.radians(self.pitch)
        front_right = -rig.rightward
        to_eye = math.cos(yaw) * rig.forward - math.sin(yaw) * front_right
        right = math.cos(yaw) * front_right + math.sin(yaw) * rig.forward
        up = math.cos(pitch) * rig.up_vector - math.sin(pitch) * to_eye
        return np.array([right, up, -math.cos(pitch) * to_eye - math.sin(pitch) * rig.up_vector])

    @property
    def sight(self) -> Floats:
        return floats(self.axes[2])

    @property
    def scale(self) -> float:
        """Pixels to a world unit."""
        return self.pixels[1] / self.height

    @cached_property
    def _to_screen(self) -> Floats:
        return floats(self.axes[:2].T * (self.scale, -self.scale))

    def project(self, points: Floats) -> Floats:
        """(..., 3) in the world → (..., 2) pixels."""
        return (points - self.target) @ self._to_screen + floats(self.pixels) / 2

    def on_screen(self, vectors: Floats) -> Floats:
        """(..., 3) displacements in the world → (..., 2) in pixels."""
        return vectors @ self._to_screen

    def in_world(self, pixels: ArrayLike) -> Floats:
        """A displacement in pixels → one in the plane of the screen."""
        return floats(self._to_screen @ floats(pixels) / self.scale**2)

    def unproject(self, pixel: ArrayLike) -> Floats:
        """The point under a pixel, at the target's depth."""
        return self.target + self.in_world(floats(pixel) - floats(self.pixels) / 2)

    def outermost(self, vertices: Floats, solids: Solids) -> Floats:
        """(n, 3) points, among which are those of both that lie nearest each edge of the screen."""
        sideways = np.concatenate([self.axes[:2], -self.axes[:2]])
        chosen = (sideways @ vertices.T).argmax(axis=1) if len(vertices) else []
        return np.concatenate([vertices[chosen], solids.farthest(sideways).reshape(-1, 3)])

    def orbited(self, yaw: float, pitch: float, about: Floats | None = None) -> Self:
        """The point `about`, or else the target, keeps its pixel."""
        about = self.target if about is None else about
        turned = replace(
            self, yaw=(self.yaw + yaw + 180) % 360 - 180, pitch=min(max(self.pitch + pitch, -90), 90)
        )
        return replace(turned, target=about + self.axes @ (self.target - about) @ turned.axes)

    def panned(self, pixels: ArrayLike) -> Self:
        return replace(self, target=self.target - self.in_world(pixels))

    def zoomed(self, factor: float, about: ArrayLike) -> Self:
        """What lies under the pixel `about` stays there."""
        closer = replace(self, height=min(max(self.height / factor, _HEIGHTS[0]), _HEIGHTS[1]))
        return replace(closer, target=self.target + self.unproject(about) - closer.unproject(about))

    def framing(self, points: Floats, margin: float = _MARGIN) -> Self:
        along = points @ self.axes.T
        low, high = along.min(axis=0), along.max(axis=0)
        width, height, _ = (high - low).tolist()
        needed = max(height, width * self.pixels[1] / self.pixels[0]) * margin
        return replace(
            self, target=(low + high) / 2 @ self.axes, height=needed if needed > _HEIGHTS[0] else 1.0
        )

    def looking_along(self, direction: Floats) -> Self:
        level = replace(self, yaw=0.0, pitch=0.0)
        right, up, ahead = (level.axes @ direction).tolist()
        pitch = math.degrees(math.atan2(-up, math.hypot(right, ahead)))
        return replace(self, yaw=math.degrees(math.atan2(right, ahead)), pitch=pitch)
