"""Small Godot scenes, written for these tests."""

import json
import shutil
import struct

import numpy as np

from rayscope_samples import sample_path
from tests.formats.rig_texts import write


def moved(x, y, z, scale=1):
    return f"Transform3D({scale}, 0, 0, 0, {scale}, 0, 0, 0, {scale}, {x}, {y}, {z})"


ENEMY = f"""\
[gd_scene load_steps=6 format=3]

[sub_resource type="SphereShape3D" id="ball"]
radius = 10.0

[sub_resource type="CapsuleShape3D" id="limb"]
margin = 0.1
radius = 5.0
height = 40.0

[sub_resource type="BoxShape3D" id="crate"]
size = Vector3(0.3, 0.4, 0.2)

[sub_resource type="Animation" id="bow"]
tracks/0/type = "rotation_3d"
tracks/0/path = NodePath("Armature/Skeleton3D:hips")
tracks/0/keys = PackedFloat32Array(0, 1, 0, 0, 0, 1, 0.5, 1, 0.707107, 0, 0, 0.707107)
tracks/1/type = "position_3d"
tracks/1/path = NodePath("Armature/Skeleton3D:hips")
tracks/1/keys = PackedFloat32Array(0, 1, 0, 100, 0, 1, 1, 0, 60, 0)

[sub_resource type="AnimationLibrary" id="moves"]
_data = {{
&"bow": SubResource("bow")
}}

[node name="Enemy" type="Node3D"]

[node name="AnimationPlayer" type="AnimationPlayer" parent="."]
libraries = {{
"": SubResource("moves")
}}

[node name="Armature" type="Node3D" parent="."]
transform = {moved(0, 0, 0, 0.01)}

[node name="Skeleton3D" type="Skeleton3D" parent="Armature"]
bones/0/name = "hips"
bones/0/parent = -1
bones/0/rest = {moved(0, 100, 0)}
bones/0/position = Vector3(0, 100, 0)
bones/1/name = "head"
bones/1/parent = 0
bones/1/rest = {moved(0, 60, 0)}
bones/1/position = Vector3(0, 60, 0)
bones/2/name = "upper_arm.l"
bones/2/parent = 0
bones/2/position = Vector3(20, 40, 0)
bones/2/rotation = Quaternion(0, 0, -0.707107, 0.707107)
bones/3/name = "upper_arm.r"
bones/3/parent = 0
bones/3/position = Vector3(-20, 40, 0)
bones/3/rotation = Quaternion(0, 0, 0.707107, 0.707107)

[node name="Head" type="BoneAttachment3D" parent="Armature/Skeleton3D"]
transform = {moved(7, 7, 7)}
bone_name = "head"
bone_idx = 1

[node name="WeakSpot" type="Area3D" parent="Armature/Skeleton3D/Head" groups=["enemy"]]
monitoring = false

[node name="CollisionShape3D" type="CollisionShape3D" parent="Armature/Skeleton3D/Head/WeakSpot"]
transform = {moved("0.0", 10, 0)}
shape = SubResource("ball")

[node name="Left" type="BoneAttachment3D" parent="Armature/Skeleton3D"]
bone_name = "upper_arm.l"

[node name="Area3D" type="Area3D" parent="Armature/Skeleton3D/Left"]
transform = {moved(0, 20, 0)}

[node name="CollisionShape3D" type="CollisionShape3D" parent="Armature/Skeleton3D/Left/Area3D"]
shape = SubResource("limb")

[node name="Right" type="BoneAttachment3D" parent="Armature/Skeleton3D"]
bone_name = "upper_arm.r"

[node name="Area3D" type="Area3D" parent="Armature/Skeleton3D/Right"]
transform = {moved(0, 20, 0)}

[node name="CollisionShape3D" type="CollisionShape3D" parent="Armature/Skeleton3D/Right/Area3D"]
shape = SubResource("limb")

[node name="Physical Bone hips" type="PhysicalBone3D" parent="Armature/Skeleton3D"]
body_offset = {moved(0, 10, 0)}
bone_name = "hips"

[node name="CollisionShape3D" type="CollisionShape3D" parent="Armature/Skeleton3D/Physical Bone hips"]
shape = SubResource("crate")

[connection signal="area_entered" from="Armature/Skeleton3D/Head/WeakSpot" to="." method="hide"]
"""
"""In centimetres. The head is a ball at a height of 1.7 m, and the arms reach to ±0.6 m."""

HITBOX = """\
[gd_scene format=3]

[node name="Hitbox" type="Area3D"]
collision_layer = 4

[node name="Shape" type="CollisionShape3D" parent="."]
"""

GUARD = f"""\
[gd_scene format=3]

[ext_resource type="PackedScene" path="res://models/ranger.glb" id="1_model"]
[ext_resource type="PackedScene" path="res://hitbox.tscn" id="2_hitbox"]

[sub_resource type="SphereShape3D" id="ball"]
radius = 0.1

[node name="Guard" type="Node3D"]

[node name="Ranger" parent="." instance=ExtResource("1_model")]
transform = {moved(2, 0, 0)}

[node name="Head" type="BoneAttachment3D" parent="Ranger/Skeleton3D"]
transform = {moved(0, 1.59, 0)}
bone_name = "Head"

[node name="Hitbox" parent="Ranger/Skeleton3D/Head" instance=ExtResource("2_hitbox")]

[node name="Shape" parent="Ranger/Skeleton3D/Head/Hitbox" index="0"]
transform = {moved(0, 0.11, 0)}
shape = SubResource("ball")

[editable path="Ranger"]
[editable path="Ranger/Skeleton3D/Head/Hitbox"]
"""
"""The sample ranger, whose head's bone is at a height of 1.59 m, two metres along X."""


def instancing(*paths, root=None):
    """A scene with an instance of each path, which inherits `root`."""
    files = [root, *paths] if root else paths
    lines = ["[gd_scene format=3]"]
    lines += [f'[ext_resource type="PackedScene" path="{path}" id="{path}"]' for path in dict.fromkeys(files)]
    lines += [
        f'[node name="Top" instance=ExtResource("{root}")]' if root else '[node name="Top" type="Node3D"]'
    ]
    lines += [
        f'[node name="N{at}" parent="." instance=ExtResource("{path}")]' for at, path in enumerate(paths)
    ]
    return "\n\n".join(lines) + "\n"


def guard_project(folder, scene=GUARD):
    write(folder, "project.godot", "config_version=5\n")
    write(folder, "hitbox.tscn", HITBOX)
    (folder / "models").mkdir(exist_ok=True)
    shutil.copyfile(sample_path("ranger.glb"), folder / "models/ranger.glb")
    return write(folder, "enemies/guard.tscn", scene)


def import_settings(model, *lines):
    start = '[remap]\n\nimporter="scene"\nimporter_version=1\n\n[params]\n\ngltf/naming_version=2\n'
    write(model.parent, f"{model.name}.import", start + "".join(f"{line}\n" for line in lines))


def bone_map(skeleton, more="", **targets):
    entries = "".join(f',"bone_map/{target}":&"{bone}"' for target, bone in targets.items())
    written = f'Object(BoneMap,"profile":Object(SkeletonProfileHumanoid,"script":null)\n{entries})'
    options = f'{{\n"retarget/bone_map": {written}{more}\n}}'
    return f'_subresources={{\n"nodes": {{\n"PATH:{skeleton}": {options}\n}}\n}}'


def changed_ranger(path, change):
    """The sample, after `change` has had its way with the glTF's JSON."""
    data = sample_path("ranger.glb").read_bytes()
    end = 20 + struct.unpack_from("<I", data, 12)[0]
    tree = json.loads(data[20:end])
    change(tree)
    text = json.dumps(tree).encode()
    text += b" " * (-len(text) % 4)
    body = struct.pack("<I4s", len(text), b"JSON") + text + data[end:]
    return write(path.parent, path.name, struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body)


def as_from_mixamo(tree):
    """Prefixed bones under a turned and scaled armature, with a large head."""
    nodes, joints = tree["nodes"], tree["skins"][0]["joints"]
    for joint in joints:
        nodes[joint] |= {"scale": [1.5] * 3} if nodes[joint]["name"] == "Head" else {}
        nodes[joint]["name"] = f"rig:{nodes[joint]['name']}"
    armature = {
        "name": "Armature.001",
        "scale": [0.5] * 3,
        "rotation": [0, 0.6, 0, 0.8],
        "translation": [0, 0, 1],
    }
    nodes.append(armature | {"children": tree["scenes"][0]["nodes"]})
    tree["scenes"][0]["nodes"] = [len(nodes) - 1]


def reaches(body):
    """(zones, directions): how far each solid reaches, which is the same for the same solid."""
    ways = np.random.default_rng(0).normal(size=(24, 3))
    ways /= np.linalg.norm(ways, axis=1, keepdims=True)
    return (body.solids.farthest(ways) * ways).sum(axis=-1)
