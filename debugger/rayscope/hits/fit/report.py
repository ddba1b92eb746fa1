"""How well fitted zones match the mesh, on frames that the fit did not see."""

from msgspec import Struct

from rayscope.hits.character import Character
from rayscope.hits.fit.poses import Poses
from rayscope.hits.match import LEVEL_DIRECTIONS, Areas, Score, level_directions, mean_match, shown_mesh
from rayscope.hits.options import TraceOptions
from rayscope.progress import Progress
from rayscope.rig.anatomy import anatomy
from rayscope.values import counted

_SIZE = 192
"""Rays along a side of each picture."""


class FitReport(Struct, frozen=True):
    """Without a mesh nothing is measured, and both matches are None."""

    match: Areas | None
    head: Areas | None
    unseen_frames: int
    """How many they are the mean of. With none, they are of the poses that were fitted to."""
    rests_on: list[str]

    @property
    def summary(self) -> str:
        if self.match is None:
            return ""
        overlap, missed, air = self.match.shares
        head = f", the head {self.head.overlap:.0%}" if self.head else ""
        unseen = f"{counted(self.unseen_frames, 'frame')} that the fit did not see"
        where = unseen if self.unseen_frames else "the poses that were fitted to"
        return (
            f"Overlap {overlap:.0%}{head}, on {where}: "
            f"{missed:.0%} looks like a hit but misses, and {air:.0%} hits thin air"
        )


def unmeasured(character: Character) -> FitReport:
    basis = "the lengths of the bones and a usual build, since no mesh is shown"
    return FitReport(None, None, 0, [basis, *character.rests_on[: character.rig.stand_in]])


def measured(character: Character, poses: Poses, progress: Progress) -> FitReport:
    """As `match` measures. With many frames, each is seen from every other level direction."""
    judged, directions, scores = poses.judged or poses.fitted, level_directions(character.rig), []
    every = 2 if len(judged) > LEVEL_DIRECTIONS else 1
    for place, pose in enumerate(judged):
        progress(place / len(judged))
        scores.append(
            mean_match(character.in_pose(pose), TraceOptions(), directions[place % every :: every], _SIZE)
        )
    mean, mesh, clips = Score.mean(scores), shown_mesh(character), len(character.rig.clips)
    frames = f"{counted(len(poses.fitted) - 1, 'frame')} of {poses.clips} of {counted(clips, 'clip')}"
    rests_on = [
        f"a fit to the reference pose {f'and {frames}' if poses.clips else 'alone, as no clip plays'}",
        f"level shots at the {counted(len(mesh.faces), 'triangle')} that are shown",
    ]
    body = anatomy(character.rig.skeleton)
    if "head" in body.parts and body.tree.named_parts[head := body.parts.index("head")] != "head":
        rests_on.append(f"a guess from the skeleton's build that {body.tree.names[head]} is the head")
    return FitReport(mean.body, mean.head, len(poses.judged), rests_on)
