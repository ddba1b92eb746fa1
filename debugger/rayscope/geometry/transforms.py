"""Rotations and affine transforms. Matrices act on column vectors; quaternions are x, y, z, w."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rayscope.values import Vec3

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

_GIMBAL_LOCK = 1e-9
_FLAT = 1e-12


def floats(values: ArrayLike) -> Floats:
    return np.asarray(values, dtype=np.float64)


def vec3(vector: ArrayLike) -> Vec3:
    x, y, z = (floats(vector) + 0.0).tolist()  # Adding 0 turns −0 into 0.
    return x, y, z


def normalised(vectors: ArrayLike) -> Floats:
    """(..., k) at length 1. A zero vector stays zero."""
    array = floats(vectors)
    lengths = np.hypot.reduce(array, axis=-1, keepdims=True)
    return floats(array / np.where(lengths > 0, lengths, 1.0))


def axis_rotation(axis: int, radians: ArrayLike) -> Floats:
    """(..., 3, 3): turns about X, Y or Z (0, 1, 2)."""
    cos, sin = np.cos(radians), np.sin(radians)
    matrix = np.zeros((*cos.shape, 3, 3))
    first, second = (axis + 1) % 3, (axis + 2) % 3
    matrix[..., axis, axis] = 1
    matrix[..., first, first] = matrix[..., second, second] = cos
    matrix[..., second, first] = sin
    matrix[..., first, second] = -sin
    return matrix


def rotation_about(axis: ArrayLike, radians: float) -> Floats:
    """(3, 3): a turn about any axis."""
    return quaternion_matrix([*(normalised(axis) * math.sin(radians / 2)), math.cos(radians / 2)])


def angles_matrix(degrees: ArrayLike) -> Floats:
    """(..., 3) pitch, yaw, roll → (..., 3, 3) Rz(yaw) · Ry(pitch) · Rx(roll)."""
    pitch, yaw, roll = np.moveaxis(np.radians(floats(degrees)), -1, 0)
    return axis_rotation(2, yaw) @ axis_rotation(1, pitch) @ axis_rotation(0, roll)


def matrix_angles(matrix: Floats) -> Vec3:
    """The inverse of `angles_matrix` for one rotation."""
    level = math.hypot(matrix[0, 0], matrix[1, 0])
    pitch = math.atan2(-matrix[2, 0], level)
    if level < _GIMBAL_LOCK:
        yaw, roll = math.atan2(-matrix[0, 1], matrix[1, 1]), 0.0
    else:
        yaw, roll = math.atan2(matrix[1, 0], matrix[0, 0]), math.atan2(matrix[2, 1], matrix[2, 2])
    return vec3(np.degrees([pitch, yaw, roll]))


def quaternion_matrix(quaternions: ArrayLike) -> Floats:
    """(..., 4) → (..., 3, 3). They need not have length 1, and a zero one is no turn."""
    x, y, z, w = np.moveaxis(normalised(quaternions), -1, 0)
    cells = [
        *(1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)),
        *(2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)),
        *(2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)),
    ]
    return floats(np.stack(cells, axis=-1).reshape(*x.shape, 3, 3))


def matrix_quaternion(matrices: Floats) -> Floats:
    """(..., 3, 3) → (..., 4)."""
    (xx, xy, xz), (yx, yy, yz), (zx, zy, zz) = np.moveaxis(matrices, (-2, -1), (0, 1))
    # Row i is the quaternion times 4 q[i]. The row of the largest part loses the least to rounding.
    rows = np.array(
        [
            [1 + xx - yy - zz, xy + yx, xz + zx, zy - yz],
            [xy + yx, 1 - xx + yy - zz, yz + zy, xz - zx],
            [xz + zx, yz + zy, 1 - xx - yy + zz, yx - xy],
            [zy - yz, xz - zx, yx - xy, 1 + xx + yy + zz],
        ]
    )
    best = np.diagonal(rows).argmax(axis=-1)
    return normalised(np.moveaxis(np.take_along_axis(rows, best[None, None], axis=0)[0], 0, -1))


def slerp(start: Floats, end: Floats, share: ArrayLike) -> Floats:
    """(..., 4) between unit quaternions, the short way round. `share` is a number or (...)."""
    part = floats(share)[..., None]
    cosine = np.sum(start * end, axis=-1, keepdims=True)
    turns = np.arccos(np.minimum(np.abs(cosine), 1.0)) / np.pi
    # sin(k·a) ∝ k·sinc(k·a), which stays well behaved as the angle a goes to 0.
    from_start = (1 - part) * np.sinc((1 - part) * turns)
    from_end = np.copysign(1.0, cosine) * part * np.sinc(part * turns)
    return normalised(from_start * start + from_end * end)


def rotation_between(start: ArrayLike, end: ArrayLike) -> Floats:
    """(3, 3): the shortest turn that takes one direction to another."""
    first, second = normalised(start), normalised(end)
    cosine = float(first @ second)
    if cosine < _FLAT - 1:
        return rotation_about(perpendiculars(first)[1], math.pi)
    return quaternion_matrix([*_cross(first, second), 1 + cosine])


def perpendiculars(direction: Floats, up: ArrayLike = (0, 0, 1)) -> tuple[Floats, Floats]:
    """Right and up for one who looks along a unit direction, in right-handed space."""
    right = _cross(direction, floats(up))
    if right @ right < _FLAT:
        right = _cross(direction, np.eye(3)[np.abs(direction).argmin()])
    right = normalised(right)
    return right, _cross(right, direction)


def _cross(first: Floats, second: Floats) -> Floats:
    """Of two single vectors, on which `np.cross` is ten times slower."""
    (x, y, z), (u, v, w) = floats(first).tolist(), second.tolist()
    return np.array([y * w - z * v, z * u - x * w, x * v - y * u])


def affine(translations: ArrayLike, rotations: ArrayLike, scales: ArrayLike = (1, 1, 1)) -> Floats:
    """(..., 3), (..., 3, 3), (..., 3) → (..., 4, 4) that scales, then turns, then moves."""
    moves, linear = floats(translations), floats(rotations) * floats(scales)[..., None, :]
    matrices = np.zeros((*np.broadcast_shapes(moves.shape[:-1], linear.shape[:-2]), 4, 4))
    matrices[..., :3, :3] = linear
    matrices[..., :3, 3] = moves
    matrices[..., 3, 3] = 1
    return matrices


def transformed(matrices: Floats, points: Floats) -> Floats:
    """(..., 3 or 4, 4) and (..., 3) → (..., 3). Without BLAS, so that every machine gives the same bits."""
    x, y, z = (matrices[..., :3, axis] * points[..., axis, None] for axis in range(3))
    return x + y + z + matrices[..., :3, 3]


def without_scale(linear: Floats) -> Floats:
    """(n, 3, 3): the nearest orthonormal axes. A mirrored bone keeps its mirror."""
    if np.abs(linear.swapaxes(-1, -2) @ linear - np.eye(3)).max(initial=0) < _FLAT:
        return linear
    left, _, right = np.linalg.svd(linear)
    return floats(left @ right)
