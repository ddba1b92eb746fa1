"""What a release has promised: its public names, and that what users saved still opens."""

import inspect
import re
import tomllib
from pathlib import Path

import click
import msgspec
import pytest

import rayscope
from rayscope.scene.model import Scene
from rayscope.scene.opening import open_scene
from rayscope.scene.writing import scene_text
from rayscope_ui import pytest_plugin
from rayscope_ui.cli.main import COMMANDS, main

HERE = Path(__file__).parent
SAVED = sorted(HERE.glob("version_*/*.toml"))


def command_names():
    for name in COMMANDS:
        yield f"command {name}"
        for parameter in main.get_command(None, name).params:
            if isinstance(parameter, click.Option):
                yield from (f"command {name} {flag}" for flag in (*parameter.opts, *parameter.secondary_opts))
                yield from (
                    f"command {name} {parameter.opts[-1]}={choice}"
                    for choice in getattr(parameter.type, "choices", ())
                )


def signature_names(name, function):
    yield name
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        where = "keyword" if parameter.kind == parameter.KEYWORD_ONLY else f"argument {place}"
        default = "" if parameter.default is parameter.empty else f"={parameter.default!r}"
        yield f"{name} {where} {parameter.name}{default}"


def api_names():
    for name in rayscope.__all__:
        value = getattr(rayscope, name)
        yield from signature_names(f"api {name}", value) if inspect.isfunction(value) else [f"api {name}"]
    for name, member in vars(rayscope.Target).items():
        if not name.startswith("_"):
            yield from signature_names(f"api Target.{name}", getattr(member, "fget", member))


def scene_keys(kind=None, prefix=""):
    kind = kind or msgspec.inspect.type_info(Scene)
    for field in getattr(kind, "fields", ()):
        yield prefix + field.name
        yield from scene_keys(field.type, f"{prefix}{field.name}.")
    for inner in (*getattr(kind, "types", ()), *filter(None, [getattr(kind, "item_type", None)])):
        yield from scene_keys(inner, prefix)


def written_keys(value, prefix=""):
    for key, item in value.items() if isinstance(value, dict) else ():
        yield prefix + key
        for inner in item if isinstance(item, list) else [item]:
            yield from written_keys(inner, f"{prefix}{key}.")


def public_names(window):
    return {
        *command_names(),
        *api_names(),
        *(f"scene {key}" for key in scene_keys()),
        *(f"fixture {name}" for name in vars(pytest_plugin) if name.startswith("rayscope_")),
        *(f"view {name}" for tab in ("pong", "hits") for name in window.tab(tab).views()),
    }


def test_no_public_name_is_lost_and_each_new_one_is_listed(rayscope_window):
    listed = set((HERE / "public_names.txt").read_text().splitlines())
    now = public_names(rayscope_window())
    assert sorted(listed - now) == [], "these were released, and must keep working"
    assert sorted(now - listed) == [], "add these to public_names.txt"


def test_the_documented_widgets_exist(rayscope_window):
    window = rayscope_window()
    names = re.findall(r"`(\w+)`", (HERE.parents[1] / "docs/ci.md").read_text().partition("| Widgets |")[2])
    assert len(names) > 40
    assert [window.widget(name).objectName() for name in names] == names


def test_the_manual_names_every_key_of_a_scene():
    pages = (HERE.parents[1] / "docs" / name for name in ("scenes.md", "trajectory.md"))
    quoted = re.findall(r"`([^`\n]+)`", "".join(page.read_text("utf-8") for page in pages))
    assert {key.rpartition(".")[2] for key in scene_keys()} - set(
        re.findall(r"\w+", " ".join(quoted))
    ) == set()


def test_the_saved_scenes_use_every_key():
    used = {key for path in SAVED for key in written_keys(tomllib.loads(path.read_text()))}
    assert set(scene_keys()) - used == set()


@pytest.mark.parametrize("name", ["everything", "archer", "monster", "declared"])
def test_a_version_1_scene_gives_the_results_that_it_gave(name):
    assert rayscope.check(HERE / f"version_1/{name}.toml") == []


def test_a_saved_scene_still_knows_its_accepted_findings():
    audit = rayscope.load(HERE / "version_1/archer.toml").audit()
    assert sorted(finding["zones"] for finding in audit["accepted"]) == [[0], [1], [2]]


@pytest.mark.parametrize("path", SAVED, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_saved_scene_opens_whole_in_the_window(rayscope_window, path):
    window = rayscope_window(path)
    window.show_tab("pong")
    window.wait_until_idle()
    opened = open_scene(path)
    assert window.document.setup.warnings == ()
    assert scene_text(opened.scene, opened.text) == opened.text
    assert window.stamped_scene().rig == opened.scene.rig
