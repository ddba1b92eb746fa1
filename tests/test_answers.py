import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.conftest import SHARED

NAMES = sorted(path.stem for path in SHARED.glob("answers/*.json")) or ["absent"]


@pytest.mark.parametrize("name", NAMES)
def test_the_installed_program_gives_the_right_answers(shared, name):
    answers = shared / "answers"
    environment = os.environ | {"RAYSCOPE": str(Path(sys.executable).with_name("rayscope"))}
    command = [sys.executable, answers / "run.py", answers / f"{name}.json"]
    done = subprocess.run(command, capture_output=True, text=True, env=environment)
    assert done.returncode == 0, done.stdout
