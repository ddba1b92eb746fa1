"""Godot 4."""

READERS = {".tscn": f"{__name__}.tscn:read_tscn"}
EDITABLE = (".tscn",)
