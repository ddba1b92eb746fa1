import base64
import os
import random

import numpy as np
import pytest

from rayscope.errors import InputError
from rayscope.games.registry import read_asset
from rayscope.scene import saving_back
from rayscope.scene.resolve import resolve
from rayscope.scene.zone_edits import with_duplicates
from rayscope_samples import sample_path
from tests.formats.fbx_files import arm
from tests.formats.mesh_files import near
from tests.formats.rig_texts import write
from tests.formats.test_rig_file_limits import damaged
from tests.games.godot.scenes import (
    ENEMY,
    GUARD,
    as_from_mixamo,
    bone_map,
    changed_ranger,
    guard_project,
    import_settings,
    instancing,
    moved,
)
from tests.games.saving import opened

CENTRES = [[0, 1.7, 0], [0.4, 1.4, 0], [-0.4, 1.4, 0], [0, 1.1, 0]]
ON_FBX = (
    GUARD.replace("ranger.glb", "arm.fbx").replace("/Skel", "/Armature/Skel").replace('= "Head"', '= "hand"')
)
MESH = """\
[sub_resource type="ArrayMesh" id="mesh"]
_surfaces = [{{
"aabb": AABB(0, 160, 0, 10, 20, 0),
"format": {form},
"primitive": 3,
"skin_data": PackedByteArray("{skin}"),
"vertex_count": 3,
"vertex_data": PackedByteArray({vertices})
}}]

[sub_resource type="Skin" id="skin"]
bind_count = 1
bind/0/name = &"head"
bind/0/pose = {bind}

"""
MESH_NODE = """\
[node name="Face" type="MeshInstance3D" parent="Armature/Skeleton3D"]
mesh = SubResource("mesh")
skin = SubResource("skin")

"""
CORNERS = [[0, 160, 0], [10, 160, 0], [0, 180, 0]]


def with_mesh(form, vertices):
    skin = base64.b64encode(np.array([[0, 0, 0, 0, 65535, 0, 0, 0]] * 3, "<u2").tobytes()).decode()
    mesh = MESH.format(form=form, skin=skin, vertices=str(list(vertices))[1:-1], bind=moved(0, -160, 0))
    return ENEMY.replace("[node", f"{mesh}[node", 1).replace("[connection", f"{MESH_NODE}[connection")


def enemy(tmp_path, old="", new="", **settings):
    assert old in ENEMY
    return opened(write(tmp_path, "enemy.tscn", ENEMY.replace(old, new, 1)), **settings)


def test_zones_are_in_metres_on_their_bones(tmp_path):
    setup = enemy(tmp_path)
    head, left, _, hips = setup.character.zones
    assert setup.body.solids.centres == near(CENTRES)
    assert [(zone.type, zone.shape, zone.multiplier) for zone in (head, left, hips)] == [
        ("head", "sphere", 1),
        ("arm", "capsule", 1),
        ("torso", "box", 1),
    ]
    assert (head.name, head.radius, left.name, left.radius, left.height) == ("WeakSpot", 0.1, "", 0.05, 0.15)
    assert (hips.size, setup.warnings) == ((0.15, 0.2, 0.1), ())
    assert np.abs(setup.body.solids.axes[1][:, 0]) == near([1, 0, 0])


def test_a_shot_pays_by_the_scenes_table(tmp_path, cli):
    write(tmp_path, "enemy.tscn", ENEMY)
    scene = write(
        tmp_path, "a.toml", 'version = 1\n[rig]\nfiles = ["enemy.tscn"]\nmultipliers = { head = 3 }'
    )
    report = cli("trace", scene, "--origin", "0,1.7,5", "--direction", "0,0,-1", "--json").report
    assert (report["hits"][0]["entry"], report["damage"]) == (pytest.approx(4.9), 300)


@pytest.mark.parametrize(
    ("written", "radius", "height"),
    [("", 0.005, 0.005), ("height = 0.4\n", 0.002, 0), ("height = 4.0\nradius = 3.0\n", 0.03, 0)],
)
def test_a_capsules_values_are_set_as_godot_sets_them(tmp_path, written, radius, height):
    zone = enemy(tmp_path, "radius = 5.0\nheight = 40.0\n", written).character.zones[1]
    assert (zone.radius, zone.height) == (radius, height)


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n\n", "\n; a comment\n").replace("(", "( ").encode(),
        lambda text: text.replace("false", 'false\ntext = "a \\" [node]\nb"').encode(),
    ],
)
def test_other_spellings_read_the_same(tmp_path, rewrite):
    assert opened(write(tmp_path, "a.tscn", rewrite(ENEMY))).body.solids.centres == near(CENTRES)


def test_a_clip_of_the_scene_plays(tmp_path):
    centres = enemy(tmp_path, clip="bow", time=0.5).body.solids.centres
    assert centres == near([[0, 0.8, 0.7], [0.4, 0.8, 0.4], [-0.4, 0.8, 0.4], [0, 0.8, 0.1]])


@pytest.mark.parametrize(
    ("form", "vertices"),
    [
        (7, np.array([[*corner, 9] for corner in CORNERS], "<f4").tobytes()),
        (1 << 35, np.array([*CORNERS, [9, 9, 9]], "<f4").tobytes()),
        (1 << 35 | 1 << 29, np.array([[0, 0, 0, 9], [65535, 0, 0, 9], [0, 65535, 0, 9]], "<u2").tobytes()),
    ],
    ids=["interleaved", "apart", "compressed"],
)
def test_a_mesh_of_the_scene_follows_its_bones(tmp_path, form, vertices):
    setup = opened(write(tmp_path, "a.tscn", with_mesh(form, vertices)), clip="bow", time=0.5)
    assert setup.body.vertices == near([[0, 0.8, 0.6], [0.1, 0.8, 0.6], [0, 0.8, 0.8]])


@pytest.mark.parametrize(
    ("old", "new", "zones", "warning"),
    [
        ('shape = SubResource("ball")', 'shape = SubResource("ball")\ndisabled = true', 3, "disabled"),
        ('shape = SubResource("ball")', "", 3, "no shape is set"),
        ('shape = SubResource("ball")', 'shape = SubResource("gone")', 3, "shape is missing"),
        ("SphereShape3D", "ConvexPolygonShape3D", 3, 'cannot be a "ConvexPolygonShape3D"'),
        ('"WeakSpot" type="Area3D"', '"WeakSpot" type="Node3D"', 3, "only directly below"),
        ("monitoring = false", "top_level = true", 3, "Top Level"),
        ("monitoring = false", f"transform = {moved(0, 0, 0, 0)}", 3, "scale is 0"),
        ("monitoring = false", "transform = Transform3D(2, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0)", 4, "unevenly"),
        ("monitoring = false", "collision_layer = 0", 4, "no collision layer"),
        ("monitoring = false", "collision_layer = 2", 4, "other collision layers"),
        ("monitoring = false", 'metadata/zone_type = "wing"', 4, "is unknown"),
        ("monitoring = false", 'metadata/multiplier = "high"', 4, "is no number"),
        ("bone_idx = 1", "bone_idx = 9", 3, "not in the skeleton"),
        ("bone_idx = 1", "bone_idx = 2", 4, "follows the index"),
        ("bone_idx = 1", "override_pose = true", 4, "Override Pose"),
        ("bones/0/name", "animate_physical_bones = false\nbones/0/name", 4, "is off"),
        ("[connection", '[node name="I" type="SkeletonIK3D" parent="Armature/Skeleton3D"]\n[c', 4, "inverse"),
        ('&"bow": SubResource("bow")', '&"bow": ExtResource("1")', 4, 'the clips "bow": left out'),
        ('"position_3d"', '"scale_3d"', 4, "scales the bone"),
        ('"position_3d"\ntracks/1/path = NodePath("Armature/Skeleton3D:hips")',
         '"value"\ntracks/1/path = NodePath("Armature:position")', 4, 'changes "Armature:position"'),
    ],
)  # fmt: skip
def test_what_changes_a_verdict_is_a_warning(tmp_path, old, new, zones, warning):
    setup = enemy(tmp_path, old, new)
    (said,) = setup.warnings_in(setup.character.rig.clips[0])
    assert (len(setup.body.zones), warning in said, "enemy.tscn" in said) == (zones, True, True), said


def test_of_two_characters_one_is_read(tmp_path):
    write(tmp_path, "enemy.tscn", ENEMY)
    setup = opened(write(tmp_path, "level.tscn", instancing("enemy.tscn", "enemy.tscn", "lost.tscn")))
    assert setup.body.solids.centres == near(CENTRES)
    assert 'and 3 others: left out, as only the zones of "N0/Armature/Skeleton3D"' in setup.warnings[0]
    assert 'cannot find "lost.tscn"' in setup.warnings[1]


def test_a_model_gives_its_skeleton_mesh_and_clips(tmp_path):
    scene, model = guard_project(tmp_path), opened(sample_path("ranger.glb"), clip="walk", time=0.3)
    setup = opened(scene, clip="walk", time=0.3)
    assert opened(scene).body.solids.centres == near([[2, 1.7, 0]])
    assert setup.body.vertices == near(model.body.vertices + np.array([2, 0, 0]))
    assert ({path.name for path in setup.sources}, setup.warnings) == (
        {"guard.tscn", "hitbox.tscn", "ranger.glb"},
        (),
    )


def test_an_inherited_scene_overrides_its_base_and_finds_a_moved_file(tmp_path):
    guard_project(tmp_path, GUARD.replace("format=3", 'format=3 uid="uid://guard"'))
    heir = instancing(root="res://old/guard.tscn").replace('" id=', '" uid="uid://guard" id=')
    heir += f'[node name="Ranger" parent="."]\ntransform = {moved(0, 0, 0, 2)}\n'
    heir += '[node name="Helmet" parent="Ranger/Skeleton3D"]\nvisible = false\n'
    setup = opened(write(tmp_path, "heir.tscn", heir))
    assert (setup.body.solids.centres, setup.body.zones[0].radius) == (near([[0, 3.4, 0]]), 0.2)
    assert [part.name for part in setup.files[0].skin.parts if part.shown] == ["Body", "Pack"]


def test_a_saved_pose_stands_where_no_clip_moves_the_bone(tmp_path):
    bones = opened(guard_project(tmp_path)).character.rig.skeleton.bones
    posed = '[node name="Skeleton3D" parent="Ranger"]\nbones/0/position = Vector3(0, 5, 0)\n'
    posed += f"bones/{bones.index('Head')}/scale = Vector3(2, 2, 2)\n\n"
    scene = guard_project(tmp_path, GUARD.replace('[node name="Head"', f'{posed}[node name="Head"'))
    assert opened(scene).body.solids.centres == near([[2, 5 + 0.62 + 0.22, 0]])
    walking = opened(scene, clip="walk")
    assert (walking.body.solids.centres[0, 1] < 2, walking.warnings) == (True, ())


@pytest.mark.parametrize(("baked", "height"), [("true", 3.18 + 0.11), ("false", 3.4)])
def test_the_root_scale_of_the_import(tmp_path, baked, height):
    scene = guard_project(tmp_path, GUARD.replace(f"transform = {moved(2, 0, 0)}\n", ""))
    import_settings(tmp_path / "models/ranger.glb", "nodes/root_scale=2.0", f"nodes/apply_root_scale={baked}")
    assert opened(scene).body.solids.centres == near([[0, height, 0]])


def test_a_bone_map_renames_and_turns_the_bones(tmp_path):
    text = GUARD.replace("Skeleton3D", "Armature_001/GeneralSkeleton").replace('= "Head"', '= "LeftUpperArm"')
    scene, model = guard_project(tmp_path, text), tmp_path / "models/ranger.glb"
    changed_ranger(model, as_from_mixamo)
    import_settings(model, bone_map("Armature_001/Skeleton3D", LeftUpperArm="rig_LeftUpperArm"))
    setup, plain = opened(scene), opened(model)
    shoulder = plain.body.pose.positions[plain.character.rig.bone("rig:LeftUpperArm")]
    # The armature loses its position, and the profile's left arm has its Y along +X.
    assert setup.body.solids.centres == near([shoulder + np.array([2 + 0.11, 0, -1])])
    assert setup.body.vertices == near(plain.body.vertices + np.array([2, 0, -1]))
    import_settings(
        model, bone_map("Armature_001/Skeleton3D", ',"retarget/rest_fixer/fix_silhouette/enable": true')
    )
    assert "Fix Silhouette, which Rayscope cannot apply" in opened(scene).warnings[0]


def test_an_fbx_model_is_in_metres(tmp_path):
    scene = guard_project(tmp_path, ON_FBX)
    write(tmp_path, "models/arm.fbx", arm().data())
    assert opened(scene).body.solids.centres == near([[2.03, 0.11, 0]])
    assert opened(scene, clip="mixamo_com", time=1).body.solids.centres == near([[2 - 0.11, 0.03, 0]])


def test_without_its_model_the_zones_stay_where_they_were_saved(tmp_path):
    scene = guard_project(tmp_path)
    (tmp_path / "models/ranger.glb").unlink()
    setup = opened(scene)
    assert setup.body.solids.centres == near([[2, 1.7, 0]])
    assert 'guard.tscn, line 11: cannot find "res://models/ranger.glb"' in setup.warnings[0]
    assert any("without their skeleton" in basis for basis in setup.character.rests_on)


ITS_OWN_SKELETON = ENEMY.replace(
    '"Armature" type="Node3D" parent="."]',
    '"Armature" type="BoneAttachment3D" parent="."]\nbone_idx = 0\n'
    'use_external_skeleton = true\nexternal_skeleton = NodePath("Skeleton3D")',
)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ([ENEMY.replace("format=3", "format=2")], r"0.tscn, line 1: this file is from Godot 3"),
        ([instancing("1.tscn"), instancing(root="0.tscn")], "include each other: 0.tscn → 1.tscn → 0.tscn"),
        ([instancing("res://man.glb")], 'no Skeleton3D.*cannot find "res://man.glb"'),
        ([ENEMY.replace("10.0", '"big"')], 'line 4: "radius" must be a number'),
        ([ENEMY.replace("0.3, 0.4", "nan, 0.4")], 'line 12: "size" must hold numbers within'),
        ([ENEMY.replace("0.2)", "0.2")], "line 12: a bracket of this value is never closed"),
        ([ENEMY.replace('SubResource("ball")', "[" * 99 + "]" * 99)], "nest more than 32 deep"),
        ([ENEMY.replace("bones/0/parent = -1", "bones/0/parent = 1")], "its own ancestor"),
        ([ITS_OWN_SKELETON], "in a circle"),
        ([instancing(f"{at + 1}.tscn") for at in range(40)], "instanced more than 32 deep"),
        ([instancing(*[f"{at + 1}.tscn"] * 10) for at in range(12)], "more than 100,000 nodes"),
        ([instancing() + f'[node name="a" parent="{"a/" * 200}a"]'], "nest more than 128 deep"),
        (["<html>"], "expected Godot's"),
    ],
)
def test_bad_scenes_get_one_message(tmp_path, files, message):
    paths = [write(tmp_path, f"{at}.tscn", text) for at, text in enumerate(files)]
    with pytest.raises(InputError, match=message):
        read_asset(paths[0])


@pytest.mark.parametrize("name", ["enemy.tscn", "enemies/guard.tscn", "models/arm.fbx.import"])
def test_mutations(tmp_path, name):
    """Seeded damage gives one clear error, or a rig that can be posed and saved."""
    guard = guard_project(tmp_path, ON_FBX.replace("Skeleton3D", "GeneralSkeleton"))
    model = write(tmp_path, "models/arm.fbx", arm().data())
    import_settings(model, "nodes/root_scale=2.0", bone_map("Armature/Skeleton3D", Hips="arm"))
    inline = write(tmp_path, "enemy.tscn", with_mesh(7, np.array(CORNERS, "<f4").tobytes()))
    data, chance, posed, messages = (tmp_path / name).read_bytes(), random.Random(name), 0, []
    for _ in range(rounds := int(os.environ.get("RAYSCOPE_MUTATIONS", 80))):
        write(tmp_path, name, damaged(data, chance))
        try:
            setup = opened(inline if name == inline.name else guard)
            for clip in (None, *setup.character.rig.clips):
                body = setup.character.body(clip, 0.4)
                assert np.isfinite([*body.solids.centres, *body.vertices]).all()
                messages += setup.warnings_in(clip)
            saving_back.plan(resolve(with_duplicates(setup, body.zones)[0], setup.files))
            posed += 1
        except InputError as error:
            messages.append(str(error))
    assert min(posed, len(messages)) > rounds // 10
    assert all(len(message) < 600 and "\n" not in message for message in messages)
