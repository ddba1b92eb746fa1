"""The game's own shots: a pose for each row against shared frames, and the JSON against the table."""

import tempfile
from pathlib import Path

import numpy as np
from click.testing import CliRunner

from rayscope_samples import sample_path
from rayscope_ui.cli.main import main
from tests.benchmarks.timing import time_ratio

ROWS = 10_000


def log(path, column, values):
    dice = np.random.default_rng(0)
    spots = dice.uniform((-20, 0), (20, 110), (ROWS, 2))
    rows = (
        f"100,{y:.3f},{z:.3f},-1,0,0,{value:.6g},torso\n" for (y, z), value in zip(spots, values, strict=True)
    )
    path.write_text(f"ox,oy,oz,dx,dy,dz,{column},zone\n{''.join(rows)}")
    return path


def traced(path, *options):
    arguments = ["trace", str(sample_path("Soldier.uc")), "--clip", "walk", "--shots", str(path), *options]

    def run():
        assert CliRunner().invoke(main, arguments, catch_exceptions=False).exit_code == 1

    return run


def measure() -> list[tuple[str, float, str, float]]:
    with tempfile.TemporaryDirectory() as folder:
        framed = log(Path(folder, "frames.csv"), "frame", np.arange(ROWS) % 32)
        timed = log(Path(folder, "times.csv"), "time", np.arange(ROWS) / ROWS)
        return [
            (
                "Logged shots with a time each: time over shared frames'",
                time_ratio(traced(timed), traced(framed), 5),
                "<=",
                3.0,
            ),
            (
                "Logged shots with --json: time over the table's",
                time_ratio(traced(framed, "--json"), traced(framed), 5),
                "<=",
                5.0,
            ),
        ]
