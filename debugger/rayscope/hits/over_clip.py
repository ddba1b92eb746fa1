"""One shot on every frame of a clip."""

import numpy as np

from rayscope.geometry.ray import Ray
from rayscope.geometry.solids import Indices
from rayscope.hits.character import Character
from rayscope.hits.damage import hit_order
from rayscope.hits.headshot import check_shot
from rayscope.hits.options import TraceOptions
from rayscope.hits.trace import crossings
from rayscope.progress import Progress, unwatched
from rayscope.rig.clip import Clip

NOTHING = -1
HEAD_SHOT = -2
"""For a class that has the head check and no zones."""


def zones_over_clip(
    character: Character, clip: Clip, ray: Ray, options: TraceOptions, progress: Progress = unwatched
) -> Indices:
    """(frames,): the index of the zone that the ray meets first."""
    found = np.full(clip.frames, NOTHING)
    for frame in range(clip.frames):
        progress(frame / clip.frames)
        body = character.body(clip, clip.time_of(frame))
        entries, _ = crossings(body, options.test, ray.origin[None], ray.direction[None], ray.length)
        if not np.isnan(entries).all():
            found[frame] = body.zones[hit_order(entries)[0, 0]].index
        elif not body.zones and check_shot(body, ray, options).hit:
            found[frame] = HEAD_SHOT
    return found
