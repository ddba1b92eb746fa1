"""`rayscope pose`"""

import click

from rayscope.scene.opening import Opened
from rayscope.scene.reports import pose_report
from rayscope.scene.resolve import Setup
from rayscope_ui.cli.options import json_option
from rayscope_ui.cli.output import print_json, print_table
from rayscope_ui.cli.rig_options import takes_rig

_COLUMNS = {
    "bones": ("name", "parent", "position"),
    "zones": ("index", "bone", "shape", "type", "centre", "multiplier", "bounds"),
    "clips": ("name", "frames", "rate"),
}


@click.command("pose")
@takes_rig
@json_option
def command(_opened: Opened, setup: Setup, as_json: bool) -> None:
    """A rig's bones, zones and clips in one pose."""
    report = pose_report(setup)
    if as_json:
        print_json(report)
        return
    if report["stand_in"]:
        click.echo("No skeleton was given, so this is the stand-in, which is approximate.\n")
    for name, columns in _COLUMNS.items():
        if report[name]:
            print_table(
                columns, ([item[column] for column in columns] for item in report[name]), name.title()
            )
