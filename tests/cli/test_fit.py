"""`fit` on a mesh. What it does to files, and without a mesh, is with the weak spots' commands."""

import pytest

from tests.hits.figures import SAMPLES

RANGER = SAMPLES / "ranger.glb"


def test_fit_reports_its_overlap_and_refits_only_what_is_named(cli, tmp_path):
    scene = tmp_path / "ranger.toml"
    report = cli("fit", RANGER, "-o", scene, "--shapes", "Box", "--max-zones", 6, "--json").report
    assert [zone["type"] for zone in report["zones"]] == ["head", "torso", "arm", "arm", "leg", "leg"]
    assert {zone["shape"] for zone in report["zones"]} == {"box"}
    assert (report["unseen_frames"], "3 of 3 clips" in report["rests_on"][0]) == (12, True)
    assert report["match"]["overlap"] > 0.7

    printed = cli(
        "fit", scene, "-o", scene, "--only", "head", "--shapes", "sphere", "--generosity", "0,5"
    ).stdout
    assert "Wrote 1 refitted zone" in printed
    assert "on 12 frames that the fit did not see" in printed
    head, *others = cli("pose", scene, "--json").report["zones"]
    assert (head["shape"], others) == ("sphere", report["zones"][1:])


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (("--only", "haed"), 'no zone "haed" to refit; did you mean "head"?'),
        (("--only", "1,99"), 'no zone "99"'),
        (("--only", "1", "--max-zones", "3"), "leave out --max-zones"),
        (("--shapes", "cylinder, box"), "these files cannot hold a box, only a cylinder"),
        (("--compiler", "goldsrc"), "no compiler reads"),
    ],
)
def test_fit_refuses_before_it_writes(cli, tmp_path, flags, cause):
    result = cli("fit", SAMPLES / "Soldier.uc", "-o", tmp_path / "a.toml", *flags)
    assert (result.exit_code, cause in result.stderr, list(tmp_path.iterdir())) == (2, True, [])
