"""The installed package, used from another project. `.ci/run` runs this again on the wheel alone."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from rayscope_samples import SAMPLES, sample_path

PYTHON = Path(os.environ.get("RAYSCOPE_INSTALLED_PYTHON", sys.executable))
MANUAL = Path(__file__).parents[1] / "docs/ci.md"
EACH_SAMPLE = """
import sys
from rayscope_samples import sample_path
from rayscope_ui.cli.main import main

for name in sys.argv[1:]:
    scene = sample_path(name)
    main(["render", str(scene), "-o", f"{name}.png"], standalone_mode=False)
    if "expect" in scene.read_text("utf-8"):
        main(["check", str(scene)], standalone_mode=False)
"""


@pytest.fixture
def project(tmp_path):
    """The files that the manual shows, each named in its first line."""
    for name, text in re.findall(r"```\w+\n# (\S+\.\w+)\n(.*?)```", MANUAL.read_text("utf-8"), re.S):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    shutil.copy(sample_path("Soldier.uc"), tmp_path)
    return tmp_path


def run(folder, *args):
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("QT_", "PYTEST_", "FONTCONFIG"))
    }
    return subprocess.run(args, cwd=folder, env=environment, capture_output=True, text=True)


def run_pytest(folder, *args):
    return run(folder, PYTHON, "-m", "pytest", "-q", *args).stdout


def test_the_manuals_project_passes_and_then_catches_a_moved_head(project):
    assert "There is no baseline" in run_pytest(project)
    assert "2 passed" in run_pytest(project, "--rayscope-update")
    assert "2 passed" in run_pytest(project, "-n", "2")

    source = project / "Soldier.uc"
    source.write_text(
        source.read_text().replace("(X=2.0),DamageMultiplier=3.0", "(X=6.0),DamageMultiplier=3.0")
    )
    assert "pixels differ" in run_pytest(project, "-n", "2")
    assert len(list(project.glob("screenshot-failures/*/head_from_the_side.diff.png"))) == 1

    source.write_text(source.read_text().replace("DamageMultiplier=3.0", "DamageMultiplier=2.0"))
    assert "damage: expected 300, got 200" in run_pytest(project, "scenes")


def test_the_workflows_commands_pass_on_the_manuals_project(project):
    workflow = (project / ".github/workflows/rayscope.yml").read_text()
    lines = re.findall(r"run: rayscope (.*)", workflow.replace("*.toml", "head.toml"))
    assert [run(project, PYTHON.with_name("rayscope"), *line.split()).returncode for line in lines] == [0, 0]


def test_the_plugin_is_inert_until_asked_for(project):
    (project / "pyproject.toml").unlink()
    (project / "test_soldier.py").write_text(
        "import os, sys\ndef test_it():\n"
        "    assert not {'numpy', 'rayscope.scene'} & set(sys.modules)\n"
        "    assert 'QT_QPA_PLATFORM' not in os.environ\n"
    )
    assert "1 passed" in run_pytest(project, "-p", "no:pytest-qt")


def test_a_bad_scene_is_a_clear_collection_error(project):
    (project / "scenes/head.toml").write_text("[rig]\nfrme = 1\n")
    output = run_pytest(project, "scenes")
    assert 'line 2: unknown key "rig.frme"' in output
    assert "Traceback" not in output


@pytest.mark.parametrize("tab", ["pong", "hits"])
def test_the_sample_renders_the_same_bytes_twice(tmp_path, tab):
    for name in ("a.png", "b.png"):
        done = run(tmp_path, PYTHON.with_name("rayscope"), "render", "--tab", tab, "-o", name)
        assert (done.returncode, done.stderr) == (0, "")
    assert (tmp_path / "a.png").read_bytes() == (tmp_path / "b.png").read_bytes()


@pytest.mark.skipif(Path(sys.executable) == PYTHON, reason="the window's tests open each sample here")
def test_each_sample_renders_and_its_pins_hold(tmp_path):
    names = [name for group in SAMPLES.values() for name in group]
    done = run(tmp_path, PYTHON, "-c", EACH_SAMPLE, *names)
    assert (done.returncode, done.stderr) == (0, "")
    assert {path.stem for path in tmp_path.glob("*.png")} == set(names)
    assert " 0 failed" in done.stdout


def test_scenes_outside_testpaths_run_on_parallel_workers(project):
    (project / "tests").mkdir()
    with (project / "pyproject.toml").open("a") as settings:
        settings.write('testpaths = ["tests"]\n')
    assert "1 passed" in run_pytest(project, "-n", "1")
