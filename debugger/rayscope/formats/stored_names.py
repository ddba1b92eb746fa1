"""Names inside binary files, which do not say how they are encoded."""


def is_utf_8(data: bytes) -> bool:
    return data.decode(errors="ignore").encode() == data


def stored_name(data: bytes, usual: str, named: str | None) -> str:
    """`usual` is the format's encoding. The user may have named one for other files, so sound text stays."""
    is_sound = is_utf_8(data) if usual == "utf_8" else data.isascii()
    return data.decode(usual if is_sound else named or usual, "replace")
