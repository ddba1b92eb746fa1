"""`rayscope trace`"""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click
from msgspec import structs

from rayscope.errors import InputError
from rayscope.hits.reports import trace_report
from rayscope.hits.trace import Trace
from rayscope.hits.verdict import verdict
from rayscope.reports import plain
from rayscope.scene.opening import Opened
from rayscope.scene.resolve import Setup
from rayscope.scene.rig_tables import ServerSettings
from rayscope.values import require_not_negative
from rayscope_ui.cli.logged_shots import trace_log
from rayscope_ui.cli.options import FILE, NUMBER, json_option
from rayscope_ui.cli.output import print_json, print_line, print_table, print_warnings
from rayscope_ui.cli.rig_options import (
    chosen_shot,
    head_options,
    print_basis,
    ray_options,
    takes_rig,
    warn_without_zones,
    weapon_options,
)


@click.command("trace")
@takes_rig
@ray_options
@click.option("--length", type=NUMBER, help="[default: endless]")
@click.option(
    "--shots", "log", type=FILE, metavar="CSV", help="The game's own shots.  [default: the scene's shot_log]"
)
@weapon_options
@head_options
@click.option("--server-age", type=NUMBER, help="Also trace the pose of this many seconds before.")
@click.option("--server-clip", metavar="NAME", help="Also trace this clip, as the server's pose.")
@json_option
def command(
    opened: Opened,
    setup: Setup,
    length: float | None,
    log: Path | None,
    server_age: float | None,
    server_clip: str | None,
    as_json: bool,
    **ray: Any,
) -> None:
    """What one ray hits and misses, and the damage.

    With a log of the game's shots, where our trace disagrees with the game. It then exits with 1 if any does.
    """
    one_ray = any(value is not None for value in (*ray.values(), length, server_age, server_clip))
    if log and one_ray:
        raise InputError("--shots takes its rays from the file, so leave out the options for one ray")
    warn_without_zones(setup)
    if log is None and setup.scene.shot_log and not one_ray:
        log = opened.file(setup.scene.shot_log, ["shot_log"])
    if log:
        trace_log(setup, log, as_json)
        return
    shot = chosen_shot(setup, **ray)
    if length is not None:
        shot = structs.replace(shot, length=length)
    if server_age is not None or server_clip is not None:
        require_not_negative("server-age", server_age or 0.0)
        typed = {"age": server_age, "clip": server_clip}
        values = (setup.settings.server or ServerSettings()).given()
        values |= {key: value for key, value in typed.items() if value is not None}
        rig = structs.replace(setup.settings, server=ServerSettings(**values))
        setup = replace(setup, scene=structs.replace(setup.scene, rig=rig))
    result, server = setup.trace(shot), setup.server_trace(shot)
    print_warnings(result.warnings)
    if as_json:
        print_json(plain(trace_report(result, server)))
        return
    _print_trace(result)
    if server:
        print_line(f"Server: {verdict(server)}")
    print_basis(setup)


def _print_trace(result: Trace) -> None:
    def rows(passings: Any, *own: str) -> list[list[object]]:
        return [
            [
                *(each.zone.index, each.zone.label, each.zone.type, each.distance_squared),
                None if each.radius is None else each.radius**2,
                *(getattr(each, name) for name in own),
                "the other test disagrees" if each.tests_disagree else "",
            ]
            for each in passings
        ]

    shared = ["zone", "bone", "type", "distance²", "r²"]
    paid = [
        "entry",
        "exit",
        "multiplier",
        "damage",
        *(["energy_left"] if any(hit.energy_left is not None for hit in result.hits) else []),
    ]
    if result.hits:
        print_table(
            [*shared, *(name.replace("_", " ") for name in paid), ""], rows(result.hits, *paid), "Hits"
        )
    if result.misses:
        print_table([*shared, "miss by", ""], rows(result.misses, "miss_by"), "Misses")
    if result.headshot:
        print_table(None, result.headshot.steps, "Head check")
    print_line(verdict(result))
