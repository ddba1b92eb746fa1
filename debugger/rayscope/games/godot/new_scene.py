"""A new scene that instances a model, and hangs an area from the bone of each zone."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rayscope.errors import InputError
from rayscope.formats.asset import Asset
from rayscope.formats.files import read_bytes, same_file
from rayscope.formats.model_file import first_of
from rayscope.formats.text import decode
from rayscope.formats.words import quoted
from rayscope.games.godot.figure import SCALES_ZONES, scaled_bones
from rayscope.games.godot.model import Model
from rayscope.games.godot.model_layout import node_name
from rayscope.games.godot.project import RESOURCE_ROOT, Project, project_root
from rayscope.games.godot.scene_format import SceneFormat, format_of
from rayscope.games.godot.shapes import unmirrored
from rayscope.games.godot.syntax import string_text
from rayscope.games.godot.tree import Tree
from rayscope.games.godot.wrapped_model import Links, model_behind
from rayscope.games.godot.writer import ZoneWriter
from rayscope.games.godot.zones import Colliders, SceneZones
from rayscope.geometry.transforms import affine, angles_matrix, matrix_angles, vec3, without_scale
from rayscope.hits.zone import MOST_ZONES, Zone
from rayscope.rig.skeleton import Skeleton
from rayscope.values import figure

_SAME_SIZE = 1e-4
_EMPTY_SCENE = """\
[gd_scene load_steps=2 format=3]

[ext_resource type="PackedScene" path={model} id="1"]

[node name={name} type="Node3D"]

[node name="Model" parent="." instance=ExtResource("1")]
"""


class NewScene(NamedTuple):
    files: dict[Path, bytes]
    """The scene, and a copy of the model if Godot could not reach it."""
    zones: int
    notes: list[str]


def new_scene(asset: Asset, zones: Sequence[tuple[int, Zone]], output: Path) -> NewScene:
    """Each zone comes with its bone in the asset's skeleton, and is in that bone's space."""
    is_scene = asset.path.suffix.lower() == ".tscn"
    skeleton = asset.skeleton
    assert skeleton
    asset, links = (asset, {}) if is_scene else model_behind(asset)
    root, folder = project_root(output.parent), _absolute(output.parent)
    location = _reachable(asset, root or folder, folder, can_copy=not is_scene)
    within = Path(os.path.relpath(location, root or folder)).as_posix()
    written = RESOURCE_ROOT + within if root else within
    project = Project(asset.path, asset.encoding)
    given = project.document(asset.path) if is_scene else _imported(asset.path, project, location)
    text = _EMPTY_SCENE.format(model=string_text(written), name=string_text(node_name(output.stem)))
    colliders = Colliders(Tree(project.parsed(decode(text.encode(), output)), project, {written: given}))
    notes: list[str] = []
    if isinstance(given, Model):
        placed = _on_imported_bones(given, colliders, zones, _unscaled(links, skeleton), notes)
    else:
        # Zones from elsewhere must not be taken for changes to the scene's own.
        placed = [
            zone if isinstance(zone.format, SceneFormat) else replace(zone, index=zone.index + MOST_ZONES)
            for _, zone in zones
        ]
    plan = ZoneWriter(SceneZones.of(colliders, format_of(colliders)), is_tagged=True).plan(placed)
    files = {output: plan.patches[0].after if plan.patches else text.encode()}
    if not os.path.lexists(location):
        files[location] = read_bytes(asset.path)
        notes.append(f"Godot imports only what lies in its project, so the model is copied to {location}")
    if root is None:
        notes.append(
            f"there is no project.godot above {folder}: keep the scene and {within} together in a project"
        )
    return NewScene(files, len(placed), [*notes, *_scaling_clips(colliders, placed)])


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 (links stay as Godot sees them)


def _reachable(asset: Asset, root: Path, folder: Path, can_copy: bool) -> Path:
    """Where the model is within the root, or else where its copy belongs."""
    if (path := _absolute(asset.path)).is_relative_to(root):
        return path
    copy = folder / path.name
    if not can_copy or len(asset.sources) > 1:
        raise InputError(
            "Godot imports only what lies in its project. Copy this file and those that it uses into "
            f"{root}, and export from the copy, or export to a folder beside it",
            asset.path,
        )
    if os.path.lexists(copy) and not same_file(copy, path) and read_bytes(copy) != read_bytes(path):
        raise InputError(f"the model has to be copied here from {path}, but this is another file", copy)
    return copy


def _imported(path: Path, project: Project, location: Path) -> Model:
    try:
        model = Model(path, project, location)
    except InputError as error:
        raise InputError(error.cause, error.path or path, error.line) from None
    if unknown := model.source.unknown_extensions:
        cause = f"Godot cannot import this model, which requires {quoted(unknown[0])}; export it without that"
        raise InputError(cause, model.path)
    if not model.layout.skeletons:
        raise InputError(
            "it has no skin, so Godot makes no skeleton of it. Put it in the project, tick "
            "Import as Skeleton Bones in Godot's Import dock, press Reimport, and export from that file",
            model.path,
        )
    return model


def _unscaled(links: Links, skeleton: Skeleton) -> Links:
    """From the space of a zone, which is its bone's without the scale."""
    scaled = skeleton.in_world(skeleton.rest)[:, :3, :3]
    spaces = affine((0, 0, 0), np.linalg.pinv(scaled) @ without_scale(scaled))
    return {bone: (node, space @ spaces[bone]) for bone, (node, space) in links.items()}


def _on_imported_bones(
    model: Model, colliders: Colliders, zones: Sequence[tuple[int, Zone]], links: Links, notes: list[str]
) -> list[Zone]:
    """With Godot's names, axes and unit."""
    mounts = colliders.mounts
    indices = {source: bone for bone, source in enumerate(model.layout.skeletons[mounts.node.source])}
    placed, elsewhere, renamed = [], [], []
    for own_bone, zone in zones:
        if own_bone not in links or (bone := indices.get(links[own_bone][0])) is None:
            elsewhere.append(zone.bone)
            continue
        source, to_node = links[own_bone]
        in_world = mounts.bones_in_world[bone] @ np.linalg.pinv(model.adjustments[source]) @ to_node
        on_bone = np.linalg.inv(colliders.bone_frames[bone]) @ in_world
        turn = unmirrored(without_scale(on_bone[None, :3, :3])[0] @ angles_matrix(zone.rotation))
        name, scale = mounts.skeleton.bones[bone], float(np.linalg.norm(on_bone[:3, :3], axis=0).mean())
        renamed += [f"{zone.bone} → {name}"] * (name != zone.bone)
        offset = vec3(on_bone[:3] @ (*zone.offset, 1))
        placed.append(replace(zone, bone=name, offset=offset, rotation=matrix_angles(turn), scale=scale))
    if renamed:
        notes.append(f"Godot renames bones as it imports them, and the scene follows: {first_of(renamed)}")
    if placed and abs(placed[0].scale - 1) > _SAME_SIZE:
        notes.append(f"sizes are multiplied by {figure(placed[0].scale)}, to fit the model in Godot's metres")
    if elsewhere:
        notes.append(f"the zones on {first_of(elsewhere)} are left out: Godot's skeleton lacks those bones")
    notes += model.warnings()
    return placed


def _scaling_clips(colliders: Colliders, zones: Sequence[Zone]) -> Iterator[str]:
    skeleton = colliders.figure.skeleton
    bones = [bone for zone in zones if (bone := skeleton.find(zone.bone)) is not None]
    if names := [clip.name for clip in colliders.figure.clips if scaled_bones(skeleton, clip, bones)]:
        yield f"bones change their size in the clip {first_of(names)}: {SCALES_ZONES}"
