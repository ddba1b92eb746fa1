"""Binary FBX 7 files: their nodes, meshes and animations."""

from pathlib import Path

from rayscope.formats.asset import Asset
from rayscope.formats.fbx.clips import read_clips
from rayscope.formats.fbx.document import Document
from rayscope.formats.fbx.meshes import Meshes
from rayscope.formats.fbx.nodes import Nodes
from rayscope.formats.files import digest, read_bytes
from rayscope.formats.model_file import ModelFile


def open_fbx(path: Path, encoding: str | None = None) -> ModelFile:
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
    return ModelFile.of(nodes.tree, meshes.skeleton, parts, clips, warnings, {path: digest(data)})


def read_fbx(path: Path, encoding: str | None = None) -> Asset:
    return open_fbx(path, encoding).asset
