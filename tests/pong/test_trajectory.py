"""The fold and `predict`, against a ball that is moved from wall to wall in exact fractions."""

import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from rayscope.errors import InputError
from rayscope.pong.field import Field
from rayscope.pong.path import mirrored_path, unfold_near
from rayscope.pong.trajectory import predict


def bounce_along(y, travel, low, high):
    """Where the ball is after this signed travel, and the distances at which it turned on the way."""
    y, heading, left, turns = Fraction(y), 1 if travel > 0 else -1, abs(Fraction(travel)), []
    while left > (room := high - y if heading > 0 else y - low):
        y, left, heading = y + heading * room, left - room, -heading
        turns += [abs(travel) - left] if left < abs(travel) else []
    return y + heading * left, turns


@st.composite
def launches(draw):
    """Small whole numbers, so that many flights start or end exactly on a wall."""
    radius = draw(st.sampled_from([0, 0, 1, 3]))
    width, height = (draw(st.integers(2 * radius + 1, 24)) for _ in "wh")
    position = tuple(draw(st.integers(radius, size - radius)) for size in (width, height))
    direction = draw(st.integers(-4, 4)), draw(st.integers(-40, 40))
    assume(direction != (0, 0))
    speed = draw(st.floats(0.5, 90))
    return {
        "position": position,
        "direction": direction,
        "speed": speed,
        "field": (width, height),
        "radius": radius,
    }


@given(st.floats(-5000, 5000), st.floats(0, 40))
def test_the_fold_is_where_a_bouncing_ball_gets_to(y, radius):
    low, high = Fraction(radius), 300 - Fraction(radius)
    expected, _ = bounce_along(low, Fraction(y) - low, low, high)
    field = Field(400, 300, radius)
    assert field.fold(y) == pytest.approx(float(expected), abs=1e-9)
    assert field.fold(np.array([y]))[0] == field.fold(y)


@given(launches())
def test_a_flight_ends_where_a_bouncing_ball_meets_the_axis(launch):
    (x, y), (dx, dy), (width, height) = launch["position"], launch["direction"], launch["field"]
    radius = launch["radius"]
    assume(dx)
    flight = predict(**launch, timeout=1e6)
    axis = width - radius if dx > 0 else radius
    travel = Fraction(axis - x) * dy / dx
    end, turns = bounce_along(y, travel, radius, height - radius)
    assert (flight.outcome, flight.side) == ("paddle", "right" if dx > 0 else "left")
    assert flight.mirrored == pytest.approx((axis, float(end)), abs=1e-9)
    assert flight.time == pytest.approx(math.hypot(axis - x, travel) / launch["speed"])
    assert flight.bounces == len(turns)


@given(launches(), st.floats(0, 1))
def test_every_instant_agrees_with_a_bouncing_ball(launch, share):
    flight, radius = predict(**launch, timeout=3), launch["radius"]
    (x, y), direction, time = launch["position"], launch["direction"], share * flight.time
    dx, dy = (part / math.hypot(*direction) * launch["speed"] * time for part in direction)
    expected, _ = bounce_along(y, dy, radius, launch["field"][1] - radius)
    assert flight.at(time).mirrored == pytest.approx((x + dx, float(expected)), abs=1e-8)
    assert flight.at(time).unfolded == pytest.approx((x + dx, y + dy), abs=1e-8)


@given(launches())
def test_the_drawn_path_turns_where_a_bouncing_ball_does(launch):
    (x, y), (dx, dy), radius = launch["position"], launch["direction"], launch["radius"]
    assume(dx and dy)
    flight = predict(**launch, timeout=1e6)
    path = mirrored_path(flight, -1, 99, spacing=1e-6)
    travel = Fraction(flight.unfolded[0] - x) * dy / dx
    _, turns = bounce_along(y, travel, radius, launch["field"][1] - radius)
    assert path.x[1:-1].tolist() == pytest.approx([float(x + turn * dx / abs(dy)) for turn in turns])
    assert set(np.round(path.y[1:-1], 6)) <= {radius, launch["field"][1] - radius}


def test_only_the_bounces_in_sight_are_worked_out():
    flight = predict((0, 0), (1, 750_000_000), 1e11)
    assert flight.bounces == 999_999_999
    assert mirrored_path(flight, 0, 400, spacing=1).is_band
    close = mirrored_path(flight, 100.0000002, 100.0000022, spacing=1e-8)
    assert close.y[1:-1].tolist() == [300, 0, 300, 0, 300]
    assert mirrored_path(flight, 500, 600, spacing=1) is None


@given(st.floats(10, 290), st.floats(-3000, 3000))
def test_unfolding_finds_the_nearest_copy(shown, near):
    copies = [20 * (side < 0) + side * shown + 560 * pair for pair in range(-8, 9) for side in (1, -1)]
    nearest = min(abs(copy - near) for copy in copies)
    found = unfold_near(shown, near, 10, 290)
    assert (abs(found - near), Field(400, 300, 10).fold(found)) == pytest.approx((nearest, shown), abs=1e-9)


@pytest.mark.parametrize(
    ("position", "direction", "bounces", "end"),
    [
        ((100, 0), (1, 1), 0, 300),
        ((100, 0), (1, -1), 0, 300),
        ((100, 300), (1, 2), 1, 300),
        ((0, 300), (1, 0), 0, 300),
        ((100, 0), (0.1, 0.3), 2, 300),
    ],
)
def test_a_wall_at_the_start_or_the_end_is_no_bounce(position, direction, bounces, end):
    flight = predict(position, direction, 100)
    assert (flight.bounces, flight.mirrored) == (bounces, pytest.approx((400, end)))


def test_the_paddle_wins_a_tie_with_the_timeout():
    assert predict((100, 150), (3, 4), 25).outcome == "paddle"
    late = predict((100, 150), (3, 4), 24.99)
    assert (late.outcome, late.side, late.time) == ("timeout", None, 20)


def test_a_vertical_flight_is_infinite_and_ends_at_the_timeout():
    flight = predict((50, 100), (0, -2), 80, timeout=5)
    assert (flight.outcome, flight.unfolded, flight.mirrored) == ("infinite", (50, -300), (50, 300))
    assert flight.at(-1).unfolded == (50, 100)
    assert flight.at(99).time == 5


@pytest.mark.parametrize(
    "bad",
    [
        {"position": (401, 150)},
        {"position": (200, math.nan)},
        {"direction": (0, 0)},
        {"direction": (math.inf, 1)},
        {"speed": 0},
        {"speed": -1},
        {"field": (0, 300)},
        {"radius": 150},
        {"radius": -1},
        {"timeout": 0},
    ],
)
def test_bad_input_is_named(bad):
    with pytest.raises(InputError, match=f"^{next(iter(bad))}"):
        predict(**{"position": (200, 150), "direction": (1, 3), "speed": 200} | bad)
