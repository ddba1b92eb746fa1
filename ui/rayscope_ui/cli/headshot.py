"""`rayscope headshot`"""

import click

from rayscope.geometry.ray import Ray
from rayscope.hits.headshot import check_head
from rayscope.scene.opening import Opened
from rayscope.scene.resolve import Setup
from rayscope.values import Vec3
from rayscope_ui.cli.options import VEC3, json_option
from rayscope_ui.cli.output import print_json, print_table, print_warnings
from rayscope_ui.cli.rig_options import head_options, takes_rig


@click.command("headshot")
@takes_rig
@click.option("--loc", type=VEC3, required=True, help="Where the shot met the body.")
@click.option("--ray", type=VEC3, required=True, help="The shot's direction.")
@head_options
@json_option
def command(_opened: Opened, setup: Setup, loc: Vec3, ray: Vec3, as_json: bool) -> None:
    """The head check (IsHeadShot), step by step."""
    shot = Ray.of(loc, ray, names=("--loc", "--ray"))
    if not setup.character.actor.has_head_settings:
        print_warnings(["these files set no HeadBone or HeadRadius, so no shot is a head shot"])
    check = check_head(setup.body, shot, setup.options())
    if as_json:
        print_json(check.report())
    else:
        print_table(None, check.steps)
