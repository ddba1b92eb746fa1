"""Look at the new pictures before accepting them with `--rayscope-update`."""

import pytest

from rayscope_samples import sample_path
from rayscope_ui.capture.screenshot import made_with

BASELINES_MADE_WITH = "Qt 6.12.1 on Linux x86_64 with FreeType 2.12.1"
ROUNDING = 2e-5
"""Some pixels in a window: another processor may round the edge of a shape the other way."""

pytestmark = pytest.mark.skipif(
    made_with() != BASELINES_MADE_WITH, reason=f"the baselines hold for {BASELINES_MADE_WITH}"
)


@pytest.mark.parametrize(
    ("sample", "tab", "theme"),
    [
        ("soldier", "hits", "light"),
        ("soldier", "pong", "light"),
        ("ranger", "hits", "dark"),
        ("monster", "hits", "dark"),
        ("coverage", "hits", "light"),
        ("volley", "hits", "dark"),
        ("lag", "pong", "dark"),
        ("faulty_log", "pong", "light"),
    ],
)
def test_the_window(rayscope_window, rayscope_screenshot, sample, tab, theme):
    rayscope_screenshot(
        rayscope_window(sample_path(sample), tab=tab, theme=theme),
        f"{sample}_{tab}_{theme}",
        tolerance=ROUNDING,
    )
