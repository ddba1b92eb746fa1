"""`rayscope render`"""

import sys
from pathlib import Path
from typing import Literal, get_args

import click

from rayscope.errors import InputError
from rayscope.scene.model import Tab
from rayscope.values import Vec2
from rayscope_ui.cli.options import FILE, NUMBER, SIZE, json_option
from rayscope_ui.cli.output import (
    FOUND_SOMETHING,
    print_json,
    print_line,
    print_lines,
    print_warnings,
    require_replaceable,
    write_output,
)
from rayscope_ui.cli.rig_options import pose_options
from rayscope_ui.qt_setup import pin_environment, require_qt


@click.command("render")
@click.argument("files", nargs=-1, type=FILE, metavar="[FILE]...")
@click.option("-o", "--output", type=FILE, required=True, metavar="PNG", help="Where to write the picture.")
@click.option("--tab", type=click.Choice(get_args(Tab), case_sensitive=False), help="[default: the files']")
@click.option("--view", metavar="NAME", help="One view in place of the whole window.")
@click.option("--size", type=SIZE, default="1280x720", show_default=True, help="Of the window.")
@click.option(
    "--theme", type=click.Choice(["light", "dark"], case_sensitive=False), default="light", show_default=True
)
@pose_options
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
    baseline: Path | None,
    tolerance: float,
    update: bool,
    as_json: bool,
) -> None:
    """Draw the real window, or one view of it, with no display."""
    if output.suffix.lower() != ".png":
        raise InputError("the picture's name must end in .png", output)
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
