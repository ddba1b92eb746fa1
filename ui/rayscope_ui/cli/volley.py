"""`rayscope volley`"""

from typing import Any

import click
from msgspec import structs

from rayscope.hits.reports import volley_report
from rayscope.hits.volley import MOST_BODIES, MOST_PELLETS, fire_volley
from rayscope.reports import plain
from rayscope.scene.opening import Opened
from rayscope.scene.resolve import Setup
from rayscope.scene.rig_tables import VolleySettings
from rayscope.values import counted, figure
from rayscope_ui.cli.options import NUMBER, json_option
from rayscope_ui.cli.output import print_json, print_line, print_table
from rayscope_ui.cli.rig_options import (
    chosen_shot,
    print_basis,
    ray_options,
    takes_rig,
    warn_without_zones,
    weapon_options,
)

_ZONE_COLUMNS = ("index", "bone", "type", "pellets", "damage")


@click.command("volley")
@takes_rig
@ray_options
@click.option("--pellets", type=int, help=f"Up to {MOST_PELLETS}.  [default: 9]")
@click.option("--spread", type=NUMBER, help="The cone's half angle in degrees.  [default: 3]")
@click.option("--bodies", type=int, help=f"Up to {MOST_BODIES}, queued along the shot.  [default: 1]")
@click.option("--seed", type=click.IntRange(min=0), help="[default: 0]")
@weapon_options
@json_option
def command(_opened: Opened, setup: Setup, as_json: bool, **given: Any) -> None:
    """A shotgun's damage by body and zone, and the work that it costs a server.

    A scene's [volley] and first shot supply what is not given here.
    """
    settings = structs.asdict(setup.scene.volley or VolleySettings())
    typed = {name: given.pop(name) for name in settings}
    settings |= {name: value for name, value in typed.items() if value is not None}
    shot = chosen_shot(setup, **given)
    warn_without_zones(setup)
    volley = fire_volley(
        setup.character.body(*setup.moment(shot)), shot.ray(), setup.options(shot), **settings
    )
    report = volley_report(volley)
    if as_json:
        print_json(plain(report))
        return
    for number, body in enumerate(report.bodies, 1):
        result = f"{counted(body.pellets, 'pellet')}, {figure(body.damage)} damage"
        title = f"Body {number}: {result}{', killed' if body.killed else ''}"
        print_table(
            _ZONE_COLUMNS, ([getattr(zone, column) for column in _ZONE_COLUMNS] for zone in body.zones), title
        )
    print_table(
        ("strategy", "bone transforms", "shape tests", "spawned objects"),
        (
            (work.title, work.bone_transforms, work.shape_tests, work.spawned_objects)
            for work in report.strategies
        ),
        "A server's work",
    )
    print_line(f"{figure(volley.damage)} damage in all, under the {report.rule} rule.")
    print_basis(setup)
