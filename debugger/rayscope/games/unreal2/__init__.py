"""Unreal Engine 2: Red Orchestra, Killing Floor and their mods."""

READERS = {
    ".uc": f"{__name__}.uc:read_uc",
    ".psk": f"{__name__}.actorx:read_psk",
    ".pskx": f"{__name__}.actorx:read_psk",
    ".psa": f"{__name__}.actorx:read_psa",
}
EDITABLE = (".uc",)
