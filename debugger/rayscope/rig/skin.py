"""A character's mesh in named parts, and how it follows a skeleton that may come from another file."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from rayscope.errors import InputError
from rayscope.geometry.transforms import Floats, Indices, floats, transformed
from rayscope.rig.skeleton import Skeleton, name_keys
from rayscope.values import LARGEST, counted

MOST_TRIANGLES = 1_000_000
MOST_PARTS = 4096
_NAMES_LISTED = 3


def require_drawable(triangles: int, parts: int = 1) -> None:
    """Readers call this as soon as they know the counts, before they decode anything."""
    if triangles > MOST_TRIANGLES:
        raise InputError(f"it has more than {MOST_TRIANGLES:,} triangles, the limit")
    if parts > MOST_PARTS:
        raise InputError(f"it has more than {MOST_PARTS:,} parts, the limit")


@dataclass(frozen=True, eq=False)
class Weights:
    """One entry for each pull of a joint on a vertex, in any order. Each array is (entries,)."""

    vertices: Indices
    joints: Indices
    amounts: Floats
    """A vertex's need not add up to 1. One that has none above 0 follows the first joint."""

    @classmethod
    def table(cls, joints: ArrayLike, amounts: ArrayLike = 1.0) -> Self:
        """From (vertices, k) joints and amounts, or from (vertices,) joints that each hold a vertex alone."""
        rows = np.asarray(joints, dtype=np.intp)
        rows = rows[:, None] if rows.ndim == 1 else rows
        shares = np.broadcast_to(floats(amounts), rows.shape)
        used = shares != 0
        return cls(np.nonzero(used)[0], rows[used], shares[used])


@dataclass(frozen=True, eq=False, kw_only=True)
class Part:
    """Its errors name no file: a reader adds that."""

    name: str
    vertices: Floats
    """(vertices, 3)"""
    faces: Indices
    """(triangles, 3). They are two-sided."""
    weights: Weights
    skeleton: Skeleton
    """The one that it was made for, which gives its joints their names and ancestors."""
    joints: Indices
    """(joints,): nodes of that skeleton."""
    inverse_binds: Floats
    """(joints, 4, 4): from the space of the vertices to each joint's own."""
    shown: bool = True
    """Before the user chooses."""
    group: str | None = None
    """The body group that it is a choice of."""

    def __post_init__(self) -> None:
        for indices, size, cause in (
            (self.faces, len(self.vertices), "a triangle names a vertex"),
            (self.weights.vertices, len(self.vertices), "a weight names a vertex"),
            (self.weights.joints, len(self.joints), "a weight names a bone"),
            (self.joints, len(self.skeleton.names), "the mesh names a bone"),
        ):
            if indices.size and not 0 <= indices.min() <= indices.max() < size:
                raise InputError(f"{cause} that does not exist")
        if not self.joints.size:
            raise InputError("the mesh names no bone")
        for values in (self.vertices, self.weights.amounts, self.inverse_binds):
            if not (np.abs(values) <= LARGEST).all():
                raise InputError(f"the mesh holds a value that is not a number within ±{LARGEST:g}")

    @classmethod
    def in_rest_pose(
        cls, name: str, vertices: Floats, faces: Indices, weights: Weights, skeleton: Skeleton
    ) -> Self:
        """For vertices that lie round the skeleton's reference pose. The weights' joints are its nodes."""
        return cls(
            name=name,
            vertices=vertices,
            faces=faces,
            weights=weights,
            skeleton=skeleton,
            joints=np.arange(len(skeleton.names)),
            inverse_binds=floats(np.linalg.pinv(skeleton.in_world(skeleton.rest))),
        )


@dataclass(frozen=True, eq=False)
class Skin:
    parts: tuple[Part, ...]
    """No two have one name, when it is made by `of`."""

    def __post_init__(self) -> None:
        require_drawable(sum(len(part.faces) for part in self.parts), len(self.parts))

    @classmethod
    def of(cls, parts: Iterable[Part]) -> Self | None:
        """Those that have triangles, with repeated names numbered. None when there are none."""
        named: dict[str, Part] = {}
        numbers: dict[str, count[int]] = {}
        for part in parts:
            if len(part.faces):
                name = part.name
                while name in named:
                    name = f"{part.name} ({next(numbers.setdefault(part.name, count(2)))})"
                named[name] = replace(_without_loose_vertices(part), name=name)
        return cls(tuple(named.values())) if named else None

    @classmethod
    def joined(cls, skins: Iterable["Skin | None"]) -> Self | None:
        return cls.of(part for skin in skins if skin for part in skin.parts)

    def as_choice(self, name: str, group: str | None = None, shown: bool = True) -> Self:
        """Under another name, as a QC's `$body` or one entry of its `$bodygroup`."""
        names = [name if len(self.parts) == 1 else f"{name}/{part.name}" for part in self.parts]
        return type(self)(
            tuple(
                replace(part, name=own, group=group, shown=shown and part.shown)
                for part, own in zip(self.parts, names, strict=True)
            )
        )

    def with_nodes_renamed(self, rename: Callable[[str], str]) -> Self:
        skeletons = {each: each.renamed(rename) for each in {part.skeleton for part in self.parts}}
        return type(self)(tuple(replace(part, skeleton=skeletons[part.skeleton]) for part in self.parts))


class BoundSkin:
    """The chosen parts of a skin as one mesh, bound to a skeleton by the names of their nodes."""

    def __init__(self, skin: Skin, skeleton: Skeleton, shown: Sequence[bool] | None = None) -> None:
        """`shown` has a flag for each part. Without it, those are chosen that are shown at first."""
        self.skin = skin
        self.shown = tuple(part.shown for part in skin.parts) if shown is None else tuple(shown)
        chosen = [part for part, flag in zip(skin.parts, self.shown, strict=True) if flag]
        matches = {each: _Match(each, skeleton) for each in {part.skeleton for part in chosen}}
        firsts = np.cumsum([0, *(len(part.vertices) for part in chosen)])
        faces, pulls = [np.empty((0, 3), np.intp)], [np.empty((6, 0))]
        lacking: dict[str, None] = {}
        for part, first in zip(chosen, firsts, strict=False):
            match = matches[part.skeleton]
            vertices, joints, amounts = _shares(part)
            inverse_binds = match.offsets[part.joints] @ part.inverse_binds
            points = transformed(inverse_binds[joints], part.vertices[vertices]) * amounts[:, None]
            faces.append(part.faces + first)
            pulls.append(np.vstack([vertices + first, match.nodes[part.joints][joints], points.T, amounts]))
            lacking |= dict.fromkeys(match.lacking(part.joints[np.unique(joints)]))
        table = np.concatenate(pulls, axis=1)
        table = table[:, np.argsort(table[1], kind="stable")]
        self._vertices, nodes = table[:2].astype(np.intp)
        self._points = np.ascontiguousarray(table[2:])
        self._pulls_by_node = np.bincount(nodes, minlength=len(skeleton.names))

        self.faces: Indices = np.concatenate(faces)
        """(triangles, 3), into the vertices that `pose` gives."""
        self.face_parts: Indices = np.repeat(np.flatnonzero(self.shown), [len(each) for each in faces[1:]])
        """(triangles,): each one's place in `skin.parts`."""
        self.vertex_bones: Indices = _strongest(
            self._vertices, skeleton.nearest_bones[nodes], self._points[3]
        )
        """(vertices,): the bone that pulls each the most, or -1 for one that hangs from no bone."""
        self.warnings = (_misfit(list(lacking)),) if lacking else ()

    def pose(self, world: Floats) -> Floats:
        """(nodes, 4, 4) in the world, with their scale → (vertices, 3).

        Sums and products alone give the same bits on every machine, which BLAS does not.
        """
        posed = np.empty((3, len(self.vertex_bones)))
        for axis in range(3):
            terms = np.repeat(world[:, axis].T, self._pulls_by_node, axis=1)
            terms *= self._points
            posed[axis] = np.bincount(self._vertices, terms[0] + terms[1] + terms[2] + terms[3])
        return posed.T


class _Match:
    """Which node of a skeleton moves each node of a part's own. One that it lacks rides on an ancestor."""

    def __init__(self, own: Skeleton, skeleton: Skeleton) -> None:
        self._own = own
        self.nodes = np.array([skeleton.nodes_by_key.get(key, -1) for key in name_keys(own.names)])
        self._found = self.nodes >= 0
        self.offsets = np.where(self._found[:, None, None], np.eye(4), own.rest)
        """(nodes, 4, 4): each in the space of the node that moves it."""
        root = skeleton.parents.index(-1)
        strays = ~self._found & (np.array(own.parents) < 0)
        self.nodes[strays] = root
        self.offsets[strays] = np.linalg.pinv(skeleton.rest[root]) @ own.rest[strays]
        for nodes, parents in own.levels:
            lost = ~self._found[nodes]
            self.nodes[nodes[lost]] = self.nodes[parents[lost]]
            self.offsets[nodes[lost]] = self.offsets[parents[lost]] @ own.rest[nodes[lost]]

    def lacking(self, nodes: Indices) -> list[str]:
        """The bones that hold these nodes and have no match."""
        bones = self._own.nearest_bones[nodes].tolist()
        return [self._own.names[bone] for bone in bones if bone >= 0 and not self._found[bone]]


def _without_loose_vertices(part: Part) -> Part:
    """Those of no triangle are not seen, so they must not count for bounds or a fit."""
    used = np.bincount(part.faces.ravel(), minlength=len(part.vertices)) > 0
    if used.all():
        return part
    places, old = np.cumsum(used) - 1, part.weights
    kept = used[old.vertices]
    weights = Weights(places[old.vertices[kept]], old.joints[kept], old.amounts[kept])
    return replace(part, vertices=part.vertices[used], faces=places[part.faces], weights=weights)


def _shares(part: Part) -> tuple[Indices, Indices, Floats]:
    """The part's weights, such that those of each vertex add up to 1."""
    weights = part.weights
    used = weights.amounts > 0
    vertices, joints, amounts = weights.vertices[used], weights.joints[used], weights.amounts[used]
    totals = np.bincount(vertices, amounts, minlength=len(part.vertices))
    loose = np.flatnonzero(totals == 0)
    return (
        np.concatenate([vertices, loose]),
        np.concatenate([joints, np.zeros_like(loose)]),
        np.concatenate([amounts / totals[vertices], np.ones(len(loose))]),
    )


def _strongest(vertices: Indices, bones: Indices, amounts: Floats) -> Indices:
    order = np.lexsort((-amounts, vertices))
    return bones[order[np.unique(vertices[order], return_index=True)[1]]]


def _misfit(names: list[str]) -> str:
    listed = ", ".join(f'"{name}"' for name in names[:_NAMES_LISTED]) + (
        ", …" if names[_NAMES_LISTED:] else ""
    )
    return (
        f"the mesh does not fit the skeleton, which lacks {counted(len(names), 'bone')} of it ({listed}): "
        "what hangs from them follows their parents"
    )
