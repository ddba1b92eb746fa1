"""`rayscope headshot`"""

import click

from rayscope.games.unreal2.head_check import check_head
from rayscope.games.unreal2.pawn import pawn_of
from rayscope.geometry.ray import Ray
from rayscope.hits.reports import head_report
from rayscope.reports import plain
from rayscope.scene.opening import Opened
from rayscope.scene.resolve import Setup
from rayscope.values import Vec3
from rayscope_ui.cli.options import VEC3, json_option
from rayscope_ui.cli.output import print_json, print_table, print_warnings
from rayscope_ui.cli.rig_options import head_options, print_basis, takes_rig


@click.command("headshot")
@takes_rig
@click.option("--loc", type=VEC3, required=True, help="Where the shot met the body.")
@click.option("--ray", type=VEC3, required=True, help="The shot's direction.")
@head_options
@json_option
def command(_opened: Opened, setup: Setup, loc: Vec3, ray: Vec3, as_json: bool) -> None:
    """The head check (IsHeadShot), step by step."""
    shot = Ray.of(loc, ray, names=("--loc", "--ray"))
    pawn = pawn_of(setup.character)
    if not (pawn.head_bone or pawn.head_radius):
        print_warnings(["these files set no HeadBone or HeadRadius, so no shot is a head shot"])
    elif not pawn.checks_head:
        print_warnings(["this class's game never asks for the head check: its hitpoints decide"])
    check = check_head(pawn, setup.body, shot, setup.options())
    if as_json:
        print_json(plain(head_report(check, list(setup.character.rests_on))))
    else:
        print_table(None, check.steps)
        print_basis(setup)
