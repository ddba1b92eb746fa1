"""The manual's examples run as they are written."""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest

import rayscope
from rayscope_samples import sample_path
from rayscope_ui.cli.main import COMMANDS
from rayscope_ui.qt_setup import INSTALL_LINE

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def commands(page):
    blocks = re.findall(r"```sh\n(.*?)```", page.read_text("utf-8"), re.S)
    lines = [line for block in blocks for line in block.replace("\\\n", " ").splitlines()]
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("rayscope ")]


def examples():
    """A page's commands run in their order. Those that need Node stand apart, so that a skip shows."""
    without_node = pytest.mark.skipif(not shutil.which("node"), reason="Node is not installed")
    for page in PAGES:
        if plain := [args for args in commands(page) if "node" not in args]:
            yield pytest.param(plain, id=page.name)
        if with_node := [args for args in commands(page) if "node" in args]:
            yield pytest.param(with_node, id=f"{page.name} with Node", marks=without_node)


@pytest.mark.usefixtures("qapp")
@pytest.mark.parametrize("example", list(examples()))
def test_each_command_works(example, cli, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "samples", tmp_path / "samples")
    monkeypatch.chdir(tmp_path)
    for args in example:
        # A command that opens the window would wait for a person, so that window is rendered.
        result = cli(*args) if args[0] in COMMANDS else cli("render", *args, "-o", "window.png")
        assert result.exit_code in ((0, 1) if args[0] == "analyze" else (0,)), (args, result.output)


def test_the_api_examples(monkeypatch):
    monkeypatch.chdir(ROOT)
    result = doctest.testfile(str(ROOT / "docs/api.md"), module_relative=False, encoding="utf-8")
    assert (result.failed, result.attempted > 10) == (0, True)


def test_the_api_takes_numpy_values_and_names_bad_ones():
    soldier = rayscope.load(sample_path("Soldier.uc"))
    assert (
        soldier.trace(np.array([100.0, 0, 100]), [np.float32(-1), 0, 0], damage=np.int64(10))["damage"] == 30
    )
    with pytest.raises(rayscope.InputError, match="must be one of"):
        soldier.trace((100, 0, 100), (-1, 0, 0), rule="best")
    with pytest.raises(rayscope.InputError, match="two numbers"):
        rayscope.predict((1, 2, 3), (1, 0), 5)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_link_leads_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text("utf-8"), re.M)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]


def test_the_readme_has_the_install_line_that_the_app_prints():
    assert f"\n{INSTALL_LINE}\n" in PAGES[0].read_text("utf-8")
