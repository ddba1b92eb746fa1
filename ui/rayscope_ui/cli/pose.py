"""`rayscope pose`"""

import click

from rayscope.hits.reports import pose_report
from rayscope.reports import plain
from rayscope.scene.opening import Opened
from rayscope.scene.resolve import Setup
from rayscope_ui.cli.options import json_option
from rayscope_ui.cli.output import print_json, print_line, print_table
from rayscope_ui.cli.rig_options import takes_rig

_COLUMNS = {
    "bones": ("name", "parent", "position"),
    "zones": ("index", "bone", "shape", "type", "group", "centre", "multiplier", "bounds"),
    "clips": ("name", "frames", "rate"),
}


@click.command("pose")
@takes_rig
@json_option
def command(_opened: Opened, setup: Setup, as_json: bool) -> None:
    """A rig's bones, zones and clips in one pose."""
    report = plain(pose_report(setup.body))
    if as_json:
        print_json(report)
        return
    if report["stand_in"]:
        print_line("No skeleton was given, so this is the stand-in, which is approximate.")
    for name, columns in _COLUMNS.items():
        if report[name]:
            used = [column for column in columns if any(item[column] is not None for item in report[name])]
            print_table(used, ([item[column] for column in used] for item in report[name]), name.title())
    if mesh := report["mesh"]:
        print_table(
            ("part", "triangles", "shown", "body group"), ([*part.values()] for part in mesh["parts"]), "Mesh"
        )
