"""The animations of a glTF 2 file, and the transforms of its nodes that they replace."""

import re
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rayscope.errors import InputError
from rayscope.formats.gltf_document import Animation, Document, Node, Target, Unavailable, item
from rayscope.formats.model_file import first_of
from rayscope.geometry.transforms import (
    Floats,
    affine,
    floats,
    matrix_quaternion,
    normalised,
    quaternion_matrix,
    slerp,
    without_scale,
)
from rayscope.rig.clip import DEFAULT_RATE, Clip
from rayscope.rig.skeleton import Skeleton

_SHAPES = {"translation": "VEC3", "rotation": "VEC4", "scale": "VEC3"}
_NODE_POINTER = re.compile(r"/nodes/(\d{1,9})/(\w+)")
_ON_KEY = 1e-6
"""Seconds within which a time is a step key's: key times are single precision."""

Components = dict[str, Floats]
"""Translations, rotations and scales, each (nodes, 3 or 4), by their names in glTF."""


@dataclass(frozen=True, eq=False)
class _Tracks:
    """Channels that share their times, so that they are sampled together."""

    part: str
    interpolation: str
    times: NDArray[np.float32]
    nodes: list[int]
    keys: list[NDArray[np.float32]]
    """For each node (times, 1, width), or with cubic keys (times, 3, width): tangent, value, tangent."""

    def around(self, time: float) -> tuple[Floats, Floats, float]:
        """(nodes, width) twice and a share: the values to blend at a time."""
        reached = time + _ON_KEY if self.interpolation == "STEP" else time
        passed = int(np.searchsorted(self.times, np.float32(reached), side="right"))
        before, after = max(passed - 1, 0), min(passed, len(self.times) - 1)
        start, end = (floats([keys[key] for keys in self.keys]) for key in (before, after))
        span = float(self.times[after]) - float(self.times[before])
        share = (time - float(self.times[before])) / span if span > 0 else 0.0
        if self.interpolation != "CUBICSPLINE":
            return start[:, 0], end[:, 0], share if self.interpolation == "LINEAR" else 0.0
        rest = 1 - share
        value = rest**2 * ((1 + 2 * share) * start[:, 1] + share * span * start[:, 2])
        value += share**2 * ((1 + 2 * rest) * end[:, 1] - rest * span * end[:, 0])
        return value, value, 0.0


def _matrices(parts: Components) -> Floats:
    return affine(parts["translation"], quaternion_matrix(parts["rotation"]), parts["scale"])


def rest_pose(nodes: list[Node]) -> tuple[Floats, Components]:
    """(nodes, 4, 4), and the same taken apart for channels to replace."""
    parts = {part: floats([getattr(node, part) for node in nodes]) for part in _SHAPES}
    rest = _matrices(parts)
    for place, node in enumerate(nodes):
        if node.matrix:
            rest[place, :3] = floats(node.matrix).reshape(4, 4).T[:3]
            linear = rest[place, :3, :3]
            turn = without_scale(linear[None])[0]
            turn = turn * np.sign(np.linalg.det(turn))
            parts["translation"][place] = rest[place, :3, 3]
            parts["rotation"][place] = matrix_quaternion(turn)
            parts["scale"][place] = np.diag(turn.T @ linear)
    return rest, parts


def _aim(target: Target) -> tuple[int | None, str]:
    """The node and the property that a channel drives. No node: a pointer to something else."""
    pointer = _NODE_POINTER.fullmatch(str(target.extensions.get("KHR_animation_pointer", {}).get("pointer")))
    return (int(pointer[1]), pointer[2]) if pointer else (target.node, target.path)


def _tracks(document: Document, animation: Animation, places: dict[int, int]) -> list[_Tracks]:
    groups: dict[tuple[str, str, int], _Tracks] = {}
    for channel in animation.channels:
        node, part = _aim(channel.target)
        if node is None or node not in places or part not in _SHAPES:
            continue
        sampler = item(animation.samplers, channel.sampler, "sampler")
        times, keys = document.times(sampler.input), document.numbers(sampler.output, _SHAPES[part])
        per_time = 3 if sampler.interpolation == "CUBICSPLINE" else 1
        if len(keys) != len(times) * per_time:
            raise InputError(f"accessor {sampler.output} has {len(keys):,} keys for {len(times):,} times")
        new = _Tracks(part, sampler.interpolation, times, [], [])
        group = groups.setdefault((part, sampler.interpolation, sampler.input), new)
        group.nodes.append(places[node])
        group.keys.append(keys.reshape(len(times), per_time, -1))
    return list(groups.values())


def _clip(name: str, duration: float, tracks: list[_Tracks], skeleton: Skeleton, parts: Components) -> Clip:
    moved = sorted({node for group in tracks for node in group.nodes})

    def sample(time: float) -> Floats:
        starts, ends = ({part: values.copy() for part, values in parts.items()} for _ in range(2))
        shares = {part: np.zeros(len(skeleton.names)) for part in parts}
        for group in tracks:
            part, nodes = group.part, group.nodes
            starts[part][nodes], ends[part][nodes], shares[part][nodes] = group.around(time)
        now = {part: starts[part] + (ends[part] - starts[part]) * shares[part][:, None] for part in parts}
        now["rotation"] = slerp(
            normalised(starts["rotation"]), normalised(ends["rotation"]), shares["rotation"]
        )
        local = skeleton.rest.copy()
        local[moved] = _matrices(now)[moved]
        return local

    return Clip(name, DEFAULT_RATE, duration, skeleton.names, sample, skeleton)


def _passed_over(document: Document, animation: Animation) -> list[str]:
    """What a clip changes besides the transforms of nodes."""
    found = []
    for channel in animation.channels:
        part = _aim(channel.target)[1]
        if part == "weights":
            # Exporters key every target in every clip, mostly with zeros.
            with suppress(InputError):
                output = item(animation.samplers, channel.sampler, "sampler").output
                found += ["morph targets"] if document.numbers(output, "SCALAR").any() else []
        elif channel.target.path == "pointer" and part not in _SHAPES:
            found.append("properties that KHR_animation_pointer names")
    return found


def read_clips(
    document: Document, places: dict[int, int], skeleton: Skeleton, warnings: list[str]
) -> list[Clip]:
    """`places` has the skeleton's node for each of the file's."""
    parts = rest_pose([document.root.nodes[node] for node in places])[1]
    clips = []
    still: dict[str, dict[str, None]] = {}
    for index, animation in enumerate(document.root.animations):
        name = animation.name or str(index)
        try:
            tracks = _tracks(document, animation, places)
            duration = max([0.0, *(float(document.times(each.input)[-1]) for each in animation.samplers)])
        except Unavailable as error:
            warnings.append(f"animations are left out: {error.cause}")
        else:
            clips.append(_clip(name, duration, tracks, skeleton, parts))
            for what in _passed_over(document, animation):
                still.setdefault(what, {})[name] = None
    warnings += [f"{what} stay still in the clip {first_of(list(names))}" for what, names in still.items()]
    return clips
