"""`rayscope edit`"""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import click

from rayscope.errors import InputError
from rayscope.formats.asset import Asset, ZoneSet
from rayscope.formats.files import read_bytes, same_file
from rayscope.formats.patch import Change, Stored, apply_patches
from rayscope.games.file_format import FileFormat, Settings
from rayscope.games.registry import EDITABLE_SUFFIXES, read_asset
from rayscope.games.unreal2.uc_fields import ACTOR_PROPERTIES
from rayscope.scene.opening import open_files
from rayscope.scene.rig_tables import RigSettings
from rayscope.scene.saving_back import actor_file
from rayscope.scene.zone_sets import chosen_set, entries_of, file_of, zone_sets
from rayscope_ui.cli.options import FILE, encoding_option, json_option
from rayscope_ui.cli.output import (
    print_json,
    print_line,
    print_lines,
    print_table,
    print_warnings,
    write_output,
)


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
@click.option("--zones", "set_name", metavar="SET", help="The set of zones, such as areas or a $hboxset.")
@click.option("-o", "--output", type=FILE, help="Write the changed file here, not in place.")
@click.option("--dry-run", is_flag=True, help="Print the diff and write nothing.")
@encoding_option
@json_option
def command(
    file: Path,
    zone: int | None,
    settings: Settings,
    set_name: str | None,
    output: Path | None,
    dry_run: bool,
    encoding: str | None,
    as_json: bool,
) -> None:
    """Change values in a game's file, and no other byte.

    \b
    Hitpoints: radius, height, scale, offset, multiplier, bone, type
    Vehicles:  the same as hitpoints
    Areas:     radius, height, scale, offset, strength, bone, class
    $hbox:     min, max, radius, group, bone, angles, name
    .mdl:      the same as $hbox, without the name
    .prefab:   center, size, radius, height, direction
    The class: HeadRadius, HeadHeight, HeadScale, Health, CollisionRadius…

    FILE may be a scene, which stands for the file with zones that it names.
    """
    opened = open_files([file])
    rig = opened.scene.rig or RigSettings()
    paths = (opened.folder / name for name in rig.files if Path(name).suffix.lower() in EDITABLE_SUFFIXES)
    files = tuple(read_asset(path, encoding or rig.encoding) for path in paths)
    zone_set = chosen_set(zone_sets(files), None if zone is None else set_name or rig.zone_set)
    game_file, form = file_of(zone_set, files), zone_set.format
    if game_file is None or not isinstance(form, FileFormat):
        raise InputError(
            f"only {', '.join(EDITABLE_SUFFIXES)} files can be edited, or a scene that names one", file
        )
    if zone is None:
        game_file, form = actor_file(files) or (game_file, form)
        patches = form.edit_actor(game_file, settings)
    elif zone in (indices := [each.index for each in zone_set.zones]):
        patches = form.edit(game_file, zone_set, zone, settings)
    else:
        known = f"its zones are {', '.join(map(str, indices))}" if indices else "it has none"
        raise InputError(f"there is no zone {zone}; {known}", game_file.path)
    changes = [change for patch in patches for change in patch.changes]
    edited = patches[0].path if patches else game_file.path
    in_place = output is None or same_file(output, game_file.path) or same_file(output, edited)
    written = edited if in_place or output is None else output
    if not dry_run and in_place:
        apply_patches(patches)
    elif not dry_run:
        inputs = [file, *(source for each in files for source in each.sources)]
        write_output(written, patches[0].after if patches else read_bytes(edited), inputs, edited.suffix)
    if edited not in (game_file.path, written):
        print_warnings([f"the value lives in {edited}, so {written} is a changed copy of that file"])
    elif edited != game_file.path:
        print_warnings(
            [f"the value lives in {edited}, which {game_file.path.name} includes, as other models may"]
        )
    print_warnings(_overridden(rig, files, zone_set, changes))
    diff = "".join(patch.diff() for patch in patches)
    if as_json:
        print_json(
            {"file": str(written), "changes": [*map(asdict, changes)], "diff": diff, "written": not dry_run}
        )
    elif not changes:
        print_line(f"{edited} already holds these values.")
    elif dry_run:
        print_lines(diff)
    else:
        rows = [(change.key, _shown(change.old), _shown(change.new)) for change in changes]
        print_table(["key", "old", "new"], rows, title=f"{written}{'' if zone is None else f', zone {zone}'}")


def _shown(value: Stored) -> Stored:
    return str(value) if isinstance(value, bool) else '""' if value == "" else value


def _overridden(
    rig: RigSettings, files: tuple[Asset, ...], zone_set: ZoneSet, changes: list[Change]
) -> Iterator[str]:
    """Warnings of changes that the scene hides."""
    entries = entries_of(zone_set, zone_sets(files), rig)
    hidden = {(entry.index, key) for entry in entries for key in entry.given()}
    hidden |= {
        (None, known.name)
        for field, known in ACTOR_PROPERTIES.items()
        if getattr(rig.actor, field) is not None
    }
    for change in changes:
        if (change.zone, change.key) in hidden:
            yield f"the scene sets its own {change.key}, which it goes on using"
