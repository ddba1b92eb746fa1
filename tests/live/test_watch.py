import json

import pytest

from rayscope.errors import InputError
from rayscope.live import stream as streams
from rayscope.live import tail
from rayscope.live.saving import contents, files_of
from rayscope.scene.log_analysis import analyze_logs
from tests.live.feeding import feed, new_watch, places
from tests.pong.arenas import air_hockey, box, found, interpolated, table
from tests.pong.game import FAULTS, Game, play

FORMS = {
    "JSON Lines": lambda t, x, y: json.dumps({"t": t, "ball": {"x": x, "y": y}}),
    "socket.io frames": lambda t, x, y: f'42["state",{{"t":{t},"x":{x},"y":{y}}}]\n2',
    "console output": lambda t, x, y: f"ball {{\n  t: {t},\n  x: {x},\n  y: {y}\n}}",
}


def faulty(fault="teleport", at=900, rows=1100, **game):
    return play(Game(rows=rows, speed=400, faults=((fault, at),), **game))


@pytest.mark.parametrize("fault", ["rattle", "freeze_for_good", "through_wall", "teleport", "clock_back"])
def test_a_fault_is_announced_once_within_a_third_of_a_second_of_play(fault):
    log, watch = faulty(fault, rows=1400), new_watch()
    stream, lines, struck = watch.inbox.open("game"), log.csv().splitlines(keepends=True), log.struck[0]
    assert not feed(watch, stream, "".join(lines[: struck - 1]), 500)
    [(finding, sent)] = feed(watch, stream, "".join(lines[struck - 1 : struck + 24]), 4)
    assert finding.kind == FAULTS[fault] and abs(finding.line - struck) <= 2 and sent - struck <= 20
    assert not feed(watch, stream, "".join(lines[struck + 24 :]), 200)
    assert places(watch.latest.findings) == places(watch.whole().findings) == found(log.csv())


@pytest.mark.parametrize(
    ("place", "kind"),
    [
        (lambda tick: (3 * tick, 2 * tick + 40 * (tick >= 50)), "teleport"),
        (lambda tick: (3 * tick, 2 * min(tick, 50) - 2 * (tick > 50 and tick % 2)), "stuck"),
    ],
    ids=["a jump", "a rattle"],
)
def test_a_plain_fault_does_not_wait_until_the_arena_is_learnt(place, kind):
    watch, text = new_watch(), table([(tick / 60, *place(tick)) for tick in range(80)])
    [(finding, _)] = feed(watch, watch.inbox.open("game"), text, 10)
    assert finding.kind == kind and abs(finding.sample - 50) <= 2


@pytest.mark.parametrize(
    ("text", "cut"),
    [
        (table(interpolated(box(1, 600), 4)), 100),
        (table(air_hockey(6, 900), "t,puck_x,puck_y,mallet1_x,mallet1_y,mallet2_x,mallet2_y"), 782),
    ],
    ids=["arena not learnt", "mallet holds the puck"],
)
def test_what_only_a_cut_short_log_shows_is_not_announced(text, cut):
    watch, lines = new_watch(), text.splitlines(keepends=True)
    stream = watch.inbox.open("game")
    assert not feed(watch, stream, "".join(lines[:cut]), cut)
    assert watch.held
    assert not feed(watch, stream, "".join(lines[cut:]), 150)
    assert not found(text)


def test_no_ball_after_a_miss_is_no_fault_but_a_lost_ball_in_play_is():
    rows = [f"{t},{x},{y}\n" for t, x, y, _ in play(Game(rows=1500, speed=400, run_out=40, misses=0.3)).rows]
    miss = max(at for at in range(1, 1300) if abs(float(rows[at - 1].split(",")[1]) - 200) > 238)
    watch = new_watch()
    stream = watch.inbox.open("game")
    feed(watch, stream, "t,x,y\n" + "".join(rows[:miss]), 2000)
    assert not feed(watch, stream, f"{rows[miss].split(',')[0]},NaN,NaN\n" * 30, 10)
    assert not feed(watch, stream, "".join(rows[miss : miss + 12]))
    [(finding, _)] = feed(watch, stream, f"{rows[miss + 12].split(',')[0]},NaN,NaN\n" * 2)
    assert finding.kind == "not_finite"


@pytest.mark.parametrize("form", FORMS)
def test_each_form_is_read_in_pieces_as_it_is_whole(form):
    text = "Starting\n" + "".join(FORMS[form](*row[:3]) + "\n" for row in faulty(decimals=2).rows)
    watch = new_watch()
    told = feed(watch, watch.inbox.open("game"), text, text.count("\n") // 9 + 1)
    recording = watch.latest.logs[0].recording
    assert (recording.form, len(recording.lines)) == (form, 1100)
    assert places(finding for finding, _ in told) == found(text) != []
    assert recording.source.around(3, 0) == [(3, text.split("\n")[2])]


def test_a_long_game_is_held_within_its_limits_and_saves_as_a_log(monkeypatch, tmp_path):
    monkeypatch.setattr(streams, "MOST_LINES", 4000)
    monkeypatch.setattr(tail, "KEPT_SAMPLES", 2000)
    log, watch = play(Game(rows=9000, faults=(("teleport", 2500), ("teleport", 8000)))), new_watch()
    stream = watch.inbox.open("game")
    told = [finding for finding, _ in feed(watch, stream, log.csv(), 450)]
    assert places(told) == [("teleport", line) for line in log.struck]
    assert [each.time for each in told] == pytest.approx([(line - 2) / 60 for line in log.struck], abs=0.01)
    assert len(watch.latest.logs[0].recording.lines) <= 3000 and 5000 <= stream.dropped < 6000
    assert f"oldest {stream.dropped:,} lines were dropped" in watch.inbox.notices["dropped game"]
    assert places(each.finding for each in watch.gone()) == places(told[:1])
    assert watch.whole().findings[0].time == pytest.approx(told[1].time, abs=0.05)

    (path := tmp_path / "match.csv").write_bytes(contents(stream))
    [saved] = analyze_logs([path]).findings
    assert (saved.message, saved.line + stream.dropped) == (told[1].message, told[1].line)


def test_garbage_in_a_table_costs_only_its_own_line(tmp_path):
    log, watch = faulty(), new_watch()
    lines = log.csv().splitlines(keepends=True)
    lines[400:400] = ["Score: 1,2,3,4,5\n", "hello\n"]
    lines[20:20] = ["a,b,c,d\n"]
    lines[1000:1000] = ["\0\x1b,,,,x" + "y" * 200_000 + "\n"]
    stream = watch.inbox.open("game")
    [(finding, _)] = feed(watch, stream, "".join(lines), 150)
    assert finding.line == log.struck[0] + 3 and "recorded as comments" in watch.inbox.notices["mended game"]
    (path := tmp_path / "match.csv").write_bytes(contents(stream))
    assert places(analyze_logs([path]).findings) == places([finding])


def test_a_client_is_compared_with_its_server(tmp_path):
    server, client, watch = play(Game(rows=1100, speed=400)), faulty("phantom_y"), new_watch()
    second, first = watch.inbox.open("client", "client"), watch.inbox.open("server", "server")
    ours, theirs = (log.csv().splitlines(keepends=True) for log in (server, client))
    for start in range(0, 1100, 100):
        first.add("".join(ours[start : start + 100]))
        feed(watch, second, "".join(theirs[start : start + 100]), 100)
    [(stream, finding)] = watch.found
    assert (stream, finding.kind, finding.log) == (second, "desync", 1)
    assert abs(finding.line - client.struck[0]) <= 1
    assert files_of(watch, tmp_path / "m.csv") == {
        tmp_path / "m.csv": first,
        tmp_path / "m.client.csv": second,
    }


def test_a_game_that_starts_again_is_a_new_log_and_the_old_one_is_kept(tmp_path):
    watch = new_watch()
    old = watch.inbox.open("game")
    feed(watch, old, faulty().csv(), 2000)
    old.close()
    assert not feed(watch, new := watch.inbox.open("game"), play(Game(seed=3, rows=400)).csv(), 200)
    assert watch.streams == [new] and not watch.latest.findings and watch.gone()[0].stream is old
    assert files_of(watch, tmp_path / "m.csv")[tmp_path / "m.earlier-1.csv"] is old


def test_shots_that_come_after_a_silence_are_never_judged_as_a_ball():
    watch, shot = new_watch(), {"origin": [0, 1.6, 4], "direction": [0, 0, -1], "zone": "Head"}
    stream = watch.inbox.open("stdin")
    watch.step()
    feed(watch, stream, "".join(json.dumps(shot | {"time": time}) + "\n" for time in range(3)))
    assert watch.shots is stream and not watch.unreadable
    with pytest.raises(InputError, match="these are shots"):
        watch.whole()
