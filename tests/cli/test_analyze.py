import json
from importlib.resources import files

import pytest

import rayscope
from tests.pong.game import Game, play

SAMPLE = files("rayscope_samples") / "faulty_game.csv"


@pytest.fixture
def scene(tmp_path):
    (tmp_path / "game.csv").write_text(SAMPLE.read_text())
    (path := tmp_path / "scene.toml").write_text('# My game\nversion = 1\n[log]\nfiles = ["game.csv"]\n')
    return path


def test_the_sample_shows_its_three_bugs(cli):
    result = cli("analyze", SAMPLE, "--json")
    report = result.report
    assert (result.exit_code, report["samples"], report["limits"]) == (1, 1500, [0, 300])
    assert [finding["kind"] for finding in report["findings"]] == ["stuck", "phantom_bounce", "tunnelling"]
    text = cli("analyze", SAMPLE).stdout
    assert f"faulty_game.csv:{report['findings'][0]['line']}: stuck" in text
    assert "x = ball_x, y = ball_y, t = t (s)" in text


def test_a_clean_log_exits_with_0(cli, tmp_path):
    (tmp_path / "clean.csv").write_text(play(Game()).csv())
    result = cli("analyze", tmp_path / "clean.csv")
    assert (result.exit_code, result.stdout.splitlines()[-1]) == (0, "No findings")


def test_a_logged_velocity_explains_a_freeze(cli, tmp_path):
    rows = [
        f"{4 * min(tick, 50)},{3 * min(tick, 50)},{4 * (-1) ** max(tick - 50, 0)},3\n" for tick in range(60)
    ]
    (tmp_path / "stuck.csv").write_text("x,y,vx,vy\n" + "".join(rows))
    (finding,) = cli("analyze", tmp_path / "stuck.csv", "--json").report["findings"]
    assert finding["line"] == 53
    assert "vx flips its sign 9 times" in finding["message"]


def test_a_scene_names_the_logs_and_options_override_it(cli, tmp_path):
    (tmp_path / "game.csv").write_text(play(Game(rows=20)).csv().replace("ball_x,ball_y", "a,b"))
    scene = tmp_path / "scene.toml"
    scene.write_text('version = 1\n[log]\nfiles = ["game.csv"]\nx = "a"\ny = "b"\nfield = [400, 300]\n')
    assert cli("analyze", scene, "--json").report["limits"] == [0, 300]
    assert cli("analyze", scene, "--radius", 5, "--json").report["limits"] == [5, 295]
    scene.write_text("version = 1\n")
    assert "no [log] table" in cli("analyze", scene).stderr


def test_bad_input_exits_with_2(cli, tmp_path):
    for arguments, message in [
        ([tmp_path / "absent.csv"], "absent.csv"),
        ([SAMPLE, "--field", "0x300"], "field must be above 0"),
        ([SAMPLE, "--x", "bal_x"], 'did you mean "ball_x"'),
        ([SAMPLE, "--obstacles", "1,2,3"], "not two corners"),
        ([SAMPLE, "--paddle-size", "0"], "paddle size must be above 0"),
    ]:
        result = cli("analyze", *arguments)
        assert result.exit_code == 2
        assert message in result.stderr


def test_no_findings_comes_with_what_was_checked_and_strict_fails_on_the_rest(cli, tmp_path):
    rows = (",".join(map(str, row)) for row in play(Game(rows=3000, run_out=30, back_wall=True)).rows)
    (log := tmp_path / "game.csv").write_text("\n".join(["t,x,y,right_paddle_y", *rows, ""]))
    text = cli("analyze", log).stdout
    assert "Checked: not_finite, time_reversal, stuck" in text
    assert "misplaced_wall: a log cannot tell where its walls should be; declare the limits" in text
    strict = cli("analyze", log, "--strict", "--json")
    assert (strict.exit_code, strict.report["findings"], strict.report["passed"]) == (1, [], False)
    declared = "--strict", "--limits", "0,300", "--paddle-size", 60, "--paddle-anchor", "centre"
    assert cli("analyze", log, *declared).exit_code == 0
    assert (
        cli("analyze", log, "--strict", "--ignore=misplaced_wall", "--ignore=phantom_bounce").exit_code == 0
    )


def test_the_api_and_the_scene_take_what_the_command_takes(cli, scene):
    options = "--walls=y --limits=0,300 --wall-rule=mirror --paddles=0,400 --paddle-size=60 --speed=240"
    options += " --paddle-anchor=top --obstacles=1,2,3,4 --obstacles=5,6,7,8 --ignore=stuck --encoding=utf-8"
    keys = {"walls": "y", "limits": [0, 300], "wall_rule": "mirror", "paddles": [0, 400], "paddle_size": 60}
    keys |= {"speed": 240, "paddle_anchor": "top", "obstacles": [[1, 2, 3, 4], [5, 6, 7, 8]]}
    keys |= {"ignore": ["stuck"], "encoding": "utf-8"}
    report = cli("analyze", scene, "--json", *options.split()).report
    assert report["arena"]["obstacles"] == keys["obstacles"]
    assert rayscope.analyze(scene.with_name("game.csv"), **keys) == report
    scene.write_text(scene.read_text() + "".join(f"{key} = {json.dumps(keys[key])}\n" for key in keys))
    assert rayscope.analyze(scene) == report


def test_accepted_findings_are_remembered_and_new_ones_still_fail(cli, scene):
    assert cli("analyze", scene, "--accept").exit_code == 0
    assert "# My game" in scene.read_text()
    report = cli("analyze", scene, "--json").report
    assert (report["findings"], len(report["accepted"]), report["passed"]) == ([], 3, True)
    assert cli("analyze", scene, "--limits", "0,320").exit_code == 1
    assert "write to a scene" in cli("analyze", SAMPLE, "--accept").stderr


def test_a_pinned_result_is_checked_and_updated(cli, scene):
    cli("analyze", scene, "--pin")
    assert rayscope.check(scene) == []
    scene.with_name("game.csv").write_text(play(Game()).csv())
    assert rayscope.check(scene)[0].startswith("log: findings: expected [")
    assert cli("check", scene, "--update").exit_code == 0
    assert rayscope.check(scene) == []
    scene.write_text(scene.read_text().replace("[log]", "[log]\nstrict = true"))
    assert "log: unchecked: expected none, got misplaced_wall" in rayscope.check(scene)[0]


def test_a_scene_with_a_bad_declaration_names_it(cli, scene):
    scene.write_text(scene.read_text() + "limits = [300, 0]\n")
    result = cli("analyze", scene)
    assert (result.exit_code, "limits must be the lower value" in result.stderr) == (2, True)
