"""Unity."""

READERS: dict[str, str] = {}
EDITABLE: tuple[str, ...] = ()
