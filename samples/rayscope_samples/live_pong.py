"""A Pong that plays itself, with a bug in its walls. It prints its log, or sends it to the URL given.

python -m rayscope_samples.live_pong | rayscope -
"""

import math
import random
from collections.abc import Iterator

from rayscope_samples.running import Message, run

WIDTH, HEIGHT, SPEED = 400, 300, 400


def play(seed: int = 3) -> Iterator[tuple[float, Message]]:
    chance = random.Random(seed)
    t, x, y, paddles = 0.0, WIDTH / 2, HEIGHT / 2, [HEIGHT / 2, HEIGHT / 2]
    vx, vy = SPEED * 0.8, SPEED * 0.6
    while True:
        # Now and then a frame takes long, as in any game.
        dt = 3 / 60 if chance.random() < 0.06 else 1 / 60
        t, x, y = t + dt, x + vx * dt, y + vy * dt

        # The bug: after a long frame the ball is so deep in the wall that it is still there on the next,
        # and is turned back into it. The cure: `if (y < 0 and vy < 0) or (y > HEIGHT and vy > 0)`.
        if y < 0 or y > HEIGHT:
            vy = -vy

        side = int(vx > 0)
        paddles[side] += max(-400 * dt, min(y - paddles[side], 400 * dt))
        if (x < 0 and vx < 0) or (x > WIDTH and vx > 0):
            x = 2 * WIDTH * side - x
            angle = chance.uniform(0.75, 1) * chance.choice([-1, 1])
            vx, vy = math.copysign(SPEED * math.cos(angle), -vx), SPEED * math.sin(angle)
        ball = {"x": round(x, 2), "y": round(y, 2)}
        left, right = (round(paddle, 1) for paddle in paddles)
        yield dt, {"t": round(t, 4), "ball": ball, "left_paddle_y": left, "right_paddle_y": right}


if __name__ == "__main__":
    run(play())
