"""Reading bytes within a limit, and replacing a file atomically."""

import hashlib
import os
import secrets
import shutil
from pathlib import Path

from rayscope.errors import InputError

MEGABYTE = 1 << 20
SIZE_LIMIT = 256 * MEGABYTE


def require_file(path: Path) -> int:
    """Its size. A folder, a pipe or a device is refused."""
    try:
        size = path.stat().st_size
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", path) from None
    if not path.is_file():
        raise InputError("this is not a file", path)
    return size


def read_bytes(path: Path, limit: int = SIZE_LIMIT) -> bytes:
    if (size := require_file(path)) > limit:
        raise InputError(f"{size / MEGABYTE:,.0f} MB is over the limit of {limit // MEGABYTE} MB", path)
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", path) from None


def digest(data: bytes) -> str:
    """Tells whether a file has changed since it was read."""
    return hashlib.sha256(data).hexdigest()


def replace_file(path: Path, data: bytes) -> None:
    """Write `data` whole or not at all. A link is followed, and the file keeps its permissions."""
    target = path.resolve()
    draft = target.with_name(f".rayscope-{secrets.token_hex(4)}.tmp")
    try:
        # A rename would get past the read-only flag by which version control locks a file.
        if target.exists() and not (target.is_file() and target.stat().st_mode & 0o222):
            raise InputError("cannot be written: it is read-only, or not a file", path)
        stream = draft.open("xb")
        try:
            with stream:
                stream.write(data)
                stream.flush()
                os.fsync(stream.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", path) from None
