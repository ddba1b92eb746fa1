"""The model behind a rig, such as the FBX that a prefab or a QC names, and how their bones correspond."""

from pathlib import Path

import numpy as np

from rayscope.errors import InputError
from rayscope.formats.asset import Asset
from rayscope.games.godot.model_source import MODEL_SUFFIXES, read_source
from rayscope.geometry.transforms import Floats

_MOST_TRIED = 8

Links = dict[int, tuple[int, Floats]]
"""A bone of the rig → its node in the model's file, and (4, 4) from the bone's space to that node's."""


def model_behind(asset: Asset) -> tuple[Asset, Links]:
    """Of the models that the asset has read, the one that moves the most of its bones."""
    paths = [path for path in asset.sources if path.suffix.lower() in MODEL_SUFFIXES][:_MOST_TRIED]
    found = max((_linked(asset, path) for path in paths), key=lambda each: len(each[1]), default=None)
    if found is None or not found[1]:
        is_gltf = asset.path.suffix.lower() == ".vrm"
        advice = "copy it as a .glb, which it also is" if is_gltf else "convert it to .glb, as Blender can"
        raise InputError(
            f"Godot cannot import this model: {advice}, and open that with the zones", asset.path
        )
    return found


def _linked(asset: Asset, path: Path) -> tuple[Asset, Links]:
    """Another engine may mirror, turn or scale a bone. The inverse binds of the same mesh tell how."""
    file, skeleton = read_source(path, asset.encoding).file, asset.skeleton
    assert skeleton
    if path == asset.path:
        return file.asset, {bone: (node, np.eye(4)) for bone, node in enumerate(file.tree.bones)}
    links: Links = {}
    nodes = list(file.tree.places)
    originals = {part.vertices.tobytes(): part for part in (file.asset.skin.parts if file.asset.skin else ())}
    for part in asset.skin.parts if asset.skin else ():
        original = originals.get(part.vertices.tobytes())
        if original and len(original.joints) == len(part.joints):
            spaces = original.inverse_binds @ np.linalg.pinv(part.inverse_binds)
            for joint, place, space in zip(part.joints, original.joints, spaces, strict=True):
                bone = skeleton.find(part.skeleton.names[joint])
                if bone is not None and place < len(file.tree.bones):
                    links.setdefault(bone, (nodes[place], space))
    # A bone that pulls no vertex was converted as the others were.
    for _, space in list(links.values())[:1]:
        for node in file.tree.bones:
            if (bone := skeleton.find(file.tree.names[node])) is not None:
                links.setdefault(bone, (node, space))
    return file.asset, links
