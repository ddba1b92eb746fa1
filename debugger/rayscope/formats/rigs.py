"""Any rig file, by its suffix."""

import importlib
from pathlib import Path

from rayscope.errors import InputError
from rayscope.formats.rig_file import RigFile

# Named, not imported, so that a command loads only the readers that it needs.
_READERS = {
    ".uc": ("uc", "read_uc"),
    ".qc": ("qc", "read_qc"),
    ".qci": ("qc", "read_qc"),
    ".smd": ("smd", "read_smd"),
    ".bvh": ("bvh", "read_bvh"),
    ".gltf": ("gltf", "read_gltf"),
    ".glb": ("gltf", "read_gltf"),
    ".psk": ("actorx", "read_psk"),
    ".pskx": ("actorx", "read_psk"),
    ".psa": ("actorx", "read_psa"),
}
RIG_SUFFIXES = tuple(_READERS)
"""In lower case, with the dot."""


def read_rig_file(path: Path) -> RigFile:
    """Read a file with all that it includes or extends. Every error names a file."""
    if path.suffix.lower() not in _READERS:
        raise InputError(f"this is not a rig file; those end in {', '.join(RIG_SUFFIXES)}", path)
    module, function = _READERS[path.suffix.lower()]
    try:
        file: RigFile = getattr(importlib.import_module(f"rayscope.formats.{module}"), function)(path)
    except InputError as error:
        raise InputError(error.cause, error.path or path, error.line) from None
    return file
