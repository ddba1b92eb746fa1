"""Poses that a game sends as its bones' transforms, made into a clip."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rayscope.geometry.transforms import Floats, affine, quaternion_matrix
from rayscope.rig.clip import DEFAULT_RATE, ON_FRAME, Clip, Sampler
from rayscope.rig.rig import Rig

CAPTURED = "the game's poses"
"""The clip's name."""


@dataclass(frozen=True, eq=False, slots=True)
class BonePoses:
    """Some bones in the world."""

    names: tuple[str, ...]
    positions: Floats
    """(n, 3)"""
    rotations: Floats
    """(n, 4) quaternions: x, y, z, w."""


def captured_clip(rig: Rig, poses: Sequence[BonePoses]) -> Clip:
    """A frame for each. A bone keeps the size that it has at rest, and one not sent rests on its parent."""
    duration = (len(poses) - 1) / DEFAULT_RATE
    return Clip(CAPTURED, DEFAULT_RATE, duration, rig.skeleton.names, _Frames(rig, poses))


class _Frames(Sampler):
    def __init__(self, rig: Rig, poses: Sequence[BonePoses]) -> None:
        self._skeleton, self._placement, self._poses = rig.skeleton, rig.placement, poses
        self._bones = {
            names: np.array([-1 if (bone := rig.bone(name)) is None else bone for name in names])
            for names in {pose.names for pose in poses}
        }
        linear = (rig.placement @ rig.skeleton.in_world(rig.skeleton.rest))[:, :3, :3]
        self._scales = np.linalg.norm(linear, axis=1) * np.where(np.linalg.det(linear) < 0, -1, 1)[:, None]

    def many(self, times: Floats) -> Floats:
        skeleton = self._skeleton
        local = np.tile(skeleton.rest, (len(times), 1, 1, 1))
        world, is_sent = local.copy(), np.zeros(local.shape[:2], bool)
        for row, frame in enumerate((times * DEFAULT_RATE + ON_FRAME).astype(int).tolist()):
            pose = self._poses[frame]
            known = (bones := self._bones[pose.names]) >= 0
            turns, bones = quaternion_matrix(pose.rotations[known]), bones[known]
            world[row, bones] = affine(pose.positions[known], turns, self._scales[bones])
            is_sent[row, bones] = True
        roots = np.flatnonzero(np.array(skeleton.parents) < 0)
        for nodes, parents in ((roots, None), *skeleton.levels):
            above = (
                np.broadcast_to(self._placement, world[:, nodes].shape)
                if parents is None
                else world[:, parents]
            )
            rows, columns = np.nonzero(is_sent[:, nodes])
            local[rows, nodes[columns]] = np.linalg.pinv(above[rows, columns]) @ world[rows, nodes[columns]]
            world[:, nodes] = above @ local[:, nodes]
        return local
