"""`rayscope compare`"""

import sys
from pathlib import Path
from typing import Any

import click

from rayscope.errors import InputError
from rayscope.reports import plain
from rayscope.scene.comparing import compare, growth
from rayscope.values import Vec3, counted, figure
from rayscope_ui.cli.options import FILE, VEC3, json_option
from rayscope_ui.cli.output import FOUND_SOMETHING, print_json, print_line, print_table
from rayscope_ui.cli.rig_options import online_option, open_rig, rig_options, rig_values, weapon_options


@click.command("compare")
@click.argument("old", type=FILE)
@click.argument("new", type=FILE)
@click.argument("shared", nargs=-1, type=FILE, metavar="[FILE]...")
@rig_options
@click.option("--direction", type=VEC3, help="The way that the rays fly.  [default: at the body's front]")
@weapon_options
@online_option
@json_option
def command(
    old: Path, new: Path, shared: tuple[Path, ...], direction: Vec3 | None, as_json: bool, **options: Any
) -> None:
    """Which zones differ between two scenes or game files, and what that does to shots.

    Further files, such as a skeleton, join both. Exits with 1 when a scene's shot gets another verdict.
    """
    values = rig_values(options)
    before, after = (open_rig([file, *shared], values)[1] for file in (old, new))
    if before.character.is_bare and after.character.is_bare:
        raise InputError("neither has any zone to compare", new)
    report = compare(before, after, direction)
    if as_json:
        print_json(plain(report))
    else:
        zones = [
            (each.old_index if each.index is None else each.index, each.label, each.before, each.after)
            for each in report.zones
        ]
        print_table(("zone", "bone", "before", "after"), zones, "Zones" if zones else "No zone differs.")
        rows = ((each.type, each.before, each.after, growth(each)) for each in report.types)
        print_table(("type", "area before", "area after", ""), rows)
        print_table(
            ("shot", "before", "after"), ((each.name, each.before, each.after) for each in report.shots)
        )
        print_line(f"The damage differs on an area of {figure(report.damage_changed_area, 4)}.")
        shots = f"{len(report.shots)} of {counted(report.shots_compared, 'shot')} changed."
        print_line(shots if report.shots_compared else "No shot was compared: only a scene holds shots.")
        print_line(f"Rests on {'; '.join(report.rests_on)}.")
    if report.shots:
        sys.exit(FOUND_SOMETHING)
