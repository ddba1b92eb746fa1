"""`fit`, `volley`, `coverage`, `audit` and `trace --shots`."""

import shlex
import shutil

import pytest

from rayscope_ui.capture.images import load_png
from tests.hits.figures import SAMPLES

SOLDIER = SAMPLES / "Soldier.uc"


def test_fit_writes_a_scene_that_replaces_the_zones_and_keeps_the_bounds(cli, tmp_path):
    scene, game_file = tmp_path / "scenes" / "fitted.toml", shutil.copy(SOLDIER, tmp_path)
    scene.parent.mkdir()
    result = cli("fit", game_file, "-o", scene, "--json")
    assert "replace the rig's 15 zones" in result.stderr
    assert '"../Soldier.uc"' in scene.read_text()
    zones = cli("pose", scene, "--json").report["zones"]
    assert zones == result.report["zones"]
    assert [zone["bone"] for zone in zones[:3]] == ["HIP", "head", "neck"]
    assert cli("audit", scene).exit_code == 0


def test_fit_loses_nothing_unless_forced(cli, tmp_path):
    scene = tmp_path / "mine.toml"
    scene.write_text("# Mine\nversion = 1\n")
    assert "exists already" in cli("fit", SOLDIER, "-o", scene).stderr
    assert "must end in .toml" in cli("fit", SOLDIER, "-o", tmp_path / "Soldier.uc").stderr
    assert cli("fit", scene, "-o", scene).exit_code == 0
    first = scene.read_text()
    assert first.startswith("# Mine")
    assert "has zones already" in cli("fit", scene, "-o", scene).stderr
    assert cli("fit", scene, "-o", scene, "--force").exit_code == 0
    assert scene.read_text() == first


def test_volley_takes_the_scenes_values_under_the_typed_ones(cli):
    report = cli("volley", SAMPLES / "volley.toml", "--bodies", 2, "--json").report
    assert (len(report["pellets"]), len(report["bodies"]), report["rule"]) == (30, 2, "energy")
    assert report["damage"] == sum(zone["damage"] for body in report["bodies"] for zone in body["zones"]) > 0
    assert [each["strategy"] for each in report["strategies"]] == ["recompute", "cached", "attached"]
    assert "Body 5" in cli("volley", SAMPLES / "volley.toml").stdout


def test_coverage_gives_areas_and_a_picture(cli, tmp_path):
    report = cli("coverage", SOLDIER, "--direction", "-1,0,0", "-o", tmp_path / "map.png", "--json").report
    # The head is 13 by 16, and the chest hides its lowest 2.
    assert report["zones"][0]["area"] == pytest.approx(13 * 14, rel=0.03)
    assert (tmp_path / "map.png").read_bytes().startswith(b"\x89PNG")
    assert "Silhouette" in cli("coverage", SOLDIER).stdout


def test_audit_prints_a_shot_that_trace_takes(cli):
    result = cli("audit", SOLDIER, "--clip", "walk", "--test", "distance")
    assert result.exit_code == 1
    shots = [line.partition("trace it with:")[2] for line in result.stdout.splitlines() if "trace it" in line]
    assert shots
    for shot in shots:
        assert not cli("trace", SOLDIER, *shlex.split(shot), "--json").report["hits"]


def test_audit_of_one_frame(cli):
    report = cli("audit", SAMPLES / "Monster.uc", "--clip", "walk", "--frame", 5, "--json").report
    assert [(each["kind"], each["clip"], each["frame"]) for each in report["findings"]] == [
        ("online_head", "walk", 5)
    ]


def test_the_sample_log_points_to_the_distance_test(cli):
    result = cli("trace", SAMPLES / "game_shots.toml", "--json")
    assert result.exit_code == 1
    assert result.report["best"] == {"test": "distance", "squared_radius": False, "agreeing": 30}
    assert sum(shot["agrees"] for shot in result.report["shots"]) == result.report["agreeing"] < 30
    result = cli(
        "trace", SOLDIER, "--clip", "walk", "--test", "distance", "--shots", SAMPLES / "game_shots.csv"
    )
    assert (result.exit_code, "30 of 30 shots agree" in result.stdout) == (0, True)


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (("trace", SOLDIER, "--shots", SAMPLES / "game_shots.csv"), "game_shots.csv, line"),
        (("trace", SOLDIER, "--shots", "a.csv", "--origin", "1,2,3"), "leave out"),
        (("volley", SOLDIER), "give --origin"),
        (("volley", SAMPLES / "volley.toml", "--pellets", 10**400), "pellets must be 1 to 30"),
        (("coverage", SOLDIER, "--size", 0), "size must be"),
        (("coverage", SOLDIER, "-o", "map.uc"), "must end in .png"),
    ],
)
def test_bad_input(cli, args, words):
    result = cli(*args)
    assert (result.exit_code, words in result.stderr) == (2, True)


def test_the_legend_names_the_pictures_colours(cli, tmp_path):
    args = "coverage", SOLDIER, "--colour", "damage", "-o", tmp_path / "map.png"
    legend = {entry["label"]: entry["colour"] for entry in cli(*args, "--json").report["legend"]}
    image = load_png(tmp_path / "map.png")
    assert image.pixelColor(256, 30).name() == legend[next(label for label in legend if "300" in label)]
    assert all(f"{colour}  {label}" in cli(*args).stdout for label, colour in list(legend.items())[:1])


def test_a_findings_shot_repeats_the_options_that_shaped_it(cli):
    result = cli("audit", SOLDIER, "--squared-radius", "--zones", "hitpoints")
    assert "trace it with: --clip stand --frame 0 --zones hitpoints --squared-radius" in result.stdout
