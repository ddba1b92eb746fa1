"""`rayscope coverage`"""

from pathlib import Path
from typing import get_args

import click

from rayscope.errors import InputError
from rayscope.hits.coverage import Coverage, coverage
from rayscope.hits.grid import DEFAULT_SIZE, MOST_SIZE
from rayscope.hits.reports import LegendEntry, coverage_report
from rayscope.reports import plain
from rayscope.scene.opening import Opened
from rayscope.scene.resolve import Setup
from rayscope.scene.view import CoverageColours
from rayscope.values import Vec3, figure
from rayscope_ui.cli.options import FILE, VEC3, json_option
from rayscope_ui.cli.output import print_json, print_line, print_table, write_output
from rayscope_ui.cli.rig_options import print_basis, takes_rig, warn_without_zones, weapon_options
from rayscope_ui.qt_setup import pin_environment, require_qt


@click.command("coverage")
@takes_rig
@click.option("--direction", type=VEC3, help="The way that the rays fly.  [default: at the body's front]")
@click.option(
    "--size", type=int, default=DEFAULT_SIZE, show_default=True, help=f"Pixels a side, up to {MOST_SIZE}."
)
@click.option("-o", "--output", type=FILE, metavar="PNG", help="Save the map.")
@click.option(
    "--colour",
    "--color",
    type=click.Choice(get_args(CoverageColours), case_sensitive=False),
    help="What the map's colours show.  [default: zone]",
)
@weapon_options
@json_option
def command(
    _opened: Opened,
    setup: Setup,
    direction: Vec3 | None,
    size: int,
    output: Path | None,
    colour: CoverageColours | None,
    as_json: bool,
) -> None:
    """The area in which parallel rays meet each zone first."""
    if output and output.suffix.lower() != ".png":
        raise InputError("the map's name must end in .png", output)
    heading = -setup.character.rig.forward + 0.0 if direction is None else direction
    result = coverage(setup.body, heading, setup.options(), size)
    warn_without_zones(setup)
    report = coverage_report(result)
    if output:
        report.legend = _saved(result, colour or setup.scene.view.coverage or "zone", output)
    if as_json:
        print_json(plain(report))
        return
    print_table(
        ("zone", "bone", "type", "area", "% of all", "damage", "shots to kill"),
        (
            (
                each.index,
                each.bone or each.name,
                each.type,
                float(f"{each.area:.4g}"),
                round(100 * each.share, 1),
                each.damage,
                each.shots_to_kill,
            )
            for each in report.zones
        ),
    )
    twice = result.overlap_area / (result.silhouette or 1.0)
    print_line(
        f"Silhouette {figure(result.silhouette, 4)} units²  ·  {twice:.1%} of it pays in several zones  ·  "
        f"{figure(result.mean_damage, 3)} damage on average"
    )
    print_basis(setup)
    if report.legend:
        print_line(f"Wrote {output}. Its colours:")
        for entry in report.legend:
            print_line(f"   {entry.colour}  {entry.label}")
        if result.overlap_area:
            print_line("   stripes  pays twice")


def _saved(result: Coverage, colours: CoverageColours, path: Path) -> list[LegendEntry]:
    """Saves the map, and gives its legend: the picture has a pixel for each ray, and no room for one."""
    pin_environment()
    require_qt()
    from rayscope_ui.capture.images import png_bytes
    from rayscope_ui.hits.coverage_image import coloured

    shown = coloured(result, colours)
    write_output(path, png_bytes(shown.image))
    return [LegendEntry(ink.name(), f"{shown.title}: {label}") for ink, label in shown.legend]
