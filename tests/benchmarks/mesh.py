"""Fitting, matching and auditing a character with a mesh. `window.py` times the drawing of one."""

import tempfile
import time
from pathlib import Path

from rayscope.hits.audit import audit
from rayscope.hits.fit.fitting import fit
from rayscope.hits.fit.options import FitOptions
from rayscope.hits.match import mean_match
from rayscope.hits.options import TraceOptions
from rayscope.scene.opening import open_files
from tests.benchmarks.hits import peak_megabytes
from tests.benchmarks.timing import time_ratio
from tests.benchmarks.window import ranger_scene

OPTIONS = TraceOptions(rule="first")


def fit_rows(usual, dense):
    def fitted(character):
        return lambda: fit(character, FitOptions())

    start = time.process_time()
    overlap = fitted(usual)().report.match.overlap
    yield "A fit to 15,000 triangles: seconds of CPU time", time.process_time() - start, "<=", 10
    yield "A fit to 15,000 triangles: overlap on unseen frames", overlap, ">=", 0.87
    yield "Ten times the triangles (fit): time", time_ratio(fitted(dense), fitted(usual), 1), "<=", 12
    yield "A fit to 150,000 triangles: extra MB", peak_megabytes(fitted(dense)), "<=", 400


def scaling_rows(usual, dense):
    works = {
        "match": lambda character: mean_match(character.body(), OPTIONS),
        "audit": lambda character: audit(character, None, OPTIONS),
    }
    for name, work in works.items():
        ratio = time_ratio(lambda work=work: work(dense), lambda work=work: work(usual), 3)
        yield f"Ten times the triangles ({name}): time", ratio, "<=", 12


def measure():
    with tempfile.TemporaryDirectory() as folder:
        usual, dense = (
            open_files([ranger_scene(Path(folder), triangles)]).setup().character
            for triangles in (15_000, 150_000)
        )
        return [*fit_rows(usual, dense), *scaling_rows(usual, dense)]
