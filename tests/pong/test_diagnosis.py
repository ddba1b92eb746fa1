"""The diagnosis, against games whose rules and faults are known because the test plays them."""

import numpy as np
import pytest

from rayscope.pong.diagnosis.view import view_of
from tests.pong.game import FAULTS, RULES, Game, Log, any_game, play


def kinds(diagnosis):
    return [finding.kind for finding in diagnosis.findings]


def ordinary_findings(log):
    return [finding.message for finding in log.diagnosed().findings]


@pytest.mark.parametrize("batch", range(10))
def test_ordinary_games_come_out_clean(batch):
    for seed in range(30 * batch, 30 * batch + 30):
        log = play(any_game(seed))
        assert ordinary_findings(log) == [], log.game


@pytest.mark.parametrize(
    "logging",
    [
        {"rows_per_tick": 1 / 3, "rate": 60},
        {"rows_per_tick": 2 / 3, "rate": 60, "drops": 0},
        {"rows_per_tick": 2.4, "jitter": 0, "variable_step": 0},
        {"burst": 6, "jitter": 0, "variable_step": 0},
        {"speed": 50, "rate": 60, "decimals": 0, "scale": 1},
    ],
    ids=["every third tick", "out of step", "more often than ticks", "in bursts", "under a pixel a tick"],
)
def test_rows_need_not_be_ticks(logging):
    for seed in range(25):
        log = play(any_game(seed, **logging))
        assert ordinary_findings(log) == [], log.game


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("seed", range(6))
def test_axis_limits_and_rule_are_inferred(rule, seed):
    game = any_game(seed, rule=rule, rows=3000, rate=50, steering=True, speed_up=1)
    diagnosis = play(game).diagnosed()
    assert diagnosis.wall_axis == ("x" if game.swapped else "y")
    assert diagnosis.wall_rule[0] == rule.removesuffix("_before")
    step = game.speed / game.rate * game.scale
    assert diagnosis.limits == pytest.approx(
        game.limits, abs=step * (0.1 if rule in ("mirror", "clamp") else 1)
    )


@pytest.mark.parametrize("fault", FAULTS)
def test_each_fault_is_found_once_at_its_line(fault):
    checked = 0
    for seed in range(8):
        rows = 4500 if fault == "vertical" else 2400
        log = play(any_game(seed, rows=rows, timed=True, rate=60, faults=((fault, 1200),)))
        if log.struck and log.struck[0] < rows - (1300 if fault == "vertical" else 50):
            diagnosis = log.diagnosed()
            # The turn that makes a flight vertical is a fault of its own.
            assert kinds(diagnosis) == ["deflection"] * (fault == "vertical") + [FAULTS[fault]], log.game
            finding = diagnosis.findings[-1]
            if fault == "vertical":
                assert log.struck[0] < finding.line < log.struck[0] + 1300
            else:
                assert finding.line == pytest.approx(log.struck[0], abs=3), log.game
            assert view_of(diagnosis).lines[finding.sample] == finding.line <= finding.last_line
            checked += 1
    assert checked >= 5


def test_faults_far_apart_are_separate_findings():
    log = play(Game(rows=4000, faults=(("teleport", 500), ("rattle", 1200), ("teleport", 2500))))
    assert [(f.kind, f.line) for f in log.diagnosed().findings] == [
        ("teleport", log.struck[0]),
        ("stuck", log.struck[1] + 1),
        ("teleport", log.struck[2]),
    ]


def test_a_paddle_is_passed_through_only_if_the_log_shows_it_there():
    log = play(Game(rows=9000, run_out=30, faults=(("through_paddle", 4000),)))
    assert kinds(log.diagnosed()) == []
    assert [(f.kind, f.line) for f in log.diagnosed(paddle=True).findings] == [("tunnelling", log.struck[0])]


@pytest.mark.parametrize("seed", range(10))
def test_honest_misses_are_not_tunnelling(seed):
    diagnosis = play(Game(seed, rows=4000, misses=0.4, run_out=30)).diagnosed(paddle=True)
    assert not diagnosis.game.arena.paddles[1].arrivals.returned.all()
    assert kinds(diagnosis) == []


@pytest.mark.parametrize("aside", [(0, 80), (400, 0)], ids=["in the field", "through the paddle"])
def test_a_row_out_of_place_is_one_teleport(aside):
    log = play(Game())
    row = log.in_open_flight(300)
    time, x, y, paddle = log.rows[row]
    log.rows[row] = (time, x + aside[0], y + aside[1], paddle)
    log.rows[row - 3 : row + 3] = [(*ball, y) for *ball, _ in log.rows[row - 3 : row + 3]]
    findings = log.diagnosed(paddle=True, paddle_size=60, paddle_anchor="centre").findings
    assert [(f.kind, f.line) for f in findings] == [("teleport", row + 2)]


def test_a_frame_rate_that_halves_slows_a_ball_that_moves_per_frame():
    log = play(Game(misses=0))
    log.rows[900:] = [(2 * time - 15, *rest) for time, *rest in log.rows[900:]]
    (finding,) = log.diagnosed().findings
    assert (finding.kind, finding.line) == ("speed_change", 903)
    assert "60 to 30" in finding.message


def test_logging_half_as_often_is_no_change_of_speed():
    log = play(Game())
    row = log.in_open_flight(900)
    log.rows[row:] = log.rows[row::2]
    assert kinds(log.diagnosed()) == []


@pytest.mark.parametrize("lag", [-0.006, 0.003, -500])
@pytest.mark.parametrize("turn", [1, 5])
def test_two_matches_interleaved_are_one_finding(lag, turn):
    first, second = play(Game(1)).rows, play(Game(2)).rows
    rows = first[:600]
    for start in range(0, 600, turn):
        rows += first[600 + start : 600 + start + turn]
        rows += [(time + 10 + lag, *rest) for time, *rest in second[start : start + turn]]
    (finding,) = Log(Game(), rows + first[1200:]).diagnosed().findings
    assert finding.kind == "time_reversal"
    assert finding.line == pytest.approx(602 + turn, abs=2)


def test_whole_steps_that_meet_the_wall_fit_several_rules():
    rows = [(tick / 60, 2.0 * abs(tick % 398 - 199), 3.0 * abs(tick % 200 - 100), 0) for tick in range(2000)]
    diagnosis = Log(Game(), rows).diagnosed()
    assert (diagnosis.wall_rule[0], diagnosis.limits) == ("mirror", (0, 300))
    assert "Clamp and flip" in diagnosis.wall_rule[1]


def test_a_vertical_mirror_between_two_ticks_is_no_pause():
    rows = [(tick / 60, 200.0, abs((450.0 + 4 * tick) % 600 - 300), 0) for tick in range(1500)]
    diagnosis = Log(Game(), rows).diagnosed()
    assert (diagnosis.wall_rule[0], diagnosis.limits) == ("mirror", (0, 300))
    assert kinds(diagnosis) == ["endless"]


def test_what_a_short_log_does_not_show_is_unknown_unless_given():
    log = play(Game(rows=20))
    diagnosis = log.diagnosed()
    assert (diagnosis.wall_axis, diagnosis.limits, diagnosis.wall_rule[0]) == (None, (None, None), None)
    assert log.diagnosed(field=(400, 300), radius=5).limits == (5, 295)


def test_a_field_that_the_log_contradicts_gets_a_warning_and_no_findings():
    diagnosis = play(Game(rows=3000, centred=True)).diagnosed(field=(400, 340), radius=0)
    assert (diagnosis.limits, kinds(diagnosis)) == ((-150, 150), [])
    assert "not at -170" in diagnosis.warnings[0]


@pytest.mark.parametrize("swapped", [False, True])
def test_a_mirrored_flight_unfolds_to_a_straight_line_on_the_ideal(swapped):
    diagnosis = play(Game(rows=3000, swapped=swapped, paddle="flip", serve_wait=20, repeats=0.02)).diagnosed()
    view = view_of(diagnosis)
    # The last rows may be the start of a flight that is too short to measure.
    assert view.distance[:-3].max() < 1e-6
    assert np.ptp(view.unfolded) > 400
    for start, stop in view.legs[:-1]:
        points = np.column_stack([view.along[start:stop], view.unfolded[start:stop]])
        assert np.linalg.matrix_rank(points - points[0], tol=1e-6) <= 1
        assert view.leg_at(start) == view.leg_at(stop - 1)


def test_the_distance_from_the_ideal_starts_at_the_fault():
    log = play(Game(paddle="flip", faults=(("teleport", 700),)))
    diagnosis = log.diagnosed()
    sample = view_of(diagnosis).sample_at_line(log.struck[0])
    assert view_of(diagnosis).distance[:sample].max() < 1e-6
    assert view_of(diagnosis).distance[sample] == pytest.approx(45)


def test_the_timeline_runs_on_when_the_clock_is_set_back():
    diagnosis = play(Game(faults=(("clock_back", 700),))).diagnosed()
    assert view_of(diagnosis).time == pytest.approx(np.arange(1800) / 60, abs=1e-3)
    assert view_of(diagnosis).sample_at_time(20.001) == 1200


@pytest.mark.parametrize("seed", range(40))
def test_any_scrap_of_a_log_can_be_drawn(seed):
    chance = np.random.default_rng(seed)
    rows = chance.choice([0, 1, 2, 50, 1e12], (chance.choice([1, 2, 3, 5, 30]), 4))
    diagnosis = Log(Game(), rows.tolist()).diagnosed()
    view = view_of(diagnosis)
    assert np.isfinite([view_of(diagnosis).time, view.unfolded, view.ideal_across, view.distance]).all()
    assert view.legs.ravel()[[0, -1]].tolist() == [0, len(rows)]


@pytest.mark.parametrize("seed", range(6))
def test_a_log_may_end_in_the_rest_after_its_first_point_but_not_in_a_long_one(seed):
    log = play(Game(seed, rows=500, misses=1, point_wait=600, run_out=20 * (seed % 3)))
    assert kinds(log.diagnosed()) == ["stuck"]
    rest = next(row for row in range(500) if log.rows[row][1:3] == log.rows[-1][1:3])
    del log.rows[rest + 60 :]
    assert kinds(log.diagnosed()) == []


@pytest.mark.parametrize("sign", [1, -1])
def test_the_serve_point_places_a_wall_that_the_ball_never_bounced_off(sign):
    def flight(dx, dy):
        return [(200 + dx * tick, 150 + sign * dy * tick) for tick in range(100)]

    def findings(dy):
        points = flight(2.0, 0.5) + flight(-2.0, dy) + flight(2.0, -0.7)
        rows = [(tick / 60, *point, 0) for tick, point in enumerate(points)]
        return [(found.kind, found.line) for found in Log(Game(), rows).diagnosed().findings]

    assert findings(1.4) == []
    assert findings(2.4) == [("tunnelling", 102 + 63)]


def test_a_ball_slower_than_its_rounding_shows_no_pause():
    for seed in range(8):
        diagnosis = play(Game(seed, rows=2500, speed=40, decimals=0)).diagnosed()
        assert diagnosis.wall_rule[0] != "pause"


def ticks_of_a_match():
    """One point that is lost at x = 420 after two wall bounces, and the next serve from mid-field."""
    point = [(200 + 2.5 * tick, 300 - abs((150 + 7 * tick) % 600 - 300)) for tick in range(89)]
    return point + [(200 - 3.0 * tick, 150 + 1.0 * tick) for tick in range(60)]


@pytest.mark.parametrize(
    "logged",
    [
        [*range(1, 149, 3)],
        [*(tick for tick in range(140) if tick % 3), 142],
        [tick for tick in range(149) if tick % 3 and tick not in (40, 41)],
    ],
    ids=["a serve between two rows", "a long last step", "four ticks in one row"],
)
def test_part_ticks_are_ordinary(logged):
    match = ticks_of_a_match()
    log = Log(Game(), [(tick / 60, *match[tick], 0) for tick in logged])
    assert (log.diagnosed().fits, ordinary_findings(log)) == (True, [])


def test_a_shallow_rounded_flight_may_be_steered_back_by_a_paddle():
    def height(tick):
        return round(150 + 0.02 * min(tick, 200 - tick))

    rows = [(tick / 60, 400.0 - 4 * abs(tick % 200 - 100), height(tick), 0) for tick in range(200)]
    assert kinds(Log(Game(), rows).diagnosed()) == []


@pytest.mark.parametrize("burst", [5, 6, 7, 14])
def test_a_phantom_bounce_is_found_anywhere_in_a_burst(burst):
    log = play(Game(burst=burst, faults=(("phantom_y", 700),)))
    (finding,) = log.diagnosed().findings
    assert (finding.kind, finding.line) == ("phantom_bounce", pytest.approx(log.struck[0], abs=1))


def test_a_serve_from_a_paddle_does_not_pass_for_mid_field():
    """Taken for mid-field, a serve at y = 40 would put a wall at y = 80, which the ball then passes."""
    points = [(6.0 + 4 * tick, 40.0 + slope * tick) for slope in (2.0, 2.5, 1.5) for tick in range(100)]
    diagnosis = Log(Game(), [(tick / 60, *point, 0) for tick, point in enumerate(points)]).diagnosed()
    assert (len(diagnosis.game.arena.serves), kinds(diagnosis)) == (3, [])


@pytest.mark.parametrize("faults", [(), (("rattle", 10),)], ids=["awaiting the serve", "in a rattle"])
def test_a_clock_is_seen_to_go_back_whatever_the_ball_does(faults):
    log = play(Game(serve_wait=40, faults=faults))
    row = log.struck[0] + 5 if faults else 20
    log.rows[row:] = [(time - 2, *rest) for time, *rest in log.rows[row:]]
    assert [f.line for f in log.diagnosed().findings if f.kind == "time_reversal"] == [row + 2]


@pytest.mark.parametrize("seed", range(6))
def test_a_client_that_logs_each_frame_what_it_last_received_is_sound(seed):
    log = play(Game(seed, rows=3000))
    sent = np.array(log.rows)[:, 0]
    arrival = sent + np.random.default_rng(seed).uniform(-0.4, 0.4, len(sent)) / 60
    latest = np.searchsorted(arrival, sent[1:]) - 1
    log.rows = [(time, *log.rows[row][1:]) for time, row in zip(sent[1:], latest, strict=True)]
    assert ordinary_findings(log) == []
