"""Which scenes the pytest plugin collects."""

import pytest

SCENE = (
    '[[shots]]\nname = "a\\u001b[2J"\norigin = [9, 0, 0]\ndirection = [1, 0, 0]\nexpect = { damage = 0 }\n'
)
BOTH = ["scenes/deep/low.toml", "scenes/top.toml"]


@pytest.fixture
def collect(tmp_path, monkeypatch):
    """The files that pytest collects in a project with these settings, or its exit status if that fails."""
    for name in (*BOTH, "tests/own.toml", "node_modules/other.toml"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(SCENE)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")

    def run(settings, *args):
        found = []

        class Listener:
            def pytest_collection_finish(self, session):
                found.extend(item.nodeid for item in session.items)

        (tmp_path / "pytest.ini").write_text(f"[pytest]\n{settings}\n")
        options = "-p", "rayscope_ui.pytest_plugin", "-p", "no:faulthandler", "--assert=plain", "--co"
        status = pytest.main([*options, *args], [Listener()])
        assert all(name.endswith(r"::a\x1b[2J") for name in found)
        return status or sorted(name.partition("::")[0] for name in found)

    return run


@pytest.mark.parametrize("testpaths", ["", "testpaths = tests"])
@pytest.mark.parametrize("pattern", ["scenes/*.toml", "./scenes/*.toml", "scenes/**/*.toml"])
def test_each_spelling_collects_each_scene_once(collect, pattern, testpaths):
    assert collect(f"{testpaths}\nrayscope_scenes = {pattern} scenes/top.toml") == BOTH


def test_a_wildcard_passes_over_the_folders_that_pytest_does(collect):
    assert collect("testpaths = tests\nrayscope_scenes = **/*.toml") == [*BOTH, "tests/own.toml"]


@pytest.mark.parametrize("args", [["scenes/deep"], ["-k", "low"], ["--ignore", "scenes/top.toml"]])
def test_the_command_line_narrows_the_run(collect, args):
    assert collect("testpaths = tests\nrayscope_scenes = scenes/*.toml", *args) == BOTH[:1]


def test_scenes_that_the_command_line_asks_for_are_run_beside_its_paths(collect, tmp_path):
    assert collect("", "tests", f"--rayscope-scenes={tmp_path / 'scenes/*.toml'}") == BOTH


@pytest.mark.parametrize("pattern", ["scens/*.toml", "scenes", "low.toml"])
def test_a_pattern_that_matches_nothing_fails(collect, capsys, pattern):
    assert collect(f"rayscope_scenes = scenes/*.toml {pattern}") == pytest.ExitCode.USAGE_ERROR
    assert f'no scene matches "{pattern}"' in capsys.readouterr().err


def test_a_bad_scene_outside_testpaths_fails(collect, tmp_path):
    (tmp_path / "scenes/top.toml").write_text("frme = 1")
    assert collect("testpaths = tests\nrayscope_scenes = scenes/*.toml") == pytest.ExitCode.INTERRUPTED
