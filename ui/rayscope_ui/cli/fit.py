"""`rayscope fit`"""

from pathlib import Path

import click

from rayscope.errors import InputError
from rayscope.formats.files import same_file
from rayscope.hits.reports import zones_report
from rayscope.reports import plain
from rayscope.scene.opening import Opened, is_scene
from rayscope.scene.resolve import Setup, resolve
from rayscope.scene.writing import moved, scene_text, write_scene
from rayscope.scene.zone_edits import with_fitted
from rayscope.values import counted
from rayscope_ui.cli.options import FILE, json_option
from rayscope_ui.cli.output import print_json, print_line, print_table, print_warnings, write_output
from rayscope_ui.cli.rig_options import takes_rig

_COLUMNS = ("index", "bone", "type", "shape", "radius", "height", "offset", "rotation", "multiplier")


@click.command("fit")
@takes_rig
@click.option("-o", "--output", type=FILE, required=True, metavar="SCENE", help="The .toml file to write.")
@click.option("--force", is_flag=True, help="Replace that file, or the zones that it holds.")
@json_option
def command(opened: Opened, setup: Setup, output: Path, force: bool, as_json: bool) -> None:
    """Starter zones for a bare skeleton, written to a scene.

    In the scene they replace any zones that the files have. The game's files do not change.
    """
    if not is_scene(output):
        raise InputError("a scene's name must end in .toml", output)
    in_place = opened.path is not None and same_file(opened.path, output)
    if not force and output.exists() and (setup.settings.zones or not in_place):
        cause = "it has zones already" if in_place else "it exists already"
        raise InputError(f"{cause}; name another file, or add --force", output)
    scene = with_fitted(setup)
    body = resolve(scene, setup.files).body
    scene = moved(scene, opened.folder, opened.folder_once_saved(output))
    if in_place:
        write_scene(scene, output, opened.text)
    else:
        write_output(output, scene_text(scene, opened.text).encode(), setup.sources)
    if replaced := len(setup.body.zones):
        print_warnings([f"in this scene the new zones replace the rig's {counted(replaced, 'zone')}"])
    zones = zones_report(body)
    if as_json:
        print_json({"scene": str(output), "zones": [*map(plain, zones)]})
        return
    print_table(_COLUMNS, ([getattr(zone, column) for column in _COLUMNS] for zone in zones))
    print_line(f"Wrote {counted(len(body.zones), 'zone')} to {output}")
