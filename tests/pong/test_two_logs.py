from dataclasses import replace

import pytest

from rayscope.pong.diagnosis.comparison import compare
from rayscope.progress import unwatched
from tests.pong.arenas import box, diagnosed, interpolated, table
from tests.pong.game import Game, Log, any_game, play


def compared(server, client, offset, rows=slice(None)):
    client = Log(client.game, [(time + offset, *rest) for time, *rest in client.rows[rows]])
    return compare(server.diagnosed(), client.diagnosed(), unwatched)


@pytest.mark.parametrize("seed", range(20))
def test_a_faithful_client_has_only_an_offset(seed):
    game = any_game(seed, rows=1500, timed=True, point_wait=0)
    analysis = compared(play(game), play(game), 3600.25, slice(100, None, 1 + seed % 2))
    assert analysis.clock_offset == pytest.approx(3600.25, abs=0.5 / game.rate)
    assert analysis.findings == ()


def test_a_client_that_parts_is_one_desync_at_its_own_line():
    client = play(Game(faults=(("phantom_y", 900),)))
    analysis = compared(play(Game()), client, -0.4, slice(50, None))
    first = analysis.findings[0]
    assert (first.kind, first.line, first.log) == ("desync", client.struck[0] - 50, 1)
    assert {finding.kind for finding in analysis.findings} == {"desync"}
    assert analysis.report()["clock_offset"] == pytest.approx(-0.4, abs=1e-3)


def test_another_wall_rule_is_named():
    game = Game(rows=3000, steering=False, misses=0)
    analysis = compared(play(game), play(replace(game, rule="pause")), 0)
    assert analysis.findings[0].cause == "The server's wall rule is mirror, and the client's is pause."


def test_a_client_that_interpolates_is_told_so():
    rows = box(rows=1200)
    analysis = compare(diagnosed(table(rows)), diagnosed(table(interpolated(rows, 12))), unwatched)
    assert {finding.kind for finding in analysis.findings} == {"desync"}
    assert "interpolates" in analysis.findings[0].cause


def test_a_fault_that_both_logs_show_is_the_servers():
    log = play(Game(faults=(("rattle", 500),)))
    assert [(finding.kind, finding.log) for finding in compared(log, log, 2).findings] == [("stuck", 0)]


def test_logs_that_never_agree_have_no_offset():
    analysis = compared(play(Game(1, rows=200)), play(Game(2, rows=200, scale=0.02)), 0)
    assert (analysis.report()["clock_offset"], analysis.findings[0].kind) == (None, "desync")
