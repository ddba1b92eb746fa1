"""The skinned meshes that a scene holds itself, as one does whose model was made local."""

import base64
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rayscope.errors import InputError
from rayscope.formats.model_file import first_of
from rayscope.games.godot.nodes import Node
from rayscope.games.godot.syntax import Call, Section
from rayscope.games.godot.zones import Colliders
from rayscope.geometry.transforms import Floats, Indices, floats
from rayscope.rig.skeleton import MOST_BONES, Skeleton
from rayscope.rig.skin import Part, Weights, require_drawable

_TRIANGLES = 3
_EIGHT_WEIGHTS, _COMPRESSED, _POSITIONS_APART = 1 << 27, 1 << 29, 1 << 35
"""Bits of a surface's format. Since Godot 4.2 all positions come first, and then the normals."""
_SHORT = 65_535


def scene_parts(colliders: Colliders, warnings: list[str]) -> list[Part]:
    tree, skeleton = colliders.tree, colliders.mounts.node
    parts: list[Part] = []
    faults: dict[str, list[Node]] = {}
    triangles = 0
    for node in tree.nodes:
        mesh, skin = node.properties.get("mesh"), node.properties.get("skin")
        if not (mesh and skin and skeleton.skeleton) or node.model:
            continue
        if tree.find(node, node.properties.path("skeleton", "..")) is not skeleton:
            continue
        try:
            resources = [tree.project.resource(each.document, each.value) for each in (mesh, skin)]
            if not (resources[0] and resources[1]):
                raise InputError("it or its skin is missing, or is in a binary file")
            require_drawable(triangles, len(parts))
            parts.append(_part(node, resources[0], resources[1], colliders))
            triangles += len(parts[-1].faces)
        except InputError as error:
            faults.setdefault(error.cause, []).append(node)
    for cause, nodes in faults.items():
        names = first_of([node.name for node in nodes])
        warnings.append(str(nodes[0].section.error(f"the mesh of {names} is left out: {cause}")))
    return parts


def _part(node: Node, mesh: Section, skin: Section, colliders: Colliders) -> Part:
    skeleton = colliders.figure.skeleton
    try:
        surfaces = [
            _surface(each)
            for each in mesh.properties.value("_surfaces", list[Any]())
            if each["primitive"] == _TRIANGLES
        ]
        vertices, faces, joints, amounts = zip(*surfaces, strict=True)
        firsts = np.cumsum([0, *map(len, vertices)])
        weights = Weights.table(np.concatenate(joints), np.concatenate(amounts))
    except (KeyError, TypeError, ValueError, IndexError, OverflowError):
        raise InputError("its surfaces are damaged, or are no skinned triangles") from None
    binds = [f"bind/{bind}" for bind in range(min(int(skin.properties.value("bind_count", 0.0)), MOST_BONES))]
    return Part(
        name=node.name,
        vertices=np.concatenate(vertices),
        faces=np.concatenate([each + first for each, first in zip(faces, firsts, strict=False)]),
        weights=weights,
        skeleton=skeleton,
        joints=np.array([_joint(skin, bind, skeleton) for bind in binds], np.intp),
        inverse_binds=floats([skin.properties.transform(f"{bind}/pose") for bind in binds]),
        shown=not node.is_hidden_below(colliders.mounts.node),
    )


def _joint(skin: Section, bind: str, skeleton: Skeleton) -> int:
    named = skeleton.find(skin.properties.value(f"{bind}/name", ""))
    return int(skin.properties.value(f"{bind}/bone", -1.0)) if named is None else named


def _rows(written: Any, count: int, kind: str, width: int | None = None) -> NDArray[Any]:
    """(count, width) from the start of a `PackedByteArray`, which is numbers or, since Godot 4.3, base64."""
    data = base64.b64decode(written.text) if isinstance(written, Call) else bytes(map(int, written))
    values = np.frombuffer(data, kind)
    return (values[: count * width] if width else values).reshape(count, -1)


def _surface(surface: dict[str, Any]) -> tuple[Floats, Indices, Indices, Floats]:
    """Its vertices, its faces, and each vertex's eight joints and weights."""
    count, form = int(surface["vertex_count"]), int(surface["format"])
    if form & _COMPRESSED:
        corner, size = floats(surface["aabb"]).reshape(2, 3)
        vertices = corner + size * _rows(surface["vertex_data"], count, "<u2", 4)[:, :3] / _SHORT
    else:
        vertices = _rows(surface["vertex_data"], count, "<f4", 3 if form & _POSITIONS_APART else None)[:, :3]
    if not np.isfinite(vertices).all():
        raise ValueError
    corners = np.arange(count)
    if "index_data" in surface:
        corners = _rows(surface["index_data"], 1, "<u2" if count <= _SHORT + 1 else "<u4")[0]
    each = 8 if form & _EIGHT_WEIGHTS else 4
    pulls = _rows(surface["skin_data"], count, "<u2").reshape(count, 2, each)
    joints, amounts = np.pad(pulls, ((0, 0), (0, 0), (0, 8 - each))).swapaxes(0, 1)
    return (
        floats(vertices).reshape(count, 3),
        corners.astype(np.intp).reshape(-1, 3),
        joints,
        amounts / _SHORT,
    )
