"""`audit --accept` and `--all-clips`, and what a scene's accepted findings hold through."""

import shlex

import pytest

from tests.hits.box_man import write_man
from tests.hits.test_audit_mesh import THICK_CALF, WAIST

CLIPS = {"idle": (0, 0), "stretch": (0, 8)}


@pytest.fixture
def scene(tmp_path):
    write_man(tmp_path, THICK_CALF, WAIST, CLIPS)
    (tmp_path / "s.toml").write_text('# Mine\nversion = 1\n[rig]\nfiles = ["man.qc"]\n')
    return tmp_path / "s.toml"


def outcome(cli, *args):
    result = cli("audit", *args, "--json")
    kinds = ([each["kind"] for each in result.report[key]] for key in ("findings", "accepted"))
    return result.exit_code, *kinds, len(result.report["warnings"])


def test_an_accepted_finding_passes_and_is_listed_apart(cli, scene):
    assert outcome(cli, scene) == (1, ["asymmetry"], [], 0)
    assert cli("audit", scene, "--accept", "--damage", 7).exit_code == 0
    assert outcome(cli, scene) == (0, [], ["asymmetry"], 0)
    assert "Accepted, asymmetry: L Calf (7)" in cli("audit", scene).stdout
    text = scene.read_text()
    assert text.startswith("# Mine")
    assert "damage" not in text
    cli("audit", scene, "--accept")
    assert scene.read_text() == text


def test_it_follows_its_zones_to_other_indices_and_covers_no_others(cli, scene, tmp_path):
    cli("audit", scene, "--accept")
    script = tmp_path / "man.qc"
    lines = script.read_text().splitlines()
    script.write_text("\n".join([*lines[:3], *lines[:2:-1]]).replace("-3 -5 -18", "-3 -5.5 -18"))
    assert outcome(cli, scene) == (0, [], ["asymmetry"], 0)
    write_man(tmp_path, THICK_CALF | {"L Thigh": (6, "L Thigh", (-3, -5, -17, 3, 5, 0))})
    assert outcome(cli, scene) == (1, ["asymmetry"], ["asymmetry"], 0)


def test_an_acceptance_of_a_mended_fault_is_a_warning(cli, scene, tmp_path):
    cli("audit", scene, "--accept")
    write_man(tmp_path)
    assert outcome(cli, scene) == (0, [], [], 1)
    assert "accepts a finding of asymmetry on L Calf and R Calf" in cli("audit", scene).stderr


def test_a_fault_of_another_clip_is_not_taken_for_mended(cli, scene, tmp_path):
    assert outcome(cli, scene, "--all-clips", "--accept") == (0, [], ["gap", "asymmetry"], 0)
    assert outcome(cli, scene, "--clip", "idle") == (0, [], ["asymmetry"], 0)
    assert outcome(cli, scene, "--clip", "stretch") == (0, [], ["gap", "asymmetry"], 0)
    write_man(tmp_path, THICK_CALF, WAIST, CLIPS | {"stretch": (0, 0)})
    assert outcome(cli, scene, "--all-clips") == (0, [], ["asymmetry"], 1)


def test_an_audit_that_checked_nothing_cannot_be_accepted(cli, tmp_path):
    (tmp_path / "Bare.uc").write_text("class Bare extends Pawn;\ndefaultproperties\n{\n}\n")
    scene, text = tmp_path / "s.toml", '[rig]\nfiles = ["Bare.uc"]\n'
    scene.write_text(text)
    assert (cli("audit", scene, "--accept").exit_code, scene.read_text()) == (1, text)
    scene.write_text(text + '[[rig.accepted]]\nkind = "nothing_checked"\n')
    assert outcome(cli, scene) == (1, ["nothing_checked"], [], 1)


def test_a_shot_of_all_clips_names_its_own_clip(cli, tmp_path):
    script = write_man(tmp_path, flesh=WAIST, clips=CLIPS)
    shot = cli("audit", script, "--all-clips").stdout.partition("trace it with:")[2].splitlines()[0]
    report = cli("trace", script, *shlex.split(shot), "--json").report
    assert ("--clip stretch --frame 1" in shot, report["hits"], bool(report["mesh"])) == (True, [], True)


@pytest.mark.parametrize(
    ("options", "words"), [(["--accept"], "writes to a scene"), (["--all-clips", "--frame", 0], "leave out")]
)
def test_bad_options(cli, tmp_path, options, words):
    result = cli("audit", write_man(tmp_path), *options)
    assert (result.exit_code, words in result.stderr) == (2, True)
