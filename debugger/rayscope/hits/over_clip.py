"""One shot on every frame of a clip."""

from rayscope.geometry.ray import Ray
from rayscope.hits.character import Character
from rayscope.hits.options import TraceOptions
from rayscope.hits.targets import targets
from rayscope.hits.zone import Zone
from rayscope.progress import Progress, unwatched
from rayscope.rig.clip import Clip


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
