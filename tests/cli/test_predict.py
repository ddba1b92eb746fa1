import pytest

from rayscope_samples import sample_path

LAUNCH = "predict", "--position", "200,150", "--direction", "-1,-3", "--speed", "200"


def test_the_json_gives_the_end_and_each_instant(cli):
    report = cli(*LAUNCH, "--at", "0", "--at", "99", "--json").report
    assert (report["outcome"], report["side"], report["bounces"]) == ("paddle", "left", 2)
    assert (report["unfolded"], report["mirrored"]) == ([0, -450], [0, 150])
    assert report["time"] == pytest.approx(10**0.5)
    assert [(at["mirrored"], at["tile"]) for at in report["at"]] == [([200, 150], 0), ([0, 150], -2)]


def test_the_table_is_readable(cli):
    assert ["mirrored", "0,", "150"] in [line.split() for line in cli(*LAUNCH).stdout.splitlines()]


def test_options_override_a_scene(cli):
    scene = sample_path("infinite")
    assert cli("predict", scene, "--json").report["outcome"] == "infinite"
    assert cli("predict", scene, "--direction=1,0", "--json").report["time"] == 2


@pytest.mark.parametrize(
    ("option", "value"),
    [
        ("position", "500,1"),
        ("direction", "0,0"),
        ("speed", "0"),
        ("speed", "nan"),
        ("field", "400"),
        ("at", "inf"),
    ],
)
def test_bad_input_names_the_option(cli, option, value):
    result = cli(*LAUNCH, f"--{option}", value)
    assert result.exit_code == 2
    assert option in result.stderr.splitlines()[-1]


def test_a_missing_option_is_named(cli):
    result = cli("predict", "--position", "1,1")
    assert result.exit_code == 2
    assert "--direction and --speed" in result.stderr
