"""The API of the Pong tab."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal

from msgspec import structs

from rayscope.api.types import File, Report
from rayscope.pong import trajectory
from rayscope.pong.recording import Anchor, Axis, WallRule
from rayscope.scene.log import LogSettings
from rayscope.scene.log_analysis import analyze_logs, logs_of
from rayscope.scene.pong_tables import PongSettings
from rayscope.scene.reading import converted


def predict(
    position: Sequence[float],
    direction: Sequence[float],
    speed: float,
    *,
    field: Sequence[float] = (400, 300),
    radius: float = 0,
    timeout: float = trajectory.TIMEOUT,
    at: Iterable[float] = (),
) -> Report:
    """Where and when a ball meets a paddle's axis."""
    launch = {"position": position, "direction": direction, "speed": speed, "field": field}
    values = converted({**launch, "radius": radius, "timeout": timeout}, PongSettings)
    return values.flight().report(at)


def analyze(
    log: File,
    client_log: File | None = None,
    *,
    x: str | None = None,
    y: str | None = None,
    t: str | None = None,
    time_unit: Literal["s", "ms"] | None = None,
    field: Sequence[float] | None = None,
    radius: float | None = None,
    encoding: str | None = None,
    walls: Axis | None = None,
    limits: Sequence[float] | None = None,
    wall_rule: WallRule | None = None,
    paddles: Sequence[float] | None = None,
    paddle_size: float | None = None,
    paddle_anchor: Anchor | None = None,
    obstacles: Iterable[Sequence[float]] | None = None,
    speed: float | None = None,
    prediction: str | None = None,
    ignore: Iterable[str] | None = None,
    strict: bool | None = None,
) -> Report:
    """The arena and the findings of a game's log, and what was not checked.

    `log` may be a scene with a `[log]` table, whose keys the other arguments override.
    """
    given = {name: value for name, value in locals().items() if name in LogSettings.__struct_fields__}
    paths, settings = logs_of([Path(path) for path in (log, client_log) if path is not None])
    values = structs.asdict(settings) | {name: value for name, value in given.items() if value is not None}
    return analyze_logs(paths, converted(values, LogSettings)).report()
