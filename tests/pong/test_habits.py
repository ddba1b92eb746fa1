"""Habits of real games that mislead a diagnosis. Each log is written out by hand, with no chance in it."""

import math

import pytest

from tests.pong.arenas import diagnosed, found, table

DECLARED = {"paddles": (0, 400), "paddle_size": 60, "paddle_anchor": "centre"}


def flown(start, *legs):
    """Points from `start`, through legs of so many ticks, each with its step."""
    points = [start]
    for ticks, *step in legs:
        x, y = points[-1][:2]
        points += [(x + step[0] * tick, y + step[1] * tick) for tick in range(1, ticks + 1)]
    return points


def log(points, header="t,x,y", decimals=3):
    return table([(tick / 60, *point) for tick, point in enumerate(points)], header, decimals)


def rally(returns):
    """Between x = 0 and 400, in 100 ticks each way."""
    return [(100, 4 * (-1) ** leg, (0.5, -0.3, -0.5, 0.3)[leg % 4]) for leg in range(returns)]


@pytest.mark.parametrize("decimals", [3, 0])
def test_a_ball_that_is_pulled_back_along_its_own_line_has_jumped(decimals):
    points = flown((0, 150), *rally(2), (50, 3.3, 1.2), (1, -2, -0.7), (50, 3.3, 1.2))
    assert found(log(points, decimals=decimals)) == [("teleport", 253)]


@pytest.mark.parametrize(("slope", "kind"), [(-0.8, "phantom_bounce"), (-0.9, "deflection")])
def test_a_shallow_turn_is_a_bounce_only_if_it_mirrors_the_flight(slope, kind):
    points = flown((0, 150), *rally(2), (50, 4, 0.8), (50, 4, slope), (100, -4, 0.3))
    assert found(log(points), limits=(0, 300)) == [(kind, 253)]


def test_a_fast_ball_that_reverses_thrice_in_a_corner_of_the_paddle_has_not_passed_it():
    points = flown((0, 150), *rally(4), (21, 20, 2), (1, -20, 2), (1, 20, 2), (20, -20, -2))
    assert found(log([(x, y, y) for x, y in points], "t,x,y,right_y"), **DECLARED) == []


def test_a_paddle_that_keeps_its_middle_on_the_ball_is_as_long_as_the_other_shows():
    points = flown((0, 150), *rally(10), (110, 4, 0.5)) + flown((200, 150), (30, -4, 1))
    rows = [(x, y, y + (-25, 25, 0)[(tick + 100) // 200 % 3], y) for tick, (x, y) in enumerate(points)]
    assert found(log(rows, "t,x,y,left_y,right_y")) == [("tunnelling", 1103)]


def test_a_slow_bounce_is_at_the_wall_that_fast_ones_overshoot():
    x, y, vx, vy, time, rows = 0, 150, 4, 2, 0, []
    for tick in range(3000):
        frame = 1 + 0.3 * math.sin(2.4 * tick)
        x, y, time = x + vx * frame, y + vy * frame, time + frame / 60
        vy = abs(vy) if y < 0 else -abs(vy) if y > 300 else vy
        if (x < 0 and vx < 0) or (x > 1000 and vx > 0):
            vx, vy = math.copysign(4 if tick < 1900 else 9, -vx), math.copysign(2 if tick < 1900 else 24, vy)
        rows.append((time, x, y))
    diagnosis = diagnosed(table(rows))
    assert (diagnosis.findings, diagnosis.limits) == ((), pytest.approx((0, 300), abs=3))


def test_an_endless_flight_is_timed_by_the_timestamps_in_a_game_that_moves_per_frame():
    # One frame in 100 is three times as long, so that 20 s are 1,178 frames.
    rows = [((tick + tick // 100 * 2) / 60, 200, abs(4 * tick % 600 - 300)) for tick in range(1500)]
    assert found(table(rows)) == [("endless", pytest.approx(1180, abs=1))]


def test_a_bot_is_judged_at_a_late_return_and_when_it_repeats_its_guess():
    legs = [*rally(4), (105, 4, 0.5), (105, -4, -0.3), *rally(4)]
    points = flown((0, 150), *legs)
    starts = [sum(ticks for ticks, *_ in legs[:leg]) for leg in range(len(legs) + 1)]
    guesses = [points[stop][1] for stop in starts[1:]]
    guesses[4] = 20
    guesses[7:9] = 30, 30
    each_tick = [guess for guess, (ticks, *_) in zip(guesses, legs, strict=True) for _ in range(ticks)]
    text = log([(*point, guess) for point, guess in zip(points, each_tick, strict=False)], "t,x,y,aim")
    lines = [pytest.approx(starts[leg] + 2, abs=1) for leg in (4, 7, 8)]
    assert found(text, prediction="aim") == [("misprediction", line) for line in lines]
