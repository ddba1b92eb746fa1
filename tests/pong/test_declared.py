"""The findings that rest on the walls' and paddles' own rules, or on what the user declares."""

import math

import numpy as np
import pytest

from rayscope.errors import InputError
from rayscope.pong.diagnosis.view import view_of
from rayscope.pong.recording import LogOptions
from tests.pong.arenas import box, diagnosed, found, open_flight, table, turning_at
from tests.pong.game import PADDLE, Game, play


def bounces(rows, wall):
    """The lines on which the ball is nearest to a wall, away from the paddles."""
    _, x, y = np.array(rows).T
    near = np.abs(y - wall)
    turns = (
        (near[1:-1] <= near[:-2]) & (near[1:-1] < near[2:]) & (near[1:-1] < 30) & (abs(x[1:-1] - 300) < 280)
    )
    return (np.flatnonzero(turns) + 3).tolist()


def damping(ball):
    """The wall at y = 0 keeps 85%."""
    if 0 <= ball.position[1] < ball.velocity[1] / 60:
        ball.velocity[1] *= 0.85


def test_one_wall_that_eats_speed_is_a_bad_bounce_each_time():
    rows = box(rows=3000, meddle=damping)
    assert len(lines := bounces(rows, 0)) > 3
    assert found(table(rows)) == [("bad_bounce", pytest.approx(line, abs=2)) for line in lines]


def test_two_walls_that_eat_speed_are_a_warning_until_the_rule_is_declared():
    text = table(box(rows=3000, keeps=0.85))
    assert "keeps 85%" in diagnosed(text).warnings[0]
    assert found(text) == []
    assert {kind for kind, _ in found(text, wall_rule="mirror")} == {"bad_bounce"}


def test_rounding_each_tick_is_named():
    x, y, vx, vy, rows = 100, 50, 3.5, 1.5, []
    for tick in range(1500):
        x, y = math.floor(x + vx), math.floor(y + vy)
        vx, vy = (
            abs(vx) if x < 0 else -abs(vx) if x > 600 else vx,
            abs(vy) if y < 0 else -abs(vy) if y > 200 else vy,
        )
        rows.append((tick / 60, x, y))
    finding = diagnosed(table(rows, decimals=0)).findings[0]
    assert (finding.kind, finding.line) == ("bad_bounce", pytest.approx(153, abs=1))
    assert "rounded each tick" in finding.cause


@pytest.mark.parametrize("declared", ["mirror", "clamp", "flip", "pause"])
@pytest.mark.parametrize("rule", ["mirror", "clamp", "flip", "pause"])
def test_the_declared_rule_is_enforced(rule, declared):
    diagnosis = play(Game(rows=3000, rule=rule)).diagnosed(wall_rule=declared)
    assert {finding.kind for finding in diagnosis.findings} == (set() if rule == declared else {"bad_bounce"})


@pytest.mark.parametrize("declared", [(0, 385), (0, 415), (10, 390)])
def test_a_misplaced_wall_is_one_finding_at_its_first_bounce(declared):
    rows = box(rows=3000)
    lines = [bounces(rows, wall)[0] for wall, given in zip((0, 400), declared, strict=True) if wall != given]
    assert found(table(rows), limits=declared) == [("misplaced_wall", line) for line in sorted(lines)]
    assert found(table(rows), limits=(0, 400)) == []


def test_returns_short_of_the_declared_paddles_are_phantom_bounces():
    text = table(box())
    assert found(text, paddles=(0, 600)) == []
    assert {kind for kind, _ in found(text, paddles=(0, 640))} == {"phantom_bounce"}


def test_the_declared_axis_is_law_and_must_exist():
    assert diagnosed(table(box()), walls="x").wall_axis == "x"
    with pytest.raises(InputError, match="declared on z, but the ball moves in x and y"):
        diagnosed(table(box()), walls="z")


def test_a_declared_speed_is_enforced_on_samples():
    log = play(Game(speed=240))
    assert log.diagnosed(speed=240).findings == ()
    assert [finding.kind for finding in log.diagnosed(speed=300).findings] == ["speed_change"]


@pytest.mark.parametrize(("anchor", "edge"), [("centre", 0), ("top", PADDLE / 2), (None, PADDLE / 2)])
def test_a_paddle_that_always_reaches_too_far_needs_its_size(anchor, edge):
    log = play(Game(rows=4000, run_out=30))
    log.rows = [(*rest, paddle - edge) for *rest, paddle in log.rows]
    assert log.diagnosed(paddle=True, paddle_size=PADDLE, paddle_anchor=anchor).findings == ()
    undeclared = log.diagnosed(paddle=True)
    assert (undeclared.findings, "phantom_bounce" in undeclared.checked) == ((), False)
    log.rows = [(*rest, paddle + edge * 2 / 3) for *rest, paddle in log.rows]
    short = log.diagnosed(paddle=True, paddle_size=PADDLE / 3, paddle_anchor=anchor or "top")
    assert {finding.kind for finding in short.findings} == {"phantom_bounce"}


def test_a_serve_from_the_paddle_that_missed_is_no_return():
    points = [(200 + 4 * tick, 100) for tick in range(58)] + [
        (400 - 4 * tick, 130 + tick) for tick in range(50)
    ]
    text = table([(tick / 60, *point, 250) for tick, point in enumerate(points)], "t,x,y,right_y")
    diagnosis = diagnosed(text, paddles=(0, 400), paddle_size=60, paddle_anchor="centre")
    assert (diagnosis.findings, diagnosis.game.arena.paddles[1].arrivals.returned.tolist()) == ((), [False])


@pytest.mark.parametrize(("paddle", "findings"), [(150, [("tunnelling", 51)]), (50, [])])
def test_a_miss_that_is_served_in_its_own_tick_is_judged_too(paddle, findings):
    rows = [(tick / 60, 200 + 4 * (tick % 50), 150 + tick // 50 * (tick % 50), paddle) for tick in range(80)]
    declared = {"paddles": (0, 400), "paddle_size": 60, "paddle_anchor": "centre"}
    assert found(table(rows, "t,x,y,right_y"), **declared) == findings


def test_a_position_that_is_not_finite_is_one_finding_until_it_returns():
    rows = box()
    at = open_flight(rows, 500)
    rows[at : at + 40] = [(time, x, math.nan) for time, x, _ in rows[at : at + 40]]
    (finding,) = diagnosed(table(rows)).findings
    assert (finding.kind, finding.line, finding.last_line) == ("not_finite", at + 2, at + 41)


def predicted(fold, *, each_tick):
    """A bot's guess at each return, or anew at each tick."""
    rows, guess, heading = box(rows=4000), 200, 0
    for (time, x, y), (_, next_x, next_y), (_, far_x, far_y) in zip(rows, rows[1:], rows[2:], strict=False):
        dx, dy = next_x - x, next_y - y
        if math.hypot(far_x - next_x - dx, far_y - next_y - dy) < 1e-6 and (each_tick or dx * heading <= 0):
            guess, heading = fold(y + dy / dx * (600 * (dx > 0) - x)), dx
        yield time, x, y, guess


@pytest.mark.parametrize("each_tick", [False, True])
@pytest.mark.parametrize(
    ("fold", "cause"),
    [
        (lambda y: 400 - abs(y % 800 - 400), None),
        (lambda y: y % 400, "Odd tiles not mirrored"),
        (lambda y: min(max(y, 0), 400), "Y clamped to the wall"),
    ],
)
def test_a_bots_mistake_is_named(fold, cause, each_tick):
    text = table(predicted(fold, each_tick=each_tick), "t,x,y,predicted_y")
    findings = diagnosed(text, prediction="predicted_y").findings
    assert {(f.kind, f.cause.split(".")[0]) for f in findings} == (
        {("misprediction", cause)} if cause else set()
    )
    assert "misprediction" in [each.kind for each in diagnosed(text).unchecked]


def test_an_ignored_kind_is_left_out_and_must_exist():
    text = table(box(meddle=turning_at(open_flight(box(), 500) + 5)))
    assert [kind for kind, _ in found(text)] == ["deflection"]
    assert found(text, ignore=("deflection",)) == []
    with pytest.raises(InputError, match='did you mean "deflection"'):
        LogOptions(ignore=("deflect",))


@pytest.mark.parametrize("fault", ["rattle", "through_wall", "phantom_x", "teleport", "through_paddle"])
def test_a_slice_with_the_arena_declared_gives_the_same_finding(fault):
    log = play(Game(rows=6000, run_out=30, faults=((fault, 4000),)))
    whole = log.diagnosed(paddle=True)
    (finding,) = whole.findings
    log.rows = log.rows[finding.sample - 30 : finding.last_sample + 30]
    assert [(f.kind, f.sample) for f in log.diagnosed(paddle=True, **whole.declared()).findings] == [
        (finding.kind, 30)
    ]


def test_the_unfolded_line_is_straight_while_one_wall_is_unknown():
    rows = [(tick / 60, 4.0 * tick, 300 - abs(2.5 * tick - 151)) for tick in range(100)]
    diagnosis = diagnosed(table(rows))
    assert diagnosis.limits == (None, 300)
    assert np.diff(view_of(diagnosis).unfolded) == pytest.approx(2.5)


def rally(names, offsets):
    """Both paddles follow the ball. The right one is off by each of `offsets` in turn."""
    rows = []
    for offset in offsets:
        back = range(400, 440, 4) if abs(offset) > 30 else range(400, 200, -4)
        for x in [*range(200, 0, -4), *range(0, 400, 4), *back]:
            y = 300 - abs(len(rows) * 2.5 % 600 - 300)
            paddles = {"player_y": y + offset, "computer_y": y}
            rows.append((len(rows) / 60, x, y, *(paddles[name] for name in names)))
    return table(rows, ",".join(["t,x,y", *names]))


@pytest.mark.parametrize("names", [("computer_y", "player_y"), ("player_y", "computer_y")])
@pytest.mark.parametrize("size", [None, 60])
def test_paddles_that_both_follow_the_ball_are_told_apart_by_the_misses(names, size):
    diagnosis = diagnosed(rally(names, [5, -20, 70, 15, -8, -60, 22, 0]), paddle_size=size)
    assert [paddle.thing.name for paddle in diagnosis.game.arena.paddles] == ["computer_y", "player_y"]
    assert diagnosis.findings == ()


def test_a_finding_says_so_if_it_rests_on_a_guess_at_whose_end_it_is():
    text = rally(("computer_y", "player_y"), [5, -28, 8, 0, 3])
    declared = {"paddle_size": 20, "paddle_anchor": "centre"}
    (guessed,) = diagnosed(text, **declared).findings
    (named,) = diagnosed(text.replace("player", "right"), **declared).findings
    assert "player_y guards this end is inferred" in guessed.message
    assert (named.line, "inferred" in named.message) == (guessed.line, False)


def test_a_ball_that_is_put_back_just_inside_a_wall_does_not_misplace_it():
    rows, y, rise = [], 6.0, 0.0
    for tick in range(400):
        y += rise
        if y <= 0:
            y, rise = 1.0, -rise
        if tick % 50 == 0:
            rise = -y / 24.5
        rows.append((tick / 30, abs(tick * 4 % 400 - 200), y))
    assert found(table(rows), limits=(1, 99), walls="y") == []
