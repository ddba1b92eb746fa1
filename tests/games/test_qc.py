import numpy as np
import pytest
from pytest import approx

from rayscope.errors import InputError
from rayscope.geometry.transforms import angles_matrix
from rayscope.scene.zone_sets import with_multipliers
from tests.formats.fbx_files import arm
from tests.formats.rig_texts import ENCODINGS, QC, SMD, encoded, positions, read, write, zones_in
from tests.games.saving import opened

BOX = "0 0 0 2 2 2"
MESH = SMD + "triangles\nskin.bmp\n" + "0 0 0 0 0 0 1 0 0\n" * 3 + "end\n"


def bones_of(file):
    return [zone.bone for each in file.zone_sets for zone in each.zones]


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_hitboxes_and_defined_bones(tmp_path, encoding):
    file = read(tmp_path, "guard.QC", encoded(QC, encoding, "\r\n"))
    assert positions(file.skeleton) == approx(np.array([[0, 0, 10], [0, 5, 10]]))
    belly, sleeve, head = with_multipliers(file.zone_sets[0], None)[0].zones
    assert (belly.shape, belly.offset, belly.size) == ("box", (1, 0, 0), (2, 2, 3))
    assert (belly.type, belly.multiplier, head.multiplier, head.size) == ("torso", 1.25, 4, (1, 1, 1))
    # A quarter turn about the bone's origin takes (2, 3, 0) to (−3, 2, 0), and the axis from Y to −X.
    assert (sleeve.shape, sleeve.radius, sleeve.height, sleeve.name) == ("capsule", 1.5, 3, "sleeve")
    assert sleeve.offset == approx((-3, 2, 0))
    assert angles_matrix(sleeve.rotation)[:, 0] == approx((-1, 0, 0))


def test_comments_macros_and_variables(tmp_path):
    script = rf"""
        ; $hbox 1 a {BOX}
        # $hbox 1 b {BOX}
        /* $hbox 1 c {BOX} */
        $DefineVariable prefix "Bip01 "
        $cdmaterials "models\guard\"
        $definemacro Pair part size \\
            $HBOX 4 "$prefix$L $part$" 0 0 0 $size$ 1 1 \\ // left
            // $hbox 0 off {BOX} \\
            $hbox 5 "$prefix$R $part$" 0 0 0 $size$ 1 1 \\

        $hbox 0 first {BOX}// no space
        $keyvalues {{ $hbox no }}
        $pair Arm 8
        $hboxset other
        $hbox 0 last {BOX}
    """
    file = read(tmp_path, "a.qc", script)
    assert bones_of(file) == ["first", "Bip01 L Arm", "Bip01 R Arm", "last"]
    assert [each.name for each in file.zone_sets] == ["default", "other"]
    assert zones_in(file, "default")[2].size == (4, 0.5, 0.5)


def test_includes_resolve_from_the_top_folder_in_any_case(tmp_path):
    write(tmp_path, "Shared/outer.qci", '$include "..\\shared\\INNER.qci"')
    write(tmp_path, "Shared/inner.qci", f"$hbox 1 head {BOX}")
    file = read(tmp_path, "model/a.qc", '$include "../shared/outer.qci"')
    assert (bones_of(file), file.warnings, len(file.sources)) == (["head"], (), 3)


def test_meshes_and_sequences(tmp_path):
    write(tmp_path, "Work/Body.SMD", MESH)
    write(tmp_path, "Work/Anims/walk.smd", SMD.replace("1 5 0 0", "1 6 0 0"))
    script = """
        $cd "work"
        $bodygroup studio { blank \n studio "body" }
        $pushd anims
        $animation a_run WALK fps 40
        $sequence walk "walk" loop fps 12 { { event 1 2 fps } }
        $popd
        $sequence stroll {
            activity "ACT_WALK" 1
            "anims\\walk.smd"
        }
        $sequence run {
            loop
            a_run
        }
    """
    file = read(tmp_path, "a.qc", script)
    assert [(clip.name, clip.rate) for clip in file.clips] == [("walk", 12), ("stroll", 30), ("run", 40)]
    assert positions(file.skeleton)[1] == approx((5, 0, 10))
    assert (file.is_animation, file.warnings) == (False, ())


def test_a_skeleton_comes_from_whatever_holds_the_hitboxes_bones(tmp_path):
    write(tmp_path, "walk.smd", SMD)
    script = f'$definebone extra "" {BOX}\n$sequence walk walk\n'
    assert read(tmp_path, "a.qc", script).skeleton.bones == ("extra",)
    assert read(tmp_path, "a.qc", f"{script}$hbox 0 root {BOX}").skeleton.bones == ("root", "L arm")


def test_missing_and_broken_files_give_a_warning_for_each_kind(tmp_path):
    write(tmp_path, "s0.smd", SMD[:60])
    sequences = "".join(f"$sequence s{number} s{number}\n" for number in range(40))
    scale, include, missing, broken = read(
        tmp_path, "a.qc", f"$scale 2\n$include x.qci\n{sequences}"
    ).warnings
    assert "line 1: $scale 2" in scale
    assert '"x.qci"' in include
    assert "39 meshes and animations" in missing
    assert "s0.smd, line 7" in broken


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("$hbox 1 head 0 0 0 1 1", r"expected \$hbox"),
        ("$hbox 1 head 0 0 0 1 1 1 5", r"expected \$hbox"),
        ("$hbox 1 head 0 0 0 1 x 1", '"x" is not a number'),
        ("$hbox 1 head 0 0 0 1 $size$ 1", "size"),
        (f"$hbox 1.5 head {BOX}", "whole number"),
        ("$definebone a", r"expected \$definebone"),
        ("$sequence a {", "never closed"),
        ("/* $hbox", "never closed"),
        ("$include a.qc", "loop"),
        ("$include", "lacks a file name"),
        ("$definemacro m \\\\ $m\n$m", "nest"),
    ],
)
def test_errors_name_the_line(tmp_path, line, cause):
    with pytest.raises(InputError, match=rf"a\.qc, line 2: .*{cause}"):
        read(tmp_path, "a.qc", f"$modelname a\n{line}")


@pytest.mark.parametrize("name", ["arm.fbx", "arm"])
def test_an_fbx_gives_the_mesh_and_a_sequence(tmp_path, name):
    write(tmp_path, "arm.fbx", arm().data())
    script = f"$body suit {name}\n$sequence turn {name} fps 15\n$hbox 4 hand 0 -1 -1 2 1 1"
    setup = opened(write(tmp_path, "a.qc", script), clip="turn", time=2.0)
    assert not setup.warnings
    assert (setup.clip.frames, len(setup.character.mesh.faces), setup.sources[-1].name) == (31, 2, "arm.fbx")
    assert setup.body.solids.centres[0] == pytest.approx((0, 4, 0))
