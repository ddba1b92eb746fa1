import pytest

from tests.formats.rig_texts import QC, UC, write


@pytest.fixture
def guard(tmp_path):
    return write(tmp_path, "Guard.uc", UC)


def summary(result):
    return [(change["key"], change["old"], change["new"]) for change in result.report["changes"]]


def test_edits_a_zone_in_place(cli, guard):
    settings = ["--set", "POINTRADIUS=7", "--set", "offset=(X=2,Z=-3)", "--set", "type=torso"]
    result = cli("edit", guard, "--zone", 1, *settings, "--json")
    assert result.report["file"] == str(guard)
    assert summary(result) == [
        ("radius", 6.5, 7),
        ("offset", [2, 0, -1], [2, 0, -3]),
        ("type", "PHP_Head", "PHP_Torso"),
    ]
    expected = UC.replace("6.5", "7.0").replace("Z=-1.0", "Z=-3.0").replace("PHP_Head", "PHP_Torso")
    assert guard.read_bytes() == expected.encode()


def test_class_values_go_to_another_file(cli, guard, tmp_path):
    result = cli("edit", guard, "--set", "headradius=8,5", "-o", tmp_path / "Out.uc")
    assert result.stdout.split()[-3:] == ["HeadRadius", "7", "8.5"]
    assert (tmp_path / "Out.uc").read_bytes() == UC.replace("HeadRadius=7.0", "HeadRadius=8.5").encode()
    assert guard.read_bytes() == UC.encode()


def test_a_dry_run_prints_the_diff(cli, guard):
    result = cli("edit", guard, "--zones", "areas", "--zone", 1, "--set", "strength=4", "--dry-run")
    assert [line[0] for line in result.stdout.splitlines() if "AreaImpactStrength" in line] == ["-", "+"]
    assert "AreaImpactStrength=4.0" in result.stdout
    assert guard.read_bytes() == UC.encode()


def test_writing_over_another_class_says_so(cli, guard, tmp_path):
    other = write(tmp_path, "Other.uc", "class Other extends Object;")
    result = cli("edit", guard, "--set", "Health=1", "-o", other)
    assert (result.exit_code, f"replaced the existing {other} (27 bytes" in result.stderr) == (0, True)


def test_a_named_encoding_is_read_and_kept(cli, tmp_path):
    line = 'Hitpoints(1)=(PointRadius=1,PointScale=1,PointBone="głowa")'
    path = write(tmp_path, "A.uc", line.encode("cp1250"))
    result = cli("edit", path, "--zone", 1, "--set", "bone=szczęka", "--encoding", "cp1250", "--json")
    assert result.report["changes"][0]["old"] == "głowa"
    assert path.read_bytes() == line.replace("głowa", "szczęka").encode("cp1250")
    assert 'no bone "szczęka"' in cli("pose", path, "--encoding", "cp1250").stderr


def test_a_scene_stands_for_its_class(cli, guard, tmp_path):
    text = '[rig]\nfiles = ["../Guard.uc", "absent.bvh"]\n[[rig.zones]]\nindex = 1\nradius = 9\n'
    result = cli("edit", write(tmp_path, "scenes/a.toml", text), "--zone", 1, "--set", "radius=5")
    assert guard.read_bytes() == UC.replace("6.5", "5.0").encode()
    assert "the scene sets its own radius" in result.stderr


def test_a_hitbox_is_edited_in_its_include(cli, tmp_path):
    boxes, top = write(tmp_path, "boxes.qci", QC), write(tmp_path, "a.qc", "$include boxes.qci\n")
    edit = ["edit", top, "--zone", 1, "--set", "radius=2", "--set", "group=5", "--json"]
    expected = QC.replace("1.5", "2.0").replace("$hbox 4", "$hbox 5").encode()
    copied = cli(*edit, "-o", tmp_path / "copy.qci")
    assert "boxes.qci" in copied.stderr
    assert ((tmp_path / "copy.qci").read_bytes(), boxes.read_bytes()) == (expected, QC.encode())
    result = cli(*edit, "-o", top)
    assert (result.report["file"], summary(result)) == (str(boxes), [("group", 4, 5), ("radius", 1.5, 2)])
    assert (boxes.read_bytes(), top.read_text()) == (expected, "$include boxes.qci\n")


def test_a_parent_class_is_never_the_output(cli, guard, tmp_path):
    child = write(tmp_path, "Child.uc", "class Child extends Guard;")
    assert cli("edit", child, "--set", "Health=1", "-o", guard).exit_code == 2
    assert guard.read_bytes() == UC.encode()


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("Guard.uc", "--zone 1 --set raduis=1", 'did you mean "radius"'),
        ("Guard.uc", "--set radius=1", "--zone"),
        ("Guard.uc", "--zone 1 --set Health=1", "leave out --zone"),
        ("Guard.uc", "--zone 9 --set radius=1", "no zone 9; its zones are 0, 1"),
        ("Guard.uc", "--zone 1 --set height=2 --set radius=-1", "radius must be 0 or more"),
        ("Guard.uc", "--zone 1 --set radius=nan", "finite"),
        ("Guard.uc", '--zone 1 --set bone=a"b', "quote"),
        ("Guard.uc", "--zone 1 --set radius", "KEY=VALUE"),
        ("Guard.uc", "--set Health=1.5", "whole number"),
        ("Guard.qc", "--zone 0 --set multiplier=2", "lives in the scene"),
        ("Guard.qc", "--zone 0 --set radius=-3", "radius"),
        ("Guard.qc", "--set Health=1", "--zone"),
        ("Guard.bvh", "--set Health=1", "can be edited"),
    ],
)
def test_bad_input_changes_nothing(cli, tmp_path, name, options, message):
    text = QC if name.endswith(".qc") else UC
    path = write(tmp_path, name, text)
    result = cli("edit", path, *options.split())
    assert (result.exit_code, path.read_bytes()) == (2, text.encode())
    assert message in result.stderr
