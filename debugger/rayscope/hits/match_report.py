"""The JSON of `match`."""

from msgspec import UNSET, UnsetType

from rayscope.errors import InputError
from rayscope.findings import Unchecked
from rayscope.geometry.ray import Ray
from rayscope.geometry.transforms import Floats
from rayscope.hits.character import Body
from rayscope.hits.match import Areas, Score, level_directions, mean_match, shown_mesh
from rayscope.hits.options import TraceOptions
from rayscope.hits.over_clip import MOST_FRAMES_MATCHED, match_over_clip, worst_frames
from rayscope.progress import Progress, part_of, unwatched
from rayscope.values import Vec3

_FRAMES_IN_ALL = 600
_LEAST_FRAMES = 8
"""Of each clip, however many share `_FRAMES_IN_ALL`."""


class Scored(Areas, frozen=True):
    head: Areas | None


class FrameMatch(Scored, frozen=True):
    frame: int


class ClipMatch(Scored, frozen=True):
    """The mean of the frames that were measured."""

    name: str
    frames: int
    measured: int
    worst: list[FrameMatch]


class MatchReport(Scored, frozen=True):
    """Of one pose, or with `clips` their mean."""

    directions: list[list[float]]
    rests_on: list[str]
    unchecked: list[Unchecked]
    clips: list[ClipMatch] | UnsetType = UNSET


def _scored(score: Score) -> tuple[float, float, float, float, Areas | None]:
    body = score.body
    return body.both, body.mesh_only, body.zones_only, body.overlap, score.head


def match_report(
    body: Body,
    options: TraceOptions,
    direction: Vec3 | None = None,
    all_clips: bool = False,
    progress: Progress = unwatched,
    frames: int = _FRAMES_IN_ALL,
) -> MatchReport:
    """Without a direction, the mean of the level ones. Without a clip that plays, of the body's own pose."""
    character = body.character
    mesh = shown_mesh(character)
    directions: Floats = (
        level_directions(character.rig) if direction is None else Ray.of((0, 0, 0), direction).direction[None]
    )
    clips = character.rig.clips if all_clips else ()
    most = min(max(frames // (len(clips) or 1), _LEAST_FRAMES), MOST_FRAMES_MATCHED)
    means, reports, unchecked = [], [], []
    for place, clip in enumerate(clips):
        own_progress = part_of(progress, place / len(clips), (place + 1) / len(clips))
        try:
            character.rig.require_playable(clip)
            scores = match_over_clip(character, clip, options, own_progress, directions, most)
        except InputError as error:
            unchecked.append(Unchecked(f'the clip "{clip.name}"', str(error)))
            continue
        means.append(Score.mean(list(scores.values())))
        dips = worst_frames({frame: score.body for frame, score in scores.items()})
        worst = [FrameMatch(*_scored(scores[frame]), frame) for frame in dips]
        reports.append(ClipMatch(*_scored(means[-1]), clip.name, clip.frames, len(scores), worst))
    score = Score.mean(means) if means else mean_match(body, options, directions)
    if score.head is None:
        unchecked.append(Unchecked("the head", "no bone that is known as a head holds any of the shown mesh"))
    hidden = [part.name for part, shown in zip(mesh.skin.parts, mesh.shown, strict=True) if not shown]
    rests_on = [
        *character.rests_on,
        *([f"the mesh without {_listed(hidden)}"] if hidden else []),
        *([] if character.format.covers_body else ["zones that are weak points, and not the whole target"]),
    ]
    return MatchReport(
        *_scored(score), directions.tolist(), rests_on, unchecked, reports if all_clips else UNSET
    )


def _listed(names: list[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if names[3:] else "")
