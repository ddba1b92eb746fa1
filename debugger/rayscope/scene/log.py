"""The scene's `[log]` table."""

from pathlib import Path

from msgspec.structs import replace

from rayscope.pong.recording import LogOptions
from rayscope.scene.table import Count, Expectation, NotNegative, Table


class Accepted(Table, frozen=True, kw_only=True):
    """A finding that the user has looked at, and lives with."""

    kind: str
    line: Count
    log: Count = 0
    """1 for the client's log."""
    note: str | None = None


class LogSettings(LogOptions, frozen=True, kw_only=True, forbid_unknown_fields=True):
    files: tuple[str, ...] = ()
    """A log, or a server's and then a client's, relative to the scene."""
    accepted: tuple[Accepted, ...] = ()
    strict: bool = False
    """Warnings, and checks that could not run, fail too."""
    expect: Expectation | None = None
    tolerance: NotNegative | None = None

    def paths(self, folder: Path) -> list[Path]:
        """The files of a scene that is saved in `folder`."""
        return [folder / file for file in self.files]

    def options(self) -> "LogSettings":
        """Without what has no bearing on the analysis."""
        return replace(self, files=(), expect=None, tolerance=None)
