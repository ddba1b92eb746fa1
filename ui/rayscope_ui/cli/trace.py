"""`rayscope trace`"""

from dataclasses import replace
from typing import Any

import click
from msgspec import structs

from rayscope.hits.trace import Trace
from rayscope.hits.verdict import verdict
from rayscope.scene.opening import Opened
from rayscope.scene.reports import shot_report
from rayscope.scene.resolve import Setup
from rayscope.scene.rig_tables import ServerSettings
from rayscope.values import require_not_negative
from rayscope_ui.cli.options import NUMBER, json_option
from rayscope_ui.cli.output import print_json, print_table, print_warnings
from rayscope_ui.cli.rig_options import chosen_shot, head_options, ray_options, takes_rig, weapon_options


@click.command("trace")
@takes_rig
@ray_options
@click.option("--length", type=NUMBER, help="[default: endless]")
@weapon_options
@head_options
@click.option("--server-age", type=NUMBER, help="Also trace the pose of this many seconds before.")
@click.option("--server-clip", metavar="NAME", help="Also trace this clip, as the server's pose.")
@json_option
def command(
    _opened: Opened,
    setup: Setup,
    length: float | None,
    server_age: float | None,
    server_clip: str | None,
    as_json: bool,
    **ray: Any,
) -> None:
    """What one ray hits and misses, and the damage."""
    shot = chosen_shot(setup, **ray)
    if length is not None:
        shot = structs.replace(shot, length=length)
    if server_age is not None or server_clip is not None:
        require_not_negative("server-age", server_age or 0.0)
        rig = structs.replace(setup.settings, server=ServerSettings(age=server_age or 0.0, clip=server_clip))
        setup = replace(setup, scene=structs.replace(setup.scene, rig=rig))
    result = setup.trace(shot)
    print_warnings(result.warnings)
    if as_json:
        print_json(shot_report(setup, shot))
        return
    _print_trace(result)
    if server := setup.server_trace(shot):
        click.echo(f"Server: {verdict(server)}")


def _print_trace(result: Trace) -> None:
    def rows(passings: Any, *own: str) -> list[list[object]]:
        return [
            [
                *(each.zone.index, each.zone.label, each.zone.type, each.distance_squared),
                None if each.radius is None else each.radius**2,
                *(getattr(each, name) for name in own),
                "the other test disagrees" if each.disputed else "",
            ]
            for each in passings
        ]

    shared = ["zone", "bone", "type", "distance²", "r²"]
    paid = [
        "entry",
        "exit",
        "multiplier",
        "damage",
        *(["energy_left"] if result.tariff.rule == "energy" else []),
    ]
    if result.hits:
        print_table(
            [*shared, *(name.replace("_", " ") for name in paid), ""], rows(result.hits, *paid), "Hits"
        )
    if result.misses:
        print_table([*shared, "miss by", ""], rows(result.misses, "miss_by"), "Misses")
    if result.headshot:
        print_table(None, result.headshot.steps, "Head check")
    click.echo(verdict(result))
