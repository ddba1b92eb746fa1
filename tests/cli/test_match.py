import numpy as np
import pytest

from rayscope_samples import sample_path
from rayscope_ui.capture.images import load_png, to_pixels

RANGER = sample_path("ranger")


def test_a_hidden_part_leaves_the_silhouette_and_is_named(cli):
    whole, without = (
        cli("match", RANGER, "--direction", "1,0,0", *hide, "--json").report
        for hide in ((), ("--hide", "pack"))
    )
    assert without["mesh_only"] < whole["mesh_only"] / 2
    assert (without["head"], without["rests_on"]) == (whole["head"], ["the mesh without Pack, Rifle"])
    zones = cli("coverage", RANGER, "--direction", "1,0,0", "--json").report["silhouette"]
    assert whole["both"] + whole["zones_only"] == pytest.approx(zones, rel=0.005)


@pytest.mark.usefixtures("qapp")
def test_the_map_has_the_printed_share_of_misses_in_red(cli, tmp_path):
    said = cli("match", RANGER, "--direction", "1,0,0", "-o", tmp_path / "map.png").stdout
    overlap, misses, _ = map(float, next(line for line in said.splitlines() if "body" in line).split()[1:])
    pixels = to_pixels(load_png(tmp_path / "map.png"))[:, 320:1000, :3].astype(int)
    red, grey = pixels[..., 0] - pixels[..., 2] > 40, np.ptp(pixels, axis=2) < 25
    assert red.sum() / (grey & (pixels.max(axis=2) < 245)).sum() == pytest.approx(misses / overlap, rel=0.1)
    assert 'frame 2 of "walk"' in said


def test_without_a_mesh_it_says_what_to_give(cli):
    result = cli("match", sample_path("Soldier.uc"))
    assert (result.exit_code, "name the character's model too" in result.stderr) == (2, True)


def test_a_shot_says_when_the_mesh_and_the_zones_disagree(cli):
    into_pack = "trace", RANGER, "--shot", "into the pack"
    assert "Hits the character (Pack), but no zone  ·  missed " in cli(*into_pack).stdout
    assert "\nMissed " in cli(*into_pack, "--hide", "Pack").stdout
    assert "Hits a zone, but only thin air  ·  75 damage" in cli("trace", RANGER, "--hide", "Body").stdout
    assert "thin air" not in cli("trace", RANGER, "--hide", "*").stdout
