"""`rayscope match`"""

import click

from rayscope.hits.match import MISSES, THIN_AIR, Areas
from rayscope.hits.match_report import ClipMatch, MatchReport, match_report
from rayscope.reports import plain
from rayscope.scene.opening import Opened
from rayscope.scene.resolve import Setup
from rayscope.values import Vec3, counted, figures
from rayscope_ui.cli.options import VEC3, json_option
from rayscope_ui.cli.output import print_json, print_line, print_table, progress_bar
from rayscope_ui.cli.rig_options import takes_rig, warn_without_zones

_SHARES = ("% overlap", f"% {MISSES}", f"% {THIN_AIR}")


@click.command("match")
@takes_rig
@click.option("--direction", type=VEC3, help="The way that the rays fly.  [default: the mean of level ones]")
@click.option("--all-clips", is_flag=True, help="Measure each clip, and name its worst frames.")
@json_option
def command(_opened: Opened, setup: Setup, direction: Vec3 | None, all_clips: bool, as_json: bool) -> None:
    """How well the zones match the character that the player sees."""
    with progress_bar("Measuring") as progress:
        report = match_report(setup.body, setup.options(), direction, all_clips, progress)
    warn_without_zones(setup)
    if as_json:
        print_json(plain(report))
    else:
        _print_report(report, setup)


def _percentages(areas: Areas) -> list[float]:
    return [round(100 * share, 1) for share in areas.shares]


def _clip_row(clip: ClipMatch) -> list[object]:
    frames = str(clip.frames) if clip.measured == clip.frames else f"{clip.measured} of {clip.frames}"
    worst = ", ".join(f"{each.frame} ({each.overlap:.0%})" for each in clip.worst)
    return [clip.name, frames, *_percentages(clip), clip.head and _percentages(clip.head)[0], worst]


def _print_report(report: MatchReport, setup: Setup) -> None:
    clips, clip = report.clips or [], setup.clip
    if clips:
        print_table(("clip", "frames", *_SHARES, "% head overlap", "worst frames"), map(_clip_row, clips))
    print_table(
        ("", *_SHARES),
        ((name, *_percentages(areas)) for name, areas in (("body", report), ("head", report.head)) if areas),
    )
    pose = f'frame {clip.frame_at(setup.time)} of "{clip.name}"' if clip else "the reference pose"
    first, *others = report.directions
    seen = f"from {len(report.directions)} level directions" if others else f"along {figures(first, 3)}"
    print_line(
        f"Shares of mesh and zones together, in {counted(len(clips), 'clip') if clips else pose}, {seen}."
    )
    for each in report.unchecked:
        print_line(f"Not checked: {each.kind}, as {each.why}.")
    if report.rests_on:
        print_line(f"Rests on {'; '.join(report.rests_on)}.")
