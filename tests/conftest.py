import json
import os
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from rayscope_ui.cli.main import main

os.environ["QT_QPA_PLATFORM"] = "offscreen"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder of real files and their right answers, which lies beside the checkout."""
    if not (SHARED / "answers").is_dir():
        pytest.skip("the corpus is not beside this checkout")
    return SHARED


@pytest.fixture
def cli():
    """Runs `rayscope ARGS…` in this process. With `--json`, the result's `report` is the parsed output."""

    def run(*args):
        result = CliRunner().invoke(main, [str(arg) for arg in args], catch_exceptions=False)
        result.report = json.loads(result.stdout) if "--json" in args and result.stdout else None
        return result

    return run
