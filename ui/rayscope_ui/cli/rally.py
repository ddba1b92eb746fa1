"""`rayscope rally`"""

from pathlib import Path
from typing import Any

import click
from msgspec.structs import replace

from rayscope.errors import InputError
from rayscope.pong.rally import STATES_PER_SECOND, Rally
from rayscope.scene.pong_tables import PongSettings, RallyTable, play_rally
from rayscope.values import counted, figure
from rayscope_ui.cli.options import FILE, NUMBER, json_option
from rayscope_ui.cli.output import print_json, print_line, print_table

LISTED_EVENTS = 1000


@click.command("rally")
@click.argument("scene", type=FILE, required=False)
@click.option("--seed", type=int, help="Decides the serves, the aim, the jitter and the loss.  [default: 0]")
@click.option("--seconds", type=NUMBER, help="How long to play.  [default: 60]")
@click.option("--latency", "latency_ms", type=NUMBER, metavar="MS", help="One way.  [default: 0]")
@click.option("--loss", "loss_percent", type=NUMBER, metavar="PERCENT", help="Packets lost.  [default: 0]")
@click.option("--resend", "resend_ms", type=NUMBER, metavar="MS", help="Send a lost packet again after this.")
@click.option("--late-view/--no-late-view", default=None, help="The players see the client's ball.")
@json_option
def command(scene: Path | None, as_json: bool, **given: Any) -> None:
    """Play a rally on a virtual clock, and list every timer and message.

    The [pong] table of SCENE gives the field and the first serve, and its [rally] table the rest.
    """
    pong, rules = _tables_of(scene) if scene else (None, None)
    rules = replace(
        rules or RallyTable(), **{key: value for key, value in given.items() if value is not None}
    )
    rally = play_rally(pong, rules)
    if as_json:
        print_json(rally.report())
    else:
        _print(rally)


def _tables_of(path: Path) -> tuple[PongSettings | None, RallyTable | None]:
    from rayscope.scene.reading import read_scene

    scene = read_scene(path)
    if not (scene.pong or scene.rally):
        raise InputError("this scene has neither a [pong] nor a [rally] table", path)
    return scene.pong, scene.rally


def _print(rally: Rally) -> None:
    rows = [(round(e.time, 3), e.kind, e.cause, e.detail) for e in rally.events[:LISTED_EVENTS]]
    print_table(["time", "kind", "cause", "detail"], rows)
    if len(rally.events) > LISTED_EVENTS:
        print_line(f"… and {len(rally.events) - LISTED_EVENTS:,} more, which --json lists.")
        print_line()
    errors = rally.errors[1]
    summary = {
        "score": "{} : {}".format(*rally.score_at(rally.seconds)),
        "timers": f"{rally.timers:,}",
        "messages": f"{rally.messages:,}, against {rally.states:,} at {STATES_PER_SECOND} states a second",
        "client's error": f"{figure(errors.mean(), 3)} on average, {figure(errors.max(), 3)} at most",
    }
    if rally.lost:
        summary["lost"] = counted(rally.lost, "message")
    if rally.disputed:
        summary["disputed"] = f"{rally.disputed:,} of the misses looked like hits to the player"
    print_table(None, summary.items())
