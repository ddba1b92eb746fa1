"""`rayscope edit`"""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import click

from rayscope.errors import InputError
from rayscope.formats.asset import Asset
from rayscope.formats.files import read_bytes, replace_file
from rayscope.formats.patch import Change, Patch, Stored, apply_patches
from rayscope.games.registry import read_asset
from rayscope.games.typed_edits import Settings, edit_class_values, edit_class_zone, edit_hitbox
from rayscope.hits.actor import PROPERTY_NAMES
from rayscope.scene.reading import read_scene
from rayscope.scene.rig_tables import RigSettings
from rayscope.scene.zone_sets import ZoneSet, chosen_set, zone_sets
from rayscope_ui.cli.options import FILE, json_option
from rayscope_ui.cli.output import print_json, print_table, print_warnings

_EDITABLE = (".uc", ".qc", ".qci")


def _split(_context: click.Context, _option: click.Parameter, texts: tuple[str, ...]) -> Settings:
    for text in texts:
        if "=" not in text:
            raise click.BadParameter(f'"{text}" is not KEY=VALUE')
    return [(key.strip(), value) for key, _, value in (text.partition("=") for text in texts)]


@click.command("edit")
@click.argument("file", type=FILE)
@click.option("--zone", type=int, metavar="N", help="The zone's index. Without it, keys are the class's.")
@click.option(
    "--set", "settings", metavar="KEY=VALUE", multiple=True, required=True, callback=_split,
    help="A value to change. Give it once for each.",
)  # fmt: skip
@click.option("--zones", "set_name", metavar="SET", help="hitpoints, areas or the name of a $hboxset.")
@click.option("-o", "--output", type=FILE, help="Write the changed file here, not in place.")
@click.option("--dry-run", is_flag=True, help="Print the diff and write nothing.")
@json_option
def command(
    file: Path,
    zone: int | None,
    settings: Settings,
    set_name: str | None,
    output: Path | None,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Change values in a .uc or .qc file, and no other byte.

    \b
    Hitpoints: radius, height, scale, offset, multiplier, bone, type
    Areas:     radius, height, scale, offset, strength, bone, class
    $hbox:     min, max, radius, group, bone, angles, name
    The class: HeadRadius, HeadHeight, HeadScale, Health, CollisionRadius…

    FILE may be a scene, which stands for the .uc or .qc file that it names.
    """
    files, rig = _editable(file)
    if zone is None:
        zone_set, game_file = None, _class_file(files)
        patches = edit_class_values(game_file.path, settings)
    else:
        zone_set = _set_with_zone(files, set_name or rig.zone_set, zone)
        game_file = zone_set.file or files[-1]
        if zone_set.kind == "hitbox":
            patches = edit_hitbox(game_file.path, zone_set.name, zone, settings)
        else:
            patches = edit_class_zone(game_file.path, zone_set.kind, zone, settings)
    changes = [change for patch in patches for change in patch.changes]
    edited = patches[0].path if patches else game_file.path
    written = _destination(game_file, edited, output)
    if not dry_run:
        _write(patches, edited, written)
    if edited not in (game_file.path, written):
        print_warnings([f"the value lives in {edited}, so {written} is a changed copy of that file"])
    print_warnings(_overridden(rig, files, zone_set, changes))
    diff = "".join(patch.diff() for patch in patches)
    if as_json:
        print_json(
            {"file": str(written), "changes": [*map(asdict, changes)], "diff": diff, "written": not dry_run}
        )
    elif not changes:
        click.echo(f"{edited} already holds these values.")
    elif dry_run:
        click.echo(diff, nl=False)
    else:
        rows = [(change.key, _shown(change.old), _shown(change.new)) for change in changes]
        print_table(["key", "old", "new"], rows, title=f"{written}{'' if zone is None else f', zone {zone}'}")


def _shown(value: Stored) -> Stored:
    return str(value) if isinstance(value, bool) else '""' if value == "" else value


def _editable(path: Path) -> tuple[list[Asset], RigSettings]:
    rig, paths = RigSettings(), [path]
    if path.suffix.lower() == ".toml":
        rig = read_scene(path).rig or rig
        paths = [path.parent / name for name in rig.files]
    if files := [read_asset(each) for each in paths if each.suffix.lower() in _EDITABLE]:
        return files, rig
    raise InputError("only .uc, .qc and .qci files can be edited, or a scene that names one", path)


def _class_file(files: list[Asset]) -> Asset:
    for file in reversed(files):
        if file.path.suffix.lower() == ".uc":
            return file
    raise InputError("a .qc file has no class values: name a $hbox with --zone", files[-1].path)


def _set_with_zone(files: list[Asset], name: str | None, index: int) -> ZoneSet:
    zone_set = chosen_set(zone_sets(files), name)
    indices = [zone.index for zone in zone_set.zones]
    if index not in indices:
        known = f"its zones are {', '.join(map(str, indices))}" if indices else "it has none"
        raise InputError(f"there is no zone {index}; {known}", (zone_set.file or files[-1]).path)
    return zone_set


def _destination(game_file: Asset, edited: Path, output: Path | None) -> Path:
    if output is None or output.resolve() in (game_file.path.resolve(), edited.resolve()):
        return edited
    if output.resolve() in {source.resolve() for source in game_file.sources}:
        raise InputError(f"{game_file.path.name} reads this file, so it is not written over", output)
    return output


def _write(patches: tuple[Patch, ...], edited: Path, written: Path) -> None:
    if written == edited:
        apply_patches(patches)
    else:
        replace_file(written, patches[0].after if patches else read_bytes(edited))


def _overridden(
    rig: RigSettings, files: list[Asset], zone_set: ZoneSet | None, changes: list[Change]
) -> Iterator[str]:
    """Warnings of changes that the scene hides."""
    entries = zone_set.entries(rig, zone_sets(files)) if zone_set else []
    hidden = {(entry.index, key) for entry in entries for key in entry.given()}
    hidden |= {(None, PROPERTY_NAMES[field]) for field in rig.actor.given()}
    for change in changes:
        if (change.zone, change.key) in hidden:
            yield f"the scene sets its own {change.key}, which it goes on using"
