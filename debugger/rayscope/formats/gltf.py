"""glTF 2 files, text or binary: the joints of their skins, and their animations."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from rayscope.errors import InputError, located
from rayscope.formats.asset import Asset, Authority
from rayscope.formats.gltf_document import Animation, Document, Node, Root, Unavailable, item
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
from rayscope.rig.skeleton import MOST_BONES, Skeleton

_SHAPES = {"translation": "VEC3", "rotation": "VEC4", "scale": "VEC3"}
_MOST_WARNINGS = 5
_ON_KEY = 1e-6
"""Seconds within which a time is a step key's: key times are single precision."""

_Parts = dict[str, Floats]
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


def _matrices(parts: _Parts) -> Floats:
    return affine(parts["translation"], quaternion_matrix(parts["rotation"]), parts["scale"])


def _rest(nodes: list[Node]) -> tuple[Floats, _Parts]:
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


def _hierarchy(root: Root) -> tuple[dict[int, int], tuple[int, ...], int]:
    """The skeleton's place for each node of the file that it holds, their parents, and how many are bones."""
    parent_of: dict[int, int] = {}
    for parent, node in enumerate(root.nodes):
        for child in node.children:
            item(root.nodes, child, "node")
            if parent_of.setdefault(child, parent) != parent:
                raise InputError(f"node {child} has two parents")
    joints = [joint for skin in root.skins for joint in skin.joints] or range(len(root.nodes))
    places = {joint: place for place, joint in enumerate(dict.fromkeys(joints))}
    bones = len(places)
    for joint in list(places):
        item(root.nodes, joint, "node")
        while joint in parent_of and (joint := parent_of[joint]) not in places:
            places[joint] = len(places)
    if not 0 < len(places) <= MOST_BONES:
        raise InputError(f"it has {len(places):,} bones, and a skeleton needs 1 to {MOST_BONES:,}")
    return places, tuple(places[parent_of[node]] if node in parent_of else -1 for node in places), bones


def _tracks(document: Document, animation: Animation, places: dict[int, int]) -> list[_Tracks]:
    groups: dict[tuple[str, str, int], _Tracks] = {}
    for channel in animation.channels:
        node, part = channel.target.node, channel.target.path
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


def _clip(name: str, duration: float, tracks: list[_Tracks], skeleton: Skeleton, parts: _Parts) -> Clip:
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


def read_gltf(path: Path) -> Asset:
    document = Document(path)
    root = document.root
    places, parents, bones = _hierarchy(root)
    rest, parts = _rest([root.nodes[node] for node in places])
    names = tuple(root.nodes[node].name or f"node {node}" for node in places)
    skeleton = Skeleton(names, parents, rest, up="y", carriers=len(places) - bones)
    warnings = [] if root.skins else ["it has no skin, so every node is taken as a bone"]
    clips = []
    for index, animation in enumerate(root.animations):
        try:
            tracks = _tracks(document, animation, places)
            duration = max([0.0, *(float(document.times(each.input)[-1]) for each in animation.samplers)])
        except Unavailable as error:
            warnings.append(f"animations are left out: {error.cause}")
        else:
            clips.append(_clip(animation.name or str(index), duration, tracks, skeleton, parts))
    is_animation = bool(clips) and all(node.mesh is None for node in root.nodes)
    return Asset(
        path=path,
        skeleton=skeleton,
        authority=Authority.ANIMATION if is_animation else Authority.MESH,
        clips=tuple(clips),
        is_animation=is_animation,
        warnings=tuple(located(warning, path) for warning in list(dict.fromkeys(warnings))[:_MOST_WARNINGS]),
        sources=document.sources,
    )
