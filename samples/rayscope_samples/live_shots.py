"""Shots at the walking ranger, from a game with a bug. It prints them, or sends them to the URL given.

The game is simulated: Rayscope's own trace stands in for its hit test.
"""

import random
from collections.abc import Iterator
from itertools import count

import numpy as np

from rayscope.geometry.ray import Ray
from rayscope.geometry.transforms import normalised
from rayscope.hits.trace import trace
from rayscope.scene.opening import open_scene
from rayscope_samples import sample_path
from rayscope_samples.running import Message, run

BETWEEN_SHOTS = 0.35
STALE_SECONDS = 0.15


def play() -> Iterator[tuple[float, Message]]:
    setup, chance = open_scene(sample_path("ranger")).setup(), random.Random(0)
    character = setup.character
    clip = character.rig.clip("walk")
    for number in count():
        time = round(number * BETWEEN_SHOTS % clip.duration, 3)
        aim = chance.choice(character.body(clip, time).solids.centres) + [
            chance.gauss(0, 0.04) for _ in "xyz"
        ]
        origin = aim + 4 * character.rig.forward + np.array([chance.uniform(-2, 2), chance.uniform(0, 1), 0])
        origin, direction = origin.round(3), normalised(aim - origin).round(5)

        # The bug: the hitboxes are tested where they were a moment ago, not where the player sees them.
        stale = character.body(clip, (time - STALE_SECONDS) % clip.duration)
        hits = trace(stale, Ray(origin, normalised(direction)), setup.options()).hits

        shot: Message = {
            "origin": origin.tolist(),
            "direction": direction.tolist(),
            "clip": "walk",
            "time": time,
        }
        yield BETWEEN_SHOTS, shot | {"zone": hits[0].zone.bone if hits else "miss"}


if __name__ == "__main__":
    run(play())
