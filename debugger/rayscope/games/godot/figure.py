"""A scene's skeleton in the world, with the mesh and clips of the model that it comes from."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from rayscope.errors import InputError
from rayscope.games.godot.model_layout import SKELETON
from rayscope.games.godot.mounts import Mounts
from rayscope.games.godot.nodes import Node, taken_apart
from rayscope.geometry.transforms import Floats, affine, floats
from rayscope.rig.clip import Clip
from rayscope.rig.skeleton import Skeleton
from rayscope.rig.skin import Part

SCALES_ZONES = "in Godot the zones there grow or shrink too, and here they do not"

_SAME = 1e-4
_SAMPLES = 9
"""Of a clip, to tell what it moves."""
_SCALED = 0.02
"""The share by which a bone has to grow or shrink to be worth a warning."""


def _differing(first: Floats, second: Floats) -> NDArray[np.bool_]:
    """(nodes, 3): whether the positions, the turns and the scales of two poses differ."""
    pairs = zip(taken_apart(first), taken_apart(second), strict=True)
    return np.column_stack(
        [~np.isclose(one, other, _SAME, _SAME).all(axis=tuple(range(1, one.ndim))) for one, other in pairs]
    )


def _samples(clip: Clip) -> Iterator[Floats]:
    """A damaged clip has none. That is told when it plays."""
    with suppress(InputError):
        yield from map(clip.sample, np.linspace(0, clip.duration, _SAMPLES).tolist())


class Figure:
    """The skeleton's nodes are Godot's bones, the nodes above them, and then the model's other nodes."""

    def __init__(self, mounts: Mounts) -> None:
        self._mounts, self.model = mounts, mounts.node.model if mounts.node.skeleton else None
        bones, model = mounts.skeleton, self.model
        count, above = len(bones.bones), list(mounts.node.lineage)
        self.places = {node: place for place, node in enumerate(above, count)}
        """Of the `Skeleton3D` and the nodes above it."""
        names = [*bones.names, *(node.name for node in above)]
        parents = [count if parent < 0 else parent for parent in bones.parents]
        parents += [*range(count + 1, len(names)), -1]
        worlds = [*map(mounts.world, above), np.eye(4)]
        carriers = [np.linalg.pinv(outer) @ inner for inner, outer in pairwise(worlds)]
        self._model_nodes: dict[int, list[Node]] = {}
        self._by_source: dict[int, int] = {}
        if model:
            root = next(node for node in above if node.is_instance)
            for node in root.with_descendants():
                if node.model is model and node.type != SKELETON:
                    self._model_nodes.setdefault(node.source, []).append(node)
            places = self._by_source
            places |= {node.source: self.places[node] for node in above[1 : above.index(root) + 1]}
            places |= {source: bone for bone, source in enumerate(model.layout.skeletons[mounts.node.source])}
            others = [source for source in model.tree.places if source not in places]
            places |= {source: place for place, source in enumerate(others, len(names))}
            names += [model.names[source] for source in others]
            parents += [places.get(model.tree.parents[source], self.places[root]) for source in others]
            carriers += [self._saved(source, model.pose[source]) for source in others]
        saved = np.concatenate([bones.rest, carriers])
        bind = self._bind(saved)
        self.skeleton = Skeleton(
            tuple(names),
            tuple(parents),
            saved,
            up="y",
            carriers=len(carriers),
            bind=bind if _differing(bind, saved).any() else None,
        )

    def _saved(self, source: int, imported: Floats) -> Floats:
        moved = (node for node in self._model_nodes.get(source, ()) if "transform" in node.properties)
        return next((node.transform for node in moved), imported)

    def _bind(self, saved: Floats) -> Floats:
        bind, bones, model = saved.copy(), self._mounts.skeleton, self.model
        count = len(bones.bones)
        bind[:count] = bones.rest if bones.bind is None else bones.bind
        if model and model.asset.skeleton and model.asset.skeleton.bind is not None:
            is_bone = self._from_model < count
            bind[self._from_model[is_bone]] = model.converted(model.asset.skeleton.bind)[is_bone]
        return bind

    @cached_property
    def _from_model(self) -> NDArray[np.intp]:
        """The place of each node of the model's own skeleton."""
        return np.array([self._by_source[source] for source in self.model.tree.places] if self.model else [])

    @property
    def parts(self) -> Iterator[Part]:
        """Of the model's mesh. Those that the scene makes invisible start hidden."""
        model = self.model
        if not model or not model.asset.skin:
            return
        sources = np.array(list(model.tree.places))
        hidden = {
            model.tree.names[source]
            for source in model.tree.meshes
            if any(node.is_hidden_below(self._mounts.node) for node in self._model_nodes.get(source, ()))
        }
        for part in model.asset.skin.parts:
            yield replace(
                part,
                skeleton=self.skeleton,
                joints=self._from_model[part.joints],
                inverse_binds=np.linalg.pinv(model.adjustments[sources[part.joints]]) @ part.inverse_binds,
                shown=part.shown and part.name not in hidden,
            )

    @property
    def clips(self) -> list[Clip]:
        return [self._played(name, clip) for name, clip in self.model.clips.items()] if self.model else []

    def _played(self, name: str, clip: Clip) -> Clip:
        def sample(time: float) -> Floats:
            assert self.model
            local, still = self.skeleton.rest.copy(), self._still
            played = self.model.converted(clip.sample(time))
            if len(nodes := np.flatnonzero(still.any(axis=1))):
                parts = taken_apart(played[nodes])
                for part, saved, kept in zip(
                    parts, taken_apart(local[self._from_model[nodes]]), still[nodes].T, strict=True
                ):
                    part[kept] = saved[kept]
                played[nodes] = affine(*parts)
            local[self._from_model] = played
            return local

        return Clip(name, clip.rate, clip.duration, self.skeleton.names, sample)

    @cached_property
    def _still(self) -> NDArray[np.bool_]:
        """(the model's nodes, 3): the positions, turns and scales that keep the scene's values in a clip.

        Godot drops a track that stays at rest in every clip.
        """
        assert self.model
        sources = list(self.model.tree.places)
        pose, rest = self.model.pose[sources], self.model.rest[sources]
        still = _differing(self.skeleton.rest[self._from_model], pose)
        for clip in self.model.asset.clips:
            for played in map(self.model.converted, _samples(clip)) if still.any() else ():
                still &= ~(_differing(played, pose) & _differing(played, rest))
        return still


def scaled_bones(skeleton: Skeleton, clip: Clip, bones: list[int]) -> list[str]:
    """Those of the bones that a clip of this very skeleton makes larger or smaller than they are at rest."""

    def sizes(local: Floats) -> Floats:
        return floats(np.linalg.norm(skeleton.in_world(local)[bones, :3, :3], axis=1))

    at_rest, scaled = sizes(skeleton.rest), np.zeros(len(bones), bool)
    for local in _samples(clip):
        scaled |= ~np.isclose(sizes(local), at_rest, _SCALED, 0).all(axis=1)
    return list(dict.fromkeys(skeleton.bones[bone] for bone in np.array(bones, int)[scaled]))
