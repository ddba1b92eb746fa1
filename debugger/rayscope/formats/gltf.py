"""glTF 2 files, text or binary, and so `.vrm` too: their nodes, meshes and animations."""

from pathlib import Path

from rayscope.errors import InputError
from rayscope.formats.asset import Asset
from rayscope.formats.gltf_clips import read_clips, rest_pose
from rayscope.formats.gltf_document import Document, Root, item
from rayscope.formats.gltf_meshes import Meshes
from rayscope.formats.model_file import MOST_NODES, ModelFile, NodeTree


def _tree(root: Root) -> NodeTree:
    parents = [-1] * len(root.nodes)
    for parent, node in enumerate(root.nodes):
        for child in node.children:
            if item(parents, child, "node") not in (-1, parent):
                raise InputError(f"node {child} has two parents")
            parents[child] = parent
    joints = [joint for skin in root.skins for joint in skin.joints]
    item(root.nodes, max(joints, default=0), "node")
    return NodeTree(
        names=tuple(node.name or f"node {index}" for index, node in enumerate(root.nodes)),
        parents=tuple(parents),
        local=rest_pose(root.nodes)[0],
        bones=tuple(dict.fromkeys(joints) or range(len(root.nodes))),
        meshes=tuple(index for index, node in enumerate(root.nodes) if node.mesh is not None),
        up="y",
        unit=1.0,
    )


def open_gltf(path: Path, encoding: str | None = None) -> ModelFile:
    return gltf_model(Document(path, encoding))


def gltf_model(document: Document) -> ModelFile:
    if not 0 < len(document.root.nodes) <= MOST_NODES:
        raise InputError(
            f"it has {len(document.root.nodes):,} nodes for bones, and needs 1 to {MOST_NODES:,}"
        )
    tree = _tree(document.root)
    warnings = [] if document.root.skins else ["it has no skin, so every node is taken as a bone"]
    meshes = Meshes(document, tree)
    clips = read_clips(document, tree.places, meshes.skeleton, warnings)
    parts = meshes.parts(warnings)
    return ModelFile.of(tree, meshes.skeleton, parts, clips, warnings, document.sources)


def read_gltf(path: Path, encoding: str | None = None) -> Asset:
    return open_gltf(path, encoding).asset
