"""Where logged shots met the body, each held by a bone, so that all can be shown on any one pose."""

from dataclasses import dataclass, replace

import numpy as np

from rayscope.geometry.transforms import Floats, Indices, floats
from rayscope.hits.crossings import Flags
from rayscope.hits.logged import LoggedShots
from rayscope.rig.rig import Pose

MOST_MARKS = 200


@dataclass(frozen=True, eq=False)
class Marks:
    bones: Indices
    offsets: Floats
    """(n, 3) in each bone's space."""
    hits: Flags
    """By our trace."""
    disagree: Flags

    def on(self, pose: Pose) -> Floats:
        """(n, 3) in the world."""
        return floats(
            pose.positions[self.bones] + (pose.rotations[self.bones] @ self.offsets[..., None])[..., 0]
        )


def marks_of(comparison: LoggedShots) -> Marks:
    """Of the latest shots, those that disagree first: where each enters, or passes a zone most closely."""
    rows = sorted(comparison.rows, key=lambda row: (row.agrees is False, row.shot.line))[-MOST_MARKS:]
    bones, offsets, hits, disagree = [], [], [], []
    for row, trace in zip(rows, replace(comparison, rows=tuple(rows)).traces(), strict=True):
        if passings := trace.hits or trace.misses:
            point = trace.ray.at(trace.hits[0].entry) if trace.hits else trace.misses[0].gap[0]
            anchor, pose = comparison.character.anchors.get(passings[0].zone.bone), trace.body.pose
            bones.append(bone := anchor.bone if anchor else 0)
            offsets.append((point - pose.positions[bone]) @ pose.rotations[bone])
            hits.append(bool(trace.hits))
            disagree.append(row.agrees is False)
    flags = np.array(hits, bool), np.array(disagree, bool)
    return Marks(np.array(bones, np.intp), floats(offsets).reshape(-1, 3), *flags)
