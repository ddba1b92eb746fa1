from pathlib import Path

import pytest
from msgspec.structs import replace

from rayscope.errors import InputError
from rayscope.scene.editing import spliced, with_rig, with_shot
from rayscope.scene.model import Scene
from rayscope.scene.opening import open_scene
from rayscope.scene.reading import parse_scene, read_scene
from rayscope.scene.rig_tables import ActorSettings, Shot, ZoneSettings
from rayscope.scene.writing import moved, scene_text
from rayscope_samples import SAMPLES, sample_path

BY_HAND = """\
# My scene
version = 1

[rig]
files = ["a.uc"]   # the class
frame = 0

# the head
[[rig.zones]]
bone = "Head"
radius = 6.50   # measured

[[shots]]
name = "one"  # first
origin = [1, 2, 3]
direction = [0, 0, -1]

[[shots]]
name = "two"  # second
origin = [4, 5, 6]
direction = [0, 0, -1]
expect = { damage = 130, hits = [{ type = "arm" }] }
"""


def parsed(text):
    return parse_scene(text, Path("s.toml"))


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("version = 1\n[rig]\nfrme = 3", 3, 'unknown key "rig.frme"; did you mean "frame"'),
        ("version = 2\nnew = 1", 1, "version 2"),
        ("[pong]\nspeed = 0", 2, "pong.speed: expected a number above 0"),
        ("[pong]\nspeed = 1\nposition = [1, 900]", 3, "outside the field"),
        ("[pong]\n\ndirection = [1, nan]", 3, "must be finite"),
        ("[pong]\nspeed = 1,5", 2, "not valid TOML"),
        ('[[rig.zones]]\nbone = "a"\n[[rig.zones]]\nbone = "b"\ntype = "hed"', 5, "must be one of ammo, arm"),
        ("[[shots]]\norigin = [0, 0, 0]", 1, 'needs "direction"'),
        ("[[shots]]\norigin = [0, 0, 0]\ndirection = [0, 0, 0]", 1, "direction must not be zero"),
        ('[rig]\nfiles = "a.uc"', 2, "expected a list"),
        ("[pong]\nexpect = {a = " + "[" * 40 + "]" * 40 + "}", 2, "nest"),
        ("a = " + "[" * 100_000, None, "nest"),
        ("", None, "empty"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_scene_names_the_line_and_the_cause(text, line, words):
    with pytest.raises(InputError) as raised:
        parsed(text)
    assert (raised.value.path.name, raised.value.line) == ("s.toml", line)
    assert words in raised.value.cause


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_scene_opens_however_an_editor_saved_it(tmp_path, encoding):
    text = BY_HAND.replace("My scene", "Ma scène préférée")
    (tmp_path / "s.toml").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert read_scene(tmp_path / "s.toml") == parsed(text)


def test_saving_an_unchanged_scene_changes_no_byte():
    assert scene_text(parsed(BY_HAND), BY_HAND) == BY_HAND
    windows = BY_HAND.replace("\n", "\r\n")
    assert scene_text(parsed(windows), windows) == windows


def test_saving_rewrites_only_the_changed_value():
    scene = with_shot(parsed(BY_HAND), 1, origin=(4.0, 5.5, 6.0))
    assert scene_text(scene, BY_HAND) == BY_HAND.replace("[4, 5, 6]", "[4, 5.5, 6]")


def test_comments_follow_their_entries_when_one_is_deleted():
    scene = parsed(BY_HAND)
    text = scene_text(replace(scene, shots=spliced(scene.shots, 0)), BY_HAND)
    assert 'name = "two"  # second' in text
    assert "# first" not in text


@pytest.mark.parametrize(
    "previous",
    [
        "",
        BY_HAND,
        'rig = { files = ["a.uc"], zones = [{ bone = "x" }] }\nshots = []\n',
        'rig.files = ["a.uc"]\nrig.actor.health = 5\n',
        '[[rig.zones]]\nbone = "x"\n[[shots]]\norigin = [0, 0, 0]\ndirection = [1, 0, 0]\n'
        "[shots.expect]\ndamage = 1\n[rig]\nyaw = 1\n",
        '[[rig.zones]]\nbone = "x"\n[pong]\nspeed = 3\n[[rig.zones]]\nbone = "y"\n[view.camera]\nyaw = 1\n',
    ],
    ids=["new", "by hand", "inline", "dotted", "out of order", "interleaved"],
)
def test_what_is_saved_reads_back_over_any_layout(previous):
    zones = ZoneSettings(bone="x", radius=2.0), ZoneSettings(index=3, deleted=True)
    scene = with_rig(
        Scene(),
        files=("b.uc",),
        zones=zones,
        joints={"Bip01 L.Arm": (1.0, 2.0, 3.0)},
        actor=ActorSettings(head_radius=3.5),
    )
    shot = Shot(
        name='a "b"\n',
        origin=(0.0, 0.0, 0.0),
        direction=(1.0, 0.0, 0.0),
        expect={"damage": 2, "hits": [{"type": "arm"}]},
    )
    scene = replace(scene, shots=(shot, replace(shot, name="c")), shot_log="s.csv")
    assert parsed(scene_text(scene, previous)) == scene


def test_paths_stay_right_when_a_scene_is_saved_elsewhere(tmp_path):
    scene = with_rig(Scene(), files=("rigs/a.uc", str(tmp_path / "b.bvh")))
    assert moved(scene, tmp_path / "one", tmp_path / "two").files == ("../one/rigs/a.uc", "../b.bvh")


@pytest.mark.parametrize("name", [name for group in SAMPLES.values() for name in group])
def test_each_sample_opens_without_a_warning_and_saves_as_it_is(name):
    opened = open_scene(sample_path(name))
    assert opened.setup().warnings == ()
    assert parsed(scene_text(opened.scene, opened.text)) == opened.scene
