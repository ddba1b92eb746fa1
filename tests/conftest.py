import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from rayscope.errors import InputError
from rayscope_samples import sample_path
from rayscope_ui.cli.main import main
from rayscope_ui.qt_setup import pin_environment, require_qt

pin_environment()

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.hookimpl(tryfirst=True)
def pytest_configure():
    try:
        require_qt()
    except InputError as error:
        raise pytest.UsageError(str(error)) from None


@pytest.fixture(scope="session")
def shared():
    """The folder of real files and their right answers, which lies beside the checkout."""
    if not (SHARED / "answers").is_dir():
        pytest.skip("the corpus is not beside this checkout")
    return SHARED


@pytest.fixture
def soldier(tmp_path):
    """A copy of the first sample, with its class beside it, that a test may change."""
    shutil.copy(sample_path("Soldier.uc"), tmp_path)
    return Path(shutil.copy(sample_path("soldier"), tmp_path))


@pytest.fixture
def cli():
    """Runs `rayscope ARGS…` in this process. With `--json`, the result's `report` is the parsed output."""

    def run(*args):
        result = CliRunner().invoke(main, [str(arg) for arg in args], catch_exceptions=False)
        result.report = json.loads(result.stdout) if "--json" in args and result.stdout else None
        return result

    return run
