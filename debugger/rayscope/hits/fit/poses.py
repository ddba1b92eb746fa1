"""The frames that a fit learns from, and others on which it is judged."""

from dataclasses import dataclass, replace

from rayscope.errors import InputError
from rayscope.progress import Progress
from rayscope.rig.clip import Clip
from rayscope.rig.rig import Pose, Rig

FITTED = 32
JUDGED = 12
_GOLDEN = (5**0.5 - 1) / 2
"""Steps of this share round a circle never repeat, and stay evenly spread however many are taken."""


@dataclass(frozen=True, eq=False)
class Poses:
    fitted: list[Pose]
    """The reference pose first."""
    judged: list[Pose]
    """Of frames that are not among the fitted, if the clips have any."""
    clips: int
    """How many clips the fitted ones come from."""
    warnings: tuple[str, ...]


def spread(step: int) -> float:
    """The shares 0 to 1 in an order that fills them evenly."""
    return (0.5 + step * _GOLDEN) % 1


def choose_poses(rig: Rig, progress: Progress) -> Poses:
    """Every clip counts the same, however long. Of very many, only an even choice is read."""
    rig = replace(rig, joints={})
    clips, warnings = list(rig.clips), []
    taken: dict[tuple[Clip, int], Pose] = {}
    # Ten tries for each, since short clips soon have no new frame to give.
    for step in range(10 * (FITTED + JUDGED)):
        progress(len(taken) / (FITTED + JUDGED))
        if not clips or len(taken) == FITTED + JUDGED:
            break
        clip = clips[int(spread(step) * len(clips))]
        moment = clip, int((step * 2**0.5) % 1 * clip.frames)
        try:
            rig.require_playable(clip)
            taken[moment] = taken.get(moment) or rig.pose(clip, clip.time_of(moment[1]))
        except InputError as error:
            clips.remove(clip)
            warnings.append(f'the fit leaves out the clip "{clip.name}": {error}')
    poses = list(taken.values())
    count = len(poses) - len(poses) * JUDGED // (FITTED + JUDGED)
    used = {clip for clip, _ in list(taken)[:count]}
    return Poses([rig.pose(), *poses[:count]], poses[count:], len(used), tuple(warnings))
