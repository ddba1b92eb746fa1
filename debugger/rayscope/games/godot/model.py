"""A model as Godot imports it: in metres, with Y up, and under the settings in its `.import` file."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from rayscope.errors import InputError, located
from rayscope.games.godot.bone_map import BoneMap
from rayscope.games.godot.model_layout import NEWEST_NAMING, SKELETON, Layout, Names, node_name
from rayscope.games.godot.model_source import read_source
from rayscope.games.godot.project import Project
from rayscope.games.godot.syntax import Properties
from rayscope.geometry.transforms import Floats, affine, floats, without_scale
from rayscope.rig.clip import Clip
from rayscope.rig.skeleton import Skeleton, depth_levels
from rayscope.values import LARGEST

_LOOP_SUFFIX = re.compile(r"[-_](?:loop_mode|loop|cycle)(?=[\d\s_]*$)", re.I)
_BODY_SUFFIX = re.compile(r"[-_](?:(?:conv)?col(?:only)?|rigid)[\d\s_]*$", re.I)
_LEAST_SCALE = 1e-6


def _scaling(factor: float) -> Floats:
    return np.diag([factor, factor, factor, 1.0])


class Model:
    """Godot's frame of each node is `to_godot` × the file's frame × the node's own `adjustments`."""

    def __init__(self, path: Path, project: Project, imported_as: Path | None = None) -> None:
        """`imported_as` is where Godot will find it, if that is elsewhere."""
        self.path, self.source = path, read_source(path, project.encoding)
        self.asset, self.tree = self.source.file.asset, self.source.file.tree
        project.sources |= self.asset.sources
        settings = Path(f"{imported_as or path}.import")
        self._settings = project.document(settings) if settings.is_file() else None
        sections = self._settings.sections if self._settings else []
        self.options = options = Properties(pair for each in sections for pair in each.properties.items())
        if options.value("importer", "scene") != "scene":
            raise InputError("Godot is set not to import it as a scene", path)
        # A file without the option was saved before the option existed.
        unstated = int(self.source.is_fbx) if self._settings else NEWEST_NAMING
        naming = options.value(f"{'fbx' if self.source.is_fbx else 'gltf'}/naming_version", float(unstated))
        self.layout = Layout(self.source, int(naming), options.value("nodes/import_as_skeleton_bones", False))
        self.names = dict(self.layout.names)
        self.skeleton_names = dict.fromkeys(self.layout.skeletons, SKELETON)
        self.motion_scales = dict.fromkeys(self.layout.skeletons, 1.0)
        """What the positions in other files' clips are multiplied by."""

        if (scale := options.value("nodes/root_scale", 1.0)) < _LEAST_SCALE:
            raise options["nodes/root_scale"].error("must be above 0")
        is_baked = options.value("nodes/apply_root_scale", True)
        self.root_transform = _scaling(1.0 if is_baked else scale)
        metres = self.tree.unit * (scale if is_baked else 1.0)
        self.to_godot = affine((0, 0, 0), self.source.axes) @ _scaling(metres)
        self.adjustments = np.tile(_scaling(1 / metres), (len(self.names), 1, 1))
        for node, pivot in self.source.pivots.items():
            self.adjustments[node, :3, 3] = pivot
        self._pose, self._rest = self.tree.local.copy(), self._file_rest()
        for holder in self.layout.skeletons:
            chosen = self._node_options.get(f"PATH:{self._path(holder)}")
            if isinstance(chosen, dict) and self._settings:
                self._retarget(holder, BoneMap.read(chosen, self._settings, project))
        undone = np.linalg.pinv(self.adjustments)
        self._before = np.concatenate([undone, self.to_godot[None]])[list(self.tree.parents)]
        self.pose, self.rest = (self._before @ each @ self.adjustments for each in (self._pose, self._rest))
        """(nodes, 4, 4), each in its parent's space: as an instance starts, and Godot's rest pose."""

    @property
    def _node_options(self) -> dict[str, Any]:
        found = self.options.value("_subresources", dict[str, Any]()).get("nodes")
        return found if isinstance(found, dict) else {}

    def _ancestors(self, node: int) -> list[int]:
        """From the top down to the node itself."""
        return [*self._ancestors(self.tree.parents[node]), node] if node >= 0 else []

    def _path(self, holder: int) -> str:
        names = [self.names[node] for node in self._ancestors(holder)]
        return "/".join([*names[self.source.has_own_root :], SKELETON])

    def _file_rest(self) -> Floats:
        """Of an FBX, Godot takes the bind pose for each joint whose parent is a joint too."""
        rest, skeleton = self.tree.local.copy(), self.asset.skeleton
        if self.source.is_fbx and skeleton and skeleton.bind is not None:
            for joints in map(set, self.source.skins):
                for joint in joints:
                    if self.tree.parents[joint] in joints:
                        rest[joint] = skeleton.bind[self.tree.places[joint]]
        return rest

    def _in_world(self, local: Floats) -> Floats:
        """(nodes, 4, 4) of the file, each in its parent's space → Godot's frames, in the model's space."""
        world, parents = local.copy(), np.array(self.tree.parents)
        for level in depth_levels(self.tree.parents)[1:]:
            world[level] = world[parents[level]] @ local[level]
        world = self.to_godot @ world @ self.adjustments
        if not (np.abs(world) <= LARGEST).all():
            raise InputError(f"a node's position is not a number within ±{LARGEST:g}", self.path)
        return world

    def _retarget(self, holder: int, bone_map: BoneMap | None) -> None:
        if bone_map is None:
            return
        bones, ancestors = self.layout.skeletons[holder], self._ancestors(holder)
        world = self._in_world(self._rest)
        space = world[holder] if ancestors else np.eye(4)
        rest = np.linalg.pinv(space) @ world[bones]
        if bone_map.is_on("rest_fixer/apply_node_transforms"):
            # The nodes above hand their turn and scale to the bones, and lose their position.
            whole = (self.root_transform @ space)[:3, :3]
            rest = affine(rest[:, :3, 3] @ whole.T, without_scale(whole[None]) @ rest[:, :3, :3])
            self.to_godot = self.root_transform @ affine(-space[:3, 3], np.eye(3)) @ self.to_godot
            self.root_transform = space = np.eye(4)
            world = self._in_world(self._rest)
            self.adjustments[ancestors] = self.adjustments[ancestors] @ np.linalg.pinv(world[ancestors])
        names = [self.names[bone] for bone in bones]
        rest = bone_map.turned(names, self._bone_parents(holder), rest)
        self.adjustments[bones] = self.adjustments[bones] @ np.linalg.pinv(world[bones]) @ space @ rest
        if bone_map.is_on("rest_fixer/reset_all_bone_poses_after_import"):
            self._pose[bones] = self._rest[bones]
        names = bone_map.renamed(names)
        self.names |= zip(bones, names, strict=True)
        self.skeleton_names[holder] = bone_map.skeleton_name
        if "Hips" in names and bone_map.is_on("rest_fixer/normalize_position_tracks"):
            self.motion_scales[holder] = abs(float(rest[names.index("Hips"), 1, 3])) or 1.0

    def _bone_parents(self, holder: int) -> list[int]:
        indices = {bone: index for index, bone in enumerate(self.layout.skeletons[holder])}
        return [indices.get(self.tree.parents[bone], -1) for bone in indices]

    def skeleton(self, holder: int) -> Skeleton:
        """The `Skeleton3D` below a node. Its `bind` is Godot's rest pose."""
        bones = self.layout.skeletons[holder]
        names = tuple(self.names[bone] for bone in bones)
        return Skeleton(names, tuple(self._bone_parents(holder)), self.pose[bones], bind=self.rest[bones])

    def converted(self, local: Floats) -> Floats:
        """(nodes, 4, 4) for the nodes of the asset's skeleton, from the file's terms to Godot's."""
        nodes = list(self.tree.places)
        return floats(self._before[nodes] @ local @ self.adjustments[nodes])

    @property
    def clips(self) -> dict[str, Clip]:
        """By Godot's names for them."""
        clips, names = {}, Names()
        for index, clip in enumerate(
            self.asset.clips if self.options.value("animation/import", True) else ()
        ):
            is_unnamed = clip.name == str(index)
            name = names.unique("Animation" if is_unnamed else re.sub(r"[,\[]", "_", node_name(clip.name)))
            bare = _LOOP_SUFFIX.sub("", name) if self.options.value("nodes/use_name_suffixes", True) else name
            clips[name if bare in clips else bare] = clip
        return clips

    def warnings(self) -> Iterator[str]:
        """What the import does that is not applied."""
        if self.options.value("import_script/path", ""):
            yield located("its import script is not run", self.path)
        options = (each for each in self._node_options.values() if isinstance(each, dict))
        if any(each.get("generate/physics") is True for each in options) or any(
            _BODY_SUFFIX.search(self.names[node]) for node in self.tree.meshes
        ):
            yield located("the collision shapes that Godot makes as it imports it are left out", self.path)
