"""Finding the files that game files name, as Windows would."""

import os
from pathlib import Path

from rayscope.errors import InputError


def refuse_pointer(data: bytes) -> None:
    """A clone made without Git LFS has a few lines of text in the place of each large file."""
    if data.startswith(b"version https://git-lfs"):
        raise InputError("this is only Git LFS's pointer to the file; get it with git lfs pull")


class Finder:
    """Matches names in any letter case. It lists each folder once, so it serves one reading."""

    def __init__(self) -> None:
        self._listings: dict[Path, dict[str, list[str]]] = {}

    def _listing(self, folder: Path) -> dict[str, list[str]]:
        if folder not in self._listings:
            listing = self._listings[folder] = {}
            try:
                names = sorted(entry.name for entry in folder.iterdir())
            except (OSError, ValueError):
                names = []
            for name in names:
                listing.setdefault(name.casefold(), []).append(name)
        return self._listings[folder]

    def entries(self, folder: Path) -> list[Path]:
        return [folder / name for names in self._listing(folder).values() for name in names]

    def file(self, folder: Path, name: str) -> Path | None:
        """`name` may hold folders, divided by either slash."""
        written = Path(os.path.normpath(name.replace("\\", "/")))
        found = folder / written.anchor
        for part in written.parts[bool(written.anchor) :]:
            spellings = [part] if part == ".." else self._listing(found).get(part.casefold())
            if not spellings:
                return None
            found /= part if part in spellings else spellings[0]
        # Unlike `Path.is_file`, this never raises, even for a name that is too long.
        return found if os.path.isfile(found) else None  # noqa: PTH113
