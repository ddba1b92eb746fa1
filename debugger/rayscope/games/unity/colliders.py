"""A collider's numbers, and the zone that they make on an object that may be turned and scaled."""

import math
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from rayscope.games.unity.hierarchy import Hierarchy
from rayscope.games.unity.objects import BOX_COLLIDER, CAPSULE_COLLIDER, SPHERE_COLLIDER, Object
from rayscope.geometry.shapes import BOX, CAPSULE, SPHERE
from rayscope.geometry.transforms import (
    Floats,
    affine,
    angles_matrix,
    floats,
    matrix_angles,
    rotation_between,
    vec3,
    without_scale,
)
from rayscope.hits.zone import ZERO, Zone
from rayscope.values import Vec3

KEYS = {
    BOX_COLLIDER: {"size": "m_Size", "center": "m_Center"},
    SPHERE_COLLIDER: {"radius": "m_Radius", "center": "m_Center"},
    CAPSULE_COLLIDER: {
        "radius": "m_Radius",
        "height": "m_Height",
        "direction": "m_Direction",
        "center": "m_Center",
    },
}
"""The values of each class, with their names in a file."""

_DECIMALS, _ANGLE_DECIMALS = 6, 4
"""Of a metre and of a degree."""
_UNCHANGED = 3e-6
"""Metres: what rounding a zone's centre and sizes can add up to."""
_ALIGNED = 2e-3
"""The sine within which a zone lies along an object's axis: about a tenth of a degree."""
_LEAST_SCALE = 1e-9


@dataclass(frozen=True, kw_only=True)
class Collider:
    """In its object's own space and units."""

    kind: int
    center: Vec3 = ZERO
    size: Vec3 = ZERO
    radius: float = 0.0
    height: float = 0.0
    """From tip to tip."""
    direction: int = 1

    @classmethod
    def of(cls, component: Object) -> Self:
        values: dict[str, Any] = {
            field: vec3([component.number(f"{key}.{axis}") for axis in "xyz"])
            if field in ("size", "center")
            else component.number(key)
            for field, key in KEYS[component.kind].items()
        }
        if (written := component.value("m_Direction")) and written.text not in ("0", "1", "2"):
            raise written.error("a capsule's direction must be 0, 1 or 2")
        values["direction"] = int(values.get("direction", 1))
        return cls(kind=component.kind, **values)


@dataclass(frozen=True, eq=False)
class Seat:
    """An object's space, as seen from its bone's, which has no scale."""

    matrix: Floats
    axes: Floats
    """(3, 3), orthonormal."""

    @classmethod
    def of(cls, hierarchy: Hierarchy, node: int) -> Self:
        bone = hierarchy.world[hierarchy.mounts[node]]
        to_bone = np.linalg.inv(affine(bone[:3, 3], without_scale(bone[None, :3, :3])[0]))
        return cls(to_bone @ hierarchy.world[node], to_bone[:3, :3] @ hierarchy.axes[node])

    def child(self, position: Floats, turn: Floats, scale: Floats) -> Self:
        return type(self)(
            self.matrix @ affine(position, turn, scale), self.axes @ turn * np.where(scale < 0, -1, 1)
        )

    @property
    def scale(self) -> Floats:
        """What Unity calls the lossy scale."""
        return floats(np.abs(np.diagonal(self.axes.T @ self.matrix[:3, :3])))

    @property
    def is_flat(self) -> bool:
        return bool(np.linalg.svd(self.matrix[:3, :3], compute_uv=False).min() < _LEAST_SCALE)

    def _radius_scale(self, collider: Collider) -> float:
        is_capsule = collider.kind == CAPSULE_COLLIDER
        return float(np.delete(self.scale, [collider.direction] if is_capsule else []).max())

    def zone(self, collider: Collider, blank: Zone) -> Zone:
        """`blank` with the collider's shape, in metres."""
        zone = replace(blank, offset=vec3((self.matrix[:3] @ (*collider.center, 1)).round(_DECIMALS)))
        radius = round(abs(collider.radius) * self._radius_scale(collider), _DECIMALS)
        if collider.kind == SPHERE_COLLIDER:
            return replace(zone, shape=SPHERE.name, radius=radius)
        if collider.kind == BOX_COLLIDER:
            size = vec3((np.abs(collider.size) * self.scale / 2).round(_DECIMALS))
            return replace(zone, shape=BOX.name, size=size, rotation=_angles(_unmirrored(self.axes)))
        height = max(abs(collider.height) * float(self.scale[collider.direction]) / 2 - radius, 0.0)
        rotation = _angles(_least_turn(np.eye(3)[0], self.axes[:, collider.direction]))
        return replace(
            zone, shape=CAPSULE.name, radius=radius, height=round(height, _DECIMALS), rotation=rotation
        )

    def collider(self, zone: Zone, old: Collider | None) -> Collider | None:
        """The inverse of `zone`, or None for a zone that is turned against this object.

        A cylinder becomes a capsule of its length. What differs from `old` only by rounding stays as it is.
        """
        size = floats(zone.unscaled_size(False)) * zone.scale
        cosines = np.abs(self.axes.T @ angles_matrix(zone.rotation))
        nearest = cosines.argmax(axis=0)
        turned = np.abs(cosines - np.eye(3)[:, nearest]).max(axis=0) > _ALIGNED
        kind = {BOX: BOX_COLLIDER, SPHERE: SPHERE_COLLIDER}.get(zone.solid, CAPSULE_COLLIDER)
        if turned.any() if kind == BOX_COLLIDER else turned[0] and kind == CAPSULE_COLLIDER:
            return None
        old = old if old and old.kind == kind else None
        center = np.linalg.solve(self.matrix, (*zone.offset, 1))[:3]
        new = Collider(kind=kind, center=_settled(center, old and old.center, self.scale))
        if kind == BOX_COLLIDER:
            edges = 2 * size[cosines.argmax(axis=1)] / self.scale
            return replace(
                new, size=_settled(np.copysign(edges, old.size if old else 1), old and old.size, self.scale)
            )
        new = replace(new, direction=int(nearest[0])) if kind == CAPSULE_COLLIDER else new
        across, along = self._radius_scale(new), self.scale[new.direction]
        new = replace(new, radius=_settled(size[1] / across, old and old.radius, across))
        if kind == SPHERE_COLLIDER:
            return new
        height = 2 * zone.solid.half_extents(vec3(size))[0] / along
        # Unity makes a ball of any capsule that is too short for its radius.
        is_ball = old and not size[0] and abs(old.height) <= height
        return replace(
            new, height=old.height if old and is_ball else _settled(height, old and old.height, along)
        )

    def turn_for(self, zone: Zone, child: "Seat", scale: Floats) -> Floats:
        """The local turn that lines a child of that scale up with a zone. A capsule turns it the least."""
        wanted = angles_matrix(zone.rotation)
        if zone.solid is not BOX:
            nearest = np.abs(wanted[:, 0] @ child.axes).argmax()
            wanted = _least_turn(child.axes[:, nearest], wanted[:, 0]) @ child.axes
        return _unmirrored(self.axes.T @ wanted * np.where(scale < 0, -1, 1))


def _least_turn(start: Floats, end: Floats) -> Floats:
    """From one line to another, whichever way round."""
    return rotation_between(start, end if start @ end > -_ALIGNED else -end)


def _unmirrored(axes: Floats) -> Floats:
    """A box and a capsule are the same with all their axes flipped."""
    return -axes if np.linalg.det(axes) < 0 else axes


def _angles(turn: Floats) -> Vec3:
    return vec3(np.round(matrix_angles(turn), _ANGLE_DECIMALS))


def _settled(value: Any, old: Any, scale: Any) -> Any:
    """A number or a vector in an object's units, each of which is `scale` metres."""
    if np.ndim(value):
        return vec3([_settled(*each) for each in zip(value, old or [None] * 3, scale, strict=True)])
    if old is not None and abs(value - old) * scale < _UNCHANGED:
        return old
    return round(float(value), _DECIMALS + round(math.log10(scale))) + 0.0
