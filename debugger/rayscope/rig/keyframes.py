"""Clips whose frames are decoded only when they are shown, so memory follows the file's size."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from rayscope.geometry.transforms import Floats, affine, quaternion_matrix, slerp
from rayscope.rig.clip import Clip, Sampler
from rayscope.rig.skeleton import Skeleton

Frame = tuple[Floats, Floats]
"""(nodes, 3) translations and (nodes, 4) unit quaternions."""


def frame_matrices(frame: Frame) -> Floats:
    """(..., nodes, 4, 4)"""
    return affine(frame[0], quaternion_matrix(frame[1]))


def keyframe_clip(
    name: str,
    rate: float,
    count: int,
    decode: Callable[[int], Frame],
    nodes: tuple[str, ...],
    source: Skeleton | None,
) -> Clip:
    return Clip(
        name, rate, (count - 1) / rate if rate else 0.0, nodes, _Keyframes(rate, count, decode), source
    )


class _Keyframes(Sampler):
    def __init__(self, rate: float, count: int, decode: Callable[[int], Frame]) -> None:
        self._rate, self._last, self._frame = rate, count - 1, lru_cache(maxsize=4)(decode)

    def many(self, times: Floats) -> Floats:
        before = np.minimum((times * self._rate).astype(int), self._last)
        shares = (times * self._rate - before)[:, None]
        wanted = [*before.tolist(), *np.minimum(before + 1, self._last).tolist()]
        places = {frame: place for place, frame in enumerate(dict.fromkeys(wanted))}
        pairs = np.array([places[frame] for frame in wanted]).reshape(2, -1)
        (start, end), turns = (np.array(part)[pairs] for part in zip(*map(self._frame, places), strict=True))
        return frame_matrices((start + (end - start) * shares[..., None], slerp(turns[0], turns[1], shares)))
