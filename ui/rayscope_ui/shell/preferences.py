"""What the window remembers between runs."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import QSettings

MOST_RECENT = 10


class Preferences:
    """Without `settings` nothing is read or kept, as screenshots need."""

    def __init__(self, settings: QSettings | None = None) -> None:
        self._settings = settings
        self._values: dict[str, Any] = (
            {key: settings.value(key) for key in settings.allKeys()} if settings else {}
        )

    def get(self, key: str) -> Any:
        return self._values.get(key)

    def set(self, key: str, value: Any) -> None:
        self._values[key] = value
        if self._settings:
            self._settings.setValue(key, value)

    @property
    def recent(self) -> list[list[Path]]:
        """Newest first. Files that were opened together are one entry."""
        entries = str(self.get("recent") or "").split("\n\n")
        return [[Path(line) for line in entry.split("\n")] for entry in entries if entry]

    def remember(self, paths: list[Path]) -> None:
        newest = [path.absolute() for path in paths]
        entries = [newest, *(entry for entry in self.recent if entry != newest)][:MOST_RECENT]
        self.set("recent", "\n\n".join("\n".join(map(str, entry)) for entry in entries))
