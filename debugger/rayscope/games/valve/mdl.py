"""Compiled models: which engine's a file is."""

from pathlib import Path

from rayscope.errors import InputError
from rayscope.formats.asset import Asset
from rayscope.formats.files import read_bytes
from rayscope.formats.lookup import refuse_pointer
from rayscope.games.valve.mdl_bytes import ModelBytes
from rayscope.games.valve.mdl_goldsrc import read_goldsrc
from rayscope.games.valve.mdl_source import read_source

_GOLDSRC, _SOURCE = 10, range(44, 50)
_NOT_READ = {
    b"IDSQ": "it holds only sequences; open the model that it belongs to, whose name lacks the number",
    b"IDPO": "this is a Quake model, not one of GoldSrc or Source",
    b"TSDI": "this is a console's big-endian model, which is not read",
}


def read_mdl(path: Path, encoding: str | None = None) -> Asset:
    data = read_bytes(path)
    refuse_pointer(data)
    if not data.startswith(b"IDST"):
        causes = (cause for start, cause in _NOT_READ.items() if data.startswith(start))
        raise InputError(next(causes, "this is not a GoldSrc or Source model"))
    version = int.from_bytes(data[4:8], "little")
    if version == _GOLDSRC:
        return read_goldsrc(path, ModelBytes(data, encoding))
    if version in _SOURCE:
        return read_source(path, ModelBytes(data, encoding))
    raise InputError(
        f"this model has version {version}; GoldSrc's {_GOLDSRC} and Source's {_SOURCE[0]} to {_SOURCE[-1]} "
        "are read. Decompile it, and open its .qc"
    )
