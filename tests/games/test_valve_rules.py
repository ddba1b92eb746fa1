"""Hit groups, multipliers, blends and the rest of what a QC means."""

import numpy as np
import pytest
from pytest import approx

import rayscope
from rayscope.formats.patch import apply_patches
from rayscope.games.valve.qc_writer import hbox_line
from rayscope.scene import saving_back, zone_edits
from rayscope.scene.opening import open_files
from rayscope.scene.resolve import resolve
from tests.formats.rig_texts import write

NODES = 'version 1\nnodes\n0 "root" -1\n1 "tip" 0\nend\nskeleton\n'
BONES = "".join(
    f'$definebone "{name}" "" {x} 0 {z} 0 0 0\n'
    for name, x, z in (("head", 0, 60), ("L arm", 9, 40), ("R arm", -9, 40))
)
GUARD = (
    BONES + '$hbox 1 "head" -2 -2 -2 2 2 2\n$hbox 10 "head" -3 -3 2 3 3 4\n$hbox 4 "L arm" 0 -1 -1 8 1 1\n'
)


def animation(folder, name, *turns, more=""):
    """A frame for each turn of the root about Z, in degrees. The tip lies 10 along the root's X."""
    frames = (f"time {at}\n0 0 0 0 0 0 {np.radians(turn)}\n1 10 0 0 0 0 0\n" for at, turn in enumerate(turns))
    write(folder, f"{name}.smd", f"{NODES}{''.join(frames)}end\n{more}")


def tip_angle(script, **pose):
    x, y, _ = rayscope.load(script, **pose).pose()["bones"][1]["position"]
    return np.degrees(np.arctan2(y, x))


@pytest.mark.parametrize(("blend", "angle"), [(None, 20), ([-45], -20), ([45], 60), ([22.5], 40), ([99], 60)])
def test_a_blend_lies_between_its_ends(tmp_path, blend, angle):
    animation(tmp_path, "down", -20)
    animation(tmp_path, "up", 60)
    script = write(tmp_path, "a.qc", '$sequence aim "down" up blend XR -45 45 fps 20 { event 4 0 }')
    assert tip_angle(script, clip="aim", blend=blend) == approx(angle)
    assert rayscope.load(script).pose()["clips"][0]["blend"] == [{"name": "XR", "start": -45, "end": 45}]


def test_a_grid_of_animations_blends_by_two_parameters(tmp_path):
    for name, turn in zip("abcd", (0, 10, 40, 50), strict=True):
        animation(tmp_path, f"file_{name}", turn)
    names = "".join(f"$animation {name} file_{name}\n" for name in "abcd")
    script = write(
        tmp_path, "a.qc", names + "$sequence aim { a b c d blendwidth 2 blend yaw 0 1 blend pitch 0 1 }"
    )
    assert [tip_angle(script, clip="aim", blend=each) for each in ([1, 0], [0, 1], [0.5, 0.5])] == approx(
        [10, 40, 25]
    )


@pytest.mark.parametrize(
    ("options", "words"), [('"gone" blend XR -1 1', "only the first file"), ("delta", "delta is not applied")]
)
def test_a_sequence_that_plays_otherwise_than_in_the_game_says_so_when_it_plays(tmp_path, options, words):
    animation(tmp_path, "up", 60)
    script = write(tmp_path, "a.qc", f'$sequence aim "up" {options}')
    assert (rayscope.load(script).warnings, words in rayscope.load(script, clip="aim").warnings[0]) == (
        (),
        True,
    )


def test_a_range_of_frames(tmp_path):
    animation(tmp_path, "turn", 0, 10, 20, 30, 40)
    script = write(tmp_path, "a.qc", "$sequence part turn frame 1 3")
    assert rayscope.load(script).pose()["clips"][0]["frames"] == 3
    assert tip_angle(script, clip="part", frame=2) == approx(30)


TRIANGLE = "triangles\nskin\n1 12 -2 -3 0 0 1 0 0\n1 15 4 0 0 0 1 0 0\n1 11 0 5 0 0 1 0 0\nend\n"


def test_a_renamed_bone_moves_in_the_mesh_and_in_the_animations(tmp_path):
    animation(tmp_path, "ref", 0, more=TRIANGLE)
    animation(tmp_path, "turn", 90)
    lines = '$body body ref\n$renamebone "TIP" "head"\n$hbox 1 head -1 -1 -1 1 1 1\n$sequence turn turn'
    target = rayscope.load(write(tmp_path, "a.qc", lines), clip="turn")
    assert (target.pose()["zones"][0]["centre"], target.warnings) == (approx([0, 10, 0]), ())
    assert target.trace((-0.5, 13, 50), (0, 0, -1))["mesh"]["part"] == "body"


def test_without_hitboxes_the_compilers_own_are_used_and_written_out_by_an_edit(cli, tmp_path):
    animation(tmp_path, "ref", 0, more=TRIANGLE)
    script = write(tmp_path, "a.qc", "$body body ref\n$hgroup 1 root\n")
    pose = rayscope.load(script).pose()
    assert [(zone["bone"], zone["group"], zone["size"]) for zone in pose["zones"]] == [
        ("tip", 1, [2.5, 3, 4])
    ]
    assert "compiler" in pose["rests_on"][0]
    cli("edit", script, "--zone", 0, "--set", "group=2")
    assert script.read_text().endswith('$hbox 2 "tip" 0 -2 -3 5 4 5\n')


def test_a_body_group_shows_its_first_choice_or_the_one_asked_for(tmp_path):
    for name in ("ref", "pistol", "rifle"):
        animation(tmp_path, name, 0, more=TRIANGLE)
    script = write(tmp_path, "a.qc", "$body body ref\n$bodygroup gun { studio pistol studio rifle blank }")

    def shown(**choice):
        return [
            part["name"] for part in rayscope.load(script, **choice).pose()["mesh"]["parts"] if part["shown"]
        ]

    assert shown() == ["body", "gun/pistol"]
    assert shown(show=["*RIFLE"]) == ["body", "gun/rifle"]
    assert shown(hide=["gun/*"]) == ["body"]
    with pytest.raises(rayscope.InputError, match='no part of the mesh is called "bdy"; did you mean "body"'):
        shown(hide=["bdy"])


def test_numbered_bones_face_minus_y(tmp_path):
    script = write(tmp_path, "a.qc", '$definebone Bone1 "" 0 0 0 0 0 0\n$hbox 0 Bone1 -1 -5 -1 1 5 1')
    assert open_files([script]).setup().character.rig.forward == approx([0, -1, 0])


@pytest.mark.parametrize(
    ("table", "head", "helmet", "basis"),
    [
        (None, 4, 1, "counter-strike"),
        ("Half-Life", 2, 1, "half-life"),
        ({"head": 5, "10": 0.5}, 5, 0.5, "the scene's own"),
    ],
)
def test_multipliers_belong_to_the_game_and_are_named(tmp_path, table, head, helmet, basis):
    pose = rayscope.load(write(tmp_path, "a.qc", GUARD), multipliers=table).pose()
    assert ([zone["multiplier"] for zone in pose["zones"][:2]], pose["rests_on"]) == (
        [head, helmet],
        [f"{basis} multipliers"],
    )


def test_a_hit_group_survives_a_copy_and_changes_side_in_a_mirror(tmp_path):
    setup = open_files([script := write(tmp_path, "a.qc", GUARD)]).setup()
    assert hbox_line(setup.character.zones[1]).startswith("$hbox 10 ")
    setup = resolve(zone_edits.with_duplicates(setup, setup.character.zones[1:2])[0], setup.files)
    setup = resolve(zone_edits.with_mirrored(setup, setup.character.zones[2:3])[0], setup.files)
    apply_patches(saving_back.plan(setup).patches)
    assert script.read_text().splitlines()[-2:] == [
        '$hbox 10 "head" -3 -3 2 3 3 4',
        '$hbox 5 "R arm" -8 -1 -1 0 1 1',
    ]


def test_a_hit_group_brings_its_type_and_multiplier(tmp_path):
    setup = open_files([write(tmp_path, "a.qc", GUARD)]).setup()
    scene = zone_edits.with_value(setup, setup.character.zones[1:2], "group", 1)
    assert [entry.given("was", "added", "deleted") for entry in scene.rig.zones] == [{"index": 1, "group": 1}]
    helmet = resolve(scene, setup.files).character.zones[1]
    assert (helmet.type, helmet.multiplier) == ("head", 4)
