"""`rayscope match`"""

from pathlib import Path

import click

from rayscope.errors import InputError
from rayscope.geometry.transforms import floats
from rayscope.hits.match import MISSES, THIN_AIR, Areas
from rayscope.hits.match_report import ClipMatch, MatchReport, match_report
from rayscope.reports import plain
from rayscope.rig.clip import Moment
from rayscope.scene.opening import Opened
from rayscope.scene.resolve import Setup
from rayscope.values import Vec3, counted, figures
from rayscope_ui.cli.options import FILE, VEC3, json_option
from rayscope_ui.cli.output import (
    print_json,
    print_line,
    print_table,
    progress_bar,
    require_replaceable,
    write_output,
)
from rayscope_ui.cli.rig_options import takes_rig, warn_without_zones
from rayscope_ui.qt_setup import pin_environment, require_qt

_MAP_PIXELS = (1080, 720)
_SHARES = ("% overlap", f"% {MISSES}", f"% {THIN_AIR}")


@click.command("match")
@takes_rig
@click.option("--direction", type=VEC3, help="The way that the rays fly.  [default: the mean of level ones]")
@click.option("--all-clips", is_flag=True, help="Measure each clip, and name its worst frames.")
@click.option(
    "-o", "--output", type=FILE, metavar="PNG", help="Save the map; with --all-clips, the worst frame's."
)
@json_option
def command(
    _opened: Opened, setup: Setup, direction: Vec3 | None, all_clips: bool, output: Path | None, as_json: bool
) -> None:
    """How well the zones match the character that the player sees."""
    if output:
        if output.suffix.lower() != ".png":
            raise InputError("the map's name must end in .png", output)
        require_replaceable(output, setup.sources)
    with progress_bar("Measuring") as progress:
        report = match_report(setup.body, setup.options(), direction, all_clips, progress)
    warn_without_zones(setup)
    shown = _worst_moment(report, setup)
    if output:
        write_output(output, _map_png(setup, shown, report.directions[0]), setup.sources)
    if as_json:
        print_json(plain(report))
        return
    _print_report(report, setup)
    if output:
        print_line(f"Wrote {output}: {_pose_name(shown)}, seen along {figures(report.directions[0], 3)}.")


def _worst_moment(report: MatchReport, setup: Setup) -> Moment:
    if not report.clips:
        return setup.clip, setup.time
    worst = min(report.clips, key=lambda each: each.worst[0].overlap)
    clip = setup.character.rig.clip(worst.name)
    return clip, clip.time_of(worst.worst[0].frame)


def _map_png(setup: Setup, moment: Moment, direction: list[float]) -> bytes:
    pin_environment()
    require_qt()
    from rayscope_ui.capture.images import png_bytes
    from rayscope_ui.hits.camera import Camera
    from rayscope_ui.hits.picture import framed, picture_image
    from rayscope_ui.hits.snapshot import Picture, Snapshot
    from rayscope_ui.shell.application import application

    application(pinned=True)
    picture = Picture(snapshot=Snapshot(setup, moment, None), match=setup.scene.view.match or "body")
    camera = Camera(setup.character.rig, 0, 0, floats((0, 0, 0)), 1, _MAP_PIXELS)
    return png_bytes(picture_image(picture, framed(picture, camera.looking_along(floats(direction)))))


def _pose_name(moment: Moment) -> str:
    clip, time = moment
    return f'frame {clip.frame_at(time)} of "{clip.name}"' if clip else "the reference pose"


def _percentages(areas: Areas) -> list[float]:
    return [round(100 * share, 1) for share in areas.shares]


def _clip_row(clip: ClipMatch) -> list[object]:
    frames = str(clip.frames) if clip.measured == clip.frames else f"{clip.measured} of {clip.frames}"
    worst = ", ".join(f"{each.frame} ({each.overlap:.0%})" for each in clip.worst)
    return [clip.name, frames, *_percentages(clip), clip.head and _percentages(clip.head)[0], worst]


def _print_report(report: MatchReport, setup: Setup) -> None:
    clips = report.clips or []
    if clips:
        print_table(("clip", "frames", *_SHARES, "% head overlap", "worst frames"), map(_clip_row, clips))
    print_table(
        ("", *_SHARES),
        ((name, *_percentages(areas)) for name, areas in (("body", report), ("head", report.head)) if areas),
    )
    poses = counted(len(clips), "clip") if clips else _pose_name((setup.clip, setup.time))
    first, *others = report.directions
    seen = f"from {len(report.directions)} level directions" if others else f"along {figures(first, 3)}"
    print_line(f"Shares of mesh and zones together, in {poses}, {seen}.")
    for each in report.unchecked:
        print_line(f"Not checked: {each.kind}, as {each.why}.")
    if report.rests_on:
        print_line(f"Rests on {'; '.join(report.rests_on)}.")
