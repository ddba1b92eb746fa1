import os
import random

import numpy as np
import pytest
from numpy.testing import assert_allclose

from rayscope.errors import InputError
from rayscope.games.registry import read_asset
from rayscope.scene import saving_back
from rayscope.scene.resolve import resolve
from rayscope.scene.zone_edits import with_zones
from tests.formats.fbx_files import Fbx, arm
from tests.formats.test_mesh_mutations import mutated
from tests.games.saving import opened
from tests.games.test_unity_saving import PREFABS, at_random, project
from tests.games.unity_files import (
    BASE,
    HEAD,
    MODEL,
    UNPACKED,
    add,
    add_model,
    component,
    document,
    hashed,
    instance,
    link,
    listed,
    node,
    on_model,
    sphere,
    stripped,
)

OTHER = "c" * 32


def test_colliders_take_their_objects_scale_as_unity_does(tmp_path):
    setup = opened(add(tmp_path, "A.prefab", UNPACKED))
    solids = setup.body.solids
    assert not setup.warnings
    assert [(zone.bone, zone.name, zone.type, zone.multiplier) for zone in setup.body.zones] == [
        ("Spine", "", "torso", 1),
        ("Head", "", "head", 1),
        ("LeftArm", "", "arm", 1),
        ("Head", "Visière", "head", 1),
    ]
    assert_allclose(solids.centres, [(1, 1.3, 0), (1, 1.8, 0), (0.5, 1.6, 0), (1.2, 1.8, 0.2)], atol=1e-6)
    assert_allclose(solids.sizes, [(0.2, 0.3, 0.1), (0, 0.1, 0.1), (0.26, 0.04, 0.04), (0.04, 0.06, 0.06)])
    assert_allclose(np.abs(solids.axes[2:, :, 0]), [(1, 0, 0)] * 2, atol=1e-6)
    assert_allclose([setup.character.rig.forward, setup.character.rig.rightward], [(0, 0, 1), (1, 0, 0)])


@pytest.mark.parametrize(
    ("hand", "settings"),
    [
        (hashed("GameObject->//RootNode/root/Armature/arm/hand"), {}),
        (hashed("GameObject->hand"), {"fileIdsGeneration": 1}),
        (100004, {"more": "  fileIDToRecycleName:\n    100004: hand\n    400004: hand\n"}),
        (100004, {"more": "  internalIDToNameTable:\n  - first:\n      1: 100004\n    second: hand\n"}),
    ],
)
def test_each_kind_of_id_finds_the_bone(tmp_path, hand, settings):
    add_model(tmp_path, **settings)
    assert opened(add(tmp_path, "A.prefab", on_model(None, hand))).body.solids.centres[0, 0] == -3.5


def test_overrides_that_name_nothing_are_a_warning(tmp_path):
    add_model(tmp_path, fileIdsGeneration=1)
    path = add(tmp_path, "A.prefab", on_model(None, hashed("GameObject->hand")))
    assert 'its overrides name nothing in "Arm.fbx"' in opened(path).warnings[0]


def test_an_instance_brings_its_mesh_and_clips_in_unitys_coordinates(tmp_path):
    add_model(tmp_path)
    path = add(tmp_path, "Prefabs/A.prefab", on_model())
    setup, turned = opened(path), opened(path, clip="Arm", time=1.0).body
    assert [each.name for each in setup.sources] == ["A.prefab", "Arm.fbx", "Arm.fbx.meta"]
    assert_allclose(setup.body.vertices, [(-1, 1, 0), (-2.5, 1, 0), (-3, 2, 0), (0, 2, 0)], atol=1e-9)
    assert_allclose(turned.solids.centres, [(0, 4.5, 0)], atol=1e-9)
    assert_allclose(turned.vertices[2], (1, 4, 0), atol=1e-9)


@pytest.mark.parametrize(
    ("settings", "axes", "hand"),
    [
        ({"globalScale": 1}, {}, (-0.03, 0.02, 0.01)),
        ({"globalScale": 1, "useFileScale": 0}, {}, (-3, 2, 1)),
        ({}, {"UpAxis": 2, "FrontAxis": 1, "FrontAxisSign": -1}, (-3, 1, -2)),
        ({"bakeAxisConversion": 1}, {"FrontAxisSign": -1, "CoordAxisSign": -1}, (-3, 2, 1)),
    ],
)
def test_import_settings_with_a_single_top_node_and_a_pivot(tmp_path, settings, axes, hand):
    fbx = Fbx()
    fbx.settings = axes
    fbx.node("hand", fbx.node("top", subtype="Null"), Lcl_Translation=(3, 2, 0), RotationPivot=(0, 0, 1))
    add_model(tmp_path, fbx, **settings)
    text = (
        instance(5, MODEL) + stripped(6, hashed("GameObject->//RootNode/root/hand"), MODEL, 5) + sphere(7, 6)
    )
    assert_allclose(opened(add(tmp_path, "A.prefab", text)).body.solids.centres, [hand])


def test_an_unpacked_prefab_finds_its_mesh_and_its_animators_clips(tmp_path):
    add_model(tmp_path)
    cut = "  animationType: 3\n  animations:\n    clipAnimations:\n"
    cut += "    - {name: late, takeName: mixamo.com, firstFrame: 45, lastFrame: 60}\n"
    add_model(tmp_path, arm(), "Wave.fbx", OTHER, cut)
    add(tmp_path, "A.controller", f"--- !u!1102 &1\nAnimatorState:\n  m_Motion: {link(1, OTHER)}\n", "d" * 32)
    text = (
        node(10, "A", children=[21, 51], parts=[12])
        + component(95, 12, 10, f"m_Controller: {link(9100000, 'd' * 32)}")
        + node(20, "Armature", 11, [31])
        + node(30, "arm", 21, [41])
        + node(40, "hand", 31, parts=[42], at=(-4, 0, 0))
        + sphere(42, 40)
        + node(50, "renamed", 11, parts=[52])
        + component(
            137,
            52,
            50,
            f"m_Mesh: {link(hashed('Mesh->body'), MODEL)}",
            listed("m_Bones", [link(31), link(41)]),
        )
    )
    setup = opened(add(tmp_path, "A.prefab", text), clip="late")
    assert setup.clip.duration == 0.5
    assert "without Unity's retargeting" in setup.warnings[0]
    assert_allclose(setup.body.solids.centres, [(-(8**0.5), 8**0.5, 0)])
    assert_allclose(setup.character.body().vertices[2], (-4, 1, 0))


def test_unitys_own_meshes(tmp_path):
    mesh = component(33, 12, 10, f"m_Mesh: {link(10208, '0000000000000000e000000000000000')}")
    vertices = opened(add(tmp_path, "A.prefab", node(10, "A") + mesh + component(23, 13, 10))).body.vertices
    core = np.clip(vertices, (0, -0.5, 0), (0, 0.5, 0))
    assert_allclose(np.linalg.norm(vertices - core, axis=1), 0.5)
    assert np.ptp(vertices[:, 1]) == 2


def test_overrides_reach_through_nested_prefabs(tmp_path):
    add(tmp_path, "Base.prefab", UNPACKED)
    add(
        tmp_path,
        "Middle.prefab",
        instance(900, BASE, 0, [(32, "m_Radius", 1), (11, "m_LocalPosition.x", 5)]),
        OTHER,
    )
    outer = node(10, "Outer", at=(0, 0, 7)) + instance(70, OTHER, 11, [(900 ^ 32, "m_Radius", 2)])
    body = opened(add(tmp_path, "A.prefab", outer, "d" * 32)).body
    assert (body.zones[1].radius, *body.solids.centres[1]) == pytest.approx((4, 5, 1.8, 7))


def test_the_copy_of_a_skeleton_that_has_the_colliders_is_the_body(tmp_path):
    add_model(tmp_path)
    text = (
        node(10, "A")
        + instance(4, MODEL, 11)
        + on_model().replace("Parent: {fileID: 0}", "Parent: {fileID: 11}")
    )
    setup = opened(add(tmp_path, "A.prefab", text))
    assert setup.character.rig.skeleton.bones == ("A", "arm", "hand")
    assert_allclose(setup.body.vertices[:3], setup.body.vertices[4:7])
    assert setup.body.pose.positions[2, 1] == 1


def test_layers_and_what_is_passed_over(tmp_path):
    text = (
        UNPACKED
        + node(60, "Shield", 11, layer=9) + sphere(62, 60) + component(64, 63, 60) + sphere(64, 60, enabled=0)
        + node(70, "Wings", 11, active=0) + node(80, "Tip", 71) + sphere(82, 80)
        + instance(5, MODEL, 11) + stripped(6, 1, MODEL, 5) + sphere(7, 6)
    )  # fmt: skip
    setup = opened(add(tmp_path, "A.prefab", text))
    sets = [(each.name, len(each.zones)) for each in setup.zone_sets]
    assert sets == [("colliders", 5), ("layer 0", 4), ("layer 9", 1), ("disabled", 2)]
    causes = (
        f"has the GUID {MODEL}",
        "1 collider on objects that cannot",
        '1 mesh collider on "Shield"',
        "off 2 colliders",
    )
    assert all(cause in warning for cause, warning in zip(causes, setup.warnings, strict=True))


@pytest.mark.parametrize(
    ("text", "model", "cause"),
    [
        (on_model(), None, f"no model or prefab in the project has the GUID {MODEL}"),
        (on_model(), b"; FBX 7.4.0 project file", "Arm.fbx: this is ASCII FBX"),
        (on_model(), b"version https://git-lfs.github.com/spec/v1", "git lfs pull"),
        (instance(1, OTHER), None, "include each other: A.prefab → B.prefab → A.prefab"),
        (b"\0\0\0\x9b\0\0", None, "binary form"),
        (b"words", None, "not a prefab of Unity"),
        (document(1, 1, "a: &x [1]", "b: *x"), None, "line 6: this is a YAML alias"),
        (document(1, 1, "a: " + "[" * 100), None, "nest more than 32 deep"),
        (document(1, 1, "a: {b"), None, "not sound YAML"),
        (UNPACKED.replace("  m_Radius: 0.05", "<<<<<<< HEAD"), None, "a merge has left a conflict"),
        (UNPACKED.replace("m_Radius: 0.05", "m_Radius: wide"), None, '"wide" is not a number'),
        (UNPACKED + sphere(32, 30), None, "two objects have the file id 32"),
    ],
    ids=range(12),
)
def test_refusals(tmp_path, text, model, cause):
    add(tmp_path, "B.prefab", instance(1, BASE), OTHER)
    if model:
        add(tmp_path, "Arm.fbx", model, MODEL)
    with pytest.raises(InputError, match=cause):
        read_asset(add(tmp_path, "A.prefab", text))


@pytest.mark.parametrize(
    ("copies", "levels", "cause"), [(1, 34, "more than 32 deep"), (30, 6, "2,000 objects")]
)
def test_nesting_has_limits(tmp_path, monkeypatch, copies, levels, cause):
    monkeypatch.setattr("rayscope.games.unity.objects.MOST_OBJECTS", 2000)
    path = add(tmp_path, "0.prefab", UNPACKED, f"{0:032}")
    for level in range(1, levels):
        text = "".join(instance(1000 + each, f"{level - 1:032}") for each in range(copies))
        path = add(tmp_path, f"{level}.prefab", text, f"{level:032}")
    with pytest.raises(InputError, match=cause):
        read_asset(path)


@pytest.mark.parametrize("name", ["unpacked", "on a model", "variant"])
def test_mutations(tmp_path, name):
    path, chance = project(tmp_path, name), random.Random(name)
    rounds, refused = int(os.environ.get("RAYSCOPE_MUTATIONS", 60)), 0
    lines = (HEAD + PREFABS[name]).encode().splitlines(keepends=True)
    for _ in range(rounds):
        # A line in another's place mostly stays sound YAML, and so gets as far as the objects.
        swapped = [chance.choice(lines) if chance.random() < 1 / len(lines) else line for line in lines]
        path.write_bytes(mutated(b"".join(lines), chance) if chance.random() < 0.5 else b"".join(swapped))
        try:
            setup = opened(path)
            assert np.isfinite(setup.body.solids.centres).all()
            if setup.character.zones:
                saving_back.plan(resolve(with_zones(setup, at_random(setup, chance)), setup.files))
        except InputError as error:
            assert "\n" not in str(error)
            refused += 1
    assert 0 < refused < rounds
