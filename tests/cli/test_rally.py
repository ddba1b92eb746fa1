import pytest

from rayscope_samples import sample_path


def test_the_json_counts_its_own_events(cli):
    report = cli("rally", "--seconds", "30", "--json").report
    kinds = [event["kind"] for event in report["events"]]
    assert (report["messages"], report["timers"]) == (kinds.count("message"), kinds.count("timer"))
    assert sum(report["score"]) == kinds.count("point")
    assert 25 < report["events"][-1]["time"] <= 30


def test_the_seed_overrides_the_scene(cli):
    own, same, other = (
        cli("rally", sample_path("rally"), *seed, "--json").stdout
        for seed in ((), ("--seed", 1), ("--seed", -2))
    )
    assert own == same != other


def test_the_rally_sample_shows_the_whole_method(cli):
    result = cli("rally", sample_path("rally"))
    causes = {tuple(line.split()[1:3]) for line in result.stdout.splitlines()}
    assert {
        ("message", "infinite"),
        ("message", "return"),
        ("overruled", "cheat"),
        ("point", "miss"),
    } <= causes
    assert "against 2,400 at 60 states a second" in result.stdout


@pytest.mark.parametrize("seconds", ["0", "-1", "1e9", "soon"])
def test_a_bad_length_is_refused(cli, seconds):
    result = cli("rally", "--seconds", seconds)
    assert result.exit_code == 2
    assert "seconds" in result.stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[rally]\nleft = "robot"', "line 2: rally.left"),
        ("[rally]\nlatency = 5", 'did you mean "latency_ms"'),
        ("[rally]\nseed = 1\njitter_ms = -1", "line 3: rally.jitter_ms"),
        ("version = 1", "neither a [pong] nor a [rally]"),
    ],
)
def test_a_bad_scene_names_its_fault(cli, tmp_path, text, message):
    (scene := tmp_path / "rally.toml").write_text(text)
    result = cli("rally", scene)
    assert result.exit_code == 2
    assert message in result.stderr


def test_options_add_loss_and_the_late_ball(cli):
    network = "--seconds", "300", "--latency", "200", "--loss", "10", "--resend", "200"
    plain, late = (cli("rally", *network, *more, "--json").report for more in ([], ["--late-view"]))
    assert plain["lost"] == sum(event["kind"] == "lost" for event in plain["events"]) > 0
    assert plain["disputed"] == 0 < late["disputed"]


@pytest.mark.parametrize("option", ["--loss=100", "--loss=-1", "--latency=-1", "--resend=0"])
def test_a_bad_network_is_refused(cli, option):
    result = cli("rally", option)
    assert result.exit_code == 2
    assert f"{option[2:].partition('=')[0]} must be" in result.stderr
