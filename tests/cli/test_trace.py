import os
import subprocess
import sys
from pathlib import Path

import pytest

from rayscope_samples import sample_path

SOLDIER, MONSTER = sample_path("Soldier.uc"), sample_path("Monster.uc")
CHEST = "--origin", "100,0,85", "--direction", "-1,0,0"
PROGRAM = Path(sys.executable).with_name("rayscope")


def test_a_shot_at_the_stand_ins_chest(cli):
    report = cli("trace", SOLDIER, *CHEST, "--damage=30", "--json").report
    assert [(hit["bone"], hit["entry"], hit["exit"]) for hit in report["hits"]] == [("upperspine", 88, 112)]
    assert (report["damage"], report["shots_to_kill"], report["headshot"]) == (30, 4, None)
    assert "30 damage  ·  4 shots to kill" in cli("trace", SOLDIER, *CHEST, "--damage=30").stdout


def test_options_override_a_scene(cli):
    assert not cli("trace", sample_path("monster"), "--json").report["headshot"]["hit"]
    assert cli("trace", sample_path("monster"), "--offline", "--json").report["headshot"]["hit"]


def test_the_servers_pose_is_the_clip_that_much_earlier(cli):
    shot = SOLDIER, "--origin", "20,-80,18", "--direction", "0,1,0", "--clip", "walk", "--json"
    both = cli("trace", *shot, "--time", "0.3", "--server-age", "0.25").report
    assert both["server"]["misses"][0] == pytest.approx(
        cli("trace", *shot, "--time", "0.05").report["misses"][0]
    )
    assert (both["damage"], both["server"]["damage"]) == (40, 0)


def test_an_unknown_bone_is_left_out_with_the_nearest_name(cli, tmp_path):
    (tmp_path / "A.uc").write_text('Hitpoints(1)=(PointRadius=5,PointScale=1,PointBone="[red]nek")')
    result = cli("pose", tmp_path / "A.uc", "--json")
    assert (result.exit_code, result.report["zones"]) == (0, [])
    assert 'no bone "[red]nek"' in result.stderr


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (("trace", SOLDIER, "--origin", "1,2,3", "--direction", "0,0,0"), "direction"),
        (("trace", SOLDIER, "--origin", "1,2", "--direction", "0,0,1"), "--origin"),
        (("trace", SOLDIER, *CHEST, "--length", "-1"), "length"),
        (("trace", SOLDIER, *CHEST, "--health", "0"), "health"),
        (("trace", SOLDIER, *CHEST, "--round", "bb"), "9mm, buck"),
        (("trace", SOLDIER), "--origin"),
        (("pose", SOLDIER, "--clip", "wlak"), 'did you mean "walk"'),
        (("pose", SOLDIER, "--clip", "walk", "--frame", "33"), "frames 0 to 32"),
        (("pose", SOLDIER, "--frame", "-1"), "frame -1"),
        (("pose", SOLDIER, "--zones", "areas"), "only hitpoints"),
        (("pose", SOLDIER.parent), "rayscope_samples"),
        (("headshot", MONSTER, "--loc", "0,0,0", "--ray", "0,0,0"), "--ray"),
        (("trcae",), 'did you mean "trace"'),
    ],
)
def test_bad_input_is_one_message(cli, args, words):
    result = cli(*args)
    assert (result.exit_code, result.stdout) == (2, "")
    assert words in result.stderr.splitlines()[-1]


def test_tables_print_where_the_terminal_has_only_ascii():
    done = subprocess.run(
        [PROGRAM, "trace", SOLDIER, *CHEST],
        capture_output=True,
        env=os.environ | {"PYTHONIOENCODING": "ascii"},
    )
    assert (done.returncode, done.stderr) == (0, b"")
    assert b"upperspine" in done.stdout


def test_only_commands_that_draw_import_qt():
    done = subprocess.run(
        [PROGRAM, "--help"], capture_output=True, text=True, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    )
    assert "rayscope.hits.audit" in done.stderr
    assert "PySide6" not in done.stderr


def test_a_line_from_a_web_page_reads_and_is_edited_as_a_typed_one(cli, tmp_path):
    typed = ' Hitpoints(1) = (PointRadius=5, PointHeight=2, PointScale=1, PointBone="head")'
    (tmp_path / "A.uc").write_text(typed)
    pasted = typed.replace(" ", "\N{NO-BREAK SPACE}").replace('"head"', "“head”")
    (tmp_path / "B.uc").write_text(pasted, "utf-8")
    assert cli("pose", tmp_path / "B.uc", "--json").report == cli("pose", tmp_path / "A.uc", "--json").report
    cli("edit", tmp_path / "B.uc", "--zone", 1, "--set", "radius=6")
    assert (tmp_path / "B.uc").read_text("utf-8") == pasted.replace("=5", "=6")


BONE = '$definebone "root" "" 0 0 0 0 0 0\n'
HBOX = '$hbox 1 "root" -1 -1 -1 1 1 1\n'


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("A.uc", "Health=5\rHeadRadius=x\r", 'line 2: HeadRadius: "x" is not a number'),
        ("A.uc", "HeadRadius=5\nColOffset=(X=1,W=2)", 'line 2: ColOffset has X, Y and Z, so "W" is not read'),
        ("A.uc", "class A extends Pawn;\ndefaultproperties\n{\nHitpoint(1)=()\n}", "have no zones"),
        ("a.qc", BONE + HBOX + "0 0 0 4", "line 3: a $hbox's angles and radius"),
    ],
)
def test_nothing_is_dropped_in_silence(cli, tmp_path, name, text, words):
    (tmp_path / name).write_bytes(text.encode())
    assert words in cli("trace", tmp_path / name, *CHEST).stderr


def test_sets_that_differ_only_in_case_stay_apart(cli, tmp_path):
    (tmp_path / "a.qc").write_text(f'{BONE}$hboxset "A"\n{HBOX}$hboxset "a"\n{HBOX * 2}')
    assert len(cli("pose", tmp_path / "a.qc", "--zones", "a", "--json").report["zones"]) == 2


def test_an_unknown_head_bone_is_not_blamed_on_the_zones_file(cli, tmp_path):
    (tmp_path / "a.qc").write_text(BONE + HBOX)
    assert cli("pose", tmp_path / "a.qc", MONSTER).stderr.startswith("Warning: there is no bone")
