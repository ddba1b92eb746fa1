"""What moves in a log, at one instant: its balls, paddles and mallets, and its bot's prediction."""

import math
import re

from rayscope.pong.path import unfold_near
from rayscope.values import figure
from rayscope_ui.pong.drawing import Ball, Bat, Marker, Moment
from rayscope_ui.pong.logs import Logs
from rayscope_ui.theme import theme

_BALL_PIXELS, _MALLET_PIXELS = 5, 10
_MOST_BALLS = 50


def moment_at(logs: Logs, samples: list[int], *, with_ideal: bool) -> Moment:
    """`samples` has one for each log."""
    view, at, look = logs.views[0], samples[0], theme()
    ideal = (float(each[at]) for each in (view.ideal_along, view.ideal_across, view.ideal_unfolded))
    ball = Ball(float(view.along[at]), float(view.across[at]), float(view.unfolded[at]))
    balls = [ball, Ball(next(ideal), next(ideal), next(ideal), look.green)][: 1 + with_ideal]
    for sample in samples[1:]:
        along, across = (float(values[sample]) for values in logs.track(1))
        balls.append(
            Ball(along, across, unfold_near(across, ball.unfolded, *logs.pitch.tile), look.violet, "client")
        )
    markers = [*_other_balls(logs, at), *_mallets(logs, at), *_prediction(logs, at)]
    radius = logs.analysis.logs[0].game.options.radius or 0.0
    finite = [marker for marker in markers if math.isfinite(sum(marker.point))]
    return Moment(balls, radius, bats_at(logs, at), markers=finite)


def bats_at(logs: Logs, sample: int) -> list[Bat]:
    """At the declared size, or as far as each has returned the ball, or else as a mark."""
    game, view = logs.analysis.logs[0].game, logs.views[0]
    size, bats = game.options.paddle_size or 0.0, []
    declared = (0.0, size) if game.options.paddle_anchor == "top" else (-size / 2, size / 2)
    for end, paddle in enumerate(game.arena.paddles):
        named = (thing for thing in game.track.recording.things if thing.end == end)
        thing = paddle.thing if paddle else next(named, None)
        if thing is None or view.axes[1] not in thing.position or thing in logs.mallets:
            continue
        low, high = (paddle and paddle.edges) or declared
        if math.isfinite(logged := float(thing.position[view.axes[1]][view.samples.start + sample])):
            label = "" if high > low else f"{thing.name}, size unknown"
            bats.append(Bat(end, logged + (low + high) / 2, high - low, label))
    return bats


def _other_balls(logs: Logs, sample: int) -> list[Marker]:
    time, markers = logs.time_of(0, sample), []
    for number in logs.in_play(time)[:_MOST_BALLS]:
        if number != logs.ball:
            view = logs.balls[number]
            at = view.sample_at_time(time + 1e-6)
            point = float(view.along[at]), float(view.across[at])
            markers.append(Marker(point, theme().muted, f"ball {number + 1}", _BALL_PIXELS))
    return markers


def _mallets(logs: Logs, sample: int) -> list[Marker]:
    view, markers = logs.views[0], []
    for thing in logs.mallets:
        if set(view.axes) <= set(thing.position):
            along, across = (float(thing.position[axis][view.samples.start + sample]) for axis in view.axes)
            name = re.sub(r"[._ ]?[xyz]$", "", thing.name, flags=re.IGNORECASE)
            markers.append(Marker((along, across), theme().accent, name, _MALLET_PIXELS))
    return markers


def _prediction(logs: Logs, sample: int) -> list[Marker]:
    """On the line that the ball is making for."""
    game, view = logs.analysis.logs[0].game, logs.views[0]
    if (prediction := game.track.recording.prediction) is None or view.axes[1] != game.arena.across:
        return []
    start, stop = view.legs[view.leg_at(sample)].tolist()
    line = logs.pitch.outline[0][bool(view.along[stop - 1] > view.along[start])]
    height = float(prediction[view.samples.start + sample])
    if not math.isfinite(height):
        return []
    return [
        Marker(
            (line, height), theme().teal, f"the bot expects {figure(height, 4)}", _BALL_PIXELS, at_edge=True
        )
    ]
