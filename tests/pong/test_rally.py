"""The rally, against a game that moves its ball and paddles in small steps and tests every wall."""

import math
from itertools import pairwise

import pytest
from msgspec.structs import replace

from rayscope.errors import InputError
from rayscope.pong.rally_server import Server
from rayscope.scene.pong_tables import PongSettings, RallyTable, play_rally

STEP = 1e-4
PONG = PongSettings(radius=6, position=(120, 40), direction=(1, -1.3), speed=420)
MOVES = tuple((0.37 * turn, 150 + 95 * math.sin(turn * 0.9)) for turn in range(22))


def stepped_game(rules, serves):
    """Time, y and whether it was returned, for each arrival at a paddle. The left one follows the inputs."""
    (width, height), radius, half = PONG.field, PONG.radius, rules.paddle_height / 2
    (x, y), paddles, target = PONG.position, [height / 2] * 2, height / 2
    vx, vy = (part / math.hypot(*PONG.direction) * PONG.speed for part in PONG.direction)
    inputs, arrivals, time, resume = list(rules.inputs), [], 0.0, 0.0
    while time < rules.seconds:
        axis = width - radius if vx > 0 else radius
        step = min(
            STEP, (axis - x) / vx, *(t - time for t in [resume, *(t for t, _ in inputs[:1])] if t > time)
        )
        if inputs and inputs[0][0] <= time:
            target = min(max(inputs.pop(0)[1], half), height - half)
        paddles[0] += min(max(target - paddles[0], -rules.paddle_speed * step), rules.paddle_speed * step)
        if time >= resume:
            x, y = x + vx * step, y + vy * step
        time += step
        if not radius <= y <= height - radius:
            y, vy = 2 * (radius if vy < 0 else height - radius) - y, -vy
        if abs(x - axis) < 1e-9:
            struck = (y - paddles[vx > 0]) / (half + radius)
            arrivals.append((time, y, abs(struck) <= 1))
            speed = min(math.hypot(vx, vy) * rules.speed_up, PONG.speed * rules.speed_limit)
            if abs(struck) > 1:
                (x, y), resume = (width / 2, height / 2), time + rules.serve_pause
                vx, vy = (part * PONG.speed for part in next(serves))
            else:
                angle = math.radians(struck * rules.steer) if rules.steer else math.atan2(vy, abs(vx))
                vx, vy = math.copysign(math.cos(angle), -vx) * speed, math.sin(angle) * speed
    return arrivals


@pytest.mark.parametrize("steer", [0, 55])
@pytest.mark.parametrize("seed", range(3))
def test_a_rally_is_the_game_that_small_steps_give(seed, steer):
    rules = RallyTable(
        seed=seed, seconds=8, left="mouse", right="still", inputs=MOVES, steer=steer,
        paddle_height=150, paddle_speed=200, speed_up=1.2, speed_limit=1.5,
    )  # fmt: skip
    rally = play_rally(PONG, rules)
    expected = stepped_game(rules, (leg.flight.direction for leg in rally.legs[1:] if leg.cause == "serve"))
    assert len(expected) == rally.timers >= 5
    for (leg, after), (time, y, returned) in zip(pairwise(rally.legs), expected, strict=True):
        assert (after.sent, leg.flight.mirrored[1]) == pytest.approx((time, y), abs=1e-3)
        assert (after.cause == "return") == returned
    assert sum(rally.report()["score"]) == sum(not returned for *_, returned in expected)


def test_each_timer_leads_to_exactly_one_message():
    report = play_rally(PONG, RallyTable(seconds=120)).report()
    kinds = [event["kind"] for event in report["events"] if event["kind"] in ("timer", "message")]
    assert kinds == ["message", *["timer", "message"] * report["timers"]]
    assert (report["messages"], report["states"]) == (report["timers"] + 1, 7200)
    times = [event["time"] for event in report["events"]]
    assert times == sorted(times)


def test_the_seed_decides_the_rally_and_a_longer_one_starts_alike():
    short, again, longer, other = (
        play_rally(PONG, RallyTable(seed=seed, seconds=seconds)).events
        for seed, seconds in ((4, 20), (4, 20), (4, 40), (5, 20))
    )
    assert short == again == longer[: len(short)]
    assert short != other


@pytest.mark.parametrize(("direction", "cause"), [((0, 1), "infinite"), ((1, 900), "timeout")])
def test_a_flight_that_reaches_no_paddle_is_recomputed_where_it_is(direction, cause):
    rally = play_rally(PongSettings(direction=direction, speed=100, timeout=4), RallyTable(seconds=9))
    assert [(e.time, e.kind, e.cause) for e in rally.events[1:3]] == [
        (4, "timer", cause),
        (4, "message", cause),
    ]
    assert rally.legs[1].flight.position == pytest.approx((200, 50), abs=0.5)
    assert rally.legs[1].flight.outcome == "paddle"


def test_a_cheat_is_overruled_and_scores_as_an_honest_player_would():
    cheat, honest = (play_rally(PONG, RallyTable(right=player)).report() for player in ("cheat", "still"))
    assert sum(event["kind"] == "overruled" for event in cheat["events"]) == cheat["score"][0] > 0
    assert [event for event in cheat["events"] if event["kind"] != "overruled"] == honest["events"]


def test_quick_perfect_players_never_miss_and_a_late_one_does():
    rules = RallyTable(right="perfect", paddle_speed=2000)
    assert play_rally(PONG, rules).report()["score"] == [0, 0]
    won, lost = play_rally(PONG, replace(rules, right="delayed", reaction=5)).report()["score"]
    assert won > 0 == lost


@pytest.mark.parametrize("player", ["perfect", "delayed", "mouse"])
def test_a_paddle_keeps_to_its_top_speed_and_to_the_field(player):
    paddle = play_rally(PONG, RallyTable(left=player, seconds=10, paddle_speed=90, inputs=MOVES)).paddles[0]
    heights = [paddle.at(tick / 100) for tick in range(1000)]
    assert max(abs(b - a) for a, b in pairwise(heights)) == pytest.approx(0.9)
    assert 30 <= min(heights) < max(heights) <= 270


def test_playing_frame_by_frame_equals_the_replay():
    rules = RallyTable(left="mouse", seconds=9, inputs=MOVES, latency_ms=40, jitter_ms=20)
    server = Server(PONG.flight(), PONG.timeout, rules)
    for time, y in MOVES:
        server.rally_until(time)
        server.move_mouse(time, y)
    assert server.rally_until(9) == play_rally(PONG, rules)


def test_too_many_flights_are_refused():
    with pytest.raises(InputError, match="limit of 20,000 flights"):
        play_rally(PongSettings(timeout=1e-6), RallyTable())
