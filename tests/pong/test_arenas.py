"""Gravity, drag, bricks, mallets, several balls, three axes, and motion that fits no model."""

import math

import numpy as np
import pytest

from rayscope.pong.diagnosis.view import view_of
from tests.pong.arenas import (
    BRICKS,
    air_hockey,
    box,
    breakout,
    diagnosed,
    found,
    interpolated,
    open_flight,
    table,
    turning_at,
)
from tests.pong.game import Game, play

FORCES = {
    "straight": lambda ball: 0,
    "gravity": lambda ball: (0, 300),
    "slowing down": lambda ball: -0.3 * ball.velocity,
    "speeding up": lambda ball: 20 * np.sign(ball.velocity),
}


@pytest.mark.parametrize("decimals", [3, 0])
@pytest.mark.parametrize("motion", FORCES)
def test_each_motion_is_named_and_sound_and_still_shows_a_deflection(motion, decimals):
    for seed in range(3):
        rows = box(seed, force=FORCES[motion])
        diagnosis = diagnosed(table(rows, decimals=decimals))
        assert (diagnosis.game.flights.motion, diagnosis.findings) == (motion, ())
        at = open_flight(rows, 700) + 8
        bent = box(seed, force=FORCES[motion], meddle=turning_at(at, 30))
        # Whole numbers blur where a slow, curved flight breaks.
        line = pytest.approx(at + 3, abs=2 if decimals else 7)
        assert found(table(bent, decimals=decimals)) == [("deflection", line)]


def test_the_acceleration_is_per_second_squared():
    assert diagnosed(table(box(force=FORCES["gravity"]))).acceleration == pytest.approx((0, 300), abs=1)
    assert diagnosed(table(box(force=FORCES["speeding up"]))).acceleration == pytest.approx((20, 20), abs=1)


def test_the_ideal_ball_speeds_up_with_the_logged_one():
    assert np.median(view_of(diagnosed(table(box(force=FORCES["speeding up"])))).distance) < 0.5


def test_a_ball_that_comes_to_rest_on_the_floor_is_not_stuck():
    rows = box(force=lambda ball: (0, 900), keeps=0.7)
    assert sum(abs(y - 400) < 0.5 for _, _, y in rows) > 100
    assert found(table(rows)) == []


def test_a_box_has_walls_on_two_axes_and_either_can_be_viewed():
    diagnosis = diagnosed(table(box(axes=3), "t,x,y,z"))
    assert [walls.limits for walls in diagnosis.game.arena.walls] == [(0, 400), (0, 300)]
    assert diagnosis.findings == ()
    for across in (1, 2):
        view = view_of(diagnosis, across=across)
        assert (view.tile[1], np.median(view.distance)) == (
            600 - 100 * across - 100,
            pytest.approx(0, abs=0.1),
        )


def test_a_ball_leaves_a_box_through_its_ceiling():
    rows = np.array(box(axes=3))
    bounce = next(at for at in range(900, 1400) if rows[at - 1, 3] < rows[at, 3] > max(rows[at + 1, 3], 295))
    rows[bounce + 1 :, 3] = 600 - rows[bounce + 1 :, 3]
    assert found(table(rows[: bounce + 20], "t,x,y,z")) == [("tunnelling", pytest.approx(bounce + 3, abs=1))]


@pytest.mark.parametrize("seed", range(4))
def test_bricks_are_declared_or_else_guessed_with_a_warning(seed):
    text = table(breakout(seed))
    declared, guessed = diagnosed(text, obstacles=(BRICKS,)), diagnosed(text)
    assert (declared.wall_axis, declared.findings, declared.warnings) == ("x", (), ())
    assert guessed.findings == ()
    assert "declare the obstacles" in guessed.warnings[0]
    assert "deflection" not in guessed.checked


def test_a_ball_that_stays_out_has_tunnelled_but_not_one_that_the_log_merely_ends_on():
    rows = breakout(rows=1500)
    last = max(at for at in range(1, 1400) if rows[at - 1][2] > rows[at][2] < 20)
    step = np.subtract(rows[last], rows[last - 1])
    escape = [*rows[:last], *(rows[last] + step * tick for tick in range(600))]
    assert found(table(escape), obstacles=(BRICKS,)) == [("tunnelling", pytest.approx(last + 3, abs=2))]
    assert found(table(escape[: last + 90]), obstacles=(BRICKS,)) == []


def test_the_end_behind_the_bricks_is_a_wall_and_the_other_a_paddle():
    rows = breakout(rows=6000)
    for turns, findings in ((lambda y: y > 400, 1), (lambda y: y < 20, 0)):
        last = max(at for at, (_, x, y) in enumerate(rows) if turns(y) and 100 < x < 500)
        step = np.subtract(rows[last], rows[last - 1])
        leaving = [*rows[:last], *(rows[last] + step * tick for tick in range(15))]
        assert (
            found(table(leaving), obstacles=(BRICKS,))
            == [("tunnelling", pytest.approx(last + 2, abs=2))] * findings
        )


@pytest.mark.parametrize("seed", range(3))
def test_logged_mallets_explain_their_hits_and_unlogged_ones_are_asked_for(seed):
    rows = air_hockey(seed)
    diagnosis = diagnosed(table(rows, "t,puck_x,puck_y,mallet1_x,mallet1_y,mallet2_x,mallet2_y"))
    assert (diagnosis.fits, diagnosis.findings) == (True, ())
    assert diagnosis.game.arena.walls[0].keeps == pytest.approx((0.9, 1), abs=0.03)
    blind = diagnosed(table([row[:3] for row in rows]))
    assert (blind.fits, blind.findings) == (False, ())
    assert "log their x and y" in blind.warnings[0]


def test_each_of_several_balls_is_checked_in_one_arena():
    at = open_flight(box(2), 600) + 5
    balls = box(1), box(2, meddle=turning_at(at))
    rows = [(time, name, x, y) for pair in zip(*balls, strict=True) for name, (time, x, y) in enumerate(pair)]
    diagnosis = diagnosed(table(rows, "t,id,x,y"))
    (finding,) = diagnosis.findings
    assert (finding.kind, finding.ball, finding.line) == ("deflection", 1, 2 * (at + 1) + 3)
    view = view_of(diagnosis, ball=1)
    assert (view.lines[finding.sample], view.along[0], len(view.time)) == (finding.line, 300, 1500)


@pytest.mark.parametrize("every", [4, 6, 12])
def test_interpolation_is_a_warning_and_no_finding(every):
    diagnosis = diagnosed(table(interpolated(box(), every)))
    assert diagnosis.findings == ()
    assert "interpolated" in diagnosis.warnings[0]


@pytest.mark.parametrize(
    "rows",
    [
        np.array(box()) + np.random.default_rng(0).normal(0, [0, 3, 3], (1500, 3)),
        box(rows=6000)[::40],
        box(force=lambda ball: (0, 600 * math.sin(ball.tick / 8))),
    ],
    ids=["noisy tracking", "rows far apart", "a wobble"],
)
def test_motion_that_fits_no_model_says_so_and_invents_nothing(rows):
    diagnosis = diagnosed(table(rows))
    assert diagnosis.findings == ()
    assert "fits no model" in diagnosis.warnings[0]


@pytest.mark.parametrize("seed", range(3))
def test_pauses_and_gaps_in_the_log_are_no_faults(seed):
    rows = np.array(play(Game(seed, rows=3000, run_out=20, variable_step=0.3 * (seed % 2))).rows)[:, :3]
    chance = np.random.default_rng(seed)
    for pause in (0.1, 0.5, 30):
        rows[chance.integers(3000) :, 0] += pause
    lost = [row for size in (3, 5, 10, 30, 100) for row in chance.integers(2800) + np.arange(size)]
    assert found(table(np.delete(rows, lost, axis=0))) == []


def test_a_window_of_a_sound_log_is_sound_wherever_it_is_cut():
    rows = [row[:3] for row in play(Game(rows=1500, run_out=30, serve_wait=20, point_wait=20)).rows]
    for stop in range(300, 1500, 23):
        assert found(table(rows[stop - 300 : stop])) == [], stop
