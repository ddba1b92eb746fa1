"""The API of the Pong tab."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal

from rayscope.api.types import File, Report
from rayscope.pong import trajectory
from rayscope.pong.recording import LogOptions
from rayscope.scene.log_analysis import analyze_logs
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
) -> Report:
    """The limits, the wall rule and the findings of a game's log."""
    values = {"x": x, "y": y, "t": t, "time_unit": time_unit, "field": field, "radius": radius}
    paths = [Path(path) for path in (log, client_log) if path is not None]
    return analyze_logs(paths, converted(values, LogOptions)).report()
