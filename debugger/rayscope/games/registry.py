"""Any rig file, by its suffix."""

import importlib
from pathlib import Path

from rayscope.errors import InputError
from rayscope.formats.asset import Asset

# Named, not imported, so that a command loads only the readers that it needs.
_READERS = {
    ".uc": ("games.unreal2.uc", "read_uc"),
    ".qc": ("games.valve.qc", "read_qc"),
    ".qci": ("games.valve.qc", "read_qc"),
    ".smd": ("games.valve.smd", "read_smd"),
    ".bvh": ("formats.bvh", "read_bvh"),
    ".gltf": ("formats.gltf", "read_gltf"),
    ".glb": ("formats.gltf", "read_gltf"),
    ".psk": ("games.unreal2.actorx", "read_psk"),
    ".pskx": ("games.unreal2.actorx", "read_psk"),
    ".psa": ("games.unreal2.actorx", "read_psa"),
}
RIG_SUFFIXES = tuple(_READERS)
"""In lower case, with the dot."""


def read_asset(path: Path, encoding: str | None = None) -> Asset:
    """Read a file with all that it includes or extends. Every error names a file."""
    if path.suffix.lower() not in _READERS:
        raise InputError(f"this is not a rig file; those end in {', '.join(RIG_SUFFIXES)}", path)
    module, function = _READERS[path.suffix.lower()]
    try:
        file: Asset = getattr(importlib.import_module(f"rayscope.{module}"), function)(path)
    except InputError as error:
        raise InputError(error.cause, error.path or path, error.line) from None
    return file
