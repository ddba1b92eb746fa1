"""Clips whose frames are decoded only when they are shown, so memory follows the file's size."""

from collections.abc import Callable
from functools import lru_cache

from rayscope.geometry.transforms import Floats, affine, quaternion_matrix, slerp
from rayscope.rig.clip import Clip
from rayscope.rig.skeleton import Skeleton

Frame = tuple[Floats, Floats]
"""(nodes, 3) translations and (nodes, 4) unit quaternions."""


def frame_matrices(frame: Frame) -> Floats:
    """(nodes, 4, 4)"""
    return affine(frame[0], quaternion_matrix(frame[1]))


def keyframe_clip(
    name: str,
    rate: float,
    count: int,
    decode: Callable[[int], Frame],
    nodes: tuple[str, ...],
    source: Skeleton | None,
) -> Clip:
    frame = lru_cache(maxsize=4)(decode)

    def sample(time: float) -> Floats:
        before = min(int(time * rate), count - 1)
        share = time * rate - before
        (start, turn), (end, next_turn) = frame(before), frame(min(before + 1, count - 1))
        return frame_matrices((start + (end - start) * share, slerp(turn, next_turn, share)))

    return Clip(name, rate, (count - 1) / rate if rate else 0.0, nodes, sample, source)
