"""The clips that a scene holds itself, or takes from `.tres` files."""

from collections.abc import Iterator
from functools import cache
from itertools import count, takewhile
from typing import Any

import numpy as np

from rayscope.errors import InputError
from rayscope.formats.model_file import first_of
from rayscope.games.godot.mounts import mount_of
from rayscope.games.godot.nodes import Node, taken_apart
from rayscope.games.godot.syntax import Allowance, Document, Section
from rayscope.games.godot.zones import Colliders
from rayscope.geometry.transforms import (
    Floats,
    affine,
    matrix_quaternion,
    normalised,
    quaternion_matrix,
    slerp,
)
from rayscope.rig.clip import DEFAULT_RATE, Clip

MOST_CLIPS = 10_000

_WIDTHS = {"position_3d": 3, "rotation_3d": 4, "scale_3d": 3}
_BEFORE_THE_VALUE = 2
"""A key starts with its time and its easing."""
_MOVING = ("transform", "position", "rotation", "quaternion", "scale", "shape", "disabled")


class Animations:
    def __init__(self, colliders: Colliders) -> None:
        self._tree, self._mounts, self._figure = colliders.tree, colliders.mounts, colliders.figure
        self._bones = {name: bone for bone, name in enumerate(self._mounts.skeleton.bones)}
        self._above_zones = {node for each in colliders.all for node in each.node.lineage}
        self._tracks = cache(self._tracks_of)
        self.clips = {clip.name: clip for clip in self._figure.clips}
        """Those of the model too, unless the scene puts others in their place."""
        self._allowance = Allowance(MOST_CLIPS, "clips")
        self.clip_warnings: dict[str, str] = {}
        self._unread: list[str] = []
        model, node = self._figure.model, self._mounts.node
        self._motion_scale = node.properties.value(
            "motion_scale", model.motion_scales[node.source] if model else 1.0
        )
        nearby = (each for above in node.lineage for each in above.children.values())
        for player in nearby if node.skeleton else ():
            if player.type in ("AnimationPlayer", "AnimationTree"):
                self._read(player)

    def _libraries(self, player: Node) -> Iterator[tuple[str, Document, Any]]:
        for key, each in player.properties.items():
            if key == "libraries":
                yield from ((name, each.document, value) for name, value in each.of(dict).items())
            elif key.startswith("libraries/"):
                yield key.removeprefix("libraries/"), each.document, each.value

    def _read(self, player: Node) -> None:
        root, project = self._tree.find(player, player.properties.path("root_node", "..")), self._tree.project
        for prefix, document, reference in self._libraries(player):
            if (library := project.resource(document, reference)) is None:
                self._unread.append(f"{prefix}/…")
                continue
            listed = library.properties.value("_data", dict[str, Any]())
            if not prefix and player.model and player.model is self._figure.model:
                self.clips = {
                    name: clip for name, clip in self.clips.items() if name in listed or "/" in name
                }
            for short, value in listed.items():
                self._allowance.spend()
                name = f"{prefix}/{short}" if prefix else short
                if root and (animation := project.resource(library.document, value)):
                    self._add(name, animation, root)
                elif name not in self.clips:
                    self._unread.append(name)

    def _tracks_of(self, animation: Section, root: Node) -> tuple[list[tuple[str, int]], list[str]]:
        """The key and node of each track that moves the skeleton, and the names of those passed over."""
        values, moving, passed_over = animation.properties, [], []
        for key in takewhile(lambda key: f"{key}/type" in values, (f"tracks/{track}" for track in count())):
            path, _, part = values.path(f"{key}/path").partition(":")
            skeleton = self._mounts.node
            node = skeleton if path == f"%{skeleton.name}" else self._tree.find(root, path)
            if node is None or not values.value(f"{key}/enabled", True):
                continue
            place = self._bones.get(part) if part and node is skeleton else self._figure.places.get(node)
            if values.value(f"{key}/type", "") not in _WIDTHS:
                is_moved = part.startswith(_MOVING) and node in self._above_zones
                passed_over += [f"{node.name}:{part}"] if is_moved else []
            elif place is not None and (node is skeleton or not part):
                moving.append((key, place))
            elif node in self._above_zones and mount_of(node):
                passed_over.append(node.name)
        return moving, passed_over

    def _add(self, name: str, animation: Section, root: Node) -> None:
        (tracks, passed_over), values = self._tracks(animation, root), animation.properties
        if any(f"{key}/keys" not in values for key, _ in tracks):
            self._unread.append(name)
        elif tracks:
            try:
                self.clips[name] = self._clip(name, animation, tracks)
            except InputError as error:
                raise animation.error(error.cause) from None
            if passed_over:
                cause = f'the clip "{name}" also changes {first_of(passed_over)}, which is not applied'
                self.clip_warnings[name] = str(animation.error(cause))

    def _clip(self, name: str, animation: Section, tracks: list[tuple[str, int]]) -> Clip:
        values, skeleton = animation.properties, self._figure.skeleton
        length = values.value("length", 1.0)

        @cache
        def keys(track: str) -> Floats:
            written, width = values[f"{track}/keys"], _WIDTHS[values.value(f"{track}/type", "")]
            if len(numbers := written.numbers()) % (_BEFORE_THE_VALUE + width):
                raise written.error(f"must hold {_BEFORE_THE_VALUE + width} numbers for each key")
            rows = numbers.reshape(-1, _BEFORE_THE_VALUE + width)
            if len(rows) and values.value("loop_mode", 0.0) == 1 and values.value(f"{track}/loop_wrap", True):
                rows = np.vstack([rows[-1], rows, rows[0]])
                rows[[0, -1], 0] += -length, length
            return rows

        def sample(time: float) -> Floats:
            moves, turns, scales = taken_apart(skeleton.rest.copy())
            starts = matrix_quaternion(turns)
            ends, shares = starts.copy(), np.zeros(len(starts))
            for track, node in tracks:
                if not len(rows := keys(track)):
                    continue
                start, end, share = _around(rows, time, values.value(f"{track}/interp", 1.0) != 0)
                kind, value = values.value(f"{track}/type", ""), start + (end - start) * share
                if kind == "rotation_3d":
                    starts[node], ends[node], shares[node] = start, end, share
                elif kind == "scale_3d":
                    scales[node] = value
                else:
                    moves[node] = value * (self._motion_scale if node < len(skeleton.bones) else 1)
            local, moved = skeleton.rest.copy(), [node for _, node in tracks]
            turns = quaternion_matrix(slerp(normalised(starts), normalised(ends), shares))
            local[moved] = affine(moves, turns, scales)[moved]
            return local

        return Clip(name, DEFAULT_RATE, length, skeleton.names, sample)

    def warnings(self) -> Iterator[str]:
        if self._unread:
            cause = "left out, as only uncompressed clips in a scene, a .tres file or its own model are read"
            yield f"{self._tree.document.source.path}: the clips {first_of(self._unread)}: {cause}"


def _around(rows: Floats, time: float, blends: bool) -> tuple[Floats, Floats, float]:
    """The values of the keys before and after a time, and how far it has come between them."""
    passed = int(np.searchsorted(rows[:, 0], time + 1e-6, side="right"))
    before, after = rows[max(passed - 1, 0)], rows[min(passed, len(rows) - 1)]
    span = after[0] - before[0]
    share = min(max((time - before[0]) / span, 0.0), 1.0) if span > 0 and blends else 0.0
    return before[_BEFORE_THE_VALUE:], after[_BEFORE_THE_VALUE:], share
