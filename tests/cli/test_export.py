import json
import shutil

import numpy as np
import pytest

from rayscope.geometry.transforms import quaternion_matrix
from rayscope.scene.opening import open_files
from rayscope_samples import sample_path
from tests.formats.fbx_files import arm
from tests.formats.mesh_files import near
from tests.formats.rig_texts import psk, write
from tests.games.godot.scenes import ENEMY, as_from_mixamo, changed_ranger, guard_project, reaches
from tests.games.saving import opened
from tests.games.test_valve_rules import GUARD
from tests.games.unity_files import add, add_model, on_model

ZONES = """
[[rig.zones]]
bone = "{0}"
type = "head"
shape = "cylinder"
radius = 0.1
height = 0.2
offset = [0.01, 0.1, 0.03]
multiplier = 4

[[rig.zones]]
bone = "{1}"
type = "hand"
name = "shield"
shape = "box"
size = [0.1, 0.2, 0.3]
rotation = [10, 20, 30]
multiplier = 0.5
"""


def scene_on(model, *bones, more=""):
    text = f'version = 1\n[rig]\nfiles = ["{model.name}"]\n{more}\n{ZONES.format(*bones)}'
    return write(model.parent, "zones.toml", text)


def solids(*paths, clip=None):
    setup = open_files(paths).setup()
    return reaches(setup.character.body(clip and setup.character.rig.clip(clip), 0.4))


@pytest.fixture
def scene(tmp_path):
    return scene_on(changed_ranger(tmp_path / "models/man.glb", as_from_mixamo), "rig:Head", "rig:LeftHand")


def test_a_godot_scene_reads_back_with_its_types_and_multipliers(scene, tmp_path, cli):
    write(tmp_path, "project.godot", "")
    output = tmp_path / "enemies/man.tscn"
    report = cli("export", scene, "--to", "godot", "-o", output, "--json").report
    assert (report["zones"], report["written"], len(report["notes"])) == (2, [str(output)], 1)
    assert "rig:Head → rig_Head" in report["notes"][0]
    assert 'path="res://models/man.glb"' in output.read_text()
    assert solids(output, clip="walk") == near(solids(scene, clip="walk"))
    zones = opened(output).character.zones
    assert [(z.type, z.multiplier, z.name) for z in zones] == [("head", 4, ""), ("hand", 0.5, "shield")]
    before = output.read_text()
    cli("edit", output, "--zone", 0, "--set", "multiplier=3")
    assert output.read_text() == before.replace("multiplier = 4.0", "multiplier = 3.0")
    assert [zone.multiplier for zone in opened(output, multipliers={"hand": 2}).character.zones] == [1, 2]


def test_a_model_that_godot_could_not_reach_is_copied_but_over_nothing(scene, tmp_path, cli):
    output, copy = tmp_path / "game/man.tscn", tmp_path / "game/man.glb"
    for _ in range(2):
        assert "no project.godot" in cli("export", scene, "--to", "godot", "-o", output).stderr
    assert (copy.read_bytes(), solids(output)) == (
        scene.with_name("man.glb").read_bytes(),
        near(solids(scene)),
    )
    copy.write_text("mine")
    result = cli("export", scene, "--to", "godot", "-o", output)
    assert (result.exit_code, "another file" in result.stderr, copy.read_text()) == (2, True, "mine")


def test_centimetres_become_metres(tmp_path, cli):
    scene = scene_on(write(tmp_path, "arm.fbx", arm().data()), "arm", "hand")
    assert "multiplied by 0.01" in cli("export", scene, "--to", "godot", "-o", tmp_path / "a.tscn").stderr
    assert solids(tmp_path / "a.tscn") * 100 == pytest.approx(solids(scene), abs=1e-3)


def test_a_godot_scene_gains_metadata_in_a_scene_of_its_own(tmp_path, cli):
    guard, output = guard_project(tmp_path), tmp_path / "tagged.tscn"
    cli("export", guard, "--to", "godot", "-o", output)
    assert ('metadata/zone_type = "head"' in output.read_text(), solids(output)) == (
        True,
        near(solids(guard)),
    )


def test_hboxes_read_back_to_the_same_solids(tmp_path, cli):
    enemy, output = write(tmp_path, "enemy.tscn", ENEMY), tmp_path / "a.qc"
    said = cli("export", enemy, "--to", "qc", "-o", output).stderr
    assert solids(enemy, output, clip="bow") == near(solids(enemy, clip="bow"))
    assert [zone.group for zone in opened(enemy, output).character.zones] == [1, 4, 5, 2]
    assert "zones 0, 1, 2: capsules and turned boxes need" in said


@pytest.mark.parametrize(
    ("target", "lost"),
    [
        (
            "qc",
            [
                "zone 0: a $hbox cannot have this shape",
                "zone 1: no hit group",
                "zones 0, 1: the multiplier",
                "1 m",
            ],
        ),
        (
            "uc",
            [
                "zone 1: a hitpoint cannot have",
                "zone 1: the rotation is lost",
                "zones 0, 1: the bone's name",
                "1 m",
            ],
        ),
    ],
)
def test_it_says_what_is_lost(scene, cli, target, lost):
    said = cli("export", scene, "--to", target, "-o", scene.with_suffix(f".{target}")).stderr
    assert [each for each in lost if each not in said] == []


@pytest.mark.parametrize("more", ["", "actor = { draw_scale = 2 }"])
def test_hitpoints_read_back_on_a_mirrored_skeleton(tmp_path, cli, more):
    model, output = write(tmp_path, "a.psk", psk()), tmp_path / "Man.uc"
    scene = scene_on(model, *opened(model).character.rig.skeleton.bones[-2:], more=more)
    cli("export", scene, "--to", "uc", "-o", output)
    assert solids(model, output)[0] == near(solids(scene)[0])
    assert [(z.index, z.type, z.multiplier) for z in opened(output).character.zones] == [
        (1, "head", 4),
        (2, "hand", 0.5),
    ]


def test_hitpoints_become_hboxes_without_their_bounds(soldier, cli):
    result = cli("export", soldier, "--to", "qc", "-o", soldier.with_suffix(".qc"))
    lines = soldier.with_suffix(".qc").read_text().splitlines()
    assert (len(lines), lines[0][:14]) == (15, '$hbox 1 "head"')
    assert ("zone 0: left out, as the bounds" in result.stderr, "stand-in" in result.stderr) == (True, True)


def test_json_is_in_the_bones_space_whatever_the_pose(scene, cli):
    output = scene.with_suffix(".json")
    cli("export", scene, "--to", "json", "-o", output, "--clip", "walk", "--time", 0.4)
    document = json.loads(output.read_text())
    head, shield = document["zones"]
    assert (document["units"]["metres"], document["axes"]["up"], document["axes"]["handedness"]) == (
        1,
        "y",
        "right",
    )
    assert (head["offset"], head["radius"], head["height"], head["axes"]) == (
        [0.01, 0.1, 0.03],
        0.1,
        0.2,
        np.eye(3).tolist(),
    )
    assert (shield["size"], quaternion_matrix(shield["quaternion"]).T) == (
        [0.1, 0.2, 0.3],
        near(shield["axes"]),
    )


def test_what_cannot_be_exported_gets_one_message(tmp_path, scene, cli):
    def refusal(*args, to="godot", name="out.tscn"):
        result = cli("export", *args, "--to", to, "-o", tmp_path / name)
        assert (result.exit_code, (tmp_path / "out.tscn").exists()) == (2, False)
        return result.stderr

    script, model = write(tmp_path, "a.qc", GUARD), scene.with_name("man.glb")
    assert "Godot cannot import this model: convert it" in refusal(script)
    assert "needs the character's model" in refusal(sample_path("Soldier.uc"))
    assert "no zones" in refusal(model)
    assert "has to end in .tscn" in refusal(scene, name="out.txt")
    assert ("reads this file" in refusal(script, to="qc", name="a.qc"), script.read_text()) == (True, GUARD)
    changed_ranger(model, lambda tree: tree.update(extensionsRequired=["KHR_mesh_quantization"]))
    assert 'requires "KHR_mesh_quantization"' in refusal(scene_on(model, "Head", "Hips"))
    changed_ranger(model, lambda tree: tree.update(skins=[]))
    assert "Import as Skeleton Bones" in refusal(scene)
    assert "copy it as a .glb" in refusal(
        scene_on(shutil.copy(model, model.with_suffix(".vrm")), "Head", "Hips")
    )


def test_a_prefabs_colliders_go_onto_its_model_unmirrored(tmp_path, cli):
    add_model(tmp_path)
    prefab, output = add(tmp_path, "A.prefab", on_model()), tmp_path / "game/a.tscn"
    cli("export", prefab, "--to", "godot", "-o", output)
    # The hand is 3 cm along X, and the sphere 5 mm beyond it. The prefab mirrors and enlarges both.
    body = opened(output).body
    assert (body.solids.centres, body.zones[0].radius) == (near([[0.035, 0, 0]]), 0.0025)
