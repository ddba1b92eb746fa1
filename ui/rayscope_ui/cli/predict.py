"""`rayscope predict`"""

from pathlib import Path
from typing import Any

import click

from rayscope.errors import InputError
from rayscope.pong.trajectory import predict
from rayscope_ui.cli.options import FILE, NUMBER, SIZE, VEC2, json_option
from rayscope_ui.cli.output import print_json, print_table


@click.command("predict")
@click.argument("scene", type=FILE, required=False)
@click.option("--position", type=VEC2, help="Where the ball starts.")
@click.option("--direction", type=VEC2, help="Any length but zero.")
@click.option("--speed", type=NUMBER, help="Units per second.")
@click.option("--field", type=SIZE, help="Width and height.  [default: 400x300]")
@click.option("--radius", type=NUMBER, help="The ball's radius.  [default: 0]")
@click.option("--timeout", type=NUMBER, help="Seconds after which a flight ends.  [default: 20]")
@click.option("--at", "times", type=NUMBER, multiple=True, help="Also show the ball at this second.")
@json_option
def command(scene: Path | None, times: tuple[float, ...], as_json: bool, **options: Any) -> None:
    """Where and when a ball meets a paddle's axis.

    Options override the [pong] table of SCENE.
    """
    launch = _launch_of(scene) if scene else {}
    launch |= {name: value for name, value in options.items() if value is not None}
    if missing := [f"--{name}" for name in ("position", "direction", "speed") if name not in launch]:
        raise InputError(f"give {' and '.join(missing)}, or a scene")
    report = predict(**launch).report(times)
    if as_json:
        print_json(report)
        return
    instants = report.pop("at")
    print_table(None, report.items())
    print_table(["time", "unfolded", "mirrored", "tile"], [list(instant.values()) for instant in instants])


def _launch_of(path: Path) -> dict[str, Any]:
    from rayscope.scene.reading import read_scene

    pong = read_scene(path).pong
    if pong is None:
        raise InputError("this scene has no [pong] table", path)
    return pong.launch()
