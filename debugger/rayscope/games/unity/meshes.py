"""What a prefab's renderers draw: the meshes of its models, and Unity's own simple ones."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from rayscope.errors import InputError, located
from rayscope.formats.model_file import first_of
from rayscope.games.unity.documents import MESH_FILTER, MESH_RENDERER, SKINNED_RENDERER, Link
from rayscope.games.unity.hierarchy import Hierarchy
from rayscope.games.unity.objects import Object
from rayscope.geometry.transforms import Floats, Indices, floats
from rayscope.rig.bind_pose import with_bind_pose
from rayscope.rig.skeleton import Skeleton
from rayscope.rig.skin import Part, Weights, require_drawable

_BUILT_IN = "0000000000000000e000000000000000"
_COARSER = re.compile(r"_LOD[1-9]\d*$", re.I)
_DOME = [(np.cos(angle) / 2, np.sin(angle) / 2) for angle in np.linspace(0, np.pi / 2, 7)]
_PROFILES = {
    10202: (4, [(0.5**0.5, 0.5), (0.0, 0.5)]),
    10206: (20, [(0.5, 1.0), (0.0, 1.0)]),
    10207: (24, _DOME),
    10208: (24, [(radius, height + 0.5) for radius, height in _DOME]),
}
"""The cube, cylinder, sphere and capsule: their sides, and the radius and height of each upper ring."""
_RIGID = Weights.table(np.empty(0))


def _turned_on_a_lathe(sides: int, upper: list[tuple[float, float]]) -> tuple[Floats, Indices]:
    rings = floats([*((radius, -height) for radius, height in reversed(upper)), *upper])
    angles = (np.arange(sides) + 0.5) * 2 * np.pi / sides
    radii, heights = rings.T[..., None]
    vertices = np.stack(np.broadcast_arrays(radii * np.cos(angles), heights, radii * np.sin(angles)), axis=-1)
    corners = np.arange(len(rings) * sides).reshape(-1, sides)
    beside = np.roll(corners, 1, axis=1)
    quads = np.stack([corners[:-1], beside[:-1], beside[1:], corners[1:]], axis=-1)
    return vertices.reshape(-1, 3), quads[..., [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def _part(hierarchy: Hierarchy, renderer: Object, mesh: Link) -> Part:
    """Its first joint is its own node. Unity lists the others in the order of the model's file."""
    node = hierarchy.nodes[renderer]
    name, own = hierarchy.holders[node].name or "mesh", hierarchy.tree.placed([node])
    if mesh.guid == _BUILT_IN:
        vertices, faces = _turned_on_a_lathe(*_PROFILES[mesh.file_id])
        mount = hierarchy.mounts[node]
        name = name if mount == node else f"{hierarchy.tree.names[mount]}/{name}"
        return Part(
            name=name, vertices=vertices, faces=faces, weights=_RIGID,
            skeleton=hierarchy.skeleton, joints=own, inverse_binds=np.eye(4)[None],
        )  # fmt: skip
    if not mesh.guid:
        raise InputError("it is stored in the prefab itself, and only the meshes of models are read")
    model = hierarchy.prefab.model(mesh.guid)
    source = model.meshes.get(
        mesh.file_id, next((each for each in model.parts if model.names[each] == name), -1)
    )
    if source < 0:
        raise InputError("it has no such mesh that can be read", model.path)
    part = model.parts[source]
    inverse_binds = model.from_file[model.placed[part.joints]] @ part.inverse_binds
    part = replace(part, name=name, inverse_binds=inverse_binds)
    if not (bones := renderer.bones):
        return replace(
            part, weights=_RIGID, skeleton=hierarchy.skeleton, joints=own, inverse_binds=inverse_binds[:1]
        )
    if len(bones) != len(part.joints) - 1:
        by_name = {holder.name: holder for holder in reversed(hierarchy.holders)}
        bones = [by_name.get(model.names[bone]) for bone in model.placed[part.joints[1:]]]
    pulling = set(part.weights.joints.tolist())
    if any(bone not in hierarchy.nodes for joint, bone in enumerate(bones, 1) if joint in pulling):
        raise InputError("the prefab lacks some of its bones")
    joints = hierarchy.tree.placed([node, *(hierarchy.nodes.get(bone, node) for bone in bones)])
    return replace(part, skeleton=hierarchy.skeleton, joints=joints)


def _on_the_body(hierarchy: Hierarchy, parts: list[Part]) -> Iterator[Part]:
    """The second skeleton of an active ragdoll follows the first, so a skin on it does too."""
    places = hierarchy.tree.places
    body = {hierarchy.holders[bone].name: places[bone] for bone in hierarchy.rigged}
    movers, offsets = np.arange(len(places)), np.tile(np.eye(4), (len(places), 1, 1))
    for node in filter(places.__contains__, hierarchy.copied):
        if (twin := body.get(hierarchy.holders[node].name)) is not None:
            movers[places[node]] = twin
        else:
            above = places[hierarchy.parents[node]]
            movers[places[node]], offsets[places[node]] = (
                movers[above],
                offsets[above] @ hierarchy.local[node],
            )
    for part in parts:
        moved = replace(
            part, joints=movers[part.joints], inverse_binds=offsets[part.joints] @ part.inverse_binds
        )
        yield moved if len(part.joints) > 1 else part


def read_parts(hierarchy: Hierarchy, warnings: list[str]) -> tuple[Skeleton, list[Part]]:
    """With the skeleton, which the parts give its bind pose. What Unity would not draw starts hidden."""
    parts, triangles = list[Part](), 0
    faults: dict[str, list[str]] = {}
    for renderer in hierarchy.of_kind(SKINNED_RENDERER, MESH_FILTER):
        node, mesh = hierarchy.nodes[renderer], renderer.links.get("m_Mesh")
        drawing = [
            each for each in hierarchy.components[node] if each.kind in (MESH_RENDERER, SKINNED_RENDERER)
        ]
        # Unity's other meshes are flat: the plane and the quad.
        if not (drawing and isinstance(mesh, Link) and mesh.file_id) or (
            mesh.guid == _BUILT_IN and mesh.file_id not in _PROFILES
        ):
            continue
        name = hierarchy.holders[node].name
        shown = hierarchy.is_on(drawing[0]) and not _COARSER.search(name)
        try:
            parts.append(replace(_part(hierarchy, renderer, mesh), shown=shown))
        except InputError as error:
            if shown:
                faults.setdefault(located(error.cause, error.path), []).append(name)
            continue
        try:
            require_drawable(triangles := triangles + len(parts[-1].faces), len(parts))
        except InputError as error:
            warnings.append(f"the mesh is left out: {error.cause}")
            return hierarchy.skeleton, []
    warnings += [f"the mesh of {first_of(names)} is left out: {cause}" for cause, names in faults.items()]
    parts = list(_on_the_body(hierarchy, parts))
    skins = [(part.joints[1:], part.inverse_binds[1:]) for part in parts if len(part.joints) > 1]
    return with_bind_pose(hierarchy.skeleton, skins), parts
