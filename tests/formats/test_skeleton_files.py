"""BVH, SMD, glTF and ActorX. The expected positions are worked out by hand."""

import math

import numpy as np
import pytest

from rayscope.errors import InputError
from rayscope.formats.asset import Authority
from tests.formats.rig_texts import (
    BVH,
    QUARTER_TURN_Z,
    SMD,
    Gltf,
    encoded,
    positions,
    psa,
    psk,
    read,
    turning_gltf,
    write,
)

ROOT_2 = math.sqrt(2)


def near(*rows):
    return pytest.approx(np.array(rows, float).squeeze(), abs=1e-4)


def last_bone(file, time):
    return positions(file.skeleton, file.clips[0], time)[-1]


@pytest.mark.parametrize(
    "content",
    [
        BVH,
        BVH.replace("\n  {", " {").replace("0.5", "0,5").replace("Frames:", "frames :"),
        BVH.replace("3 0 0 90 0\n", "\n3 0 0\n90 0\n"),
        encoded(f"Take 3\n{BVH}", "utf-16 le", "\r\n"),
    ],
)
def test_bvh(tmp_path, content):
    file = read(tmp_path, "Take.BVH", content)
    assert file.skeleton.bones == ("rig:Hips", "Bip01 L Arm")
    assert (file.skeleton.up, file.skeleton.tips, file.warnings) == ("y", ((1, (0, 1, 0)),), ())
    assert [(clip.name, clip.rate, clip.frames) for clip in file.clips] == [("Take", 2, 3)]
    assert positions(file.skeleton) == near([1, 0, 0], [1, 2, 0])
    assert last_bone(file, 0.25) == near([2 - ROOT_2, ROOT_2, 0])
    # Rz · Rx takes Y to Z. The other order would take it to −X.
    assert last_bone(file, 1) == near([3, 0, 2])


def test_bvh_without_motion_stands_on_its_offsets(tmp_path):
    file = read(tmp_path, "a.bvh", BVH.partition("MOTION")[0])
    assert positions(file.skeleton) == near([9, 9, 9], [9, 11, 9])
    assert not file.clips
    assert "no motion" in file.warnings[0]


def test_bvh_frame_count_off_by_one_is_a_warning(tmp_path):
    file = read(tmp_path, "a.bvh", BVH.replace("Frames: 3", "Frames: 4"))
    assert file.clips[0].frames == 3
    assert "states 4 frames and holds 3" in file.warnings[0]


def test_smd_keeps_values_that_a_frame_leaves_out(tmp_path):
    file = read(tmp_path, "walk.smd", "// exported\n" + SMD.replace("time 1", "time 1 // turn"))
    assert (file.authority, file.is_animation, file.clips[0].frames) == (Authority.ANIMATION, True, 3)
    # Ry · Rx takes X to −Z. The other order would take it to Y.
    assert last_bone(file, 1 / 30) == near([0, 0, 5])
    assert last_bone(file, 2 / 30) == near([0, 0, 3])


def test_smd_mesh_with_bones_out_of_order(tmp_path):
    text = 'nodes\n7 tip 3\n3 "base" -1\nend\n'
    text += "skeleton\ntime 4\n3 1 0 0 0 0 0\n7 0 2 0 0 0 0\nend\ntriangles\nm\n"
    file = read(tmp_path, "body.smd", text)
    assert (file.authority, file.clips) == (Authority.MESH, ())
    assert positions(file.skeleton) == near([1, 2, 0], [1, 0, 0])


@pytest.mark.parametrize("container", ["glb", "data", "bin"])
def test_gltf_containers(tmp_path, container):
    model = turning_gltf()
    write(tmp_path, "My Keys.bin", model.binary)
    content = {"glb": model.glb(), "data": model.text(), "bin": model.text("my%20keys.bin")}[container]
    file = read(tmp_path, "a.glb" if container == "glb" else "a.gltf", content)
    assert (file.skeleton.bones, file.skeleton.bone_parents) == (("hip", "knee"), (-1, 0))
    assert (file.clips[0].name, file.clips[0].frames, file.is_animation) == ("0", 31, False)
    assert positions(file.skeleton) == near([0, 5, 0], [2, 5, 0])
    assert last_bone(file, 1 / 3) == near([math.sqrt(3), 6, 0])


def test_gltf_step_and_cubic_keys(tmp_path):
    step = Gltf().animate(0, "translation", [0.1, 0.3], [[1, 0, 0], [2, 0, 0]], "STEP")
    file = read(tmp_path, "a.glb", step.glb())
    assert [last_bone(file, time)[0] for time in (0, 0.29, 0.3)] == [2, 2, 4]
    # x = t³ on 0…2: the values are 0 and 8, and the slopes 0 and 12.
    keys = [[9, 0, 0], [0, 0, 0], [0, 0, 0], [12, 0, 0], [8, 0, 0], [9, 0, 0]]
    file = read(tmp_path, "a.glb", Gltf().animate(0, "translation", [0, 2], keys, "CUBICSPLINE").glb())
    assert last_bone(file, 1.5) == near([2 * 1.5**3, 5, 0])


def test_gltf_strided_normalised_integers(tmp_path):
    model = Gltf()
    rows = [[7, 7, 0, 0, 0, 32767], [7, 7, *(round(part * 32767) for part in QUARTER_TURN_Z)]]
    view = model.view(rows, "<i2", byteStride=12)
    keys = model.accessor("VEC4", 2, bufferView=view, byteOffset=4, componentType=5122, normalized=True)
    file = read(tmp_path, "a.glb", model.animate(1, "rotation", [0, 1], keys).glb())
    assert last_bone(file, 0.5) == near([ROOT_2, 5 + ROOT_2, 0])


def test_gltf_sparse_keys_on_a_matrix_node(tmp_path):
    model = Gltf()
    indices = {"bufferView": model.view([1], "u1"), "componentType": 5121}
    sparse = {"count": 1, "indices": indices, "values": {"bufferView": model.view([0, 0, 8])}}
    model.animate(2, "translation", [0, 1], model.accessor("VEC3", 2, sparse=sparse))
    assert last_bone(read(tmp_path, "a.glb", model.glb()), 0.5) == near([2, 0, 4])


def test_gltf_with_several_skins_or_none(tmp_path):
    model = Gltf()
    model.tree["skins"] = [{"joints": [0]}, {"joints": [1, 0]}]
    assert read(tmp_path, "a.glb", model.glb()).skeleton.bones == ("knee", "hip")
    del model.tree["skins"]
    file = read(tmp_path, "a.glb", model.glb())
    assert file.skeleton.bones == ("knee", "hip", "node 2", "body")
    assert "no skin" in file.warnings[0]


@pytest.mark.parametrize(
    ("uri", "cause"), [("gone.bin", "cannot find"), ("https://example.invalid/a", "local")]
)
def test_gltf_keys_out_of_reach_leave_the_skeleton(tmp_path, uri, cause):
    file = read(tmp_path, "a.gltf", turning_gltf().text(uri))
    assert (len(file.skeleton.bones), file.clips) == (2, ())
    assert cause in file.warnings[0]


@pytest.mark.parametrize("first_frame", [0, 2], ids=["right", "wrong first frame"])
def test_actorx(tmp_path, capsys, first_frame):
    skeleton = read(tmp_path, "a.psk", psk()).skeleton
    assert (skeleton.bones, skeleton.mirrored_y) == (("root", "arm", "arm"), True)
    # The root turns a quarter, and its child, being conjugated, turns back.
    assert positions(skeleton) == near([1, 0, 0], [1, 1, 0], [2, 1, 0])
    (clip,) = read(tmp_path, "a.psa", psa(first_frame)).clips
    assert (clip.name, clip.frames) == ("reach", 2)
    assert positions(skeleton, clip, 0.05)[:, 0] == near([1.5, 3, 4.5])
    assert capsys.readouterr().out == ""


def test_psa_supplies_a_skeleton_only_if_it_has_a_hierarchy(tmp_path):
    assert read(tmp_path, "a.psa", psa()).skeleton.parents == (-1, 0, 1)
    assert read(tmp_path, "a.psa", psa(parents=(0, 0, 0))).skeleton is None


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.bvh", BVH[:-4], "line 21: this frame does not hold 5 numbers"),
        ("a.bvh", BVH.replace("1 0 0 0 0", "1 0 0 0"), "line 19: this frame does not hold"),
        ("a.bvh", BVH.replace("3 0 0 90 0", "3 0 nan 90 0"), 'line 20: "nan" is not a number'),
        ("a.bvh", BVH.replace("Frames: 3", "Frames: 900"), "line 17: .*cut short"),
        ("a.bvh", BVH.replace("Xrotation", "Wrotation"), "line 5: expected a channel"),
        ("a.bvh", BVH.replace("0.5", "0"), "line 18: Frame Time"),
        ("a.smd", SMD.replace("1 7 0", "9 7 0"), "line 13: no bone has the number 9"),
        ("a.smd", SMD.replace("1 7 0", "1 x 0"), 'line 13: "x" is not a number'),
        ("a.smd", SMD.replace('"root" -1', '"root" 1'), "own ancestor"),
        ("a.smd", SMD[:-4], "cut short"),
        ("a.gltf", '{\n"nodes": [,]}', "line 2: .*JSON"),
        ("a.gltf", '{"nodes": {"a": {}}}', "only glTF 2"),
        ("a.gltf", '{"nodes": [{"children": [0]}]}', "own ancestor"),
        ("a.gltf", '{"nodes": [{"children": [4]}]}', "node 4"),
        ("a.glb", turning_gltf().glb()[:-9], "cut short"),
        ("a.glb", Gltf().animate(0, "scale", [1, 0], [[1, 1, 1]] * 2).glb(), "backwards"),
        ("a.psk", b"", "not an ActorX mesh"),
        ("a.psk", psk()[:-1], "cut short"),
        ("a.psa", psa(first_frame=1), "frames that the file does not hold"),
        ("a.obj", b"", r"\.uc, .*\.qc"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 50 else "",
)
def test_errors_name_the_file_and_the_cause(tmp_path, name, content, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read(tmp_path, name, content)
