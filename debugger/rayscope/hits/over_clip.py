"""One shot, or the match of zones and mesh, on the frames of a clip."""

import numpy as np

from rayscope.geometry.ray import Ray
from rayscope.geometry.transforms import Floats
from rayscope.hits.character import Character
from rayscope.hits.match import Areas, Score, mean_match
from rayscope.hits.options import TraceOptions
from rayscope.hits.targets import targets
from rayscope.hits.zone import Zone
from rayscope.progress import Progress, unwatched
from rayscope.rig.clip import Clip

MOST_FRAMES_MATCHED = 120
_MAP_SIZE = 128
"""It gives a mean over the level directions to about 0.3%."""
_WORST = 3


def zones_over_clip(
    character: Character, clip: Clip, ray: Ray, options: TraceOptions, progress: Progress = unwatched
) -> list[Zone | None]:
    """The zone that the ray meets first in each frame."""
    found = []
    for frame in range(clip.frames):
        progress(frame / clip.frames)
        aim = targets(character.body(clip, clip.time_of(frame)), options)
        row = aim.hits(ray.origin[None], ray.direction[None], ray.length).first_rows[0]
        found.append(aim.zones[row] if row >= 0 else None)
    return found


def match_over_clip(
    character: Character,
    clip: Clip,
    options: TraceOptions,
    progress: Progress = unwatched,
    directions: Floats | None = None,
    most: int = MOST_FRAMES_MATCHED,
) -> dict[int, Score]:
    """By frame, in order. Of a longer clip, `most` frames are spread evenly from its first to its last."""
    scores = {}
    for frame in np.linspace(0, clip.frames - 1, min(clip.frames, most)).round().astype(int).tolist():
        progress(frame / clip.frames)
        scores[frame] = mean_match(character.body(clip, clip.time_of(frame)), options, directions, _MAP_SIZE)
    return scores


def worst_frames(areas: dict[int, Areas]) -> list[int]:
    """The worst first. Each is the bottom of its own dip, and not the neighbour of a worse frame."""
    frames, overlaps = list(areas), np.array([each.overlap for each in areas.values()])
    around = np.pad(overlaps, 1, constant_values=np.inf)
    dips = np.flatnonzero((overlaps < around[:-2]) & (overlaps <= around[2:]))
    return [frames[place] for place in sorted(dips, key=overlaps.__getitem__)[:_WORST]]
