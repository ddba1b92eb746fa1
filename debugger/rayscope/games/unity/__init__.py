"""Unity."""

READERS = {".prefab": f"{__name__}.prefab:read_prefab"}
EDITABLE = (".prefab",)
