import shutil

import pytest

from rayscope_samples import sample_path

SCENE = """\
version = 1

[pong]
direction = [0, 1]   # straight down
expect = { outcome = "infinite", side = "null", at = [{ time = 1, mirrored = [200, 250] }] }

[rig]
files = ["Soldier.uc"]

[[shots]]
name = "[red]chest"
origin = [100, 0, 85]
direction = [-1, 0, 0]
expect = { damage = 100, hits = [{ type = "torso", entry = 88 }] }
"""


@pytest.fixture
def scene(tmp_path):
    shutil.copy(sample_path("Soldier.uc"), tmp_path)

    def write(*changes):
        text = SCENE
        for old, new in changes:
            text = text.replace(old, new)
        (tmp_path / "s.toml").write_text(text)
        return tmp_path / "s.toml"

    return write


def test_expectations_that_hold(cli, scene):
    result = cli("check", scene())
    assert (result.exit_code, result.stdout.splitlines()[-1]) == (0, "2 passed, 0 failed")
    assert "[red]chest" in result.stdout


@pytest.mark.parametrize(
    ("change", "where", "expected", "actual"),
    [
        (("entry = 88", "entry = 88.001"), "hits[0].entry", "88.001", "88.0"),
        (('"null"', '"left"'), "side", '"left"', "null"),
        (("damage = 100", "damage = true"), "damage", "true", "100"),
        (("damage = 100", "damge = 100"), "damge", "100", 'no such field; did you mean "damage"?'),
        (
            ('{ type = "torso", entry = 88 }', '{ type = "arm" }, { type = "leg" }'),
            "hits",
            '[{"type": "arm"}, {"type": "leg"}]',
            '[{"type": "torso"}]',
        ),
    ],
)
def test_a_failure_shows_expected_beside_actual(cli, scene, change, where, expected, actual):
    result = cli("check", scene(change), "--json")
    found = [difference for check in result.report["checks"] for difference in check["differences"]]
    assert (result.exit_code, found) == (1, [{"where": where, "expected": expected, "actual": actual}])


def test_a_tolerance_is_relative(cli, scene):
    assert cli("check", scene(("entry = 88 }] }", "entry = 88.8 }] }\ntolerance = 0.01"))).exit_code == 0
    assert cli("check", scene(("entry = 88 }] }", "entry = 89 }] }\ntolerance = 0.01"))).exit_code == 1


def test_update_rewrites_only_what_failed(cli, scene):
    path = scene(("damage = 100", "damage = 5"))
    assert cli("check", path, "--update").stdout.splitlines()[-1] == "1 passed, 0 failed, 1 updated"
    assert path.read_text() == SCENE


def test_update_cannot_mend_a_field_that_does_not_exist(cli, scene):
    assert cli("check", scene(("damage = 100", "damge = 100")), "--update").exit_code == 1


def test_a_scene_without_expectations_is_bad_input(cli):
    result = cli("check", sample_path("monster"))
    assert result.exit_code == 2
    assert "monster.toml: there is no expectation" in result.stderr
