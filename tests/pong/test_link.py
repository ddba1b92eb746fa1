import math
from itertools import pairwise

import pytest

from rayscope.scene.pong_tables import PongSettings, RallyTable, play_rally

LEVEL = PongSettings(direction=(1, 0), speed=200)
"""Between still paddles, the ball is returned at 1 s, 3 s, 5 s and so on."""


def level_rally(**link):
    return play_rally(LEVEL, RallyTable(left="still", right="still", speed_up=1, seconds=10, **link))


def test_a_perfect_link_has_no_error():
    assert play_rally(None, None).report()["largest_error"] == 0


def test_latency_shows_only_until_each_message_arrives():
    rally = level_rally(latency_ms=100)
    shown = [rally.client_at(time).mirrored[0] for time in (0.05, 0.5, 1.05, 1.09, 1.11)]
    assert shown == pytest.approx([200, 300, 400, 400, 378])
    assert 200 * (0.1 - 1 / 60) - 1e-6 <= rally.report()["largest_error"] <= 200 * 0.1 + 1e-6


@pytest.mark.parametrize("offset", [150, -150])
def test_a_clock_offset_moves_the_ball_unless_the_clocks_are_synchronised(offset):
    assert level_rally(clock_offset_ms=offset, clock_sync=False).client_at(2).mirrored[0] == pytest.approx(
        200 - 0.2 * offset
    )
    assert level_rally(clock_offset_ms=offset, latency_ms=80).client_at(2).mirrored[0] == pytest.approx(200)


@pytest.mark.parametrize("seed", range(5))
def test_jitter_keeps_to_its_bounds_and_leaves_sync_a_little_wrong(seed):
    rally = level_rally(seed=seed, latency_ms=80, jitter_ms=30, clock_offset_ms=5000)
    delays = [leg.arrives - leg.sent for leg in rally.legs]
    assert 0.05 <= min(delays) < max(delays) <= 0.11
    assert 0 < abs(rally.clock_error) <= 0.03


def test_messages_keep_their_order_and_the_network_never_changes_the_play():
    slow = play_rally(None, RallyTable(latency_ms=100, jitter_ms=9000))
    assert all(leg.sent <= leg.arrives <= after.arrives for leg, after in pairwise(slow.legs))
    assert slow.events == play_rally(None, None).events


@pytest.mark.parametrize("offset", [-700, 90])
def test_the_plotted_error_is_the_distance_between_the_drawn_balls(offset):
    rules = RallyTable(right="still", seconds=20, latency_ms=60, clock_offset_ms=offset, clock_sync=False)
    rally = play_rally(None, rules)
    plotted = [(time, error) for time, error in zip(*rally.errors, strict=True) if error]
    assert len(plotted) > 600
    for time, error in plotted:
        drawn = rally.leg_at(time).at(time).mirrored, rally.client_at(time).mirrored
        assert error == pytest.approx(math.dist(*drawn), abs=1e-6)


def test_a_lost_message_leaves_the_client_waiting_at_the_paddle():
    rally = level_rally(loss_percent=40, seed=1)
    lost = [at for at, leg in enumerate(rally.legs[1:-1], 1) if math.isinf(leg.arrives)]
    at = next(at for at in lost if math.isfinite(rally.legs[at - 1].arrives))
    later = rally.legs[at].start + 0.5
    assert rally.client_at(later).mirrored == pytest.approx(rally.legs[at].flight.position)
    assert rally.errors[1][round(later * 60)] == pytest.approx(100)


def test_loss_is_as_likely_as_asked_and_a_resent_message_is_late_by_whole_waits():
    rally = play_rally(None, RallyTable(seconds=3000, loss_percent=20, resend_ms=10, latency_ms=50))
    waits = [(leg.arrives - leg.sent - 0.05) / 0.01 for leg in rally.legs]
    assert waits == pytest.approx([round(wait) for wait in waits], abs=1e-6)
    assert rally.lost == sum(wait > 0.5 for wait in waits) == pytest.approx(0.2 * len(waits), rel=0.15)
    assert sum(wait > 1.5 for wait in waits) == pytest.approx(0.04 * len(waits), rel=0.35)
    assert rally.legs[-1].score == play_rally(None, RallyTable(seconds=3000)).legs[-1].score


@pytest.mark.parametrize(("latency", "verdict"), [(50, []), (200, ["lag", "miss"]), (1100, ["miss"])])
def test_a_player_who_sees_a_hit_may_be_too_late_for_the_server(latency, verdict):
    """The ball comes to y = 50 at 1 s. The paddle reaches it from y = 80, where it is from 0.9 s."""
    rules = RallyTable(
        right="mouse", inputs=((0.2, 50),), paddle_speed=100, seconds=1.2, latency_ms=latency, late_view=True
    )
    rally = play_rally(PongSettings(position=(200, 50), direction=(1, 0)), rules)
    assert [event.cause for event in rally.events if event.kind in ("overruled", "point")] == verdict


def test_a_player_with_the_late_ball_sets_off_when_its_message_arrives():
    rally = play_rally(None, RallyTable(right="perfect", latency_ms=300, late_view=True, seconds=0.9))
    assert rally.paddles[1].at(0.3) == 150 != rally.paddles[1].at(0.31)
