"""`rayscope fit`"""

from dataclasses import fields
from pathlib import Path

import click
from msgspec import structs

from rayscope.errors import InputError
from rayscope.hits.fit import fit_zones
from rayscope.hits.zone import Zone
from rayscope.scene.model import Scene
from rayscope.scene.opening import Opened, is_scene
from rayscope.scene.reports import zones_report
from rayscope.scene.resolve import Setup, resolve
from rayscope.scene.rig_tables import ZoneSettings
from rayscope.scene.writing import moved, write_scene
from rayscope.values import counted
from rayscope_ui.cli.options import FILE, json_option
from rayscope_ui.cli.output import print_json, print_table, print_warnings
from rayscope_ui.cli.rig_options import takes_rig

_COLUMNS = ("index", "bone", "type", "shape", "radius", "height", "offset", "rotation", "multiplier")


@click.command("fit")
@takes_rig
@click.option("-o", "--output", type=FILE, required=True, metavar="SCENE", help="The .toml file to write.")
@click.option("--force", is_flag=True, help="Replace that file, or the zones that it holds.")
@json_option
def command(opened: Opened, setup: Setup, output: Path, force: bool, as_json: bool) -> None:
    """Starter zones for a bare skeleton, written to a scene.

    Zones that the files already have are switched off in the scene. The game's files do not change.
    """
    if not is_scene(output):
        raise InputError("a scene's name must end in .toml", output)
    in_place = opened.path is not None and opened.path.resolve() == output.resolve()
    if not force and output.exists() and (setup.settings.zones or not in_place):
        cause = "it has zones already" if in_place else "it exists already"
        raise InputError(f"{cause}; name another file, or add --force", output)
    scene = _fitted(setup)
    body = resolve(scene, setup.files).body
    write_scene(moved(scene, opened.folder, output.parent), output, opened.text)
    if replaced := len(setup.body.zones):
        print_warnings([f"in this scene the new zones replace the rig's {counted(replaced, 'zone')}"])
    zones = zones_report(body)
    if as_json:
        print_json({"scene": str(output), "zones": zones})
        return
    print_table(_COLUMNS, ([zone[column] for column in _COLUMNS] for zone in zones))
    click.echo(f"Wrote {counted(len(body.zones), 'zone')} to {output}")


def _fitted(setup: Setup) -> Scene:
    zone_set, character = setup.zone_set, setup.character
    key = zone_set.key(setup.zone_sets)
    bounds = {zone.index for zone in character.zones if zone.bounds}
    own = zone_set.entries(setup.settings, setup.zone_sets)
    zones = fit_zones(character.rig, zone_set.kind, zone_set.next_index([]), character.squared_radius)
    entries = (
        *(entry for entry in setup.settings.zones if entry not in own or entry.index in bounds),
        *(
            ZoneSettings(index=old.index, zone_set=key, deleted=True)
            for old in zone_set.zones
            if old.index not in bounds
        ),
        *(_entry(zone, key) for zone in zones),
    )
    view = structs.replace(setup.scene.view, zones=())
    return structs.replace(setup.scene, rig=structs.replace(setup.settings, zones=entries), view=view)


def _entry(zone: Zone, zone_set: str | None) -> ZoneSettings:
    """The values that a designer will tune, and any others that are not the default."""
    always = ("shape", "radius", "height", "offset", "multiplier")
    names = [
        each.name for each in fields(zone) if each.name in always or getattr(zone, each.name) != each.default
    ]
    return ZoneSettings(zone_set=zone_set, **{name: getattr(zone, name) for name in names if name != "kind"})
