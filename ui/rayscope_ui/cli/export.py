"""`rayscope export`"""

from pathlib import Path

import click

from rayscope.scene.exporting import TARGETS, export
from rayscope.scene.opening import Opened
from rayscope.scene.resolve import Setup
from rayscope.values import counted
from rayscope_ui.cli.options import FILE, json_option
from rayscope_ui.cli.output import print_json, print_line, print_warnings, write_output
from rayscope_ui.cli.rig_options import takes_rig


@click.command("export")
@takes_rig
@click.option(
    "--to", "target", type=click.Choice(list(TARGETS), case_sensitive=False), required=True,
    help="A Godot scene, $hbox lines, an UnrealScript class, or JSON in the bones' space.",
)  # fmt: skip
@click.option("-o", "--output", type=FILE, required=True, help="The file to write.")
@json_option
def command(opened: Opened, setup: Setup, target: str, output: Path, as_json: bool) -> None:
    """Take the zones to another engine, and say what it cannot hold.

    They are written on their bones, so the pose makes no difference.
    """
    result = export(setup, target, output)
    for path, data in result.files.items():
        write_output(path, data, [*filter(None, [opened.path]), *setup.sources])
    print_warnings(result.notes)
    if as_json:
        written = [*map(str, result.files)]
        print_json(
            {
                "file": str(output),
                "to": target,
                "zones": result.zones,
                "written": written,
                "notes": result.notes,
            }
        )
    else:
        print_line(f"Wrote {counted(result.zones, 'zone')} to {output}. {TARGETS[target].next_step}".strip())
