"""The meshes of glTF, SMD and PSK files. The expected corners are worked out by hand."""

import re
from dataclasses import replace

import numpy as np
import pytest

from rayscope.errors import InputError
from rayscope.formats.bvh import read_bvh
from rayscope.formats.gltf import open_gltf, read_gltf
from rayscope.games.valve.smd import read_model
from rayscope.rig import skin
from tests.formats.mesh_files import CORNERS, SMD_MESH, near, posed, psk_mesh, skinned_gltf, stored
from tests.formats.rig_texts import BVH, QUARTER_TURN_Z, SMD, encoded, positions, psa, psk, read, write


def corners(*faces):
    return near([[CORNERS[corner] for corner in face] for face in faces])


def primitive(model):
    return model.tree["meshes"][0]["primitives"][0]


def test_gltf_skin_follows_its_joints_and_not_its_node(tmp_path):
    file = read_gltf(write(tmp_path, "a.vrm", skinned_gltf().glb()))
    assert ([part.name for part in file.skin.parts], file.warnings) == (["body"], ())
    assert posed(file) == corners((0, 1, 3), (1, 2, 3))
    assert posed(file, 1)[1] == near([[0, 7, 0], [0, 9, 0], [-1, 7, 0]])


@pytest.mark.parametrize(
    ("mode", "indices", "faces"),
    [
        (4, None, [(0, 1, 2)]),
        (5, [0, 1, 3, 2, 2], [(0, 1, 3), (1, 3, 2)]),
        (6, [3, 0, 1, 2], [(3, 0, 1), (3, 1, 2)]),
    ],
)
def test_gltf_lists_strips_and_fans(tmp_path, mode, indices, faces):
    model = skinned_gltf(mode=mode)
    primitive(model)["indices"] = indices and stored(model, "SCALAR", indices, "u1")
    model.tree["meshes"][0]["primitives"].append(primitive(model) | {"mode": 1})
    assert posed(read(tmp_path, "a.glb", model.glb())) == corners(*faces)


def test_gltf_quantised_positions_sparse_morphs_and_a_second_set_of_weights(tmp_path):
    model = skinned_gltf()
    attributes = primitive(model)["attributes"]
    attributes["POSITION"] = stored(model, "VEC3", CORNERS, "<i2")
    attributes["JOINTS_1"] = stored(model, "VEC4", [[0, 0, 0, 1]] * 4, "<u2")
    attributes["WEIGHTS_1"] = stored(model, "VEC4", [[0, 0, 0, 1]] * 4)
    indices = {"bufferView": model.view([3], "u1"), "componentType": 5121}
    sparse = {"count": 1, "indices": indices, "values": {"bufferView": model.view([0, 0, 8])}}
    primitive(model)["targets"] = [{"POSITION": model.accessor("VEC3", 4, sparse=sparse)}]
    model.tree["meshes"][0]["weights"] = [0.25]
    model.tree["animations"] = []
    model.animate(0, "translation", [0], [[1, 0, 3]])
    assert posed(read(tmp_path, "a.glb", model.glb()), 0)[0] == near([[0, 5, 3], [2, 5, 6], [2, 6, 8]])


def test_gltf_rigid_meshes_follow_their_nodes_and_weapons_and_scenery_are_hidden(tmp_path):
    model = skinned_gltf()
    nodes = model.tree["nodes"]
    nodes[0] |= {"name": "Hand.R", "children": [4, 6]}
    nodes[1]["children"].append(7)
    nodes += [{"name": "grip", "children": [5], "translation": [0, 0, 1]}]
    nodes += [{"name": name, "mesh": 0} for name in ("Hand_Axe", "Hand.R", "helmet", "floor")]
    opened = open_gltf(write(tmp_path, "a.glb", model.glb()))
    file, tree = opened.asset, opened.tree
    assert file.skeleton.bones == ("hip", "Hand.R")
    assert [part.name for part in file.skin.parts if not part.shown] == ["Hand_Axe", "floor"]
    assert posed(file, 1)[2::2, 0] == near([[-10, 7, 2], [-10, 7, 0], [-10, 5, 0], [0, 5, 0]])
    assert (tree.names[4], tree.parents[4], tree.local[4, 2, 3], tree.unit) == ("grip", 0, 1, 1)
    assert file.skeleton.names[tree.places[5]] == "Hand_Axe"


def test_gltf_with_two_skins_and_two_scenes(tmp_path):
    model = skinned_gltf()
    model.tree["skins"].append({"joints": [0, 0]})
    model.tree["nodes"].append({"name": "other", "mesh": 0, "skin": 1})
    model.tree["scenes"] = [{"nodes": [2, 3]}, {"nodes": [2, 4]}]
    file = read(tmp_path, "a.glb", model.glb())
    assert [part.shown for part in file.skin.parts] == [True, False]
    assert posed(file)[2, 0] == near([2, 15, 0])


def test_gltf_bind_pose_is_kept_only_when_the_nodes_are_saved_in_another(tmp_path):
    model = skinned_gltf()
    model.tree["nodes"][1] |= {"translation": [0, 3, 0], "rotation": QUARTER_TURN_Z}
    assert read(tmp_path, "a.glb", model.glb()).skeleton.bind is None
    # A jump, with the hip leaning and the knee bent, is undone whole.
    model.tree["nodes"][1]["rotation"] = [0, 0, 0.1, 1]
    model.tree["nodes"][0]["rotation"] = QUARTER_TURN_Z
    skeleton = read(tmp_path, "a.glb", model.glb()).skeleton
    assert skeleton.in_world(skeleton.bind)[:2, :3] == near(
        [[[2, 0, 0, x], [0, 2, 0, 5], [0, 0, 2, 0]] for x in (0, 2)]
    )


def test_gltf_pointers_play_if_they_name_a_node_and_warn_otherwise(tmp_path):
    model = skinned_gltf().animate(0, "scale", [0], [[1, 1, 1]])
    for clip, pointer in zip(model.tree["animations"], ("/nodes/1/rotation", "/materials/0/x"), strict=True):
        extensions = {"KHR_animation_pointer": {"pointer": pointer}}
        clip["channels"][0]["target"] = {"path": "pointer", "extensions": extensions}
    model.animate(3, "weights", [0], stored(model, "SCALAR", [1]))
    model.animate(3, "weights", [0], stored(model, "SCALAR", [0]))
    file = read(tmp_path, "a.glb", model.glb())
    assert positions(file.skeleton, file.clips[0], 1)[1] == near([0, 7, 0])
    assert [warning.split(": ")[-1] for warning in file.warnings] == [
        'properties that KHR_animation_pointer names stay still in the clip "1"',
        'morph targets stay still in the clip "2"',
    ]


def draco(model):
    primitive(model)["extensions"] = {"KHR_draco_mesh_compression": {}}
    del model.tree["accessors"][primitive(model)["attributes"]["POSITION"]]["bufferView"]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (draco, "Draco"),
        (lambda m: m.tree["bufferViews"][-1].update(extensions={"EXT_meshopt_compression": {}}), "meshopt"),
        (lambda m: m.tree["accessors"][-1].update(count=10**9), "more than 1,000,000 triangles"),
        (lambda m: m.tree["accessors"][-1].update(count=9), "does not hold the 9 values"),
        (lambda m: primitive(m).update(indices=stored(m, "SCALAR", [0, 1, 4], "u1")), "names a vertex"),
        (lambda m: m.tree["skins"][0].update(inverseBindMatrices=0), "must hold MAT4"),
        (lambda m: primitive(m).update(attributes=3), "not valid glTF"),
    ],
)
def test_a_gltf_mesh_that_cannot_be_had_leaves_the_skeleton(tmp_path, damage, cause):
    model = skinned_gltf()
    damage(model)
    file = read(tmp_path, "a.glb", model.glb())
    assert (file.skin, file.skeleton.bones, len(file.clips)) == (None, ("hip", "knee"), 1)
    (warning,) = file.warnings
    assert "a.glb: the mesh" in warning
    assert cause in warning


@pytest.mark.parametrize(
    "content",
    [
        SMD_MESH,
        SMD_MESH.replace("0.25", "0,25").replace("end.bmp", "// no material").replace(" ", " \t"),
        encoded(SMD_MESH.upper().replace("END\n", " END // of it\n"), "utf-16 le", "\r"),
    ],
)
def test_smd_gives_what_weights_lack_to_the_first_bone(tmp_path, content):
    file = read(tmp_path, "Body.smd", content)
    (part,) = file.skin.parts
    assert (part.name, len(part.vertices), file.warnings) == ("Body", 4, ())
    assert posed(file)[0] == near([[1, 0, 10], [6, 0, 10], [6, 1, 10]])
    # The arm slides 2 along the root's X, which points down by then.
    slide = posed(file, 2 / 30) - posed(file, 1 / 30)
    assert slide[..., 2] == near([[0, -2, -0.5], [-0.5, -2, -2]])


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("1 6 0 10 0 0 1 0 0", "1 6 0", "line 18: .*expected a triangle's corner"),
        ("1 6 0 10 0 0 1 0 0", "5 6 0 10 0 0 1 0 0", "line 18: .*no bone has the number 5"),
        ("2 1 0.5 1 0.5", "2 1 0.5", "line 23: .*lacks some"),
        ("0 6 0 12 1 0 0 1 1 2 1 0.5 1 0.5\n", "", "line 22: .*lacks a corner"),
    ],
)
def test_a_damaged_smd_mesh_leaves_the_skeleton(tmp_path, old, new, cause):
    file = read(tmp_path, "a.smd", SMD_MESH.replace(old, new))
    assert (file.skin, len(file.skeleton.bones)) == (None, 2)
    assert re.search(f"a.smd, {cause}", file.warnings[0])


def test_an_smd_mesh_without_its_end_is_shown_with_a_warning(tmp_path):
    file = read(tmp_path, "a.smd", SMD_MESH.removesuffix("end\n"))
    assert len(posed(file)) == 2
    assert "may be cut short" in file.warnings[0]


@pytest.mark.parametrize(("name", "content"), [("a.smd", SMD_MESH), ("a.psk", psk_mesh())])
def test_meshes_past_the_limit(tmp_path, monkeypatch, name, content):
    monkeypatch.setattr(skin, "MOST_TRIANGLES", 0)
    file = read(tmp_path, name, content)
    assert file.skin is None
    assert "triangles, the limit" in file.warnings[0]


def test_smd_keys_are_read_when_first_sampled(tmp_path):
    model = read_model(write(tmp_path, "a.smd", SMD.replace("1 7 0", "1 x 0")))
    clip = model.clip("walk")
    assert (clip.frames, model.skeleton.rest[1, 0, 3]) == (3, 5)
    with pytest.raises(InputError, match=r'a\.smd, line 13: "x" is not a number'):
        clip.sample(0)


def test_a_named_encoding_reaches_the_bones(tmp_path):
    def saved(name, text, old):
        return write(tmp_path, name, text.replace(old, "ręka").encode("cp1250"))

    assert read_model(saved("a.smd", SMD, "L arm"), "cp1250").skeleton.bones[1] == "ręka"
    assert read_bvh(saved("a.bvh", BVH, "Bip01 L Arm"), "cp1250").skeleton.bones[1] == "ręka"
    assert read_gltf(saved("a.gltf", skinned_gltf().text(), "knee"), "cp1250").skeleton.bones[1] == "ręka"


@pytest.mark.parametrize("wide", [False, True])
def test_psk_mesh_follows_a_psa(tmp_path, wide):
    file = read(tmp_path, "a.psk", psk_mesh(wide))
    assert (len(file.skin.parts[0].vertices), file.warnings) == (3, ())
    assert posed(file) == near([[[1, 0, 0], [1, 1, 0], [3, 1, 0]]])
    moving = replace(file, clips=read(tmp_path, "a.psa", psa()).clips)
    assert posed(moving, 0.1) == near([[[2, 0, 0], [4, 0, 0], [6, 1, 0]]])


@pytest.mark.parametrize(("content", "cause"), [(psk_mesh()[:-5], "cut short"), (psk_mesh(bone=3), "a bone")])
def test_a_damaged_psk_mesh_leaves_the_skeleton(tmp_path, content, cause):
    file = read(tmp_path, "a.psk", content)
    assert (file.skin, len(file.skeleton.bones)) == (None, 3)
    assert cause in file.warnings[0]


@pytest.mark.parametrize(
    ("config", "last_bone"),
    [
        ("[RemoveTracks]\nother.1=all", [6, 0, 0]),
        ("\r\n[RemoveTracks]\r\nREACH.1=trans\r\n", [5, 0, 0]),
        ("[RemoveTracks]\nreach.1=rot", [4, -2, 0]),
        ("[RemoveTracks]\nreach.1=all\nreach.2=all", [3, -1, 0]),
        ("[AnimSet]\nbAnimRotationOnly=1\n\n[UseTranslationBoneNames]\n", [4, 0, 0]),
        ("[AnimSet]\nbAnimRotationOnly=1\n\n[UseTranslationBoneNames]\nArm", [6, 0, 0]),
        ("[ForceMeshTranslationBoneNames]\narm", [4, 0, 0]),
    ],
)
def test_a_psa_config_leaves_tracks_to_the_mesh(tmp_path, config, last_bone):
    path = write(tmp_path, "A.Config", config)
    file = read(tmp_path, "a.psa", psa())
    assert (path in file.sources, file.warnings) == (True, ())
    assert positions(read(tmp_path, "a.psk", psk()).skeleton, file.clips[0], 0.1)[2] == near(last_bone)


def test_a_psa_config_that_is_not_understood_is_a_warning(tmp_path):
    write(tmp_path, "a.config", "[RemoveTracks]\nreach.3=all\nreach=1")
    (warning,) = read(tmp_path, "a.psa", psa()).warnings
    assert 'a.config, line 2: "reach.3=all" is not understood' in warning


def test_gltf_bind_pose_is_that_of_the_largest_skin(tmp_path):
    model = skinned_gltf()
    crossed = stored(model, "MAT4", [np.eye(4).ravel()] * 2)
    model.tree["skins"].append({"joints": [1, 0], "inverseBindMatrices": crossed})
    assert read(tmp_path, "a.glb", model.glb()).skeleton.bind is None
