import json
import math
import random
from itertools import pairwise

import numpy as np
import pytest

from rayscope.pong.diagnosis.view import view_of
from rayscope.pong.recording import LogOptions
from rayscope.scene.log_analysis import analyze_logs


def messages(seed=0, field=(400, 300), radius=0, origin=(0, 0), count=16):
    """A rally in which walls are found by reflecting, one at a time, and some balls are missed."""
    chance, (width, height) = random.Random(seed), field
    time, x, y, side = 0.0, width / 2, height / 2, 1
    for _ in range(count):
        angle = chance.uniform(-1.2, 1.2)
        dx, dy = side * math.cos(angle), math.sin(angle)
        position = {"x": x - origin[0], "y": y - origin[1]}
        yield {
            "time": 1.7e12 + 1000 * time,
            "position": position,
            "direction": {"x": dx, "y": dy},
            "speed": 200,
        }
        end = width - radius if side > 0 else radius
        time, x, y, side = time + (end - x) / dx / 200, end, y + (end - x) * dy / dx, -side
        while not radius <= y <= height - radius:
            y = 2 * (radius if y < radius else height - radius) - y
        if chance.random() < 0.2:
            time, x, y = time + 1, width / 2, height / 2


@pytest.fixture
def analysed(tmp_path):
    def run(sent, **options):
        path = tmp_path / "flights.jsonl"
        path.write_text("".join(json.dumps(message) + "\n" for message in sent))
        return analyze_logs([path], LogOptions(**options))

    return run


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("court", "limits"),
    [
        ({}, (0, 300)),
        ({"field": (640, 480)}, (0, 480)),
        ({"field": (800, 600), "radius": 8}, (8, 592)),
        ({"field": (500, 250), "origin": (250, 125)}, (-125, 125)),
    ],
)
def test_the_walls_are_found_with_or_without_the_field(analysed, seed, court, limits):
    for options in ({}, {"field": court.get("field", (400, 300))}):
        report = analysed(messages(seed, **court), **options).report()
        assert (report["samples"], report["findings"]) == (16, [])
        assert report["limits"] == pytest.approx(limits, abs=0.02)


@pytest.mark.parametrize("speed", [None, 0.2, 200 / 60], ids=["none", "per millisecond", "per tick"])
def test_the_speed_is_worked_out_and_still_shows_a_clock_offset(analysed, speed):
    sent = [{key: value for key, value in (each | {"speed": speed}).items() if value} for each in messages(1)]
    assert analysed(sent).findings == ()
    index = next(i for i in range(3, 14) if sent[i]["position"]["x"] != 200)
    sent[index:] = [message | {"time": message["time"] + 300} for message in sent[index:]]
    assert [(found.kind, found.line) for found in analysed(sent).findings] == [("discontinuity", index + 1)]


def test_a_declared_speed_is_law(analysed):
    sent = [{key: value for key, value in each.items() if key != "speed"} for each in messages()]
    assert analysed(sent, speed=200).findings == ()
    assert analysed(sent, speed=250, limits=(0, 300)).findings[0].kind == "discontinuity"


def test_a_speed_that_rises_unsaid_is_no_finding_but_leaves_the_times_unchecked(analysed):
    sent, clock = list(messages()), 0
    gaps = [later["time"] - earlier["time"] for earlier, later in pairwise(sent)]
    for index, (message, gap) in enumerate(zip(sent, [0, *gaps], strict=True)):
        clock += gap / 1.06**index
        message["time"] = 1.7e12 + clock
        del message["speed"]
    analysis = analysed(sent, limits=(0, 300))
    assert analysis.findings == ()
    assert "discontinuity" in [each.kind for each in analysis.unchecked]


def test_a_serve_from_the_paddle_that_missed_is_no_discontinuity(analysed):
    def level(seconds, end, y):
        start, heading = {"x": 400 * end, "y": y}, {"x": 1 - 2 * end, "y": 0}
        return {"time": 1000 * seconds, "position": start, "direction": heading, "speed": 200}

    # A crossing takes 2 s, and a missed ball flies on for 0.2 s.
    times, heights = (0, 2, 4.2, 6.2, 8.2, 10.4, 12.4, 14.4), (90, 90, 200, 200, 200, 40, 40, 70)
    sent = [level(time, at % 2, y) for at, (time, y) in enumerate(zip(times, heights, strict=True))]
    findings = analysed(sent, limits=(0, 300), time_unit="ms").findings
    assert [(found.kind, found.line) for found in findings] == [("discontinuity", 8)]


def test_a_late_timer_is_ordinary(analysed):
    late = [message | {"time": message["time"] + 4 * index} for index, message in enumerate(messages())]
    assert analysed(late).findings == ()


def test_one_misplaced_message_is_one_finding(analysed):
    sent = list(messages(1))
    returns = [message["position"]["x"] != 200 for message in sent]
    index = next(i for i in range(3, 14) if all(returns[i - 1 : i + 2]) and sent[i]["position"]["y"] < 270)
    sent[index]["position"]["y"] += 25
    analysis = analysed(sent, field=(400, 300))
    assert [(finding.kind, finding.line) for finding in analysis.findings] == [("discontinuity", index + 1)]
    assert view_of(analysis.logs[0]).distance[analysis.findings[0].sample] == pytest.approx(25)


def test_a_clock_offset_is_named(analysed):
    sent = list(messages(1))
    index = next(i for i in range(3, 14) if sent[i]["position"]["x"] != 200)
    sent[index:] = [message | {"time": message["time"] + 300} for message in sent[index:]]
    (finding,) = analysed(sent).findings
    assert "0.3 s too late" in finding.cause


def test_an_ignored_radius_is_named(analysed):
    findings = analysed(messages(), field=(400, 300), radius=10).findings
    assert "Radius ignored" in findings[0].cause


def test_messages_are_played_out_for_drawing(analysed):
    sent = list(messages())
    log = view_of(analysed(sent).logs[0])
    starts = log.legs[:, 0]
    assert log.lines[starts].tolist() == list(range(1, 17))
    assert log.across[starts] == pytest.approx([message["position"]["y"] for message in sent])
    assert np.hypot(np.diff(log.along), np.diff(log.across))[: starts[1] - 1].max() <= 200 / 60


def test_two_matches_interleaved_are_one_finding(analysed):
    other = [message | {"time": message["time"] - 90_000} for message in messages(5)]
    woven = [message for pair in zip(messages(), other, strict=True) for message in pair]
    assert [(f.kind, f.line) for f in analysed(woven, field=(400, 300)).findings] == [("time_reversal", 2)]


def test_a_flight_past_the_timeout_is_endless(analysed):
    start = {"time": 0, "position": {"x": 200, "y": 150}, "direction": {"x": 0, "y": 1}, "speed": 200}
    later = start | {"time": 30.5, "position": {"x": 200, "y": 250}, "direction": {"x": 1, "y": 1}}
    assert [(f.kind, f.line) for f in analysed([start, later]).findings] == [("endless", 1)]


@pytest.mark.parametrize("height", [-40, 330])
@pytest.mark.parametrize("seed", range(3))
def test_a_start_outside_the_field_does_not_move_the_walls(analysed, seed, height):
    sent = list(messages(seed, radius=10))
    line = next(line for line in range(8, 16) if sent[line - 1]["position"]["x"] != 200)
    sent[line - 1]["position"]["y"] = height
    report = analysed(sent).report()
    assert report["limits"] == pytest.approx((10, 290), abs=0.02)
    assert [(found["kind"], found["line"]) for found in report["findings"]] == [("discontinuity", line)]
