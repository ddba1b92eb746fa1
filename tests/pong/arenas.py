"""Games other than plain Pong, as the text of their logs. They share no code with the product."""

import math
import random
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rayscope.formats.lines import Lines
from rayscope.formats.logs.reading import parse_log
from rayscope.pong.diagnosis.diagnose import diagnose
from rayscope.pong.recording import LogOptions

SIZE = np.array([600.0, 400.0, 300.0])
BRICKS = (60, 280, 540, 360)


def diagnosed(text, **options):
    options = LogOptions(**options)
    return diagnose(parse_log(Lines(text), Path("game"), options), options)


def found(text, **options):
    return [(finding.kind, finding.line) for finding in diagnosed(text, **options).findings]


def table(rows, header="t,x,y", decimals=3):
    """Row i is on line i + 2."""
    lines = (",".join([f"{row[0]:.4f}", *(f"{value:.{decimals}f}" for value in row[1:])]) for row in rows)
    return "\n".join([header, *lines, ""])


@dataclass
class Ball:
    position: np.ndarray
    velocity: np.ndarray
    tick: int = 0

    def turn(self, degrees):
        turned = complex(*self.velocity[:2]) * np.exp(1j * math.radians(degrees))
        self.velocity[:2] = turned.real, turned.imag


def box(seed=0, rows=1500, axes=2, force=lambda ball: 0, keeps=1.0, meddle=lambda ball: None):
    """Rows of time and position. Both ends of x send the ball off anew, and the rest are mirroring walls."""
    chance, size = random.Random(seed), SIZE[:axes]

    def launch(side):
        sideways = (chance.choice([-1, 1]) * chance.uniform(80, 220) for _ in range(axes - 1))
        return np.array([side * chance.uniform(220, 320), *sideways])

    ball, log = Ball(size / 2, launch(1)), []
    for ball.tick in range(rows):
        log.append((ball.tick / 60, *ball.position))
        meddle(ball)
        ball.velocity = ball.velocity + np.array(force(ball)) / 60
        ball.position = ball.position + ball.velocity / 60
        for axis, place in enumerate(ball.position):
            if not 0 <= place <= size[axis] and (place < 0) == (ball.velocity[axis] < 0):
                ball.position[axis] = -place if place < 0 else 2 * size[axis] - place
                ball.velocity[axis] *= -keeps
                if axis == 0:
                    ball.velocity = launch(math.copysign(1, ball.velocity[0]))
    return log


def turning_at(tick, degrees=20):
    return lambda ball: ball.turn(degrees) if ball.tick == tick else None


def open_flight(rows, after):
    """The first row from `after` at which the ball is well inside the field."""
    return next(
        at for at in range(after, len(rows)) if (abs(rows[at][1:3] - SIZE[:2] / 2) < SIZE[:2] / 3).all()
    )


def breakout(seed=0, rows=3000):
    """A paddle at y = 20 steers the ball into rows of bricks, between two walls and under a ceiling."""
    chance = random.Random(seed)
    bricks = {(column, row) for column in range(1, 9) for row in range(14, 18)}
    x, y, vx, vy, log = 300.0, 100.0, 130.0, 270.0, []
    for tick in range(rows):
        log.append((tick / 60, x, y))
        last_column, x, y = int(x // 60), x + vx / 60, y + vy / 60
        if (cell := (int(x // 60), int(y // 20))) in bricks:
            bricks.remove(cell)
            vx, vy = (-vx, vy) if cell[0] != last_column else (vx, -vy)
        vx = abs(vx) if x < 0 else -abs(vx) if x > 600 else vx
        vy = -abs(vy) if y > 400 else vy
        if y < 20 and vy < 0:
            angle = chance.uniform(-1, 1)
            vx, vy = 300 * math.sin(angle), 300 * math.cos(angle)
    return log


def air_hockey(seed=0, rows=3000):
    """Rows of time, puck and two mallets. The puck has drag, and the walls keep 90% of its speed."""
    chance = random.Random(seed)
    puck, velocity, mallets, log = (
        300 + 200j,
        200 * np.exp(1j * chance.uniform(0.3, 1)),
        [80 + 200j, 520 + 200j],
        [],
    )
    for tick in range(rows):
        log.append((tick / 60, *(part for at in (puck, *mallets) for part in (at.real, at.imag))))
        velocity *= 0.995
        puck += velocity / 60
        for end, mallet in enumerate(mallets):
            wanted = (
                puck if (puck.real > 300) == end and 60 < puck.real < 540 else complex(80 + 440 * end, 200)
            )
            mallets[end] = mallet = mallet + (wanted - mallet) * min(3 / (abs(wanted - mallet) + 1e-9), 1)
            if abs(puck - mallet) < 40:
                normal = np.exp(1j * (np.angle(puck - mallet) + chance.uniform(-0.2, 0.2)))
                puck, velocity = mallet + 40 * normal, 400 * normal
        if not 0 < puck.real < 600 and (puck.real < 0) == (velocity.real < 0):
            velocity = complex(-0.9 * velocity.real, velocity.imag)
        if not 0 < puck.imag < 400 and (puck.imag < 0) == (velocity.imag < 0):
            velocity = complex(velocity.real, -0.9 * velocity.imag)
        puck = complex(min(max(puck.real, 0), 600), min(max(puck.imag, 0), 400))
    return log


def interpolated(rows, every):
    """As a client draws them, which is sent one row in `every`."""
    time, *axes = np.array(rows).T
    return list(zip(time, *(np.interp(time, time[::every], axis[::every]) for axis in axes), strict=True))[
        :-every
    ]
