"""The options that name a rig and its pose, and those that say how a shot is judged."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import Any, get_args

import click
from msgspec import structs

from rayscope.errors import InputError, choices, place_of
from rayscope.hits.options import Test
from rayscope.hits.rules import RULES
from rayscope.scene.checking import shot_title
from rayscope.scene.editing import posed, with_options
from rayscope.scene.opening import Opened, open_files
from rayscope.scene.resolve import Setup
from rayscope.scene.rig_tables import POSE_KEYS, Shot, TraceSettings
from rayscope_ui.cli.options import FILE, NUMBER, VEC3, encoding_option
from rayscope_ui.cli.output import print_line, print_warnings

Command = Callable[..., None]
Decorator = Callable[[Command], Command]

_RIG_KEYS = ("squared_radius", "zone_set", "multipliers", "show", "hide", "encoding")


def together(*decorators: Decorator) -> Decorator:
    def apply(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


pose_options = together(
    click.option("--clip", metavar="NAME", help="The animation.  [default: an animation file's]"),
    click.option("--frame", type=int, help="Counted from 0."),
    click.option("--time", type=NUMBER, help="Seconds into the clip."),
)

files_argument = click.argument("files", nargs=-1, required=True, type=FILE, metavar="FILE...")
rig_options = together(
    pose_options,
    click.option(
        "--blend",
        type=NUMBER,
        multiple=True,
        help="A blended clip's parameter; again for its second.  [default: 0]",
    ),
    click.option(
        "--squared-radius/--plain-radius", default=None, help="Read PointRadius as the radius squared."
    ),
    click.option("--zones", "zone_set", metavar="SET", help="hitpoints, areas or the name of a $hboxset."),
    click.option(
        "--multipliers", metavar="GAME", help="Whose table the hit groups pay by, such as half-life."
    ),
    click.option("--show", multiple=True, metavar="GLOB", help="Parts of the mesh to show. Repeatable."),
    click.option("--hide", multiple=True, metavar="GLOB", help="Parts of the mesh to hide. Repeatable."),
    encoding_option,
)

online_option = click.option(
    "--online/--offline", default=None, help="Use the dedicated server's head sphere."
)
head_options = together(
    click.option("--additional-scale", type=NUMBER, help="1 for bullets, 1.25 for melee.  [default: 1]"),
    online_option,
    click.option("--decapitated", is_flag=True, default=None, help="The body has lost its head."),
)
weapon_options = together(
    click.option("--test", type=click.Choice(get_args(Test), case_sensitive=False), help="[default: shape]"),
    click.option(
        "--rule", type=click.Choice(list(RULES), case_sensitive=False), help="[default: by the zones]"
    ),
    click.option("--damage", type=NUMBER, help="[default: the round's, else 100]"),
    click.option("--round", metavar="NAME", help="9mm, buck, 5.56, 7.62 or one of the scene's."),
    click.option(
        "--head-multiplier", type=NUMBER, help="The weapon's, for monsters and areas.  [default: the round's]"
    ),
    click.option("--health", type=NUMBER, help="[default: the class's, else 100]"),
)
ray_options = together(
    click.option("--origin", type=VEC3, help="Where the ray starts."),
    click.option("--direction", type=VEC3, help="Any length but zero."),
    click.option("--shot", "shot_name", metavar="NAME", help="A shot of the scene.  [default: its first]"),
)


def rig_values(options: dict[str, Any]) -> dict[str, Any]:
    """Takes out those of `rig_options`, `weapon_options` and `head_options`, and gives the ones set."""
    taken = {
        name: options.pop(name, None) for name in (*POSE_KEYS, *_RIG_KEYS, *TraceSettings.__struct_fields__)
    }
    return {name: value for name, value in taken.items() if value not in (None, ())}


def open_rig(files: Sequence[Path], values: Mapping[str, Any]) -> tuple[Opened, Setup]:
    """The `rig_values` go into the scene, over its own and its shots'."""
    pose, rig, judged = (
        {name: values[name] for name in names if name in values}
        for names in (POSE_KEYS, _RIG_KEYS, TraceSettings.__struct_fields__)
    )
    opened = open_files(files)
    scene = with_options(posed(opened.scene, **dict.fromkeys(POSE_KEYS) | pose), **rig)
    unposed = dict.fromkeys(POSE_KEYS if pose else ())
    shots = tuple(structs.replace(shot, **judged, **unposed) for shot in scene.shots)
    opened = replace(
        opened, scene=structs.replace(scene, trace=structs.replace(scene.trace, **judged), shots=shots)
    )
    setup = opened.setup()
    print_warnings(setup.warnings)
    return opened, setup


def takes_rig(command: Command) -> Command:
    """Adds RIG's options, and calls `command(opened, setup, …)` with the rig resolved."""

    @files_argument
    @rig_options
    @wraps(command)
    def run(files: Sequence[Path], **options: Any) -> None:
        opened, setup = open_rig(files, rig_values(options))
        command(opened, setup, **options)

    return run


def warn_without_zones(setup: Setup) -> None:
    if not (setup.character.zones or setup.character.actor.checks_head):
        print_warnings(["these files have no zones; `rayscope fit` makes some"])


def print_basis(setup: Setup) -> None:
    if setup.character.rests_on:
        print_line(f"Rests on {'; '.join(setup.character.rests_on)}.")


def chosen_shot(setup: Setup, origin: Any, direction: Any, shot_name: str | None) -> Shot:
    """The ray of `ray_options`: typed, or a shot of the scene."""
    shots = setup.scene.shots
    if origin is not None and direction is not None:
        if shot_name is not None:
            raise InputError("give --shot, or --origin and --direction, not both")
        return Shot(origin=origin, direction=direction)
    if origin is not None or direction is not None or not shots:
        raise InputError("give --origin and --direction, or a scene with a shot")
    if shot_name is None:
        return shots[0]
    titles = [shot_title(shot, place) for place, shot in enumerate(shots)]
    if (place := place_of(shot_name, titles)) is None:
        raise InputError(f'there is no shot "{shot_name}"{choices(shot_name, titles, "shots")}')
    return shots[place]
