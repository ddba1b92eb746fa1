"""A pinned window's timeline as an animation. Its clock is the count of frames, so the bytes repeat."""

from dataclasses import dataclass, replace

import numpy as np

from rayscope.errors import InputError
from rayscope.pong.diagnosis.results import LogFinding
from rayscope.progress import Progress, part_of, unwatched
from rayscope_ui.capture.findings import AnyFinding, show_finding
from rayscope_ui.capture.gif import Gif
from rayscope_ui.capture.images import to_pixels
from rayscope_ui.capture.screenshot import grab
from rayscope_ui.capture.take import DEFAULT_SECONDS, Take, require_within_limits
from rayscope_ui.hits.body_painting import body_middle
from rayscope_ui.hits.tab import HitsTab
from rayscope_ui.hits.viewport import Viewport
from rayscope_ui.playback import Playback
from rayscope_ui.shell.window import Window

_AROUND_FINDING = 3.0
_TURN_SECONDS = 4.0
_FINDING_MS, _END_MS = 1500, 700
"""The animation rests on a finding, and at the end of a flight or a log."""
_POSES_FRAMED = 12
_DRAWING_SHARE = 0.9


@dataclass(frozen=True)
class Animation:
    data: bytes
    size: tuple[int, int]
    frames: int
    start: float
    end: float
    """Seconds on the timeline."""


def _span(take: Take, playhead: float, duration: float, finding: AnyFinding | None) -> tuple[float, float]:
    usual = _AROUND_FINDING if isinstance(finding, LogFinding) else DEFAULT_SECONDS * take.speed
    length = min(take.seconds or usual, duration)
    start = min(max(playhead - length / 2 * bool(finding), 0), duration - length)
    start = start if take.start is None else take.start
    if duration and not 0 <= start < duration:
        raise InputError(f"an animation must start before the timeline's end, at {duration:g} s")
    return start, min(start + length, duration)


def _frame_whole(viewport: Viewport, playback: Playback, start: float, end: float) -> None:
    """Makes room above and below for every pose, as of a jump. Sideways, the view follows by itself."""
    reached = []
    for time in np.linspace(end, start, _POSES_FRAMED).tolist():
        playback.seek(time)
        viewport.frame_all()
        camera = viewport.camera
        level = float(camera.target @ camera.rig.up_vector)
        reached += [level - camera.height / 2, level + camera.height / 2]
    low, high = min(reached), max(reached)
    target = camera.target + camera.rig.up_vector * ((low + high) / 2 - level)
    viewport.look(replace(camera, target=target, height=high - low))
    viewport.follow()


def record(
    window: Window, take: Take, finding: AnyFinding | None = None, progress: Progress = unwatched
) -> Animation:
    """With a `finding`, the window must show it already."""
    first = grab(window, take.view)
    tab = window.tab()
    playback, viewport = tab.playback, tab.viewport if isinstance(tab, HitsTab) else None
    if not viewport and take.turn is not None:
        raise InputError("the camera turns only round a character")
    if not (viewport or playback.duration):
        raise InputError("nothing moves here, so there is nothing to record")
    playhead = playback.time
    start, end = _span(take, playhead, playback.duration, finding)
    turn = take.turn if take.turn is not None else 0 if playback.duration else 360
    seconds = (end - start or take.seconds or _TURN_SECONDS) / take.speed
    require_within_limits(seconds * take.fps, first.width(), first.height())
    count = max(round(seconds * take.fps), 2)
    # A clip loops, so its last frame leads on to its first. A flight is seen to its end.
    shares = [frame / (count - (not viewport)) for frame in range(count)]
    rest = min(range(count), key=lambda at: abs(start + shares[at] * (end - start) - playhead))
    if isinstance(finding, LogFinding):
        tab.frame_all()

    if viewport and window.document.scene.view.camera.height is None:
        _frame_whole(viewport, playback, start, end)

    gif, turned = Gif(), 0.0
    for frame, share in enumerate(shares):
        progress(_DRAWING_SHARE * frame / count)
        rests = finding is not None and frame == rest
        playback.seek(playhead if rests else start + share * (end - start))
        if isinstance(tab, HitsTab) and turn:
            middle = body_middle(tab.model.snapshot.body)
            tab.viewport.look(tab.viewport.camera.orbited(turn * share - turned, 0, middle))
            turned = turn * share
        if rests and isinstance(finding, LogFinding):
            show_finding(window, finding)
        # A GIF counts in hundredths of a second.
        hundredths = round(100 * (frame + 1) / take.fps) - round(100 * frame / take.fps)
        waits = _FINDING_MS * rests + _END_MS * (frame == count - 1 and not viewport)
        gif.add(to_pixels(grab(window, take.view)), 10 * hundredths + waits)
        if rests and isinstance(finding, LogFinding):
            tab.frame_all()
    return Animation(gif.encoded(part_of(progress, _DRAWING_SHARE, 1)), gif.size, count, start, end)
