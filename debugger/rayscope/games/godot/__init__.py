"""Godot 4."""

READERS: dict[str, str] = {}
EDITABLE: tuple[str, ...] = ()
