"""What Godot's importers take from a glTF or FBX file, beyond what our own readers keep."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from rayscope.errors import InputError
from rayscope.formats.files import read_bytes
from rayscope.formats.model_file import ModelFile
from rayscope.geometry.transforms import Floats

MODEL_SUFFIXES = (".glb", ".gltf", ".fbx")

_GLTF_EXTENSIONS = (
    *("GODOT_single_root", "KHR_animation_pointer", "KHR_lights_punctual", "KHR_node_visibility"),
    *("KHR_materials_emissive_strength", "KHR_materials_pbrSpecularGlossiness", "KHR_materials_unlit"),
    *("KHR_texture_transform", "KHR_texture_basisu", "EXT_texture_webp"),
    *("OMI_collider", "OMI_physics_body", "OMI_physics_shape"),
)
"""Those that Godot 4.6 knows. It refuses a file that requires another."""


@dataclass(frozen=True, eq=False, kw_only=True)
class ModelSource:
    """Its nodes are those of `file.tree`."""

    file: ModelFile
    is_fbx: bool
    names: list[str]
    """Empty for a node without one."""
    skins: list[list[int]]
    """The joints of each."""
    skinned: dict[int, list[int]]
    """The same, by the node of the mesh."""
    axes: Floats
    """(3, 3): from the file's axes to Godot's."""
    pivots: dict[int, list[float]] = field(default_factory=dict)
    """Godot moves the origins of these nodes there."""
    scene_name: str = ""
    has_own_root: bool = False
    """Its first node is the root of the imported scene, and not a child of it."""
    unknown_extensions: tuple[str, ...] = ()


def read_source(path: Path, encoding: str | None) -> ModelSource:
    if path.suffix.lower() not in MODEL_SUFFIXES:
        raise InputError(f"only {', '.join(MODEL_SUFFIXES)} models are read", path)
    return (_fbx if path.suffix.lower() == ".fbx" else _gltf)(path, encoding)


def _gltf(path: Path, encoding: str | None) -> ModelSource:
    from rayscope.formats.gltf import gltf_model
    from rayscope.formats.gltf_document import Document

    document = Document(path, encoding)
    root = document.root
    title = next((scene.name for scene in root.scenes[root.scene : root.scene + 1]), None)
    return ModelSource(
        file=gltf_model(document),
        is_fbx=False,
        names=[node.name or "" for node in root.nodes],
        skins=[skin.joints for skin in root.skins],
        skinned={
            index: skin.joints
            for index, node in enumerate(root.nodes)
            if node.skin is not None and node.mesh is not None
            for skin in root.skins[node.skin : node.skin + 1]
        },
        axes=np.eye(3),
        scene_name=title if title and not title.startswith("Scene") else path.stem,
        has_own_root="GODOT_single_root" in root.extensions_used,
        unknown_extensions=tuple(name for name in root.extensions_required if name not in _GLTF_EXTENSIONS),
    )


def _fbx(path: Path, encoding: str | None) -> ModelSource:
    from rayscope.formats.fbx import open_fbx
    from rayscope.formats.fbx.document import Document
    from rayscope.formats.fbx.nodes import Nodes, clusters

    file, document = open_fbx(path, encoding), Document(read_bytes(path), encoding)
    nodes = Nodes(document, [])
    skins = {
        node: [nodes.numbers[bone] for _, bone in found]
        for node, geometry in nodes.geometries.items()
        if (found := clusters(geometry))
    }
    limbs = [
        [node] for node, model in enumerate(nodes.models) if model.subtype in ("LimbNode", "Limb", "Root")
    ]
    if np.linalg.det(file.axes) < 0:
        raise InputError("its axes are not right-handed; export it again with Y or Z up", path)
    return ModelSource(
        file=file,
        is_fbx=True,
        names=[model.name for model in nodes.models],
        skins=[*skins.values(), *limbs],
        skinned=skins,
        axes=file.axes,
        pivots={
            node: pivot
            for node, model in enumerate(nodes.models)
            if any(pivot := file.pivots[node].tolist())
            and np.allclose(pivot, model.properties.numbers("ScalingPivot", 0, 0, 0), atol=1e-3)
            and node not in skins
        },
    )
