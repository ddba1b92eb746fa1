"""`rayscope fit`"""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

import click

from rayscope.errors import InputError, choices
from rayscope.formats.files import same_file
from rayscope.hits.fit.options import USUAL_MOST, FitOptions
from rayscope.hits.reports import zones_report
from rayscope.hits.zone import Zone
from rayscope.reports import plain
from rayscope.scene.opening import Opened, is_scene
from rayscope.scene.resolve import Setup, resolve
from rayscope.scene.writing import moved, scene_text, write_scene
from rayscope.scene.zone_edits import applies_to, with_fitted
from rayscope.values import counted
from rayscope_ui.cli.options import FILE, NUMBER, json_option
from rayscope_ui.cli.output import (
    print_json,
    print_line,
    print_table,
    print_warnings,
    progress_bar,
    require_replaceable,
    write_output,
)
from rayscope_ui.cli.rig_options import takes_rig

_COLUMNS = (
    "index",
    "bone",
    "type",
    "group",
    "shape",
    "radius",
    "height",
    "size",
    "offset",
    "rotation",
    "multiplier",
)


@click.command("fit")
@takes_rig
@click.option("-o", "--output", type=FILE, required=True, metavar="SCENE", help="The .toml file to write.")
@click.option("--force", is_flag=True, help="Replace that file, or the zones that it holds.")
@click.option(
    "--shapes",
    multiple=True,
    metavar="LIST",
    help="Such as box,capsule.  [default: all that the files can hold]",
)
@click.option("--max-zones", type=int, help=f"[default: {USUAL_MOST} on a mesh]")
@click.option(
    "--generosity",
    type=NUMBER,
    default=0.0,
    help="From -1, tight, to 1, which covers every edge.  [default: 0]",
)
@click.option("--compiler", metavar="NAME", help="Only what a QC's compiler reads: goldsrc, source or csgo.")
@click.option(
    "--only",
    multiple=True,
    metavar="ZONE",
    help="Refit only these: an index, a type or a bone's GLOB. Repeatable.",
)
@json_option
def command(
    opened: Opened,
    setup: Setup,
    output: Path,
    force: bool,
    shapes: Sequence[str],
    max_zones: int | None,
    generosity: float,
    compiler: str | None,
    only: Sequence[str],
    as_json: bool,
) -> None:
    """Zones fitted to the mesh over its clips, or to a bare skeleton, written to a scene.

    In the scene they replace any zones that the files have. The game's files do not change.
    """
    from rayscope.hits.fit.fitting import fit

    if not is_scene(output):
        raise InputError("a scene's name must end in .toml", output)
    in_place = opened.path is not None and same_file(opened.path, output)
    if not force and output.exists() and (not in_place or (setup.settings.zones and not only)):
        cause = "it has zones already" if in_place else "it exists already"
        raise InputError(f"{cause}; name another file, or add --force", output)
    require_replaceable(output, setup.sources)
    if only and max_zones is not None:
        raise InputError("--only keeps the number of zones, so leave out --max-zones")
    names = tuple(re.findall(r"\w+", " ".join(shapes).lower())) if shapes else None
    options = FitOptions(shapes=names, max_zones=max_zones, generosity=generosity, compiler=compiler)
    with progress_bar("Fitting") as progress:
        fitted = fit(setup.character, options, _chosen(setup.character.hittable, only), progress)
    scene = with_fitted(setup, fitted)
    body = resolve(scene, setup.files).body
    scene = moved(scene, opened.folder, opened.folder_once_saved(output))
    if in_place:
        write_scene(scene, output, opened.text)
    else:
        write_output(output, scene_text(scene, opened.text).encode(), setup.sources)
    print_warnings(fitted.warnings)
    if not only and (replaced := len(setup.body.zones)):
        print_warnings([f"in this scene the new zones replace the rig's {counted(replaced, 'zone')}"])
    if as_json:
        print_json({"scene": str(output), "zones": [*map(plain, zones_report(body))], **plain(fitted.report)})
        return
    _print_zones(sorted(fitted.zones, key=lambda zone: zone.index) if only else body.character.worn)
    print_line(f"Wrote {counted(len(fitted.zones), 'refitted zone' if only else 'zone')} to {output}")
    if fitted.report.summary:
        print_line(f"{fitted.report.summary}.")
    print_line(f"Rests on {'; '.join(fitted.report.rests_on)}.")


def _chosen(zones: Sequence[Zone], patterns: Sequence[str]) -> list[Zone]:
    def is_meant(zone: Zone, pattern: str) -> bool:
        names = (each.casefold() for each in (str(zone.index), zone.type, zone.bone, zone.name) if each)
        return any(name == pattern.casefold() or fnmatchcase(name, pattern.casefold()) for name in names)

    # A list of indices is one word, but a bone's name may hold a comma.
    parts = [
        part
        for each in patterns
        for part in (re.findall(r"\d+", each) if re.fullmatch(r"\d[\d, ]*", each) else [each])
    ]
    for part in parts:
        if not any(is_meant(zone, part) for zone in zones):
            hint = choices(part, [zone.label for zone in zones], "zones") if zones else "; there are none yet"
            raise InputError(f'there is no zone "{part}" to refit{hint}')
    return [zone for zone in zones if any(is_meant(zone, part) for part in parts)]


def _print_zones(zones: Sequence[Zone]) -> None:
    columns = [key for key in _COLUMNS if any(applies_to(zone, key) for zone in zones)]
    rows = ([getattr(zone, key) if applies_to(zone, key) else None for key in columns] for zone in zones)
    print_table(columns, rows)
