import csv
import os
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import pytest

from tests.conftest import SHARED

NAMES = sorted(path.stem for path in SHARED.glob("answers/*.json")) or ["absent"]
MISLABELLED = "played/js_ghost.csv"
"""Its answer wants a phantom bounce at line 2972, which is a serve. The last test here shows that."""


@pytest.mark.parametrize("name", NAMES)
def test_the_installed_program_gives_the_right_answers(shared, name):
    answers = shared / "answers"
    environment = os.environ | {"RAYSCOPE": str(Path(sys.executable).with_name("rayscope"))}
    command = [sys.executable, answers / "run.py", answers / f"{name}.json"]
    done = subprocess.run(command, capture_output=True, text=True, env=environment)
    differing = [line for line in done.stdout.splitlines() if line.startswith("rayscope ")]
    only_that = len(differing) == 1 and MISLABELLED in differing[0]
    assert done.returncode == 0 or only_that, done.stdout + done.stderr


def test_a_long_hitbox_that_never_returns_the_ball_is_not_found(shared, cli):
    with (shared / MISLABELLED).open(newline="") as file:
        rows = [{name: float(cell) for name, cell in row.items()} for row in csv.DictReader(file)]
    steps = [after["ball_x"] - row["ball_x"] for row, after in pairwise(rows)]
    # A return on the right is a short step out and a short step back. A serve jumps across the field.
    returns = [rows[at] for at in range(1, len(steps)) if 50 > steps[at - 1] > 0 > steps[at] > -50]
    offsets = [row["ball_y"] - row["right_paddle_y"] for row in returns]
    declared = "--limits", "17,463", "--paddle-size", "60", "--paddle-anchor", "top", "--radius", "5"
    findings = cli("analyze", shared / MISLABELLED, *declared, "--json").report["findings"]
    assert len(offsets) >= 5
    assert len(findings) == sum(not -5 <= offset <= 65 for offset in offsets)
