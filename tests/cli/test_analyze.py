from importlib.resources import files

from tests.pong.game import Game, play

SAMPLE = files("rayscope_samples") / "faulty_game.csv"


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
    ]:
        result = cli("analyze", *arguments)
        assert result.exit_code == 2
        assert message in result.stderr
