"""Names inside binary files, which do not say how they are encoded."""


def stored_name(data: bytes, usual: str, named: str | None) -> str:
    """`usual` is the format's encoding. One that the user named matters only for letters beyond ASCII."""
    return data.decode(named if named and not data.isascii() else usual, "replace")
