"""The server of a rally, on a virtual clock. It holds one timer, and works only when that fires."""

import math
from dataclasses import replace
from random import Random

from rayscope.errors import InputError
from rayscope.pong.link import Link
from rayscope.pong.paddle import Move, Paddle
from rayscope.pong.rally import Event, Launch, Leg, Rally
from rayscope.pong.rally_rules import LONGEST_RALLY, RallyRules
from rayscope.pong.trajectory import Flight, predict
from rayscope.progress import Progress, unwatched
from rayscope.values import Vec2, figure, figures, require_not_negative, require_positive

MOST_FLIGHTS = 20_000
SERVE_DEGREES = 50.0
"""A serve, or a recomputed flight, leaves within this angle of the horizontal."""
AIM_SHARE = 0.9
"""A player meets the ball with a random point of this middle share of the paddle."""

_SIDES = ("left", "right")


def play(serve: Flight, timeout: float, rules: RallyRules, progress: Progress = unwatched) -> Rally:
    """The rally that starts with `serve`. The same arguments always give the same rally."""
    require_positive("seconds", rules.seconds)
    if rules.seconds > LONGEST_RALLY:
        raise InputError(f"seconds must be at most {LONGEST_RALLY:g}, not {rules.seconds:g}")
    require_not_negative("latency", rules.latency_ms)
    if rules.resend_ms is not None:
        require_positive("resend", rules.resend_ms)
    if not 0 <= rules.loss_percent < 100:
        raise InputError(f"loss must be from 0 to under 100 percent, not {rules.loss_percent:g}")
    server = Server(serve, timeout, rules, progress)
    for time, y in sorted(rules.inputs, key=lambda move: move[0]):
        if time <= rules.seconds:
            server.move_mouse(time, y)
    return server.rally_until(rules.seconds)


class Server:
    """`play` runs it in one go, and a person at the mouse frame by frame. Time must not go back."""

    def __init__(
        self, serve: Flight, timeout: float, rules: RallyRules, progress: Progress = unwatched
    ) -> None:
        """`progress` is told of each flight and each move of the mouse."""
        self._progress = progress
        self._paddle_lag = rules.latency_ms / 1000 * rules.late_view
        self._field, self._serve_speed, self._timeout, self._rules = serve.field, serve.speed, timeout, rules
        self._players = rules.left, rules.right
        # Only `random()` is promised to repeat in every version of Python.
        self._random = Random(f"play {rules.seed}").random
        self._link = Link(rules)
        middle = self._field.height / 2
        self._moves = [[Move(0.0, middle, middle)] for _ in _SIDES]
        self._paddles = [Paddle(*rules.paddle(self._field), moves) for moves in self._moves]
        self._score = (0, 0)
        self._legs: list[Leg] = []
        self._events: list[Event] = []
        self._launch(serve, "serve", 0.0, 0.0)

    def move_mouse(self, time: float, y: float) -> None:
        self._run_until(time)
        for side, player in enumerate(self._players):
            if player == "mouse":
                self._move(side, time, y)
        self._progress(time / self._rules.seconds)

    def rally_until(self, time: float) -> Rally:
        self._run_until(time)
        left, right = (replace(paddle, moves=tuple(paddle.moves)) for paddle in self._paddles)
        lags = self._link.clock_error, self._paddle_lag
        return Rally(time, tuple(self._legs), tuple(self._events), (left, right), *lags)

    def _run_until(self, time: float) -> None:
        while (due := self._legs[-1].start + self._legs[-1].flight.time) <= time:
            if len(self._legs) >= MOST_FLIGHTS:
                raise InputError(
                    f"the rally passes the limit of {MOST_FLIGHTS:,} flights after {figure(due, 3)} s: "
                    "lower seconds or speed"
                )
            self._progress(due / self._rules.seconds)
            flight = self._legs[-1].flight
            if flight.outcome == "paddle":
                self._judge(flight, due)
            else:
                detail = f"Fires after {figure(flight.time, 4)} s in which the ball reached no paddle"
                self._events.append(Event(due, "timer", flight.outcome, detail))
                direction = self._random_direction(flight.direction[0] or self._random() - 0.5)
                self._launch(self._flight(flight.mirrored, direction, flight.speed), flight.outcome, due, due)

    def _judge(self, flight: Flight, now: float) -> None:
        """A return or a point, from the server's own ball and paddle alone."""
        side = int(flight.side == "right")
        paddle, y = self._paddles[side], flight.mirrored[1]
        centre, reach = paddle.at(now - self._paddle_lag), paddle.height / 2 + self._field.radius
        returned = abs(y - centre) <= reach
        sums = (
            f"|ball {figure(y, 4)} − paddle {figure(centre, 4)}| = {figure(abs(y - centre), 4)} "
            f"{'≤' if returned else '>'} reach {figure(reach, 4)}"
        )
        self._events.append(Event(now, "timer", "paddle", f"At the {flight.side} axis: {sums}"))
        if returned:
            self._launch(self._return(flight, (y - centre) / reach), "return", now, now)
            return
        if self._players[side] == "cheat":
            detail = (
                f"The {flight.side} player claims a return {figure(abs(y - centre) - reach, 4)} out of reach"
            )
            self._events.append(Event(now, "overruled", "cheat", detail))
        elif self._rules.late_view and self._legs[-1].arrives <= now:
            self._hear_claim(side, now, y, reach)
        self._score = self._score[0] + side, self._score[1] + 1 - side
        detail = f"{_SIDES[1 - side].capitalize()} scores: {self._score[0]} : {self._score[1]}"
        self._events.append(Event(now, "point", "miss", detail))
        middle = self._field.width / 2, self._field.height / 2
        serve = self._flight(middle, self._random_direction(flight.direction[0]), self._serve_speed)
        self._launch(serve, "serve", now, now + self._rules.serve_pause)

    def _hear_claim(self, side: int, now: float, y: float, reach: float) -> None:
        """Of a miss: the player's own paddle, when the player's own ball got there, may have reached it."""
        paddle = self._paddles[side]
        own = paddle.at(max(now - self._link.clock_error, self._legs[-1].arrives))
        if abs(y - own) <= reach:
            detail = (
                f"{_SIDES[side].capitalize()} saw a hit: paddle at {figure(own, 4)}, "
                f"but at {figure(paddle.at(now - self._paddle_lag), 4)} on the server"
            )
            self._events.append(Event(now, "overruled", "lag", detail))

    def _return(self, flight: Flight, struck: float) -> Flight:
        """`struck` runs from −1 to 1 along the paddle."""
        rules, (dx, dy) = self._rules, flight.direction
        if rules.steer:
            direction = _heading(-dx, struck * rules.steer)
        else:
            direction = -dx, -dy if self._field.tile(flight.unfolded[1]) % 2 else dy
        slowest, fastest = self._serve_speed / rules.speed_limit, self._serve_speed * rules.speed_limit
        return self._flight(
            flight.mirrored, direction, min(max(flight.speed * rules.speed_up, slowest), fastest)
        )

    def _random_direction(self, towards: float) -> Vec2:
        return _heading(towards, (2 * self._random() - 1) * SERVE_DEGREES)

    def _flight(self, position: Vec2, direction: Vec2, speed: float) -> Flight:
        field = self._field
        size = field.width, field.height
        return predict(
            field.inside(position), direction, speed, field=size, radius=field.radius, timeout=self._timeout
        )

    def _launch(self, flight: Flight, cause: Launch, now: float, start: float) -> None:
        arrives, losses = self._link.deliver(now)
        self._legs.append(Leg(flight, cause, start, now, arrives, self._score))
        detail = (
            f"From ({figures(flight.position, 4)}) along ({figures(flight.direction, 2)}) "
            f"at {figure(flight.speed, 4)}; timer set for {start + flight.time:.2f} s"
        )
        self._events.append(Event(now, "message", cause, detail))
        if losses:
            fate = "never hears of this flight" if math.isinf(arrives) else f"hears of it at {arrives:.2f} s"
            self._events.append(Event(now, "lost", cause, f"The packet is lost, and the client {fate}"))
        seen = max(arrives, start - self._link.clock_error) if self._rules.late_view else start
        for side, player in enumerate(self._players if math.isfinite(seen) else ()):
            wait = self._rules.reaction if player == "delayed" else 0.0
            if player in ("perfect", "delayed") and wait < flight.time:
                self._move(side, seen + wait, self._target(side, flight))

    def _target(self, side: int, flight: Flight) -> float:
        if flight.side != _SIDES[side]:
            return self._field.height / 2
        return flight.mirrored[1] + (self._random() - 0.5) * AIM_SHARE * self._paddles[side].height

    def _move(self, side: int, time: float, target: float) -> None:
        self._moves[side].append(self._paddles[side].move_to(time, target, self._field.height))


def _heading(towards: float, degrees: float) -> Vec2:
    """The direction at this angle from the horizontal, to the side that the sign of `towards` gives."""
    return math.copysign(math.cos(math.radians(degrees)), towards), math.sin(math.radians(degrees))
