"""An animation, and how it moves a skeleton that may come from another file."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from rayscope.errors import InputError
from rayscope.geometry.transforms import Floats, normalised
from rayscope.rig.skeleton import Skeleton, name_keys
from rayscope.values import LARGEST

DEFAULT_RATE = 30.0
MOST_FRAMES = 1_000_000
ON_FRAME = 1e-4
"""The share of a frame within which a time is that frame's: files round their times."""
_SAME_WAY = math.cos(math.radians(60))
"""Two builds of one skeleton have their joints within this of each other, as the parent bone sees them."""


class Sampler(ABC):
    """A clip's `sample` that can also take many times in one call."""

    @abstractmethod
    def many(self, times: Floats) -> Floats:
        """(times,) → (times, nodes, 4, 4)"""

    def __call__(self, time: float) -> Floats:
        return np.asarray(self.many(np.array([time]))[0])


@dataclass(frozen=True, eq=False)
class Clip:
    """Its errors name no file: a reader adds that."""

    name: str
    rate: float
    """Frames a second."""
    duration: float
    """Seconds from the first frame to the last."""
    nodes: tuple[str, ...]
    """The names of the nodes that it moves."""
    sample: Callable[[float], Floats]
    """Seconds, within the duration → (nodes, 4, 4), each node in its parent's space."""
    source: Skeleton | None = None
    """The hierarchy that it was made for, with exactly these nodes. None: whichever it is played on."""
    left_to_skeleton: NDArray[np.bool_] | None = None
    """(nodes, 2): the turns and the positions that it does not hold, so that they keep their rest."""

    def __post_init__(self) -> None:
        if not 1 / LARGEST < self.rate < LARGEST:
            raise InputError(f'clip "{self.name}" has no usable frame rate: {self.rate:g}')
        if not 0 <= self.duration * self.rate < MOST_FRAMES:
            raise InputError(f'clip "{self.name}" must have 1 to {MOST_FRAMES:,} frames')

    @property
    def frames(self) -> int:
        return self.frame_at(self.duration) + 1

    def clamped(self, time: float) -> float:
        return min(max(time, 0.0), self.duration)

    def frame_at(self, time: float) -> int:
        return math.floor(self.clamped(time) * self.rate + ON_FRAME)

    def time_of(self, frame: int) -> float:
        if not 0 <= frame < self.frames:
            raise InputError(
                f'frame {frame} is out of range: "{self.name}" has frames 0 to {self.frames - 1}'
            )
        return self.clamped(frame / self.rate)


Moment = tuple[Clip | None, float]
"""A clip and a time in it. No clip is the reference pose."""


class Playing:
    """A clip bound to a skeleton by the names of their nodes."""

    def __init__(self, clip: Clip, skeleton: Skeleton) -> None:
        self._clip, self._skeleton = clip, skeleton
        targets = [skeleton.nodes_by_key.get(key) for key in name_keys(clip.nodes)]
        pairs = [(track, node) for track, node in enumerate(targets) if node is not None]
        self._tracks, self.nodes = np.array(pairs, dtype=np.intp).reshape(-1, 2).T
        source = clip.source
        self._other_hierarchy = (
            source
            if source
            and any([*targets, -1][source.parents[track]] != skeleton.parents[node] for track, node in pairs)
            else None
        )

    @cached_property
    def misfit(self) -> str:
        """Why the clip cannot show how this body moves, if so. It follows the clip's name."""
        source, skeleton = self._clip.source, self._skeleton
        if not len(self.nodes):
            return "moves none of this skeleton's bones"
        if source is None:
            return ""
        # Where a joint lies in its parent's space tells that parent's axes, whatever the pose.
        node_of = np.full(len(source.names) + 1, -2)
        node_of[self._tracks] = self.nodes
        alike = node_of[np.array(source.parents)[self._tracks]] == np.array(skeleton.parents)[self.nodes]
        theirs, own = source.rest[self._tracks[alike], :3, 3], skeleton.rest[self.nodes[alike], :3, 3]
        lengths = np.linalg.norm(own, axis=1) * theirs.any(axis=1)
        turned = np.sum(normalised(theirs) * normalised(own), axis=1) < _SAME_WAY
        if np.count_nonzero(turned & (lengths > 0)) > 2 and lengths[turned].sum() > lengths.sum() / 2:
            return "was made for a skeleton whose bones have other axes, so it pulls this body apart"
        return ""

    def local(self, time: float) -> Floats:
        """(nodes, 4, 4), each in its parent's space. Nodes that the clip lacks keep their rest."""
        return np.asarray(self.locals([time])[0])

    def locals(self, times: Sequence[float]) -> Floats:
        """(times, nodes, 4, 4)"""
        sample, seconds = self._clip.sample, np.clip(times, 0.0, self._clip.duration)
        sampled = (
            sample.many(seconds)
            if isinstance(sample, Sampler)
            else np.array([*map(sample, seconds.tolist())])
        )
        local = np.tile(self._skeleton.rest, (len(times), 1, 1, 1))
        if self._other_hierarchy is None:
            moved = sampled[:, self._tracks]
            if (left := self._clip.left_to_skeleton) is not None:
                moved = np.where(
                    left[self._tracks][:, None, [0, 0, 0, 1]], self._skeleton.rest[self.nodes], moved
                )
            local[:, self.nodes] = moved
            return local
        # Under other parents the same local values would bend the body, so match the world's instead.
        world = local.copy()
        world[:, self.nodes] = local[:, self.nodes] = self._other_hierarchy.in_world(sampled)[:, self._tracks]
        for nodes, parents in self._skeleton.levels:
            own = np.isin(nodes, self.nodes)
            world[:, nodes[~own]] = world[:, parents[~own]] @ local[:, nodes[~own]]
            local[:, nodes[own]] = np.linalg.pinv(world[:, parents[own]]) @ world[:, nodes[own]]
        return local
