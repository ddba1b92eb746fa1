"""The ideal path that the window draws beside a sound log lies on it."""

import numpy as np
import pytest

from rayscope.pong.diagnosis.view import speeds, velocity_at, view_of
from rayscope.scene.log_analysis import analyze_logs

ROWS = np.arange(900)
ALONG = 400 - np.abs((50 + 5 * ROWS) % 800 - 400)


def analysed(tmp_path, x, y):
    np.savetxt(path := tmp_path / "log.csv", np.transpose([ROWS / 50, x, y]), "%.4f", ",", header="t,x,y")
    return analyze_logs([path]).logs[0]


@pytest.mark.parametrize("side", [1, -1])
def test_the_unfolded_line_is_straight_with_one_wall_unknown(tmp_path, side):
    # Each return sends the ball toward the one wall, which it meets in mid-field.
    log = analysed(tmp_path, ALONG, 150 + side * (150 - np.abs(ALONG - 200) * 0.7))
    view = view_of(log)
    assert view.limits[::side] == (None, 150 + side * 150)
    for start, stop in view.legs:
        assert np.abs(np.diff(view.unfolded[start:stop], 2)).max() < 0.01
    assert view.distance.max() < 0.01


def test_under_gravity_the_ideal_is_a_parabola_that_bounces(tmp_path):
    log = analysed(tmp_path, ALONG, 100 + 200 * ((ROWS + 0.3) % 110 / 55 - 1) ** 2)
    assert log.game.flights.motion == "gravity"
    assert np.percentile(view_of(log).distance, 95) < 1
    assert velocity_at(log.game, 30) == pytest.approx([250, 50 * 400 / 55 * (30.3 / 55 - 1)], rel=0.01)
    assert speeds(log.game)[55] == pytest.approx(250, rel=0.01)
