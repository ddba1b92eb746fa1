"""A Pong game that tests walls tick by tick, as users' games do. It shares no code with the product."""

import math
import random
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from rayscope.formats.lines import Lines
from rayscope.pong.diagnosis.diagnose import diagnose
from rayscope.pong.recording import Fields, LogOptions, Recording, Thing

WIDTH, HEIGHT, PADDLE = 400.0, 300.0, 60.0
RULES = ("mirror", "clamp", "flip", "flip_before", "pause")
FAULTS = {
    "rattle": "stuck",
    "slide": "stuck",
    "freeze": "stuck",
    "freeze_for_good": "stuck",
    "through_wall": "tunnelling",
    "phantom_x": "phantom_bounce",
    "phantom_y": "phantom_bounce",
    "teleport": "teleport",
    "faster": "speed_change",
    "slower": "speed_change",
    "clock_back": "time_reversal",
    "vertical": "endless",
}


@dataclass(frozen=True)
class Game:
    seed: int = 0
    rows: int = 1800
    rule: str = "mirror"
    rate: float = 60
    speed: float = 240
    steering: bool = True
    speed_up: float = 1.0
    paddle: str = "mirror"
    """How a return is made: mirror, flip, clamp, or push (out of the paddle, by a few steps)."""
    misses: float = 0.2
    late_returns: float = 0.0
    run_out: float = 0.0
    """How far a missed ball flies before the serve."""
    serve: str = "centre"
    """From the centre, from any height on the centre line, or from a paddle."""
    serve_wait: int = 0
    point_wait: int = 0
    back_wall: bool = False
    variable_step: float = 0.0
    jitter: float = 0.0
    repeats: float = 0.0
    drops: float = 0.0
    rows_per_tick: float = 1.0
    """Under 1, the log leaves out ticks; over 1, it is written by a loop that draws more often."""
    burst: int = 1
    """Rows that arrive, and are stamped, together."""
    decimals: int | None = None
    timed: bool = True
    swapped: bool = False
    centred: bool = False
    scale: float = 1.0
    faults: tuple[tuple[str, int], ...] = ()
    """Each strikes at its first chance after the given row."""

    @property
    def limits(self):
        return tuple((y - self.centred * HEIGHT / 2) * self.scale for y in (0, HEIGHT))


def any_game(seed, **fixed):
    """An ordinary game, with a seeded choice of everything that games differ in."""
    pick = random.Random(seed).choice
    timed = fixed.get("timed", pick([True, True, False]))
    variable_step = pick([0, 0, 0, 0.1, 0.4]) if timed else 0
    scale = pick([1, 1, 1, 2, 0.02])
    game = Game(
        seed=seed,
        rows=pick([60, 200, 600, 1500, 1500]),
        rule=pick(RULES),
        rate=pick([20, 30, 50, 60, 60, 120]),
        speed=pick([180, 240, 333]),
        steering=pick([True, True, False]),
        speed_up=pick([1, 1, 1.05, 1.15]),
        paddle=pick(["mirror", "flip", "clamp", "push"]),
        misses=pick([0, 0.2, 0.5]),
        late_returns=pick([0, 0, 0.2]),
        run_out=pick([0, 20, 50]),
        serve=pick(["centre", "centre", "line", "paddle"]),
        serve_wait=pick([0, 0, 40]),
        point_wait=pick([0, 0, 0, 30]),
        back_wall=pick([False, False, False, True]),
        variable_step=variable_step,
        jitter=0 if variable_step else pick([0, 0.1, 0.4]),
        repeats=pick([0, 0, 0.02]),
        drops=pick([0, 0, 0, 0.03]) if timed else 0,
        decimals=pick([None, 3]) if scale < 1 else pick([None, 0, 0, 2]),
        timed=timed,
        swapped=pick([False, False, True]),
        centred=pick([False, True]),
        scale=scale,
    )
    return replace(game, **fixed)


@dataclass
class Log:
    game: Game
    rows: list = field(default_factory=list)
    """Time, x, y and the right paddle's y."""
    struck: list = field(default_factory=list)
    """The line, in `csv`, of each fault's first bad row."""
    wall_bounces: int = 0

    def in_open_flight(self, after):
        """The first row from `after` around which the ball flies straight, well inside the field."""
        points = np.array(self.rows)[:, 1:3]
        bends = np.abs(np.diff(points, 2, axis=0)).max(axis=1) > 1e-6
        inside = (np.abs(points - (WIDTH / 2, HEIGHT / 2)) < (140, 60)).all(axis=1)
        return next(
            row for row in range(after, len(bends)) if inside[row] and not bends[row - 9 : row + 9].any()
        )

    def csv(self):
        header = ["t", "ball_x", "ball_y"][not self.game.timed :]
        body = (",".join(map(repr, row[not self.game.timed : 3])) for row in self.rows)
        return "\n".join([",".join(header), *body, ""])

    def recording(self, paddle=False):
        time, x, y, paddle_y = np.array(self.rows).T.copy()
        timed = self.game.timed
        fields = Fields("x", "y", "t" if timed else None, "s" if timed else None, ())
        things = (Thing("right.y", {1: paddle_y}, 1),) if paddle else ()
        time = time if timed else np.arange(len(x)) / 60
        lines = np.arange(len(x)) + 2
        return Recording(Path("game"), "CSV", fields, Lines(""), time, np.array([x, y]), lines, things=things)

    def diagnosed(self, paddle=False, **options):
        return diagnose(self.recording(paddle), LogOptions(**options))


def play(game):
    return _Match(game).play()


class _Match:
    def __init__(self, game):
        self.game, self.log, self.chance = game, Log(game), random.Random(game.seed)
        self.noise = random.Random(-game.seed - 1)
        self.time, self.dt, self.rows_due = 0.0, 1 / game.rate, 0.0
        self.faults = list(game.faults)
        self.paddle_y, self.since_event = HEIGHT / 2, 0
        self._serve(WIDTH / 2, HEIGHT / 2, self.chance.choice([-1, 1]))

    def play(self):
        while len(self.log.rows) < self.game.rows:
            self._tick()
        del self.log.rows[self.game.rows :]
        return self.log

    def _write(self, times=1):
        game = self.game
        for _ in range(times):
            x, y, paddle_y = (
                (value - game.centred * size / 2) * game.scale
                for value, size in ((self.x, WIDTH), (self.y, HEIGHT), (self.paddle_y, HEIGHT))
            )
            if game.decimals is not None:
                x, y = round(x, game.decimals), round(y, game.decimals)
            ball = (y, x) if game.swapped else (x, y)
            self.rows_due += game.rows_per_tick
            while self.rows_due >= 1 - 1e-9:
                self.rows_due -= 1
                if self.noise.random() >= game.drops:
                    row = (self._stamp(), *ball, paddle_y)
                    self.log.rows += [row] * (1 + (self.noise.random() < game.repeats))
            self.dt = (1 + self.noise.uniform(-1, 1) * game.variable_step) / game.rate
            self.time += self.dt

    def _stamp(self):
        game = self.game
        time = self.time - self.rows_due / max(game.rows_per_tick, 1) / game.rate
        if game.burst > 1:
            time -= 0.98 * ((time + 1e-6) % (game.burst / game.rate))
        return round(time + self.noise.uniform(-1, 1) * game.jitter / game.rate, 4)

    def _serve(self, x, y, side):
        self.x, self.y = x, y
        self._aim(side, self.game.speed)
        self._approach()
        self._write(1 + self.game.serve_wait)

    def _aim(self, side, speed):
        angle = self.chance.choice([-1, 1]) * self.chance.uniform(0.1, 1.0)
        self.vx, self.vy = side * speed * math.cos(angle), speed * math.sin(angle)

    def _approach(self):
        """Decides how the player whom the ball now flies to will do."""
        game, chance = self.game, self.chance
        self.wall_ahead = game.back_wall and self.vx < 0
        self.will_miss = not self.wall_ahead and chance.random() < game.misses
        self.lateness = chance.uniform(4, 20) * (not self.wall_ahead and chance.random() < game.late_returns)
        self.offset = (
            chance.choice([-1, 1]) * chance.uniform(*((0.6, 2) if self.will_miss else (0, 0.5))) * PADDLE
        )
        self.since_event = 0

    def _tick(self):
        self.since_event += 1
        if self.faults and len(self.log.rows) >= self.faults[0][1] and self._strike(self.faults[0][0]):
            self.faults.pop(0)
        x, y = self.x + self.vx * self.dt, self.y + self.vy * self.dt
        if (y < 0 and self.vy < 0) or (y > HEIGHT and self.vy > 0):
            x, y = self._bounce(x, y)
        self.x, self.y = x, y
        if self.vx > 0:
            self.paddle_y = y + self.offset
        side = 1 if self.vx > 0 else -1
        line = WIDTH * (side > 0)
        depth = side * (x - line)
        if self.will_miss and depth > self.game.run_out:
            self._write(1 + self.game.point_wait)
            self._next_serve(side)
            return
        if not self.will_miss and depth > self.lateness:
            self._return(side, line, depth)
        self._write()

    def _bounce(self, x, y):
        wall, rule = HEIGHT * (self.vy > 0), self.game.rule
        self.vy *= -1
        self.since_event = 0
        self.log.wall_bounces += 40 < x < WIDTH - 40
        if rule == "pause":
            return self.x, self.y
        return x, {"mirror": 2 * wall - y, "clamp": wall, "flip": y, "flip_before": 2 * self.y - y}[rule]

    def _return(self, side, line, depth):
        game = self.game
        style = "flip" if self.lateness and game.paddle == "mirror" else game.paddle
        self.x = line + side * {"mirror": -depth, "flip": depth, "clamp": 0, "push": -8}[style]
        self.vx *= -1
        if not self.wall_ahead:
            speed = math.hypot(self.vx, self.vy)
            faster = min(speed * game.speed_up, max(speed, 1.8 * game.speed)) / speed
            self.vx, self.vy = self.vx * faster, self.vy * faster
            if game.steering:
                self._aim(-side, speed * faster)
        self._approach()

    def _next_serve(self, side):
        if self.game.serve == "paddle":
            self._serve(WIDTH * (side < 0) + side * 6, self.chance.uniform(30, HEIGHT - 30), side)
        else:
            y = HEIGHT / 2 if self.game.serve == "centre" else self.chance.uniform(30, HEIGHT - 30)
            self._serve(WIDTH / 2, y, self.chance.choice([-1, 1]))

    def _strike(self, fault):
        """Makes the fault happen now, if the ball is in the place for it."""
        step_x, step_y = self.vx * self.dt, self.vy * self.dt
        step = math.hypot(step_x, step_y)
        room = max(70, 7 * abs(step_x))
        clear = room < self.x < WIDTH - room and self.since_event > 8
        if fault == "through_paddle":
            ready = (
                self.vx > 0
                and not self.will_miss
                and self.x + step_x > WIDTH
                and abs(self.offset) < PADDLE / 8
            )
        elif fault in ("rattle", "slide", "through_wall"):
            ready = clear and not 0 <= self.y + step_y <= HEIGHT and abs(step_y) > step / 2
        else:
            ready = clear and 70 < self.y < HEIGHT - 70 and abs(step_y) > step / 4
            ready &= math.hypot(self.x - WIDTH / 2, self.y - HEIGHT / 2) > 3 * step
        if ready:
            self.log.struck.append(len(self.log.rows) + 2)
            getattr(self, f"_{fault}")(step_x, step_y)
        return ready

    def _rattle(self, step_x, step_y):
        for tick in range(10):
            self.x, self.y = self.x + step_x / 2, self.y + step_y * (-1) ** tick
            self._write()
        self.vy *= -1

    def _slide(self, step_x, step_y):
        for _ in range(7):
            self.x, self.y = self.x + step_x * 0.9, HEIGHT * (step_y > 0)
            self._write()
        self.vy *= -1

    def _freeze(self, *_):
        self._write(12)

    def _freeze_for_good(self, *_):
        self._write(self.game.rows)

    def _through_wall(self, step_x, step_y):
        for _ in range(25):
            self.x, self.y = self.x + step_x, self.y + step_y
            self._write()
        self._serve(WIDTH / 2, HEIGHT / 2, 1)

    def _through_paddle(self, *_):
        self.will_miss = True

    def _phantom_x(self, *_):
        self.vx *= -1
        self._approach()

    def _phantom_y(self, *_):
        self.vy *= -1

    def _teleport(self, step_x, step_y):
        self.y += math.copysign(max(45, 4 * math.hypot(step_x, step_y)), HEIGHT / 2 - self.y)

    def _faster(self, *_):
        self.vx, self.vy = self.vx * 1.6, self.vy * 1.6

    def _slower(self, *_):
        self.vx, self.vy = self.vx / 2, self.vy / 2

    def _clock_back(self, *_):
        self.time -= 3

    def _vertical(self, step_x, step_y):
        self.vx, self.vy = 1e-9, math.copysign(math.hypot(self.vx, self.vy), step_y)
