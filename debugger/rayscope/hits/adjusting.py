"""Moving, turning and resizing in the world, written back as the values that are stored."""

from dataclasses import replace

import numpy as np

from rayscope.geometry.transforms import Floats, angles_matrix, floats, matrix_angles, vec3
from rayscope.hits.character import Body
from rayscope.hits.zone import Zone
from rayscope.values import Vec3, rounded

_ANGLE_DECIMALS = 1
_EXACT_DECIMALS = 7
"""More than game files hold, so that the face which stays keeps its digits there."""
_THINNEST = 0.98
"""The share of a box that one drag of a face can take away."""


def _changed(old: Vec3, new: Floats, decimals: int) -> Vec3:
    """Rounded, but a part that did not move keeps all its digits, and so its bytes in the file."""
    return vec3(np.where(np.abs(new - old) < 0.5 * 10.0**-decimals, old, new.round(decimals)))


def moved(body: Body, zone: Zone, shift: Floats, decimals: int) -> Zone:
    """The zone shifted by a world vector."""
    axes = body.character.frame(zone, body.pose).offset_axes
    factors = floats(body.character.placement(zone).offset_factors)
    local = np.divide(axes.T @ shift, factors, out=np.zeros(3), where=factors != 0)
    return replace(zone, offset=_changed(zone.offset, zone.offset + local, decimals))


def _turned_angles(angles: Vec3, axes: Floats, turn: Floats) -> Vec3:
    return vec3(np.round(matrix_angles(axes.T @ turn @ axes @ angles_matrix(angles)), _ANGLE_DECIMALS))


def turned(body: Body, zone: Zone, turn: Floats) -> Zone:
    """The zone turned about its centre by a (3, 3) world rotation."""
    axes = body.character.frame(zone, body.pose).rotation_axes
    return replace(zone, rotation=_turned_angles(zone.rotation, axes, turn))


def resized(body: Body, zone: Zone, axis: int, factor: float) -> Zone:
    """The zone stretched along one of its own axes: 0 is the length, 1 and 2 the radius."""
    if not zone.solid.is_round:
        sizes = [rounded(size * factor) if at == axis else size for at, size in enumerate(zone.size)]
        return replace(zone, size=vec3(sizes))
    if axis == 0:
        return (
            replace(zone, height=rounded(zone.height * factor)) if "height" in zone.solid.dimensions else zone
        )
    stored = factor**2 if zone.stores_squared(body.character.squared_radius) else factor
    return replace(zone, radius=rounded(zone.radius * stored))


def with_face_moved(body: Body, zone: Zone, axis: int, side: int, distance: float, decimals: int) -> Zone:
    """The box with one face moved outward by a world distance. `side` is 1 or -1, and the other stays."""
    character = body.character
    placement, half = character.placement(zone), zone.size[axis]
    if not placement.scale:
        return zone
    growth = max(round(distance / 2 / placement.scale, decimals), -_THINNEST * half)
    outward = body.worn.axes[character.worn.index(zone), :, axis] * side
    shifted = moved(body, zone, outward * growth * placement.scale, _EXACT_DECIMALS)
    return replace(shifted, size=_changed(zone.size, zone.size + np.eye(3)[axis] * growth, _EXACT_DECIMALS))


def joint_angles(body: Body, bone: int) -> Vec3:
    """How the bone is turned by hand."""
    rig = body.character.rig
    return next((angles for name, angles in rig.joints.items() if rig.bone(name) == bone), (0.0, 0.0, 0.0))


def turned_joint(body: Body, bone: int, turn: Floats) -> Vec3:
    """The bone's hand-posed angles after a further (3, 3) world rotation."""
    angles = joint_angles(body, bone)
    return _turned_angles(angles, body.pose.rotations[bone] @ angles_matrix(angles).T, turn)
