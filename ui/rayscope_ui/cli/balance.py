"""`rayscope balance`"""

import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
from msgspec import structs

from rayscope.errors import InputError
from rayscope.games.registry import EDITABLE_SUFFIXES
from rayscope.reports import plain
from rayscope.scene.balance_tables import BalanceSettings, BalanceTarget, Weapon
from rayscope.scene.balancing import Arsenal, BalanceReport, balance_csv, character_name
from rayscope.scene.opening import is_scene
from rayscope.scene.reading import converted
from rayscope.values import Vec3, parse_number
from rayscope_ui.cli.options import FILE, VEC3, json_option
from rayscope_ui.cli.output import (
    FOUND_SOMETHING,
    print_json,
    print_line,
    print_table,
    print_warnings,
    progress_bar,
    write_output,
)
from rayscope_ui.cli.rig_options import (
    files_argument,
    online_option,
    open_rig,
    rig_options,
    rig_values,
    weapon_options,
)

_TARGET = re.compile(r"(?:(?P<weapons>.+):)?(?P<type>\w+)=(?P<shots>\d+)(?:@(?P<percent>[\d.,]+)%?)?")


def _weapon(text: str) -> dict[str, Any]:
    name, equals, value = text.rpartition("=")
    if value.lower().endswith(".uc"):
        return {"name": name or Path(value).stem, "file": str(Path(value).absolute())}
    if not (equals and name.strip()):
        raise InputError(f'--weapon "{text}" is not NAME=DAMAGE, or a bullet\'s .uc file')
    return {"name": name.strip(), "damage": parse_number(value)}


def _target(text: str) -> dict[str, Any]:
    if not (found := _TARGET.fullmatch(text.strip())):
        raise InputError(f'--target "{text}" is not [WEAPONS:]TYPE=SHOTS[@PERCENT], such as torso=3@95')
    share = {"share": parse_number(found["percent"]) / 100} if found["percent"] else {}
    return {
        "type": found["type"].lower(),
        "shots": int(found["shots"]),
        "weapons": found["weapons"] or "*",
        **share,
    }


def _characters(files: Sequence[Path]) -> list[list[Path]]:
    """Each scene or file of zones starts one. Other files join the one before, or all if they come first."""
    shared: list[Path] = []
    groups: list[list[Path]] = []
    for file in files:
        if is_scene(file) or file.suffix.lower() in EDITABLE_SUFFIXES:
            groups.append([file, *shared])
        else:
            (groups[-1] if groups else shared).append(file)
    return groups or [shared]


@click.command("balance")
@files_argument
@rig_options
@click.option(
    "--weapon", "weapons", multiple=True, metavar="NAME=DAMAGE", help="Or a bullet's .uc file. Repeatable."
)
@click.option(
    "--target", "targets", multiple=True, metavar="TYPE=SHOTS", help="Such as torso=3, or rifle*:torso=3@95."
)
@click.option("--direction", type=VEC3, help="The way that the rays fly.  [default: at the body's front]")
@click.option("-o", "--output", type=FILE, metavar="CSV", help="Save the table.")
@weapon_options
@online_option
@json_option
def command(
    files: tuple[Path, ...],
    weapons: tuple[str, ...],
    targets: tuple[str, ...],
    direction: Vec3 | None,
    output: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Shots to kill for each weapon against each part of the body, over its whole silhouette.

    Each scene or file of zones is a character, and the files after it are its own. The first scene's
    [balance] supplies what is not given here. Exits with 1 when a target is missed.
    """
    if output and output.suffix.lower() != ".csv":
        raise InputError("the table's name must end in .csv", output)
    if options["damage"] is not None:
        raise InputError("each weapon has its own damage: give --weapon NAME=DAMAGE")
    values = rig_values(options)
    rigs = [open_rig(group, values) for group in _characters(files)]
    opened, setup = next((each for each in rigs if each[0].scene.balance), rigs[0])
    settings = opened.scene.balance or BalanceSettings()
    typed = {key: values[key] for key in ("round", "head_multiplier") if key in values}
    arms = [converted(_weapon(text), Weapon) for text in weapons] or settings.weapons
    settings = structs.replace(
        settings,
        weapons=tuple(structs.replace(weapon, **typed) for weapon in arms),
        targets=tuple(converted(_target(text), BalanceTarget) for text in targets) or settings.targets,
        direction=direction or settings.direction,
    )
    arsenal = Arsenal(settings, opened.folder, setup)
    characters = [
        (character_name(each), resolved)
        for each, resolved in rigs
        if resolved.files or not settings.characters
    ]
    others = arsenal.others()
    print_warnings(warning for _, other in others for warning in other.warnings)
    with progress_bar("Balancing") as progress:
        report = arsenal.table([*characters, *others], progress)
    if output:
        write_output(output, balance_csv(report), files)
    if as_json:
        print_json(plain(report))
    else:
        _print(report)
    if report.missed:
        sys.exit(FOUND_SOMETHING)


def _print(report: BalanceReport) -> None:
    for name in dict.fromkeys(row.character for row in report.rows):
        rows = [row for row in report.rows if row.character == name]
        types = list(dict.fromkeys(row.type for row in rows))
        cells = {
            (row.weapon, row.type): row.summary + " ✗" * (not all(each.met for each in row.targets))
            for row in rows
        }
        arms = dict.fromkeys((row.weapon, row.damage) for row in rows)
        table = ([weapon, damage, *(cells.get((weapon, each)) for each in types)] for weapon, damage in arms)
        print_table(["weapon", "damage", *types], table, f"{name}: shots to kill")
    for sentence in report.missed:
        print_line(f"Missed: {sentence}.")
    for each in report.unchecked:
        print_line(f"Not checked: {each.why}.")
    print_line(f"Rests on {'; '.join(report.rests_on)}.")
