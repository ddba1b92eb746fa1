"""`rayscope render`"""

import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args

import click

from rayscope.errors import InputError
from rayscope.scene.model import Tab
from rayscope.values import Vec2
from rayscope_ui.capture.take import DEFAULT_FPS, DEFAULT_SECONDS, MOST_FPS, Take
from rayscope_ui.cli.options import FILE, NUMBER, SIZE, json_option
from rayscope_ui.cli.output import (
    FOUND_SOMETHING,
    print_json,
    print_line,
    print_lines,
    print_warnings,
    progress_bar,
    require_replaceable,
    write_output,
)
from rayscope_ui.cli.rig_options import pose_options
from rayscope_ui.qt_setup import pin_environment, require_qt

if TYPE_CHECKING:
    from rayscope_ui.capture.findings import AnyFinding
    from rayscope_ui.shell.window import Window


@click.command("render")
@click.argument("files", nargs=-1, type=FILE, metavar="[FILE]...")
@click.option(
    "-o",
    "--output",
    type=FILE,
    required=True,
    metavar="FILE",
    help="A picture (.png) or an animation (.gif).",
)
@click.option("--tab", type=click.Choice(get_args(Tab), case_sensitive=False), help="[default: the files']")
@click.option("--view", metavar="NAME", help="One view in place of the whole window.")
@click.option("--size", type=SIZE, default="1280x720", show_default=True, help="Of the window.")
@click.option(
    "--theme", type=click.Choice(["light", "dark"], case_sensitive=False), default="light", show_default=True
)
@pose_options
@click.option("--finding", "number", type=int, metavar="N", help="Show this one, as `report` numbers them.")
@click.option(
    "--seconds", type=NUMBER, help=f"Of the timeline, for a GIF.  [default: up to {DEFAULT_SECONDS:g}]"
)
@click.option("--fps", type=int, help=f"A GIF's frames a second, up to {MOST_FPS}.  [default: {DEFAULT_FPS}]")
@click.option("--speed", type=NUMBER, help="Of a GIF: 0.25 is slow motion.  [default: 1]")
@click.option(
    "--turn", type=NUMBER, metavar="DEGREES", help="How far a GIF's camera goes round the character."
)
@click.option("--baseline", type=FILE, metavar="PNG", help="Compare with this picture.")
@click.option("--tolerance", type=NUMBER, default=0.0, help="The share of pixels that may differ, 0 to 1.")
@click.option("--update", is_flag=True, help="Make this picture the baseline.")
@json_option
def command(
    files: tuple[Path, ...],
    output: Path,
    tab: Tab | None,
    view: str | None,
    size: Vec2,
    theme: Literal["light", "dark"],
    clip: str | None,
    frame: int | None,
    time: float | None,
    number: int | None,
    baseline: Path | None,
    tolerance: float,
    update: bool,
    as_json: bool,
    **filming: Any,
) -> None:
    """Draw the real window, or one view of it, with no display.

    A GIF records the clip, flight, rally or log: from --frame or --time, or round a --finding.
    """
    filming = {name: value for name, value in filming.items() if value is not None}
    is_gif, take = output.suffix.lower() == ".gif", Take(view=view, **filming)
    if not is_gif and output.suffix.lower() != ".png":
        raise InputError("the picture's name must end in .png, or in .gif for an animation", output)
    if filming and not is_gif:
        raise InputError(f"--{next(iter(filming))} is for an animation, whose name ends in .gif")
    if is_gif and baseline:
        raise InputError("a baseline is compared with a picture, whose name ends in .png")
    if number is not None and (frame, time) != (None, None):
        raise InputError("a finding has its own instant, so leave out --frame and --time")
    if not 0 <= tolerance <= 1:
        raise InputError("--tolerance is the share of pixels that may differ, from 0 to 1")
    if baseline is None and (update or tolerance):
        raise InputError("--update and --tolerance need --baseline")
    if frame is not None and time is not None:
        raise InputError("give --frame or --time, not both")
    require_replaceable(output, files)
    pin_environment()
    require_qt()
    from rayscope_ui.capture.baseline import compare
    from rayscope_ui.capture.images import png_bytes
    from rayscope_ui.capture.screenshot import disposing, go_to, grab, pinned_window

    with disposing(pinned_window(files, tab, (round(size[0]), round(size[1])), theme)) as window:
        print_warnings(window.document.setup.warnings)
        go_to(window, view, clip, frame, time)
        finding = None
        if number is not None:
            from rayscope_ui.capture.findings import numbered_finding, show_finding

            finding = numbered_finding(window, number, one_clip=clip is not None)
            show_finding(window, finding)
        if is_gif:
            start = None if (frame, time) == (None, None) else window.tab().playback.time
            _record(window, replace(take, start=start), finding, output, as_json=as_json)
            return
        image = grab(window, view)
    result = baseline and compare(image, baseline, output, tolerance=tolerance, update=update)
    write_output(output, png_bytes(image), files)
    if as_json:
        report = {"output": str(output), "size": [image.width(), image.height()]}
        print_json(report | {"baseline": result.report() if result else None})
    elif result:
        print_lines(result.message)
    else:
        print_line(f"Wrote {output} ({image.width()}x{image.height()})")
    if result and not result.passed:
        sys.exit(FOUND_SOMETHING)


def _record(
    window: "Window", take: Take, finding: "AnyFinding | None", output: Path, *, as_json: bool
) -> None:
    from rayscope_ui.capture.animation import record

    with progress_bar("Recording") as progress:
        made = record(window, take, finding, progress)
    write_output(output, made.data)
    if as_json:
        span = {"frames": made.frames, "start": made.start, "end": made.end}
        print_json({"output": str(output), "size": list(made.size), "baseline": None, **span})
        return
    whole = window.tab().playback.duration
    part = f", from {made.start:.2f} to {made.end:.2f} s of {whole:.2f}" * (made.end - made.start < whole)
    print_line(f"Wrote {output} ({made.size[0]}x{made.size[1]}, {made.frames} frames{part})")
