"""`analyze` on a running game, as a real process."""

import json
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from websockets.sync.client import connect

from rayscope_ui.cli.main import main
from tests.pong.game import Game, play

LOG = play(Game(rows=1100, speed=400, faults=(("teleport", 900),)))


def analyze(*arguments):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    program = Path(sys.executable).with_name("rayscope")
    return subprocess.Popen([program, "analyze", *map(str, arguments)], text=True, **pipes)


def of_file(path):
    return json.loads(CliRunner().invoke(main, ["analyze", str(path), "--json"]).stdout)


def test_fail_fast_exits_while_the_pipe_is_open():
    with analyze("-", "--fail-fast") as process:
        process.stdin.write(LOG.csv())
        process.stdin.flush()
        assert process.wait(60) == 1
        assert process.stdout.read().startswith(f"stdin:{LOG.struck[0]}: teleport")


def test_a_pipe_gives_the_report_of_its_recording(tmp_path):
    with analyze("-", "--json", "--record", tmp_path / "match.csv") as process:
        out, err = process.communicate(LOG.csv(), 60)
    assert process.returncode == 1 and "teleport" in err
    assert json.loads(out) == of_file(tmp_path / "match.csv")


@pytest.mark.skipif(sys.platform == "win32", reason="signals")
def test_listening_prints_findings_as_they_come_and_ends_at_ctrl_c():
    with analyze("--listen", 0) as process:
        with connect(re.search(r"ws://[\d.]+:\d+", process.stderr.readline())[0], proxy=None) as game:
            for line in LOG.csv().splitlines():
                game.send(line)
            assert process.stdout.readline().startswith(f"game:{LOG.struck[0]}: teleport")
            process.send_signal(signal.SIGINT)
            rest = process.stdout.read()
        assert process.wait(60) == 1 and "1 finding" in rest and "teleport at" not in rest


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Give a file, - for a pipe, or --listen"),
        (["-", "--listen", "0"], "not both"),
        (["-", "--allow-origin", "null"], "needs --listen"),
        (["-", "other.csv"], "only a scene"),
        (["match.csv", "--record", "copy.csv"], "for a running game"),
    ],
)
def test_options_that_do_not_fit_are_refused(arguments, message):
    result = CliRunner().invoke(main, ["analyze", *arguments])
    assert result.exit_code == 2 and message in result.stderr
