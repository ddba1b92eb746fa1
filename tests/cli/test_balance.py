"""Balance and compare, on flat plates whose areas are worked out by hand."""

import csv

import pytest
from pytest import approx

import rayscope
from tests.formats.rig_texts import write

BONE = '$definebone root "" 0 0 0 0 0 0\n'
FRONT, BACK = "$hbox 2 root 0 0 0 1 10 20\n", "$hbox 2 root -3 0 0 -2 10 5\n"
HEAD = "$hbox 1 root 0 3 20 1 7 25\n"
SIDE = ("--direction", "-1,0,0", "--rule", "sum")


@pytest.fixture
def plates(tmp_path):
    """A second plate lies behind the lowest quarter of the first."""
    return write(tmp_path, "plates.qc", BONE + FRONT + BACK + HEAD)


def shots_of(report, weapon, part):
    (row,) = (row for row in report["rows"] if (row["weapon"], row["type"]) == (weapon, part))
    return [(each["count"], approx(each["share"], abs=0.01)) for each in row["shots"]]


def test_the_patch_where_zones_overlap_kills_sooner(cli, plates):
    report = cli("balance", plates, *SIDE, "--weapon", "rifle=40", "--weapon", "toy=0,2", "--json").report
    assert shots_of(report, "rifle", "torso") == [(2, 0.25), (3, 0.75)]
    assert shots_of(report, "rifle", "head") == [(1, 1)]
    assert shots_of(report, "toy", "torso") == [(None, 1)]
    assert [row["area"] for row in report["rows"][:2]] == approx([20, 200], rel=0.02)


@pytest.mark.parametrize(
    ("target", "code", "said"),
    [
        ("torso=3", 1, "takes 2 (25%), 3 (75%), and should take 3 shots on 95% of it"),
        ("torso=3@70", 0, "2 (25%), 3 (75%)"),
        ("pistol*:torso=3", 1, "holds for no weapon"),
        ("leg=3", 1, "holds for no weapon"),
    ],
)
def test_a_target_that_is_missed_or_holds_for_nothing_fails(cli, plates, target, code, said):
    result = cli("balance", plates, *SIDE, "--weapon", "rifle=40", "--target", target)
    assert (result.exit_code, said in result.stdout) == (code, True)


def test_a_scenes_weapons_come_from_a_bullets_class_and_meet_several_characters(cli, plates, tmp_path):
    write(tmp_path, "Base.uc", "class Base extends Object;\ndefaultproperties\n{\nDamage=50\n}")
    write(tmp_path, "Slug.uc", "class Slug extends Base;")
    write(tmp_path, "thin.qc", BONE + FRONT)
    lines = '[rig]\nfiles = ["plates.qc"]\n[balance]\ncharacters = ["thin.qc"]\n'
    scene = write(tmp_path, "a.toml", lines + '[[balance.weapons]]\nname = "slug"\nfile = "Slug.uc"\n')
    rows = cli("balance", scene, "--json").report["rows"]
    assert [(row["character"], row["type"], row["damage"]) for row in rows] == [
        ("a", "head", 50),
        ("a", "torso", 50),
        ("thin", "torso", 50),
    ]
    both = cli("balance", plates, tmp_path / "thin.qc", "--weapon", tmp_path / "Slug.uc", "--json").report[
        "rows"
    ]
    assert [(row["character"], row["weapon"]) for row in both] == [("plates", "Slug")] * 2 + [
        ("thin", "Slug")
    ]


def test_a_character_that_lacks_a_file_or_the_targets_part_is_not_passed_in_silence(cli, plates, tmp_path):
    write(tmp_path, "thin.qc", BONE + FRONT + '$include "head.qci"\n')
    lines = '[rig]\nfiles = ["plates.qc"]\n[balance]\ncharacters = ["thin.qc"]\n'
    lines += 'weapons = [{name = "rifle", damage = 40}]\ntargets = [{type = "head", shots = 1}]\n'
    for command in ("balance", "check"):
        result = cli(command, write(tmp_path, "a.toml", lines))
        assert "head.qci" in result.stderr
        assert (result.exit_code, "thin shows no head" in result.stdout + result.stderr) == (0, True)
    cli("report", tmp_path / "a.toml", "-o", page := tmp_path / "a.html")
    assert "thin shows no head" in page.read_text("utf-8") and "head.qci" in page.read_text("utf-8")


def test_the_csv_keeps_a_name_that_looks_like_a_formula_as_text(cli, plates, tmp_path):
    cli("balance", plates, *SIDE, "--weapon", '=SUM(1,"é")=40', "-o", tmp_path / "table.csv")
    rows = list(csv.DictReader((tmp_path / "table.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["weapon"], row["type"], row["shots"]) for row in rows[1:]] == [
        ('\'=SUM(1,"é")', "torso", "2"),
        ('\'=SUM(1,"é")', "torso", "3"),
    ]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ([], "no weapon"),
        (["--weapon", "rifle"], "NAME=DAMAGE"),
        (["--weapon", "a=1", "--weapon", "A=2"], "two weapons"),
    ],
)
def test_a_bad_arsenal_is_refused(cli, plates, options, said):
    result = cli("balance", plates, *options)
    assert (result.exit_code, said in result.stderr) == (2, True)


def test_compare_names_the_zone_the_areas_and_the_shots_that_changed(cli, plates, tmp_path):
    new = write(tmp_path, "new.qc", BONE + FRONT + BACK + HEAD.replace("25", "28"))
    shots = "".join(
        f'[[shots]]\nname = "{name}"\norigin = [9, 5, {z}]\ndirection = [-1, 0, 0]\n'
        for name, z in (("chest", 10), ("crown", 27))
    )
    result = cli(
        "compare", write(tmp_path, "old.toml", f'[rig]\nfiles = ["plates.qc"]\n{shots}'), new, *SIDE, "--json"
    )
    report = result.report
    assert (result.exit_code, report["changed"], report["shots_compared"]) == (1, [2], 2)
    areas = {each["type"]: (each["before"], each["after"]) for each in report["types"]}
    assert areas == {"torso": approx((200, 200), rel=0.02), "head": approx((20, 32), rel=0.02)}
    assert report["damage_changed_area"] == approx(12, rel=0.03)
    assert [
        (each["name"], each["before"][:6], "400 damage" in each["after"]) for each in report["shots"]
    ] == [("crown", "Missed", True)]


def test_a_scenes_pose_is_no_change(cli, soldier):
    report = cli("compare", soldier, soldier.with_name("Soldier.uc"), "--json").report
    assert (report["changed"], report["shots"], report["damage_changed_area"]) == ([], [], 0)


def test_a_zone_that_only_moved_up_in_its_file_has_not_changed(cli, plates, tmp_path):
    report = cli("compare", plates, write(tmp_path, "new.qc", BONE + FRONT + HEAD), "--json").report
    assert (report["removed"], report["differing"], report["added"]) == ([1], [], [])


@pytest.mark.parametrize(("share", "code"), [(0.7, 0), (0.95, 1)])
def test_a_missed_target_fails_check_and_no_update_rewrites_it(cli, plates, tmp_path, share, code):
    text = f"""[rig]
files = ["plates.qc"]
[trace]
rule = "sum"
[balance]
direction = [-1, 0, 0]
weapons = [{{ name = "rifle", damage = 40 }}]
targets = [{{ type = "torso", shots = 3, share = {share} }}]
"""
    scene = write(tmp_path, "a.toml", text)
    result = cli("check", scene, "--update", "--json")
    (check,) = result.report["checks"]
    assert (result.exit_code, check["name"], scene.read_text()) == (code, "balance", text)
    assert ["takes 2 (25%), 3 (75%)" in each["actual"] for each in check["differences"]] == [True] * code


def test_the_api_gives_what_the_commands_give(cli, plates, tmp_path):
    thin = write(tmp_path, "thin.qc", BONE + FRONT)
    old, new = rayscope.load(plates), rayscope.load(thin)
    assert old.balance({"rifle": 40}) == cli("balance", plates, "--weapon", "rifle=40", "--json").report
    assert old.compare(new) == cli("compare", plates, thin, "--json").report


def test_a_shot_in_a_clip_that_one_of_them_lacks_is_left_out_and_said_to_be(cli, plates, tmp_path, soldier):
    shot = '[[shots]]\norigin = [9, 5, 9]\ndirection = [-1, 0, 0]\nclip = "walk"\n'
    scene = write(
        tmp_path, "a.toml", f'[rig]\nfiles = ["{soldier.with_name("Soldier.uc").as_posix()}"]\n{shot}'
    )
    report = cli("compare", plates, scene, "--json").report
    assert report["shots_compared"] == 0
    assert any("leaving out 1 shot" in each for each in report["rests_on"])
