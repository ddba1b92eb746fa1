"""Every game, and any rig file by its suffix."""

from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name

from rayscope.errors import InputError
from rayscope.formats.asset import Asset
from rayscope.games import godot, unity, unreal2, valve

_GAMES = (unreal2, valve, godot, unity)
"""Each has its `READERS` by suffix, and the `EDITABLE` suffixes of the files that hold zones."""

# Named, not imported, so that a command loads only the readers that it needs.
_READERS = {
    **{suffix: reader for game in _GAMES for suffix, reader in game.READERS.items()},
    ".fbx": "rayscope.formats.fbx:read_fbx",
    ".bvh": "rayscope.formats.bvh:read_bvh",
    **dict.fromkeys((".gltf", ".glb", ".vrm"), "rayscope.formats.gltf:read_gltf"),
}
RIG_SUFFIXES = tuple(_READERS)
"""In lower case, with the dot."""
EDITABLE_SUFFIXES = tuple(suffix for game in _GAMES for suffix in game.EDITABLE)


def read_asset(path: Path, encoding: str | None = None) -> Asset:
    """Read a file with all that it includes or extends. Every error names a file."""
    if path.suffix.lower() not in _READERS:
        raise InputError(f"this is not a rig file; those end in {', '.join(RIG_SUFFIXES)}", path)
    try:
        asset: Asset = resolve_name(_READERS[path.suffix.lower()])(path, encoding)
    except InputError as error:
        raise InputError(error.cause, error.path or path, error.line) from None
    return replace(asset, encoding=encoding)
