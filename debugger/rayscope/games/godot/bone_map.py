"""A bone map, by which Godot's importer gives a skeleton the names and axes of its humanoid profile."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from rayscope.errors import InputError
from rayscope.games.godot.model_layout import SKELETON, Names
from rayscope.games.godot.project import Project
from rayscope.games.godot.syntax import Call, Document
from rayscope.geometry.transforms import Floats, floats, normalised

_FINGERS = "(?:Index|Middle|Ring|Little)(?:Proximal|Intermediate|Distal)"
_AXES = {
    "Root|Hips|Spine|Chest|UpperChest|Neck|Head": ((0, 1, 0), (0, 0, 1)),
    "Eye|Toes": ((0, 0, 1), (0, -1, 0)),
    "Jaw|Foot": ((0, 0, 1), (0, 1, 0)),
    "Shoulder": ((1, 0, 0), (0, 1, 0)),
    f"UpperArm|Hand|{_FINGERS}": ((1, 0, 0), (0, -1, 0)),
    "LowerArm": ((1, 0, 0), (0, 0, 1)),
    "Thumb(?:Metacarpal|Proximal|Distal)": ((0.816, 0, 0.577), (0.577, 0, -0.816)),
    "UpperLeg": ((0, -1, 0), (0, 0, 1)),
    "LowerLeg": ((0, -1, 0), (0, 0, -1)),
}
"""The Y and Z of the profile's bones, in the skeleton's space. On the right side they are mirrored."""


def profile_axes(name: str) -> Floats | None:
    for pattern, axes in _AXES.items():
        if found := re.fullmatch(f"(Left|Right)?(?:{pattern})", name):
            y, z = normalised(floats(axes) * (-1 if found[1] == "Right" else 1, 1, 1))
            return np.column_stack([np.cross(y, z), y, z])
    return None


@dataclass(frozen=True)
class BoneMap:
    targets: dict[str, str]
    """The profile's name for each of the model's bones that has one."""
    options: dict[str, Any]

    @classmethod
    def read(cls, options: dict[str, Any], settings: Document, project: Project) -> "BoneMap | None":
        """From the import options of a skeleton. It refuses those that change the rest pose itself."""
        if (written := options.get("retarget/bone_map")) is None:
            return None
        if section := project.resource(settings, written):
            fields = {key: each.value for key, each in section.properties.items()}
            profile = project.resource(section.document, fields.get("profile"))
            kind = profile.type if profile else ""
        elif isinstance(written, Call) and written.name == "Object":
            fields = written.fields
            kind = fields["profile"].text if isinstance(fields.get("profile"), Call) else ""
        else:
            raise InputError("its bone map is missing, or is no .tres file")
        for is_used, what in (
            (kind != "SkeletonProfileHumanoid", "a profile other than SkeletonProfileHumanoid"),
            (options.get("retarget/rest_fixer/fix_silhouette/enable") is True, "Fix Silhouette"),
            (str(options.get("retarget/rest_fixer/retarget_method")) == "2.0", "a retarget modifier"),
            (str(options.get("rest_pose/load_pose", 0.0)) != "0.0", "a rest pose from an animation"),
        ):
            if is_used:
                raise InputError(f"its bone map uses {what}, which Rayscope cannot apply")
        pairs = ((key.partition("bone_map/")[2], str(bone)) for key, bone in fields.items())
        return cls({bone: target for target, bone in pairs if target and bone}, options)

    def is_on(self, option: str) -> bool:
        """Each of these is on unless the file says otherwise."""
        return str(self.options.get(f"retarget/{option}")) not in ("False", "0.0")

    @property
    def skeleton_name(self) -> str:
        if self.is_on("bone_renamer/rename_bones") and self.is_on("bone_renamer/unique_node/make_unique"):
            return str(self.options.get("retarget/bone_renamer/unique_node/skeleton_name", "GeneralSkeleton"))
        return SKELETON

    def renamed(self, names: list[str]) -> list[str]:
        if not self.is_on("bone_renamer/rename_bones"):
            return names
        free = Names(self.targets[name] for name in names if name in self.targets)
        return [self.targets.get(name) or free.unique(name) for name in names]

    def turned(self, names: list[str], parents: list[int], rest: Floats) -> Floats:
        """(bones, 4, 4) in the skeleton's space, with the profile's axes. Parents come before children."""
        if not (self.is_on("rest_fixer/overwrite_axis") and self.is_on("rest_fixer/retarget_method")):
            return rest
        is_renamed = self.is_on("bone_renamer/rename_bones")
        known = self.renamed(names) if is_renamed else [self.targets.get(name, "") for name in names]
        axes = [profile_axes(name) for name in known]
        keeps_own = is_renamed and self.is_on("rest_fixer/keep_global_rest_on_leftovers")
        leads_to_profile: set[int] = set()
        for bone in reversed(range(len(names))):
            if axes[bone] is not None or bone in leads_to_profile:
                leads_to_profile.add(parents[bone])
        turned = rest.copy()
        for bone, (own, parent) in enumerate(zip(axes, parents, strict=True)):
            if own is not None:
                turned[bone, :3, :3] = own
            elif bone in leads_to_profile or not keeps_own:
                turned[bone, :3, :3] = turned[parent, :3, :3] if parent >= 0 else np.eye(3)
        return turned
