"""The scene's `[log]` table."""

from pathlib import Path

from rayscope.pong.recording import LogOptions


class LogSettings(LogOptions, frozen=True, kw_only=True, forbid_unknown_fields=True):
    files: tuple[str, ...] = ()
    """A log, or a server's and then a client's, relative to the scene."""

    def paths(self, folder: Path) -> list[Path]:
        """The files of a scene that is saved in `folder`."""
        return [folder / file for file in self.files]
