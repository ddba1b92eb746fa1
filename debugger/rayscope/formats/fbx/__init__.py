"""Binary FBX 7 files: their nodes, meshes and animations."""

from dataclasses import dataclass
from pathlib import Path

from rayscope.formats.asset import Asset
from rayscope.formats.fbx.clips import read_clips
from rayscope.formats.fbx.document import Document
from rayscope.formats.fbx.meshes import Meshes
from rayscope.formats.fbx.nodes import NO_BONES, Nodes, file_axes
from rayscope.formats.files import digest, read_bytes
from rayscope.formats.model_file import ModelFile
from rayscope.geometry.transforms import Floats


@dataclass(frozen=True, eq=False)
class FbxFile(ModelFile):
    """With what an engine's importer needs beyond the tree."""

    axes: Floats
    """(3, 3): as rows, the directions that the file calls sideways, up and front."""
    pivots: Floats
    """(nodes, 3): the point in its own space that each node turns about."""
    has_bones: bool
    """Otherwise the tree takes every node as one."""


def open_fbx(path: Path, encoding: str | None = None) -> FbxFile:
    data = read_bytes(path)
    document = Document(data, encoding)
    warnings: list[str] = []
    nodes = Nodes(document, warnings)
    if document.all("Constraint"):
        warnings.append("its constraints are not applied; bake them into the keys")
    # Curves are read only when they play, so look for the record's name instead.
    if b"\x12Post-Extrapolation" in data or b"\x11Pre-Extrapolation" in data:
        warnings.append("curves that repeat or run on beyond their keys hold still there; bake them")
    meshes = Meshes(nodes)
    parts = meshes.parts(warnings)
    clips = read_clips(path, document, nodes, meshes.skeleton, warnings)
    asset = ModelFile.of(nodes.tree, meshes.skeleton, parts, clips, warnings, {path: digest(data)}).asset
    return FbxFile(asset, nodes.tree, file_axes(document), nodes.pivots, NO_BONES not in warnings)


def read_fbx(path: Path, encoding: str | None = None) -> Asset:
    return open_fbx(path, encoding).asset
