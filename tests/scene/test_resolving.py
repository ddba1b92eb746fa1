"""What a hand-written scene gets wrong about its files: the errors, their lines, and the warnings."""

import shutil

import numpy as np
import pytest

import rayscope
from rayscope_samples import sample_path

RIG = '[rig]\nfiles = ["Soldier.uc"]\n'
SHOT = "[[shots]]\norigin = [100, 0, 85]\ndirection = [-1, 0, 0]\n"
ZONE = '[[rig.zones]]\nbone = "head"\n'
ROUND = "[[rounds]]\ndiameter = 1\nmass = 1\nspeed = 1\ndamage = 1\n"


@pytest.fixture
def scene(tmp_path):
    shutil.copy(sample_path("Soldier.uc"), tmp_path)

    def written(text):
        (tmp_path / "s.toml").write_text(text)
        return tmp_path / "s.toml"

    return written


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        (RIG + '\nclip = "wlak"', 4, 'did you mean "walk"'),
        (RIG + 'clip = "walk"\nframe = 99', 4, "frames 0 to 32"),
        (RIG + "time = 0\nframe = 0", 4, "not both"),
        (RIG + 'zone_set = "areas"', 3, "only hitpoints"),
        (RIG + '[rig.server]\nage = 1\nclip = "x"', 5, 'no clip "x"'),
        (RIG + "[rig.actor]\ndraw_scale = 1e-320", 4, "at least 1e-06"),
        (RIG + ZONE + "[[rig.zones]]\nradius = 1", 5, 'needs a "bone"'),
        (RIG + ZONE + "radius = 9000000000000000000", 5, "within ±1e+12"),
        (RIG + ZONE + f"radius = {10**400}", 5, "finite"),
        (RIG + '[trace]\nround = "bb"', 4, "9mm, buck"),
        (RIG + SHOT + SHOT + 'round = "bb"', 9, "9mm, buck"),
        (RIG + SHOT + "frame = 7\n" + SHOT, 6, "frame 7"),
        ('\n[rig]\nfiles = ["Soldier.uc", "gone.bvh"]', 3, "gone.bvh: cannot be read"),
        ('[rig]\nfiles = ["C:\\Users\\A.uc"]', 2, "write a path with /"),
        ('[rig]\nfiles = ["..\\base\\new.uc"]', 2, "write a path with /"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_a_fault_is_placed_at_its_line(scene, text, line, words):
    with pytest.raises(rayscope.InputError) as raised:
        rayscope.load(scene(text))
    assert (raised.value.path.name, raised.value.line) == ("s.toml", line)
    assert words in raised.value.cause


def test_an_options_fault_is_not_the_scenes(cli, scene):
    path = scene(RIG + 'clip = "walk"\nframe = 2')
    assert cli("pose", path, "--frame", 99).stderr.startswith("Error: frame 99")
    assert cli("pose", path, "gone.bvh").stderr.count("s.toml") == 0


def test_a_game_file_is_no_scene(cli):
    assert "this is not a scene" in cli("check", sample_path("Soldier.uc")).stderr


def test_files_are_found_in_any_letter_case(scene):
    assert rayscope.load(scene(RIG.replace("Soldier", "sOLDIER"))).pose() == rayscope.load(scene(RIG)).pose()


def test_a_zone_set_is_named_in_any_letter_case(scene):
    target = rayscope.load(scene(RIG + '[[rig.zones]]\nindex = 1\nzone_set = "HitPoints"\nradius = 3'))
    assert (target.pose()["zones"][1]["radius"], target.warnings) == (3, ())


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (ZONE + "radius = 3", 'a cylinder needs "height" above 0'),
        (ZONE + 'shape = "box"\nradius = 3\nheight = 3', 'a box needs "size"'),
        (RIG + '[[rig.zones]]\nindex = 1\nzone_set = "hitponts"\nradius = 3', 'did you mean "hitpoints"'),
        (RIG + "[[rig.zones]]\nindex = 1\nradius = 3\n" * 2, "2 entries for zone 1"),
        (RIG + '[rig.bone_map]\nhead = "nope"', 'bone "nope" that the skeleton lacks'),
        (RIG + 'clip = ""\ntime = 1', "a time changes nothing"),
        (ROUND + 'name = "a"\n' + ROUND + 'name = "A"', '2 rounds named "a"'),
    ],
    ids=lambda value: value[-24:],
)
def test_what_has_no_effect_is_a_warning(scene, text, words):
    assert words in rayscope.load(scene(text)).warnings[-1]


def test_the_wrong_skeleton_gives_a_short_list(scene):
    zones = "".join(f'[[rig.zones]]\nbone = "q{number}"\nradius = 1\nheight = 1\n' for number in range(100))
    target = rayscope.load(scene(zones))
    assert "68 more bones" in target.warnings[-1]
    findings = target.audit()["findings"]
    assert len(findings) == 9
    assert sorted(index for finding in findings for index in finding["zones"]) == list(range(100))


def test_many_buried_zones_share_a_finding(scene):
    sphere = ZONE + 'shape = "sphere"\nradius = {}\n'
    findings = rayscope.load(scene(sphere.format(9) + sphere.format(1) * 20)).audit()["findings"]
    buried = [finding["zones"] for finding in findings if finding["kind"] == "unreachable"]
    assert buried == [*([index, 0] for index in range(1, 9)), list(range(9, 21))]


def test_a_shot_is_chosen_by_name_or_place(cli, scene):
    path = scene(RIG + SHOT + 'name = "Chest"\n' + SHOT.replace("85", "500"))
    assert cli("trace", path, "--shot", "chest", "--json").report["damage"] == 100
    assert cli("trace", path, "--shot", "shot 2", "--json").report["damage"] == 0
    assert "the shots are Chest, shot 2" in cli("trace", path, "--shot", "xyz").stderr
    assert (
        "not both"
        in cli("trace", path, "--shot", "Chest", "--origin", "0,0,0", "--direction", "1,0,0").stderr
    )


def test_one_server_option_keeps_the_scenes_other(cli, scene):
    path = scene(RIG + 'clip = "walk"\ntime = 0.5\n[rig.server]\nage = 0.3\n' + SHOT)
    assert cli("trace", path, "--server-clip", "walk", "--json").report == cli("trace", path, "--json").report


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda _: rayscope.load(sample_path("Soldier.uc"), clip="walk", frame=1.5), "frame"),
        (lambda _: rayscope.predict("ab", (1, 1), 1), "position"),
        (lambda _: rayscope.predict((1, 1), (1, 1), "fast"), "speed"),
        (lambda target: target.trace(object(), (1, 0, 0)), "origin"),
        (lambda target: target.headshot("abc", (1, 0, 0)), "loc"),
        (lambda target: target.headshot((0, 0, 0), (0, 0, 0)), "ray"),
        (lambda target: target.coverage(None), "direction"),
    ],
)
def test_the_api_names_a_bad_argument(call, words):
    with pytest.raises(rayscope.InputError, match=words):
        call(rayscope.load(sample_path("Monster.uc")))


def test_the_api_takes_any_sequence_of_numbers():
    target = rayscope.load(sample_path("Soldier.uc"), clip="walk", frame=np.int64(0))
    assert target.trace(np.array([100, 1, 85]), range(-1, 2)) == target.trace((100, 1, 85), (-1, 0, 1))
