import os
import subprocess
import sys

import pytest

from rayscope.errors import InputError
from rayscope_ui.cli.output import print_line, print_lines, print_table, write_output
from tests.links import linked

PROGRAM = sys.executable, "-c", "from rayscope_ui.cli.main import main; main()"
PREDICT = "predict", "--position", "1,1", "--direction", "1,1", "--speed", "100"
STEERING = "a\x1b]0;title\x07\x1b[2J\x9b\rpassed\nb\u202e"
SPELLED = r"a\x1b]0;title\x07\x1b[2J\x9b\rpassed\nb\u202e"


def test_lines_and_tables_spell_out_what_would_steer_a_terminal(capsys):
    print_line(STEERING)
    print_table([STEERING], [[STEERING]], title=STEERING)
    assert capsys.readouterr().out.count(SPELLED) == 4


@pytest.mark.parametrize(
    "text", ["10\xa0m", "ראש\u200f 1", "می\u200cخواهم", "👩\u200d🚀", "頭\u3000≥", "C:\\new"]
)
def test_ordinary_text_is_left_alone(capsys, text):
    print_line(text)
    print_table(None, [[text]])
    assert capsys.readouterr().out.count(text) == 2


def test_a_diff_keeps_its_layout(capsys):
    print_lines("-\told\r\n+\tnew\x1b[2J\n")
    assert capsys.readouterr().out == "-\told\n+\tnew\\x1b[2J\n"


def test_a_shots_name_in_check(cli, tmp_path):
    name = STEERING.encode("unicode_escape").decode().replace("\\x", "\\u00")
    shot = f'name = "{name}"\norigin = [9, 0, 0]\ndirection = [1, 0, 0]\nexpect = {{ "{name}" = 1 }}'
    (tmp_path / "s.toml").write_text(f"[[shots]]\n{shot}")
    assert cli("check", tmp_path / "s.toml").stdout.count(SPELLED) == 2


@pytest.mark.parametrize(
    "args",
    [
        ("check", STEERING),
        ("predict", "--speed", STEERING),
        ("predict", "a", STEERING),
        ("predict", f"--{STEERING}"),
    ],
    ids=["file", "value", "extra argument", "option"],
)
def test_errors_cannot_steer_a_terminal(cli, args):
    result = cli(*args)
    assert (result.exit_code, r"\x1b[2J" in result.stderr) == (2, True)
    assert result.stderr.splitlines()[-1].startswith("Error: ")
    assert result.stderr.replace("\n", "").isprintable()


def test_a_programs_own_message_keeps_its_lines(cli):
    result = cli("verify", "--", sys.executable, "-c", r"raise SystemExit('one\ntwo\x1b[2J')")
    assert result.stderr.splitlines()[1:] == ["one", r"two\x1b[2J"]


def run(args, stdout, **environment):
    return subprocess.run(
        [*PROGRAM, *args], stdout=stdout, stderr=subprocess.PIPE, env=os.environ | environment
    )


@pytest.mark.parametrize("args", [PREDICT, ["--help"]], ids=["table", "help"])
def test_a_closed_pipe_ends_quietly(args):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as pipe:
        done = run(args, pipe)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a device that is always full")
@pytest.mark.parametrize("args", [PREDICT, [*PREDICT, "--json"]], ids=["table", "json"])
def test_a_full_disk_is_one_message(args):
    with open("/dev/full", "w") as full:  # noqa: PTH123
        done = run(args, full)
    assert done.returncode == 2
    assert done.stderr == b"Error: the output cannot be written: No space left on device\n"


def test_a_pipe_gets_utf_8_whatever_the_code_page():
    done = run(["verify", "--help"], subprocess.PIPE, PYTHONIOENCODING="cp437")
    assert '{"x":…' in done.stdout.decode()


def test_what_an_output_replaces_is_said_on_standard_error(tmp_path, capsys):
    write_output(tmp_path / "new/Monster.uc", b"class Monster;")
    assert capsys.readouterr() == ("", "")
    write_output(tmp_path / "new/Monster.uc", b"class Soldier;")
    said = capsys.readouterr()
    assert (said.out, (tmp_path / "new/Monster.uc").read_text()) == ("", "class Soldier;")
    assert "Monster.uc (14 bytes" in said.err


def test_an_output_may_have_any_name_but_replaces_no_input_or_other_kind(soldier, tmp_path):
    source, before = tmp_path / "Soldier.uc", soldier.read_bytes()
    for _ in range(2):
        write_output(tmp_path / "Soldier.bak", b"new", [source], ".uc")
    (tmp_path / "Same.uc").hardlink_to(source)
    with pytest.raises(InputError, match="reads this file"):
        write_output(tmp_path / "Same.uc", b"new", [source])
    with pytest.raises(InputError, match=r"this \.toml file is not replaced with a \.uc file"):
        write_output(soldier, b"new", [source], ".uc")
    with pytest.raises(InputError, match=r"this \.toml file is not replaced with a \.png file"):
        write_output(linked(tmp_path / "a.png", soldier), b"new")
    assert soldier.read_bytes() == before
